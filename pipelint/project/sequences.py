"""The sequences of pass API calls in some files, with what the rest of the project says of them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property

from pipelint.flow import programs
from pipelint.languages import PROGRAMS
from pipelint.languages.api_definitions import LOADS_LAZILY, RUNS_NEW, definitions
from pipelint.languages.pass_api import NATIVE, ApiCall, Role
from pipelint.llvm.catalog import api
from pipelint.ports.contents import catalogued
from pipelint.project import bindings
from pipelint.project.analysis import Analysis
from pipelint.project.build_conditions import BuildConditions
from pipelint.sites.sequences import PassSequence, SequenceCollector, Step

_IN_ADAPTOR = "Fill(PM);"


def sequences(analysis: Analysis, conditions: BuildConditions, paths: Sequence[str]) -> list[PassSequence]:
    workspace, found = analysis.workspace, list[PassSequence]()
    for language in PROGRAMS:
        if own := [path for path in paths if workspace.language(path) == language]:
            collector = SequenceCollector(language)
            evaluator = programs.new_evaluator(workspace, collector)
            for path in own:
                analysis.run(evaluator, path, language)
            project = _Project(analysis, language, conditions)
            # What the adaptor of a ported plugin runs is judged where it is registered or added.
            others = (
                each
                for each in collector.sequences()
                if _IN_ADAPTOR not in workspace.text_at(each.steps[0].call.around.function)
            )
            found += map(project.informed, others)
    return found


class _Project:
    def __init__(self, analysis: Analysis, language: str, conditions: BuildConditions) -> None:
        self._workspace, self._language, self._conditions = analysis.workspace, language, conditions
        self._spaces: dict[str, set[str]] = {}
        self._defined: dict[str, dict[str, set[str]]] = {}  # by the file
        self._wrapped: dict[str, str] = {}  # the names that a copy of the binding defines, with its file
        self._included: dict[str, bool] = {}  # whether a header of the project names this one of LLVM's

    def informed(self, sequence: PassSequence) -> PassSequence:
        steps, first, risks = self.placed(sequence.steps), sequence.steps[0].call, []
        path = self._workspace.path_at(first.span.start)
        # The port in C++ loads each function itself, and llvmlite reads every module whole.
        if first.on_functions and first.api not in (NATIVE, "llvmlite"):
            own = LOADS_LAZILY.search(self._workspace.text(path) or "")
            if loader := own[1] if own else self._lazy_loader:
                risks.append(
                    f"`{loader}` loads functions lazily, and the new code crashes on one that is not loaded"
                )
        copy = next(filter(None, (self._wrapped.get(step.call.name) for step in steps)), None)
        if copy and not any(RUNS_NEW.search(text) for _, text in self._texts):
            folder = os.path.relpath(os.path.dirname(copy), self._workspace.root or None)
            risks.append(f"the copy of the binding in {folder} is too old for the new code")
        version = bindings.inkwell(self._workspace, path) if first.api == "inkwell" else ()
        return sequence._replace(steps=steps, risks=tuple(risks), inkwell=version)

    @cached_property
    def _lazy_loader(self) -> str:
        """A module may come from any file, in any of the languages."""
        texts = (text for _, text in self._workspace.files(*PROGRAMS))
        found = (LOADS_LAZILY.search(text) for text in texts if "Lazy" in text or "GetBitcodeModule" in text)
        return next((match[1] for match in found if match), "")

    def placed(self, steps: Sequence[Step]) -> tuple[Step, ...]:
        """Each under the conditions on which its file is built, and marked if its name is the project's."""
        return tuple(
            step._replace(
                when=step.when.within(self._conditions.when(self._workspace.path_at(step.call.span.start))),
                builder=self.placed(step.builder),
                is_own=self._is_own(step.call),
                lacks_header=self._lacks_header(step.call),
            )
            for step in steps
        )

    def _lacks_header(self, call: ApiCall) -> bool:
        function = catalogued(call) if call.api == NATIVE else None
        if not (function and function.back_in):
            return False
        path = self._workspace.path_at(call.span.start)
        header = function.headers[-1]
        if header not in self._included:
            texts = self._workspace.files(self._language)
            self._included[header] = any(header in t for p, t in texts if p.endswith((".h", ".hh", ".hpp")))
        return not (self._included[header] or header in (self._workspace.text(path) or ""))

    def _is_own(self, call: ApiCall) -> bool:
        if call.role is Role.HEADER:
            path = self._workspace.path_at(call.span.start)
            return api.header(call.name) is not None and self._workspace.find(call.name, path) is not None
        if call.role not in (Role.ADD, Role.NAME, Role.BUILDER, Role.SETUP) or catalogued(call) is None:
            return False
        if call.role is Role.BUILDER and call.api != NATIVE:
            return False
        if call.name not in self._spaces:
            self._spaces[call.name] = self._defining(call.name)
        spaces = self._spaces[call.name]
        return "llvm" in spaces if call.namespace == "llvm" and call.role is not Role.SETUP else bool(spaces)

    def _defining(self, name: str) -> set[str]:
        """The namespaces in which the project defines a name."""
        for path, text in self._texts:
            if name in text and path not in self._defined:
                self._defined[path], wrapped = definitions(self._language, text, _is_catalogued)
                self._wrapped |= dict.fromkeys(wrapped, path)
        return {space for defined in self._defined.values() for space in defined.get(name, ())}

    @cached_property
    def _texts(self) -> list[tuple[str, str]]:
        return [
            (path, text)
            for path, text in self._workspace.files(self._language)
            if ("Pass" in text or "_pass" in text) and not is_copy(path)
        ]


def is_copy(path: str) -> bool:
    """Whether it is one of LLVM's own headers."""
    match = re.search(r"/(llvm(?:-c)?/.*)", path.replace("\\", "/").rpartition("/include")[2])
    return bool(match and api.header(match[1]))


def _is_catalogued(name: str) -> bool:
    return bool(api.function(name)) or any(api.bound(binding, name) for binding in api.BINDINGS)
