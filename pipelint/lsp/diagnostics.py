"""Findings as diagnostics, each with a link to the page of its rule."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from lsprotocol import types

from pipelint import __version__, judge
from pipelint.lsp.checked import Checked
from pipelint.lsp.placing import Shown, is_here
from pipelint.report import manual
from pipelint.report.text import remarks

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def diagnostics(checked: Checked) -> list[types.Diagnostic]:
    return [diagnostic(checked, shown) for shown in checked.shown]


def diagnostic(checked: Checked, shown: Shown) -> types.Diagnostic:
    finding = shown.finding
    if not is_here(shown.home):
        note = f"the text is at {checked.name(shown.home)}:{checked.range(shown.home).start.line + 1}"
        finding = finding._replace(notes=(note, *finding.notes))
    related = [
        types.DiagnosticRelatedInformation(types.Location(checked.uri(span), checked.range(span)), label)
        for span, label in shown.related
    ]
    return types.Diagnostic(
        range=checked.range(finding.span),
        message="\n".join([finding.message, *remarks(finding)]),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        code_description=_page(finding.rule),
        source="pipelint",
        related_information=related or None,
    )


@cache
def _page(rule: str) -> types.CodeDescription | None:
    """The protocol takes only an address, so the page is written to the user's cache."""
    with suppress(OSError, RuntimeError):  # with no home to write in, the name is no link
        folder = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or Path.home() / ".cache"
        path = Path(folder, "pipelint", __version__, f"{rule}.md").absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(manual.page(judge.all_rules()[rule]), encoding="utf-8")
        return types.CodeDescription(path.as_uri())
    return None
