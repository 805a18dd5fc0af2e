"""Joining passes that ran one to a flag into the lists that a person would write."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.llvm.catalog.history import history
from pipelint.llvm.migrate.nesting import drops_memoryssa
from pipelint.llvm.resolve.nodes import Node

_LOOPS = ("loop", "loop-mssa")


def batched(nodes: Sequence[Node], legacy_manager: bool) -> list[Node]:
    """`nodes` are module-level, each a pass in its own adaptors.

    The legacy manager kept a pass in the innermost open manager that could hold it, so function passes after
    `-inline` ran inside its walk of the call graph. The new manager ran each flag on its own; joining its
    function passes changes nothing, unless one of them writes to the module.
    """
    runs: list[tuple[Node, list[Node]]] = []
    for node in nodes:
        head, members = runs[-1] if runs else (node, [])
        if (
            members
            and head.name in ("function", "cgscc")
            and (joining := _joining(head, members[-1], node, legacy_manager))
        ):
            members += joining
        else:
            runs.append((node, list(node.inner or ())))
    return [
        head._replace(inner=tuple(_inside(head, members, legacy_manager))) if members else head
        for head, members in runs
    ]


def _joining(head: Node, last: Node, node: Node, legacy_manager: bool) -> Sequence[Node]:
    """What the node adds to the open adaptor; nothing where it starts a new one."""
    if node.inner is None:
        fits = head.name == "function" and node.entry and "function" in node.entry.levels
        return [node._replace(level="function")] if fits else []
    if head.name == "function":
        apart = not legacy_manager and last.name in history().module_writers
        return node.inner if node.name == "function" and not apart else []
    if not legacy_manager:
        return []
    return {"cgscc": node.inner, "function": [node._replace(level="cgscc")]}.get(node.name, [])


def _inside(head: Node, members: list[Node], legacy_manager: bool) -> list[Node]:
    if not legacy_manager:
        return members
    if head.name == "cgscc":
        return batched(members, legacy_manager)
    runs: list[list[Node]] = []
    uses = drops = False
    for node in members:
        now_uses, now_drops = node.name == "loop-mssa", drops_memoryssa(node)
        if (
            runs
            and node.name in _LOOPS
            and runs[-1][0].name in _LOOPS
            and not ((uses or now_uses) and (drops or now_drops))
        ):
            runs[-1].append(node)
            uses, drops = uses or now_uses, drops or now_drops
        else:
            runs.append([node])
            uses, drops = now_uses, now_drops
    return [_one_loop(run) if len(run) > 1 else run[0] for run in runs]


def _one_loop(run: list[Node]) -> Node:
    name = "loop-mssa" if any(node.name == "loop-mssa" for node in run) else "loop"
    return run[0]._replace(name=name, inner=tuple(part for node in run for part in node.inner or ()))
