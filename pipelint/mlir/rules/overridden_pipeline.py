from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-overridden-pipeline",
    "warning",
    """From MLIR 16, only the last `--pass-pipeline` of a command runs.

Up to 15, they ran one after the other. Later releases drop all but the last without a word.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(cse)' --pass-pipeline='builtin.module(sccp)'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(cse,sccp)'",
        ),
    ),
    faults_of("overridden-pipeline"),
)
