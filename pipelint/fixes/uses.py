"""What else reads the text that a fix would change, anywhere in the project."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pipelint import languages
from pipelint.flow import calls
from pipelint.flow.nodes import Binding, Reading
from pipelint.flow.scopes import Kind
from pipelint.flow.uses import Reach, notices
from pipelint.languages.lit import PREFIX
from pipelint.model import FILE_SPACE, Edit, Span
from pipelint.project import files, links
from pipelint.project.analysis import Analysis, Unit
from pipelint.sites.search import SOURCES
from pipelint.text.searching import word

_MOST_FILES = 40  # that are evaluated only to see what they do with one name
_CONFIGURES = r'(?i)\bconfigure_\w+\s*\(\s*"?(?:[^\s")]*/)?([^\s")]+)'
_INCLUDES = re.compile(rf"{SOURCES}|(?i:\b(?:s?include|add_subdirectory|find_package)[ \t(])")


def _changes(function: str, name: str, is_script: bool) -> bool:
    """Whether it adds to a variable that it does not declare."""
    name = re.escape(name)
    adds = rf"\b{name}\+=|\b{name}=[\"(]*\$\{{?{name}\b|APPEND {name}\b|\({name} \"?\$\{{{name}\}}"
    own = rf"\blocal\b.*\b{name}\b" if is_script else rf"\b{name}\b ?(?:=|[,):].*:$)"
    found = re.search(adds if is_script else rf"(?<![\w.]){name}\.(?:append|extend|insert)\(", function)
    return bool(found) and not re.search(own, function, re.MULTILINE)


class Objection(NamedTuple):
    reason: str
    is_certain: bool  # the fix would break something; if not, it only may


class Readers:
    def __init__(self, analysis: Analysis, explains: bool = True) -> None:
        """Unless it `explains`, any reader will do, and one is often at hand long before all are."""
        self._explains = explains
        self._analysis, self._workspace = analysis, analysis.workspace
        self._doubts: dict[tuple[str, int], str] = {}  # of each name that was looked for, by its file
        self._looked: dict[object, int] = {}  # how many functions were searched for a name
        self._inheritors: dict[tuple[int, str], str | None] = {}
        self._changers: dict[tuple[int, str], str] = {}  # functions that were not seen to be called
        self._noticed: set[tuple[Edit, bool]] = set()
        self._by_file: dict[int, list[Unit]] = {}
        for unit in analysis.units:
            self._enter(unit)

    def _enter(self, unit: Unit) -> None:
        for number in unit.numbers:
            self._by_file.setdefault(number, []).append(unit)

    def objection(self, edits: Sequence[Edit], replaces_words: bool) -> Objection | None:
        doubt = ""
        if not self._explains and any(self._has_known_reader(edit, replaces_words) for edit in edits):
            return Objection("its text has another use", True)
        for edit in edits:
            for unit, (readers, bindings) in self._reaches(edit):
                for reader, text in readers:
                    if notices(reader, text, edit, replaces_words):
                        return Objection(self._said(reader.span, reader.reading, bindings, edit), True)
                doubt = doubt or next(filter(None, (self._doubt(unit, binding) for binding in bindings)), "")
        return Objection(doubt, False) if doubt else None

    def _has_known_reader(self, edit: Edit, replaces_words: bool) -> bool:
        """The many values of one command ask for the same edits, so a yes is remembered."""
        if (edit, replaces_words) not in self._noticed and any(
            notices(reader, text, edit, replaces_words)
            for unit in self._by_file.get(edit.span.start // FILE_SPACE, ())
            for reader, text in unit.evaluator.ledger.known_readers(edit)
        ):
            self._noticed.add((edit, replaces_words))
        return (edit, replaces_words) in self._noticed

    def _reaches(self, edit: Edit) -> list[tuple[Unit, Reach]]:
        """Code that names a variable on the way and has not run yet is run now, which may show more."""
        while True:
            found = [
                (unit, unit.evaluator.ledger.reach(edit))
                for unit in self._by_file.get(edit.span.start // FILE_SPACE, ())
            ]
            if not [
                True for unit, reach in found for binding in reach.bindings if self._look_for(unit, binding)
            ]:
                return found

    def _look_for(self, unit: Unit, binding: Binding) -> bool:
        """Whether it ran anything."""
        name, scope, ledger = binding.name, binding.scope, unit.evaluator.ledger
        if not re.fullmatch(r"[\w.%{}:-]+", name):
            return False
        ran = scope.kind is not Kind.FUNCTION and self._run_files(unit, binding)
        # Many bindings share a name, and nothing new can be found until more functions are known.
        key = id(unit), name, scope.span, scope.kind, scope.is_script
        start, self._looked[key] = self._looked.get(key, 0), len(ledger.functions)
        if start == len(ledger.functions):
            return ran
        mention = word(name, "-")
        for span, closure in list(ledger.functions.items())[start:]:
            is_visible = (
                scope.kind is not Kind.FUNCTION
                or scope.is_script
                or scope.span.start <= span.start < scope.span.end
            )
            if (
                span not in ledger.entered
                and is_visible
                and name in closure.function.source
                and mention.search(closure.function.source)
            ):
                if _changes(closure.function.source, name, scope.is_script):
                    self._changers[id(unit), name] = closure.function.name
                ledger.entered.add(span)
                calls.run_root(unit.evaluator, closure, None)
                ran = True
        return ran

    def _run_files(self, unit: Unit, binding: Binding) -> bool:
        key = binding.name, binding.span.start // FILE_SPACE
        if key in self._doubts:
            return False
        home = self._workspace.path_at(binding.span.start)
        paths = [
            (path, language)
            for path, language in self._naming(binding, home)
            if not self._has_run(path, language)
        ]
        self._doubts[key] = ""
        if len(paths) > _MOST_FILES and not binding.name.startswith(PREFIX):
            self._doubts[key] = f"`{binding.name}` is named in too many files to follow"
        elif not self._workspace.listing.is_whole or self._analysis.is_partial:
            self._doubts[key] = (
                f"only a part of the project is in view, and the rest may use `{binding.name}`"
            )
        for path, language in () if self._doubts[key] else paths:
            if language in languages.SCRIPTS:
                self._analysis.units.append(self._analysis.unit([(path, language)], closed=True))
                self._enter(self._analysis.units[-1])
            else:
                self._analysis.run(unit.evaluator, path, language)
            if path in self._workspace.troubles:
                self._doubts[key] = f"{os.path.basename(path)} names `{binding.name}`, and cannot be read"
        return bool(paths)

    def _has_run(self, path: str, language: str) -> bool:
        units = self._by_file.get(self._workspace.base(path) // FILE_SPACE, ())
        return any(language != "lit" or (path, language) in unit.entries for unit in units)

    def _naming(self, binding: Binding, home: str) -> Iterator[tuple[str, str]]:
        name, workspace = binding.name, self._workspace
        language = workspace.language(home) or "shell"
        if name.startswith(PREFIX):
            if os.path.basename(home) in languages.LIT_CONFIGURATIONS:
                yield from (
                    (path, "lit")
                    for path in links.using(workspace, os.path.dirname(home), [name[len(PREFIX) :]])
                )
            return
        mention = re.compile(rf"\b{re.escape(name)}\b")
        family = sorted(languages.SCRIPTS) if binding.scope.is_script else [language]
        for path, text in workspace.files(*family):
            if name in text and mention.search(text):
                if binding.scope.is_script and not _INCLUDES.search(text):
                    continue
                if (
                    language != "python"
                    or binding.scope.kind is not Kind.MODULE
                    or files.stem(home) in text
                    or "import" in text
                ):
                    yield path, workspace.language(path) or language

    def _doubt(self, unit: Unit, binding: Binding) -> str:
        name, scope, ledger = binding.name, binding.scope, unit.evaluator.ledger
        if scope.exported.get(name):
            return f"`{name}` is exported, so programs outside the project may read it"
        if changer := self._changers.get((id(unit), name)):
            return f"`{name}` is also changed in `{changer}`, whose calls are not in view"
        if name in scope.exported and (path := self._inheritor(unit, name)):
            return f"`{name}` is in the environment, from which {os.path.basename(path)} may read it"
        if self._is_cmake(binding.span) and (template := self._templates.get(name)):
            return f"`{name}` may also be put into {os.path.basename(template)}"
        if scope.kind is Kind.FUNCTION:
            return ""
        # A module can be an unknown object too, but only a name in capitals is likely to be its variable.
        if (scope.kind is not Kind.MODULE or name.isupper()) and name in ledger.attributes:
            line = self._line(ledger.attributes[name], binding.span)
            return f"{line} reads `{name}` of an object that is not known"
        if scope.kind is Kind.MODULE and name in ledger.unresolved:
            line = self._line(ledger.unresolved[name], binding.span)
            return f"{line} reads `{name}`, which may be this one"
        for holder, slots, missing in ledger.missing:
            if holder is scope and (name in slots or f"{name}#make" in scope.slots):
                return f"{missing.reason}, and may use or change `{name}`"
        for other in (other.evaluator.ledger for other in self._analysis.units) if scope.is_script else ():
            if name in other.overridden:
                line = self._line(other.overridden[name], binding.span)
                return f"{line} sets `{name}` for a Makefile that is not in view"
            if span := next(
                (span for span, may_be_included in other.unset.get(name, ()) if may_be_included), None
            ):
                return (
                    f"{self._line(span, binding.span)} reads `{name}` after an include that is not followed"
                )
        return self._doubts.get((name, binding.span.start // FILE_SPACE), "")

    def _is_cmake(self, span: Span) -> bool:
        return self._workspace.language(self._workspace.path_at(span.start)) == "cmake"

    @cached_property
    def _templates(self) -> dict[str, str]:
        """For each variable that CMake may fill in, a file that has a place for it."""
        workspace, found, names = self._workspace, dict[str, str](), set[str]()
        for path, text in workspace.files("cmake"):
            found |= dict.fromkeys(re.findall(r"@(\w+)@", text), path)
            names.update(re.findall(_CONFIGURES, text))
        for path in workspace.listing.paths if names else ():
            if path.endswith(".in") or os.path.basename(path) in names:
                places = re.findall(r"@(\w+)@|\$\{(\w+)\}", workspace.text(path) or "")
                found |= dict.fromkeys(map("".join, places), path)
        return found

    def _inheritor(self, unit: Unit, name: str) -> str | None:
        """A program that reads the variable without setting it, and that was not run with it."""
        if (key := (id(unit), name)) not in self._inheritors:
            reads = re.compile(rf"""(?:\$[({{]?|env(?:iron)?(?:\[|\(|\.get\()["']){re.escape(name)}\b""")
            sets = re.compile(rf"(?m)^[ \t]*(?:export +)?{re.escape(name)} *:?=(?!.*\b{re.escape(name)}\b)")
            readers = (
                path
                for path, text in self._workspace.files("shell", "make", "python")
                if name in text and reads.search(text) and not sets.search(text)
            )
            self._inheritors[key] = next(
                (
                    path
                    for path in readers
                    if self._workspace.language(path) == "python"  # whose environment is never followed
                    or self._workspace.base(path) // FILE_SPACE not in unit.numbers
                ),
                None,
            )
        return self._inheritors[key]

    def _line(self, span: Span, seen_from: Span) -> str:
        path = self._workspace.path_at(span.start)
        line = (self._workspace.text(path) or "").count("\n", 0, span.start % FILE_SPACE) + 1
        is_other = path != self._workspace.path_at(seen_from.start)
        return f"line {line}" + (
            f" of {os.path.relpath(path, self._workspace.root or None)}" if is_other else ""
        )

    def _said(self, span: Span, reading: Reading, bindings: Sequence[Binding], edit: Edit) -> str:
        names = [binding.name.removeprefix(PREFIX) for binding in bindings if binding.name[:1] not in "#@"]
        subject, line = f"`{names[0]}`" if names else "its text", self._line(span, edit.span)
        if reading is Reading.REPETITION:
            return f"the loop on {line} may add a flag several times, and `-passes` can be given only once"
        return f"{subject} is also used on {line}, which would change too"
