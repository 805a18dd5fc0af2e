from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-unknown-flag",
    "error",
    """The release of `mlir-opt` lacks a flag that other releases have.

In MLIR 15, the flags of the pass manager gained the prefix `mlir-`, and `-p` came with 16. A flag that
no release has is not reported, since debug builds and forks have more.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --cse --print-ir-after-all",
            "mlir-opt in.mlir --cse --mlir-print-ir-after-all",
        ),
    ),
    faults_of("unknown-flag"),
)
