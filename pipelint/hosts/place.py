"""Changes to the words of a command, for languages that keep words apart with blanks."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pipelint.hosts.excerpt import View
from pipelint.hosts.variables import is_contiguous, outline, sources
from pipelint.model import HOLE, Change, Edit, Insert, Replace, Span, Splice, Unwritable

_BLANKS = re.compile(r"[ \t]*")
_FLAG = re.compile(r"-[\w.,:-]*=")


class Slot(NamedTuple):
    """Where a word is spelled, among others of its kind."""

    view: View
    span: Span
    spell: Callable[[str], str]
    separator: str = " "

    @property
    def text(self) -> str:
        return self.view.text[self.span.start : self.span.end]


class Argument(NamedTuple):
    value: View
    slot: Slot | None  # None where the word is put together from several places
    before_next: Slot | None  # words added after it follow this


class Words(ABC):
    """The place of a command."""

    surroundings = ""

    @property
    @abstractmethod
    def arguments(self) -> Sequence[Argument]: ...

    @abstractmethod
    def merge_stderr(self) -> list[Edit]: ...

    def locate(self, word: int, span: Span | None = None) -> Span:
        value, slot, _ = self.arguments[word]
        part = span or Span(0, len(value.text))
        found = sources(value, part)
        view, part = (
            (slot.view, slot.span) if span is None and slot and sources(*slot[:2]) <= found else (value, part)
        )
        return view.locate(part) if len(found) == 1 else outline(view, part)

    def write(self, changes: Sequence[Change]) -> list[Edit]:
        planned: list[tuple[View, Edit]] = []
        deleted: list[Slot] = []
        last: list[Edit] = []
        for change in sorted(changes, key=lambda change: isinstance(change, Insert)):
            if isinstance(change, Splice):
                value = self.arguments[change.word].value
                planned.append((value, _narrowed(value, Edit(change.span, change.text))))
            elif isinstance(change, Insert):
                planned += _added(self.arguments[change.word].before_next, change.words)
            elif not isinstance(change, Replace):
                last = self.merge_stderr()
            elif change.words:
                planned += _replaced(self.arguments[change.word], change.words)
            elif slot := _own_slot(self.arguments[change.word]):
                deleted.append(slot)
            else:
                raise Unwritable("a word that has to go is put together from a variable")
        planned += _deleted(deleted)
        by_view: dict[int, tuple[View, list[Edit]]] = {}
        for view, edit in planned:
            by_view.setdefault(id(view), (view, []))[1].append(edit)
        # A word's closing quote has to come before the words that are added after it.
        values = {id(argument.value) for argument in self.arguments}
        ordered = sorted(by_view.values(), key=lambda entry: id(entry[0]) not in values)
        return _joined([edit for view, edits in ordered for edit in view.write(edits)] + last)


class Listed(Words):
    """A command whose arguments another language lists. `merge` adds `2>&1`, where there is a shell."""

    def __init__(
        self, arguments: Sequence[Argument], extent: Span, merge: Callable[[], list[Edit]] | None = None
    ) -> None:
        self._arguments, self.extent, self.merge = arguments, extent, merge

    @property
    def arguments(self) -> Sequence[Argument]:
        return self._arguments

    def merge_stderr(self) -> list[Edit]:
        if self.merge is None:
            raise Unwritable("the output moves to standard error, and no shell is here to redirect it")
        return self.merge()


def _own_slot(argument: Argument) -> Slot | None:
    """The word's slot, if all of the word comes from there."""
    value, slot, _ = argument
    own = slot and len(found := sources(slot.view, slot.span)) == 1
    return slot if own and sources(value, Span(0, len(value.text))) == found else None


def _shared(first: str, second: str) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))


def _narrowed(view: View, edit: Edit) -> Edit:
    """Where an edit covers several lines or variables, leave alone those that it does not change."""
    if is_contiguous(view, edit.span):
        return edit
    (start, end), new = edit
    old = view.text[start:end]
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    return Edit(Span(start + head, end - tail), new[head : len(new) - tail])


def _added(slot: Slot | None, words: Sequence[str]) -> list[tuple[View, Edit]]:
    if not words:
        return []
    if slot is None:
        raise Unwritable("there is no place for another word")
    text = "".join(slot.separator + slot.spell(word) for word in words)
    return [(slot.view, Edit(Span(slot.span.end, slot.span.end), text))]


def _replaced(argument: Argument, words: Sequence[str]) -> list[tuple[View, Edit]]:
    value, slot, old = argument.value, _own_slot(argument), argument.value.text
    flag = _FLAG.match(old)
    if flag and words[0].startswith(flag[0]) and flag.end() < len(old) and HOLE not in old:
        edit = _narrowed(value, Edit(Span(flag.end(), len(old)), words[0][flag.end() :]))
    elif slot and (slot.text[0] not in "'\"" or HOLE in old):
        return [(slot.view, Edit(slot.span, slot.separator.join(map(slot.spell, words))))]
    elif slot or len(sources(value, Span(0, len(old)))) == 1:
        edit = Edit(Span(0, len(old)), words[0])
    elif old.startswith("-") and words[0] == f"-passes={old[1:]}":  # -$PASS
        edit = Edit(Span(0, 1), "-passes=")
    else:
        raise Unwritable("a word that has to change is put together from a variable")
    return [(value, edit), *_added(slot or argument.before_next, words[1:])]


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
