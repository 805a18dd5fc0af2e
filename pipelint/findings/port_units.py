"""Porting in place the cases that have no other port. A unit is the cases and files that change together."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress

from pipelint.findings.checking import is_put_off
from pipelint.findings.port_cases import Case, File
from pipelint.languages import PROGRAMS
from pipelint.languages.pass_api import LANGUAGES, NATIVE, Api, Role
from pipelint.model import (
    FILE_SPACE,
    Release,
    Unwritable,
    local,
    same_file,
)
from pipelint.ports import units, verdict
from pipelint.ports.in_place import Rewriting, Text
from pipelint.project.sequences import is_copy
from pipelint.project.source import Source
from pipelint.project.workspace import Workspace
from pipelint.sites.sequences import PassSequence, Step
from pipelint.text.statements import Page

_MAY_TAKE_PART = re.compile("llvm|LLVM|inkwell")
_MAKES = (Role.MANAGER, Role.BUILDER)
_CRATE_ROOTS = ("lib.rs", "main.rs")

Open = tuple[File, Case]


def port_in_place(
    source: Source, files: list[File], releases: Callable[[PassSequence], Sequence[Release]]
) -> list[File]:
    """Gives the files, and those that have to change with them."""
    if not source.analysis:
        return files
    workspace, by_api = source.analysis.workspace, dict[Api, list[Open]]()
    known = {workspace.path_at(file.base): file for file in files}
    for path, file in known.items():
        for case in file.cases:
            is_open = case.is_call and not case.port and case.findings[0].rule == verdict.REMOVED
            if not is_open or file.is_covered(case, file.replaced):
                continue
            kind = units.api_of(case.first.call.api, file.page.text)
            if LANGUAGES[kind] == workspace.language(path):
                by_api.setdefault(kind, []).append((file, case))
            else:
                file.put([case], case._replace(reason="it calls the C API from another language"))
    for kind, cases in by_api.items():
        texts = _texts(kind, workspace, cases)
        spread = any(len(_bases([case])) > 1 for _, case in cases)
        is_shared = spread or any(units.is_shared(kind, path, text) for path, text in texts.items())
        homes: dict[str, list[Open]] = {}
        for file, case in cases:
            home = "" if is_shared else units.home(kind, workspace.path_at(file.base), file.page.text)
            homes.setdefault(home, []).append((file, case))
        for home, own in homes.items():
            try:
                _Unit(kind, own, workspace, known, releases(own[0][1].group[0])).port(home, texts)
            except Unwritable as error:
                for file, case in own:
                    file.put([case], case._replace(reason=str(error)))
    return list(known.values())


def _steps(case: Case) -> list[Step]:
    return [step for sequence in case.group for step in sequence.every_step]


def _bases(cases: Iterable[Case]) -> set[int]:
    return {step.call.span.start // FILE_SPACE * FILE_SPACE for case in cases for step in _steps(case)}


def _texts(kind: Api, workspace: Workspace, cases: Sequence[Open]) -> dict[str, str]:
    """The files that may hold a manager. In C++ it stays what it is, so only those with calls matter."""
    paths = map(workspace.path_at, sorted(_bases(case for _, case in cases)))
    return {path: workspace.text(path) or "" for path in paths} | {
        path: text
        for path, text in (workspace.files(LANGUAGES[kind]) if kind != NATIVE else ())
        if (_MAY_TAKE_PART.search(text) or path.endswith(_CRATE_ROOTS)) and not is_copy(path)
    }


class _Unit:
    """In C++ a case can be left out. With a stand-in for the manager, all are ported or none is."""

    def __init__(
        self,
        kind: Api,
        cases: Sequence[Open],
        workspace: Workspace,
        known: dict[str, File],
        releases: Sequence[Release],
    ) -> None:
        self.kind, self.cases, self.workspace, self.known = kind, cases, workspace, known
        self.first = cases[0][0]
        self.target = self.first.target(releases)
        sequences = [sequence for _, case in cases for sequence in case.group]
        self.runs_functions = units.runs_functions(kind, sequences[0], self.target)
        found = (lack for sequence in sequences for lack in verdict.lacking(sequence, releases))
        self.lacking = {lack.step.call.span for lack in found}

    def port(self, home: str, texts: Mapping[str, str]) -> None:
        """With no `home`, it is the whole project. Raises `Unwritable`."""
        kind = self.kind
        if kind in units.HANDLES and not home:
            self._require_one_api()
        own = [path for path, text in texts.items() if home in ("", units.home(kind, path, text))]
        if kind == "llvmlite":  # Its new managers have the same methods, and other files may use those.
            own = list(map(self.workspace.path_at, _bases(case for _, case in self.cases)))
        rewritings = {
            path: Rewriting(kind, self._viewed(path, texts[path]), self.target, self.runs_functions)
            for path in own
        }
        taken, risks = self._taken(rewritings)
        ports = units.ports(kind, list(rewritings.values()), texts.values(), risks) if taken else {}
        if not ports:
            return
        for path in ports.keys() - self.known.keys():
            self.known[path] = File(self.first.source, self.workspace.base(path), self.first.origin)
        edits = sorted(edit for path, port in ports.items() for edit in self.known[path].placed(port.edits))
        some = next(iter(ports.values()))
        draft = self.first.planner.port(edits, some.risk, taken[0][1].first.call.around.function)
        for path, file in self.known.items():
            cases = [case for owner, case in taken if owner is file]
            if cases or path in ports:
                group = [sequence for case in cases for sequence in case.group]
                findings = [finding for case in cases for finding in case.findings]
                port = ports.get(path, some._replace(edits=(), imports=()))
                file.put(cases, Case(group, findings, port, "", draft, taken[0][1].key))

    def _require_one_api(self) -> None:
        kind, workspace = self.kind, self.workspace
        for path, text in workspace.files(*PROGRAMS):
            is_other = workspace.language(path) != LANGUAGES[kind] or units.api_of(kind, text) != kind
            if is_other and "LLVMPassManagerRef" in text and not is_copy(path):
                raise Unwritable(f"{os.path.basename(path)} may be handed its manager, and needs a real one")

    def _viewed(self, path: str, text: str) -> Text:
        if (file := self.known.get(path)) is None:
            return Text(path, Page(text), {})
        every = (step for sequence in file.source.sequences for step in sequence.every_step)
        steps = {local(s.call.span).start: s for s in every if same_file(s.call.span.start, file.base)}
        lacking = {local(span).start for span in self.lacking if same_file(span.start, file.base)}
        return Text(path, file.page, steps, lacking, [edit.span for edit in file.replaced])

    def _taken(self, rewritings: Mapping[str, Rewriting]) -> tuple[list[Open], list[str]]:
        """The cases that can be ported, and their risks. The others lose their edits."""
        refusals = (reason for each in rewritings.values() for reason in each.refusals.values())
        if self.kind != NATIVE and (reason := next(refusals, "")):
            raise Unwritable(reason)
        taken, risks = [], list[str]()
        plain = " ".join(each.plain for each in rewritings.values())
        for file, case in self.cases:
            spans = (step.call.span for step in _steps(case))
            places = [(rewritings[self.workspace.path_at(at.start)], local(at).start) for at in spans]
            try:
                if any(is_put_off(file.source, finding.span) for finding in case.findings):
                    raise Unwritable("the baseline holds it")
                if reason := next((each.refusals[at] for each, at in places if at in each.refusals), ""):
                    raise Unwritable(reason)
                done = [at in each.edits for each, at in places]
                makers = compress(done, (step.call.role in _MAKES for step in _steps(case)))
                if not any(done) or (self.kind != NATIVE and not all(makers)):
                    raise Unwritable(case.reason or f"its stand-in has nothing for `{case.first.call.name}`")
                for sequence in case.group:
                    self._require_followed(sequence, plain)
                    risks += list(units.risks_of(self.kind, sequence, self.target))
                taken.append((file, case))
            except Unwritable as error:
                if self.kind != NATIVE:
                    raise
                file.put([case], case._replace(reason=str(error)))
                for each, at in places:
                    each.edits.pop(at, None)
        return taken, risks

    def _require_followed(self, sequence: PassSequence, plain: str) -> None:
        """A library that is handed the stand-in's handle would take it for a manager."""
        is_made = sequence.steps[0].call.role is Role.MANAGER
        for gap in sequence.gaps if is_made and self.kind in units.HANDLES else ():
            name = "".join(re.findall(r"^(?:\w+::)*(\w+)\s*\(", self.workspace.text_at(gap.span)))
            defined = rf"define {name}\b|\b{name}\b(?!\s*\()|\b{name}\s*\([^;]*\)[^;]*\{{"
            if name and not re.search(defined, plain):
                raise Unwritable(f"`{name}` is handed its manager, and may need a real one")
