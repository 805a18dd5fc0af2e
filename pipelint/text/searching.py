"""Searches of long texts. `re` skips ahead only to a pattern that starts with plain characters."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pipelint.model import Span

_WORD_CHARACTER = re.compile(r"\w")


def lines_with(sign: str, text: str) -> Iterator[str]:
    """The lines in which a quick pattern matches, for a slow one to look at."""
    pattern, end = re.compile(sign), 0
    while match := pattern.search(text, end):
        start, end = text.rfind("\n", 0, match.start()) + 1, text.find("\n", match.end()) + 1 or len(text)
        yield text[start:end]


def occurrences(name: str, text: str) -> Iterator[Span]:
    """Of a name as a whole word. For one search, this is quicker than compiling `word`."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        if not (_WORD_CHARACTER.match(text, end) or (start and _WORD_CHARACTER.match(text, start - 1))):
            yield Span(start, end)
        start = text.find(name, end)
