"""Two sides merged into one tree, in which each row says what became of a pass or an adaptor."""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from pipelint.compare.alignment import Pair, align
from pipelint.compare.entries import Entry, Side

MAX_PASSES = 10_000

Kind = Literal["added", "removed", "moved", "renamed", "parameters", "nesting"]
KINDS: tuple[Kind, ...] = ("added", "removed", "moved", "renamed", "parameters", "nesting")


class Place(NamedTuple):
    entry: Entry
    path: tuple[str, ...]  # the adaptors around it, outermost first
    after: str | None  # the pass that runs before it


class Row(NamedTuple):
    depth: int
    old: Place | None
    new: Place | None
    kinds: tuple[Kind, ...]  # none where nothing has changed
    is_unwrapped: bool = False  # an adaptor that is gone, though the passes below it stay

    @property
    def place(self) -> Place:
        place = self.new or self.old
        assert place
        return place

    @property
    def parameters(self) -> list[tuple[str | None, str | None]]:
        """Each setting that differs, as the two sides write it."""
        old, new = (place.entry.parameters if place else {} for place in (self.old, self.new))
        return [(old.get(key), new.get(key)) for key in {**old, **new} if old.get(key) != new.get(key)]

    @property
    def risk(self) -> str:
        return self.old.entry.risk or self.new.entry.risk if self.old and self.new else ""

    @property
    def differs(self) -> bool:
        """A pass that has only been given another name still does the same."""
        return bool(self.kinds) and (self.kinds != ("renamed",) or bool(self.risk))


class _Tree:
    """The entries of one side, numbered in the order of the text."""

    def __init__(self, side: Side) -> None:
        self.places: list[Place] = []
        self.parents: list[tuple[int, ...]] = []
        self.passes: list[int] = []
        self.adaptors: list[int] = []
        self._add(side.entries, (), ())

    def _add(self, entries: Sequence[Entry], parents: tuple[int, ...], path: tuple[str, ...]) -> None:
        for entry in entries:
            number = len(self.places)
            self.places.append(Place(entry, path, self.entry(self.passes[-1]).name if self.passes else None))
            self.parents.append(parents)
            if entry.inner is None:
                self.passes.append(number)
            else:
                self.adaptors.append(number)
                self._add(entry.inner, (*parents, number), (*path, entry.text))

    def entry(self, number: int) -> Entry:
        return self.places[number].entry

    def keys(self, number: int) -> tuple[Hashable, ...]:
        """What makes two passes the same one, from the strictest test to the loosest."""
        entry = self.entry(number)
        path = tuple(self.entry(parent).key for parent in self.parents[number])
        return (entry.key, path, frozenset(entry.parameters.items())), (entry.key, path), entry.key


def compare(old: Side, new: Side) -> list[Row]:
    """In the order of the new side, with what was removed where it stood."""
    before, after = _Tree(old), _Tree(new)
    found = align(*([tree.keys(number) for number in tree.passes] for tree in (before, after)))
    kept = [(before.passes[i], after.passes[j]) for i, j in found]
    moved = _moved(before, after, kept)
    return list(_Merger(before, after, kept, moved).rows())


def _moved(old: _Tree, new: _Tree, kept: Sequence[Pair]) -> list[Pair]:
    """A pass that is gone from one place and new in another."""
    taken_old, taken_new = {i for i, _ in kept}, {j for _, j in kept}
    pairs = []
    for strictness in range(3):
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for i in old.passes:
            if i not in taken_old:
                waiting[old.keys(i)[strictness]].append(i)
        for j in new.passes:
            if j not in taken_new and (queue := waiting[new.keys(j)[strictness]]):
                pairs.append((queue.popleft(), j))
                taken_old.add(pairs[-1][0])
                taken_new.add(j)
    return pairs


def _adaptors(old: _Tree, new: _Tree, kept: Sequence[Pair]) -> dict[int, int]:
    """For each old adaptor, the new one with most of its passes: of its name, or else at its depth."""
    votes: Counter[tuple[bool, int, int]] = Counter()
    for i, j in kept:
        olds, news = old.parents[i], new.parents[j]
        by_key: dict[str, deque[int]] = defaultdict(deque)
        for b in news:
            by_key[new.entry(b).key].append(b)
        votes.update((True, a, by_key[key].popleft()) for a in olds if by_key[key := old.entry(a).key])
        if len(olds) == len(news):
            pairs = zip(olds, news, strict=True)
            votes.update((False, a, b) for a, b in pairs if old.entry(a).key != new.entry(b).key)
    found: dict[int, int] = {}
    taken = set()
    for _, a, b in sorted(votes, key=lambda vote: (not vote[0], -votes[vote])):
        if a not in found and b not in taken:
            found[a] = b
            taken.add(b)
    # One that has lost all its passes and gained others is known by its place between the passes that stay.
    kept_old, kept_new = [i for i, _ in kept], [j for _, j in kept]
    free: dict[Hashable, deque[int]] = defaultdict(deque)
    for b in new.adaptors:
        if b not in taken:
            free[new.entry(b).key, bisect(kept_new, b), new.parents[b][-1:]].append(b)
    for a in old.adaptors:
        around = tuple(found.get(parent) for parent in old.parents[a][-1:])
        if a not in found and (queue := free[old.entry(a).key, bisect(kept_old, a), around]):
            found[a] = queue.popleft()
    return found


class _Merger:
    def __init__(self, old: _Tree, new: _Tree, kept: Sequence[Pair], moved: Sequence[Pair]) -> None:
        self.old, self.new, self.kept = old, new, kept
        self.moved = {j for _, j in moved}
        self.forward = dict([*kept, *moved]) | _adaptors(old, new, kept)
        self.backward = {j: i for i, j in self.forward.items()}

    def rows(self) -> Iterator[Row]:
        opened: list[tuple[int | None, int | None]] = []
        seen: set[tuple[int | None, int | None]] = set()
        for i, j in self.passes():
            path: list[tuple[int | None, int | None]]
            if j is None:
                assert i is not None
                path = [(a, self.forward.get(a)) for a in self.old.parents[i]]
            else:
                path = [(self.backward.get(b), b) for b in self.new.parents[j]]
            for depth, pair in enumerate(path):
                if opened[depth : depth + 1] != [pair]:
                    opened[depth:] = [pair]
                    row = self.row(depth, *pair)
                    yield row._replace(kinds=()) if pair in seen else row
                    seen.add(pair)
            del opened[len(path) :]
            # An adaptor that is gone has a row even where all of its passes stay.
            for a in () if i is None else self.old.parents[i]:
                if a not in self.forward and (a, None) not in seen:
                    seen.add((a, None))
                    yield self.row(len(path), a, None)._replace(is_unwrapped=True)
            yield self.row(len(path), i, j)

    def passes(self) -> Iterator[tuple[int | None, int | None]]:
        olds, news = deque(self.old.passes), deque(self.new.passes)
        for i, j in [*self.kept, (None, None)]:
            while olds and (a := olds.popleft()) != i:
                if a not in self.forward:
                    yield a, None
            while news and (b := news.popleft()) != j:
                yield self.backward.get(b), b
            if i is not None:
                yield i, j

    def row(self, depth: int, i: int | None, j: int | None) -> Row:
        if i is None or j is None:
            old, new = (None if n is None else tree.places[n] for tree, n in ((self.old, i), (self.new, j)))
            return Row(depth, old, new, ("added",) if old is None else ("removed",))
        row = Row(depth, self.old.places[i], self.new.places[j], ())
        before, after = self.old.entry(i), self.new.entry(j)
        holds: dict[Kind, object] = {
            "moved": j in self.moved,
            "renamed": before.key == after.key and (before.name != after.name or row.risk),
            "parameters": row.parameters,
            "nesting": before.key != after.key or (j not in self.moved and self.is_regrouped(i, j)),
        }
        return row._replace(kinds=tuple(kind for kind in holds if holds[kind]))

    def is_regrouped(self, i: int, j: int) -> bool:
        """Whether it is in another adaptor, of those that both sides have."""
        old = [self.forward[a] for a in self.old.parents[i] if a in self.forward]
        new = [b for b in self.new.parents[j] if b in self.backward]
        return old[-1:] != new[-1:]
