"""Whether every mention of a definition's name, anywhere in the tree, is one that the evaluator has resolved.

The index finds the mentions, whatever the language of their file. Code that holds one and has not run yet is
run here. What is then left over is a use that nobody has accounted for, and it makes a fix unsafe.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from pipelint import languages
from pipelint.fixes.nameless import NamelessUses, Place
from pipelint.flow import calls, names
from pipelint.flow.scopes import Kind, Scope
from pipelint.languages.lit import PREFIX
from pipelint.languages.mentions import Name, mentions
from pipelint.languages.passages import line_at
from pipelint.model import FILE_SPACE, Span, local, same_file
from pipelint.project import links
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
        self._elsewhere: dict[object, list[int]] = {}
        self._nameless = NamelessUses(analysis.workspace)
        for unit in analysis.units:
            self._enter(unit)

    def _enter(self, unit: Unit) -> None:
        for number in unit.numbers:
            if not any(known is unit for known in self._by_file.setdefault(number, [])):
                self._by_file[number].append(unit)

    def units_at(self, offset: int) -> Sequence[Unit]:
        units = self._by_file.get(offset // FILE_SPACE, ())
        for unit in units:
            self._analysis.claim(unit)
        return units

    def follow(self, definition: Definition) -> bool:
        """Runs the code that mentions it and has not run yet. False if there was none."""
        name, scope, span, unit = definition
        # Where many files define one name, the tree is searched once and not once for each.
        key = (
            _key(definition)
            if definition.is_local or name.startswith(PREFIX)
            else (name, self._language(span))
        )
        if key in self._followed or not (_SPELLED.fullmatch(name) or name.startswith(PREFIX)):
            return False
        self._followed.add(key)
        if name.startswith(PREFIX):
            return self._run_tests(definition)
        workspace = self._workspace
        family = languages.SCRIPTS if scope.is_script else {self._language(span)}
        paths = [workspace.path_at(span.start)] if definition.is_local else workspace.holding(name)
        paths = [path for path in paths if workspace.language(path) in family]
        places = {path: found for path in paths if (found := self._open(definition, path, False))}
        unrun = [path for path in places if not self.units_at(self._workspace.base(path))]
        if len(unrun) > _MOST_FILES:
            self._crowded.add(definition.name)
            return False
        for path in unrun:
            self._run_file(unit, path, self._workspace.language(path) or "")
        ran = [self._run_functions(offsets) for offsets in places.values()]
        return bool(unrun) or any(ran)

    def _language(self, span: Span) -> str:
        return self._workspace.language(self._workspace.path_at(span.start)) or "shell"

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
        for unit in list(self.units_at(offsets[0])):
            uses = unit.evaluator.uses
            uses.closed = True
            ran |= uses.run_postponed(offsets)  # first, so that a function runs with its real arguments
            # Running a function defines those inside it.
            while pending := [
                span
                for span in uses.functions
                if span not in uses.entered and names.any_within(offsets, span)
            ]:
                for span in pending:
                    uses.entered.add(span)
                    calls.run_root(unit.evaluator, uses.functions[span], None)
                    ran = True
            ran |= uses.run_postponed(offsets)
            self._enter(unit)  # it may have included more files
        return ran

    def doubt(self, definition: Definition) -> str:
        """Why it may have a use that is not in view. Empty if it has none."""
        if (key := _key(definition)) not in self._doubts:
            is_spelled = _SPELLED.fullmatch(definition.name) is not None
            self._doubts[key] = next(self._reasons(definition), "") if is_spelled else ""
        return self._doubts[key]

    def _reasons(self, definition: Definition) -> Iterator[str]:
        name, scope, home, unit = definition
        workspace, uses, path = self._workspace, unit.evaluator.uses, self._workspace.path_at(home.start)
        if scope.exported.get(name):
            yield f"`{name}` is exported, so programs outside the project may read it"
        if not definition.is_local and (changer := uses.names.changed.get(name)):
            yield f"`{name}` is also changed in `{changer}`, whose calls are not in view"
        for holder, slots, missing in uses.missing:
            if holder is scope and name in map(names.label, slots):
                yield f"{missing.reason}, and may use or change `{name}`"
        for offset, what in self._nameless_uses(definition):
            yield f"{what} on {self.line(offset, home)} may read `{name}` without naming it"
        if name in self._crowded:
            yield f"`{name}` is named in too many files to follow"
        for offset in self._unaccounted(definition):
            yield f"`{name}` is also named on {self.line(offset, home)}, in a use that is not followed"
        if not definition.is_local and (use := self._nameless.of_file(os.path.basename(path))):
            yield f"{use[1]} on {self.line(use[0], home)} may read `{name}` without naming it"
        if not definition.is_local and workspace.index.gap:
            yield f"the tree cannot be searched for other uses of `{name}`: {workspace.index.gap}"
        if not definition.is_local and (self._analysis.is_partial or not workspace.listing.is_whole):
            yield f"only a part of the project is in view, and the rest may use `{name}`"

    def _nameless_uses(self, definition: Definition) -> Iterator[Place]:
        name, scope, span, unit = definition
        if definition.is_local:
            return self._nameless.of_local(scope.span)
        home = self._workspace.path_at(span.start)
        if scope.is_script:
            return self._nameless.of_script(name, scope, home, unit)
        lookups = self._nameless.of_enum(scope.name, home) if scope.kind is Kind.CLASS else ()
        return chain(self._nameless.of_member(name, home), lookups)

    def _unaccounted(self, definition: Definition) -> Iterator[int]:
        """Its own file comes first, since a doubt is most often found there."""
        name, scope, span, unit = definition
        yield from self._open(definition, self._workspace.path_at(span.start), True)
        if definition.is_local:
            return
        is_kept = name not in scope.exported and unit.evaluator.uses.is_sealed
        if (key := (name, self._language(span), is_kept)) not in self._elsewhere:
            found = (self._open(definition, path, False, is_kept) for path in self._workspace.holding(name))
            # Of two files, at least one is not the definition's own.
            self._elsewhere[key] = [offsets[0] for offsets in islice(filter(None, found), 2)]
        yield from (offset for offset in self._elsewhere[key] if not same_file(offset, span.start))

    def _open(self, definition: Definition, path: str, is_home: bool, is_kept: bool = False) -> list[int]:
        """The mentions in one file that are not accounted for. `is_kept` if no other gets its value."""
        workspace, name = self._workspace, definition.name
        file, base = workspace.passages(path), workspace.base(path)
        is_of_file = not definition.is_local and name in workspace.index.stems
        span = local(definition.scope.span) if definition.is_local else None
        wanted = Name(name, self._language(definition.span), is_of_file)
        if not (found := [base + offset for offset in mentions(wanted, file, span)]):
            return []
        units = self.units_at(base)
        records = [unit.evaluator.uses.names for unit in units]
        found = names.outside(found, (span for record in records for span in record.read.get(name, ())))
        rest = names.outside(found, (span for record in records for span in record.lost.get(name, ())))
        lost = sorted({*found} - {*rest})
        defined = {span for record in records for span in record.defined.get(name, ())}
        # `X=${X:-a}` reads what comes from outside, and that is this definition only if it is handed over.
        if is_home or (is_kept and all(unit.evaluator.uses.is_sealed for unit in units)):
            lost = names.outside(lost, defined)
        # In a table, the name stands in front of the value, which is all that its definition spans.
        lines = (
            Span(base + line_at(file.text, span.start - base).start, span.end)
            for span in defined
            if rest and base <= span.start < base + FILE_SPACE
        )
        rest = names.undefined(rest, lines)
        rest = names.outside(rest, (span for record in records if rest for span in record.messages))
        return sorted(lost + rest)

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
