from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-unknown-anchor",
    "warning",
    """An anchor names no operation, so the passes under it never run.

MLIR takes any name before a parenthesis, and looks for operations of that name in the input. After a
rename, such as that of `builtin.func` to `func.func` in 15, it finds none and says nothing. An unknown
dialect is not reported where the command loads dialects, or in the bindings of a downstream project.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(builtin.func(cse))'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(func.func(cse))'",
        ),
    ),
    faults_of("unknown-anchor"),
)
