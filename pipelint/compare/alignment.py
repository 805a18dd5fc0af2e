"""Pairing the items of two lists without changing their order."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

Pair = tuple[int, int]


def common(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """A longest common subsequence. A row of the usual table is one integer, with a 0 where it steps up."""
    places: dict[Hashable, int] = {}
    for index, item in enumerate(reversed(new)):
        places[item] = places.get(item, 0) | 1 << index
    full = (1 << len(new)) - 1
    rows = [full]
    for item in reversed(old):
        matches = rows[-1] & places.get(item, 0)
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & full)
    pairs = []
    i = j = 0
    while i < len(old) and j < len(new):
        if old[i] == new[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif rows[len(old) - i] >> (len(new) - 1 - j) & 1:
            j += 1
        else:
            i += 1
    return pairs


def align(old: Sequence[Sequence[Hashable]], new: Sequence[Sequence[Hashable]]) -> list[Pair]:
    """Each item has keys from the strictest to the loosest. A strict one counts if it loses no pair."""
    starts = range(len(old[0]) if old else 1)
    return max((_staged([k[n:] for k in old], [k[n:] for k in new]) for n in starts), key=len)


def _staged(old: Sequence[Sequence[Hashable]], new: Sequence[Sequence[Hashable]]) -> list[Pair]:
    """A looser key pairs what a stricter one has left between its pairs."""
    if not (old and new and old[0]):
        return []
    pairs: list[Pair] = []
    i = j = 0
    for anchor in [*common([keys[0] for keys in old], [keys[0] for keys in new]), (len(old), len(new))]:
        between = _staged(
            [keys[1:] for keys in old[i : anchor[0]]], [keys[1:] for keys in new[j : anchor[1]]]
        )
        pairs += [*((i + a, j + b) for a, b in between), anchor]
        i, j = anchor[0] + 1, anchor[1] + 1
    return pairs[:-1]
