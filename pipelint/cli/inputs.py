"""Running one job on whatever a command was given: a pipeline, standard input, or files and folders."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple, Protocol, TypeVar

from pipelint.cli import console
from pipelint.languages import language_of
from pipelint.llvm.catalog.library import stand_in
from pipelint.model import PipelintError, Release
from pipelint.project import batch, files, progress
from pipelint.project.discovery import Discovery, Entry
from pipelint.project.inventory import Tally, tally
from pipelint.project.projects import Project, Projects
from pipelint.project.settings import Overrides, Settings, parse_releases
from pipelint.project.source import PIPELINE, STDIN, Source, Waiting, alone, may_matter, of_project, scan
from pipelint.project.workspace import Workspace
from pipelint.report.terminal import counted


class About(Protocol):
    @property
    def path(self) -> str: ...


Result = TypeVar("Result", bound=About)
Job = Callable[[Source, str], Sequence[Result]]
"""Takes some texts and the root of their project. For a plain test, it may run in another process."""


_TESTS = (".ll", ".mlir", ".mir", ".test")


class _Visit(NamedTuple):
    results: Sequence[Any] = ()
    releases: frozenset[Release] = frozenset()  # that its commands name
    tally: Tally = Tally()
    trouble: str = ""
    fatal: bool = False
    waits: Waiting | None = None


def overrides_of(releases: str | None, config: str | None, exclude: list[str] | None) -> Overrides:
    patterns = tuple(pattern for value in exclude or () for pattern in value.split(",") if pattern)
    return Overrides(
        () if releases is None else parse_releases(releases), config=config or "", exclude=patterns
    )


def one_release(
    release: str | None, config: str | None = None, exclude: list[str] | None = None
) -> Overrides:
    if release and ".." in release:
        raise PipelintError(
            f"name one release rather than {release}: a range is for `check` and the settings"
        )
    return overrides_of(release, config, exclude)


def settings_here(release: str | None) -> Settings:
    """Those of the current folder, for one release: the newest, where they name a range."""
    settings = Projects(one_release(release)).of_pipeline().settings
    if line := stand_in(settings.releases[-1]):
        console.say("note", line)
    return settings._replace(releases=settings.releases[-1:])


class Inputs:
    def __init__(
        self,
        paths: list[str] | None,
        pipeline: str | None,
        stdin_filename: str | None,
        overrides: Overrides,
        quiet: bool = False,
    ) -> None:
        """With `quiet` it says nothing of its files, as when another run over them follows."""
        self.failed, self._quiet = False, quiet
        self.tally = Tally()
        self._folders = [os.path.abspath(path) for path in paths or [os.curdir] if os.path.isdir(path)]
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
        # A damaged one is to be one error, and not one for each file.
        kept = set() if overrides.every_finding else {e.project.settings.baseline for e in self.entries}
        self.baselines = sorted({baseline.path for baseline in kept if baseline and baseline.counts})

    def _take_stdin(self, name: str, projects: Projects) -> None:
        try:
            self.text = files.read_stream(sys.stdin.buffer) if sys.stdin else ""
        except PipelintError as error:
            raise PipelintError(f"standard input is not read: {error}") from None
        project = projects.of_file(name)
        left_out = name != STDIN and project.leaves_out(os.path.abspath(name))
        self.entries = [] if left_out else [Entry(name, project, named=True)]

    def _discover(self, paths: list[str], projects: Projects) -> None:
        with progress.doing("listing files"):
            discovery = Discovery(paths, projects)
        self.entries = discovery.entries
        for folder, reason in discovery.unlisted:
            self.complain(
                f"{folder} {reason}", fatal=os.path.normpath(folder) in map(os.path.normpath, paths)
            )
        for path in discovery.excluded:
            # A hook hands over excluded files as a matter of course, and never a folder.
            if not self._quiet and (os.path.isdir(path) or console.is_terminal(sys.stderr)):
                console.say("note", f"{path} is left out by the settings")

    @property
    def summary(self) -> str:
        whole, part, none = self.tally
        return f"Judged {counted(sum(self.tally), 'site')}: {whole} whole, {part} in part, {none} not at all."

    def account(self, is_wanted: bool) -> None:
        """Says how much was judged: always where something was not."""
        whole, part, none = self.tally
        if (
            part
            or none
            or (whole and is_wanted and PIPELINE not in [entry.path for entry in self.entries[:1]])
        ):
            rest = " `pipelint sites --partial` lists what is unknown." * bool(part or none)
            console.err(f"{self.summary}{rest}\n")

    def note(self, *releases: Release) -> None:
        for release in releases:
            if release not in self._noted and not self._quiet and (line := stand_in(release)):
                console.say("note", line)
            self._noted.add(release)

    def complain(self, message: str, fatal: bool) -> None:
        if not self._quiet:
            console.say("error" if fatal else "warning", message)
        self.failed |= fatal

    def results(self, job: Job[Result], for_findings: bool = False) -> list[Result]:
        """In the order of the files."""
        found = list(self.stream(job, for_findings))
        order = {entry.path: index for index, entry in enumerate(self.entries)} if found else {}
        return sorted(found, key=lambda result: order.get(result.path, len(order)))

    def stream(self, job: Job[Result], for_findings: bool = False) -> Iterator[Result]:
        """First of the files that stand alone. Trouble with a file takes one line, and the run goes on."""
        if self.text is not None:
            for entry in self.entries:
                yield from self._taken(_guarded(entry, partial(_of_text, job, self.text, entry)))
            return
        waiting: dict[Project, list[tuple[Entry, Waiting | None]]] = {}
        # Source files are mostly only searched, which for a thousand of them is quicker than starting a pool.
        light = sum(not entry.path.endswith(_TESTS) for entry in self.entries) if for_findings else 0
        with closing(batch.run(partial(_visit, job, for_findings), self.entries, light)) as visits:
            shown = console.with_progress(visits, len(self.entries))
            for entry, visit in zip(self.entries, shown, strict=True):
                waiting.setdefault(entry.project, []).append((entry, visit and visit.waits))
                yield from self._taken(visit)
        for project, entries in waiting.items():
            work = partial(self._of_project, job, project, entries)
            yield from self._taken(_guarded(Entry(project.root, project, True), work))

    def _taken(self, visit: _Visit | None) -> Sequence[Any]:
        if visit is None:
            return ()
        if visit.releases:
            self.note(*sorted(visit.releases))
        self.tally = self.tally.plus(visit.tally)
        if visit.trouble:
            self.complain(visit.trouble, visit.fatal)
        return visit.results

    @progress.doing("evaluating the project")
    def _of_project(
        self, job: Job[Result], project: Project, entries: list[tuple[Entry, Waiting | None]]
    ) -> _Visit | None:
        is_whole = any(files.is_within(project.root, folder) for folder in self._folders)
        linked = {os.path.abspath(entry.path): waits for entry, waits in entries if waits}
        # A file that names no tool may still hold the passes that another file gives to one.
        if not linked and (
            is_whole
            or not any(language_of(e.path) or "." not in os.path.basename(e.path) for e, _ in entries)
        ):
            return None
        selected = {os.path.abspath(entry.path): entry for entry, _ in entries}
        seeds = dict.fromkeys(path for path, waits in linked.items() if waits.is_seed)
        tests = [path for path, waits in linked.items() if waits.is_test]
        shown = {path: entry.path for path, entry in selected.items()}
        workspace = Workspace(project.root)
        callers = [path for path, waits in linked.items() if waits.calls_api]
        source = of_project(workspace, project.settings, shown, seeds, tests, is_whole, callers)
        for path, reason in workspace.troubles.items():
            if path in linked:
                # A hook hands over every changed file, and one that is a template is no fault of the commit.
                self.complain(
                    f"{shown[path]} is skipped: {reason}",
                    selected[path].named and "PRE_COMMIT" not in os.environ,
                )
        with progress.doing("judging the sites, and trying their fixes"):
            return _done(job, source, project.root)


def _may_have_comments(source: Source) -> bool:
    return source.settings.reports("unused-suppression") and bool(
        source.analysis or "pipelint:" in source.text
    )


@cache
def _of_clean(sites: int) -> _Visit:
    """Most tests come to this, and a worker sends one value only once for many files."""
    return _Visit(tally=Tally(sites))


def _done(job: Job[Any], source: Source, root: str) -> _Visit | None:
    if not (source.sites or source.sequences or _may_have_comments(source)):
        return _of_clean(source.clean) if source.clean else None
    named = frozenset(release for site in source.sites if (release := site.command.context.release))
    return _Visit(job(source, root), named, tally(source))


def _guarded(entry: Entry, work: Callable[[], _Visit | None]) -> _Visit | None:
    try:
        return work()
    except PipelintError as error:
        return _Visit(trouble=f"{entry.path}: {error}", fatal=True)
    except Exception as error:
        cause = error.__context__
        while cause:  # on its way out of libcst, Ctrl-C sets off other errors
            if not isinstance(cause, Exception):
                raise cause from None
            cause = cause.__context__
        if os.environ.get("PYTHONDEVMODE"):
            raise
        return _Visit(trouble=f"{entry.path}: a fault in pipelint itself: {error!r:.300}", fatal=True)


def _skipped(entry: Entry, error: PipelintError) -> _Visit:
    fatal = entry.named and not isinstance(error, files.Binary)
    return _Visit(trouble=f"{entry.path} is skipped: {error}", fatal=fatal)


@progress.doing("evaluating the text")
def _of_text(job: Job[Any], text: str, entry: Entry) -> _Visit | None:
    root = "" if entry.path in (STDIN, PIPELINE) else entry.project.root
    try:
        source = scan(entry.path, text, entry.project.settings, Workspace(root))
    except PipelintError as error:
        return _skipped(entry, error)
    return _done(job, source, root)


def _visit(job: Job[Any], for_findings: bool, entry: Entry) -> _Visit | None:
    settings, root = entry.project.settings, entry.project.root
    try:
        text = files.read(entry.path, partial(may_matter, entry.path, settings))
    except PipelintError as error:
        return _skipped(entry, error)

    def work() -> _Visit | None:
        assert text is not None
        found = alone(entry.path, text, settings, root, for_findings)
        return _Visit(waits=found) if isinstance(found, Waiting) else _done(job, found, root)

    return None if text is None else _guarded(entry, work)
