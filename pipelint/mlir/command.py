"""The words of an `mlir-opt` command, read as one release reads them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from pipelint.dialect.flags import Flag, Value, split
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.library import Library
from pipelint.mlir import catalog as catalogs
from pipelint.mlir import downstream
from pipelint.mlir.catalog import history
from pipelint.mlir.catalog.entries import TOOL, Catalog
from pipelint.mlir.resolve import names, resolve, resolve_anchored, resolve_flag, resolve_list
from pipelint.mlir.resolve.tree import Fault, Node, Resolution, Surroundings, walk
from pipelint.model import HOLE, Command, Release, Span, Tool

PIPELINE_FLAG = "pass-pipeline"
_ALIAS = "p"
_PRINTS = re.compile(r"(?:mlir-)?print-ir-(?:after|before)")
_NO_MODULE = "no-implicit-module"
_OF_DEBUG_BUILDS = {"debug", "debug-only", "stats"}
_MOST_LOOKED_UP = 50  # one at a time; for more, reading all the sources is quicker
_DIALECT_FLAGS = {"load-dialect-plugin", "irdl-file"}
_PASS_FLAGS = {"load-pass-plugin", "load-dialect-plugin"}  # a dialect plugin may register passes too


class Part(NamedTuple):
    """A pipeline, or the flag of one pass."""

    flag: Flag | None  # None where the command is nothing but a pipeline
    text: Value | None  # None for a pass flag
    resolution: Resolution

    @property
    def word(self) -> int:
        """The word that the spans of its nodes lie in."""
        return self.text.word if self.text else self.flag.word if self.flag else 0

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.resolution.nodes


class Reading(NamedTuple):
    command: Command
    catalog: Catalog
    parts: tuple[Part, ...]  # in the order written
    others: tuple[Flag, ...]  # flags that are no part
    on_top: bool  # it is known to run on the top module
    hidden: bool  # some word may hold flags that cannot be seen
    faults: tuple[Fault, ...]
    doubts: tuple[Fault, ...] = ()
    extensible: bool = False  # the program may have passes that the catalog lacks
    foreign: bool = False  # it is no tool of MLIR's

    @property
    def refusals(self) -> list[Fault]:
        return [fault for fault in self.faults if fault.refuses]


@lru_cache(maxsize=4096)
def read(command: Command, release: Release, library: Library) -> Reading:
    """The project's sources are searched only where upstream's passes leave something to explain."""
    catalog = catalogs.without_own(command, release, library)
    if command.tool is Tool.MLIR_RUNNER:
        faults = tuple(_lost_tool(command.words[0], catalog))
        return Reading(command, catalog, (), (), False, False, faults, foreign=not faults)
    unprobed = command.tool is Tool.MLIR_DOWNSTREAM and catalog.program == TOOL
    extensible = unprobed or command.context.extensible
    reading = _read(command, catalog, library, extensible, True)
    is_mlir = not unprobed or downstream.shows_mlir(command, catalog)
    if reading.doubts and not reading.faults:
        unknown = tuple(doubt.name for doubt in reading.doubts[:_MOST_LOOKED_UP] if doubt.name)
        more = _read(command, catalogs.with_some_own(catalog, unknown, library), library, extensible, True)
        if not (more.faults or more.doubts) and (is_mlir or downstream.is_named_like_opt(command)):
            return more
    if not (is_mlir or downstream.is_built(command, library) or downstream.names_own_pass(command, library)):
        if not downstream.is_named_like_opt(command):
            return Reading(command, catalogs.nameless(release), (), (), False, False, (), foreign=True)
        return _read(command, catalogs.nameless(release), library, True, False)
    lacking = any("unknown-pass" in (fault.kind, fault.cause) for fault in reading.faults)
    if not (lacking or (reading.extensible and (reading.faults or reading.doubts))):
        return reading
    catalog = catalogs.for_command(command, release, library)
    # A project with passes of its own builds the bindings too, and may leave them upstream's name.
    is_binding = command.tool is Tool.MLIR_PIPELINE and not command.context.level
    extensible = extensible or (is_binding and catalog.has_own)
    return _read(command, catalog, library, extensible, not unprobed or downstream.is_built(command, library))


def _read(command: Command, catalog: Catalog, library: Library, extensible: bool, driver: bool) -> Reading:
    """`driver` says that a program has the driver of `mlir-opt`, and so runs on the top module."""
    context, text = command.context, command.words[0]
    around = Surroundings(driver, extensible, extensible, is_declared=library.is_declared)
    around = around._replace(patched=extensible and command.tool is not Tool.MLIR_OPT)
    if command.tool is not Tool.MLIR_PIPELINE:
        return _read_program(command, catalog, around)
    around = around._replace(on_top=context.level == "module")
    if context.form == "list":
        resolution = resolve_list(text, catalog, around, context.anchor or None)
    elif context.form == "anchored":
        resolution = resolve_anchored(text, catalog, around)
    elif context.form == "pass":
        resolution = resolve_flag(text, Span(0, len(text.partition("=")[0])), catalog, around)
    else:
        resolution = resolve(text, catalog, around)
    part = Part(None, None if context.form == "pass" else Value(text, 0, 0), resolution)
    _, faults, doubts = resolution
    return Reading(command, catalog, (part,), (), around.on_top, False, faults, doubts, extensible)


def _read_program(command: Command, catalog: Catalog, around: Surroundings) -> Reading:
    words = command.words
    arguments = split(words, lambda name: name == PIPELINE_FLAG or catalog.flags.get(name) == "value")
    given = {flag.name for flag in arguments.flags}
    around = around._replace(
        on_top=around.on_top and _NO_MODULE not in given,
        more_passes=around.more_passes or bool(given & _PASS_FLAGS),
        unseen=bool(given & _PASS_FLAGS) and not catalog.has_own,
        more_dialects=around.more_dialects or bool(given & _DIALECT_FLAGS),
    )
    parts, others = [], []
    faults: list[Fault] = []
    doubts: list[Fault] = []
    for flag in arguments.flags:
        if flag.name == PIPELINE_FLAG or (flag.name == _ALIAS and _ALIAS in catalog.flags):
            if flag.value:
                resolution = resolve(words[flag.value.word], catalog, around, flag.value.start)
                parts.append(Part(flag, flag.value, resolution))
            faults += _misplaced_value(flag, catalog)
        elif _is_pass(flag.name, catalog, around):
            parts.append(Part(flag, None, resolve_flag(words[flag.word], name_span(flag), catalog, around)))
        else:
            others.append(flag)
            faults += (lost := list(_lost_flag(flag, catalog)))
            faults += _unknown_printed(flag, catalog, around)
            doubts += () if lost else _unknown_flag(flag, catalog, around)
    faults += _faults_together(parts, catalog)
    if command.tool is Tool.MLIR_OPT and not command.context.extensible:
        strangers = [flag for flag in others if _is_stranger(flag.name, catalog, around)]
        if given & _PASS_FLAGS:
            is_idle = "load-pass-plugin" in given and not parts and len(arguments.unknown) <= 1
            faults += _plugin_flags(parts, strangers if is_idle else ())
        else:
            faults += _options_as_flags(parts, strangers, words)
    # With several pipelines, the driver may never parse some.
    overridden = {fault.word for fault in faults if fault.kind == "overridden-pipeline"}
    for part in parts:
        if part.flag and part.flag.word not in overridden:
            faults += [fault._replace(word=part.word) for fault in part.resolution.faults]
            doubts += [doubt._replace(word=part.word) for doubt in part.resolution.doubts]
    faults.sort(key=lambda fault: (fault.word, fault.span))
    inputs = 0 if arguments.operands or command.context.piped or command.context.open_ended else 1
    return Reading(
        command,
        catalog,
        tuple(parts),
        tuple(others),
        around.on_top,
        len(arguments.unknown) > inputs or any(words[at][0] in "-@" for at in arguments.unknown),
        tuple(faults),
        tuple(doubts),
        around.more_passes,
    )


def name_span(flag: Flag) -> Span:
    return Span(flag.dashes, flag.dashes + len(flag.name))


def printed_passes(flag: Flag) -> Iterator[tuple[str, Span]]:
    """The names in `--mlir-print-ir-after=cse,inline`, each with its place in the flag's word."""
    if flag.value and flag.value.word == flag.word and _PRINTS.fullmatch(flag.name):
        for match in re.finditer("[^,]+", flag.value.text):
            yield match[0], Span(flag.value.start + match.start(), flag.value.start + match.end())


def _unknown_printed(flag: Flag, catalog: Catalog, around: Surroundings) -> Iterator[Fault]:
    for name, span in printed_passes(flag):
        if names.lacks_pass(name, catalog, around):
            message = f"{catalog.title} has no pass `{name}` to print the IR for"
            yield Fault("unknown-pass", span, message, name=name, word=flag.word)


@lru_cache(maxsize=4096)
def _is_pass(name: str, catalog: Catalog, around: Surroundings) -> bool:
    """A flag that is like nothing in any catalog may be an option of a debug build or of a fork."""
    if name in catalog.passes:
        return True
    if name in catalog.flags or name in history.changes("flags") or not catalog.passes:
        return False
    if history.in_other_builds(name, catalog.release):
        return True
    conversion = name.startswith("convert-") and "-to-" in name
    likely = around.more_passes or conversion or names.resembles_pass(name, catalog)
    return likely and names.lacks_pass(name, catalog, around)


def _is_stranger(name: str, catalog: Catalog, around: Surroundings) -> bool:
    return not (name in catalog.flags or name in _OF_DEBUG_BUILDS or around.is_declared(name))


def _unknown_flag(flag: Flag, catalog: Catalog, around: Surroundings) -> Iterator[Fault]:
    name = flag.name
    if around.more_passes and catalog.passes and _is_stranger(name, catalog, around):
        yield Fault("unknown-pass", name_span(flag), names.doubt(name, catalog), name=name, word=flag.word)


def _options_as_flags(
    parts: Sequence[Part], strangers: Sequence[Flag], words: Sequence[str]
) -> Iterator[Fault]:
    """The tool also takes the hidden options of LLVM, which its catalog does not list."""
    for flag in strangers:
        owners = (
            (part, node.element.name)
            for part in parts
            for node in walk(part.nodes)
            if node.entry and flag.name in node.entry.options
        )
        if (owner := next(owners, None)) and not timeline.with_option(flag.name):
            (part, name), option = owner, words[flag.word][flag.dashes :]
            help = f"write `{name}{{{option}}}`" if part.text else f"write `--{name}={option}`"
            message = f"`{flag.name}` is an option of the pass `{name}`, and no flag of `{TOOL}`"
            yield Fault("unknown-flag", name_span(flag), message, help, flag.name, word=flag.word)


def _plugin_flags(parts: Sequence[Part], strangers: Sequence[Flag]) -> Iterator[Fault]:
    """A plugin may add options, so a stranger is taken for a pass only if the plugin would else be idle."""
    own = [part.flag for part in parts if not part.text and any(n.entry and n.entry.own for n in part.nodes)]
    unseen = [flag for flag in strangers if not flag.value and not timeline.with_option(flag.name)]
    for flag in filter(None, own or unseen[:1]):
        message = f"`{TOOL}` makes the flags of passes before it loads a plugin, so `{flag.name}` has none"
        help = f"name it in a pipeline: --{PIPELINE_FLAG}='builtin.module({flag.name})'"
        yield Fault("unknown-flag", name_span(flag), message, help, flag.name, word=flag.word)


def _lost_tool(word: str, catalog: Catalog) -> Iterator[Fault]:
    name = catalogs.program_name(word)
    if (change := history.changes("tools").get(name)) and change.gone <= catalog.release:
        span, message = (
            Span(word.rindex(name), word.rindex(name) + len(name)),
            history.Fate((change,)).told(name),
        )
        yield Fault("unknown-tool", span, message, f"write `{change.to}`", name, repair=change.to)


def _misplaced_value(flag: Flag, catalog: Catalog) -> Iterator[Fault]:
    apart = catalog.flags.get(PIPELINE_FLAG) == "value"
    if flag.value is None and apart:
        message = f"`--{PIPELINE_FLAG}` has no pipeline"
        yield Fault("syntax", name_span(flag), message, "add `=` and the pipeline", word=flag.word)
    elif flag.value and flag.value.word != flag.word and not apart and flag.value.text.strip(HOLE):
        message = f"{catalog.title} takes the word after `--{PIPELINE_FLAG}` for an input file"
        yield Fault("syntax", name_span(flag), message, "join the two with `=`", word=flag.word)


def _lost_flag(flag: Flag, catalog: Catalog) -> Iterator[Fault]:
    if flag.name in catalog.flags or not catalog.passes:
        return
    newer = flag.name in (_ALIAS, _NO_MODULE) or any(
        c.to == flag.name for c in history.changes("flags").values()
    )
    if newer or history.of_flag(flag.name, catalog):
        message = f"{catalog.title} has no flag `{'-' * flag.dashes}{flag.name}`"
        yield Fault("unknown-flag", name_span(flag), message, name=flag.name, word=flag.word)


def _faults_together(parts: list[Part], catalog: Catalog) -> Iterator[Fault]:
    pipelines = [part.flag for part in parts if part.flag and part.text]
    if not catalog.habits.wrapped or not pipelines:
        return
    for flag in pipelines[:-1]:
        message = f"a later `--{PIPELINE_FLAG}` replaces this one, which does not run"
        yield Fault("overridden-pipeline", name_span(flag), message, "join them into one", word=flag.word)
    for flag in (part.flag for part in parts if part.flag and not part.text):
        message = f"`--{flag.name}` cannot be used beside `--{PIPELINE_FLAG}`"
        yield Fault(
            "mixed-flags", name_span(flag), message, "move it into the pipeline", flag.name, word=flag.word
        )
