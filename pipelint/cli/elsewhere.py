"""What a commit breaks in the files that it does not touch.

An error there counts only if the same check does not find it with the commit's files as they were.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import NamedTuple

from pipelint.cli import batches
from pipelint.cli.inputs import Inputs
from pipelint.findings import checking
from pipelint.findings.location import Diagnostic, diagnosed
from pipelint.findings.orphans import orphans
from pipelint.languages import SCRIPTS
from pipelint.languages.compiled import registrations
from pipelint.project import commit, files
from pipelint.project.projects import Projects
from pipelint.project.settings import FILES, Overrides
from pipelint.project.source import STDIN, Source, Sources, forget_configurations

Diagnose = Callable[[Source, str], list[Diagnostic]]


class _Found(NamedTuple):
    path: str
    diagnostic: Diagnostic
    is_own: bool


def with_others(inputs: Inputs, diagnose: Diagnose) -> list[Diagnostic]:
    """The findings of the files that a hook was given, and then the errors that their edits cause."""
    changed = commit.changed()
    found = inputs.results(partial(_with_reached, diagnose, frozenset(changed)), for_findings=True)
    own = [each.diagnostic for each in found if each.is_own]
    given = set(map(os.path.abspath, inputs.paths))
    edited = {path: blob for path, blob in changed.items() if path in given or not os.path.lexists(path)}
    folders, names = _taken_away(edited)
    errors = partial(_errors, inputs.overrides, names)
    places = set(map(_place, own))
    suspects = [each.diagnostic for each in found if not each.is_own] + errors(
        [*folders, *commit.holding(names)]
    )
    others = [each for each in suspects if _place(each) not in places]
    if others := _admitted(others, inputs.overrides):
        forget_configurations()
        with files.reading(commit.old_texts(changed)):
            places = set(map(_place, errors(each.path for each in others)))
    with batches.earlier("check", inputs.paths) as earlier:
        new = [*own, *(each for each in others if _place(each) not in places)]
        unsaid = {repr((_place(each), each.finding.message)): each for each in new}
        for key in earlier.said:
            unsaid.pop(key, None)
        earlier.said.extend(unsaid)
    return list(unsaid.values())


def _place(diagnostic: Diagnostic) -> tuple[object, ...]:
    return os.path.abspath(diagnostic.path), diagnostic.finding.rule, *diagnostic.region.start


def _with_reached(diagnose: Diagnose, changed: Collection[str], source: Source, root: str) -> list[_Found]:
    """The evaluation of a script or a module takes in the files that use it, so these cost little more."""
    found = [_Found(each.path, each, True) for each in diagnose(source, root)]
    if source.analysis and any(path in changed for path in source.selected):
        workspace = source.analysis.workspace
        reached = Sources(
            source.analysis, source.settings, {p: os.path.relpath(p) for p in workspace.paths}, ()
        )
        # A script that includes another can break when a word is taken away, and then has none from it.
        scripted = (
            s for s in reached.sites if workspace.language(workspace.path_at(s.route[-1].start)) in SCRIPTS
        )
        reached.sites = [*source.sites, *scripted]
        found += [_Found(each.path, each, False) for each in _only_errors((), reached, root)]
    return found


def _only_errors(names: Collection[str], source: Source, root: str) -> list[Diagnostic]:
    errors = [finding for finding in checking.check(source, with_fixes=False) if finding.severity == "error"]
    spans = {finding.span for finding in errors}
    errors += (finding for finding in orphans(source, names) if finding.span not in spans)
    return diagnosed(source, checking.in_order(errors))


def _errors(overrides: Overrides, names: Collection[str], paths: Iterable[str]) -> list[Diagnostic]:
    present = [path for path in dict.fromkeys(paths) if os.path.lexists(path) and path != STDIN]
    inputs = Inputs(present, None, None, overrides, quiet=True) if present else None
    return inputs.results(partial(_only_errors, names), for_findings=not names) if inputs else []


def _admitted(diagnostics: Iterable[Diagnostic], overrides: Overrides) -> list[Diagnostic]:
    of_file = Projects(overrides).of_file
    return [each for each in diagnostics if not of_file(each.path).leaves_out(os.path.abspath(each.path))]


def _taken_away(edited: dict[str, str]) -> tuple[list[str], set[str]]:
    """The folders whose settings have changed, and the names that a source quotes less often than it did."""
    settings = {path for path in edited if os.path.basename(path) in FILES}
    matter = {p: blob for p, blob in edited.items() if p in settings or p.endswith(registrations.DEFINING)}
    folders, names = [], set[str]()
    for path, old in commit.old_texts(matter).items():
        new = files.encode(files.read(path, bool) or "") if os.path.isfile(path) else b""
        if path not in settings:
            names.update(registrations.quoted_names(old) - registrations.quoted_names(new))
        elif path.endswith(FILES[0]) or b"pipelint" in old + new:
            folders.append(os.path.relpath(os.path.dirname(path)))
    return folders, names
