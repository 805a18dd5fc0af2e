"""The warnings for lost names in a source's files, where none of its sites accounts for them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from pipelint.judge.lost_names import RULE, LostNames
from pipelint.languages import converter
from pipelint.languages.passages import Passage, Passages
from pipelint.model import FILE_SPACE, Finding, Span, in_file, starts_within
from pipelint.project.source import Source
from pipelint.project.suppression import Comments
from pipelint.text.searching import occurrences, united

_MOST_NAMERS = 20  # places of one name that are looked at. A table of results may have thousands.


def lost_names(source: Source, comments: Comments) -> Iterator[Finding]:
    settings, judged = source.settings, cache(lambda: _judged(source))
    is_left_out = cache(partial(_is_left_out, source))
    is_own = cache(partial(_is_own, source))
    for base, file in _files(source) if settings.reports(RULE) else ():

        def is_judged(offset: int, base: int = base) -> bool:
            return starts_within(Span(base + offset, base + offset), judged())

        for name, finding in LostNames(file, settings.releases, settings.library, is_judged).findings():
            if is_left_out(file.path):
                break
            span = in_file(finding.span, base)
            if not (is_own(name) or comments.silence(RULE, None, span)):
                yield finding._replace(span=span)


def _files(source: Source) -> Iterator[tuple[int, Passages]]:
    for path in source.suspected:
        if source.analysis:
            yield source.analysis.workspace.base(path), source.analysis.workspace.passages(path)
        else:
            yield 0, Passages(path, source.text, None)


def _judged(source: Source) -> list[Span]:
    """The text of the sites, in order and with no overlap."""
    if source.analysis:
        from pipelint.sites.variants import spelled

        spans, text_at = set(), source.analysis.workspace.text_at
        for site in (site for site in source.analysis.sites if not site.is_guess):
            # Most commands are spelled as they read, and tracing each of their words takes much memory.
            is_plain = text_at(site.place.extent) == " ".join(site.command.words)
            spans.update([site.place.extent] if is_plain else spelled(site))
        for base in {
            site.converter.start // FILE_SPACE * FILE_SPACE
            for site in source.analysis.sites
            if site.converter
        }:
            spans.update(
                in_file(span, base) for span in filter(None, [converter.definition(source.file_at(base)[1])])
            )
    else:
        spans = {site.place.extent for site in source.sites if not site.is_guess}
    spans |= {step.call.span for sequence in source.sequences for step in sequence.every_step}
    return united(spans)


def _is_left_out(source: Source, path: str) -> bool:
    """Whether other code names a file only where a test keeps these releases away."""
    from pipelint.languages.surroundings import reaching

    name, workspace = os.path.basename(path), source.analysis and source.analysis.workspace
    if not workspace or "." not in name:
        return False
    files = (workspace.passages(other) for other in workspace.holding(name) if other != path)
    places = (
        (file.code, start)
        for file in files
        for start, _ in occurrences(name, file.text)
        if not file.is_document and file.at(start) is not Passage.COMMENT
    )
    away = [reaching(*place).isdisjoint(source.settings.releases) for place in islice(places, _MOST_NAMERS)]
    return bool(away) and all(away)


def _is_own(source: Source, name: str) -> bool:
    """Whether the project defines a function or a flag of this name for itself."""
    workspace = source.analysis and source.analysis.workspace
    return bool(
        workspace
        and name
        and any(name in workspace.facts(path).own_names for path in workspace.holding(name))
    )
