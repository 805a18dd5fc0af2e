"""RUN lines that a migration makes alike. Tests often ran a pass once under each pass manager."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from pipelint.model import Finding
from pipelint.project.fixes import Draft
from pipelint.project.location import positions
from pipelint.project.source import Source


def duplicates(source: Source, drafts: Mapping[int, Draft]) -> list[Finding]:
    if source.analysis:
        return []
    pairs = []
    for group in _alike(source, drafts):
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


def _alike(source: Source, drafts: Mapping[int, Draft]) -> Iterator[list[int]]:
    by_words: dict[tuple[str, ...], list[int]] = {}
    for index, site in enumerate(source.sites):
        if site.command.context.test:
            words = drafts[index].words if index in drafts else site.command.words
            by_words.setdefault(tuple(sorted(map(_one_dash, words))), []).append(index)
    for group in by_words.values():
        if len({source.sites[index].command.words for index in group}) > 1:  # surroundings are dear
            by_rest: dict[tuple[str, ...], list[int]] = {}
            for index in group:
                # Migrating `-analyze` adds the `2>&1` that its neighbour already has.
                rest = source.sites[index].place.surroundings.replace("2>&1", " ").split()
                by_rest.setdefault(tuple(rest), []).append(index)
            yield from by_rest.values()


def _one_dash(word: str) -> str:
    return word[1:] if word.startswith("--") else word
