"""The account of what was checked: each command once, with how much of it is known."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pipelint.judge.coverage import Coverage, combined, coverage
from pipelint.model import Site, Span, Tool
from pipelint.project.source import Source

_PIPELINES = (Tool.PIPELINE, Tool.AA_PIPELINE, Tool.MLIR_PIPELINE)


class Listed(NamedTuple):
    site: Site  # the first of its values
    coverage: Coverage

    @property
    def kind(self) -> Literal["command", "pipeline"]:
        return "pipeline" if self.site.command.tool in _PIPELINES else "command"


class Tally(NamedTuple):
    whole: int = 0
    part: int = 0
    none: int = 0

    def plus(self, other: Tally) -> Tally:
        return Tally(self.whole + other.whole, self.part + other.part, self.none + other.none)


def inventory(source: Source) -> list[Listed]:
    """Without those that none of the releases reaches."""
    settings = source.settings
    groups: dict[Span | int, tuple[Site, list[Coverage]]] = {}
    for index, site in enumerate(source.sites):
        found = coverage(site, settings.releases, settings.library)
        if found and (not site.route or source.concerns(site, site.route[-1])):
            # Asking a plain test where its command stands would cost more than judging it.
            groups.setdefault(site.place.extent if site.route else index, (site, []))[1].append(found)
    return [Listed(site, found[0] if len(found) == 1 else combined(found)) for site, found in groups.values()]


def tally(source: Source) -> Tally:
    known = [listed.coverage.known for listed in inventory(source)]
    return Tally(source.clean + known.count("whole"), known.count("part"), known.count("none"))
