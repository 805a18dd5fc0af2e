"""Which assignments to a variable can reach a place where it is read."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from pipelint.hosts.code.values import Value
from pipelint.model import Span

_MOST_DOUBTS = 100  # writes that may or may not have run; without a bound, each use would visit them all


def holds(outer: Span, inner: Span) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end


class Effect(Enum):
    ASSIGN = auto()
    APPEND = auto()
    SPOIL = auto()  # any other change: nothing is known after it


class Spot(NamedTuple):
    """A place in the flow of a program."""

    span: Span
    block: Span  # what follows it in here runs only after it
    function: Span
    loop: Span | None  # the outermost in its function


class Write(NamedTuple):
    effect: Effect
    spot: Spot
    value: Callable[[], Value] | None = None


class Variable:
    """Its writes and uses are all recorded, in file order, before anything is asked of it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.writes: list[Write] = []
        self.uses: list[Spot] = []  # without those that only print it

    @cached_property
    def _by_function(self) -> dict[Span, list[Write]]:
        groups: dict[Span, list[Write]] = {}
        for write in sorted(self.writes, key=lambda write: write.spot.span.end):
            groups.setdefault(write.spot.function, []).append(write)
        return groups

    @cached_property
    def _changes(self) -> list[Write]:
        return [write for write in self.writes if write.effect is not Effect.ASSIGN]

    def reaching(self, use: Spot) -> list[tuple[Write, bool]] | None:
        """The writes that may shape the value at a use, each with whether it surely runs before it.

        None where there are too many to follow.
        """
        near = self._by_function.get(use.function, [])
        before = bisect_right(near, use.span.start, key=lambda write: write.spot.span.end)
        found, base, doubts = [], None, 0
        for index in reversed(range(before)):
            write = near[index]
            found.append((write, sure := holds(write.spot.block, use.span)))
            if write.effect is Effect.ASSIGN and sure:
                base = write
                break
            doubts += not sure
            if doubts > _MOST_DOUBTS:
                return None
        found.reverse()
        if use.loop and not (base and holds(use.loop, base.spot.span)):
            after = bisect_right(near, use.loop.end, key=lambda write: write.spot.span.end)
            if after - before > _MOST_DOUBTS:
                return None
            found += [(write, False) for write in near[before:after] if holds(use.loop, write.spot.span)]
        if base:
            return found + [(write, False) for write in self._changes if write.spot.function != use.function]
        if len(self.writes) - len(near) > _MOST_DOUBTS:
            return None
        far = [
            write for span, writes in self._by_function.items() if span != use.function for write in writes
        ]
        # A function runs after the code around it has, wherever it is written.
        return [(write, holds(write.spot.block, use.span)) for write in far] + found

    @cached_property
    def reached(self) -> dict[Write, list[Spot]]:
        """The uses that each write may reach. One use stands for all that have too many writes."""
        uses: dict[Write, list[Spot]] = {write: [] for write in self.writes}
        crowded: list[Spot] = []
        for use in self.uses:
            writes = self.reaching(use)
            crowded = [use] if writes is None else crowded
            for write, _ in writes or ():
                uses[write].append(use)
        return {write: own + crowded for write, own in uses.items()}
