"""What a project says of a name of today's pass API: whether it is its own, and which releases get to it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cache

from pipelint.flow import ir, programs
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.protocols import Observer
from pipelint.languages.compiled import cpp
from pipelint.languages.compiled.spellings import CppFile
from pipelint.languages.pass_api import NATIVE
from pipelint.model import Release, Span
from pipelint.ports.declared import Mismatch
from pipelint.project.build_conditions import BuildConditions
from pipelint.project.gitignore import upwards
from pipelint.project.workspace import Workspace
from pipelint.sites.sequences import When, when
from pipelint.text.views import Document

_MARKS = ("include/llvm/Pass.h", "include/mlir/Pass/Pass.h")  # of LLVM's own sources, or an installation


class _Conditions(Observer[Evaluator]):
    def __init__(self) -> None:
        self.found: dict[Span, When] = {}

    def watched(self, evaluator: Evaluator, watched: ir.Watched) -> None:
        if type(watched.subject) is Span:
            self.found[watched.subject] = when(evaluator, watched.subject)


class Project:
    def __init__(self, workspace: Workspace, build: BuildConditions) -> None:
        self._workspace, self._build = workspace, build
        self._declaring, self._has_mark = cache(self._namespaces), cache(_has_mark)

    def _is_llvms(self, path: str) -> bool:
        """A project may keep a copy of LLVM in its tree, which has the names of before the move."""
        return any(map(self._has_mark, upwards(os.path.dirname(path))))

    def is_own(self, found: Mismatch, path: str) -> bool:
        entry, qualifier = found.entry, found.spelling.qualifier
        if entry.kind == "header":
            own = self._workspace.find(entry.name, path)
            return self._is_llvms(path) or bool(own and not self._is_llvms(own))
        *scope, word = entry.name.split("::")[: -1 if entry.kind == "constant" else None]
        spaces = self._declaring(word)
        is_whole = qualifier[:1] == (scope[0],)
        return self._is_llvms(path) or bool(spaces & {scope[-1], "#"} if is_whole else spaces)

    def _namespaces(self, word: str) -> set[str]:
        """Those in which the project declares a word. It is `#` for any, where code is generated."""
        workspace, found = self._workspace, set[str]()
        for path in workspace.holding(word):
            if workspace.language(path) == NATIVE and not (path.endswith(".h.inc") or self._is_llvms(path)):
                found.update(CppFile(workspace.facts(path).code).declaring(word))
        # TableGen makes `createX`, `registerX`, `registerXPass` and `XOptions` of a record `X`.
        record = re.sub(r"^(?:create|register)|(?:Options|Pass)$", "", word)
        tables = (
            path for path in workspace.holding(record) if path.endswith(".td") and not self._is_llvms(path)
        )
        defines = re.compile(rf"\bdef\s+{record}{'(?:Pass)?' if word.endswith('Pass') else ''}\s*:").search
        return found | {"#" for path in tables if defines(workspace.passages(path).text)}

    def reaching(self, path: str, every: Sequence[Mismatch]) -> list[frozenset[Release]]:
        """For each, the releases that compile it. A release test that cannot be worked out lets none."""
        if not every:
            return []
        document = Document(self._workspace.text(path) or "", self._workspace.base(path))
        spans, conditions = [found.spelling.span for found in every], _Conditions()
        module = ir.Module(
            cpp.lower_directives(document, spans), document.locate(Span(0, len(document.text))), False
        )
        programs.run(programs.new_evaluator(self._workspace, conditions), module)
        whens = [conditions.found.get(document.locate(span), When(frozenset())) for span in spans]
        # Evaluating the build is slow, and an `#if` has most often settled the matter.
        if any(each.releases.intersection(found.releases) for each, found in zip(whens, every, strict=True)):
            whens = [each.within(self._build.when(path)) for each in whens]
        return [frozenset() if each.doubt else each.releases for each in whens]


def _has_mark(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, mark)) for mark in _MARKS)
