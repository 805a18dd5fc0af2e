"""RUN lines that a migration makes alike. Tests often ran a pass once under each pass manager."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from pipelint.model import FILE_SPACE, Finding, Site
from pipelint.project.fixes import Draft
from pipelint.project.source import Source


def duplicates(source: Source, drafts: Mapping[int, Draft]) -> list[Finding]:
    pairs = []
    for group in _alike(source, drafts):
        original = source.sites[next((index for index in group if index not in drafts), group[0])]
        sites = [source.sites[index] for index in group if index in drafts]
        start = original.place.extent.start
        pairs += [(site, start) for site in sites if site.command.words != original.command.words]
    return [
        Finding(
            "duplicate-run-line",
            "warning",
            site.place.locate(0),
            f"once migrated, this RUN line is a copy of the one on line {_line(source, start)}",
            help="delete one of the two",
        )
        for site, start in pairs
    ]


def _line(source: Source, offset: int) -> int:
    return source.file_at(offset)[1].count("\n", 0, offset % FILE_SPACE) + 1


def _rest(source: Source, site: Site) -> str:
    """What its RUN line has besides its words."""
    if not site.route:
        return site.place.surroundings
    start = site.route[0].start
    text, at = source.file_at(start)[1], start % FILE_SPACE
    line = text[text.rfind("\n", 0, at) + 1 : text.find("\n", at) + 1 or len(text)]
    words = set(site.command.words)
    rest = (word for word in line.split() if re.sub("['\"]", "", word) not in words)
    is_continued = line.rstrip().endswith("\\")
    return " ".join([str(start if is_continued else start // FILE_SPACE), *rest])


def _alike(source: Source, drafts: Mapping[int, Draft]) -> Iterator[list[int]]:
    by_words: dict[tuple[str, ...], list[int]] = {}
    for index, site in enumerate(source.sites):
        if site.command.context.test:
            words = drafts[index].words if index in drafts else site.command.words
            by_words.setdefault(tuple(sorted(map(_one_dash, words))), []).append(index)
    for group in by_words.values():
        if len({source.sites[index].command.words for index in group}) > 1:  # finding the rest is slow
            by_rest: dict[tuple[str, ...], list[int]] = {}
            for index in group:
                # Migrating `-analyze` adds the `2>&1` that its neighbour already has.
                rest = _rest(source, source.sites[index]).replace("2>&1", " ").split()
                by_rest.setdefault(tuple(rest), []).append(index)
            yield from by_rest.values()


def _one_dash(word: str) -> str:
    return word[1:] if word.startswith("--") else word
