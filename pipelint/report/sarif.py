"""Findings as a SARIF 2.1.0 log."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from pipelint import __version__, judge
from pipelint.findings.location import Diagnostic, Region
from pipelint.report import manual
from pipelint.report.records import array, dumps, whole_message
from pipelint.report.terminal import well_formed

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def log(diagnostics: Iterable[Diagnostic]) -> Iterator[str]:
    described = [
        {
            "id": rule.name,
            "shortDescription": _message(manual.summary(rule)),
            "fullDescription": _message(manual.description(rule)),
            "help": dict.fromkeys(("text", "markdown"), _literal(manual.page(rule))),
            "defaultConfiguration": {"level": rule.severity, "enabled": rule.default},
        }
        for rule in judge.all_rules().values()
    ]
    tool = {"driver": {"name": "pipelint", "version": __version__, "rules": described}}
    yield f'{{"$schema": "{_SCHEMA}", "version": "2.1.0", "runs": [{{"columnKind": "unicodeCodePoints", '
    yield f'"tool": {dumps(tool)}, "results": '
    yield from array(map(_result, diagnostics), end="}]}\n")


def _result(diagnostic: Diagnostic) -> dict[str, object]:
    finding = diagnostic.finding
    artifact = {"artifactLocation": {"uri": _uri(diagnostic.path)}}
    result: dict[str, object] = {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(whole_message(diagnostic)),
        "locations": [{"physicalLocation": {**artifact, "region": _region(diagnostic.region)}}],
    }
    # SARIF's text is Unicode, so a fix that writes back a stray byte cannot be stated.
    if finding.fix and diagnostic.edits and all(well_formed(text) == text for _, text in diagnostic.edits):
        replacements = [
            {"deletedRegion": _region(region), "insertedContent": {"text": text}}
            for region, text in diagnostic.edits
        ]
        result["fixes"] = [
            {
                "description": _message(finding.help or finding.message),
                "artifactChanges": [{**artifact, "replacements": replacements}],
                "properties": {"safe": finding.fix.safe},
            }
        ]
    return result


def _message(text: str) -> dict[str, str]:
    return {"text": _literal(well_formed(text))}


def _literal(text: str) -> str:
    """In a message string, `{0}` is a placeholder."""
    return text.replace("{", "{{").replace("}", "}}")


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
