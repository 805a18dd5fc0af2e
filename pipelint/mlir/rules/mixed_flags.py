from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-mixed-flags",
    "error",
    """From MLIR 16, a pass flag cannot stand beside `--pass-pipeline`.

Up to 15, flags and pipelines ran in the order written. `pipelint migrate` joins them in one pipeline,
each flag under the anchor that the driver gave it.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --cse --pass-pipeline='builtin.module(canonicalize)'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(cse,canonicalize)'",
        ),
    ),
    faults_of("mixed-flags"),
)
