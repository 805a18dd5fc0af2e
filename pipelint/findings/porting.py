"""The findings of a source's sequences of pass API calls, and the edits that port them, file by file."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce
from itertools import groupby

from pipelint.findings.checking import is_put_off
from pipelint.findings.port_cases import File, pin_of
from pipelint.findings.port_units import port_in_place
from pipelint.fixes.drafts import Draft, Key
from pipelint.fixes.plan import Plan
from pipelint.fixes.revision import Made, Revision, Verifier
from pipelint.judge.coverage import Coverage
from pipelint.languages.pass_api import Role
from pipelint.llvm.catalog import api
from pipelint.model import (
    FILE_SPACE,
    HOLE,
    Command,
    Finding,
    Fix,
    Release,
    Span,
    Tool,
    same_file,
)
from pipelint.ports import verdict
from pipelint.ports.contents import contents, function_of
from pipelint.ports.layout import holds
from pipelint.ports.porting import Port
from pipelint.project.source import Source
from pipelint.project.suppression import Comments
from pipelint.sites.sequences import PassSequence, Step

_MOST_FIXES = 50  # that `check` offers in one file


def releases_of(source: Source, sequence: PassSequence) -> Sequence[Release]:
    """Where neither a flag nor a setting names a release, the project's version of the binding does."""
    found = None if source.settings.names_release else pin_of(source, sequence)
    return (found.release,) if found else source.settings.releases


def listed(source: Source) -> Iterator[tuple[PassSequence, Coverage, str]]:
    """Each sequence that is a site, with its pipeline."""
    library = source.settings.library
    for sequence in source.sequences:
        releases = releases_of(source, sequence)
        if verdict.is_site(sequence, releases) and source.is_selected(sequence.steps[0].call.span.start):
            unknown = tuple(dict.fromkeys(verdict.unknowns(sequence, releases[-1], library)))
            is_guarded = all(step.when.doubt for step in sequence.steps)
            coverage = Coverage("none" if is_guarded else "part" if unknown else "whole", unknown)
            text = verdict.pipeline(sequence, releases[-1], library).replace(HOLE, "...")
            yield sequence, coverage, text or sequence.steps[0].call.name


def _groups(sequences: Sequence[PassSequence]) -> list[list[PassSequence]]:
    """Those that one builder fills go together."""
    groups: dict[Span, list[PassSequence]] = {}
    for sequence in sequences:
        builders = [step.builder[0].call.span for step in sequence.steps if step.builder]
        groups.setdefault(min(builders, default=sequence.steps[0].call.span), []).append(sequence)
    return list(groups.values())


def _files(
    source: Source,
    comments: Comments,
    releases: Callable[[PassSequence], Sequence[Release]],
    origin: Release | None = None,
    only: Collection[Span] | None = None,
) -> list[File]:
    settings, claimed, files = source.settings, set[Span](), {}

    def findings(sequence: PassSequence) -> list[Finding]:
        reached = releases(sequence)
        if not verdict.is_site(sequence, reached):
            return []
        found = list(verdict.removed(sequence, reached, settings.library, claimed))
        if not verdict.lacking(sequence, reached) and settings.reports(verdict.DEPRECATED):
            found = list(verdict.deprecated(sequence, reached, settings.library))
        start = sequence.steps[0].call.span
        return [
            finding
            for finding in found
            if settings.reports(finding.rule)
            and (only is None or finding.span in only)
            and (source.is_selected(finding.span.start) or source.is_selected(start.start))
            and not any(comments.silence(finding.rule, None, span) for span in (finding.span, start))
        ]

    # A sequence may have calls in a file where none starts.
    steps = (step for sequence in source.sequences for step in sequence.every_step)
    for number in sorted({step.call.span.start // FILE_SPACE for step in steps}):
        files[number] = File(source, number * FILE_SPACE, origin)
    for number, own in groupby(source.sequences, lambda each: each.steps[0].call.span.start // FILE_SPACE):
        for group in _groups(list(own)):
            if found := [finding for sequence in group for finding in findings(sequence)]:
                files[number].add(group, found, releases(group[0]))
    return port_in_place(source, list(files.values()), releases)


def check(source: Source, with_fixes: bool, comments: Comments) -> Iterator[Finding]:
    files = _files(source, comments, lambda sequence: releases_of(source, sequence))

    def fix(port: Port, key: Span) -> Fix:
        parts = ((file, case.port) for file in files for case in file.cases if case.key == key)
        return Fix(not port.risk, tuple(edit for file, own in parts if own for edit in file.edits([own])))

    for file in files:
        for number, case in enumerate(case for case in file.cases if case.group):
            # The edits of each fix take a reading of the file's imports.
            is_offered = with_fixes and (number < _MOST_FIXES or case.unit)
            offered = fix(case.port, case.key) if case.port and is_offered else None
            advised = file.advised(case, releases_of(source, case.group[0]))
            yield from (finding._replace(fix=offered) for finding in advised)


class Ports:
    """The drafts of a source's ports, for the planner, and what is to be said once it has decided."""

    def __init__(self, source: Source, origin: Release | None, only: Collection[Span] | None = None) -> None:
        """With `only`, they mend the findings of `check` that are at these places."""

        def releases(sequence: PassSequence) -> Sequence[Release]:
            return source.settings.releases if only is None else releases_of(source, sequence)

        self._files = _files(source, Comments(source), releases, origin, only)
        self._refused: dict[Key, str] = {}
        self.drafts: dict[Key, Draft] = {}
        for case in (case for file in self._files for case in file.cases):
            if any(is_put_off(source, finding.span) for finding in case.findings):
                self._refused[case.key] = "the baseline holds it"
            elif case.draft:
                self.drafts[case.key] = case.draft

    def objection(self, verify: Verifier, key: Key) -> str | None:
        """The flags that a sequence amounts to are tried against its pipeline, with each condition true."""
        cases = [(case, file) for file in self._files for case in file.cases if case.key == key]
        file = cases[0][1]
        library, release = file.source.settings.library, file.source.settings.releases[-1]
        has_switch = "enable-new-pm" in library.catalog(file.origin or api.USUAL_SOURCE).options
        legacy = ["opt", "-enable-new-pm=0"] if has_switch else ["opt"]
        for sequence in (sequence for case, _ in cases for sequence in case.group):
            inside = contents(
                [step for step in sequence.steps if _is_llvms(step)], release, library, file.origin
            )
            old = Command(Tool.OPT, (*legacy, *(f"-{flag}" for flag in inside.flags)))
            new = Command(Tool.OPT, ("opt", f"-passes={inside.text(release, library)}"))
            if HOLE in new.words[1]:
                return "its rewrite cannot be verified: the builder's level is not known"
            if inside.nodes and (reason := verify(old, new, file.path)):
                return reason
        return None

    def revision(self, plan: Plan) -> Revision:
        plan = plan._replace(refused=self._refused | plan.refused)
        return reduce(Revision.beside, (_revision(file, plan) for file in self._files), Revision())


def _is_llvms(step: Step) -> bool:
    return step.call.role is Role.POPULATE or function_of(step) is not None


def _revision(file: File, plan: Plan) -> Revision:
    source, numbers = file.source, frozenset([file.base // FILE_SPACE])
    spans = (finding.span for case in file.cases for finding in case.findings)
    put_off = {span for span in spans if is_put_off(source, span)}
    for number, case in enumerate(file.cases):
        if case.key in plan.refused:
            file.cases[number] = case._replace(port=None, reason=plan.refused[case.key])
    ports = [case.port for case in file.cases if case.port and case.key in plan.made]
    edits = file.edits(ports) if source.is_selected(file.base) and (ports or not put_off) else []
    own = [case for case in file.cases if same_file(case.key.start, file.base)]  # a unit counts once
    waiting = sum(case.key in plan.waiting for case in own)
    is_waiting = any(case.key in plan.waiting for case in file.cases)
    goes_with_unsafe = is_waiting and not any(case.reason for case in file.cases)
    findings, left = [], 0
    for case in (case for case in file.cases if case.group):
        first = case.findings[0]
        is_mended = verdict.is_lone(case.group[0]) and any(holds(edit.span, first.span) for edit in edits)
        if case.port and case.port.risk:
            lead = "review this rewrite" if case.key in plan.made else "this rewrite needs --unsafe"
            message = f"{lead}: {case.port.risk}"
            findings.append(Finding("unsafe-rewrite", "warning", first.span, message, first.notes))
        elif first.span in put_off:
            continue
        elif not (case.port or is_mended or (goes_with_unsafe and verdict.is_lone(case.group[0]))):
            findings += file.advised(case, source.settings.releases)
            left += 1
    drafts = [plan.made[case.key] for case in own if case.port and case.key in plan.made]
    made = tuple(Made(draft.files, bool(draft.risk)) for draft in drafts)
    made += (Made(numbers),) * bool(edits and not ports)
    heard = tuple(finding for finding in findings if finding.rule not in source.settings.ignore)
    return Revision(tuple(edits), heard, made, waiting, left)
