"""What an expression is known to be: a text, a list, or one of several values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.model import HOLE, Edit, Span

_TOKEN = re.compile(r"[\w-]+|.", re.DOTALL)
_LONGEST_DIFF = 600  # tokens: matching is quadratic


def _shared_start(one: str, other: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


class Text(Excerpt):
    """A string that the program builds."""

    @property
    def whole(self) -> Span:
        return Span(0, len(self.text))

    def piece(self) -> Piece:
        return Piece(self.text, self, self.whole)

    def name_at(self, offset: int) -> str | None:
        """The variable that the hole at this offset stands for."""
        piece, start, end = self.parts(Span(offset, offset + 1))[0]
        if isinstance(piece.below, Text):
            return piece.below.name_at(piece.spelling(start, end).start)
        return None

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        return super().write(self.narrowed(edits))

    def become(self, new: str) -> Edit:
        """The one shortest edit that gives the new text."""
        head = _shared_start(self.text, new)
        tail = _shared_start(self.text[head:][::-1], new[head:][::-1])
        return Edit(Span(head, len(self.text) - tail), new[head : len(new) - tail])

    def narrowed(self, edits: Sequence[Edit]) -> list[Edit]:
        """The same change in edits that leave each part of the text in the literal that holds it."""
        small: list[Edit] = []
        for edit in sorted(edits, key=lambda edit: edit.span):
            if small and small[-1].span.end == edit.span.start and not small[-1].text and not edit.text:
                edit = Edit(Span(small.pop().span.start, edit.span.end), "")
            small += self._differences(edit) if edit.text and len(self.parts(edit.span)) > 1 else [edit]
        ends = [edit.span.start for edit in small[1:]] + [len(self.text)]
        return [self._attached(edit, end) for edit, end in zip(small, ends, strict=False)]

    def _differences(self, edit: Edit) -> Iterator[Edit]:
        from difflib import SequenceMatcher

        old = list(_TOKEN.finditer(self.text, *edit.span))
        new = _TOKEN.findall(edit.text)
        if len(old) + len(new) > _LONGEST_DIFF:
            yield edit
            return
        starts = [token.start() for token in old] + [edit.span.end]
        matcher = SequenceMatcher(None, [token[0] for token in old], new, autojunk=False)
        for action, first, last, new_first, new_last in matcher.get_opcodes():
            if action != "equal":
                yield Edit(Span(starts[first], starts[last]), "".join(new[new_first:new_last]))

    def _attached(self, edit: Edit, next_edit: int) -> Edit:
        """Settles which literal takes an edit at the border of two.

        A deleted word takes the separator after it rather than the last character of another literal. An
        insertion joins what is before it, unless it opens an adaptor or a hole is there.
        """
        start, end = edit.span
        if end >= next_edit or self.text[end] == HOLE:
            return edit
        if start != end:
            (piece, first, last), *others = self.parts(edit.span)
            straddles = last - first == 1 and any(other.below is not piece.below for other, _, _ in others)
            slides = not edit.text and straddles and self.text[start] == self.text[end]
            return Edit(Span(start + 1, end + 1), "") if slides else edit
        if edit.text.endswith("(") or self.text[start - 1 : start] == HOLE:
            return Edit(Span(start, end + 1), edit.text + self.text[end])
        return edit


class Fixed(Text):
    """Text that is not spelled out where it arises, and so cannot be changed."""

    def __init__(self, text: str, document: View, span: Span, name: str | None = None) -> None:
        super().__init__([Piece(text, document, span, None)])
        self.name = name

    def name_at(self, offset: int) -> str | None:
        return self.name


def concatenated(texts: Sequence[Text]) -> Text:
    return texts[0] if len(texts) == 1 else Text([text.piece() for text in texts])


class Slot(NamedTuple):
    """What becomes of one item of a list."""

    kept: bool
    added: tuple[str, ...] = ()  # after it, or in its place
    changed: bool = False  # it and those added are one new thing, so a comment on it goes after them all


class Row(Protocol):
    """Items that are written together, such as those of one list literal."""

    def rewrite(self, slots: Mapping[int, Slot]) -> list[Edit]:
        """Edits of the file that add and delete items. Raises `Unwritable`."""


class Item(NamedTuple):
    value: Text
    row: Row | None = None  # None where no item can be added or deleted
    position: int = 0


class Items(NamedTuple):
    """A list of strings. An item that is one hole may stand for any number."""

    items: Sequence[Item]


class Either(NamedTuple):
    """One of several values, as a conditional gives. As a part of something larger it is a hole."""

    choices: Sequence[Text | Items]
    hole: Text


Value = Text | Items | Either


def choices(value: Value) -> Sequence[Text | Items]:
    return value.choices if isinstance(value, Either) else [value]
