"""The visitor that the MLIR rules share. Listing the rules imports this, and none of the machinery."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pipelint.dialect.rule import Report
    from pipelint.mlir.resolve.tree import Kind
    from pipelint.mlir.rules.subject import Subject


def faults_of(kind: Kind) -> Callable[[Subject], Iterator[Report]]:
    """Report one kind of the resolver's faults."""
    return lambda subject: subject.reports(kind)
