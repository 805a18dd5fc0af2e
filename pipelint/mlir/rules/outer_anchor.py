from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-outer-anchor",
    "error",
    """From MLIR 16, a pipeline must be wrapped in the operation that it runs on.

Up to 15, the text was what runs inside the top module. From 16 it must be one anchor, which for
`mlir-opt` is `builtin.module` or `any`. So `builtin.module(cse)` is taken on both sides, and means a
nested module up to 15 and the top module after. `pipelint migrate` reports such a text and leaves it.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='func.func(cse),canonicalize'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(func.func(cse),canonicalize)'",
        ),
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='func.func(cse)'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(func.func(cse))'",
        ),
    ),
    faults_of("outer-anchor"),
)
