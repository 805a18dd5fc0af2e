"""Findings as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from pipelint.findings.location import Diagnostic, Region
from pipelint.report.text import remarks, tally


def findings(diagnostics: Iterable[Diagnostic]) -> Iterator[str]:
    return array(map(record, diagnostics))


def statistics(diagnostics: Iterable[Diagnostic]) -> Iterator[str]:
    return array(counts(diagnostics))


def counts(diagnostics: Iterable[Diagnostic]) -> list[dict[str, object]]:
    keys = ("rule", "severity", "count", "fixable", "unsafe")
    return [dict(zip(keys, row, strict=True)) for row in tally(diagnostics)]


def dumps(value: object) -> str:
    """In ASCII, and without the brackets that would make `##[` a command in the log of a CI service."""
    return json.dumps(value).replace("##[", r"##\u005b").replace("##vso[", r"##vso\u005b")


def array(values: Iterable[object], end: str = "\n") -> Iterator[str]:
    """One value a line, written as it comes."""
    opening = "[\n  "
    for value in values:
        yield opening + dumps(value)
        opening = ",\n  "
    yield ("[]" if opening.startswith("[") else "\n]") + end


def record(diagnostic: Diagnostic) -> dict[str, object]:
    finding = diagnostic.finding
    edits = [{**place(region), "text": text} for region, text in diagnostic.edits]
    return {
        "path": diagnostic.path,
        **place(diagnostic.region),
        "rule": finding.rule,
        "severity": finding.severity,
        "message": whole_message(diagnostic),
        "fix": {"safe": finding.fix.safe, "edits": edits} if finding.fix else None,
    }


def whole_message(diagnostic: Diagnostic) -> str:
    """For formats that have one field for all that there is to say. The first line is the message proper."""
    return "\n".join([diagnostic.finding.message, *remarks(diagnostic.finding)])


def place(region: Region) -> dict[str, int]:
    start, end = region
    return {"line": start.line, "column": start.column, "end_line": end.line, "end_column": end.column}
