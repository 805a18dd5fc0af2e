"""Diagnostics, and the fixes that go with them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from lsprotocol import types

from pipelint import judge
from pipelint.lsp.positions import Positions
from pipelint.model import Edit, Finding, Fix, Span, Unwritable, apply_edits
from pipelint.project import checking, fixes
from pipelint.project.source import Source, scan
from pipelint.report.text import remarks

FIX_ALL = "source.fixAll.pipelint"
_ROUNDS = 8  # one fix a command a round
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


def diagnostic(finding: Finding, positions: Positions) -> types.Diagnostic:
    return types.Diagnostic(
        range=positions.range(finding.span),
        message="\n".join([finding.message, *remarks(finding)]),
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="pipelint",
    )


def code_actions(
    source: Source, findings: Sequence[Finding], positions: Positions, params: types.CodeActionParams
) -> Iterator[types.CodeAction]:
    def asked(kind: str) -> bool:
        names = (getattr(name, "value", name) for name in params.context.only or ())
        return any(f"{kind}.".startswith(f"{name}.") for name in names)

    def action(title: str, kind: str, edits: Sequence[Edit]) -> types.CodeAction:
        changes = {params.text_document.uri: [positions.edit(edit) for edit in edits]}
        return types.CodeAction(title, kind, edit=types.WorkspaceEdit(changes))

    start, end = positions.span(params.range)
    here: dict[Fix, list[Finding]] = {}
    for finding in findings:
        if finding.fix and finding.span.start <= end and start <= finding.span.end:
            here.setdefault(finding.fix, []).append(finding)
    if not params.context.only or asked("quickfix"):
        for fix, mended in here.items():
            advice = mended[0].help or f"fix {mended[0].rule}"
            title = advice[0].upper() + advice[1:] + " (may change the meaning)" * (not fix.safe)
            quick = action(title, "quickfix", fix.edits)
            quick.diagnostics = [diagnostic(finding, positions) for finding in mended]
            quick.is_preferred = fix.safe
            yield quick
    wanted = asked(FIX_ALL) or (here and not params.context.only)
    if wanted and (text := _fixed(source, findings)) != source.text:
        yield action("Make every safe pipelint fix", FIX_ALL, [_difference(source.text, text)])


def _fixed(source: Source, findings: Sequence[Finding]) -> str:
    for _ in range(_ROUNDS):
        drafts = dict(_safe_drafts(source, findings))
        refused = fixes.refusals(source, drafts)
        edits = fixes.merged(draft for index, draft in drafts.items() if index not in refused)
        if not edits:
            break
        source = scan(source.path, apply_edits(source.text, edits), source.settings)
        findings = checking.check(source)
    return source.text


def _safe_drafts(source: Source, findings: Sequence[Finding]) -> Iterator[tuple[int, fixes.Draft]]:
    """For each command, the first safe fix that a finding offers."""
    offered = {(f.rule, f.span) for f in findings if f.fix and f.fix.safe}
    for index, site in enumerate(source.sites):
        for problem in judge.check(site.command, source.settings.releases, source.settings.library):
            rewrite = problem.rewrite
            if rewrite and rewrite.safe and (problem.rule, checking.placed(problem, site).span) in offered:
                try:
                    yield index, fixes.Draft.of(source.text, site, rewrite)
                except Unwritable:  # the finding was another command's, in a variable that the two share
                    continue
                break


def _difference(old: str, new: str) -> Edit:
    """In whole lines, so that neither end falls inside a CRLF."""
    was, now = (text.splitlines(keepends=True) for text in (old, new))
    head = _shared(was, now)
    tail = _shared(was[len(head) :][::-1], now[len(head) :][::-1])
    start, rest = sum(map(len, head)), sum(map(len, tail))
    return Edit(Span(start, len(old) - rest), new[start : len(new) - rest])


def _shared(first: list[str], second: list[str]) -> list[str]:
    return [line for line, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False))]
