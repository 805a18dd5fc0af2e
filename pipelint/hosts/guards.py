"""Conditions that choose between releases of LLVM. What they guard is written for some releases only."""

from __future__ import annotations

import re

_VERSION = re.compile(
    r"(?<![a-z])(?:llvm|clang|opt|mlir)[\w.-]{0,24}?(?:ver(?!if|b)|major|release)"  # LLVM_VERSION_MAJOR
    r"|(?<![a-z])(?:llvm|clang|mlir)[-_]?(?:[0-9]|[gl][et](?![a-z])|new|old)"  # llvm14, LLVM_GE_13
    r"|(?<![a-z])(?:llvm|clang)[\"')}\s]{0,6}(?:-[gl][et]|-eq|-ne|[<>=!]=?|,|in\b|\w{0,8}(?:less|greater|equal))"
    r"[\w\s\"']{0,8}?[0-9]"  # [ $LLVM -ge 13 ]
    r"|(?<![a-z])(?:new|legacy|old)_?(?:pm|pass_?manager)"
    r"|(?<![a-z])(?:llvm-config|clang|opt|llc)(?![a-z])[^|;&\n]{0,200}?"  # asking the tool itself
    r"(?:\s--?(?:version|help|print-passes)|(?<![>\s])(?<!-o)\s{1,4}/dev/null|</dev/null)",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w+")


class Guards:
    """Tells tests of the version in one file, also those made through a variable of any name."""

    def __init__(self) -> None:
        self._derived: set[str] = set()

    def define(self, name: str, value: str) -> None:
        if "/" not in value.replace("/dev/null", "") or "version" in value:  # a folder is no version
            if self.tests_version(value):
                self._derived.add(name)

    def tests_version(self, condition: str) -> bool:
        return bool(_VERSION.search(condition)) or not self._derived.isdisjoint(_WORD.findall(condition))
