"""The findings in one text."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from pipelint import judge
from pipelint.model import Edit, Finding, Fix, Problem, Rewrite, Site, Unwritable
from pipelint.project.fixes import Draft, refusals
from pipelint.project.source import Source
from pipelint.project.suppression import Suppressions

_CARRIERS = 20  # findings that repeat one fix; without a bound, a report is quadratic in a pipeline's length
_SHARED_FIXES = 8  # for one command; proving each of them takes a scan of the whole text


def placed(problem: Problem, site: Site) -> Finding:
    span = site.place.locate(problem.word, problem.span)
    return Finding(problem.rule, problem.severity, span, problem.message, problem.notes, problem.help)


def in_order(findings: list[Finding]) -> list[Finding]:
    """Sorted by place. What several commands find in a variable that they share is said once."""
    unique: dict[object, Finding] = {}
    for finding in findings:
        unique.setdefault((finding.span, finding.rule, finding.message), finding)
    return sorted(unique.values(), key=lambda finding: finding.span.start)


def check(source: Source) -> list[Finding]:
    settings = source.settings
    reported = [
        (index, problem)
        for index, site in enumerate(source.sites)
        for problem in judge.check(site.command, settings.releases, settings.library)
        if settings.reports(problem.rule)
    ]
    if not reported:
        return []
    comments = Suppressions(source.text)
    found: list[tuple[int, Rewrite | None, Finding]] = []
    carriers: Counter[tuple[int, int]] = Counter()
    for index, problem in reported:
        finding = placed(problem, site := source.sites[index])
        if not comments.silence(problem.rule, site.place.extent, finding.span):
            carriers[key := (index, id(problem.rewrite))] += 1
            found.append((index, problem.rewrite if carriers[key] <= _CARRIERS else None, finding))
    fixes = _fixes(source, list(dict.fromkeys((index, rewrite) for index, rewrite, _ in found if rewrite)))
    return in_order([finding._replace(fix=fixes.get((index, rewrite))) for index, rewrite, finding in found])


def _fixes(source: Source, wanted: list[tuple[int, Rewrite]]) -> dict[tuple[int, Rewrite | None], Fix]:
    """The fix for each rewrite that can be written, and is right when it is the only one made."""
    fixes: dict[tuple[int, Rewrite | None], Fix] = {}
    shared: dict[int, list[tuple[Rewrite, Draft]]] = {}
    for index, rewrite in wanted:
        with suppress(Unwritable):
            draft = Draft.of(source.text, source.sites[index], rewrite)
            if draft.reaches_out:
                shared.setdefault(index, []).append((rewrite, draft))
            else:
                fixes[index, rewrite] = Fix(rewrite.safe, draft.edits)
    for turn in range(_SHARED_FIXES if shared else 0):
        drafts = {index: pairs[turn][1] for index, pairs in shared.items() if turn < len(pairs)}
        refused = refusals(source, drafts)
        companions: dict[Edit, set[tuple[Edit, ...]]] = {}
        for draft in drafts.values():
            for edit in draft.edits:
                companions.setdefault(edit, set()).add(draft.edits)
        for index, draft in drafts.items():
            if index not in refused and all(len(companions[edit]) == 1 for edit in draft.edits):
                rewrite = shared[index][turn][0]
                fixes[index, rewrite] = Fix(rewrite.safe, draft.edits)
    return fixes
