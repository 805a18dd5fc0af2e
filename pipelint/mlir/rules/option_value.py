from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-option-value",
    "error",
    """An option of an MLIR pass has a value that it does not take.

Truth values, numbers, enumerated values and lists of them are checked; any text passes for a string.
Only a truth value may be left out. Up to MLIR 14, an option that is no list may be given only once.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(canonicalize{region-simplify=false})'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(canonicalize{region-simplify=disabled})'",
        ),
        Example(
            "14",
            "mlir-opt in.mlir --pass-pipeline='canonicalize{max-iterations=two}'",
            "mlir-opt in.mlir --pass-pipeline='canonicalize{max-iterations=2}'",
        ),
    ),
    faults_of("option-value"),
)
