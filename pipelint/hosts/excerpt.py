"""Text as a program sees it, with the way back to the characters that spell it.

Languages nest: a word is read out of a shell script, which is read out of a YAML scalar, which is read
out of a file. Each layer is a view on the one below, and quotes what is written through it.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from pipelint.model import HOLE, Edit, Span, Unwritable


class View(Protocol):
    @property
    def text(self) -> str:
        """The value, with a hole for each part that is not known."""

    def locate(self, span: Span) -> Span:
        """The characters of the file that spell this part of the value."""

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        """Edits of the file that make these edits of the value. Raises `Unwritable`."""


class Document(NamedTuple):
    """The file itself."""

    text: str

    def locate(self, span: Span) -> Span:
        return span

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        return list(edits)


class Piece(NamedTuple):
    """A run of a value and its spelling in the view below.

    Where both are of one length, they match character by character. Otherwise (an escape, a hole) the
    piece is one unit. Quote marks and continuations belong to no piece, so no edit touches them.
    """

    text: str
    below: View
    span: Span
    quote: Callable[[str], str] | None = str  # spells new text for this place; None where nothing may change

    def spelling(self, start: int, end: int) -> Span:
        if len(self.text) != self.span.end - self.span.start:
            return self.span
        return Span(self.span.start + start, self.span.start + end)


def nesting(view: View) -> int:
    """Through how many variables, at most, a view is defined."""
    return getattr(view, "nesting", 0)


class Excerpt:
    """A value put together from one or more pieces, which may lie far apart."""

    __slots__ = ("_starts", "nesting", "pieces", "text")

    def __init__(self, pieces: Sequence[Piece]) -> None:
        if len(pieces) == 1:
            self.pieces, self.text, self._starts = pieces, pieces[0].text, [0]
            self.nesting = nesting(pieces[0].below)
            return
        self.nesting = max([nesting(piece.below) for piece in pieces], default=0)
        self.pieces = [piece for piece in pieces if piece.text] or pieces[:1]
        self.text = "".join([piece.text for piece in self.pieces])
        self._starts = list(accumulate([len(piece.text) for piece in self.pieces[:-1]], initial=0))

    def parts(self, span: Span) -> list[tuple[Piece, int, int]]:
        """The pieces under a span, each with the part of it that is covered."""
        last = max(bisect_left(self._starts, span.end) - 1, 0)
        offset = self._starts[last]
        if offset <= span.start:
            piece = self.pieces[last]
            return [(piece, span.start - offset, min(span.end - offset, len(piece.text)))]
        first = bisect_right(self._starts, span.start) - 1
        return [
            (piece, max(span.start - offset, 0), min(span.end - offset, len(piece.text)))
            for piece, offset in zip(
                self.pieces[first : last + 1], self._starts[first : last + 1], strict=True
            )
        ]

    def locate(self, span: Span) -> Span:
        parts = self.parts(span)
        if len(parts) == 1:
            piece, start, end = parts[0]
            return piece.below.locate(piece.spelling(start, end))
        first, last = (
            piece.below.locate(piece.spelling(start, end)) for piece, start, end in (parts[0], parts[-1])
        )
        return Span(first.start, last.end) if last.end >= first.start else first

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        """New text goes into the first piece that an edit covers; an insertion joins the piece before it."""
        by_view: dict[int, tuple[View, list[Edit]]] = {}
        for edit in edits:
            text = edit.text
            for piece, start, end in self.parts(edit.span):
                if piece.quote is None or HOLE in piece.text[start:end]:
                    raise Unwritable("a part of it is not written out here")
                span = piece.spelling(start, end)
                if start == end == len(piece.text):
                    span = Span(piece.span.end, piece.span.end)
                elif start == end == 0:
                    span = Span(piece.span.start, piece.span.start)
                elif span == piece.span:
                    text = piece.text[:start] + text + piece.text[end:]
                by_view.setdefault(id(piece.below), (piece.below, []))[1].append(
                    Edit(span, piece.quote(text))
                )
                text = ""
        return [edit for view, lowered in by_view.values() for edit in view.write(lowered)]
