"""Searches of long texts. `re` skips ahead only to a pattern that starts with plain characters."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from pipelint.model import Edit, Span, apply_edits

_WORD_CHARACTER = re.compile(r"\w")


def lines_with(sign: str, text: str) -> Iterator[str]:
    """The lines in which a quick pattern matches, for a slow one to look at."""
    pattern, end = re.compile(sign), 0
    while match := pattern.search(text, end):
        start, end = text.rfind("\n", 0, match.start()) + 1, text.find("\n", match.end()) + 1 or len(text)
        yield text[start:end]


def united(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch or overlap made one."""
    found: list[Span] = []
    for span in sorted(spans):
        if found and span.start <= found[-1].end:
            found[-1] = Span(found[-1].start, max(found[-1].end, span.end))
        else:
            found.append(span)
    return found


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The spans do not overlap."""
    return apply_edits(text, [Edit(span, " " * (span.end - span.start)) for span in spans])


def occurrences(name: str, text: str) -> Iterator[Span]:
    """Of a name as a whole word. For one search, this is quicker than compiling `word`."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        if not (_WORD_CHARACTER.match(text, end) or (start and _WORD_CHARACTER.match(text, start - 1))):
            yield Span(start, end)
        start = text.find(name, end)
