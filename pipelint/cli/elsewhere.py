"""What a commit breaks in the files that it does not touch.

An error there counts only if the same check does not find it with the commit's files as they were.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from pipelint.cli import batches
from pipelint.cli.inputs import Inputs
from pipelint.findings import checking
from pipelint.findings.location import Diagnostic, diagnosed
from pipelint.languages import SCRIPTS
from pipelint.languages.compiled import registrations
from pipelint.project import commit, files
from pipelint.project.settings import FILES, Overrides
from pipelint.project.source import Source, Sources, forget_configurations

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
    suspects = [each.diagnostic for each in found if not each.is_own]
    suspects += _errors(_dependent(edited), inputs.overrides)
    with batches.earlier("check", inputs.paths) as earlier:
        said, fresh = set(earlier.said), []
        places = set(map(_place, own))
        others = [each for each in suspects if _place(each) not in places]
        for each in [*own, *_new(others, changed, inputs.overrides)]:
            if (key := repr((_place(each), each.finding.message))) not in said:
                said.add(key)
                earlier.said.append(key)
                fresh.append(each)
    return fresh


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
        found += [_Found(each.path, each, False) for each in _only_errors(reached, root)]
    return found


def _only_errors(source: Source, root: str) -> list[Diagnostic]:
    return diagnosed(source, [each for each in checking.check(source, False) if each.severity == "error"])


def _errors(paths: Iterable[str], overrides: Overrides) -> list[Diagnostic]:
    if not (present := [os.path.join(os.curdir, path) for path in paths if os.path.lexists(path)]):
        return []
    return Inputs(present, None, None, overrides, quiet=True).results(_only_errors, for_findings=True)


def _dependent(edited: dict[str, str]) -> Iterator[str]:
    """The folders whose settings have changed, and the files that use a name which is no longer defined."""
    settings = {path for path in edited if os.path.basename(path) in FILES}
    matter = {p: blob for p, blob in edited.items() if p in settings or p.endswith(registrations.DEFINING)}
    lost: set[str] = set()
    for path, old in commit.old_texts(matter).items():
        new = files.encode(files.read(path, bool) or "") if os.path.isfile(path) else b""
        if path not in settings:
            lost |= registrations.quoted_names(old) - registrations.quoted_names(new)
        elif path.endswith(FILES[0]) or b"pipelint" in old + new:
            yield os.path.relpath(os.path.dirname(path))
    yield from commit.holding(lost)


def _new(errors: Sequence[Diagnostic], changed: dict[str, str], overrides: Overrides) -> list[Diagnostic]:
    if not errors:
        return []
    paths = list({os.path.join(os.curdir, each.path) for each in errors})
    admitted = {entry.absolute for entry in Inputs(paths, None, None, overrides, quiet=True).entries}
    forget_configurations()
    with files.reading(commit.old_texts(changed)):
        before = set(map(_place, _errors(paths, overrides)))
    return [each for each in errors if _place(each) not in before and os.path.abspath(each.path) in admitted]
