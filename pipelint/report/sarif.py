"""Findings as a SARIF 2.1.0 log."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from pipelint import __version__, judge
from pipelint.project.location import Diagnostic, Region
from pipelint.report import manual
from pipelint.report.records import array, dumps, whole_message


def log(diagnostics: Iterable[Diagnostic]) -> Iterator[str]:
    described = [
        {
            "id": rule.name,
            "shortDescription": {"text": manual.summary(rule)},
            "help": {"text": manual.page(rule), "markdown": manual.page(rule)},
            "defaultConfiguration": {"level": rule.severity, "enabled": rule.default},
        }
        for rule in judge.all_rules().values()
    ]
    tool = {"driver": {"name": "pipelint", "version": __version__, "rules": described}}
    yield '{"version": "2.1.0", "runs": [{"columnKind": "unicodeCodePoints", '
    yield f'"tool": {dumps(tool)}, "results": '
    yield from array(map(_result, diagnostics))
    yield "}]}\n"


def _result(diagnostic: Diagnostic) -> dict[str, object]:
    finding = diagnostic.finding
    artifact = {"artifactLocation": {"uri": _uri(diagnostic.path)}}
    result: dict[str, object] = {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": whole_message(diagnostic)},
        "locations": [{"physicalLocation": {**artifact, "region": _region(diagnostic.region)}}],
    }
    if finding.fix and diagnostic.edits:
        replacements = [
            {"deletedRegion": _region(region), "insertedContent": {"text": text}}
            for region, text in diagnostic.edits
        ]
        result["fixes"] = [
            {
                "description": {"text": finding.help or finding.message},
                "artifactChanges": [{**artifact, "replacements": replacements}],
                "properties": {"safe": finding.fix.safe},
            }
        ]
    return result


def _uri(path: str) -> str:
    return Path(path).as_uri() if os.path.isabs(path) else quote(os.fsencode(path.replace(os.sep, "/")))


def _region(region: Region) -> dict[str, int]:
    start, end = region
    return {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }
