"""Lists joined into a string, and strings split into a list."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from pipelint.model import HOLE, Edit, Span, Unwritable, apply_edits
from pipelint.text.literals import refusing
from pipelint.text.strings import Text, shortest
from pipelint.text.views import Excerpt, Quote, part_of
from pipelint.text.writer import Argument, Layout, Seat, Slot

_CANNOT_HOLD = "the way that its string is split into words cannot keep the new text in one"


def _opened(text: str) -> int:
    return text.count("(") + text.count("{") - text.count(")") - text.count("}")


class Joined(Text):
    """`",".join(names)`. Passes that a change puts in one adaptor become one item."""

    def __init__(self, separator: Excerpt, items: Sequence[Argument]) -> None:
        between = separator.piece(None)
        super().__init__([piece for item in items for piece in (between, item.value.piece())][1:])
        self._separator, self._items = separator.text, items
        lengths = [len(item.value.text) + len(separator.text) for item in items]
        self._firsts = list(accumulate(lengths[:-1], initial=0))
        self._ends = [start + len(item.value.text) for start, item in zip(self._firsts, items, strict=True)]

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        written: list[Edit] = []
        deleted: list[Argument] = []
        for first, last, group in self._groups(self.narrowed(edits)):
            offset = self._firsts[first]
            shifted = [Edit(Span(span.start - offset, span.end - offset), text) for span, text in group]
            items = list(self._items[first : last + 1])
            if first == last:
                written += items[0].value.write(shifted)
                continue
            parts = self._outermost(apply_edits(self.text[offset : self._ends[last]], shifted))
            for end in (0, -1):
                while len(items) > 1 and parts and items[end].value.text == parts[end]:
                    del items[end], parts[end]
            if len(parts) > len(items):
                parts[len(items) - 1 :] = [self._separator.join(parts[len(items) - 1 :])]
            pairs = zip(items, parts, strict=False)
            changes = [(item, shortest(item.value, Edit(item.value.whole, part))) for item, part in pairs]
            deleted += items[len(parts) :]
            if any(HOLE in edit.text for _, edit in changes) or any(HOLE in i.value.text for i in deleted):
                raise Unwritable("a part of it is not written out here")
            for item, edit in changes:
                if edit.text or edit.span.start != edit.span.end:
                    written += item.value.write([edit])
        layout = Layout()
        for item in deleted:
            layout.delete(item)
        return written + layout.edits()

    def _groups(self, edits: Sequence[Edit]) -> list[tuple[int, int, list[Edit]]]:
        """Runs of items, each with the edits that fall in it."""
        groups: list[tuple[int, int, list[Edit]]] = []
        opened = 0
        for edit in edits:
            first = bisect_right(self._firsts, edit.span.start) - 1
            last = max(first, bisect_left(self._ends, edit.span.end))
            if groups and (first <= groups[-1][1] or (opened > 0 and self._can_merge(groups[-1][0], last))):
                first, _, group = groups.pop()
            else:
                group, opened = [], 0
            group.append(edit)
            groups.append((first, last, group))
            opened += _opened(edit.text) - _opened(self.text[slice(*edit.span)])
        return groups

    def _can_merge(self, first: int, last: int) -> bool:
        run = self._items[first : last + 1]
        rows = {id(item.slot.row) if isinstance(item.slot, Seat) else None for item in run}
        return len(rows) == 1 and None not in rows and not any(HOLE in item.value.text for item in run)

    def _outermost(self, text: str) -> list[str]:
        """The text, cut at the separators that are outside brackets."""
        parts: list[list[str]] = []
        opened = 0
        for part in text.split(self._separator) if self._separator else [text]:
            if opened <= 0:
                parts.append([])
                opened = 0
            parts[-1].append(part)
            opened += _opened(part)
        return [self._separator.join(part) for part in parts]


def split(source: Excerpt, separator: str | None = None, quote: Quote | None = None) -> list[Argument]:
    """The parts between blanks, or between separators, that are not empty. Nothing can be quoted."""
    word = r"\S+" if separator is None else f"(?:(?!{re.escape(separator)}).)+"
    quote = quote or refusing(separator or " \t\n", _CANNOT_HOLD)
    spans = (Span(*match.span()) for match in re.finditer(word, source.text, re.DOTALL))
    slots = [Slot(source, span, quote, separator or " ") for span in spans]
    return [Argument(part_of(source, slot.span, quote), slot, slot) for slot in slots]
