"""Python's logical lines and their indentation, by the rules of its tokenizer.

tree-sitter-python cannot be left to find them. It takes a line in brackets for the end of a block if that
line is indented less, it needs quadratic time for a run of comments, and it accepts any indentation.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from pipelint.model import PipelintError, Span
from pipelint.text.searching import blanked

_MOST_INDENTS = 100
"""Python's own limit. The parser has room for only a few hundred."""


def _strings(field: str) -> str:
    """A string that is not closed ends with its line, or with the file if it has three quote marks."""
    inside = rf"""[^\\"'{{\n]+|{field}\\\r\n|\\[^{{]"""
    ends = {'"""': '"""', "'''": "'''", '"': r'["\n]', "'": r"['\n]"}
    return "|".join(f"{mark}(?:{inside}|(?!{end}).)*(?:{mark})?" for mark, end in ends.items())


# From Python 3.12 on, the expression in an f-string may hold the quote mark of that string.
_FIELD = r"""\{\{|\{(?:[^{}:"']+|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')*|"""
_AFTER_F = r"(?i:(?<=\b[ft])|(?<=\b[ft]r)|(?<=\br[ft]))"
_TOKEN = re.compile(
    r"""(?=[\n#\\"'`()\[\]{}]|[^\x01-\x7f])"""
    r"(?:(?P<newline>\n)|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<comment>#[^\r\n]*)|(?P<joint>\\\r?\n)"
    rf"|{_AFTER_F}(?:{_strings(_FIELD)})|{_strings('')}|(?P<odd>`|[^\x01-\x7f]+))",
    re.DOTALL,
)
_DEF = re.compile(r"(?:async +)?def +\w+")


class Line(NamedTuple):
    """A logical line, without the blanks and the comment around it."""

    start: int
    end: int
    margin: str


def _widths(margin: str) -> tuple[int, int]:
    """Python wants the same blocks whether a tab is one column wide or eight."""
    return len(margin), len(margin.expandtabs())


class Layout:
    def __init__(self, text: str) -> None:
        # A form feed takes up no column, and nor does a byte order mark.
        text = re.sub(r"\r(?!\n)", "\n", text).replace("\ufeff", "\f")
        self.comments: list[Span] = []
        self.faults: list[int] = []  # the places that Python refuses, and the parser may not
        joints: list[Span] = []
        depth, breaks = 0, [-1]
        for token in _TOKEN.finditer(text):
            match token.lastgroup:
                case "newline" if not depth:
                    breaks.append(token.start())
                case "newline" | "joint":
                    joints.append(Span(*token.span()))
                case "open":
                    depth += 1
                case "close" if depth:
                    depth -= 1
                case "comment":
                    self.comments.append(Span(*token.span()))
                case "odd" if not f"_{token[0]}".isidentifier():
                    self.faults.append(token.start())
        text = blanked(text, [*self.comments, *joints])
        self._lines = list(_lines(text, [*breaks, len(text)]))
        self.faults = sorted([*self.faults, *self._misindented(text)])
        self.joined = text.replace("\t", " ")  # what the parser is shown

    def _misindented(self, text: str) -> Iterator[int]:
        levels = [(0, 0)]
        for above, line in pairwise([Line(0, 0, ""), *self._lines, Line(len(text), len(text), "")]):
            level, outer = _widths(line.margin), levels[-1]
            is_deeper = level[0] > outer[0] and level[1] > outer[1]
            if is_deeper != text.endswith(":", above.start, above.end):
                yield line.start if is_deeper else above.end - 1
            if level > outer:
                levels.append(level)
            while level < levels[-1]:
                levels.pop()
            if level != levels[-1] or (level > outer and not is_deeper):
                yield line.start
            if len(levels) > _MOST_INDENTS:
                raise PipelintError(f"its blocks nest deeper than Python's limit of {_MOST_INDENTS}")

    def line_at(self, offset: int) -> Line:
        return self._lines[bisect_right(self._lines, offset, key=lambda line: line.start) - 1]

    def functions(self) -> Iterator[tuple[Line, Span]]:
        """The first line of each one that is not inside another, and all of it that follows its name."""
        lines, number = self._lines, 0
        while number < len(lines):
            head, number = lines[number], number + 1
            if name := _DEF.match(self.joined, head.start, head.end):
                while number < len(lines) and len(lines[number].margin) > len(head.margin):
                    number += 1
                yield head, Span(name.end(), lines[number - 1].end)


def _lines(text: str, breaks: Iterable[int]) -> Iterator[Line]:
    for before, end in pairwise(breaks):
        start = before + 1
        if line := text[start:end].rstrip():
            indent = len(line) - len(line.lstrip())
            yield Line(start + indent, start + len(line), line[:indent].rpartition("\f")[2])
