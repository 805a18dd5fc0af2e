"""Trying a command before and after its migration on real `opt`, `llc` or `mlir-opt` binaries.

Two releases differ in their output for reasons of their own. So where the old command on the source and
the new one on the target disagree, both are run on the source, where only the rewrite can be the cause.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from pipelint.binaries.binary import Opt, Run
from pipelint.binaries.harmless import Unverifiable
from pipelint.binaries.mlir import is_mlir_tool
from pipelint.binaries.mlir.side import MlirSide
from pipelint.binaries.opt_side import LlcSide, OptSide
from pipelint.binaries.side import Side, loads
from pipelint.judge.registry import errors
from pipelint.llvm.catalog.library import RELEASES, Library
from pipelint.model import Command, PipelintError, Release, Tool
from pipelint.project.files import encode
from pipelint.project.source import Source

_HEADING = re.compile(
    r"; ModuleID = |source_filename = |Printing analysis |Pass::print not implemented |\s*$"
)
_QUOTED = 120  # characters of a line of output


class Differs(Exception):
    """The message says what the binaries showed against a rewrite."""


class Binaries:
    """What runs one side of a migration: the program that the user named, one beside it, or one on PATH."""

    def __init__(self, flag: str, named: Opt | None = None, plugins: Sequence[str] = ()) -> None:
        self._flag, self.plugins, self._named = flag, plugins, named
        self._found: dict[tuple[str, Release], Opt | None] = {}
        if named:
            self._found[_program_of(named), named.release] = named

    def get(self, release: Release, program: str = OptSide.PROGRAM) -> Opt | None:
        if (program, release) not in self._found:
            folders = [os.path.dirname(os.path.realpath(self._named.path))] if self._named else []
            names = [*(os.path.join(folder, program) for folder in folders), f"{program}-{release}", program]
            present = (Opt(name) for name in names if shutil.which(name))
            self._found[program, release] = next((opt for opt in present if _is_of(opt, release)), None)
        return self._found[program, release]

    def require(self, release: Release) -> None:
        if not any(self.get(release, kind.PROGRAM) for kind in (OptSide, MlirSide, LlcSide)):
            advice = (
                f"put opt-{release} on PATH (mlir-opt-{release} for MLIR), or name it with {self._flag}-opt"
            )
            raise PipelintError(f"--verify needs the opt of LLVM {release}: {advice}")

    def opt(self, release: Release) -> Opt:
        if (found := self.get(release)) is None:
            raise Unverifiable(f"opt-{release} is not on PATH")
        return found

    def side(self, command: Command, release: Release, library: Library) -> Side:
        if command.tool is Tool.MLIR_RUNNER:
            raise Unverifiable("it starts a program that takes no passes")
        kind = _kind(command)
        binary = self.get(release, kind.PROGRAM)
        if binary is None:
            raise Unverifiable(f"{kind.PROGRAM}-{release} is not on PATH")
        side = kind(binary, command, library)
        return side.given(side.arguments(self.plugins, f"{self._flag}-plugin"))


def _kind(command: Command) -> type[OptSide | LlcSide | MlirSide]:
    return MlirSide if command.tool.is_mlir else LlcSide if command.tool is Tool.LLC else OptSide


def _program_of(binary: Opt) -> str:
    if is_mlir_tool(binary.path):
        return MlirSide.PROGRAM
    return LlcSide.PROGRAM if "llvm system compiler" in binary.run("-help").log else OptSide.PROGRAM


def _is_of(opt: Opt, release: Release) -> bool:
    try:
        return opt.release == release
    except PipelintError:
        return False


class Verification(NamedTuple):
    sources: Binaries
    targets: Binaries
    origin: Release | None
    progress: Callable[[str, str], object]  # takes a path, and what came of one of its commands
    allow_untried: bool = False

    def objection(
        self, source: Source, untried: set[str], before: Command, after: Command, path: str
    ) -> str | None:
        """With the first two bound, this is the engine's `Verifier`. `untried` gains files let through."""
        try:
            self.progress(path, self._evidence(source, before, after, path))
        except Unverifiable as error:
            if self.allow_untried:
                self.progress(path, f"allowed, though it was not tried: {error}")
                untried.add(path)
                return None
            self.progress(path, "kept back, since it cannot be verified")
            return f"its rewrite cannot be verified: {error}"
        except Differs as error:
            self.progress(path, "kept back, since it differs")
            return f"its rewrite differs: {error}"
        return None

    def lacks_old_build(self, command: Command) -> bool:
        """Whether it loads a plugin of which only the new build is given."""
        return bool(self.targets.plugins) and not self.sources.plugins and any(map(loads, command.words[1:]))

    def _evidence(self, source: Source, before: Command, after: Command, path: str) -> str:
        new = self.targets.side(after, source.settings.releases[-1], source.settings.library)
        text = encode(source.text_of(path).removeprefix("\ufeff")) if before.context.input else None
        if self.lacks_old_build(before):
            return _alone(new, [new.test_input(text)] if text else list(map(new.sample, new.SAMPLES)))
        old = self.sources.side(before, self.origin_of(source, before), source.settings.library)
        bridge = old.bridge(new, self.sources.plugins)
        if text is not None:
            module = old.test_input(text)
            return f"{_compare(old, new, bridge, module, module)} (on the test's input{_without(old)})"
        # A lowering is written for some kind of program, and may refuse a sample of another.
        samples = {name: old.sample(name) for name in old.SAMPLES}
        taken = [name for name, module in samples.items() if not old.run(module).code] or old.SAMPLES
        outcomes = [_compare(old, new, bridge, samples[name], new.sample(name)) for name in taken]
        weakest = next((outcome for outcome in outcomes if outcome != _same(old, new)), outcomes[0])
        idle = not any(_has_effect(old, samples[name]) for name in taken)
        return f"{weakest} (on samples{', in which it finds nothing to do' * idle}{_without(old)})"

    def origin_of(self, source: Source, command: Command) -> Release:
        """With none named, the newest release at hand that takes the command."""
        if named := command.context.release or self.origin or source.settings.origin:
            return named
        settings, program = source.settings, _kind(command).PROGRAM
        for release in reversed(RELEASES):
            takes = release <= settings.releases[-1] and not errors(command, release, settings.library)
            if takes and self.sources.get(release, program):
                return release
        raise Unverifiable(f"no {program} on PATH takes the old command: name one with --from-opt")


def _without(side: Side) -> str:
    """The flags that have no part in the comparison, but for those that only place the output."""
    given = {word.lstrip("-").partition("=")[0] for word in side.words}
    flags = (word.lstrip("-").partition("=")[0] for word in side.command.words[1:] if word.startswith("-"))
    left = dict.fromkeys(
        f"-{flag}" for flag in flags if flag not in (*given, "", "o", "f", "S", "disable-output")
    )
    return f", without {' '.join(left)}" if left and side.command.tool is Tool.OPT else ""


def _same(old: Side, new: Side) -> str:
    return f"same output from {' and '.join(dict.fromkeys([old.title, new.title]))}"


def _alone(new: Side, modules: Sequence[bytes]) -> str:
    for module in modules:
        if (trial := new.idle().run(module)).code:
            raise Unverifiable(f"{new.title} does not read the input: {_complaint(trial)}")
        if (done := new.run(module)).code:
            raise Differs(f"{new.title} fails on the new command: {_complaint(done)}")
    return f"{new.title} runs the new command; with no --from-plugin, there is nothing to compare it with"


def _compare(old: Side, new: Side, bridge: Side, module: bytes, newer: bytes) -> str:
    """`newer` is the module as the target is given it."""
    first = old.run(module)
    if first.code:
        raise Unverifiable(f"{old.title} fails on the old command: {_complaint(first)}")
    second = new.run(newer)
    if second.code and new.idle().run(newer).code:
        module = old.portable(module)  # the syntax of the IR has moved on
        if (trial := new.idle().run(module)).code:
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
    if old.binary.path == new.binary.path:
        raise Differs(f"on {old.title}, {difference}")
    if not report and not _difference(_reprinted(first, new), _reprinted(second, new), report):
        return f"same module from {old.title} and {new.title}, once {new.title} has reprinted both"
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


def _has_effect(side: Side, module: bytes) -> bool:
    return side.run(module) != side.idle().run(module)


def _reprinted(run: Run, side: Side) -> Run:
    """The module as another release prints it. What is no module stays as it is."""
    done = side.idle().run(run.out)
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
