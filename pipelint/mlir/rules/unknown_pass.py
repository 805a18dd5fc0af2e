from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-unknown-pass",
    "error",
    """The release has no MLIR pass or registered pipeline of this name.

The report gives the pass's history, or the nearest name. A command that loads a plugin may name any
pass. A flag is taken for a pass only where some release has it, where it is nearly the name of one, or
where it reads `convert-...-to-...`.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(canonicalise)'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(canonicalize)'",
        ),
        Example("22", "mlir-opt in.mlir --convert-scf-to-std", "mlir-opt in.mlir --convert-scf-to-cf"),
    ),
    faults_of("unknown-pass"),
)
