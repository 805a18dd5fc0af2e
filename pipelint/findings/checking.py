"""The findings in some texts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from pipelint.findings import baselined
from pipelint.findings.inventory import inventory
from pipelint.findings.unjudged import lost_names
from pipelint.findings.unused_comments import UNUSED, unused_comments
from pipelint.languages import SCRIPTS, language_of
from pipelint.model import Finding, Fix, Problem, Rewrite, Site, Span, same_file
from pipelint.project.source import Source
from pipelint.project.suppression import Comments

_CARRIERS = 20  # findings that repeat one fix; without a bound, a report is quadratic in a pipeline's length
_JOINING = {
    "python": '"-passes=" + ",".join(names)',
    "make": "-passes=$(subst $(space),$(comma),$(strip $(NAMES))), with `comma := ,` and `space := $() $()`",
    "cmake": 'list(JOIN NAMES "," pipeline), and then "-passes=${pipeline}"',
    "shell": '-passes="$(IFS=,; echo "${names[*]}")"',
}


def placed(problem: Problem, site: Site, source: Source) -> Finding:
    """Where code puts dashes in front of names, that the flags are flags is said there."""
    if problem.of_form and (dashes := site.place.dashes(problem.word)):
        message = "opt no longer takes the legacy pass flags that this code builds"
        notes = (problem.message, *problem.notes, f"in all, {problem.help}")
        return Finding(problem.rule, problem.severity, dashes, message, notes, joining(source, dashes.start))
    span = site.place.locate(problem.word, problem.span)
    return Finding(problem.rule, problem.severity, span, problem.message, problem.notes, problem.help)


def _after_callee(finding: Finding, problems: Sequence[Problem], site: Site, source: Source) -> Finding:
    """What a caller must write for a plugin depends on how the broken script that it calls is ported."""
    if finding.rule != "legacy-plugin" or not site.route[1:]:
        return finding
    if language_of(*source.file_at(finding.span.start)) not in SCRIPTS:
        return finding
    errors = (site.place.locate(problem.word).start for problem in problems if problem.severity == "error")
    elsewhere = (at for at in errors if not same_file(at, finding.span.start))
    callee = next((at for at in elsewhere if any(same_file(at, call.start) for call in site.route[1:])), None)
    if callee is None:
        return finding
    note = f"{source.file_at(callee)[0]}, which starts opt for it, has an error of its own: port that first"
    advice = "then give the plugin and its pass as that script takes them"
    return finding._replace(severity="warning", notes=(note,), help=advice)


def joining(source: Source, offset: int) -> str:
    code = _JOINING.get(language_of(*source.file_at(offset)) or "", _JOINING["shell"])
    return f"join the names into one flag: {code}"


def in_order(findings: list[Finding]) -> list[Finding]:
    """Sorted by place. What several commands, or several values of one, find at one place is said once."""
    unique: dict[object, Finding] = {}
    for finding in findings:
        said = finding.message if finding.rule != "legacy-flag" else None
        unique.setdefault((finding.span, finding.rule, said), finding)
    return sorted(unique.values(), key=lambda finding: finding.span.start)


def check(source: Source, with_fixes: bool = True) -> list[Finding]:
    return in_order(baselined.new(source, with_sites(source, with_fixes)))


def with_sites(source: Source, with_fixes: bool) -> list[tuple[Finding, Site | None]]:
    """Each finding once for every site that has it, those of the baseline too."""
    settings, comments = source.settings, Comments(source)
    found: list[tuple[int, Rewrite | None, Finding]] = []
    carriers: Counter[tuple[int, int]] = Counter()
    for index, site in enumerate(source.sites):
        problems = settings.problems(site.command)
        for problem in problems:
            if not settings.reports(problem.rule):
                continue
            finding = _after_callee(placed(problem, site, source), problems, site, source)
            if source.concerns(site, finding.span) and not comments.silence(problem.rule, site, finding.span):
                carriers[key := (index, id(problem.rewrite))] += 1
                found.append((index, problem.rewrite if carriers[key] <= _CARRIERS else None, finding))
    wanted = list(dict.fromkeys((index, rewrite) for index, rewrite, _ in found if rewrite and with_fixes))
    fixes = _offers(source, wanted) if wanted else {}
    findings: list[tuple[Finding, Site | None]] = []
    for index, rewrite, finding in found:
        if not source.sites[index].assumes_external_write:
            findings.append(
                (finding._replace(fix=rewrite and fixes.get((index, rewrite))), source.sites[index])
            )
    if source.sequences:
        from pipelint.findings import porting

        findings += [(finding, None) for finding in porting.check(source, with_fixes, comments)]
    if source.plugins:
        from pipelint.findings import plugins

        findings += [(finding, None) for finding in plugins.check(source, with_fixes, comments)]
    if source.analysis:
        from pipelint.findings import idle

        idling = [*idle.of_inputs(source), *((finding, None) for finding in idle.of_managers(source))]
        findings += [
            (finding, site)
            for finding, site in idling
            if source.is_selected(finding.span.start)
            and not comments.silence(finding.rule, site, finding.span)
        ]
    if source.misnaming:
        from pipelint.findings import declared

        findings += [(finding, None) for finding in declared.check(source, with_fixes, comments)]
    findings += [(finding, None) for finding in lost_names(source, comments)]
    findings += _unchecked(source, comments) if settings.reports("unchecked") else []
    if settings.reports(UNUSED):
        findings += [(finding, None) for finding in unused_comments(source, comments)]
    return findings


def _offers(source: Source, wanted: Sequence[tuple[int, Rewrite]]) -> dict[tuple[int, Rewrite], Fix]:
    from pipelint.fixes.plan import Planner

    return Planner(source, explains=False).offers(wanted)


def is_put_off(source: Source, subject: Site | Span) -> bool:
    """Whether the baseline has a finding on this site, or at this place."""
    return source.settings.puts_off and subject in _put_off(source)


@lru_cache(maxsize=1)
def _put_off(source: Source) -> set[Site | Span]:
    return baselined.put_off(source, with_sites(source, with_fixes=False))


def _unchecked(source: Source, comments: Comments) -> list[tuple[Finding, Site | None]]:
    findings = []
    for listed in inventory(source):
        (known, unknown), span, site = listed.coverage, listed.extent, listed.site
        if known != "whole" and not comments.silence("unchecked", site, span):
            message = (
                "only some of these passes are checked" if known == "part" else "these passes are not checked"
            )
            notes = tuple(dict.fromkeys(found.reason for found in unknown))[:5]
            advice = (
                "write the passes out where pipelint can follow them, or add `pipelint: ignore[unchecked]`"
            )
            findings.append((Finding("unchecked", "error", span, message, notes, advice), site))
    return findings
