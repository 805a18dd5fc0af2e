"""Text as a program sees it, with the way back to the characters that spell it.

Languages nest: a word is read out of a shell script, which is read out of a YAML scalar, which is read
out of a file. Each layer is a view on the one below, and quotes what is written through it.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from pipelint.model import HOLE, Edit, Span, Unknown, Unwritable, same_file

Quote = Callable[[str], str]
"""Spells new text for one place. Raises `Unwritable` where the place cannot hold it."""

_NAME = re.compile(r"(?:\$\{\{\s*\w+\.|\$<TARGET_FILE:|\$ENV|[$%@])[({]?([\w-]+)")


_AT_START = [0]


class View(Protocol):
    @property
    def text(self) -> str:
        """The value, with a hole for each part that is not known."""

    def locate(self, span: Span) -> Span:
        """The characters of the file that spell this part of the value."""

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        """Edits of the file that make these edits of the value. Raises `Unwritable`."""


class Document(NamedTuple):
    """A file, which starts at `base` in the offsets of the run."""

    text: str
    base: int = 0

    def locate(self, span: Span) -> Span:
        return Span(span.start + self.base, span.end + self.base) if self.base else span

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        return [Edit(self.locate(span), text) for span, text in edits]


FILES = Document("")
"""The view below a piece whose span is already one of the run's."""


class Piece(NamedTuple):
    """A run of a value and its spelling in the view below.

    Where both are of one length, they match character by character. Otherwise (an escape, a hole) the
    piece is one unit. Quote marks and continuations belong to no piece, so no edit touches them.
    """

    text: str
    below: View
    span: Span
    quote: Quote | None = str  # None where nothing may change
    unknown: Unknown | None = None  # of a hole that arises here

    def spelling(self, start: int, end: int) -> Span:
        span = first, last = self.span
        if len(self.text) != last - first or end - start == last - first:
            return span
        return Span(first + start, first + end)


def nesting(view: View) -> int:
    """Through how many variables, at most, a view is defined."""
    return getattr(view, "nesting", 0)


class Excerpt:
    """A value put together from one or more pieces, which may lie far apart."""

    __slots__ = ("_origins", "_starts", "nesting", "pieces", "text")

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._origins: Sequence[Span] | None = None
        if len(pieces) == 1:
            self.pieces, self.text, self._starts = pieces, pieces[0].text, _AT_START
            self.nesting = getattr(pieces[0].below, "nesting", 0)
            return
        self.nesting = max([getattr(piece.below, "nesting", 0) for piece in pieces], default=0)
        self.pieces = [piece for piece in pieces if piece.text] or pieces[:1]
        texts = [piece.text for piece in self.pieces]
        self.text, self._starts = "".join(texts), list(accumulate(map(len, texts[:-1]), initial=0))

    @property
    def whole(self) -> Span:
        return Span(0, len(self.text))

    @property
    def origins(self) -> Sequence[Span]:
        """The runs of the files that spell it. A word is shared by many sites, and asked for each."""
        if self._origins is None:
            self._origins = tuple(origins(self, self.whole))
        return self._origins

    def piece(self, quote: Quote | None = str) -> Piece:
        return Piece(self.text, self, self.whole, quote)

    def parts(self, span: Span) -> list[tuple[Piece, int, int]]:
        """The pieces under a span, each with the part of it that is covered."""
        (start, end), starts = span, self._starts
        last = (bisect_left(starts, end) or 1) - 1
        piece, offset = self.pieces[last], starts[last]
        end = end - offset if end - offset < len(piece.text) else len(piece.text)
        if offset <= start:
            return [(piece, start - offset, end)]
        first = (bisect_right(starts, start) or 1) - 1
        found = [(whole, 0, len(whole.text)) for whole in self.pieces[first:last]]
        if found and start > starts[first]:
            found[0] = found[0][0], start - starts[first], found[0][2]
        return [*found, (piece, 0, end)]

    def locate(self, span: Span) -> Span:
        parts = self.parts(span)
        piece, start, end = parts[0]
        first = piece.below.locate(piece.spelling(start, end))
        if len(parts) == 1:
            return first
        piece, start, end = parts[-1]
        return covering(first, piece.below.locate(piece.spelling(start, end)))

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        """New text goes into the first piece that an edit covers; an insertion joins the piece before it."""
        lowered = []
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
                lowered.append((piece.below, Edit(span, piece.quote(text))))
                text = ""
        return written_together(lowered)


def written_together(edits: Iterable[tuple[View, Edit]]) -> list[Edit]:
    """Each view is given all of its edits at once, since they may need one pair of quotes."""
    by_view: dict[int, tuple[View, list[Edit]]] = {}
    for view, edit in edits:
        by_view.setdefault(id(view), (view, []))[1].append(edit)
    return [edit for view, own in by_view.values() for edit in view.write(own)]


def covering(first: Span, last: Span) -> Span:
    is_in_order = first.start <= last.end and same_file(first.start, last.end)
    return Span(first.start, last.end) if is_in_order else first


def verbatim(view: View, span: Span, quote: Quote | None = str) -> Piece:
    return Piece(view.text[span.start : span.end], view, span, quote)


def part_of(view: View, span: Span, quote: Quote | None = str) -> Excerpt:
    return Excerpt([Piece(view.text[span.start : span.end], view, span, quote)])


def interleaved(view: View, span: Span, special: Iterable[Piece], quote: Quote = str) -> list[Piece]:
    """All the pieces of a span: those that stand for something else, and the plain text round each."""
    pieces, position = [], span.start
    for piece in special:
        pieces += [verbatim(view, Span(position, piece.span.start), quote), piece]
        position = piece.span.end
    return [*pieces, verbatim(view, Span(position, span.end), quote)]


def fixed(text: str, span: Span) -> Excerpt:
    """Text that is worked out at this span of a file rather than spelled there, and so cannot be changed."""
    return Excerpt([Piece(text, FILES, span, None)])


def hole(unknown: Unknown) -> Excerpt:
    return Excerpt((Piece(HOLE, FILES, unknown.span, None, unknown),))


class Use(NamedTuple):
    """A variable's value, seen from one place in a script that names it."""

    value: View
    mention: Piece

    @property
    def text(self) -> str:
        return self.value.text

    @property
    def nesting(self) -> int:
        return nesting(self.value) + 1

    def locate(self, span: Span) -> Span:
        return self.value.locate(span)

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        return self.value.write(edits)


def substituted(mention: Piece, value: View, quote: Quote = str) -> Piece:
    """The piece that takes the place of a variable's name."""
    if value.text == HOLE:
        return mention._replace(unknown=unknown_at(value, 0))
    return Piece(value.text, Use(value, mention), Span(0, len(value.text)), quote)


class Expansion(Excerpt):
    """Text in which the values of variables stand for their names."""

    __slots__ = ()

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        """A word or a quote mark added after a variable goes beside its name, not into its definition."""
        if not self.nesting:
            return super().write(edits)
        inside, written = [], []
        opened = None  # the piece that took the last lone quote mark: its partner belongs with it
        for edit in sorted(edits, key=lambda edit: edit.span):
            piece, _, end = self.parts(edit.span)[0]
            mark = edit.text in ("'", '"')
            added = edit.span.start == edit.span.end and (edit.text[:1] == " " or mark)
            at_end = added and end == len(piece.text) and not (mark and opened is piece)
            if at_end and isinstance(use := piece.below, Use) and piece.span.end == len(use.text):
                after = Span(use.mention.span.end, use.mention.span.end)
                beside = Excerpt([use.mention._replace(text="", span=after)])
                written += beside.write([Edit(Span(0, 0), edit.text)])
            else:
                inside.append(edit)
                opened = piece if mark else opened
        return super().write(inside) + written


def sources(view: View, span: Span) -> set[tuple[int, ...]]:
    """Tells apart the uses of variables that a span is put together from."""
    if isinstance(view, Use):
        return {(id(view.mention), *inner) for inner in sources(view.value, span)}
    if not isinstance(view, Excerpt) or not view.nesting:
        return {()}
    return {found for piece, a, b in view.parts(span) for found in sources(piece.below, piece.spelling(a, b))}


def origins(view: View, span: Span) -> Iterator[Span]:
    """The runs of the files that spell a span, in its order. Holes have none."""
    pending = [(view, span)]
    while pending:
        view, span = pending.pop()
        if isinstance(view, Use):
            pending.append((view.value, span))
        elif isinstance(view, Excerpt):
            for piece, start, end in reversed(view.parts(span)):
                if piece.text != HOLE:
                    pending.append((piece.below, piece.spelling(start, end)))
        elif view is not FILES:
            yield view.locate(span)


def is_contiguous(view: View, span: Span) -> bool:
    """Whether a file spells a span in one place, character by character."""
    found = view.locate(span)
    return found.end - found.start == span.end - span.start and len(sources(view, span)) == 1


def outline(view: View, span: Span) -> Span:
    """The characters that spell a span, with the variables of a script left where they are named."""
    if isinstance(view, Use):
        return outline(view.mention.below, view.mention.span)
    if not isinstance(view, Excerpt) or not view.nesting:
        return view.locate(span)
    first, *rest = view.parts(span)
    ends = [outline(piece.below, piece.spelling(start, end)) for piece, start, end in (first, *rest[-1:])]
    return covering(ends[0], ends[-1])


def unknown_at(view: View, offset: int) -> Unknown:
    """What the hole at an offset stands for."""
    span = Span(offset, offset + 1)
    while view.text[span.start : span.end] == HOLE and isinstance(view, (Use, Excerpt)):
        if isinstance(view, Use):
            view = view.value
            continue
        piece, start, end = view.parts(span)[0]
        if piece.unknown:
            return piece.unknown
        view, span = piece.below, piece.spelling(start, end)
    spelled = view.text[span.start : span.end][:60].replace(HOLE, "...")
    names = tuple(name.replace("-", "_") for name in _NAME.findall(spelled)[:1])
    reason = f"`{spelled}` is filled in elsewhere"
    return Unknown(reason, view.locate(span), names, cause="outside", identity=spelled)
