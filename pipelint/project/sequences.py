"""The sequences of pass API calls in some files, with what the rest of the project says of them."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from functools import cached_property

from pipelint.flow import programs
from pipelint.languages.compiled.preprocessor import COMMENT, LITERAL
from pipelint.languages.pass_api import ApiCall, Role
from pipelint.llvm.catalog import api
from pipelint.project import bindings
from pipelint.project.analysis import Analysis
from pipelint.project.picking import Picking
from pipelint.sequences.contents import catalogued
from pipelint.sites.sequences import PassSequence, SequenceCollector, Step

_DEFINES = {
    # A factory is the project's if it declares one. LLVM's C functions may be declared by anyone.
    "cpp": r"(?:Pass\s*\*|Pass>|\bauto)\s*(?P<space>(?:\w+::)*)(?P<name>create[A-Z]\w+)\s*\("
    r"|\bvoid\s+(?P<c>LLVM\w+)\s*\([^;{}()]*\)\s*\{|#\s*define\s+(?P<macro>(?:LLVM|create)[A-Z]\w+)"
    r"|\b(?:class|struct)\s+(?P<type>PassManagerBuilder)\s*[:{]",
    "rust": r"\bfn\s+(?P<name>add_\w+_pass\w*)|\bfn\s+(?P<c>LLVM\w+)[^;{}]{0,300}\{"
    r"|\bstruct\s+(?P<type>PassManagerBuilder)\b",
    "go": r"\bfunc\s+(?:\([^()]*\)\s*)?(?P<name>Add\w+Pass\w*|NewPassManagerBuilder)\(",
    "python": r"\bdef\s+(?P<name>add_\w+_pass)\(",
}
_LONGEST_WRAPPER = 3000
_DEFINITION = re.compile(r"(?m)^[ \t]*(?:pub\S* )?(?:unsafe )?(?:fn|func|def|impl) ")
_WRAPS = re.compile(r"\bLLVM(?:Add|PassManagerBuilder|PY_)")
_RUNS_NEW = re.compile(r"\bLLVM(?:RunPasses|PY_RunNew)")
_LOADS_LAZILY = re.compile(
    r"(?<!fn )(?<!LLVMBool )\b(LLVMGetBitcodeModule\w*|get(?:Owning)?Lazy\w*Module)\s*\("
)
_BRACES = re.compile(
    rf"{COMMENT}|{LITERAL}|(?:\bnamespace\s+(?P<space>[\w:]+)\s*)?(?P<open>\{{)|\}}", re.DOTALL
)


def sequences(analysis: Analysis, paths: Sequence[str]) -> list[PassSequence]:
    workspace, found = analysis.workspace, list[PassSequence]()
    picking = Picking(analysis)
    for language in _DEFINES:
        if own := [path for path in paths if workspace.language(path) == language]:
            collector = SequenceCollector(language)
            evaluator = programs.new_evaluator(workspace, collector)
            for path in own:
                analysis.run(evaluator, path, language)
            project = _Project(analysis, language, picking)
            found += map(project.informed, collector.sequences())
    return found


class _Project:
    def __init__(self, analysis: Analysis, language: str, picking: Picking) -> None:
        self._workspace, self._language, self._picking = analysis.workspace, language, picking
        self._spaces: dict[str, set[str]] = {}
        self._defined: dict[str, dict[str, set[str]]] = {}  # by the file
        self._wrapped: dict[str, str] = {}  # the names that a copy of the binding defines, with its file
        self._included: dict[str, bool] = {}  # whether a header of the project names this one of LLVM's

    def informed(self, sequence: PassSequence) -> PassSequence:
        steps, first, risks = self.placed(sequence.steps), sequence.steps[0].call, []
        path = self._workspace.path_at(first.span.start)
        # The port in C++ loads each function itself, and llvmlite reads every module whole.
        if first.on_functions and first.api not in ("cpp", "llvmlite"):
            own = _LOADS_LAZILY.search(self._workspace.text(path) or "")
            if loader := own[1] if own else self._lazy_loader:
                risks.append(
                    f"`{loader}` loads functions lazily, and the new code crashes on one that is not loaded"
                )
        copy = next(filter(None, (self._wrapped.get(step.call.name) for step in steps)), None)
        if copy and not any(_RUNS_NEW.search(text) for _, text in self._texts):
            folder = os.path.relpath(os.path.dirname(copy), self._workspace.root or None)
            risks.append(f"the copy of the binding in {folder} is too old for the new code")
        version = bindings.inkwell(self._workspace, path) if first.api == "inkwell" else ()
        return sequence._replace(steps=steps, risks=tuple(risks), inkwell=version)

    @cached_property
    def _lazy_loader(self) -> str:
        """A module may come from any file, in any of the languages."""
        texts = (text for _, text in self._workspace.files(*_DEFINES))
        found = (_LOADS_LAZILY.search(text) for text in texts if "Lazy" in text or "GetBitcodeModule" in text)
        return next((match[1] for match in found if match), "")

    def placed(self, steps: Sequence[Step]) -> tuple[Step, ...]:
        """Each under the conditions on which its file is built, and marked if its name is the project's."""
        return tuple(
            step._replace(
                when=step.when.within(self._picking.when(self._workspace.path_at(step.call.span.start))),
                builder=self.placed(step.builder),
                is_own=self._is_own(step.call),
                lacks_header=self._lacks_header(step.call),
            )
            for step in steps
        )

    def _lacks_header(self, call: ApiCall) -> bool:
        function = catalogued(call) if call.api == "cpp" else None
        if not (function and function.back_in):
            return False
        path = self._workspace.path_at(call.span.start)
        header = function.headers[-1]
        if header not in self._included:
            texts = self._workspace.files("cpp")
            self._included[header] = any(header in t for p, t in texts if p.endswith((".h", ".hh", ".hpp")))
        return not (self._included[header] or header in (self._workspace.text(path) or ""))

    def _is_own(self, call: ApiCall) -> bool:
        if call.role is Role.HEADER:
            path = self._workspace.path_at(call.span.start)
            return api.header(call.name) is not None and self._workspace.find(call.name, path) is not None
        if call.role not in (Role.ADD, Role.NAME, Role.BUILDER) or catalogued(call) is None:
            return False
        if call.role is Role.BUILDER and call.api != "cpp":
            return False
        if call.name not in self._spaces:
            self._spaces[call.name] = self._defining(call.name)
        spaces = self._spaces[call.name]
        return "llvm" in spaces if call.namespace == "llvm" else bool(spaces)

    def _defining(self, name: str) -> set[str]:
        """The namespaces in which the project defines a name."""
        for path, text in self._texts:
            if name in text and path not in self._defined:
                self._defined[path], wrapped = _definitions(self._language, text)
                self._wrapped |= dict.fromkeys(wrapped, path)
        return {space for defined in self._defined.values() for space in defined.get(name, ())}

    @cached_property
    def _texts(self) -> list[tuple[str, str]]:
        return [
            (path, text)
            for path, text in self._workspace.files(self._language)
            if ("Pass" in text or "_pass" in text) and not _is_copy(path)
        ]


def _is_copy(path: str) -> bool:
    """Whether it is one of LLVM's own headers."""
    match = re.search(r"/(llvm(?:-c)?/.*)", path.replace("\\", "/").rpartition("/include")[2])
    return bool(match and api.header(match[1]))


def _definitions(language: str, text: str) -> tuple[dict[str, set[str]], set[str]]:
    """The names of the API that a file defines, each with its namespaces, and those that it only binds."""
    found: dict[str, set[str]] = {}
    wrapped = set()
    matches = [match for match in re.finditer(_DEFINES[language], text) if _is_catalogued(match)]
    for match, space in zip(matches, _namespaces(text, [m.start() for m in matches]), strict=True):
        name, written = match[match.lastgroup or 0], match.groupdict().get("space") or ""
        if language != "cpp" and match.lastgroup != "c" and _wraps(match):
            wrapped.add(name)
        else:
            found.setdefault(name, set()).add(written.removesuffix("::") or space)
    return found, wrapped


def _wraps(definition: re.Match[str]) -> bool:
    """A method that calls LLVM's own function goes when that does, wherever its source is kept."""
    start = definition.end()
    code = re.sub(COMMENT, "", definition.string[start : start + _LONGEST_WRAPPER], flags=re.DOTALL)
    return _WRAPS.search(_DEFINITION.split(code, maxsplit=1)[0]) is not None


def _is_catalogued(match: re.Match[str]) -> bool:
    name = match[match.lastgroup or 0]
    return bool(api.function(name)) or any(api.bound(binding, name) for binding in api.BINDINGS)


def _namespaces(text: str, offsets: Sequence[int]) -> list[str]:
    """The namespace that each of these offsets, which are in order, lies in."""
    found, spaces = list[str](), list[str]()
    for token in _BRACES.finditer(text) if offsets else ():
        while len(found) < len(offsets) and offsets[len(found)] < token.start():
            found.append("::".join(filter(None, spaces)))
        if token["open"]:
            spaces.append(token["space"] or "")
        elif token[0] == "}" and spaces:
            spaces.pop()
    return found + [""] * (len(offsets) - len(found))
