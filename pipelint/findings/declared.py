"""The findings for names and headers of today's pass API, and the edits that rename them."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from pipelint.findings.checking import is_put_off
from pipelint.fixes.drafts import Draft, Key
from pipelint.fixes.plan import Plan
from pipelint.fixes.revision import Made, Revision, Verifier
from pipelint.flow.releases import EVERY
from pipelint.judge.registry import stand_in
from pipelint.llvm.catalog.timeline import ranges
from pipelint.model import Edit, Finding, Fix, Release, Span, Tool, in_file
from pipelint.ports.declared import Mismatch, described, mismatches, replacement
from pipelint.ports.verdict import REMOVED
from pipelint.project import declared
from pipelint.project.source import Source, Sources
from pipelint.project.suppression import Comments


def _cases(source: Source, comments: Comments) -> Iterator[tuple[Finding, Draft | None]]:
    assert isinstance(source, Sources)
    settings, workspace = source.settings, source.workspace
    project = declared.Project(workspace, source.conditions)
    for path in source.misnaming if settings.reports(REMOVED) else ():
        base = workspace.base(path)
        every = mismatches(workspace.text(path) or "", settings.releases)
        foreign = [each for each in every if not project.is_own(each, path)]
        for found, allowed in zip(foreign, project.reaching(path, foreign), strict=True):
            span = in_file(found.spelling.span, base)
            refusing = [release for release in found.releases if min(release, max(EVERY)) in allowed]
            if refusing and not comments.silence(REMOVED, None, span):
                message, notes, advice = described(found, refusing[-1])
                draft = _draft(source, found, allowed, base)
                risks = (draft.risk,) if draft and draft.risk else ()
                yield Finding(REMOVED, "error", span, message, (*notes, *risks), advice), draft


def _draft(source: Source, found: Mismatch, allowed: Collection[Release], base: int) -> Draft | None:
    """The new text must suit every release of the settings that gets there."""
    reached = [release for release in source.settings.releases if min(release, max(EVERY)) in allowed]
    first, last = (replacement(found, release) for release in (reached[0], reached[-1]))
    if not (first and last and first[0] == last[0]):
        return None
    (span, text), risks = last
    tool = Tool.MLIR_OPT if found.project == "MLIR" else Tool.OPT
    risks += (stand_in(tool, release, source.settings.library) for release in reached)
    if allowed != EVERY and (earlier := [r for r in found.entry.releases if r in allowed]):
        risks.append(f"its release test also lets LLVM {ranges(earlier)} through, where the new text fails")
    return Draft(None, (), (Edit(in_file(span, base), text),), "; ".join(filter(None, risks)))


def check(source: Source, with_fixes: bool, comments: Comments) -> Iterator[Finding]:
    for finding, draft in _cases(source, comments):
        yield finding._replace(fix=Fix(not draft.risk, draft.edits)) if draft and with_fixes else finding


class Renames:
    """The drafts for the planner, and what is to be said once it has decided."""

    def __init__(self, source: Source, only: Collection[Span] | None = None) -> None:
        self._cases = [
            (finding, draft)
            for finding, draft in _cases(source, Comments(source))
            if (only is None or finding.span in only) and not is_put_off(source, finding.span)
        ]
        self.drafts: dict[Key, Draft] = {finding.span: draft for finding, draft in self._cases if draft}

    def objection(self, verify: Verifier, key: Key) -> str | None:
        """pipelint compiles nothing."""
        return None

    def revision(self, plan: Plan) -> Revision:
        made = [plan.made[key] for key in self.drafts if key in plan.made]
        findings, waiting = [], sum(key in plan.waiting for key in self.drafts)
        for finding, draft in self._cases:
            if draft is None or finding.span in plan.refused:
                findings.append(finding)
            elif draft.risk:
                lead = "review this rewrite" if finding.span in plan.made else "this rewrite needs --unsafe"
                message = f"{lead}: {draft.risk}"
                findings.append(
                    Finding("unsafe-rewrite", "warning", finding.span, message, help=finding.help)
                )
        edits = tuple(edit for draft in made for edit in draft.edits)
        fixes = tuple(Made(draft.files, bool(draft.risk)) for draft in made)
        return Revision(edits, tuple(findings), fixes, waiting, len(self._cases) - len(made) - waiting)
