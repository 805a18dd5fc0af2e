"""The cards of the legacy pass API: its functions, their names in the bindings, and its headers."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.llvm.catalog import api, timeline
from pipelint.llvm.catalog.api import Function
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.migrate.calls import Added, converted
from pipelint.llvm.resolve.shorten import shorten
from pipelint.model import Release
from pipelint.pipeline.printer import show
from pipelint.report.cards import Card

_BINDINGS = {"llvmlite": "llvmlite", "inkwell": "inkwell", "go": "go-llvm"}


def names() -> list[str]:
    return [name for binding in ("", *api.BINDINGS) for name in api.names(binding)]


def cards(name: str, catalog: Catalog) -> list[Card]:
    name = name.removeprefix("llvm::")
    if releases := api.header(name):
        kind = f"a header of the legacy pass API {_where(releases, catalog.release)}"
        return [Card.of(name, kind, releases=timeline.ranges(releases))]
    if found := api.function(name):
        kind = "a C function" if name.startswith("LLVM") else "a factory" if name[0].islower() else "a class"
        return [_card(name, kind, found, catalog)]
    bound = {title: api.bound(binding, name) for binding, title in _BINDINGS.items()}
    return [_card(name, f"a name of {title}", each, catalog) for title, each in bound.items() if each]


def _where(releases: Sequence[Release], release: Release) -> str:
    if api.has(releases, release):
        return f"in LLVM {release}"
    return f"that LLVM {release} lacks, {timeline.absence(releases, release)}"


def _card(name: str, kind: str, function: Function, catalog: Catalog) -> Card:
    return Card.of(
        name,
        f"{kind} {_where(function.releases, catalog.release)}",
        calls=f"`{function.name}`" * (function.name != name),
        header=", ".join(f"`{path}`" for path in function.headers),
        releases=timeline.ranges(function.releases),
        parameters=_signatures(function),
        flag=[
            f"`-{function.flag}`" * bool(function.flag),
            *(f"`-{flag}` with `{setting}`" for setting, flag in function.choices),
        ],
        **_pipeline(function, catalog),
    )


def _signatures(function: Function) -> list[str]:
    if not any(parameters for parameters, _ in function.signatures):
        return []
    return [
        f"`({', '.join('='.join(filter(None, parameter)) for parameter in parameters)})`"
        + f" in {timeline.ranges(releases)}" * (releases != function.releases)
        for parameters, releases in function.signatures
    ]


def _pipeline(function: Function, catalog: Catalog) -> dict[str, Sequence[str]]:
    if not function.flag:
        return {}
    result = converted([Added(function)], catalog.release, Library())
    if result.lost:
        return {"pipeline": f"none: LLVM {catalog.release} has no successor"}
    if not result.nodes:
        return {
            "pipeline": "none: the new manager computes an analysis when it is needed",
            "risk": result.risks,
        }
    text = show(shorten(result.nodes, catalog, None, lambda node: True))
    return {"pipeline": f"`{text}`", "risk": result.risks}
