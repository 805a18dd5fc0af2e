"""The findings of a source's sequences of pass API calls, and the edits that port them, file by file."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, reduce
from itertools import groupby
from typing import NamedTuple

from pipelint.dialect import storage
from pipelint.findings.checking import is_put_off
from pipelint.fixes.drafts import Draft, Key
from pipelint.fixes.plan import Plan, Planner
from pipelint.fixes.revision import Made, Revision, Verifier
from pipelint.judge.coverage import Coverage
from pipelint.languages import PROGRAMS, language_of
from pipelint.languages.pass_api import LANGUAGES, Api, Role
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
    same_file,
)
from pipelint.ports import in_place, porting, units, verdict
from pipelint.ports.contents import contents, function_of
from pipelint.ports.layout import Target, code, holds, statement
from pipelint.ports.porting import Port
from pipelint.ports.rust import is_import
from pipelint.project.bindings import Pin, pin
from pipelint.project.sequences import is_copy
from pipelint.project.source import Source
from pipelint.project.suppression import Comments
from pipelint.project.workspace import Workspace
from pipelint.sites.sequences import PassSequence, Step
from pipelint.text.statements import Page
from pipelint.text.views import Document

_MOST_FIXES = 50  # that `check` offers in one file
_ROOTS = ("lib.rs", "main.rs")
_USES_HEADER = re.compile(r"\bLLVMAdd\w+Pass|PassManagerBuilder")
_ONLY_DECLARES = re.compile(r"llvm-c/.*|.*/PassManagerBuilder\.h")


class Case(NamedTuple):
    """Sequences that are ported together, with their findings."""

    group: Sequence[PassSequence]
    findings: Sequence[Finding]
    port: Port | None = None
    reason: str = ""  # why there is none
    draft: Draft | None = None
    unit: Span | None = None  # the key that it shares with those of other files, which are ported with it

    @property
    def first(self) -> Step:
        return self.group[0].steps[0]

    @property
    def key(self) -> Span:
        return self.unit or self.findings[0].span

    @property
    def is_call(self) -> bool:
        return bool(self.group) and self.first.call.role not in (Role.HEADER, Role.SETUP)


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
        self.planner = Planner(source)
        self._taken: dict[Span, set[str]] = {}

    def add(
        self, group: Sequence[PassSequence], findings: Sequence[Finding], releases: Sequence[Release]
    ) -> None:
        case, call = Case(group, findings), group[0].steps[0].call
        function = local(call.around.function)
        try:
            if call.role is Role.HEADER and self._is_idle(case.first):
                risk = "the header declared more than passes, which this file may use"
                port = Port(porting.WRITERS[call.api], (self._without(case.first),), (), risk)
            elif verdict.is_lone(group[0]):
                return self.cases.append(case)
            else:
                if function not in self._taken:
                    self._taken[function] = set(re.findall(r"\w+", code(self.page, function)))
                port = porting.port(group, self.page, self.target(releases), self._taken[function])
            draft = self.planner.port(self.placed(port.edits), port.risk, call.around.function)
            case = case._replace(port=port._replace(risk=draft.risk), draft=draft)
        except Unwritable as error:
            case = case._replace(reason=str(error))
        return self.cases.append(case)

    def put(self, old: Sequence[Case], new: Case) -> None:
        self.cases = [*(case for case in self.cases if not any(case is each for each in old)), new]

    def target(self, releases: Sequence[Release]) -> Target:
        return Target(releases, self.source.settings.library, self.origin)

    def placed(self, edits: Sequence[Edit]) -> list[Edit]:
        return list(Document("", self.base).write(list(edits)))

    def _is_idle(self, header: Step) -> bool:
        """Whether the file names none of the passes of a header that had other things too."""
        name = header.call.name
        if _ONLY_DECLARES.fullmatch(name) or not header.call.around.statement:
            return False
        functions = map(api.function, set(re.findall(r"\bcreate\w+", self.page.text)))
        return not any(function and name in function.headers for function in functions)

    def _without(self, header: Step) -> Edit:
        moved = storage.shipped("api-history")["moved"].get(header.call.name)
        return Edit(local(header.call.span), moved) if moved else self.page.replace(statement(header), [])

    def is_covered(self, case: Case, edits: Sequence[Edit]) -> bool:
        """Whether it is a name that these edits take away, or that goes with its last use."""
        span = local(case.findings[0].span)
        is_gone = any(holds(edit.span, span) for edit in edits) or is_import(self.page, span)
        return verdict.is_lone(case.group[0]) and is_gone

    def edits(self, ports: Sequence[Port]) -> list[Edit]:
        """With the imports, and without the headers that are gone once nothing needs them."""
        edits = [edit for port in ports for edit in port.edits]
        headers = [case.first for case in self.cases if case.group and case.first.call.role is Role.HEADER]
        calls = [case for case in self.cases if case.group and case.first not in headers]
        is_done = all(case.port in ports or self.is_covered(case, edits) for case in calls)
        if is_done and headers:  # a use that was not understood still needs its header
            rest = Page(apply_edits(self.page.text, self.page.tidied(edits)))
            uses = re.sub(r"(?m)^\W*#\s*include.*", "", code(rest, Span(0, len(rest.text))))
            is_done = not _USES_HEADER.search(uses)
        for step in headers if is_done else ():
            is_needless = _ONLY_DECLARES.fullmatch(step.call.name) or (calls and not self._is_idle(step))
            if step.call.around.statement and is_needless:
                edits.append(self._without(step))
        for writer in dict.fromkeys(port.writer for port in ports):
            own = [port for port in ports if port.writer is writer]
            places = [min(edit.span.start for edit in port.edits) for port in own]
            imports = [name for port in own for name in port.imports]
            edits += writer.importing(self.page, imports, edits, places)
        return self.placed(self.page.tidied(edits))

    def advised(self, case: Case, releases: Sequence[Release]) -> list[Finding]:
        """With what to do about it."""
        first = case.first.call
        notes: tuple[str, ...] = ()
        if case.port:
            advice = f"`pipelint migrate --fix{' --unsafe' * bool(case.port.risk)}` rewrites it"
            notes = (case.port.risk,) * bool(case.port.risk)
        elif first.role is Role.HEADER:
            advice = "port the calls that it declares, and remove it"
        elif first.role is Role.SETUP or first.name.startswith(("LLVMInitialize", "LLVMGetGlobalPass")):
            advice = "remove the call: the new pass manager needs no such setup"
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


def _port_in_place(files: list[_File], releases: Callable[[PassSequence], Sequence[Release]]) -> None:
    """For the cases that have no port yet. It adds the files that have no finding, and have to change too."""
    source, left = files[0].source, dict[tuple[Api, str], list[tuple[_File, Case]]]()
    assert source.analysis
    workspace = source.analysis.workspace

    @cache
    def texts(kind: Api, language: str) -> dict[str, str]:
        found = {path: text for path, text in workspace.files(language) if not is_copy(path)}
        return {p: t for p, t in found.items() if re.search("llvm|LLVM|inkwell", t) or p.endswith(_ROOTS)}

    @cache
    def is_shared(kind: Api, language: str) -> bool:
        return kind != "cpp" and any(units.is_shared(kind, *each) for each in texts(kind, language).items())

    for file in files:
        path, kept = workspace.path_at(file.base), _replaced(file)
        for case in file.cases:
            kind = units.api_of(case.first.call.api, file.page.text)
            is_open = case.is_call and not case.port and case.findings[0].rule == verdict.REMOVED
            if is_open and not file.is_covered(case, kept) and LANGUAGES[kind] == workspace.language(path):
                home = "" if is_shared(kind, LANGUAGES[kind]) else units.home(kind, path, file.page.text)
                left.setdefault((kind, home), []).append((file, case))
    for (kind, home), cases in left.items():
        known = {workspace.path_at(file.base): file for file in files}
        others = texts(kind, LANGUAGES[kind]) if kind != "cpp" else {}
        others = others | {path: file.page.text for path, file in known.items() if (file in dict(cases))}
        try:
            if kind in units.HANDLES and not home:
                _require_one_language(kind, workspace)
            ports, taken = _unit(kind, home, cases, others, known, releases(cases[0][1].group[0]))
            for path in ports.keys() - known.keys():
                known[path] = _File(source, workspace.base(path), files[0].origin)
                files.append(known[path])
            edits = sorted(edit for path, port in ports.items() for edit in known[path].placed(port.edits))
            risk = next((port.risk for port in ports.values()), "")
            draft = files[0].planner.port(edits, risk, cases[0][1].first.call.around.function)
        except Unwritable as error:
            for file, case in cases:
                file.put([case], case._replace(reason=str(error)))
            continue
        for path, port in ports.items():
            own = [case for file, case in taken if file is known[path]]
            group = [sequence for case in own for sequence in case.group]
            findings = [finding for case in own for finding in case.findings]
            known[path].put(own, Case(group, findings, port, "", draft, taken[0][1].key))


def _replaced(file: _File) -> list[Edit]:
    return [edit for case in file.cases if case.port for edit in case.port.edits]


def _require_one_language(kind: Api, workspace: Workspace) -> None:
    for path, text in workspace.files(*PROGRAMS):
        is_other = workspace.language(path) != LANGUAGES[kind] or units.api_of(kind, text) != kind
        if is_other and "LLVMPassManagerRef" in text and not is_copy(path):
            raise Unwritable(f"{os.path.basename(path)} may be handed its manager, and needs a real one")


def _unit(
    kind: Api,
    home: str,
    cases: Sequence[tuple[_File, Case]],
    texts: dict[str, str],
    known: dict[str, _File],
    releases: Sequence[Release],
) -> tuple[dict[str, Port], list[tuple[_File, Case]]]:
    """In C++ each case stands alone. With a stand-in for the manager, all are ported or none is."""
    source, target = cases[0][0].source, cases[0][0].target(releases)
    sequences = [sequence for _, case in cases for sequence in case.group]
    lacking = {found.step.call.span for each in sequences for found in verdict.lacking(each, releases)}
    steps = {step.call.span: step for each in source.sequences for step in each.every_step}

    def viewed(path: str, text: str) -> in_place.File:
        if (file := known.get(path)) is None:
            return in_place.File(path, Page(text, kind != "llvmlite"), {})
        own = {local(at).start: step for at, step in steps.items() if same_file(at.start, file.base)}
        reported = {local(at).start for at in lacking if same_file(at.start, file.base)}
        return in_place.File(path, file.page, own, reported, [edit.span for edit in _replaced(file)])

    viewed_files = [viewed(path, text) for path, text in texts.items()]
    rewritings = [
        in_place.Rewriting(kind, file, target, units.runs_functions(kind, sequences[0], target))
        for file in viewed_files
        if home in ("", units.home(kind, file.path, file.page.text))
    ]
    if kind != "cpp" and (reason := next((r for each in rewritings for r in each.refusals.values()), "")):
        raise Unwritable(reason)
    taken, risks = [], []
    for file, case in cases:
        starts = [local(step.call.span).start for each in case.group for step in each.every_step]
        try:
            if any(is_put_off(source, finding.span) for finding in case.findings):
                raise Unwritable("the baseline holds it")
            if kind == "cpp" and (reason := next(filter(None, map(rewritings[0].refusals.get, starts)), "")):
                raise Unwritable(reason)
            risks += [risk for each in case.group for risk in units.risks_of(kind, each, target)]
            taken.append((file, case))
        except Unwritable as error:
            if kind != "cpp":
                raise
            file.put([case], case._replace(reason=str(error)))
            for start in starts:
                rewritings[0].edits.pop(start, None)
    return units.ports(kind, rewritings, viewed_files, risks) if taken else {}, taken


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
) -> list[_File]:
    settings, claimed, files = source.settings, set[Span](), []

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
        files.append(file)
    if files:
        _port_in_place(files, releases)
    return files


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


def _revision(file: _File, plan: Plan) -> Revision:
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
