"""Conditions that test the LLVM version, and the code that they govern."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate

from pipelint.hosts.guards import is_version_test, names_version
from pipelint.model import Span

_DEFINITION = re.compile(r"(?:\b(\w+)(?:: ?bool)? *:?=(?!=)|define[ \t]+(\w+))(?=([^\n;]{0,200}))")
_ANSWER = re.compile(r"[<>]|[=!]=|cfg!|version|major", re.IGNORECASE)


class VersionTests:
    """Tells a test of the version by its spelling, also through a name: `old = llvm_major < 19`."""

    def __init__(self, source: str) -> None:
        self.present = names_version(source)
        self._names = {
            variable or macro
            for variable, macro, value in (_DEFINITION.findall(source) if self.present else ())
            if _ANSWER.search(value)
            and not re.search(r"\bif\b|\?|[\"']-|/", value)
            and is_version_test(value)
        }

    def include(self, condition: str) -> bool:
        return is_version_test(condition) or not self._names.isdisjoint(re.findall(r"\w+", condition))


class Regions:
    """Spans of a file, which may nest."""

    def __init__(self, spans: Iterable[Span]) -> None:
        ordered = sorted(spans)
        self._starts = [span.start for span in ordered]
        self._reach = list(accumulate((span.end for span in ordered), max, initial=0))

    def touch(self, span: Span) -> bool:
        return self._reach[bisect_left(self._starts, span.end)] > span.start
