"""Which files of a project are evaluated, and the sites that come of it."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple, cast

from pipelint import languages
from pipelint.flow import programs
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.protocols import Loader
from pipelint.model import FILE_SPACE, PipelintError, Site, Span, Unknown
from pipelint.project import links, progress
from pipelint.project.answers import Answers
from pipelint.project.external_writes import CommandLines, with_setters
from pipelint.project.links import Links
from pipelint.project.workspace import Workspace
from pipelint.sites import variants
from pipelint.sites.callers import Interest
from pipelint.sites.collector import Collector
from pipelint.sites.starting import Scripts

_ROUNDS = 4  # each goes from the functions that run a tool to those that call them


class Outdated(Exception):
    """An earlier evaluation will not do for the latest texts."""


class Unit(NamedTuple):
    """Files that one evaluator runs, since they share what they import."""

    entries: dict[tuple[str, str], bool]  # each with its language, and whether it led to a site
    evaluator: Evaluator
    collector: Collector
    answers: Answers

    @property
    def numbers(self) -> set[int]:
        return {span.start // FILE_SPACE for span in self.evaluator.uses.files}


class Analysis(Scripts):
    def __init__(self, workspace: Workspace, wrappers: tuple[str, ...], units: Sequence[Unit] = ()) -> None:
        self.workspace, self.wrappers, self.units = workspace, wrappers, list(units)
        self._scripts: dict[str, Unit | None] = {}  # None while it runs
        self._open: dict[str, bool] = {}  # whether a file has a site that whoever starts it may fill in
        self.links = Links(workspace, wrappers)
        self.is_partial = False  # more files lead to the sites than were evaluated
        self.earlier: Mapping[Hashable, Unit] = {}  # the units that may be taken over, by what they ran
        self.runs: dict[Hashable, Unit] = {}

    @cached_property
    def sites(self) -> list[Site]:
        found = [entry for unit in self.units for entry in unit.collector.found]
        escaped = {span for unit in self.units for span in unit.evaluator.uses.escaped}
        return with_setters(self.workspace, variants.settled(found, escaped))

    def unit(
        self,
        entries: Iterable[tuple[str, str]],
        wanted: Mapping[str, Interest] | None = None,
        closed: bool = False,
        only_at: Sequence[int] | None = None,
        may_be_set: Mapping[str, Unknown] | None = None,
    ) -> Unit:
        answers = Answers((self, self.workspace))
        collector = Collector(self.wrappers, wanted, cast(Scripts, answers))
        collector.only_at = only_at
        unit = Unit({}, programs.new_evaluator(cast(Loader, answers), collector), collector, answers)
        unit.evaluator.uses.closed, unit.evaluator.may_be_set = closed, may_be_set or {}
        for path, language in entries:
            self._enter(unit, path, language)
        return unit

    def kept(self, key: Hashable, run: Callable[[], Unit]) -> Unit:
        """The unit of the analysis before this one, if running it again would give the same."""
        unit, sources = self.earlier.get(key), (self, self.workspace)
        is_trial = self.workspace.is_trial
        if unit and (is_trial or not unit.answers.is_claimed) and unit.answers.hold_for(sources):
            unit.answers.sources = sources
            self._note_troubles(unit.evaluator)
        elif is_trial:
            raise Outdated
        else:
            unit = run()
        self.runs[key] = unit
        return unit

    def claim(self, unit: Unit) -> None:
        """For a fix, which runs more code in it. Another analysis may have shared it so far."""
        unit.answers.sources, unit.answers.is_claimed = (self, self.workspace), True

    def _enter(self, unit: Unit, path: str, language: str) -> None:
        before = len(unit.collector.found)
        unit.answers.module(path, language)
        self.run(unit.evaluator, path, language)
        unit.entries[path, language] = (
            unit.entries.get((path, language)) or len(unit.collector.found) > before
        )

    def script(self, path: str) -> Unit | None:
        if path not in self._scripts:
            self._scripts[path] = None
            entry = path, self.workspace.language(path) or languages.PLAIN
            self._scripts[path] = self.kept(entry, partial(self.unit, [entry]))
        return self._scripts[path]

    def has_sites(self, module: Span) -> bool:
        unit = self.script(path := self.workspace.path_at(module.start))
        return bool(unit.collector.found) if unit else self.links.is_seed(path)

    def has_open_sites(self, module: Span) -> bool:
        return self.is_worth_starting(self.workspace.path_at(module.start))

    def is_worth_starting(self, path: str) -> bool:
        if not self.links.leads(path):
            return False
        if path not in self._open:
            if not (unit := self.script(path)):
                return True
            self._open[path] = any(found.is_open for found in unit.collector.found)
        return self._open[path]

    def add_code(self, language: str, seeds: Sequence[str]) -> None:
        """A script may start one of these files, which then need not run again to tell if that matters."""
        self.units.append(unit := self.kept((language, *seeds), partial(self._code, language, seeds)))
        starts = {found.site.route[0].start for found in unit.collector.found if found.is_open}
        paths = set(map(self.workspace.path_at, starts))
        self._open |= {path: path in paths for path in seeds}

    def leads(self, module: Span) -> bool:
        return self.links.leads(self.workspace.path_at(module.start))

    def leads_on(self, script: str) -> bool:
        return self.links.leads_on(script)

    def run(self, evaluator: Evaluator, path: str, language: str) -> None:
        with progress.doing(f"evaluating {path.removeprefix(self.workspace.root + os.sep)}"):
            if module := self.workspace.module(path, language):
                try:
                    programs.run(evaluator, module)
                except PipelintError as error:
                    evaluator.troubles[module.span] = str(error)
                except RecursionError:
                    evaluator.troubles[module.span] = "it is nested too deep"
        self._note_troubles(evaluator)

    def _note_troubles(self, evaluator: Evaluator) -> None:
        self.workspace.troubles |= {
            self.workspace.path_at(span.start): reason for span, reason in evaluator.troubles.items()
        }

    def edited(self, texts: Mapping[str, str], only_at: Sequence[int] | None = None) -> Analysis:
        """The same files evaluated again, as far as they read these texts.

        `only_at` has, in order, where the routes of the sites that are of interest now lie.
        """
        numbers = {self.workspace.base(path) // FILE_SPACE for path in texts}
        after = Analysis(self.workspace.changed(texts), self.wrappers)
        after.links, after._scripts, after._open = self.links, dict(self._scripts), dict(self._open)
        for unit in (unit for unit in self.units if unit.collector.found):
            fruitful = [entry for entry, has_sites in unit.entries.items() if has_sites]
            wanted, may_be_set = unit.collector.callers.wanted, unit.evaluator.may_be_set
            after.units.append(
                after.unit(fruitful, wanted, only_at=only_at, may_be_set=may_be_set)
                if numbers & unit.numbers
                else unit
            )
        return after

    def add_scripts(self, paths: Sequence[str]) -> None:
        """A listfile that only leads to sites is not run by itself once an outer one has run all of it."""
        covered: set[str] = set()
        units = {}
        for path in sorted(paths, key=lambda path: path.count(os.sep)):
            if path in covered and not self.links.is_seed(path):
                continue
            units[path] = unit = self.script(path)
            language = self.workspace.language(path)
            if unit and languages.record(language).runs_includes and not unit.evaluator.work.has_run_out:
                inner = (self.workspace.path_at(span.start) for span in unit.evaluator.uses.files)
                covered.update(path for path in inner if self.workspace.language(path) == language)
        self.units[:0] = filter(None, map(units.get, paths))

    def allow_for_command_lines(self) -> None:
        """Runs a file again if it reads a variable that some command sets which was not followed."""
        lines = None
        for number, unit in enumerate(self.units):
            forms = (
                languages.record(language).set_by_command
                for (_, language), has_sites in unit.entries.items()
                if has_sites
            )
            if not (form := next(filter(None, forms), "")):
                continue
            lines = lines or CommandLines(
                self.workspace,
                [one.site for unit in self.units for one in unit.collector.found if one.processes],
            )
            if read := lines.read_by("\n".join(map(self.workspace.text_at, unit.evaluator.uses.files))):
                own = {form.format(name): unknown for name, unknown in read.items()}
                run = partial(self.unit, unit.entries, may_be_set=own)
                self.units[number] = again = self.kept((*unit.entries, *own.items()), run)
                self._scripts |= {path: again for path, _ in unit.entries}

    def _code(self, language: str, seeds: Sequence[str]) -> Unit:
        """Functions that hand their parameters to a tool make their callers matter, and so on outwards."""
        unit = self.unit([(path, language) for path in seeds])
        callers, seen = unit.collector.callers, dict[str, object]()
        for _ in range(_ROUNDS):
            names = callers.pending()
            wanted = tuple((name, names[name], frozenset(callers.homes[name])) for name in names)
            users = unit.answers.mentioning(language, wanted) if wanted else []
            callers.want(names)
            for path in users:
                if seen.get(path) != (used := callers.interests_in(self.workspace.facts(path).code)):
                    seen[path] = used
                    self._enter(unit, path, language)
        return unit

    def mentioning(self, language: str, wanted: Sequence[links.Wanted]) -> list[str]:
        users = links.mentioning(self.workspace, language, wanted)
        self.is_partial |= len(users) > links.MOST_CALLERS
        return users[: links.MOST_CALLERS]


def analyse(
    workspace: Workspace,
    wrappers: tuple[str, ...],
    selected: Collection[str],
    seeds: Collection[str],
    tests: Sequence[str],
    is_whole: bool,
) -> Analysis:
    """`seeds` and `tests` are among the `selected` files, which with `is_whole` are all of the project."""
    analysis = Analysis(workspace, wrappers)
    if workspace.runs is not None:
        analysis.earlier, workspace.runs = workspace.runs, analysis.runs
    by_language: dict[str | None, list[str]] = {}
    for path in seeds if is_whole else selected:
        by_language.setdefault(workspace.language(path), []).append(path)
    scripts = [path for language in languages.SCRIPTS for path in by_language.get(language, ())]
    code = [path for language in languages.PROGRAMS for path in by_language.get(language, ())]
    scripts += [path for path in code if path in seeds and workspace.may_be_started(path)]
    for language in languages.PROGRAMS:
        own = by_language.get(language, [])
        if found := own if is_whole or not own else analysis.links.code(language, own):
            analysis.add_code(language, found)
    analysis.add_scripts(analysis.links.scripts(sorted(scripts), is_whole, analysis.is_worth_starting))
    if paths := analysis.links.tests(tests, () if is_whole else selected):
        entries = tuple((path, languages.TESTS) for path in paths)
        analysis.units.append(analysis.kept(entries, partial(analysis.unit, entries)))
    analysis.allow_for_command_lines()
    analysis.earlier = {}  # or each analysis would hold on to all before it
    return analysis
