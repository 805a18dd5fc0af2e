"""Trying a command before and after its migration on real `opt` binaries.

Two releases differ in their output for reasons of their own. So where the old command on the source and
the new one on the target disagree, both are run on the source, where only the rewrite can be the cause.
"""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from pipelint.binaries.binary import Opt, Run, execute, sample
from pipelint.binaries.harmless import Unverifiable, arguments
from pipelint.binaries.respelling import respelt
from pipelint.judge.registry import errors
from pipelint.llvm.catalog.library import RELEASES, Library
from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.command.reading import read
from pipelint.model import Command, PipelintError, Release
from pipelint.project.files import encode
from pipelint.project.source import Source

_SAMPLES = ("unoptimized", "memory")
_HEADING = re.compile(
    r"; ModuleID = |source_filename = |Printing analysis |Pass::print not implemented |\s*$"
)
_QUOTED = 120  # characters of a line of output


class Differs(Exception):
    """The message says what the binaries showed against a rewrite."""


class Binaries:
    """What runs one side of a migration: the `opt` that the user named, or else those on PATH."""

    def __init__(self, flag: str, named: Opt | None = None, plugins: Sequence[str] = ()) -> None:
        self._flag, self.plugins = flag, plugins
        self._found: dict[Release, Opt | None] = {named.release: named} if named else {}

    def get(self, release: Release) -> Opt | None:
        if release not in self._found:
            present = (Opt(name) for name in (f"opt-{release}", "opt") if shutil.which(name))
            self._found[release] = next((opt for opt in present if _is_of(opt, release)), None)
        return self._found[release]

    def require(self, release: Release) -> None:
        if self.get(release) is None:
            advice = f"put opt-{release} on PATH, or name it with {self._flag}-opt"
            raise PipelintError(f"--verify needs the opt of LLVM {release}: {advice}")

    def side(self, command: Command, release: Release, library: Library) -> _Side:
        opt, catalog = self.get(release), library.catalog(release)
        if opt is None:
            raise Unverifiable(f"opt-{release} is not on PATH")
        words = arguments(read(command, catalog, library), self.plugins, f"{self._flag}-plugin")
        return _Side(opt, catalog, words)


def _is_of(opt: Opt, release: Release) -> bool:
    try:
        return opt.release == release
    except PipelintError:
        return False


class _Side(NamedTuple):
    opt: Opt
    catalog: Catalog
    words: Sequence[str]

    @property
    def title(self) -> str:
        return f"opt {self.opt.release}"

    def run(self, module: bytes) -> Run:
        done = execute(self.opt.path, ["-S", *self.words], module)
        return done._replace(err=done.err.replace(encode(self.opt.name), b"opt"))


class Verification(NamedTuple):
    sources: Binaries
    targets: Binaries
    origin: Release | None
    progress: Callable[[str, str], object]  # takes a path, and what came of one of its commands

    def objection(self, source: Source, before: Command, after: Command, path: str) -> str | None:
        """With `source` bound, this is the engine's `Verifier`."""
        try:
            self.progress(path, self._evidence(source, before, after, path))
        except Unverifiable as error:
            self.progress(path, "kept back, since it cannot be verified")
            return f"its rewrite cannot be verified: {error}"
        except Differs as error:
            self.progress(path, "kept back, since it differs")
            return f"its rewrite differs: {error}"
        return None

    def _evidence(self, source: Source, before: Command, after: Command, path: str) -> str:
        if before.tool.is_mlir:
            raise Unverifiable("only opt is run, and this is a pipeline of MLIR")
        old = self.sources.side(before, self._origin(source, before), source.settings.library)
        new = self.targets.side(after, source.settings.releases[-1], source.settings.library)
        bridge = _bridge(old, new, self.sources.plugins)
        if before.context.input:
            module = encode(source.text_of(path).removeprefix("\ufeff"))
            return f"{_compare(old, new, bridge, module)} (on the test's input)"
        outcomes = [_compare(old, new, bridge, sample(name)) for name in _SAMPLES]
        weakest = next((outcome for outcome in outcomes if outcome != _same(old, new)), outcomes[0])
        idle = not any(_has_effect(old, sample(name)) for name in _SAMPLES)
        return f"{weakest} (on samples{', in which it finds nothing to do' * idle})"

    def _origin(self, source: Source, command: Command) -> Release:
        """With none named, the newest release at hand that takes the command."""
        if named := command.context.release or self.origin:
            return named
        settings = source.settings
        for release in reversed(RELEASES):
            takes = release <= settings.releases[-1] and not errors(command, release, settings.library)
            if takes and self.sources.get(release):
                return release
        raise Unverifiable("no opt on PATH takes the old command: name one with --from-opt")


def _bridge(old: _Side, new: _Side, plugins: Sequence[str]) -> _Side:
    """The new command for the old binary."""
    words = respelt([word for word in new.words if not _loads(word)], old.catalog, new.catalog)
    loading = dict.fromkeys(word.partition("=")[0] for word in new.words if _loads(word))
    words = [f"{flag}={plugin}" for flag in loading for plugin in plugins] + words
    # Early releases give `-passes` no alias analyses, where flags had some and the target has its default.
    converted = _has(words, "passes") and not _has(old.words, "passes") and not _has(words, "aa-pipeline")
    habits = old.catalog.habits
    if converted and new.catalog.habits.default_alias_analyses and not habits.default_alias_analyses:
        words.append(f"-aa-pipeline={'default' if habits.default_aa_pipeline else 'basic-aa'}")
    return old._replace(words=words)


def _loads(word: str) -> bool:
    return word.startswith(("-load=", "-load-pass-plugin="))


def _has(words: Sequence[str], name: str) -> bool:
    return any(word.startswith(f"-{name}=") for word in words)


def _same(old: _Side, new: _Side) -> str:
    return f"same output from {' and '.join(dict.fromkeys([old.title, new.title]))}"


def _compare(old: _Side, new: _Side, bridge: _Side, module: bytes) -> str:
    first = old.run(module)
    if first.code:
        raise Unverifiable(f"{old.title} fails on the old command: {_complaint(first)}")
    second = new.run(module)
    if second.code and new._replace(words=()).run(module).code:
        # The syntax of the IR has moved on, and bitcode is upgraded as it is read.
        module = execute(old.opt.path, ["-f", "-disable-verify"], module).out
        if (trial := new._replace(words=()).run(module)).code:
            raise Unverifiable(f"{new.title} does not read the input: {_complaint(trial)}")
        first, second = old.run(module), new.run(module)
    if second.code:
        raise Differs(f"{new.title} fails on the new command: {_complaint(second)}")
    report = "-analyze" in old.words
    difference = _difference(first, second, report)
    if not difference:
        return _same(old, new)
    if _difference(first, old.run(module), report):
        raise Unverifiable("the old command's output varies from run to run")
    if old.opt.path == new.opt.path:
        raise Differs(f"on {old.title}, {difference}")
    if not report and not _difference(_reprinted(first, new), _reprinted(second, new), report):
        return _same(old, new)
    if bridge.words == old.words:
        return f"only names change, and {new.title} runs it"
    third = bridge.run(module)
    if third.code:
        raise Unverifiable(
            f"the two releases give different output, and {old.title} does not run the new command "
            f"({_complaint(third)})"
        )
    if difference := _difference(first, third, report):
        raise Differs(f"on {old.title}, {difference}")
    return f"same output from both commands on {old.title}, and {new.title} runs the new one"


def _has_effect(side: _Side, module: bytes) -> bool:
    return side.run(module) != side._replace(words=()).run(module)


def _reprinted(run: Run, side: _Side) -> Run:
    """The module as another release prints it. What is no module stays as it is."""
    done = side._replace(words=()).run(run.out)
    return run if done.code else run._replace(out=done.out)


def _difference(old: Run, new: Run, report: bool) -> str:
    """Modules must be the same. Messages and reports may gain lines, since printer passes add headings."""
    if not report:
        for was, now in zip_longest(_lines(old.out), _lines(new.out), fillvalue="the end"):
            if was != now:
                at = next(i for i, (a, b) in enumerate(zip_longest(was, now)) if a != b)
                cut = max(at - _QUOTED // 2, 0)
                was, now = ("..." * bool(cut) + _quoted(line[cut:]) for line in (was, now))
                return f"the old command gives `{was}` where the new one gives `{now}`"
    printed = iter(_lines(new.err + new.out if report else new.err))
    lost = next((line for line in _lines(old.out if report else old.err) if line not in printed), None)
    return "" if lost is None else f"the old command prints `{_quoted(lost)}`, and the new one does not there"


def _lines(output: bytes) -> list[str]:
    return [line for line in output.decode(errors="replace").splitlines() if not _HEADING.match(line)]


def _quoted(line: str) -> str:
    return " ".join(line.split())[:_QUOTED]


def _complaint(run: Run) -> str:
    return _quoted(next(iter(_lines(run.err)), f"exit status {run.code}"))
