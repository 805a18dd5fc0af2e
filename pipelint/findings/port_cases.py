"""The sequences of one file that have findings, each with its port or with the reason why it has none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from pipelint.dialect import storage
from pipelint.fixes.drafts import Draft
from pipelint.fixes.plan import Planner
from pipelint.languages import language_of
from pipelint.languages.pass_api import Role
from pipelint.llvm.catalog import api
from pipelint.model import (
    Edit,
    Finding,
    Release,
    Span,
    Unwritable,
    apply_edits,
    local,
)
from pipelint.ports import porting, verdict
from pipelint.ports.layout import Target, code, holds, statement
from pipelint.ports.porting import Port
from pipelint.ports.rust import is_import
from pipelint.project.bindings import Pin, pin
from pipelint.project.source import Source
from pipelint.sites.sequences import PassSequence, Step
from pipelint.text.statements import Page
from pipelint.text.views import Document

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


def pin_of(source: Source, sequence: PassSequence) -> Pin | None:
    call, workspace = sequence.steps[0].call, source.analysis and source.analysis.workspace
    return pin(workspace, workspace.path_at(call.span.start), call.api) if workspace else None


class File:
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
        try:
            if port := self._port(group, releases):
                draft = self.planner.port(self.placed(port.edits), port.risk, call.around.function)
                case = case._replace(port=port._replace(risk=draft.risk), draft=draft)
        except Unwritable as error:
            case = case._replace(reason=str(error))
        self.cases.append(case)

    def _port(self, group: Sequence[PassSequence], releases: Sequence[Release]) -> Port | None:
        first = group[0].steps[0]
        if first.call.role is Role.HEADER and self._is_idle(first):
            risk = "the header declared more than passes, which this file may use"
            return Port(porting.WRITERS[first.call.api], (self._without(first),), (), risk)
        if verdict.is_lone(group[0]):
            return None
        function = local(first.call.around.function)
        if function not in self._taken:
            self._taken[function] = set(re.findall(r"\w+", code(self.page, function)))
        return porting.port(group, self.page, self.target(releases), self._taken[function])

    def put(self, old: Sequence[Case], new: Case) -> None:
        """In the place of those of the old cases that are still there."""
        kept = [case for case in self.cases if not any(case is each for each in old)]
        self.cases = [*kept, new] if len(kept) < len(self.cases) or not old else kept

    @property
    def replaced(self) -> list[Edit]:
        return [edit for case in self.cases if case.port for edit in case.port.edits]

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
            is_needless = _ONLY_DECLARES.fullmatch(step.call.name) or (ports and not self._is_idle(step))
            if step.call.around.statement and is_needless:
                edits.append(self._without(step))
        for writer in dict.fromkeys(port.writer for port in ports if port.edits):
            own = [port for port in ports if port.writer is writer and port.edits]
            places = [min(edit.span.start for edit in port.edits) for port in own]
            imports = [name for port in own for name in port.imports]
            edits = [*writer.importing(self.page, imports, edits, places), *edits]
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
        elif first.role is Role.SETUP and case.reason:
            advice = f"mend the call by hand: {case.reason}"
        elif first.role is Role.SETUP or first.name.startswith(("LLVMInitialize", "LLVMGetGlobalPass")):
            advice = "remove the call: the new pass manager needs no such setup"
        else:
            advice = ""
            notes = (f"pipelint cannot rewrite it: {case.reason}",) * bool(case.reason)
        if (found := pin_of(self.source, case.group[0])) and found.release not in releases:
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
