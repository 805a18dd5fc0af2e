"""Lists joined into a string, and strings split into a list."""

from __future__ import annotations

import re
import shlex
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from pipelint.hosts.code.literals import Quote, refusing
from pipelint.hosts.code.rows import rewrite_items
from pipelint.hosts.code.values import Item, Items, Slot, Text
from pipelint.hosts.excerpt import Piece
from pipelint.model import HOLE, Edit, Span, Unwritable, apply_edits

_CANNOT_HOLD = "the way that its string is split into words cannot keep the new text in one"
_SHLEX_WORD = re.compile(r"""(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+""", re.DOTALL)
_SHLEX_PART = re.compile(r"""([^'"\\]+)|\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)["]""", re.DOTALL)


def _opened(text: str) -> int:
    return text.count("(") + text.count("{") - text.count(")") - text.count("}")


class Joined(Text):
    """`",".join(names)`. Passes that a change puts in one adaptor become one item."""

    def __init__(self, separator: Text, items: Sequence[Item]) -> None:
        between = separator.piece()._replace(quote=None)
        super().__init__([piece for item in items for piece in (between, item.value.piece())][1:])
        self._separator, self._items = separator.text, items
        lengths = [len(item.value.text) + len(separator.text) for item in items]
        self._firsts = list(accumulate(lengths[:-1], initial=0))
        self._ends = [start + len(item.value.text) for start, item in zip(self._firsts, items, strict=True)]

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        written: list[Edit] = []
        deleted: list[Item] = []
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
            changes = [(item, item.value.become(part)) for item, part in zip(items, parts, strict=False)]
            deleted += items[len(parts) :]
            if any(HOLE in edit.text for _, edit in changes) or any(HOLE in i.value.text for i in deleted):
                raise Unwritable("a part of it is not written out here")
            for item, edit in changes:
                if edit.text or edit.span.start != edit.span.end:
                    written += item.value.write([edit])
        return written + rewrite_items([(item, Slot(kept=False)) for item in deleted])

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
        row = self._items[first].row
        run = self._items[first : last + 1]
        return row is not None and all(item.row is row and HOLE not in item.value.text for item in run)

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


class _Words(NamedTuple):
    """The words of a string that the program splits."""

    source: Text
    spans: Sequence[Span]
    separator: str
    quote: Quote

    def rewrite(self, slots: Mapping[int, Slot]) -> list[Edit]:
        edits = []
        leading = True  # every word so far is deleted
        for index, span in enumerate(self.spans):
            slot = slots.get(index, Slot(kept=True))
            added = self.separator.join(map(self.quote, slot.added))
            if added:
                edits.append(
                    Edit(Span(span.end, span.end), self.separator + added) if slot.kept else Edit(span, added)
                )
            elif not slot.kept and not leading:
                edits.append(Edit(Span(self.spans[index - 1].end, span.end), ""))
            elif not slot.kept:
                following = self.spans[index + 1].start if index + 1 < len(self.spans) else span.end
                edits.append(Edit(Span(span.start, following), ""))
            leading = leading and not slot.kept and not added
        return self.source.write(edits)


def split(source: Text, separator: str | None = None) -> Items:
    """As `str.split` does it: nothing can be quoted."""
    word = r"\S+" if separator is None else f"(?:(?!{re.escape(separator)}).)+"
    spans = [Span(*match.span()) for match in re.finditer(word, source.text, re.DOTALL)]
    row = _Words(source, spans, separator or " ", refusing(separator or " \t\n", _CANNOT_HOLD))
    words = [Text([Piece(source.text[slice(*span)], source, span, row.quote)]) for span in spans]
    return Items([Item(word, row, index) for index, word in enumerate(words)])


def _shlex_quoted(text: str) -> str:
    # Brackets and semicolons mean nothing to shlex.
    return shlex.quote(text) if re.search(r"""[\s'"\\]""", text) else text


def _shlex_pieces(source: Text, word: Span) -> Iterator[Piece]:
    quotes = {1: _shlex_quoted, 3: refusing("'", _CANNOT_HOLD), 4: refusing('"\\', _CANNOT_HOLD)}
    for part in _SHLEX_PART.finditer(source.text, *word):
        group = part.lastindex or 1
        if group == 2:
            yield Piece(part[2], source, Span(*part.span()), _shlex_quoted)
        elif group == 4 and "\\" in part[4]:
            yield Piece(shlex.split(part[0])[0], source, Span(*part.span()), _shlex_quoted)
        else:
            yield Piece(part[group], source, Span(*part.span(group)), quotes[group])


def shlex_split(source: Text) -> Items | None:
    """None where shlex would raise, as it does for a quote that is never closed."""
    spans: list[Span] = []
    for match in re.finditer(rf"({_SHLEX_WORD.pattern})|\S", source.text, re.DOTALL):
        if not match[1]:
            return None
        spans.append(Span(*match.span()))
    row = _Words(source, spans, " ", _shlex_quoted)
    return Items([Item(Text(list(_shlex_pieces(source, span))), row, i) for i, span in enumerate(spans)])
