"""The functions that take a pipeline."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from pipelint.flow import ir
from pipelint.flow.values import Value, as_text, launch
from pipelint.model import Context, Level, Span, Tool
from pipelint.text.writer import Argument


class Signature(NamedTuple):
    tool: Tool
    position: int  # of the pipeline among the arguments
    arities: range  # those past the least are the arguments that later releases dropped
    level: Level | None = None


C_API = {
    "LLVMRunPasses": Signature(Tool.PIPELINE, 1, range(4, 5)),
    "LLVMRunPassesOnFunction": Signature(Tool.PIPELINE, 1, range(4, 5), "function"),
    "LLVMPassBuilderOptionsSetAAPipeline": Signature(Tool.AA_PIPELINE, 1, range(2, 3)),
    # The stand-ins that a port writes.
    "addPassPipeline": Signature(Tool.PIPELINE, 1, range(2, 3)),
    "add_pass_pipeline": Signature(Tool.PIPELINE, 1, range(2, 3)),
    "AppendPassPipeline": Signature(Tool.PIPELINE, 0, range(1, 2)),
    "append_pass_pipeline": Signature(Tool.PIPELINE, 0, range(1, 2)),
    "wrapModulePipeline": Signature(Tool.PIPELINE, 0, range(1, 2)),
    "wrapFunctionPipeline": Signature(Tool.PIPELINE, 0, range(1, 2), "function"),
}
COLLECTED = re.compile(r"(?:\w+(?:\.|->))?[aA]dded_?(?:[pP]ipeline|aliasing)\b")
"""What a stand-in runs. Each piece of it is a site where it is added."""
PARSE_PASS_PIPELINE = Signature(Tool.PIPELINE, 1, range(2, 5))
MLIR_CALLS = {
    "parsePassPipeline": Signature(Tool.MLIR_PIPELINE, 0, range(1, 4)),
    "mlirParsePassPipeline": Signature(Tool.MLIR_PIPELINE, 1, range(2, 5)),
    "mlirOpPassManagerAddPipeline": Signature(Tool.MLIR_PIPELINE, 1, range(4, 5)),
}
"""Unlike LLVM's `parsePassPipeline`, these are no methods."""
RUN_PASSES = Signature(Tool.PIPELINE, 0, range(3, 4))
"""The method that bindings make of `LLVMRunPasses`."""
SET_AA_PIPELINE = Signature(Tool.AA_PIPELINE, 0, range(1, 2))

USES_LLVM = re.compile(
    r"llvm|inkwell|PassBuilderOptions|machine|(?:Module|Function|Loop|CGSCC)PassManager|AAManager|\b[MF]PM\b",
    re.IGNORECASE,
)
"""Other compilers have methods of the same names, so a file must also show that it uses LLVM."""

PRINTS = re.compile(
    r"print|^log|^(?:debug|dbg|info|warn|warning|echo|len|strlen|free|fatalf?|errorf?|panic|expect)_?$"
    r"|error$|exception$",
    re.IGNORECASE,
)
"""Functions to which it does not matter how a command is spelled."""


def pipeline_call(
    tool: Tool, text: ir.Expr, span: Span, context: Context, more: Sequence[Argument] = ()
) -> ir.Expr:
    """`more` are the arguments that later releases dropped."""

    def given(value: Value) -> Value:
        return launch([Argument(as_text(value)), *more], span, context)._replace(tool=tool)

    return ir.Run(ir.Apply(ir.Operation(given), [text], span, names_tool=True), span)


_TO_OUTPUT = re.compile(r"(?i)(?:\w+(?:\.|::))*(?:[fp]?print|puts|echo|stdout|cout|outs\()")
_TO_ERRORS = re.compile(r"(?i)\bstderr\b|\berr=True|^log")
_QUOTED = re.compile(r"""(["'])((?:\\.|(?!\1).)*)\1""")
OWN_WORDS = re.compile(
    r"(?:\s|\\n)*(?:[+$#>*=]+(?: |$)|\[\w+\]|[^\w${%]*(?:[A-Z][A-Za-z]+\b(?!=)|[A-Za-z ]{2,40}:"
    r"|[a-z]+(?:ing|ed)\b|(?!export |.*\bopt )[a-z]{2,} [a-z]{2,}(?![\w.=/-])|\w+ = ))"
)
"""How a text starts that is for a person, and that no shell would run."""


def is_message(call: str) -> bool:
    """For the source of a call that prints. Standard output is a message only with words of its own."""
    if not _TO_OUTPUT.match(call) or _TO_ERRORS.search(call):
        return True
    texts = (match[2] for match in _QUOTED.finditer(call[:2000]))
    return any(OWN_WORDS.match(text) and not text.startswith("-") for text in texts)
