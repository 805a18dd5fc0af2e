"""Quick fixes, the comments that silence a rule, and fix-all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types

from pipelint.findings import plugins
from pipelint.flow.uses import touch
from pipelint.lsp.checked import Checked
from pipelint.lsp.diagnostics import diagnostic
from pipelint.lsp.placing import Shown, is_here
from pipelint.lsp.silencing import silencing
from pipelint.model import Edit, Fix
from pipelint.ports import verdict
from pipelint.project.analysis import Outdated

FIX_ALL = "source.fixAll.pipelint"
_RISK = " (may change the meaning)"


def code_actions(checked: Checked, params: types.CodeActionParams) -> Iterator[types.CodeAction]:
    """Raises `Outdated` where the fixes of an earlier text will not do."""
    uri, only = params.text_document.uri, params.context.only
    selection = checked.positions.span(params.range)
    here = [shown for shown in checked.shown if touch(checked.now(shown.finding.span), selection)]

    def asked(kind: str) -> bool:
        return any(f"{kind}.".startswith(f"{getattr(name, 'value', name)}.") for name in only or ())

    is_quick = bool(here) and (not only or asked("quickfix"))
    if not checked.offers or not (is_quick or (asked(FIX_ALL) and checked.shown)):
        return
    if not checked.keeps_fixes:
        raise Outdated
    fixes: dict[Fix, list[Shown]] = {}
    if is_quick:
        for shown in here:
            if fix := checked.offers.fix(shown):
                fixes.setdefault(fix, []).append(shown)
        for fix, mended in fixes.items():
            yield _quick_fix(checked, uri, fix, mended)
        for edits in checked.offers.conversions(here):
            title = f"Convert the flags as the program runs{_RISK}"
            yield types.CodeAction(title, "quickfix", edit=_edit(checked, uri, edits))
        yield from _silencing(checked, uri, here, params.range.start.line)
    # An editor also asks by itself at each move of the cursor, and fix-all takes several evaluations.
    is_listed = fixes and not only and params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    if (asked(FIX_ALL) or is_listed) and (edits := checked.offers.every_safe):
        yield types.CodeAction("Make every safe pipelint fix", FIX_ALL, edit=_edit(checked, uri, edits))


def _quick_fix(checked: Checked, uri: str, fix: Fix, mended: Sequence[Shown]) -> types.CodeAction:
    first = mended[0].finding
    is_port = first.rule in (verdict.REMOVED, verdict.DEPRECATED, plugins.RULE)
    advice = "rewrite for the new pass manager" if is_port else first.help or f"fix {first.rule}"
    others = dict.fromkeys(checked.name(edit.span) for edit in fix.edits if not is_here(edit.span))
    where = f" (in {' and '.join(others)})" if others and not is_port else ""
    return types.CodeAction(
        advice[0].upper() + advice[1:] + where + ("" if fix.safe else _RISK),
        "quickfix",
        [diagnostic(checked, shown) for shown in mended],
        is_preferred=fix.safe,
        edit=_edit(checked, uri, fix.edits),
    )


def _silencing(checked: Checked, uri: str, here: Sequence[Shown], line: int) -> Iterator[types.CodeAction]:
    """For each rule on the first line of the selection."""
    on_line = (shown for shown in here if checked.range(shown.finding.span).start.line <= line)
    for rule, shown in {shown.finding.rule: shown for shown in on_line}.items():
        if edit := silencing(checked, shown):
            changes = types.WorkspaceEdit({uri: [checked.positions.edit(edit)]})
            yield types.CodeAction(
                f"Ignore {rule} here", "quickfix", [diagnostic(checked, shown)], edit=changes
            )


def _edit(checked: Checked, uri: str, edits: Sequence[Edit]) -> types.WorkspaceEdit:
    changes: dict[str, list[types.TextEdit]] = {}
    for span, text in edits:
        if checked.has_changed(span):
            raise Outdated
        own = changes.setdefault(uri if is_here(span) else checked.uri(span), [])
        own.append(types.TextEdit(checked.range(span), text))
    return types.WorkspaceEdit(dict(changes))
