from pipelint.dialect.rule import Example, Rule
from pipelint.mlir.rules.visitor import faults_of

RULE = Rule(
    "mlir-syntax",
    "error",
    """The text of an MLIR pipeline does not parse.

Passes are separated by commas. An anchor holds its passes in parentheses, and a pass its options in
braces. Only the outer anchor may be empty. Up to MLIR 16, no white space may follow `)` or `}`, and up
to 15 the pipeline must be joined to `--pass-pipeline` with `=`.""",
    (
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(func.func(cse)canonicalize)'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(func.func(cse),canonicalize)'",
        ),
        Example(
            "14",
            "mlir-opt in.mlir --pass-pipeline='builtin.func(cse) ,canonicalize'",
            "mlir-opt in.mlir --pass-pipeline='builtin.func(cse), canonicalize'",
        ),
    ),
    faults_of("syntax"),
)
