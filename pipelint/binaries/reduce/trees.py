"""Smaller and plainer forms of a pipeline."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count, groupby

from pipelint.pipeline.tree import Element

Tree = tuple[Element, ...]


def passes(tree: Sequence[Element]) -> list[Element]:
    return [leaf for e in tree for leaf in ([e] if e.inner is None else passes(e.inner))]


def only(tree: Tree, kept: Collection[int]) -> Tree:
    """With just the passes at these indexes, and without the adaptors that this leaves empty."""
    numbers, wanted = count(), frozenset(kept)

    def within(elements: Tree) -> Iterator[Element]:
        for element in elements:
            if element.inner is None:
                if next(numbers) in wanted:
                    yield element
            elif inner := tuple(within(element.inner)):
                yield element._replace(inner=inner)

    return tuple(within(tree))


def rewritten(tree: Tree, change: Callable[[Element], Sequence[Element]]) -> Tree:
    """With what `change` gives for each element, from the inside out."""
    inside = (e if e.inner is None else e._replace(inner=rewritten(e.inner, change)) for e in tree)
    return tuple(new for element in inside for new in change(element))


def merged(tree: Tree) -> Tree:
    """Neighbouring adaptors of one name as one."""
    found: list[Element] = []
    for name, group in groupby(tree, lambda element: element.inner is not None and element.name):
        run = list(group)
        inner = tuple(child for element in run for child in element.inner or ())
        found += [run[0]._replace(inner=merged(inner))] if name else run
    return tuple(found)
