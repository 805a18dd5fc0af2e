"""Making the fixes that findings offer, as `check --fix` and the editor's fix-all do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce

from pipelint.findings import checking
from pipelint.findings.porters import porters
from pipelint.fixes.drafts import Draft, Key, merged
from pipelint.fixes.plan import Planner
from pipelint.fixes.revision import Made, Revision
from pipelint.model import Finding, Unwritable
from pipelint.project.source import Source

ROUNDS = 8
"""A command gets one fix a round, and is then read again."""


def fixed(source: Source, unsafe: bool = False, findings: Sequence[Finding] | None = None) -> Revision:
    """One round. `findings` are those of the source, where the caller has them."""
    findings = checking.check(source, with_fixes=False) if findings is None else findings
    planner = Planner(source)
    ports = porters(source, None, {finding.span for finding in findings}) if findings else []
    drafts = dict(_drafts(planner, findings)) | {
        key: draft for each in ports for key, draft in each.drafts.items()
    }
    plan = planner.plan(drafts, unsafe)
    commands = {draft.edits: draft for draft in plan.made.values() if draft.site}
    made = tuple(Made(draft.files, bool(draft.risk)) for draft in commands.values())
    revision = Revision(merged(edit for edits in commands for edit in edits), made=made)
    return reduce(Revision.beside, (each.revision(plan)._replace(findings=()) for each in ports), revision)


def _drafts(planner: Planner, findings: Sequence[Finding]) -> Iterator[tuple[Key, Draft]]:
    """For each site, the first safe fix of a finding that is reported, or else the first of any kind."""
    source = planner.source
    reported = {(finding.rule, finding.span) for finding in findings}
    for index, site in enumerate(source.sites if reported else ()):
        problems = source.settings.problems(site.command)
        heard = (
            p for p in problems if p.rewrite and (p.rule, checking.placed(p, site, source).span) in reported
        )
        first = None
        for rewrite in dict.fromkeys(filter(None, (problem.rewrite for problem in heard))):
            with suppress(Unwritable):
                if (draft := planner.draft(site, rewrite)).edits and not (first and draft.risk):
                    first = draft
            if first and not first.risk:
                break
        if first:
            yield index, first
