"""RUN lines that a migration makes alike. Tests often ran a pass once under each pass manager."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pipelint.languages.lit.directives import directives
from pipelint.model import FILE_SPACE, Finding, Site, Span, same_file
from pipelint.project.fixes import Draft
from pipelint.project.source import Source
from pipelint.text.statements import Page


class Copy(NamedTuple):
    finding: Finding
    lines: Span | None  # its whole RUN line, if that can go


def duplicates(source: Source, drafts: Mapping[int, Draft]) -> list[Copy]:
    pairs = []
    for group in _alike(source, drafts):
        original = source.sites[next((index for index in group if index not in drafts), group[0])]
        sites = [source.sites[index] for index in group if index in drafts]
        start = original.place.extent.start
        pairs += [(site, start) for site in sites if site.command.words != original.command.words]
    return [_copy(source, site, start) for site, start in pairs]


def _copy(source: Source, site: Site, original: int) -> Copy:
    message = f"once migrated, this RUN line is a copy of the one on line {_line(source, original)}"
    lines = _deletable(source, site, original)
    advice = "`--drop-duplicates` deletes it" if lines else "delete one of the two"
    return Copy(Finding("duplicate-run-line", "warning", site.place.locate(0), message, help=advice), lines)


def _deletable(source: Source, site: Site, original: int) -> Span | None:
    """A line with `%t` may restore what another has overwritten, and a `DEFINE:` may lie between the two."""
    start = site.route[0].start if site.route else site.place.extent.start
    (path, text), at = source.file_at(start), start % FILE_SPACE
    listed = directives(text, path)
    own = next((each for each in listed if each.lines[0].start <= at <= each.lines[-1].end), None)
    if own is None or re.search(r"%[tT{]|%/t", own.text) or not same_file(start, original):
        return None
    page = Page(text)
    first, end = page.line_start(own.lines[0].start), text.find("\n", own.lines[-1].end) + 1
    if not end or text.count("\n", first, end) != len(own.lines) or first <= original % FILE_SPACE < end:
        return None
    return Span(start - at + first, start - at + end)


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
