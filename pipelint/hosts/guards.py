"""Conditions that choose between releases of LLVM. What they guard is written for some releases only."""

from __future__ import annotations

import re
from typing import NamedTuple

_MAX_BLOCKS = 100
# Left for `re` to compile on first use: it is large, and most files have no condition.
_COMPARED = r"""[\])]{0,2} ?(?:[<>]=?|[=!]=) ?[(\["']?(?:[3-9]|[123]\d)(?!\d)"""
_VERSION = (
    r"(?i)(?:llvm|clang|mlir|(?<![a-z])opt(?![a-z])[_.-]?)[\w.:()-]{0,24}?"  # LLVM_VERSION_MAJOR
    r"(?:(?<!con)version|major|(?:(?<![a-z])|(?<=llvm))ver(?![a-z]))|(?:version|major)\W{0,3}llvm"
    r"|(?:llvm|clang|mlir)[-_]?(?:(?!32|64)[0-9]|[gl][et](?![a-z])|new|old|release)"  # LLVM_GE_13
    r"|(?:llvm|clang)[\"')}\s]{0,6}(?:-[gl][et]|-eq|-ne|[<>=!]=?|,|in\b|\w{0,8}(?:less|greater|equal))"
    r"[\w\s\"']{0,8}?(?<![0-9])(?![01]\b)[0-9]"  # [ $LLVM -ge 13 ]
    rf"|llvm\w{{0,12}}(?<!level){_COMPARED}|(?<![a-z])(?:version|major|ver|release)(?:\(\)|\[0)?{_COMPARED}"
    r"|(?:new|legacy|old)_?(?:llvm|pm(?![a-z])|pass_?manager)|__has_include\W{1,4}llvm"
    r"|(?<![a-z])(?:llvm-config|clang|opt|llc)(?![a-z])[^|;&\n]{0,200}?"  # asking the tool itself
    r"(?:\s--?(?:version|help|print-passes)|(?<![>\s])(?<!-o)\s{1,4}/dev/null|</dev/null)"
)
_OTHER_VERSION = (
    r"(?i)(?:sys\.version|python|py_|cuda|gcc|gnuc|node-|bash_)(?:(?!llvm)[\w.-]){0,40}|\b\w+_H(?:PP)?_*\b"
)
_WORD = re.compile(r"\w+")


def names_version(text: str) -> bool:
    """Whether the text may hold a test of the version, in any language."""
    return re.search(_VERSION, text) is not None


def is_version_test(condition: str) -> bool:
    """By its own spelling. The versions of other things, and the guards of headers, do not count."""
    return names_version(re.sub(_OTHER_VERSION, "_", condition))


class Branches(NamedTuple):
    """The blocks of a build file that a statement lies in: where each starts, and its statement's tests."""

    blocks: tuple[tuple[int, list[str]], ...] = ()

    def entered(self, start: int, test: str) -> Branches:
        return Branches((*self.blocks[-_MAX_BLOCKS:], (start, [test])))

    def switched(self, start: int, test: str) -> Branches:
        """After an `else`. All the branches of a statement share their tests."""
        tests = self.blocks[-1][1] if self.blocks else []
        tests.append(test)
        return Branches((*self.blocks[:-1], (start, tests)))

    def left(self) -> Branches:
        return Branches(self.blocks[:-1])

    def hold(self, inner: Branches) -> bool:
        """Whether these blocks are entered whenever those are."""
        return not self.blocks or any(start == self.blocks[-1][0] for start, _ in inner.blocks)


class Guards:
    """Tells tests of the version in one file, also those made through a variable of any name."""

    def __init__(self) -> None:
        self._derived: set[str] = set()
        self._verdicts: dict[int, bool] = {}

    def define(self, name: str, value: str) -> None:
        is_folder = "/" in value.replace("/dev/null", "") and "version" not in value
        if not is_folder and self.tests_version(value):
            self._derived.add(name)

    def tests_version(self, condition: str) -> bool:
        return is_version_test(condition) or not self._derived.isdisjoint(_WORD.findall(condition))

    def cover(self, branches: Branches) -> bool:
        for _, tests in branches.blocks:
            if id(tests) not in self._verdicts:
                self._verdicts[id(tests)] = any(map(self.tests_version, tests))
        return any(self._verdicts[id(tests)] for _, tests in branches.blocks)
