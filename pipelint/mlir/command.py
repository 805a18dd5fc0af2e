"""The words of an `mlir-opt` command, read as one release reads them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pipelint.dialect.flags import Flag, Value, split
from pipelint.llvm.catalog.library import Library
from pipelint.mlir import catalog as catalogs
from pipelint.mlir.catalog import history
from pipelint.mlir.catalog.entries import Catalog
from pipelint.mlir.resolve import names, resolve, resolve_flag
from pipelint.mlir.resolve.tree import Fault, Node, Resolution, Surroundings
from pipelint.model import HOLE, Command, Release, Span, Tool

PIPELINE_FLAG = "pass-pipeline"
_ALIAS = "p"
_NO_MODULE = "no-implicit-module"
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

    @property
    def refusals(self) -> list[Fault]:
        return [fault for fault in self.faults if fault.refuses]


def read(command: Command, release: Release, library: Library) -> Reading:
    catalog = catalogs.for_command(command, release, library)
    if command.tool is not Tool.MLIR_PIPELINE:
        return _read_program(command, catalog, library)
    context = command.context
    around = Surroundings(context.level == "module", context.extensible, context.extensible, library.is_own)
    text = command.words[0]
    resolution = resolve(text, catalog, around)
    part = Part(None, Value(text, 0, 0), resolution)
    return Reading(command, catalog, (part,), (), around.on_top, False, resolution.faults)


def _read_program(command: Command, catalog: Catalog, library: Library) -> Reading:
    words = command.words
    arguments = split(words, lambda name: name == PIPELINE_FLAG or catalog.flags.get(name) == "value")
    given = {flag.name for flag in arguments.flags}
    around = Surroundings(
        on_top=_NO_MODULE not in given and bool(catalog.passes),
        more_passes=command.context.extensible or bool(given & _PASS_FLAGS),
        more_dialects=command.context.extensible or bool(given & _DIALECT_FLAGS),
        is_own=library.is_own,
    )
    parts, others = [], []
    faults: list[Fault] = []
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
            faults += _lost_flag(flag, catalog)
    faults += _faults_together(parts, catalog)
    # With several pipelines, the driver may never parse some.
    overridden = {fault.word for fault in faults if fault.kind == "overridden-pipeline"}
    for part in parts:
        if part.flag and part.flag.word not in overridden:
            faults += [fault._replace(word=part.word) for fault in part.resolution.faults]
    faults.sort(key=lambda fault: (fault.word, fault.span))
    inputs = 0 if arguments.operands or command.context.piped or command.context.open_ended else 1
    hidden = len(arguments.unknown) > inputs
    return Reading(command, catalog, tuple(parts), tuple(others), around.on_top, hidden, tuple(faults))


def name_span(flag: Flag) -> Span:
    return Span(flag.dashes, flag.dashes + len(flag.name))


def _is_pass(name: str, catalog: Catalog, around: Surroundings) -> bool:
    """A flag that is like nothing in any catalog may be an option of a debug build or of a fork."""
    if name in catalog.passes:
        return True
    if name in catalog.flags or name in history.changes("flags") or not catalog.passes:
        return False
    conversion = name.startswith("convert-") and "-to-" in name
    return (conversion or names.resembles_pass(name, catalog)) and names.lacks_pass(name, catalog, around)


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
