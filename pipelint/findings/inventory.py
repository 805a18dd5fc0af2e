"""The account of what was checked: each command once, with how much of it is known."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pipelint.judge.coverage import Coverage, combined, coverage
from pipelint.model import Site, Span, Tool
from pipelint.project.source import Source

_PIPELINES = (Tool.PIPELINE, Tool.AA_PIPELINE, Tool.MLIR_PIPELINE)


class Listed(NamedTuple):
    site: Site | None  # the first of its values; None for a sequence of calls
    coverage: Coverage
    sequence: tuple[Span, str] = Span(0, 0), ""  # its place, and its pipeline

    @property
    def kind(self) -> Literal["command", "pipeline", "api"]:
        return "api" if not self.site else "pipeline" if self.site.command.tool in _PIPELINES else "command"

    @property
    def extent(self) -> Span:
        return self.site.place.extent if self.site else self.sequence[0]

    @property
    def words(self) -> str:
        return " ".join(self.site.command.words) if self.site else self.sequence[1]


class Tally(NamedTuple):
    whole: int = 0
    part: int = 0
    none: int = 0


def inventory(source: Source) -> list[Listed]:
    """Without those that none of the releases reaches."""
    settings = source.settings
    groups: dict[Span | int, tuple[Site, list[Coverage]]] = {}
    for index, site in enumerate(source.sites):
        found = coverage(site, settings.releases, settings.library)
        if found and (not site.route or source.concerns(site, site.route[-1])):
            # Asking a plain test where its command stands would cost more than judging it.
            groups.setdefault(site.place.extent if site.route else index, (site, []))[1].append(found)
    listed = [Listed(site, each[0] if len(each) == 1 else combined(each)) for site, each in groups.values()]
    if not source.sequences:
        return listed
    from pipelint.findings import porting

    listed += [
        Listed(None, known, (sequence.extent, text)) for sequence, known, text in porting.listed(source)
    ]
    return sorted(listed, key=lambda entry: entry.extent)


def tally(source: Source) -> Tally:
    known = [listed.coverage.known for listed in inventory(source)]
    return Tally(source.clean + known.count("whole"), known.count("part"), known.count("none"))
