"""Leaving out the adaptors that a release puts back by itself."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.resolve.nodes import Node
from pipelint.llvm.resolve.resolver import below, own_levels, wrap
from pipelint.model import Level
from pipelint.pipeline.tree import Element

Optional = Callable[[Node], bool]


def shape(nodes: Sequence[Node]) -> tuple[object, ...]:
    """What two trees share when they run the same passes in the same way."""
    return tuple((node.name, None if node.inner is None else shape(node.inner)) for node in nodes)


def shorten(
    nodes: Sequence[Node], catalog: Catalog, level: Level | None, optional: Optional
) -> list[Element]:
    """The tree without those `optional` adaptors that opt infers. `level` is as for `resolve`."""
    if level in (None, "module"):
        for inside, inner, memoryssa in reversed(_unwrappings(nodes, optional)):
            written = _list(inside, catalog, optional, keep_first=True)
            if _leads(inside[0], catalog, inner, memoryssa):
                return written
    return _list(nodes, catalog, optional, keep_first=True)


def _unwrappings(nodes: Sequence[Node], optional: Optional) -> list[tuple[Sequence[Node], Level, bool]]:
    """The lists inside the adaptors that hold the whole pipeline, outermost first."""
    found: list[tuple[Sequence[Node], Level, bool]] = []
    steps: dict[str, Level] = {"cgscc": "cgscc", "function": "function"}
    while len(nodes) == 1 and nodes[0].inner and nodes[0].name in steps and optional(nodes[0]):
        name, nodes = nodes[0].name, nodes[0].inner
        found.append((nodes, steps[name], name == "loop-mssa"))
        lower: dict[str, Level] = {
            "loop": "loop",
            "loop-mssa": "loop",
            "machine-function": "machine-function",
        }
        steps = lower if name == "function" else {}
    return found


def _leads(first: Node, catalog: Catalog, level: Level, memoryssa: bool) -> bool:
    if first.inner is not None and catalog.habits.syntax == "legacy":
        return False  # the old parser falls further from an adaptor than later ones infer
    levels = own_levels(first.name, first.inner is not None, catalog)
    if not levels:
        return first.inner is None  # a plugin's pass leads at its own level
    return levels[0] == level and bool(first.entry and first.entry.chooses_memoryssa(first.name)) == memoryssa


def _list(
    nodes: Sequence[Node], catalog: Catalog, optional: Optional, keep_first: bool = False
) -> list[Element]:
    written = []
    for index, node in enumerate(nodes):
        node = node if keep_first and not index else _lone(node, optional) or node
        inner = None if node.inner is None else tuple(_list(node.inner, catalog, optional))
        written.append(Element(node.name, node.span, -1, inner))
    return written


def _lone(adaptor: Node, optional: Optional) -> Node | None:
    """The one pass inside, where opt wraps it in just these adaptors."""
    leaf, parent = adaptor, adaptor
    while leaf.inner is not None:
        if len(leaf.inner) != 1 or not optional(leaf):
            return None
        parent, leaf = leaf, leaf.inner[0]
    entry, outer = leaf.entry, adaptor.level
    if leaf is adaptor or entry is None or outer is None or outer not in entry.wrapped:
        return None
    if entry.adaptor_computes and parent.inferred != "lone pass":
        return None  # only an adaptor that is written out computes them
    inner = next(level for level in entry.levels if below(level, outer))
    return leaf if shape(wrap([leaf], inner, outer, "lone pass")) == shape([adaptor]) else None
