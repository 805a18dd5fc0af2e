"""What comes of resolving an MLIR pipeline."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from pipelint.mlir.catalog.entries import Pass
from pipelint.model import Span
from pipelint.pipeline.tree import Element

Kind = Literal[
    "syntax",
    "outer-anchor",
    "unknown-pass",
    "unknown-option",
    "option-value",
    "wrong-anchor",
    "unknown-anchor",
    "unknown-flag",
    "unknown-tool",
    "mixed-flags",
    "overridden-pipeline",
    "ignored-pipeline",
]
TOLERATED: tuple[Kind, ...] = ("unknown-anchor", "overridden-pipeline", "ignored-pipeline")
"""Faults that the tool passes over. For any other it refuses the command."""


class Surroundings(NamedTuple):
    """What the place of a pipeline says of the program that reads it."""

    on_top: bool = True  # it runs on the top module, as in mlir-opt; a pass manager may be run on anything
    more_passes: bool = False  # the program may have passes that the catalog lacks
    more_dialects: bool = False
    patched: bool = False  # its copy of upstream's passes may have other options
    unseen: bool = False  # it loads a plugin of which nothing is known, so any name may be a pass
    is_declared: Callable[[str], bool] = lambda name: False  # in the settings


class Fault(NamedTuple):
    kind: Kind
    span: Span
    message: str
    help: str = ""
    name: str = ""  # of the pass, anchor or flag
    key: str = ""  # of the option
    repair: str | None = None  # what to write in the place of the span, where only one thing can be meant
    word: int = 0  # of the command; set by whoever knows the command
    cause: Kind | None = None  # of an ignored pipeline

    @property
    def refuses(self) -> bool:
        return self.kind not in TOLERATED

    @property
    def rule(self) -> str:
        return f"mlir-{self.kind}"


class Node(NamedTuple):
    element: Element
    anchor: (
        str | None
    )  # the anchor that it stands under; None where that is not known, or it is the outer one
    entry: Pass | None = None  # None for an anchor, and for a pass that the catalog lacks
    children: tuple[Node, ...] = ()  # of an anchor, what it holds; of a pass, the pipelines in its options

    @property
    def is_anchor(self) -> bool:
        return self.element.inner is not None


class Resolution(NamedTuple):
    """With faults, the nodes are the best reading of the text."""

    nodes: tuple[Node, ...]
    faults: tuple[Fault, ...]
    doubts: tuple[Fault, ...] = ()  # names that are not known, and that the program may have


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """Every node, each before those inside it."""
    for node in nodes:
        yield node
        yield from walk(node.children)
