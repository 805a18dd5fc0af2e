"""Findings as the diagnostics of one open file, wherever their text is."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from pipelint import judge
from pipelint.findings import checking
from pipelint.lsp.positions import Positions
from pipelint.model import FILE_SPACE, Finding, Site, Span, local
from pipelint.project.source import Source
from pipelint.project.suppression import Comments
from pipelint.report.text import remarks

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_MOST_RELATED = 10


class Shown(NamedTuple):
    finding: Finding  # its span is in the open file
    diagnostic: types.Diagnostic


def is_here(span: Span) -> bool:
    """Whether it lies in the open file, which is the first of the run."""
    return span.end < FILE_SPACE


def shown(source: Source, findings: Sequence[Finding], positions: Positions) -> list[Shown]:
    """One whose text is in another file stands at each call or command that leads there."""

    @cache
    def positions_in(text: str) -> Positions:
        return Positions(text, positions.encoding)

    def location(span: Span) -> tuple[types.Location, str]:
        path, text = source.file_at(span.start)
        range = positions_in(text).range(local(span))
        name = os.path.relpath(path, os.path.dirname(source.path))
        return types.Location(Path(os.path.abspath(path)).as_uri(), range), f"{name}:{range.start.line + 1}"

    found, origins = [], _origins(source) if findings and source.analysis else {}
    for finding in findings:
        routes = [site.route for site in origins.get((finding.rule, finding.span), ())]
        if is_here(finding.span):
            commands = dict.fromkeys(route[-1] for route in routes if route and not is_here(route[-1]))
            related = [(location(span)[0], "the command is here") for span in list(commands)[:_MOST_RELATED]]
            found.append(_shown(finding, related, positions))
            continue
        place, name = location(finding.span)
        notes = (f"the text is at {name}", *finding.notes)
        calls = {own[-1] for route in routes if (own := list(filter(is_here, route)))}
        for call in sorted(calls | _sequence_starts(source, finding.span)):
            moved = finding._replace(span=call, notes=notes, fix=None)
            found.append(_shown(moved, [(place, "the text is here")], positions))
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
        problems = judge.check(site.command, settings.releases, settings.library)
        keys = {(problem.rule, checking.placed(problem, site, source).span) for problem in problems}
        for rule, span in (*keys, ("unchecked", site.place.extent)):
            if not comments.silence(rule, site, span):
                origins.setdefault((rule, span), []).append(site)
    return origins


def _shown(finding: Finding, related: Sequence[tuple[types.Location, str]], positions: Positions) -> Shown:
    diagnostic = types.Diagnostic(
        range=positions.range(finding.span),
        message="\n".join([finding.message, *remarks(finding)]),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="pipelint",
        related_information=[types.DiagnosticRelatedInformation(*entry) for entry in related] or None,
    )
    return Shown(finding, diagnostic)
