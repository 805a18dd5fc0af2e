"""RUN lines that a migration makes alike. Tests often ran a pass once under each pass manager."""

from __future__ import annotations

from collections.abc import Mapping

from pipelint.engine.fixes import Draft
from pipelint.engine.location import positions
from pipelint.engine.source import Source
from pipelint.model import Finding


def duplicates(source: Source, drafts: Mapping[int, Draft]) -> list[Finding]:
    alike: dict[object, list[int]] = {}
    for index, site in enumerate(source.sites):
        if site.command.context.test and len(source.sites) > 1:
            words = drafts[index].words if index in drafts else site.command.words
            # Migrating `-analyze` adds the `2>&1` that its neighbour already has.
            rest = site.place.surroundings.replace("2>&1", " ").split()
            alike.setdefault((*rest, "", *sorted(map(_one_dash, words))), []).append(index)
    pairs = []
    for group in alike.values():
        original = source.sites[next((index for index in group if index not in drafts), group[0])]
        sites = [source.sites[index] for index in group if index in drafts]
        start = original.place.extent.start
        pairs += [(site, start) for site in sites if site.command.words != original.command.words]
    lines = positions(source.text, [start for _, start in pairs])
    return [
        Finding(
            "duplicate-run-line",
            "warning",
            site.place.locate(0),
            f"once migrated, this RUN line is a copy of the one on line {lines[start].line}",
            help="delete one of the two",
        )
        for site, start in pairs
    ]


def _one_dash(word: str) -> str:
    return word[1:] if word.startswith("--") else word
