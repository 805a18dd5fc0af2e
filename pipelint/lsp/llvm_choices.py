"""The passes that a release takes at one place in a pipeline, and their parameters."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pipelint.llvm.catalog.release import UTILITIES, Catalog, Pass, Signature
from pipelint.llvm.catalog.targets import target_of
from pipelint.llvm.command.reading import Pipeline, Reading, read
from pipelint.llvm.resolve.nodes import descend
from pipelint.llvm.resolve.parameters import expected
from pipelint.llvm.resolve.resolver import resolve
from pipelint.lsp.choices import MARK, NESTING, PARAMETER, PASS, VALUE, Choice
from pipelint.model import Command, Level
from pipelint.project.settings import Settings
from pipelint.report.outline import release_of


def choices(command: Command, word: int, at: int, settings: Settings) -> Iterator[Choice]:
    catalog = settings.library.catalog(release_of(command, settings))
    reading = read(command, catalog, settings.library)
    for value in reading.alias_pipelines:
        if value.word == word and value.start <= at:
            typed = value.text[: at - value.start].rpartition(",")[2]
            yield from (Choice(name, typed, PASS, "alias analysis") for name in catalog.alias_analyses)
    for pipeline in reading.pipelines + reading.extensions:
        if pipeline.value.word == word and pipeline.value.start <= at:
            yield from _in_pipeline(pipeline, pipeline.value.text[: at - pipeline.value.start], reading)


def _in_pipeline(pipeline: Pipeline, before: str, reading: Reading) -> Iterator[Choice]:
    typed = re.split(r"[,()]", before)[-1]
    lead = before.removesuffix(typed)
    if lead.endswith(")"):
        return
    # What follows the cursor has no say in the level, and may be half written.
    text = lead + MARK + ")" * (lead.count("(") - lead.count(")"))
    nodes = resolve(text, reading.catalog, pipeline.level).nodes
    node, parent = next((pair for pair in descend(nodes) if pair[0].name == MARK), (None, None))
    level = node.level if node else None
    owner, bracket, items = typed.rpartition("<")
    if bracket:
        yield from _parameters(_signature(owner, level, reading.catalog), items)
    memoryssa = None if parent is None or level is None else parent.name != "loop"
    for choice in _names(reading, typed, level, memoryssa, wraps=bool(lead)):
        if not bracket or choice.text.startswith(owner + bracket):
            yield choice


def _names(
    reading: Reading, typed: str, level: Level | None, memoryssa: bool | None, wraps: bool
) -> Iterator[Choice]:
    catalog = reading.catalog
    utilities = [f"{utility}{analysis}>" for analysis in catalog.analyses for utility in UTILITIES]
    for entry in filter(None, map(catalog.find, [*catalog.passes, *utilities])):
        own = level is None or level in entry.levels
        aborts = entry.needs == "memoryssa" and (memoryssa is False or not own)
        if (own or (wraps and level in entry.wrapped)) and not aborts and _on_target(entry, reading.triple):
            detail = f"{', '.join(entry.levels)} pass" + ", wrapped alone" * (not own)
            yield Choice(entry.name, typed, PASS, detail, 2 if entry.name.startswith(UTILITIES) else not own)
    for name, by_level in catalog.adaptors.items():
        if level is None or level in by_level:
            yield Choice(name, typed, NESTING, "adaptor")
    for name in sorted(reading.library.own - catalog.passes.keys()):
        yield Choice(name, typed, PASS, "a pass of this project")


def _on_target(entry: Pass, triple: str | None) -> bool:
    return not entry.targets or triple is None or target_of(triple) in entry.targets


def _signature(name: str, level: Level | None, catalog: Catalog) -> Signature:
    if name in catalog.passes and (entry := catalog.find(name)):
        return entry.signature
    adaptors = catalog.adaptors.get(name, {})
    found = (adaptor.signature for outer, adaptor in adaptors.items() if level in (None, outer))
    return next(found, Signature())


def _parameters(signature: Signature, items: str) -> Iterator[Choice]:
    *given, typed = items.split(";")
    known = signature.parameters or {}
    key, equals, value = typed.partition("=")
    if equals:
        kind = known.get(key)
        yield from (Choice(word, value, VALUE) for word in (kind if isinstance(kind, list) else ()))
    elif not (given and signature.one_parameter) and ">" not in items:
        taken = {item.partition("=")[0].removeprefix("no-") for item in given}
        for name, kind in known.items():
            if name.removeprefix("no-") not in taken:
                plain = kind == "flag"
                yield Choice(name + "=" * (not plain), typed, PARAMETER, "" if plain else expected(kind))
