"""Putting each pass of a tree where a release can run it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pipelint.llvm.catalog.release import Catalog, split_name
from pipelint.llvm.resolve.nodes import Node, leaves
from pipelint.llvm.resolve.resolver import below, own_levels, wrap
from pipelint.model import Level
from pipelint.pipeline.printer import NOWHERE


class Nesting:
    """`risks` gathers the places where the order of visits had to change."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.risks: list[str] = []

    def arrange(self, nodes: Sequence[Node], level: Level) -> list[Node]:
        """A node that cannot stand in a list of this level keeps its own, for the caller to move out."""
        placed = []
        for node in nodes:
            for part in self._parts(node, level):
                lower = part.level is not None and below(part.level, level)
                placed += wrap([part], part.level, level, "lone pass") if lower and part.level else [part]
        return placed

    def _parts(self, node: Node, level: Level) -> list[Node]:
        levels = own_levels(node.name, node.inner is not None, self.catalog)
        if not levels:
            return [node._replace(level=level)]
        stands = level if level in levels else next((lv for lv in levels if below(lv, level)), levels[-1])
        adaptors = self.catalog.adaptors.get(split_name(node.name)[0])
        if node.inner is None or adaptors is None:
            return [node._replace(level=stands, entry=self.catalog.find(node.name))]
        inner = adaptors[stands].inner
        runs = [list(run) for _, run in groupby(self.arrange(node.inner, inner), lambda n: n.level == inner)]
        if len(runs) > 1:
            moved = next(run[0] for run in runs if run[0].level != inner)
            self.risks.append(
                f"`{moved.name}` cannot run inside `{node.name}(...)`, which is split around it"
            )
        parts: list[Node] = []
        for run in runs:
            adaptor = node._replace(level=stands, inner=tuple(run), span=NOWHERE if parts else node.span)
            parts += [adaptor] if run[0].level == inner else run
        return parts

    def with_memoryssa(self, nodes: Sequence[Node]) -> list[Node]:
        """Turn `loop` into `loop-mssa` where a pass needs it, but never around a pass that drops it."""
        changed = []
        for node in nodes:
            if node.inner is None:
                changed.append(node)
            elif node.name != "loop" or node.level == "loop" or not needs_memoryssa(node):
                changed.append(node._replace(inner=tuple(self.with_memoryssa(node.inner))))
            else:
                runs = [list(run) for _, run in groupby(node.inner, drops_memoryssa)]
                if len(runs) > 1:
                    culprit = next(n.name for n in leaves(node.inner) if drops_memoryssa(n))
                    self.risks.append(
                        f"`{culprit}` does not preserve MemorySSA, so it gets a loop adaptor of its own"
                    )
                for index, run in enumerate(runs):
                    name = "loop-mssa" if any(map(needs_memoryssa, run)) else "loop"
                    if name == "loop-mssa" and not all(leaf.entry for leaf in leaves(run)):
                        self.risks.append("`loop-mssa` will hold a pass that may not preserve MemorySSA")
                    changed.append(
                        node._replace(name=name, inner=tuple(run), span=NOWHERE if index else node.span)
                    )
        return changed


def needs_memoryssa(node: Node) -> bool:
    return any(leaf.entry and leaf.entry.needs == "memoryssa" for leaf in leaves([node]))


def drops_memoryssa(node: Node) -> bool:
    return any(leaf.entry and leaf.entry.drops_memoryssa for leaf in leaves([node]))
