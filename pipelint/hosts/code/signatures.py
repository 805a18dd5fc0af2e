"""The functions that take a pipeline."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pipelint.model import Level, Tool


class Signature(NamedTuple):
    tool: Tool
    position: int  # of the pipeline among the arguments
    arities: range  # those past the least are the arguments that later releases dropped
    level: Level | None = None


C_API = {
    "LLVMRunPasses": Signature(Tool.PIPELINE, 1, range(4, 5)),
    "LLVMRunPassesOnFunction": Signature(Tool.PIPELINE, 1, range(4, 5), "function"),
    "LLVMPassBuilderOptionsSetAAPipeline": Signature(Tool.AA_PIPELINE, 1, range(2, 3)),
}
PARSE_PASS_PIPELINE = Signature(Tool.PIPELINE, 1, range(2, 5))
RUN_PASSES = Signature(Tool.PIPELINE, 0, range(3, 4))
"""The method that bindings make of `LLVMRunPasses`."""
SET_AA_PIPELINE = Signature(Tool.AA_PIPELINE, 0, range(1, 2))

_USES_LLVM = re.compile(
    r"llvm|inkwell|PassBuilderOptions|machine|(?:Module|Function|Loop|CGSCC)PassManager|AAManager|\b[MF]PM\b",
    re.IGNORECASE,
)


def calls_to(methods: Iterable[str]) -> re.Pattern[str]:
    """Finds the name in a call of the C API or of one of these methods."""
    return re.compile(rf"(?:{'|'.join([*C_API, *methods])})(?=\s*\()")


def may_call(source: str, methods: Mapping[str, Signature]) -> bool:
    """Other compilers have methods of the same names, so the file must also show that it uses LLVM."""
    return calls_to(methods).search(source) is not None and _USES_LLVM.search(source) is not None
