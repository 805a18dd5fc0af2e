"""Running one job on whatever a command was given: a pipeline, standard input, or files and folders."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

from pipelint.cli import console, visits
from pipelint.cli.visits import Job, Result, Selection, Visit
from pipelint.findings.inventory import Tally
from pipelint.llvm.catalog.library import Library
from pipelint.model import PipelintError, Release
from pipelint.project import batch, files, progress
from pipelint.project.discovery import Discovery, Entry
from pipelint.project.projects import Project, Projects
from pipelint.project.settings import Overrides, Settings, parse_releases, parse_rules
from pipelint.project.source import PIPELINE, STDIN, Waiting
from pipelint.report.terminal import counted


def overrides_of(releases: str | None, config: str | None, exclude: list[str] | None) -> Overrides:
    patterns = tuple(pattern for value in exclude or () for pattern in value.split(",") if pattern)
    return Overrides(
        () if releases is None else parse_releases(releases), config=config or "", exclude=patterns
    )


def rules_of(values: list[str] | None) -> frozenset[str]:
    return parse_rules(name.strip() for value in values or () for name in value.split(","))


def is_hook(paths: Sequence[str] | None) -> bool:
    """Whether pre-commit has handed over these files."""
    return "PRE_COMMIT" in os.environ and bool(paths and all(map(os.path.isfile, paths)))


def one_release(
    release: str | None, config: str | None = None, exclude: list[str] | None = None
) -> Overrides:
    if release and ".." in release:
        raise PipelintError(
            f"name one release rather than {release}: a range is for `check` and the settings"
        )
    return overrides_of(release, config, exclude)


def _unprobed(release: Release, library: Library) -> str:
    """What to tell the user of a release whose `opt` was not probed."""
    if line := library.stand_in(release):
        return line
    source = library.catalog(release).borrowed.get("flags", "")
    return (
        source
        and f"LLVM {release} is known from its library: the flags of opt itself are taken from {source}"
    )


def settings_here(release: str | None) -> Settings:
    """Those of the current folder, for one release: the newest, where they name a range."""
    settings = Projects(one_release(release)).of_pipeline().settings
    if line := _unprobed(settings.releases[-1], settings.library):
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
        self.paths, self.overrides = paths or [], overrides
        self.failed, self._quiet = False, quiet
        self._tallies: Counter[Tally] = Counter()
        self._folders = [os.path.abspath(path) for path in paths or [os.curdir] if os.path.isdir(path)]
        self.text: str | None = None  # where it comes from no file
        self._noted: set[str] = set()
        projects = Projects(overrides)
        if pipeline is not None:
            if paths or stdin_filename:
                raise PipelintError("give either -p or paths, not both")
            self.text = pipeline
            self.entries = [Entry(PIPELINE, "", projects.of_pipeline(), named=True)]
        elif stdin_filename or STDIN in (paths or ()):
            if paths not in (None, [], [STDIN]):
                raise PipelintError("give either standard input or paths, not both")
            self._take_stdin(stdin_filename or STDIN, projects)
        else:
            self._discover(paths or [os.curdir], projects)
        for settings in dict.fromkeys(entry.project.settings for entry in self.entries):
            self.note(_unprobed(settings.releases[end], settings.library) for end in (0, -1))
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
        self.entries = [] if left_out else [Entry(name, os.path.abspath(name), project, named=True)]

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
    def tally(self) -> Tally:
        return Tally(*map(sum, zip(*self._tallies.elements(), strict=True)))

    @property
    def summary(self) -> str:
        whole, part, none = tally = self.tally
        return f"Judged {counted(sum(tally), 'site')}: {whole} whole, {part} in part, {none} not at all."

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

    def note(self, lines: Iterable[str]) -> None:
        for line in lines:
            if line and line not in self._noted and not self._quiet:
                console.say("note", line)
            self._noted.add(line)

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
                yield from self._taken(visits.of_text(job, self.text, entry))
            return
        waiting: dict[str, Waiting] = {}
        with closing(batch.run(partial(visits.of_file, job, for_findings), self.entries)) as done:
            shown = console.with_progress(done, len(self.entries))
            for entry, visit in zip(self.entries, shown, strict=True):
                if visit and visit.waits is not None:
                    waiting[entry.absolute] = visit.waits
                yield from self._taken(visit)
        by_project: dict[Project, list[Entry]] = {}
        for project, entries in groupby(self.entries, attrgetter("project")):
            by_project.setdefault(project, []).extend(entries)
        for project, selected in by_project.items():
            is_whole = any(files.is_within(project.root, folder) for folder in self._folders)
            for visit in visits.of_project(job, Selection(selected, waiting, is_whole), for_findings):
                yield from self._taken(visit)

    def _taken(self, visit: Visit | None) -> Sequence[Any]:
        if visit is None:
            return ()
        self.note(sorted(visit.stand_ins))
        self._tallies[visit.tally] += 1
        if visit.trouble:
            self.complain(visit.trouble, visit.fatal)
        return visit.results
