"""The adaptors and anchors that a release infers, shown where they would be written."""

from __future__ import annotations

from collections.abc import Iterator

from pipelint.lsp.placing import is_here
from pipelint.model import Site, Span
from pipelint.project.settings import Settings
from pipelint.project.source import Source
from pipelint.report.outline import outlines, paths

Hint = tuple[int, str, str]
"""An offset, the text to show there, and why."""


def hints(source: Source, within: Span) -> list[Hint]:
    """Where commands share a variable, the first of them speaks for it."""
    found: dict[int, Hint] = {}
    for site in source.sites:
        for hint in _of_site(site, source.settings):
            found.setdefault(hint[0], hint)
    return sorted(hint for hint in found.values() if within.start <= hint[0] <= within.end)


def _of_site(site: Site, settings: Settings) -> Iterator[Hint]:
    for outline in outlines(site.command, settings):
        if not outline.sound or outline.is_flag:
            continue
        labels: dict[int, tuple[str, str]] = {}
        for *_, step in paths(outline.steps, expansions=False):
            if step.inferred:
                start = next(path[-1] for path in paths([step]) if not path[-1].inferred).span.start
                opening = site.place.locate(outline.word, Span(start, start + 1)).start
                closing = site.place.locate(outline.word, Span(step.end - 1, step.end)).end
                if opening > closing or not is_here(Span(opening, closing)):
                    continue  # half of a pair would mislead
                for offset, text in ((opening, f"{step.name}("), (closing, ")")):
                    labels[offset] = labels.get(offset, ("",))[0] + text, step.inferred
        yield from ((offset, *label) for offset, label in labels.items())
