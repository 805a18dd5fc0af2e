"""Whether every mention of a definition's name, anywhere in the tree, is one that the evaluator has resolved.

The index finds the mentions, whatever the language of their file. Code that holds one and has not run yet is
run here. What is then left over is a use that nobody has accounted for, and it makes a fix unsafe.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelint import languages
from pipelint.flow import calls, names
from pipelint.flow.scopes import Kind, Scope
from pipelint.index.mentions import mentions
from pipelint.index.passages import Passage, line_at
from pipelint.languages.lit import PREFIX
from pipelint.languages.reflection import nameless_reads
from pipelint.model import FILE_SPACE, Span, local
from pipelint.project import files, links
from pipelint.project.analysis import Analysis, Unit

_MOST_FILES = 40  # that are evaluated only to see what they do with one name
_SPELLED = re.compile(r"[A-Za-z_][\w.-]*")  # no file spells the variables that a lowering makes up


class Definition(NamedTuple):
    """A variable or a function, and the evaluator's run in which it was met."""

    name: str
    scope: Scope
    span: Span
    unit: Unit

    @property
    def is_local(self) -> bool:
        """In a script, a function's variables are seen by all that it calls."""
        return self.scope.kind is Kind.FUNCTION and not self.scope.is_script


class Accounts:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._workspace = analysis, analysis.workspace
        self._by_file: dict[int, list[Unit]] = {}
        self._followed: set[object] = set()
        self._crowded: set[str] = set()
        self._doubts: dict[object, str] = {}
        self._settled: set[tuple[str, str, str]] = set()  # a name, its language, and a file with no doubt
        for unit in analysis.units:
            self._enter(unit)

    def _enter(self, unit: Unit) -> None:
        for number in unit.numbers:
            if not any(known is unit for known in self._by_file.setdefault(number, [])):
                self._by_file[number].append(unit)

    def units_at(self, offset: int) -> Sequence[Unit]:
        return self._by_file.get(offset // FILE_SPACE, ())

    def follow(self, definition: Definition) -> bool:
        """Runs the code that mentions it and has not run yet. False if there was none."""
        if (key := _key(definition)) in self._followed:
            return False
        self._followed.add(key)
        if definition.name.startswith(PREFIX):
            return self._run_tests(definition)
        family = self._family(definition)
        paths = [path for path in self._paths(definition) if self._workspace.language(path) in family]
        places = {path: found for path in paths if (found := self._open(definition, path))}
        unrun = [path for path in places if not self.units_at(self._workspace.base(path))]
        if len(unrun) > _MOST_FILES:
            self._crowded.add(definition.name)
            return False
        for path in unrun:
            self._run_file(definition.unit, path, self._workspace.language(path) or "")
        ran = [self._run_functions(offsets) for offsets in places.values()]
        return bool(unrun) or any(ran)

    def _family(self, definition: Definition) -> frozenset[str]:
        """The languages in which the evaluator can tell whether a mention means this definition."""
        return languages.SCRIPTS if definition.scope.is_script else frozenset([self._language(definition)])

    def _language(self, definition: Definition) -> str:
        return self._workspace.language(self._workspace.path_at(definition.span.start)) or "shell"

    def _run_tests(self, substitution: Definition) -> bool:
        """Only the tests below a configuration can use its substitutions, and lit's lines are all read."""
        workspace, key = self._workspace, substitution.name.removeprefix(PREFIX)
        folder, name = os.path.split(workspace.path_at(substitution.span.start))
        tests = links.using(workspace, folder, [key] * (name in languages.LIT_CONFIGURATIONS))
        units = self.units_at
        unrun = [p for p in tests if not any((p, "lit") in unit.entries for unit in units(workspace.base(p)))]
        for path in unrun:
            self._run_file(substitution.unit, path, "lit")
        return bool(unrun)

    def _run_file(self, unit: Unit, path: str, language: str) -> None:
        if language in languages.SCRIPTS:
            self._analysis.units.append(unit := self._analysis.unit([(path, language)], closed=True))
        else:
            self._analysis.run(unit.evaluator, path, language)
        self._enter(unit)

    def _run_functions(self, offsets: Sequence[int]) -> bool:
        ran = False
        for unit in self.units_at(offsets[0]):
            ledger = unit.evaluator.ledger
            ledger.closed = True
            # Running a function defines those inside it.
            while pending := [
                span
                for span in ledger.functions
                if span not in ledger.entered and names.any_within(offsets, span)
            ]:
                for span in pending:
                    ledger.entered.add(span)
                    calls.run_root(unit.evaluator, ledger.functions[span], None)
                    ran = True
        return ran

    def doubt(self, definition: Definition) -> str:
        """Why it may have a use that is not in view. Empty if it has none."""
        if (key := _key(definition)) not in self._doubts:
            is_spelled = _SPELLED.fullmatch(definition.name) is not None
            self._doubts[key] = next(self._reasons(definition), "") if is_spelled else ""
        return self._doubts[key]

    def _reasons(self, definition: Definition) -> Iterator[str]:
        name, scope, home, unit = definition
        workspace, ledger = self._workspace, unit.evaluator.ledger
        if scope.exported.get(name):
            yield f"`{name}` is exported, so programs outside the project may read it"
        if not definition.is_local and (changer := ledger.names.changed.get(name)):
            yield f"`{name}` is also changed in `{changer}`, whose calls are not in view"
        for holder, slots, missing in ledger.missing:
            if holder is scope and name in map(names.label, slots):
                yield f"{missing.reason}, and may use or change `{name}`"
        for offset, spelled in self._nameless_reads(definition):
            what = "the computed name" if spelled[0] == "$" else f"`{spelled.strip()}`"
            yield f"{what} on {self.line(offset, home)} may read `{name}` without naming it"
        if name in self._crowded:
            yield f"`{name}` is named in too many files to follow"
        for path in self._paths(definition):
            for offset in self._open(definition, path):
                yield f"`{name}` is also named on {self.line(offset, home)}, in a use that is not followed"
        if not definition.is_local and workspace.index.gap:
            yield f"the tree cannot be searched for other uses of `{name}`: {workspace.index.gap}"
        if not definition.is_local and (self._analysis.is_partial or not workspace.listing.is_whole):
            yield f"only a part of the project is in view, and the rest may use `{name}`"

    def _paths(self, definition: Definition) -> Sequence[str]:
        """Its own file comes first, since a doubt is most often found there."""
        home = self._workspace.path_at(definition.span.start)
        if not _SPELLED.fullmatch(definition.name):
            return ()
        others = () if definition.is_local else self._workspace.holding(definition.name)
        return list(dict.fromkeys([home, *others]))

    def _open(self, definition: Definition, path: str) -> list[int]:
        """The mentions in one file that are not accounted for, in order."""
        workspace, name, language = self._workspace, definition.name, self._language(definition)
        home = workspace.path_at(definition.span.start)
        # Where each of many files defines the name for itself, each is looked at once and not once for each.
        is_shared = path != home and name not in definition.scope.exported
        if is_shared and (name, language, path) in self._settled:
            return []
        file, base = workspace.passages(path), workspace.base(path)
        span = local(definition.scope.span) if definition.is_local else Span(0, len(file.text))
        found = [base + offset for offset in mentions(name, file, language, files.stem(home), span)]
        units = self.units_at(base)
        records = [unit.evaluator.ledger.names for unit in units]
        found = names.outside(found, (span for record in records for span in record.read.get(name, ())))
        rest = names.outside(found, (span for record in records for span in record.lost.get(name, ())))
        lost = sorted({*found} - {*rest})
        defined = {span for record in records for span in record.defined.get(name, ())}
        # `X=${X:-a}` reads what comes from outside, and that is this definition only if it is handed over.
        ledgers = (unit.evaluator.ledger for unit in (definition.unit, *units))
        if path == home or (is_shared and all(ledger.is_sealed for ledger in ledgers)):
            lost = names.outside(lost, defined)
        # In a table, the name stands in front of the value, which is all that its definition spans.
        lines = (
            Span(base + line_at(file.text, span.start - base).start, span.end)
            for span in defined
            if rest and base <= span.start < base + FILE_SPACE
        )
        rest = names.undefined(rest, lines)
        rest = names.outside(rest, (span for record in records if rest for span in record.messages))
        if is_shared and not found and files.stem(home) not in file.text:
            self._settled.add((name, language, path))
        return sorted(lost + rest)

    def _nameless_reads(self, definition: Definition) -> Iterator[tuple[int, str]]:
        workspace, ledger = self._workspace, definition.unit.evaluator.ledger
        home = workspace.path_at(definition.span.start)
        module = files.stem(home)
        if definition.scope.is_script:
            paths = [workspace.paths[number] for number in sorted(definition.unit.numbers)]
        else:
            paths = [home, *(() if definition.is_local else workspace.holding(module))]
        for path in (path for path in paths if workspace.language(path) in self._family(definition)):
            file, base = workspace.passages(path), workspace.base(path)
            span = local(definition.scope.span) if definition.is_local else None
            signs = {
                base + end - 1: file.text[start:end]
                for start, end in nameless_reads(definition.name, module, file.language, file.text, span)
                if file.at(start) not in (Passage.COMMENT, Passage.PROSE)
                and (definition.scope.is_script or path == home or module in file.text[start:end])
            }
            # A script's function that nothing calls reads nothing.
            idle = ledger.functions.keys() - ledger.entered if signs and definition.scope.is_script else ()
            for offset in names.outside(list(signs), [*ledger.names.read[names.ANY], *idle]):
                yield offset, signs[offset]

    def line(self, offset: int, seen_from: Span) -> str:
        workspace = self._workspace
        path = workspace.path_at(offset)
        line = workspace.passages(path).text.count("\n", 0, offset % FILE_SPACE) + 1
        is_other = path != workspace.path_at(seen_from.start)
        return f"line {line}" + (f" of {os.path.relpath(path, workspace.root or None)}" if is_other else "")


def _key(definition: Definition) -> object:
    """Each assignment, and each call of its function, gives a variable anew."""
    name, scope, span, unit = definition
    return name, span.start // FILE_SPACE, scope.span, scope.kind, scope.exported.get(name), id(unit)
