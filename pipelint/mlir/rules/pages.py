"""The manual page of each MLIR rule. The resolver finds the faults, and a rule reports those of its name.

Listing the rules imports this, and none of the machinery.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from pipelint.dialect.rule import Example, Rule
from pipelint.model import Severity

if TYPE_CHECKING:
    from pipelint.mlir.rules.subject import Subject


def _rule(name: str, severity: Severity, text: str, *examples: Example) -> Rule[Subject]:
    return Rule(name, severity, text, examples, lambda subject: subject.reports(name))


RULES = (
    _rule(
        "mlir-syntax",
        "error",
        """The text of an MLIR pipeline does not parse.

Passes are separated by commas. An anchor holds its passes in parentheses, and a pass its options in
braces. Only the outer anchor may be empty. Up to MLIR 16, no white space may follow `)` or `}`, and up
to 15 the pipeline must be joined to `--pass-pipeline` with `=`.""",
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
    _rule(
        "mlir-outer-anchor",
        "error",
        """From MLIR 16, a pipeline must be wrapped in the operation that it runs on.

Up to 15, the text was what runs inside the top module. From 16 it must be one anchor, which for
`mlir-opt` is `builtin.module` or `any`. So `builtin.module(cse)` is taken on both sides, and means a
nested module up to 15 and the top module after. `pipelint migrate` reports such a text and leaves it.""",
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
    _rule(
        "mlir-unknown-pass",
        "error",
        """The release has no MLIR pass or registered pipeline of this name.

The report gives the pass's history, or the nearest name. A command that loads a plugin may name any
pass. A flag is taken for a pass only where some release has it, where it is nearly the name of one, or
where it reads `convert-...-to-...`.""",
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(canonicalise)'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(canonicalize)'",
        ),
        Example("22", "mlir-opt in.mlir --convert-scf-to-std", "mlir-opt in.mlir --convert-scf-to-cf"),
    ),
    _rule(
        "mlir-unknown-option",
        "error",
        """The MLIR pass has no option of this name.

Options are written `name=value` with spaces between them: in braces in a pipeline, and after `=` in a
flag. The report gives the option's history, the nearest name, or the options that the pass has.""",
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(canonicalize{max-iteration=2})'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(canonicalize{max-iterations=2})'",
        ),
        Example(
            "22",
            "mlir-opt in.mlir --affine-loop-fusion=fusion-maximal",
            "mlir-opt in.mlir --affine-loop-fusion=maximal",
        ),
    ),
    _rule(
        "mlir-option-value",
        "error",
        """An option of an MLIR pass has a value that it does not take.

Truth values, numbers, enumerated values and lists of them are checked; any text passes for a string.
Only a truth value may be left out. Up to MLIR 14, an option that is no list may be given only once.""",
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
    _rule(
        "mlir-wrong-anchor",
        "error",
        """An MLIR pass stands under an operation that it cannot run on.

Many passes run on one operation only, and a pipeline's text gets no implicit nesting. A pass flag does
get it, unless the pass runs on any kind of function: such a pass needs `--pass-pipeline`.""",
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
    _rule(
        "mlir-unknown-anchor",
        "warning",
        """An anchor names no operation, so the passes under it never run.

MLIR takes any name before a parenthesis, and looks for operations of that name in the input. After a
rename, such as that of `builtin.func` to `func.func` in 15, it finds none and says nothing. An unknown
dialect is not reported where the command loads dialects, or in the bindings of a downstream project.""",
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(builtin.func(cse))'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(func.func(cse))'",
        ),
    ),
    _rule(
        "mlir-unknown-flag",
        "error",
        """The release of `mlir-opt` lacks a flag.

In MLIR 15, the flags of the pass manager gained the prefix `mlir-`, and `-p` came with 16. The option
of a pass is no flag, and a plugin's pass can be named only in a pipeline. Any other flag that no
release has is not reported, since debug builds and forks have more.""",
        Example(
            "22",
            "mlir-opt in.mlir --cse --print-ir-after-all",
            "mlir-opt in.mlir --cse --mlir-print-ir-after-all",
        ),
        Example(
            "22", "mlir-opt in.mlir --canonicalize --top-down", "mlir-opt in.mlir --canonicalize=top-down"
        ),
    ),
    _rule(
        "mlir-unknown-tool",
        "error",
        """The release has another name for this tool.""",
        Example("22", "// RUN: mlir-opt %s | mlir-cpu-runner", "// RUN: mlir-opt %s | mlir-runner", "mlir"),
    ),
    _rule(
        "mlir-mixed-flags",
        "error",
        """From MLIR 16, a pass flag cannot stand beside `--pass-pipeline`.

Up to 15, flags and pipelines ran in the order written. `pipelint migrate` joins them in one pipeline,
each flag under the anchor that the driver gave it.""",
        Example(
            "22",
            "mlir-opt in.mlir --cse --pass-pipeline='builtin.module(canonicalize)'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(cse,canonicalize)'",
        ),
    ),
    _rule(
        "mlir-overridden-pipeline",
        "warning",
        """From MLIR 16, only the last `--pass-pipeline` of a command runs.

Up to 15, they ran one after the other. Later releases drop all but the last without a word.""",
        Example(
            "22",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(cse)' --pass-pipeline='builtin.module(sccp)'",
            "mlir-opt in.mlir --pass-pipeline='builtin.module(cse,sccp)'",
        ),
    ),
    _rule(
        "mlir-ignored-pipeline",
        "warning",
        """The pipeline in an option does not parse, and the pass goes on without it.

`inline` reads its `default-pipeline` only as it runs. It prints the error, drops the pipeline from there
on, and `mlir-opt` still succeeds.""",
        Example(
            "22",
            "mlir-opt in.mlir --inline=default-pipeline=canonicalise",
            "mlir-opt in.mlir --inline=default-pipeline=canonicalize",
        ),
    ),
)
