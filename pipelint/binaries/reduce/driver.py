"""All that the reducer asks of `opt` and of `mlir-opt`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from pipelint.binaries.reduce.trees import Tree

Ask = Callable[[Sequence[str], bool], str]
"""Runs the tool on the input with these words, and gives what it printed, with or without its errors."""


class Driver(Protocol):
    """Made for one pipeline."""

    suffix: str  # of a file of IR
    comment: str
    text_flags: tuple[str, ...]  # that make it write IR as text
    flag: str  # that takes a pipeline, with its `=`
    tree: Tree

    def show(self, tree: Tree) -> str: ...

    def faults(self, text: str) -> set[tuple[str, str]]:
        """Why the resolver refuses a pipeline: each a kind of fault, and a name."""

    def is_refusal(self, log: str) -> bool:
        """Whether the tool turned its command line down, before any pass ran."""

    def is_alias(self, name: str) -> bool: ...

    def expanded(self, ask: Ask) -> Tree:
        """With each alias replaced by its passes, as far as they can be written."""

    def simplifications(self) -> Iterator[Callable[[Tree], Tree]]:
        """Ways to write the same passes more plainly, each of which may lose the failure."""
