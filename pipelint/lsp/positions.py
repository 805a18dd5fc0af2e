"""Between offsets and the positions of the protocol.

pygls breaks lines wherever `str.splitlines` does, at a form feed too, and an editor does not.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from lsprotocol import types

from pipelint.model import Edit, Span

_BREAK = re.compile(r"\r\n?|\n")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, text: str, encoding: str) -> None:
        self._text, self.encoding = text, encoding
        self._codec, self._unit = _CODECS[encoding]

    @cached_property
    def _starts(self) -> list[int]:
        lines = self._text.replace("\r\n", " \n").replace("\r", "\n").split("\n")  # quicker than a pattern
        return [0, *accumulate(len(line) + 1 for line in lines[:-1])]

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit

    def at(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        return types.Position(line, self._units(self._text[self._starts[line] : offset]))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.at(span.start), self.at(span.end))

    def edit(self, edit: Edit) -> types.TextEdit:
        return types.TextEdit(self.range(edit.span), edit.text)

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line, or of the text, stands for that end."""
        if position.line >= len(self._starts):
            return len(self._text)
        start = self._starts[position.line]
        end = _BREAK.search(self._text, start)
        line = self._text[start : end.start() if end else None]
        lengths = range(1, len(line) + 1)
        return start + bisect_right(lengths, position.character, key=lambda n: self._units(line[:n]))

    def span(self, range: types.Range) -> Span:
        return Span(self.offset(range.start), self.offset(range.end))
