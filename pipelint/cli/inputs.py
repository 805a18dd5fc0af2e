"""Running one job on whatever a command was given: a pipeline, standard input, or files and folders."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple, TypeVar

from pipelint import hosts
from pipelint.cli import console
from pipelint.llvm.catalog.library import stand_in
from pipelint.model import PipelintError, Release
from pipelint.project import batch, files
from pipelint.project.discovery import Discovery, Entry
from pipelint.project.projects import Projects
from pipelint.project.settings import Overrides, Settings
from pipelint.project.source import PIPELINE, STDIN, Source, scan

Result = TypeVar("Result")
Job = Callable[[Source, str], Result | None]
"""Takes a text and the root of its project. For files, it may run in another process."""


class _Visit(NamedTuple):
    result: Any = None
    releases: frozenset[Release] = frozenset()  # that its commands name
    trouble: str = ""
    fatal: bool = False


def one_release(release: str | None) -> Overrides:
    if release and ".." in release:
        raise PipelintError(
            f"name one release rather than {release}: a range is for `check` and the settings"
        )
    return Overrides(() if release is None else (Release.parse(release),))


def settings_here(release: str | None) -> Settings:
    """Those of the current folder, for one release: the newest, where they name a range."""
    settings = Projects(one_release(release)).of_pipeline().settings
    if line := stand_in(settings.releases[-1]):
        console.say("note", line)
    return settings._replace(releases=settings.releases[-1:])


class Inputs:
    def __init__(
        self, paths: list[str] | None, pipeline: str | None, stdin_filename: str | None, overrides: Overrides
    ) -> None:
        self.failed = False
        self.text: str | None = None  # where it comes from no file
        self._noted: set[Release] = set()
        projects = Projects(overrides)
        if pipeline is not None:
            if paths or stdin_filename:
                raise PipelintError("give either -p or paths, not both")
            self.text = pipeline
            self.entries = [Entry(PIPELINE, projects.of_pipeline(), named=True)]
        elif stdin_filename or STDIN in (paths or ()):
            if paths not in (None, [], [STDIN]):
                raise PipelintError("give either standard input or paths, not both")
            self._take_stdin(stdin_filename or STDIN, projects)
        else:
            self._discover(paths or [os.curdir], projects)
        for releases in dict.fromkeys(entry.project.settings.releases for entry in self.entries):
            self.note(*releases)
        self.note(*overrides.releases)

    def _take_stdin(self, name: str, projects: Projects) -> None:
        try:
            self.text = files.read_stream(sys.stdin.buffer) if sys.stdin else ""
        except PipelintError as error:
            raise PipelintError(f"standard input is not read: {error}") from None
        project = projects.of_file(name)
        left_out = name != STDIN and project.leaves_out(os.path.abspath(name))
        self.entries = [] if left_out else [Entry(name, project, named=True)]

    def _discover(self, paths: list[str], projects: Projects) -> None:
        discovery = Discovery(paths, projects)
        self.entries = discovery.entries
        for folder, reason in discovery.unlisted:
            self._complain(
                f"{folder} {reason}", fatal=os.path.normpath(folder) in map(os.path.normpath, paths)
            )
        for path in discovery.excluded:
            # A hook hands over excluded files as a matter of course, and never a folder.
            if os.path.isdir(path) or console.is_terminal(sys.stderr):
                console.say("note", f"{path} is left out by the settings")

    def note(self, *releases: Release) -> None:
        for release in releases:
            if release not in self._noted and (line := stand_in(release)):
                console.say("note", line)
            self._noted.add(release)

    def _complain(self, message: str, fatal: bool) -> None:
        console.say("error" if fatal else "warning", message)
        self.failed |= fatal

    def results(self, job: Job[Result], for_findings: bool = False) -> Iterator[Result]:
        """One for each text that holds a command. Trouble with a file takes one line, and the run goes on."""
        with closing(batch.run(partial(_visit, job, for_findings, self.text), self.entries)) as visits:
            for visit in console.with_progress(visits, len(self.entries)):
                if visit is None:
                    continue
                self.note(*sorted(visit.releases))
                if visit.trouble:
                    self._complain(visit.trouble, visit.fatal)
                if visit.result is not None:
                    yield visit.result


def _visit(job: Job[object], for_findings: bool, text: str | None, entry: Entry) -> _Visit | None:
    settings = entry.project.settings
    try:
        try:
            if text is None:
                text = files.read(entry.path, lambda data: hosts.may_hold_sites(data, settings.wrappers))
            source = None if text is None else scan(entry.path, text, settings, for_findings)
        except PipelintError as error:
            fatal = entry.named and not isinstance(error, files.Binary)
            return _Visit(trouble=f"{entry.path} is skipped: {error}", fatal=fatal)
        if source is None or not source.sites:
            return None
        named = frozenset(release for site in source.sites if (release := site.command.context.release))
        result = job(source, entry.project.root)
        return _Visit(result, named) if result or named else None
    except PipelintError as error:
        return _Visit(trouble=f"{entry.path}: {error}", fatal=True)
    except Exception as error:
        if os.environ.get("PYTHONDEVMODE"):
            raise
        return _Visit(trouble=f"{entry.path}: a fault in pipelint itself: {error!r}", fatal=True)
