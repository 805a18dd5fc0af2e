from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-wrong-anchor",
    "error",
    """An MLIR pass stands under an operation that it cannot run on.

Many passes run on one operation only, and a pipeline's text gets no implicit nesting. A pass flag does
get it, unless the pass runs on any kind of function: such a pass needs `--pass-pipeline`.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(affine-loop-tile)'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(func.func(affine-loop-tile))'",
        ),
        Example(
            "22",
            "mlir-opt in.mlir --tosa-to-linalg",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(func.func(tosa-to-linalg))'",
        ),
    ),
    faults_of("wrong-anchor"),
)
