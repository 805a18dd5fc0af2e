"""C and C++: the text given to PassBuilder's parsers, and to the C API."""

from __future__ import annotations

import re

from pipelint.hosts.code.signatures import PARSE_PASS_PIPELINE, Signature, may_call
from pipelint.hosts.excerpt import View
from pipelint.model import Context, Site, Tool

_METHODS = {
    "parsePassPipeline": PARSE_PASS_PIPELINE,
    "parseAAPipeline": Signature(Tool.AA_PIPELINE, 1, range(2, 3)),
}
_EXTENDS = re.compile(
    r"ParsingCallback|registerParse\w+Callback|PassPlugin|egisterPassBuilderCallbacks|PluginInfo|Extension\.def"
)


def sites(view: View, wrappers: tuple[str, ...] = ()) -> list[Site]:
    if not may_call(view.text, _METHODS):
        return []
    from pipelint.hosts.code.cpp_values import CppReader

    return CppReader(view).sites(_METHODS, Context(extensible=_EXTENDS.search(view.text) is not None))
