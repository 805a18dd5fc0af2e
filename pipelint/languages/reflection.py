"""How code in each language can get at a variable or a function without spelling its name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipelint.model import Span

_COMMAND = r"""(?:^|[;&|({:"'@-]|\b(?:then|do|else|if|RUN))[ \t\ufeff]*"""
_SHELL = (
    rf"(?m){_COMMAND}(?P<sign>set(?: +[-+]\w+)* +(?:-[a-z]*a[a-z]*\b|-o +allexport)|eval(?=[ \t])"
    r"|(?:declare|local|typeset) +-[a-zA-Z]*[np]|compgen +-[vA]|(?:set|declare|typeset)(?= *[|>)]))"
    r"|\$\{!(?!\w+\[)"
)
# A name with a variable in it, such as `$(TOOL)_FLAGS`, and what is known of its two ends.
_COMPUTED = r"(?P<first>[\w.-]*)\$(?=(?:[({][\w.-]*[)}]|[^({])(?P<last>[\w.-]*)[)}]|)"
_OWN_SCOPE = r"(?<![\w.])(?:(?:locals|vars)\(\s*\)|(?:eval|exec)\()"
_READS = {
    "make": r"(?m)^[ \t\ufeff]*export(?=[ \t]*\r?$)|\.EXPORT_ALL_VARIABLES|\.VARIABLES"
    rf"|\$[({{](?:(?:value|call) +)?{_COMPUTED}",
    "cmake": rf"\$\{{{_COMPUTED}|(?i:\b(?:get_cmake_property|cmake_language)\b)|\bVARIABLES\b",
    "yaml": rf"{_SHELL}|\btoJSON\(",
    "python": rf"{_OWN_SCOPE}|\b(?:globals|vars|getmembers|run_path|asdict|astuple)\(|\bsys\.modules\b"
    r"""|\b__dict__\b|\bgetattr\((?![^,]*,\s*["']\w+["']\s*[,)])""",
    **dict.fromkeys(["shell", "dockerfile", "markdown"], _SHELL),
}
# An include inside a function of C brings in code that sees the function's variables.
_READS_OF_LOCALS = {"python": _OWN_SCOPE, "cpp": r"#\s*include\b"}
_CALLS = {
    "shell": r"""(?m)(?:^|[;&|]|\b(?:then|do|else|exec))[ \t]*"""
    r"""(?P<sign>"?(?P<first>\w*)\$)\{?[@*1-9a-z]\w*\}?"?(?!\S)"""
}
INCLUDES_ANY = re.compile(
    r"(?m)(?:^|[;&|(]|\bdo )[ \t-]*(?:source|\.|s?include)[ \t(][^\n;&|]*[*$][^\n/;&|]*(?![^\n;&|])"
)
"""Finds an include of a script whose file name is computed, and that may so be of any file."""
READS_FILE = re.compile(
    r"(?<![\w.-])(?:sed|awk|e?grep|cut|cat|head|tail|tr|xargs|perl)\s"
    r"|\b(?:open|run_path)\(|read_text|dotenv|env_file"
)
"""Finds, on a line that names a file, a sign that its text is read rather than run."""


class Nameless(NamedTuple):
    span: Span
    first: str  # how each name starts that it may mean
    last: str

    def may_mean(self, name: str) -> bool:
        return name.startswith(self.first) and name.endswith(self.last)


def nameless_reads(language: str | None, code: str, function: Span | None = None) -> Iterator[Nameless]:
    """Of the variables of a file, or of those of one function. The code has no comments."""
    return _found((_READS_OF_LOCALS if function else _READS).get(language or ""), code, function)


def is_enum(name: str, code: str) -> bool:
    return re.search(rf"class {re.escape(name)}\([\w., ]*Enum\b", code) is not None


def lookups(name: str, code: str) -> Iterator[int]:
    """Where a member of an enum is found by its value or by its name, as in `Pass(word)` and `Pass[word]`."""
    return (match.start() for match in re.finditer(rf"(?<!class )\b{re.escape(name)}[(\[]", code))


def nameless_calls(language: str | None, code: str) -> Iterator[Nameless]:
    """Such as the `"$@"` with which a script runs the function that its caller names."""
    return _found(_CALLS.get(language or ""), code, None)


def _found(pattern: str | None, code: str, span: Span | None) -> Iterator[Nameless]:
    for match in re.compile(pattern).finditer(code, *span or ()) if pattern else ():
        parts = match.groupdict("")
        where = match.span("sign" if parts.get("sign") else 0)
        yield Nameless(Span(*where), parts.get("first", ""), parts.get("last", ""))
