"""The cards of MLIR's passes, registered pipelines and anchors."""

from __future__ import annotations

from collections.abc import Iterator

from pipelint.llvm.catalog.timeline import ranges
from pipelint.mlir.catalog import RELEASES, history, shipped
from pipelint.mlir.catalog.entries import Catalog, Pass
from pipelint.mlir.resolve.scalars import expected
from pipelint.report.cards import Card
from pipelint.report.descriptions import described


def names_ever() -> set[str]:
    return {name for release in RELEASES for name in shipped(release).passes}


def anchor_of(entry: Pass) -> str:
    if not entry.placed:
        return "an anchor that the sources do not show"
    return entry.on or ("any but a module" if entry.interface else "any")


def row(name: str, catalog: Catalog) -> tuple[str, str, str]:
    """The name, its anchor, and its options or else why the release lacks it."""
    if entry := catalog.passes.get(name):
        return name, anchor_of(entry), " ".join(entry.options)
    if fate := history.of_pass(name, catalog):
        return name, "", fate.told(name)
    having = history.releases_with(lambda other: name in other.passes)
    return name, "", f"only in MLIR {ranges(having, RELEASES)}"


def cards(name: str, catalog: Catalog) -> list[Card]:
    return [*_pass(name, catalog), *_anchor(name, catalog)]


def _where(catalog: Catalog, has: object) -> str:
    return f"in {catalog.title}" if has else f"that {catalog.title} lacks"


def _pass(name: str, catalog: Catalog) -> Iterator[Card]:
    having = history.releases_with(lambda other: name in other.passes)
    entry = catalog.passes.get(name) or (shipped(having[-1]).passes[name] if having else None)
    if entry:
        kind = "registered pipeline" if entry.pipeline else "pass"
        yield Card.of(
            name,
            f"a {kind} {'of this project' if entry.own else _where(catalog, name in catalog.passes)}",
            about=described("mlir").get(name, ""),
            anchor=anchor_of(entry),
            options=[f"`{key}`: {expected(kind)}" for key, kind in entry.options.items()],
            releases=ranges(having, RELEASES),
            history=_history("passes", name) + _history("options", name),
        )


def _anchor(name: str, catalog: Catalog) -> Iterator[Card]:
    if having := history.releases_with(lambda other: other.has_operation(name)):
        kind = f"an anchor {_where(catalog, catalog.has_operation(name) is not False)}"
        yield Card.of(name, kind, releases=ranges(having, RELEASES), history=_history("operations", name))


def _history(section: history.Section, name: str) -> list[str]:
    return [
        "; ".join(filter(None, [history.Fate((change,)).told(old), change.risk, change.advice]))
        for old, change in history.changes(section).items()
        if name == old.partition("{")[0] or (name == change.to and section != "options")
    ]
