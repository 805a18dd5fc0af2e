"""How one version of a text became another, and where its places have gone."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile
from operator import eq
from typing import NamedTuple

from pipelint.flow.uses import touch
from pipelint.model import Span


class Hunk(NamedTuple):
    old: Span
    new: Span


def changed_lines(old: str, new: str) -> Iterator[Hunk]:
    """In whole lines, so that no end falls inside a CRLF."""
    was, now = (text.splitlines(keepends=True) for text in (old, new))
    head, tail = _shared(was, now)
    was_at, now_at = (list(accumulate(map(len, lines), initial=0))[head:] for lines in (was, now))
    matcher = SequenceMatcher(None, was[head : len(was) - tail], now[head : len(now) - tail])
    for kind, first, last, new_first, new_last in matcher.get_opcodes():
        if kind != "equal":
            yield Hunk(Span(was_at[first], was_at[last]), Span(now_at[new_first], now_at[new_last]))


def _shared(one: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    """How many items they have in common at the start, and then at the end."""
    head = sum(takewhile(bool, map(eq, one, other)))
    return head, sum(takewhile(bool, map(eq, reversed(one[head:]), reversed(other[head:]))))


class Moves:
    """Its offsets are those of the one file."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self.lines = list(changed_lines(old, new)) if old != new else []
        self.hunks = list(map(self._narrowed, self.lines))
        self._backwards = [Hunk(new, old) for old, new in self.hunks]

    def _narrowed(self, lines: Hunk) -> Hunk:
        head, tail = _shared(self.old[slice(*lines.old)], self.new[slice(*lines.new)])
        return Hunk(*(Span(start + head, end - tail) for start, end in lines))

    def forward(self, offset: int) -> int:
        return _moved(offset, self.hunks)

    def backward(self, offset: int) -> int:
        return _moved(offset, self._backwards)

    def touches(self, span: Span) -> bool:
        """Whether the old text has changed in it, or right beside it."""
        return any(touch(hunk.old, span) for hunk in self.hunks)


def _moved(offset: int, hunks: Sequence[Hunk]) -> int:
    """An offset in a hunk goes to its end."""
    index = bisect_right(hunks, offset, key=lambda hunk: hunk.old.start)
    if not index:
        return offset
    old, new = hunks[index - 1]
    return new.end + max(offset - old.end, 0)
