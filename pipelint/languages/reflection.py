"""How code in each language can read a variable without spelling its name."""

from __future__ import annotations

import re

_SHELL = (
    r"\bset +(?:-[a-z]*a[a-z]*\b|-o +allexport)|(?<![\w-])eval[ \t]|\$\{!(?!\w+\[)"
    r"|\b(?:declare|local|typeset) +-[a-zA-Z]*[np]|\bcompgen +-[vA]|(?<![\w-])(?:set|declare|typeset) *[|>)]"
)
_NAMELESS = {
    "make": r"(?m)^[ \t\ufeff]*export[ \t]*(?:#.*)?\r?$|\.EXPORT_ALL_VARIABLES|\.VARIABLES"
    r"|\$[({](?:(?:value|call) +)?[\w.-]*\$",
    "cmake": r"\$\{[\w.-]*\$\{|(?i:\b(?:get_cmake_property|cmake_language)\b)|\bVARIABLES\b",
    "yaml": rf"{_SHELL}|\btoJSON\(",
    "python": r"(?<![\w.])(?:(?:locals|globals|vars)\(\s*\)|(?:eval|exec)\()|\bsys\.modules\b"
    r"|\b(?:getattr|vars|getmembers)\(\s*(?:\w+\.)*MODULE\b(?!\.)|\bMODULE\.__dict__",
    **dict.fromkeys(["shell", "dockerfile", "markdown"], _SHELL),
}


def nameless_reads(language: str | None, module: str) -> re.Pattern[str] | None:
    """`module` is the word by which other files name the one that has the variable."""
    pattern = _NAMELESS.get(language or "")
    return re.compile(pattern.replace("MODULE", re.escape(module))) if pattern else None
