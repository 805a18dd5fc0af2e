"""Conditions that test the LLVM version, and the code that they govern."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from pipelint.model import Span

_COMPARED = r"""[\])]{0,2} ?(?:[<>]=?|[=!]=) ?[(\["']?(?:[3-9]|[123]\d)(?!\d)"""
_TEST = re.compile(
    r"(?:llvm|mlir|clang|opt_)[\w.:()]{0,24}?(?:(?<!con)version|major|(?<![a-z])ver(?![a-z]))"
    rf"|llvm[-_]?(?:[lg][te]_?)?\d|llvm\w{{0,12}}(?<!level){_COMPARED}|(?:version|major)\W{{0,3}}llvm"
    r"|(?:new|legacy|old)_?(?:llvm|pm(?![a-z])|pass_?manager)|__has_include\W{1,4}llvm"
    rf"|(?<![a-z])(?:version|major|ver|release)(?:\(\)|\[0)?{_COMPARED}",
    re.IGNORECASE,
)
_OTHER_VERSION = re.compile(
    r"(?:sys\.version|python|py_|cuda|gcc|gnuc)[\w.]*|\b\w+_H(?:PP)?_*\b", re.IGNORECASE
)
_DEFINITION = re.compile(r"(?:\b(\w+)(?:: ?bool)? *:?=(?!=)|define[ \t]+(\w+))(?=([^\n;]{0,200}))")
_ANSWER = re.compile(r"[<>]|[=!]=|cfg!|version|major", re.IGNORECASE)


def _tests_directly(condition: str) -> bool:
    return _TEST.search(_OTHER_VERSION.sub("_", condition)) is not None


class VersionTests:
    """Tells a test of the version by its spelling, also through a name: `old = llvm_major < 19`."""

    def __init__(self, source: str) -> None:
        self.present = _TEST.search(source) is not None
        self._names = {
            variable or macro
            for variable, macro, value in (_DEFINITION.findall(source) if self.present else ())
            if _ANSWER.search(value)
            and not re.search(r"\bif\b|\?|[\"']-|/", value)
            and _tests_directly(value)
        }

    def include(self, condition: str) -> bool:
        return _tests_directly(condition) or not self._names.isdisjoint(re.findall(r"\w+", condition))


class Regions:
    """Spans of a file, which may nest."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted(spans)
        self._starts = [span.start for span in ordered]
        self._reach = list(accumulate((span.end for span in ordered), max, initial=0))

    def touch(self, span: Span) -> bool:
        return self._reach[bisect_left(self._starts, span.end)] > span.start
