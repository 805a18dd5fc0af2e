"""From a tree back to text: whole, or as the fewest edits of the text that it came from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq

from pipelint.model import HOLE, Edit, Span
from pipelint.pipeline.tree import Element

NOWHERE = Span(-1, -1)
"""The span of an element that was not in the text."""


def _tokens(elements: Sequence[Element]) -> Iterator[tuple[str, Span]]:
    for index, element in enumerate(elements):
        if index:
            yield ",", NOWHERE
        yield element.name, element.span
        if element.inner is not None:
            yield "(", NOWHERE
            yield from _tokens(element.inner)
            yield ")", NOWHERE


def show(elements: Sequence[Element]) -> str:
    return "".join(token for token, _ in _tokens(elements))


def edits(text: str, elements: Sequence[Element]) -> list[Edit]:
    """Edits that turn `text` into `show(elements)`, and leave alone each name that is still there."""
    found: list[Edit] = []
    position, pending = 0, list[str]()
    for token, span in [*_tokens(elements), ("", Span(len(text), len(text)))]:
        if span.start < position:
            pending.append(token)
            continue
        old, gap = text[position : span.start], "".join(pending)
        if "," in old and "," in gap:  # a program may have made the comma itself, by joining a list
            cut, new_cut = position + old.index(","), gap.index(",")
            found += _difference(text, position, cut, gap[:new_cut])
            found += _difference(text, cut + 1, span.start, gap[new_cut + 1 :])
        else:
            found += _difference(text, position, span.start, gap)
        if token.startswith(text[span.start : span.end].removesuffix(">")) or HOLE in token:
            found += _difference(text, *span, token)
        else:
            found.append(Edit(span, token))
        position, pending = span.end, []
    return found


def _difference(text: str, start: int, end: int, wanted: str) -> list[Edit]:
    old = text[start:end]
    if old == wanted:
        return []
    head, tail = shared(old, wanted)
    return [Edit(Span(start + head, end - tail), wanted[head : len(wanted) - tail])]


def shared(one: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    """How many items both begin with, and how many of the rest both end with."""
    head = sum(takewhile(bool, map(eq, one, other)))
    return head, sum(takewhile(bool, map(eq, one[head:][::-1], other[head:][::-1])))


def anchored(text: str, loose: Sequence[Edit]) -> list[Edit] | None:
    """The same edits, each covering at least one character, so that a place can tell which piece of a word
    it belongs to. None where an edit would touch a part that is not known."""
    found: list[Edit] = []
    for (start, end), wanted in _merged(loose):
        if start == end:
            # Towards the inside of the pipeline, so that the text lands within its quotes.
            opens = wanted.endswith(("(", ",")) and text[end : end + 1] not in ("", HOLE)
            if (
                start
                and not opens
                and text[start - 1] != HOLE
                and not (found and found[-1].span.end == start)
            ):
                start, wanted = start - 1, text[start - 1] + wanted
            else:
                end, wanted = end + 1, wanted + text[end : end + 1]
        if end > len(text) or HOLE in wanted or HOLE in text[start:end]:
            return None
        found.append(Edit(Span(start, end), wanted))
    return found


def _merged(loose: Sequence[Edit]) -> list[Edit]:
    merged: list[Edit] = []
    for edit in loose:
        if merged and merged[-1].span.end >= edit.span.start:
            last = merged.pop()
            edit = Edit(Span(last.span.start, max(edit.span.end, last.span.end)), last.text + edit.text)
        merged.append(edit)
    return merged
