"""Quick fixes and fix-all. Only the port of a plugin edits other files than the open one."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from pathlib import Path

from lsprotocol import types

from pipelint import judge
from pipelint.findings import autofix, plugins
from pipelint.findings.checking import placed
from pipelint.fixes.converting import conversions
from pipelint.fixes.drafts import by_file
from pipelint.lsp.buffers import Checked
from pipelint.lsp.diagnostics import Shown, is_here
from pipelint.lsp.positions import Positions
from pipelint.model import Edit, Finding, Fix, Span, apply_edits
from pipelint.ports import verdict
from pipelint.project.source import Source

FIX_ALL = "source.fixAll.pipelint"


def code_actions(checked: Checked, params: types.CodeActionParams) -> Iterator[types.CodeAction]:
    source, positions = checked.source, checked.positions
    if source is None:
        return

    def asked(kind: str) -> bool:
        names = (getattr(name, "value", name) for name in params.context.only or ())
        return any(f"{kind}.".startswith(f"{name}.") for name in names)

    def action(title: str, kind: str, edits: Sequence[Edit]) -> types.CodeAction:
        changes = {}
        for base, own in by_file(edits):
            path, text = source.file_at(base)
            uri = Path(os.path.abspath(path)).as_uri() if base else params.text_document.uri
            changes[uri] = list(map((Positions(text, positions.encoding) if base else positions).edit, own))
        return types.CodeAction(title, kind, edit=types.WorkspaceEdit(changes))

    start, end = positions.span(params.range)
    here: dict[Fix, list[Shown]] = {}
    for finding, diagnostic in checked.shown:
        if finding.fix and finding.span.start <= end and start <= finding.span.end:
            here.setdefault(finding.fix, []).append(Shown(finding, diagnostic))
    if not params.context.only or asked("quickfix"):
        for fix, mended in here.items():
            first = mended[0].finding
            is_port = first.rule in (verdict.REMOVED, verdict.DEPRECATED, plugins.RULE)
            advice = "rewrite for the new pass manager" if is_port else first.help or f"fix {first.rule}"
            title = advice[0].upper() + advice[1:] + " (may change the meaning)" * (not fix.safe)
            quick = action(title, "quickfix", fix.edits)
            quick.diagnostics = [diagnostic for _, diagnostic in mended]
            quick.is_preferred = fix.safe
            yield quick
        if stuck := _stuck(checked, source, Span(start, end)):
            for conversion in conversions(source, stuck, source.settings.origin):
                title = "Convert the flags as the program runs (may change the meaning)"
                yield action(title, "quickfix", conversion.draft.edits)
    wanted = asked(FIX_ALL) or (here and not params.context.only)
    if wanted and (text := _fixed(source, [finding for finding, _ in checked.shown])) != source.text:
        yield action("Make every safe pipelint fix", FIX_ALL, [_difference(source.text, text)])


def _stuck(checked: Checked, source: Source, at: Span) -> list[int]:
    """The sites that have an error at this place, which no edit of their words can mend."""
    spans = {
        f.span for f, _ in checked.shown if not f.fix and f.span.start <= at.end and at.start <= f.span.end
    }
    settings = source.settings
    return [
        index
        for index, site in enumerate(source.sites if spans else ())
        for problem in judge.check(site.command, settings.releases, settings.library)
        if problem.rewrite and placed(problem, site, source).span in spans
    ]


def _fixed(source: Source, findings: Sequence[Finding] | None) -> str:
    for _ in range(autofix.ROUNDS):
        if not (edits := [e for e in autofix.fixed(source, findings=findings).edits if is_here(e.span)]):
            break
        source, findings = source.retyped(apply_edits(source.text, edits)), None
    return source.text


def _difference(old: str, new: str) -> Edit:
    """In whole lines, so that neither end falls inside a CRLF."""
    was, now = (text.splitlines(keepends=True) for text in (old, new))
    head = commonprefix([was, now])  # noqa: RUF071 (these are no paths)
    tail = commonprefix([was[len(head) :][::-1], now[len(head) :][::-1]])  # noqa: RUF071
    start, rest = sum(map(len, head)), sum(map(len, tail))
    return Edit(Span(start, len(old) - rest), new[start : len(new) - rest])
