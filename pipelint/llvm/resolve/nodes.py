"""The nested, typed tree, and the reasons why a release refuses to build it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pipelint.llvm.catalog.release import Pass
from pipelint.llvm.resolve.parameters import Flaw
from pipelint.model import Level, Span
from pipelint.pipeline.printer import NOWHERE
from pipelint.pipeline.tree import Element, Malformed

Inference = Literal["", "first pass", "lone pass", "fall"]


class Node(NamedTuple):
    """A pass or an adaptor. One that opt adds has no span, and says why it is there."""

    name: str
    level: Level | None  # of the list that holds it; None where an unknown pass has hidden that
    span: Span = NOWHERE
    inner: tuple[Node, ...] | None = None
    entry: Pass | None = None
    inferred: Inference = ""


class Fault(NamedTuple):
    kind: Literal[
        "empty",  # the whole text
        "unknown",
        "level",
        "parameter",
        "not an adaptor",
        "bare adaptor",
        "target",
        "memoryssa",
    ]
    node: Node
    flaw: Flaw | None = None


class Resolution(NamedTuple):
    """With errors or faults, the nodes are the best reading of the text."""

    nodes: tuple[Node, ...]
    errors: tuple[Malformed, ...] = ()
    faults: tuple[Fault, ...] = ()
    abandoned: tuple[Span, ...] = ()  # adaptors that the old parser left unclosed, and drops
    passes: tuple[Node, ...] = ()  # the leaves, in order

    @property
    def refused(self) -> bool:
        return bool(self.errors or self.faults)


def descend(nodes: Sequence[Node], parent: Node | None = None) -> Iterator[tuple[Node, Node | None]]:
    """Every node with the adaptor that holds it, in the order of the text."""
    for node in nodes:
        yield node, parent
        if node.inner:
            yield from descend(node.inner, node)


def leaves(nodes: Sequence[Node]) -> list[Node]:
    return [node for node, _ in descend(nodes) if node.inner is None]


def elements(nodes: Sequence[Node]) -> list[Element]:
    """The tree with every adaptor written out."""
    return [Element(n.name, n.span, -1, None if n.inner is None else tuple(elements(n.inner))) for n in nodes]
