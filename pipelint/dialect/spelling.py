"""The name that a misspelt one was meant to be."""

from __future__ import annotations

from collections.abc import Iterable

MOST_SEARCHES = 50  # for one rule on one command: each compares a word with every name


def nearest(word: str, names: Iterable[str], cutoff: float = 0.75) -> str | None:
    from difflib import get_close_matches

    if len(word) > 200:  # no name is that long, and the comparison is quadratic
        return None
    matches = get_close_matches(
        word.lower().replace("_", "-"), folded := {n.lower(): n for n in names}, 1, cutoff
    )
    return folded[matches[0]] if matches else None
