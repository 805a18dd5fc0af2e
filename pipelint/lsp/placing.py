"""Where the open file shows each finding, wherever its text is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pipelint.findings import checking
from pipelint.lsp import unclosed
from pipelint.model import FILE_SPACE, Finding, Site, Span
from pipelint.project.source import Source
from pipelint.project.suppression import Comments

TEXT = "the text is here"
_MOST_RELATED = 10


class Shown(NamedTuple):
    finding: Finding  # its span is in the open file, and it has no fix
    related: Sequence[tuple[Span, str]]
    sites: Sequence[Site]  # that give it at this place

    @property
    def home(self) -> Span:
        """Where its text is."""
        return next((span for span, label in self.related if label == TEXT), self.finding.span)


def is_here(span: Span) -> bool:
    """Whether it lies in the open file, which is the first of the run."""
    return span.end < FILE_SPACE


def placed(source: Source) -> list[Shown]:
    """One whose text is in another file stands at each call or command that leads there."""
    findings = checking.check(source, with_fixes=False) + unclosed.findings(source)
    found, origins = [], _origins(source) if findings else {}
    for finding in findings:
        sites = origins.get((finding.rule, finding.span), [])
        if is_here(finding.span):
            commands = dict.fromkeys(s.route[-1] for s in sites if s.route and not is_here(s.route[-1]))
            related = [(span, "the command is here") for span in list(commands)[:_MOST_RELATED]]
            found.append(Shown(finding, related, sites))
            continue
        calls: dict[Span, list[Site]] = {start: [] for start in _sequence_starts(source, finding.span)}
        for site in sites:
            if own := list(filter(is_here, site.route)):
                calls.setdefault(own[-1], []).append(site)
        found += [Shown(finding._replace(span=at), [(finding.span, TEXT)], calls[at]) for at in sorted(calls)]
    return sorted(found, key=lambda entry: entry.finding.span.start)


def _sequence_starts(source: Source, span: Span) -> set[Span]:
    """Where the open file makes a manager that a call in another file adds to."""
    holding = (each for each in source.sequences if any(step.call.span == span for step in each.every_step))
    return set(filter(is_here, (sequence.steps[0].call.span for sequence in holding)))


def _origins(source: Source) -> dict[tuple[str, Span], list[Site]]:
    """The sites that give each finding, by its rule and its place."""
    settings, comments = source.settings, Comments(source)
    origins: dict[tuple[str, Span], list[Site]] = {}
    for site in (site for site in source.sites if not site.assumes_external_write):
        problems = settings.problems(site.command)
        keys = {(problem.rule, checking.placed(problem, site, source).span) for problem in problems}
        for rule, span in (*keys, ("unchecked", site.place.extent)):
            if not comments.silence(rule, site, span):
                origins.setdefault((rule, span), []).append(site)
    return origins
