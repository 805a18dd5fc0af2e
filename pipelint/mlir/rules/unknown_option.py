from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-unknown-option",
    "error",
    """The MLIR pass has no option of this name.

Options are written `name=value` with spaces between them: in braces in a pipeline, and after `=` in a
flag. The report gives the option's history, the nearest name, or the options that the pass has.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(canonicalize{max-iteration=2})'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(canonicalize{max-iterations=2})'",
        ),
        Example(
            "22",
            "mlir-opt in.mlir --affine-loop-fusion=fusion-maximal",
            "mlir-opt in.mlir --affine-loop-fusion=maximal",
        ),
    ),
    faults_of("unknown-option"),
)
