"""What a job comes to on one text, on one file, or on the files of a project that hang together.

Nothing here prints, and trouble is part of the result, since any of it may run in another process.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, Protocol, TypeVar

from pipelint.findings.inventory import Tally, tally
from pipelint.judge.registry import stand_in
from pipelint.languages import COMPILED, language_of
from pipelint.model import PipelintError
from pipelint.project import batch, files, progress, source
from pipelint.project.discovery import Entry
from pipelint.project.source import PIPELINE, STDIN, Source, Waiting
from pipelint.project.workspace import Workspace


class About(Protocol):
    @property
    def path(self) -> str: ...


Result = TypeVar("Result", bound=About)
Job = Callable[[Source, str], Sequence[Result]]
"""Takes some texts and the root of their project. It may run in another process."""


class Visit(NamedTuple):
    results: Sequence[Any] = ()
    stand_ins: frozenset[str] = frozenset()  # what to say of the releases that judged it and have no catalog
    tally: Tally = Tally()
    trouble: str = ""
    fatal: bool = False
    waits: Waiting | None = None


class Selection(NamedTuple):
    """The files of one project that the user asked for."""

    entries: Sequence[Entry]
    waiting: Mapping[str, Waiting]  # by their absolute paths; those of other projects may be among them
    is_whole: bool

    @property
    def linked(self) -> dict[str, Waiting]:
        return {e.absolute: self.waiting[e.absolute] for e in self.entries if e.absolute in self.waiting}


@progress.doing("evaluating the text")
def of_text(job: Job[Any], text: str, entry: Entry) -> Visit | None:
    root = "" if entry.path in (STDIN, PIPELINE) else entry.project.root
    try:
        try:
            found = source.scan(
                entry.path, text, entry.project.settings, Workspace(root, entry.project.settings.tree)
            )
        except PipelintError as error:
            return _skipped(entry, error)
        return _done(job, found, root)
    except Exception as error:
        return _failed(entry.path, error)


def of_file(job: Job[Any], for_findings: bool, entry: Entry) -> Visit | None:
    path, absolute, (root, settings), _ = entry
    try:
        text = files.read(path, partial(source.may_matter, path))
    except PipelintError as error:
        return _skipped(entry, error)
    if text is None:
        return None
    try:
        found = source.alone(path, absolute, text, settings, root, for_findings)
        return Visit(waits=found) if isinstance(found, Waiting) else _done(job, found, root)
    except Exception as error:
        return _failed(path, error)


@progress.doing("evaluating the project")
def of_project(job: Job[Any], selection: Selection, for_findings: bool) -> list[Visit | None]:
    # A file that names no tool may still hold the passes that another file gives to one.
    paths = (entry.path for entry in selection.entries)
    if not selection.linked and (
        selection.is_whole or not any(language_of(p) or "." not in os.path.basename(p) for p in paths)
    ):
        return []
    if for_findings and selection.is_whole and (halves := _halves(selection)):
        return [visit for half in batch.both(partial(_together, job), *halves) for visit in half]
    return _together(job, selection)


def _halves(selection: Selection) -> tuple[Selection, Selection] | None:
    """The other files and the compiled code, if each has work and no file is a part of both."""
    linked = selection.linked
    code = [
        p
        for p, w in linked.items()
        if language_of(p) in COMPILED and (w.is_seed or w.calls_api or not w.is_test)
    ]
    if not 0 < len(code) < len(linked) or any(linked[path].is_test for path in code):
        return None
    other_work = linked.keys() - code
    others, compiled = list[Entry](), list[Entry]()
    for entry in selection.entries:
        is_code = language_of(entry.path) in COMPILED and entry.absolute not in other_work
        (compiled if is_code else others).append(entry)
    return selection._replace(entries=others), selection._replace(entries=compiled)


def _together(job: Job[Any], selection: Selection) -> list[Visit | None]:
    linked, (root, settings) = selection.linked, selection.entries[0].project
    selected = {entry.absolute: entry for entry in selection.entries}
    shown = {path: entry.path for path, entry in selected.items()}
    workspace, visits = Workspace(root, settings.tree), list[Visit | None]()
    try:
        found = source.of_project(workspace, settings, shown, linked, selection.is_whole)
        for path, reason in workspace.troubles.items():
            if any(linked.get(path, ())):
                # A hook hands over every changed file, and one that is a template is no fault of the commit.
                is_fatal = selected[path].named and "PRE_COMMIT" not in os.environ
                visits.append(Visit(trouble=f"{shown[path]} is skipped: {reason}", fatal=is_fatal))
        with progress.doing("judging the sites, and trying their fixes"):
            return [*visits, _done(job, found, root)]
    except Exception as error:
        return [*visits, _failed(root, error)]


@cache
def _of_clean(sites: int) -> Visit:
    """Most tests come to this, and a worker sends one value only once for many files."""
    return Visit(tally=Tally(sites))


def _done(job: Job[Any], found: Source, root: str) -> Visit | None:
    has_comments = "pipelint:" in found.text and found.settings.reports("unused-suppression")
    if not (found.sites or found.analysis or found.suspected or has_comments):
        return _of_clean(found.clean) if found.clean else None
    settings = found.settings
    tools = {(site.command.tool, site.command.context.release) for site in found.sites}
    judging = ((tool, each) for tool, named in tools for each in ([named] if named else settings.releases))
    stand_ins = frozenset(stand_in(tool, release, settings.library) for tool, release in judging)
    return Visit(job(found, root), stand_ins, tally(found))


def _skipped(entry: Entry, error: PipelintError) -> Visit:
    fatal = entry.named and not isinstance(error, files.Binary)
    return Visit(trouble=f"{entry.path} is skipped: {error}", fatal=fatal)


def _failed(path: str, error: Exception) -> Visit:
    if isinstance(error, PipelintError):
        return Visit(trouble=f"{path}: {error}", fatal=True)
    if os.environ.get("PYTHONDEVMODE"):
        raise error
    return Visit(trouble=f"{path}: a fault in pipelint itself: {error!r:.300}", fatal=True)
