"""One command as one release reads it: its pipelines resolved, and its flags sorted by kind."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from pipelint.catalog import timeline
from pipelint.catalog.history import Section, history
from pipelint.catalog.library import RELEASES, Library
from pipelint.catalog.release import Catalog, Manager, analysis_in, split_name
from pipelint.catalog.targets import TARGETS, target_of
from pipelint.command.carriers import Carried, carried
from pipelint.command.flags import Arguments, Flag, Value, split
from pipelint.model import HOLE, Command, Level, Span, Tool
from pipelint.resolve.nodes import Fault, Resolution
from pipelint.resolve.resolver import resolve

LEVEL_FLAGS = ("O0", "O1", "O2", "Os", "Oz", "O3")  # in the order in which opt adds neighbours
_NO_ARGUMENTS = Arguments((), (), ())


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


class Reading(NamedTuple):
    command: Command
    catalog: Catalog
    library: Library
    triple: str | None  # None where it is not known, and empty where there is none
    extensible: bool  # it may know passes that no catalog has
    pipelines: tuple[Pipeline, ...]  # those that run
    alias_pipelines: tuple[Value, ...]
    arguments: Arguments = _NO_ARGUMENTS
    extensions: tuple[Pipeline, ...] = ()  # -passes-ep-*
    passes: tuple[Flag, ...] = ()  # every -passes and -p
    legacy: tuple[Flag, ...] = ()  # the flags that name a pass, in this release or another
    levels: tuple[Flag, ...] = ()  # -O2
    strangers: tuple[Flag, ...] = ()  # neither this release's options nor any release's passes

    def named(self, *names: str) -> list[Flag]:
        return [flag for flag in self.arguments.flags if flag.name in names]

    @property
    def manager(self) -> Manager | None:
        """The manager that runs the command; `none` is the new one in a release that takes no flags for it.
        None where that turns on something unknown."""
        default = self.catalog.habits.default_manager
        if self.passes or self.command.tool is not Tool.OPT:
            return "none" if default == "none" else "new"
        if any(self.catalog.manager(flag.name) == "legacy" for flag in self.legacy) and default != "legacy":
            return "legacy"
        for flag in reversed(self.named("enable-new-pm", "bugpoint-enable-legacy-pm")):
            if flag.name in self.catalog.options:
                if flag.value and HOLE in flag.value.text:
                    return None
                if is_on(flag) != (flag.name == "enable-new-pm"):
                    return "legacy"
                return "new" if default == "legacy" else default
        return default

    @property
    def turns_on_triple(self) -> bool:
        """Whether knowing the triple could show a fault."""
        for pipeline in self.pipelines + self.extensions:
            for leaf in pipeline.resolution.passes:
                if leaf.entry and (leaf.entry.targets or leaf.entry.needs == "triple"):
                    return True
        return False

    def faults(self, *kinds: str) -> Iterator[tuple[Pipeline, Fault]]:
        """Faults that are certain: an unknown name is left out where something else may provide it."""
        for pipeline in self.pipelines:
            for fault in pipeline.resolution.faults:
                if fault.kind in kinds and not (
                    fault.kind == "unknown" and self.may_provide(fault.node.name)
                ):
                    yield pipeline, fault

    def may_provide(self, text: str) -> bool:
        name = analysis_in(text) or split_name(text)[0]
        if self.extensible or history().is_optional(name):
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


def is_on(flag: Flag) -> bool:
    return flag.value is None or flag.value.text not in ("0", "false", "False", "FALSE")


@lru_cache(maxsize=4096)
def read(command: Command, catalog: Catalog, library: Library) -> Reading:
    return _opt(command, catalog, library) if command.tool is Tool.OPT else _other(command, catalog, library)


def _other(command: Command, catalog: Catalog, library: Library) -> Reading:
    found = list(carried(command))
    if command.tool is Tool.LLC and "machine-function" not in catalog.adaptors:
        found = []  # llc had no settled -passes before machine passes joined the syntax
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
        pipelines,
        tuple(c.value for c in found if c.kind == "aa"),
    )


def _opt(command: Command, catalog: Catalog, library: Library) -> Reading:
    options = catalog.options

    def needs_value(name: str) -> bool:
        if name in options or name in catalog.flags:
            return options.get(name, "flag") != "flag"
        elsewhere = list(timeline.option_kinds(name).values())  # so that its value is not taken for the input
        return bool(elsewhere) and elsewhere[-1] != "flag"

    arguments = split(command.words, needs_value)
    kinds: list[list[Flag]] = [[], [], [], [], [], []]
    passes, legacy, levels, strangers, extensions, aliasing = kinds
    extensible = command.context.extensible or hides_flags(command, arguments)
    triple = command.context.input.triple if command.context.input else None
    for flag in arguments.flags:
        name = flag.name
        if name not in options:
            (legacy if name in catalog.flags or _is_flag_elsewhere(flag) else strangers).append(flag)
        elif name == "passes" or (name == "p" and options[name] == "value"):
            passes.append(flag)
        elif name in LEVEL_FLAGS:
            levels += [flag] if is_on(flag) else []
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
        pipelines(passes[-1:] if catalog.habits.repeated_passes else passes),
        tuple(flag.value for flag in aliasing[-1:] if flag.value),
        arguments,
        pipelines(extensions),
        tuple(passes),
        tuple(legacy),
        tuple(levels),
        tuple(strangers),
    )


def hides_flags(command: Command, arguments: Arguments) -> bool:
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
