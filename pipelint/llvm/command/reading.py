"""One command as one release reads it: its pipelines resolved, and its flags sorted by kind."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pipelint.dialect.flags import Arguments, Flag, Value, split
from pipelint.dialect.rule import Report
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.history import Section, history
from pipelint.llvm.catalog.library import RELEASES, Library
from pipelint.llvm.catalog.release import Catalog, Manager, analysis_in, split_name
from pipelint.llvm.catalog.targets import TARGETS, target_of
from pipelint.llvm.command.carriers import Carried, carried
from pipelint.llvm.command.p_flag import kind_of_p
from pipelint.llvm.resolve.nodes import Fault, Resolution
from pipelint.llvm.resolve.resolver import resolve
from pipelint.model import HOLE, Command, Level, Release, Span, Tool

LEVEL_FLAGS = ("O0", "O1", "O2", "Os", "Oz", "O3")  # in the order in which opt adds neighbours
_NO_ARGUMENTS = Arguments((), (), (), {})


class Pipeline(NamedTuple):
    value: Value
    resolution: Resolution
    level: Level | None = None  # of the manager that it fills, where that is not a module's
    flag: Flag | None = None
    carrier: Carried | None = None

    def span(self, span: Span) -> Span | None:
        """A part of the pipeline as a part of its word."""
        return (
            Span(self.value.start + span.start, self.value.start + span.end)
            if span.start < span.end
            else None
        )

    def report(self, span: Span, message: str, help: str, notes: tuple[str, ...] = ()) -> Report:
        return Report(self.value.word, self.span(span), message, help, notes)


class Reading(NamedTuple):
    command: Command
    catalog: Catalog
    library: Library
    triple: str | None  # None where it is not known, and empty where there is none
    extensible: bool  # it may know passes that no catalog has
    manager: Manager | None  # `none` is the new one in a release that takes no flags for it; None if unknown
    pipelines: tuple[Pipeline, ...]  # those that run
    alias_pipelines: tuple[Value, ...]
    arguments: Arguments = _NO_ARGUMENTS
    extensions: tuple[Pipeline, ...] = ()  # -passes-ep-*
    passes: tuple[Flag, ...] = ()  # every -passes and -p
    legacy: tuple[Flag, ...] = ()  # the flags that name a pass, in this release or another
    levels: tuple[Flag, ...] = ()  # -O2
    strangers: tuple[Flag, ...] = ()  # neither this release's options nor any release's passes
    hides_flags: bool = False  # a word of unknown value may be a flag

    def named(self, *names: str) -> list[Flag]:
        by_name = self.arguments.by_name
        found = [flag for name in names for flag in by_name.get(name, ())]
        return sorted(found, key=lambda flag: flag.word) if len(found) > 1 else found

    def loads_only(self, option: str) -> bool:
        """Whether it surely loads plugins with this one of the two options, and not with the other."""
        used = {flag.name for flag in self.named("load", "load-pass-plugin")}
        return used == {option} and not self.hides_flags and not self.command.context.extensible

    @property
    def runs_passes(self) -> bool:
        return bool(self.passes or self.legacy or self.levels)

    @property
    def turns_on_triple(self) -> bool:
        """Whether knowing the triple could show a fault."""
        for pipeline in self.pipelines + self.extensions:
            for leaf in pipeline.resolution.passes:
                if leaf.entry and (leaf.entry.targets or leaf.entry.needs == "triple"):
                    return True
        return False

    @property
    def runs_default_pipeline(self) -> bool:
        """Whether it surely runs one that optimizes, and so reaches the extension points."""
        names = [leaf.name for pipeline in self.pipelines for leaf in pipeline.resolution.passes]
        names += [f"default<{flag.name}>" for flag in self.levels if self.manager in ("new", "none")]
        return any(name.startswith("default<") and name != "default<O0>" for name in names)

    def dropped_arguments(self) -> Iterator[tuple[int, Mapping[str, str]]]:
        """The words that pass `parsePassPipeline` an argument that is gone, each with its history."""
        if self.command.tool is Tool.PIPELINE:
            words = range(1, len(self.command.words))
            for word, argument in zip(words, history().call_arguments, strict=False):
                if Release.parse(argument["release"]) <= self.catalog.release:
                    yield word, argument

    def faults(self, *kinds: str) -> Iterator[tuple[Pipeline, Fault]]:
        """Faults that are certain: an unknown name is left out where something else may provide it."""
        # A plugin given to `-load` adds flags and options, and no name to a pipeline.
        certain = self._replace(extensible=False) if self.loads_only("load") else self
        for pipeline in self.pipelines:
            for fault in pipeline.resolution.faults:
                if fault.kind in kinds and not (
                    fault.kind == "unknown" and certain.may_provide(fault.node.name)
                ):
                    yield pipeline, fault

    def may_provide(self, text: str) -> bool:
        name = analysis_in(text) or split_name(text)[0]
        if self.extensible or history().is_optional(name):
            return True
        if self.command.tool is Tool.DOWNSTREAM and (
            not timeline.with_pass(text) or self.library.is_own(name)
        ):
            return True
        if self.command.tool is Tool.LLC and name in self.catalog.flags:
            return True  # llc registers some machine passes itself
        target = target_of(self.triple or "")
        if target and target not in self.catalog.targets and name.startswith(TARGETS[target].prefixes):
            having = timeline.with_pass(text)
            if not having or having[0] < self.catalog.release:
                return True  # the probed build lacks that back end
        section: Section = "analyses" if analysis_in(text) else "passes"
        if history().fate(section, name, RELEASES[0], self.catalog.release).renamed:
            # A fork that has yet to be upgraded still registers the old name, which is no reason to keep it.
            return self.library.is_declared(name)
        return self.library.is_own(name) or self.library.is_own(text)


def reads_llvm(command: Command) -> bool:
    """Other compilers have an `X-opt --passes` too, with many of the same names."""
    test = command.context.input
    return bool(test and test.is_llvm) or any(word.endswith((".ll", ".bc")) for word in command.words)


def is_on(flag: Flag) -> bool:
    return flag.value is None or flag.value.text not in ("0", "false", "False", "FALSE")


@lru_cache(maxsize=4096)
def read(command: Command, catalog: Catalog, library: Library) -> Reading:
    return _opt(command, catalog, library) if command.tool is Tool.OPT else _other(command, catalog, library)


def _other(command: Command, catalog: Catalog, library: Library) -> Reading:
    found = list(carried(command))
    if command.tool is Tool.LLC and "machine-function" not in catalog.adaptors:
        found = []  # llc had no settled -passes before machine passes joined the syntax
    if command.tool is Tool.DOWNSTREAM and not reads_llvm(command):
        found = []
    if command.tool is Tool.RUSTC and catalog.habits.default_manager == "legacy":
        # rustc then used the legacy manager too, and looked each name up among its flags.
        found = [c for c in found if not {*c.value.text.split(",")} <= catalog.flags.keys()]
    level = command.context.level
    pipelines = tuple(
        Pipeline(c.value, resolve(c.value.text, catalog, level), level, carrier=c)
        for c in found
        if c.kind == "passes"
    )
    plugins = command.tool is not Tool.PIPELINE and any(
        "plugin" in word.replace("plugin-opt", "") or word.lstrip("-").startswith("load")
        for word in command.words
    )
    extensible = command.context.extensible or plugins
    return Reading(
        command,
        catalog,
        library,
        None,
        extensible,
        _manager_of_pipelines(catalog),
        pipelines,
        tuple(c.value for c in found if c.kind == "aa"),
    )


def _opt(command: Command, catalog: Catalog, library: Library) -> Reading:
    options = catalog.options
    p_kind = kind_of_p(command.words)
    if p_kind and options.get("p", p_kind) != p_kind:
        options = {name: kind for name, kind in options.items() if name != "p"}

    def needs_value(name: str) -> bool:
        if name == "p" and p_kind:
            return p_kind == "value"
        if name in options or name in catalog.flags:
            return options.get(name, "flag") != "flag" and name not in (catalog.optional_values or ())
        elsewhere = list(timeline.option_kinds(name).values())  # so that its value is not taken for the input
        return bool(elsewhere) and elsewhere[-1] != "flag"

    arguments = split(command.words, needs_value)
    kinds: list[list[Flag]] = [[], [], [], [], [], []]
    passes, legacy, levels, strangers, extensions, aliasing = kinds
    hidden = _hides_flags(command, arguments)
    extensible = command.context.extensible or hidden
    triple = command.context.input.triple if command.context.input else None
    for flag in arguments.flags:
        name = flag.name
        if name in LEVEL_FLAGS and is_on(flag):
            levels.append(flag)
        if name not in options:
            (legacy if name in catalog.flags or _is_flag_elsewhere(flag) else strangers).append(flag)
        elif name == "passes" or (name == "p" and options[name] == "value"):
            passes.append(flag)
        elif name in catalog.extension_points:
            extensions.append(flag)
        elif name == "aa-pipeline":
            aliasing.append(flag)
        elif name == "mtriple" and flag.value:
            triple = None if HOLE in flag.value.text else flag.value.text
        extensible |= name in ("load", "load-pass-plugin")
    if triple == "" and arguments.unknown:
        triple = None

    def pipelines(flags: Sequence[Flag]) -> tuple[Pipeline, ...]:
        if catalog.habits.repeated_passes:  # the last one wins
            flags = list({"passes" if flag.name == "p" else flag.name: flag for flag in flags}.values())
        found = []
        for flag in flags:
            level = catalog.extension_points.get(flag.name)
            if flag.value and (flag.value.text or not level):
                found.append(
                    Pipeline(flag.value, resolve(flag.value.text, catalog, level, triple), level, flag)
                )
        return tuple(found)

    return Reading(
        command,
        catalog,
        library,
        triple,
        extensible,
        _manager_of_pipelines(catalog) if passes else _manager_of_flags(arguments, legacy, catalog),
        pipelines(passes),
        tuple(flag.value for flag in aliasing[-1:] if flag.value),
        arguments,
        pipelines(extensions),
        tuple(passes),
        tuple(legacy),
        tuple(levels),
        tuple(strangers),
        hidden,
    )


def _manager_of_pipelines(catalog: Catalog) -> Manager:
    return "none" if catalog.habits.default_manager == "none" else "new"


def _manager_of_flags(arguments: Arguments, legacy: Sequence[Flag], catalog: Catalog) -> Manager | None:
    default = catalog.habits.default_manager
    if default != "legacy" and any(catalog.manager(flag.name) == "legacy" for flag in legacy):
        return "legacy"
    for name in ("enable-new-pm", "bugpoint-enable-legacy-pm"):
        if name in catalog.options and name in arguments.by_name:
            flag = arguments.by_name[name][-1]
            if flag.value and HOLE in flag.value.text:
                return None
            return "legacy" if is_on(flag) != (name == "enable-new-pm") else _manager_of_pipelines(catalog)
    return default


def _hides_flags(command: Command, arguments: Arguments) -> bool:
    """Whether a word of unknown value may be a flag. opt takes one input, so one such word may be that."""
    if not arguments.unknown:
        return False
    context = command.context
    unknown = [command.words[index] for index in arguments.unknown]
    room_for_input = not arguments.operands and not context.piped
    return len(unknown) > room_for_input or any(word[0] in "-@" for word in unknown)


def _is_flag_elsewhere(flag: Flag) -> bool:
    optional = history().is_optional(flag.name)
    return flag.value is None and not optional and bool(timeline.with_flag(flag.name))
