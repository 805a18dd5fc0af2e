"""The one writer: from changes to the words of a command to edits of the files that spell them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pipelint.model import HOLE, Change, Edit, Insert, Join, Replace, Span, Splice, Unknown, Unwritable
from pipelint.text.rows import Display, Fate, Row
from pipelint.text.strings import shortest
from pipelint.text.views import (
    Excerpt,
    Quote,
    View,
    is_contiguous,
    outline,
    sources,
    unknown_at,
    written_together,
)

BUILT = "its flags are put together from names, which no edit can join into one pipeline"

_BLANKS = re.compile(r"[ \t]*")
_JOINABLE = re.compile(
    r"""(?:\s|\\\r?\n)+(?P<quote>["']?)(?=[^\s~\\])"""
)  # a shell expands only a leading `~`
_FLAG = re.compile(r"-[\w.,:-]*=")
_DASHES = re.compile(r"--?(?=\w)")
_TEXT_BETWEEN = 2  # characters: a pair of quote marks, or a continued line, is no join in code


class Slot(NamedTuple):
    """Where a word is spelled in text that is split at blanks, or at a separator."""

    view: View
    span: Span
    spell: Quote
    separator: str = " "

    @property
    def text(self) -> str:
        return self.view.text[self.span.start : self.span.end]


class Seat(NamedTuple):
    """Where a word is an item of a list in a program."""

    row: Row
    position: int
    check: Quote = str  # refuses what a later use of the list would not keep as it is

    def spells(self, value: Excerpt) -> bool:
        """False for a variable or a parameter: without the item, whoever sets that would set nothing."""
        row = self.row
        item = row.document.locate(row.elements[self.position] if isinstance(row, Display) else row.argument)
        start, end = value.locate(value.whole)
        return HOLE in value.text or not value.text or item.start <= start <= end <= item.end


class Argument(NamedTuple):
    value: Excerpt
    slot: Slot | Seat | None = None  # None where the word is put together from several places
    before_next: Slot | Seat | None = None  # words added after it follow this

    def through(self, quote: Quote) -> Argument:
        """The word behind one more reader, for which new text has to be spelled."""

        def moved(slot: Slot | Seat | None) -> Slot | Seat | None:
            if isinstance(slot, Seat):
                return slot._replace(check=lambda word: slot.check(quote(word)))
            return slot and slot._replace(spell=lambda word: slot.spell(quote(word)))

        return Argument(Excerpt([self.value.piece(quote)]), moved(self.slot), moved(self.before_next))

    def dashes(self) -> Span | None:
        """Where the dashes of a flag are written, if its name is written elsewhere."""
        if not (match := _DASHES.match(self.value.text)):
            return None
        dashes, name = map(self.value.locate, (Span(*match.span()), Span(match.end(), match.end() + 1)))
        return None if 0 <= name.start - dashes.end <= _TEXT_BETWEEN else dashes


class Layout:
    """Changes to words, gathered so that those in one place are made together."""

    def __init__(self) -> None:
        self._values: list[tuple[View, Edit]] = []
        self._slots: list[tuple[View, Edit]] = []
        self._deleted: list[Slot] = []
        self._rows: dict[int, tuple[Row, dict[int, Fate]]] = {}

    def splice(self, value: View, edit: Edit) -> None:
        """Where an edit covers several lines or variables, those that it does not change are left alone."""
        self._values.append((value, edit if is_contiguous(value, edit.span) else shortest(value, edit)))

    def join(self, first: Argument, second: Argument, text: str) -> None:
        """A variable that holds the second word stays as it is."""
        slot, value = _own_slot(first), second.value
        if isinstance(slot, Slot) and (gap := _JOINABLE.match(slot.view.text, slot.span.end)):
            self._slots.append((slot.view, Edit(Span(slot.span.start, gap.end()), gap["quote"] + text)))
            self._without_wildcard(second)
        elif isinstance(second.slot, Seat) and second.slot.spells(value) and not value.text.startswith(HOLE):
            self.delete(first)
            self.splice(value, Edit(Span(0, 1), text + value.text[0]))
        else:
            raise Unwritable("a flag would have to be joined to a word that stands elsewhere")

    def _without_wildcard(self, path: Argument) -> None:
        """Behind a flag, a wildcard matches no file. That of `libX.*` stands for the ending of a plugin."""
        if isinstance(slot := path.slot, Slot) and re.search(r"[*?[]", slot.text.removesuffix(".*")):
            raise Unwritable("a shell expands no wildcard in the value of a flag")
        if isinstance(slot, Slot) and slot.text.endswith(".*"):
            self._slots.append((slot.view, Edit(Span(slot.span.end - 1, slot.span.end), "so")))

    def insert(self, slot: Slot | Seat | None, words: Sequence[str], changed: bool = False) -> None:
        if isinstance(slot, Seat) and words:
            self._seat(slot, Fate(True, tuple(words), changed))
        elif isinstance(slot, Slot) and words:
            text = "".join(slot.separator + slot.spell(word) for word in words)
            self._slots.append((slot.view, Edit(Span(slot.span.end, slot.span.end), text)))
        elif words:
            raise Unwritable("there is no place for another word")

    def delete(self, argument: Argument) -> None:
        slot = _own_slot(argument)
        if argument.dashes():
            raise Unwritable(BUILT)
        if isinstance(slot, Seat) and slot.spells(argument.value):
            self._seat(slot, Fate(kept=False))
        elif isinstance(slot, Slot):
            self._deleted.append(slot)
        elif argument.slot is None and len(sources(argument.value, argument.value.whole)) == 1:
            raise Unwritable("a word that has to go stands in a list whose length cannot be changed")
        else:
            raise Unwritable("a word that has to go is put together from a variable")

    def replace(self, argument: Argument, words: Sequence[str]) -> None:
        value, slot, old = argument.value, _own_slot(argument), argument.value.text
        flag = _FLAG.match(old)
        if flag and words[0].startswith(flag[0]) and flag.end() < len(old) and HOLE not in old:
            self.splice(value, Edit(Span(flag.end(), len(old)), words[0][flag.end() :]))
        elif argument.dashes() and words[0].lstrip("-") == f"passes={old.lstrip('-')}":  # -$PASS
            dashes = old[: len(old) - len(old.lstrip("-"))]
            self._values.append((value, Edit(Span(0, len(dashes)), f"{dashes}passes=")))
        elif argument.dashes():
            raise Unwritable(BUILT)
        elif isinstance(slot, Seat) and HOLE in old:
            return self._seat(slot, Fate(False, tuple(words)))
        elif isinstance(slot, Slot) and (slot.text[0] not in "'\"" or HOLE in old):
            text = slot.separator.join(map(slot.spell, words))
            return self._slots.append((slot.view, Edit(slot.span, text)))
        elif slot or len(sources(value, value.whole)) == 1:
            self.splice(value, Edit(value.whole, words[0]))
        else:
            raise Unwritable("a word that has to change is put together from a variable")
        return self.insert(slot or argument.before_next, words[1:], changed=True)

    def _seat(self, seat: Seat, fate: Fate) -> None:
        fates = self._rows.setdefault(id(seat.row), (seat.row, {}))[1]
        earlier = fates.get(seat.position, fate._replace(added=()))
        fates[seat.position] = earlier._replace(added=(*earlier.added, *map(seat.check, fate.added)))

    def edits(self) -> list[Edit]:
        # A word's closing quote has to come before the words that are added after it.
        written = written_together([*self._values, *self._slots, *_deleted(self._deleted)])
        return written + [edit for row, fates in self._rows.values() for edit in row.rewrite(fates)]


Merge = Callable[[], list[Edit]]
"""Gives the edits that add `2>&1` to a command."""


class Words:
    """The place of a command. Its arguments are made when they are asked for: most never are."""

    __slots__ = ("_arguments", "extent", "merge")

    def __init__(
        self, arguments: Callable[[], Sequence[Argument]], extent: Span, merge: Merge | None = None
    ) -> None:
        self._arguments: Callable[[], Sequence[Argument]] | Sequence[Argument] = arguments
        self.extent, self.merge = extent, merge

    @property
    def arguments(self) -> Sequence[Argument]:
        if callable(self._arguments):
            self._arguments = self._arguments()
        return self._arguments

    def locate(self, word: int, span: Span | None = None) -> Span:
        value, slot, _ = argument = self.arguments[word]
        if span is None and argument.dashes():
            span = Span(len(value.text) - len(value.text.lstrip("-")), len(value.text))
        view: View = value
        part = span or value.whole
        found = sources(value, part)
        if span is None and isinstance(slot, Slot) and sources(slot.view, slot.span) <= found:
            view, part = slot.view, slot.span
        return view.locate(part) if len(found) == 1 else outline(view, part)

    def unknown(self, word: int, offset: int) -> Unknown:
        return unknown_at(self.arguments[word].value, offset)

    def dashes(self, word: int) -> Span | None:
        return self.arguments[word].dashes()

    def write(self, changes: Sequence[Change]) -> list[Edit]:
        layout, last = Layout(), []
        for change in sorted(changes, key=lambda change: isinstance(change, Insert)):
            if isinstance(change, Splice):
                layout.splice(self.arguments[change.word].value, Edit(change.span, change.text))
            elif isinstance(change, Join):
                layout.join(self.arguments[change.word], self.arguments[change.word + 1], change.text)
            elif isinstance(change, Insert):
                layout.insert(self.arguments[change.word].before_next, change.words)
            elif isinstance(change, Replace) and change.words:
                layout.replace(self.arguments[change.word], change.words)
            elif isinstance(change, Replace):
                layout.delete(self.arguments[change.word])
            elif self.merge:
                last = self.merge()
            else:
                raise Unwritable("the output moves to standard error, and no shell is here to redirect it")
        return _joined(layout.edits() + last)


def _own_slot(argument: Argument) -> Slot | Seat | None:
    """The word's slot, if all of the word comes from there."""
    value, slot, _ = argument
    if not isinstance(slot, Slot):
        return slot
    found = sources(slot.view, slot.span)
    return slot if len(found) == 1 and sources(value, value.whole) == found else None


def _side_by_side(view: View, start: int, end: int) -> bool:
    """Whether only blanks lie, in the file too, between the characters on both sides of this gap."""
    text = view.text
    if start == 0 or end == len(text) or text[end] in "\r\n" or text.startswith(("\\\n", "\\\r"), end):
        return False
    if text[start:end].strip(" \t") or text[start - 1] == "\n":
        return False
    return view.locate(Span(end, end + 1)).start - view.locate(Span(start - 1, start)).end == end - start


def _neighbours(first: Slot, second: Slot) -> bool:
    if first.view is not second.view:
        return False
    gap = first.view.text[first.span.end : second.span.start]
    if first.separator != " ":
        return gap.strip() == first.separator.strip()
    return _side_by_side(first.view, first.span.end, second.span.start)


def _deleted(slots: Iterable[Slot]) -> list[tuple[View, Edit]]:
    runs: list[Slot] = []
    for slot in sorted(slots, key=lambda slot: (id(slot.view), slot.span)):
        if runs and _neighbours(runs[-1], slot):
            slot = slot._replace(span=Span(runs.pop().span.start, slot.span.end))
        runs.append(slot)
    return [(run.view, Edit(_with_gap(run), "")) for run in runs]


def _with_gap(slot: Slot) -> Span:
    """A word and the blanks that go with it: those in front, or behind where it starts its line."""
    view, text, (start, end) = slot.view, slot.view.text, slot.span
    if slot.separator != " ":
        between = slot.separator + " \t"
        front = len(text[:start].rstrip(between))
        if front and text[front - 1] != "[":
            return Span(front, end)
        return Span(start, len(text) - len(text[end:].lstrip(between)))
    if text.startswith(("<", ">"), end):
        return slot.span
    front = start
    while front and text[front - 1] in " \t\r\n":
        front -= 2 if text.endswith(("\\\n", "\\\r"), 0, front) else 1
    blanks = _BLANKS.match(text, end)
    back = blanks.end() if blanks else end
    if front < start and _side_by_side(view, front, start):
        return Span(front, end)
    # A closing parenthesis moves up with the end of the line, unless a comment is there.
    closes = text.startswith(")", end) and "#" not in text[text.rfind("\n", 0, front) + 1 : front]
    if _side_by_side(view, end, back) and not closes:
        return Span(start, back)
    same_source = front < start and sources(view, Span(front, start)) == sources(view, slot.span)
    return Span(front, end) if same_source else slot.span


def _joined(edits: list[Edit]) -> list[Edit]:
    """The edits in order, with those that touch made one."""
    joined: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit.span):
        if joined and joined[-1].span.end > edit.span.start:
            raise Unwritable("the same text would have to change in two ways")
        if joined and joined[-1].span.end == edit.span.start:
            before = joined.pop()
            edit = Edit(Span(before.span.start, edit.span.end), before.text + edit.text)
        joined.append(edit)
    return joined
