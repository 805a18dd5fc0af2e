"""Two MLIR pipelines as the sides of a comparison."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pipelint.compare.entries import Entry, Side
from pipelint.mlir.catalog import history
from pipelint.mlir.catalog.entries import Catalog
from pipelint.mlir.resolve.tree import Node
from pipelint.mlir.syntax import print_pipeline
from pipelint.pipeline.tree import Element


def side(nodes: Sequence[Node], catalog: Catalog, other: Catalog) -> Side:
    """Without the outer anchor, which only some releases write."""
    elements = [node.element for node in nodes]
    if catalog.habits.wrapped and len(elements) == 1:
        elements = list(elements[0].inner or ())
    return Side(_entries(elements, other if other.release > catalog.release else catalog))


def _entries(elements: Sequence[Element], later: Catalog) -> tuple[Entry, ...]:
    """MLIR merges neighbouring anchors of one name."""
    found: list[Entry] = []
    for anchor, run in groupby(elements, lambda element: element.inner is not None and element.name):
        if anchor:
            fate = history.of_operation(anchor, later)
            inner = _entries([child for element in run for child in element.inner or ()], later)
            found.append(Entry(anchor, anchor, (fate and fate.name) or anchor, {}, inner))
        else:
            found += [_pass(element, later) for element in run]
    return tuple(found)


def _pass(element: Element, later: Catalog) -> Entry:
    fate = history.of_pass(element.name, later)
    key = (fate and fate.name) or element.name
    options = {}
    for option in element.options:
        renamed = history.of_option(key, option.key, later) if key in later.passes else None
        name = (renamed and renamed.name) or option.key
        kind = later.passes[key].options.get(name) if key in later.passes else None
        value = option.value or ""
        if kind and kind.kind == "bool":
            value = str(value.lower() in ("", "1", "true")).lower()
        options[name] = f"{name}={value}"
    risk = "; ".join(fate.risks) if fate and fate.name else ""
    return Entry(print_pipeline([element]), element.name, key, options, risk=risk)
