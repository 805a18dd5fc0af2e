from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-ignored-pipeline",
    "warning",
    """The pipeline in an option does not parse, and the pass goes on without it.

`inline` reads its `default-pipeline` only as it runs. It prints the error, drops the pipeline from there
on, and `mlir-opt` still succeeds.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --inline=default-pipeline=canonicalise",
            "mlir-opt in.mlir --inline=default-pipeline=canonicalize",
        ),
    ),
    faults_of("ignored-pipeline"),
)
