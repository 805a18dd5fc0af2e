"""What is said of a legacy plugin, once, at its registrations, and the edits that port it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from pipelint.findings.checking import is_put_off
from pipelint.fixes.drafts import Draft, Key, merged
from pipelint.fixes.plan import Plan
from pipelint.fixes.revision import Made, Revision, Verifier
from pipelint.languages.compiled.registrations import HOOK
from pipelint.llvm.catalog import api, timeline
from pipelint.llvm.rules.wording import listed
from pipelint.model import Edit, Finding, Fix, Span, in_file
from pipelint.ports.plugins.library import PluginPort
from pipelint.ports.verdict import REMOVED
from pipelint.project.plugins import Built
from pipelint.project.source import Source
from pipelint.project.suppression import Comments

RULE = "unported-pass"
_CARRIERS = 40  # findings that repeat a library's fix; without a bound, a report is quadratic in its passes


class _Case(NamedTuple):
    findings: list[Finding]
    edits: tuple[Edit, ...]
    risk: str
    reason: str  # why there are no edits

    @property
    def key(self) -> Span:
        return self.findings[0].span

    def advised(self, reason: str = "") -> list[Finding]:
        """The first finding of a library speaks for all of them."""
        first, *rest = self.findings
        notes: tuple[str, ...]
        if reason := reason or self.reason:
            notes, advice = (f"pipelint cannot port it: {reason}",), "port it to the new pass manager by hand"
        else:
            notes, advice = tuple(self.risk.split("; ")), "`pipelint migrate --fix --unsafe` ports it"
        return [first._replace(notes=notes, help=advice), *(each._replace(help=advice) for each in rest)]


def _findings(source: Source, built: Built, is_portable: bool) -> Iterator[Finding]:
    assert source.analysis
    base, release = source.analysis.workspace.base, source.settings.releases[-1]
    having = found.releases if (found := api.function("PassManagerBuilder")) else ()
    # Where there is no port, each name that the release lacks has a finding of its own.
    for path, span in built.hooks if is_portable or api.has(having, release) else ():
        if api.has(having, release):
            message = f"LLVM {release} runs no pass of a `{HOOK}` under the new pass manager"
            yield Finding(RULE, "warning", in_file(span, base(path)), message)
        else:
            message = f"`{HOOK}` was {timeline.absence(having, release)}, with `PassManagerBuilder`"
            yield Finding(REMOVED, "error", in_file(span, base(path)), message)
    for each in built.passes:
        message = (
            f"`{each.name}` is registered only with the legacy pass manager, so `-passes` cannot name it"
        )
        yield Finding(RULE, "warning", in_file(each.span, base(each.unit.path)), message)


def _risks(built: Built, port: PluginPort) -> Iterator[str]:
    yield f"whatever loads `{built.name}` must move too, to `-load-pass-plugin` or `-fpass-plugin`"
    by_reason: dict[str, list[str]] = {}
    for name, reason in port.adapted.items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        yield f"an adaptor runs {listed(names, most=4)} unchanged, since {reason}"
    if port.adapted:
        yield "an adaptor visits every function before the next pass starts"
    yield from port.risks
    if built.is_guessed:
        yield f"the passes of the folder `{built.name}` are taken to be built into one library"


def _cases(source: Source, comments: Comments, only: Collection[Span] | None = None) -> Iterator[_Case]:
    settings = source.settings
    for built in source.plugins:
        assert source.analysis
        port, base = built.port(settings.releases), source.analysis.workspace.base
        every = list(_findings(source, built, not isinstance(port, str)))
        heard = [f for f in every if settings.reports(f.rule) and not comments.silence(f.rule, None, f.span)]
        found = [f for f in heard if source.is_selected(f.span.start) and (only is None or f.span in only)]
        if found and isinstance(port, str):
            yield _Case(found, (), "", port)
        elif found and not isinstance(port, str):
            edits = merged(
                Edit(in_file(at, base(path)), new) for path, own in port.edits.items() for at, new in own
            )
            yield _Case(found, edits, "; ".join(_risks(built, port)), "")


def check(source: Source, with_fixes: bool, comments: Comments) -> Iterator[Finding]:
    for case in _cases(source, comments):
        fix = Fix(False, case.edits) if with_fixes and case.edits else None
        advised = case.advised()
        yield from (finding._replace(fix=fix) for finding in advised[:_CARRIERS])
        yield from advised[_CARRIERS:]


class Ports:
    """The drafts of the plugins' ports, for the planner, and what is to be said once it has decided."""

    def __init__(self, source: Source, only: Collection[Span] | None = None) -> None:
        self._cases = list(_cases(source, Comments(source), only))
        self.drafts: dict[Key, Draft] = {}
        self._refused: dict[Key, str] = {}
        for case in list(self._cases):
            if any(is_put_off(source, finding.span) for finding in case.findings):
                self._cases.remove(case)
            elif outside := next(
                (edit for edit in case.edits if not source.is_selected(edit.span.start)), None
            ):
                self._refused[case.key] = (
                    f"{source.file_at(outside.span.start)[0]} is not among the files given"
                )
            elif case.edits:
                self.drafts[case.key] = Draft(None, (), case.edits, case.risk)

    def objection(self, verify: Verifier, key: Key) -> str | None:
        """pipelint builds nothing: a port is tried by its commands, with `--to-plugin`."""
        return None

    def revision(self, plan: Plan) -> Revision:
        total = Revision()
        for case in self._cases:
            notes = tuple(case.risk.split("; "))
            if draft := plan.made.get(case.key):
                review = Finding(
                    "unsafe-rewrite", "warning", case.key, "review the port of this plugin", notes
                )
                total = total.beside(Revision(case.edits, (review,), (Made(draft.files, True),)))
            elif case.key in plan.waiting:
                waits = Finding(
                    "unsafe-rewrite", "warning", case.key, "the port of this plugin needs --unsafe", notes
                )
                total = total.beside(Revision(findings=(waits,), unsafe=1))
            else:
                reason = (self._refused | plan.refused).get(case.key, "")
                total = total.beside(Revision(findings=tuple(case.advised(reason)), left=1))
        return total
