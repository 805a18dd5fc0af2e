"""The findings of a source's sequences of pass API calls, and the edits that port them, file by file."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from pipelint.findings.checking import is_put_off
from pipelint.fixes.drafts import Draft, Key
from pipelint.fixes.plan import Plan, Planner
from pipelint.fixes.revision import Made, Revision, Verifier
from pipelint.judge.coverage import Coverage
from pipelint.languages import language_of
from pipelint.languages.pass_api import Role
from pipelint.llvm.catalog import api
from pipelint.model import (
    FILE_SPACE,
    HOLE,
    Command,
    Edit,
    Finding,
    Fix,
    Release,
    Span,
    Tool,
    Unwritable,
    apply_edits,
    local,
)
from pipelint.ports import porting, verdict
from pipelint.ports.contents import contents
from pipelint.ports.layout import Target, code, holds, statement
from pipelint.ports.porting import Port
from pipelint.project.bindings import Pin, pin
from pipelint.project.source import Source
from pipelint.project.suppression import Comments
from pipelint.sites.sequences import PassSequence, Step
from pipelint.text.statements import Page
from pipelint.text.views import Document

_MOST_FIXES = 50  # that `check` offers in one file
_USES_HEADER = re.compile(r"\bLLVMAdd\w+Pass|PassManagerBuilder")
_ONLY_DECLARES = re.compile(r"llvm-c/.*|.*/PassManagerBuilder\.h")


class Case(NamedTuple):
    """Sequences that are ported together, with their findings."""

    group: Sequence[PassSequence]
    findings: Sequence[Finding]
    port: Port | None = None
    reason: str = ""  # why there is none
    draft: Draft | None = None

    @property
    def first(self) -> Step:
        return self.group[0].steps[0]

    @property
    def key(self) -> Span:
        return self.findings[0].span


def releases_of(source: Source, sequence: PassSequence) -> Sequence[Release]:
    """Where neither a flag nor a setting names a release, the project's version of the binding does."""
    found = None if source.settings.names_release else _pin(source, sequence)
    return (found.release,) if found else source.settings.releases


def _pin(source: Source, sequence: PassSequence) -> Pin | None:
    call, workspace = sequence.steps[0].call, source.analysis and source.analysis.workspace
    return pin(workspace, workspace.path_at(call.span.start), call.api) if workspace else None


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


class _File:
    """`origin` is the release that the code was written for."""

    def __init__(self, source: Source, base: int, origin: Release | None) -> None:
        self.source, self.base, self.origin = source, base, origin
        self.path, text = source.file_at(base)
        self.page = Page(text, braces=language_of(self.path, text) != "python")
        self.cases: list[Case] = []
        self._planner = Planner(source)
        self._taken: dict[Span, set[str]] = {}

    def add(
        self, group: Sequence[PassSequence], findings: Sequence[Finding], releases: Sequence[Release]
    ) -> None:
        case, function = Case(group, findings), local(group[0].steps[0].call.around.function)
        if not verdict.is_lone(group[0]):
            if function not in self._taken:
                self._taken[function] = set(re.findall(r"\w+", code(self.page, function)))
            target = Target(releases, self.source.settings.library, self.origin)
            try:
                port = porting.port(group, self.page, target, self._taken[function])
                edits = Document("", self.base).write(list(port.edits))
                draft = self._planner.port(edits, port.risk, group[0].steps[0].call.around.function)
                case = case._replace(port=port._replace(risk=draft.risk), draft=draft)
            except Unwritable as error:
                case = case._replace(reason=str(error))
        self.cases.append(case)

    def edits(self, ports: Sequence[Port]) -> list[Edit]:
        """With the imports, and without the headers that are gone once nothing needs them."""
        edits = [edit for port in ports for edit in port.edits]
        headers = [case.first for case in self.cases if case.first.call.role is Role.HEADER]
        names = [case.findings[0].span for case in self.cases if case.first.call.role is Role.NAME]
        calls = [case for case in self.cases if not verdict.is_lone(case.group[0])]
        is_done = len(ports) == len(calls) and all(_is_import(self.page, local(span)) for span in names)
        if is_done and headers:  # a use that was not understood still needs its header
            rest = Page(apply_edits(self.page.text, self.page.tidied(edits)))
            uses = re.sub(r"(?m)^\W*#\s*include.*", "", code(rest, Span(0, len(rest.text))))
            is_done = not _USES_HEADER.search(uses)
        for step in headers if is_done else ():
            if step.call.around.statement and (ports or _ONLY_DECLARES.fullmatch(step.call.name)):
                edits.append(self.page.replace(statement(step), []))
        for writer in dict.fromkeys(port.writer for port in ports):
            own = [port for port in ports if port.writer is writer]
            places = [min(edit.span.start for edit in port.edits) for port in own]
            imports = [name for port in own for name in port.imports]
            edits += writer.importing(self.page, imports, edits, places)
        return list(Document("", self.base).write(self.page.tidied(edits)))

    def advised(self, case: Case, releases: Sequence[Release]) -> list[Finding]:
        """With what to do about it."""
        first = case.first.call
        notes: tuple[str, ...] = ()
        if first.role is Role.HEADER:
            advice = "port the calls that it declares, and remove it"
        elif first.role is Role.NAME and first.name.startswith(("LLVMInitialize", "LLVMGetGlobalPass")):
            advice = "remove the call: the new pass manager needs no registry of passes"
        elif case.port:
            advice = f"`pipelint migrate --fix{' --unsafe' * bool(case.port.risk)}` rewrites it"
            notes = (case.port.risk,) * bool(case.port.risk)
        else:
            advice = ""
            notes = (f"pipelint cannot rewrite it: {case.reason}",) * bool(case.reason)
        if (found := _pin(self.source, case.group[0])) and found.release not in releases:
            notes += (f"{found.file} names the binding for LLVM {found.release}, and has to move too",)
        return [
            f._replace(notes=(*f.notes, *notes), help=advice or self._by_hand(case, f.span, releases[-1]))
            for f in case.findings
        ]

    def _by_hand(self, case: Case, span: Span, release: Release) -> str:
        own = (each for each in case.group if any(step.call.span == span for step in each.every_step))
        example = porting.example(next(own, case.group[0]), self.page, release, self.source.settings.library)
        has_own = re.search(r'[",(]\[\w+\]', example)
        names = ", under the name that you register for each pass in square brackets" if has_own else ""
        return f"run the passes with the new pass manager{names}{':' * bool(example)}\n{example}".strip()


def _is_import(page: Page, span: Span) -> bool:
    """Whether a name stands in a `use` of Rust."""
    head = page.text[max(span.start - 2000, 0) : span.start].rpartition(";")[2]
    return re.search(r"(?m)^[\s\ufeff]*use ", head) is not None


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
) -> Iterator[_File]:
    settings, claimed = source.settings, set[Span]()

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

    for number, own in groupby(source.sequences, lambda each: each.steps[0].call.span.start // FILE_SPACE):
        file = _File(source, number * FILE_SPACE, origin)
        for group in _groups(list(own)):
            if found := [finding for sequence in group for finding in findings(sequence)]:
                file.add(group, found, releases(group[0]))
        yield file


def check(source: Source, with_fixes: bool, comments: Comments) -> Iterator[Finding]:
    for file in _files(source, comments, lambda sequence: releases_of(source, sequence)):
        for number, case in enumerate(file.cases):
            # The edits of each fix take a reading of the file's imports.
            port = case.port if with_fixes and number < _MOST_FIXES else None
            fix = Fix(not port.risk, tuple(file.edits([port]))) if port else None
            advised = file.advised(case, releases_of(source, case.group[0]))
            yield from (finding._replace(fix=fix) for finding in advised)


class Ports:
    """The drafts of a source's ports, for the planner, and what is to be said once it has decided."""

    def __init__(self, source: Source, origin: Release | None, only: Collection[Span] | None = None) -> None:
        """With `only`, they mend the findings of `check` that are at these places."""

        def releases(sequence: PassSequence) -> Sequence[Release]:
            return source.settings.releases if only is None else releases_of(source, sequence)

        self._files = list(_files(source, Comments(source), releases, origin, only))
        self._cases: dict[Key, tuple[Case, _File]] = {
            case.key: (case, file) for file in self._files for case in file.cases
        }
        self._refused: dict[Key, str] = {}
        self.drafts: dict[Key, Draft] = {}
        for case, _ in self._cases.values():
            if any(is_put_off(source, finding.span) for finding in case.findings):
                self._refused[case.key] = "the baseline holds it"
            elif case.draft:
                self.drafts[case.key] = case.draft

    def objection(self, verify: Verifier, key: Key) -> str | None:
        """The flags that a sequence amounts to are tried against its pipeline, with each condition true."""
        case, file = self._cases[key]
        library, release = file.source.settings.library, file.source.settings.releases[-1]
        has_switch = "enable-new-pm" in library.catalog(file.origin or api.USUAL_SOURCE).options
        legacy = ["opt", "-enable-new-pm=0"] if has_switch else ["opt"]
        for sequence in case.group:
            inside = contents(sequence.steps, release, library, file.origin)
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


def _revision(file: _File, plan: Plan) -> Revision:
    source, numbers = file.source, frozenset([file.base // FILE_SPACE])
    spans = (finding.span for case in file.cases for finding in case.findings)
    put_off = {span for span in spans if is_put_off(source, span)}
    for number, case in enumerate(file.cases):
        if case.key in plan.refused:
            file.cases[number] = case._replace(port=None, reason=plan.refused[case.key])
    ports = [case.port for case in file.cases if case.port and case.key in plan.made]
    edits = file.edits(ports) if source.is_selected(file.base) and (ports or not put_off) else []
    waiting = sum(case.key in plan.waiting for case in file.cases)
    goes_with_unsafe = waiting and not any(case.reason for case in file.cases)
    findings, left = [], 0
    for case in file.cases:
        first, role = case.findings[0], case.first.call.role
        is_mended = verdict.is_lone(case.group[0]) and any(holds(edit.span, first.span) for edit in edits)
        if case.port and case.port.risk:
            lead = "review this rewrite" if case.key in plan.made else "this rewrite needs --unsafe"
            message = f"{lead}: {case.port.risk}"
            findings.append(Finding("unsafe-rewrite", "warning", first.span, message, first.notes))
        elif first.span in put_off:
            continue
        elif not (case.port or is_mended or (role is Role.HEADER and goes_with_unsafe)):
            findings += file.advised(case, source.settings.releases)
            left += 1
    made = tuple(Made(numbers, bool(port.risk)) for port in ports) or (Made(numbers),) * bool(edits)
    heard = tuple(finding for finding in findings if finding.rule not in source.settings.ignore)
    return Revision(tuple(edits), heard, made, waiting, left)
