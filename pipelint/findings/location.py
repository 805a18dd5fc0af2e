"""From offsets to lines and columns, so that a finding can be shown without the text that it is in."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from pipelint.model import FILE_SPACE, Edit, Finding, Span, local, same_file
from pipelint.project.source import Source

_REACH = 400  # how much of a line is kept on either side of a finding


class Position(NamedTuple):
    """Both count from 1, the column in characters."""

    line: int
    column: int


class Region(NamedTuple):
    start: Position
    end: Position


class Diagnostic(NamedTuple):
    path: str
    finding: Finding
    region: Region
    edits: tuple[tuple[Region, str], ...]
    line: tuple[str, str, str]  # the first line of the finding: before it, under it and after it


def positions(text: str, offsets: Iterable[int]) -> dict[int, Position]:
    """In one pass over the text, however many offsets there are. A byte order mark takes no column."""
    found = {}
    line, previous, line_start = 1, 0, int(text.startswith("\ufeff"))
    for offset in sorted(set(offsets)):
        if breaks := text.count("\n", previous, offset):
            line, line_start = line + breaks, text.rfind("\n", previous, offset) + 1
        found[offset] = Position(line, max(offset - line_start, 0) + 1)
        previous = offset
    return found


def diagnosed(source: Source, findings: Sequence[Finding]) -> list[Diagnostic]:
    """For findings that are in order, in any of the files."""
    found = []
    for number, group in groupby(findings, lambda finding: finding.span.start // FILE_SPACE):
        found += diagnose(*source.file_at(number * FILE_SPACE), list(map(_local, group)))
    return found


def _local(finding: Finding) -> Finding:
    """A report takes the edits of a finding to be in its file, so it shows no fix that reaches another."""
    fix = finding.fix
    is_local = fix and all(same_file(edit.span.start, finding.span.start) for edit in fix.edits)
    fix = fix._replace(edits=tuple(Edit(local(s), t) for s, t in fix.edits)) if fix and is_local else None
    return finding._replace(span=local(finding.span), fix=fix)


def diagnose(path: str, text: str, findings: Sequence[Finding]) -> list[Diagnostic]:
    edits = [finding.fix.edits if finding.fix else () for finding in findings]
    spans = [finding.span for finding in findings] + [edit.span for group in edits for edit in group]
    at = positions(text, [offset for span in spans for offset in span])

    def region(span: Span) -> Region:
        return Region(at[span.start], at[span.end])

    return [
        Diagnostic(
            path,
            finding,
            region(finding.span),
            tuple([(region(edit.span), edit.text) for edit in group]),
            _line(text, finding.span, at[finding.span.start].column),
        )
        for finding, group in zip(findings, edits, strict=True)
    ]


def _line(text: str, span: Span, column: int) -> tuple[str, str, str]:
    rest = text[span.start : span.start + _REACH].partition("\n")[0].removesuffix("\r")
    length = span.end - span.start
    return text[span.start - min(column - 1, _REACH) : span.start], rest[:length], rest[length:]
