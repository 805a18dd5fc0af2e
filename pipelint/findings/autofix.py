"""Making the fixes that findings offer, as `check --fix` and the editor's fix-all do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pipelint import judge
from pipelint.findings import checking
from pipelint.fixes import plan as fixes
from pipelint.fixes import wrapping
from pipelint.fixes.revision import Revision
from pipelint.model import Finding, Unwritable
from pipelint.project.source import Source

ROUNDS = 8
"""A command gets one fix a round, and is then read again."""


def fixed(source: Source, unsafe: bool = False, findings: Sequence[Finding] | None = None) -> Revision:
    """One round. `findings` are those of the source, where the caller has them."""
    findings = checking.check(source, with_fixes=False) if findings is None else findings
    planner = fixes.Planner(source)
    drafts = dict(_drafts(planner, findings, unsafe))
    refused = planner.refusals(drafts)
    kept = wrapping.wrapped(planner, {index: d for index, d in drafts.items() if index not in refused})
    if not kept and source.sequences and findings:
        from pipelint.findings import porting

        ported = porting.migrate(source, None, unsafe, None, {finding.span for finding in findings})
        edits = sorted((edit for file in ported for edit in file.edits), key=lambda edit: edit.span)
        return Revision(tuple(edits), fixed=sum(file.fixed for file in ported))
    groups = {draft.edits for draft in kept.values()}
    return Revision(fixes.merged(kept.values()), fixed=len(groups), linked=fixes.linked(groups))


def _drafts(
    planner: fixes.Planner, findings: Sequence[Finding], unsafe: bool
) -> Iterator[tuple[int, fixes.Draft]]:
    """For each command, the first fix of a finding that is reported."""
    source = planner.source
    reported = {(finding.rule, finding.span) for finding in findings}
    for index, site in enumerate(source.sites if reported else ()):
        for problem in judge.check(site.command, source.settings.releases, source.settings.library):
            if problem.rewrite and (problem.rule, checking.placed(problem, site, source).span) in reported:
                with suppress(Unwritable):
                    draft = planner.draft(site, problem.rewrite)
                    if draft.edits and (unsafe or not draft.risk):
                        yield index, draft
                        break
