"""Finding a few items of a list that still fail, in few trials."""

from __future__ import annotations

from collections.abc import Callable, Sequence

Fails = Callable[[list[list[int]]], list[bool]]
"""Tries several choices of items side by side."""


def narrow(size: int, fails: Fails, jobs: int, suspects: Sequence[int] = ()) -> list[int]:
    """The shortest failing prefix ends in an item that is needed. Keep it, and search those before it.

    All the items together fail, and none at all do not. `suspects` are likely to be the last that is needed.
    """
    if suspects and fails([[suspects[0]]])[0]:
        return [suspects[0]]
    needed: list[int] = []
    likely = sorted({cut for suspect in suspects for cut in (suspect, suspect + 1)})
    while size and not (needed and fails([needed])[0]):
        size = _shortest_prefix(size, needed, fails, jobs, [] if needed else likely) - 1
        needed = [size, *needed]
    return needed


def _shortest_prefix(size: int, needed: Sequence[int], fails: Fails, jobs: int, likely: Sequence[int]) -> int:
    good, bad = 0, size
    while bad - good > 1:
        open_cuts = [cut for cut in likely if good < cut < bad] or range(good + 1, bad)
        cuts = sorted({open_cuts[len(open_cuts) * n // (jobs + 1)] for n in range(1, jobs + 1)})
        verdicts = fails([[*range(cut), *needed] for cut in cuts])
        bad = next((cut for cut, failed in zip(cuts, verdicts, strict=True) if failed), bad)
        good = max([good, *(cut for cut in cuts if cut < bad)])
    return bad


def without_one(size: int, fails: Fails, jobs: int) -> list[int] | None:
    """All but one of the items, where that still fails.

    A pass can hide a failure as well as lead to it, so `narrow` may keep one too many.
    """
    for start in range(0, size if size > 1 else 0, jobs):
        choices = [[i for i in range(size) if i != out] for out in range(start, min(start + jobs, size))]
        for choice, failed in zip(choices, fails(choices), strict=True):
            if failed:
                return choice
    return None
