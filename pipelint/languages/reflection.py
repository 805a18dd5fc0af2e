"""How code in each language can read a variable without spelling its name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pipelint.model import Span

_SHELL = (
    r"\bset +(?:-[a-z]*a[a-z]*\b|-o +allexport)|(?<![\w-])eval[ \t]|\$\{!(?!\w+\[)"
    r"|\b(?:declare|local|typeset) +-[a-zA-Z]*[np]|\bcompgen +-[vA]|(?<![\w-])(?:set|declare|typeset) *[|>)]"
)
# A name with a variable in it, such as `$(TOOL)_FLAGS`, and what is known of its two ends.
_COMPUTED = r"(?P<first>[\w.-]*)\$(?=(?:[({][\w.-]*[)}]|[^({])(?P<last>[\w.-]*)[)}]|)"
_INCLUDE = r"#\s*include\b"  # inside a function, it brings in code that sees the function's variables
_NAMELESS = {
    "make": r"(?m)^[ \t\ufeff]*export[ \t]*(?:#.*)?\r?$|\.EXPORT_ALL_VARIABLES|\.VARIABLES"
    rf"|\$[({{](?:(?:value|call) +)?{_COMPUTED}",
    "cmake": rf"\$\{{{_COMPUTED}|(?i:\b(?:get_cmake_property|cmake_language)\b)|\bVARIABLES\b",
    "yaml": rf"{_SHELL}|\btoJSON\(",
    "python": r"(?<![\w.])(?:(?:locals|globals|vars)\(\s*\)|(?:eval|exec)\()|\bsys\.modules\b"
    r"|\b(?:getattr|vars|getmembers)\(\s*(?:\w+\.)*MODULE\b(?!\.)|\bMODULE\.__dict__",
    **dict.fromkeys(["shell", "dockerfile", "markdown"], _SHELL),
}


def nameless_reads(
    name: str, module: str, language: str | None, text: str, function: Span | None
) -> Iterator[Span]:
    """Where a file, or one function of it, may read a variable of the file `module` so."""
    span = function or Span(0, len(text))
    if pattern := _INCLUDE if function and language == "cpp" else _NAMELESS.get(language or ""):
        for match in re.compile(pattern.replace("MODULE", re.escape(module))).finditer(text, *span):
            ends = match.groupdict("")
            if name.startswith(ends.get("first", "")) and name.endswith(ends.get("last", "")):
                yield Span(*match.span())
