"""The passes that a command names, and nothing else of it."""

from __future__ import annotations

import re
from functools import lru_cache

from pipelint.dialect.flags import Value
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.command.reading import read
from pipelint.model import HOLE, Command, Release


@lru_cache(maxsize=256)
def passes_of(command: Command, release: Release, library: Library) -> tuple[str, ...]:
    """Its pass flags and its pipelines, in their order."""
    if command.tool.is_mlir:
        from pipelint.mlir import command as mlir

        parts = mlir.read(command, release, library).parts
        flags = [part.flag for part in parts if part.flag and not part.text]
        pipelines = [
            part.text or Value(command.words[0], 0, 0) for part in parts if part.text or not part.flag
        ]
    else:
        reading = read(command, library.catalog(release), library)
        of_plugins = [flag for flag in reading.strangers if reading.extensible and not flag.value]
        flags = [*reading.legacy, *reading.levels, *of_plugins]
        pipelines = [each.value for each in reading.pipelines + reading.extensions]
        pipelines += reading.alias_pipelines
    named = [(flag.word, f"-{flag.name}") for flag in flags]
    named += [(pipeline.word, _without_parameters(pipeline.text)) for pipeline in pipelines]
    return tuple(text.replace(HOLE, "...") for _, text in sorted(named))


def is_defined(name: str, command: Command, release: Release, library: Library) -> bool:
    """Whether the release or the project has a pass of this name for the tool of a command."""
    if command.tool.is_mlir:
        from pipelint.mlir.catalog import for_command

        return name in for_command(command, release, library).passes
    catalog = library.catalog(release)
    return bool(catalog.find(name)) or name in catalog.flags or library.is_own(name)


def _without_parameters(pipeline: str) -> str:
    """A parameter may be any text. The brackets are counted, since the pipeline need not parse."""
    kept, depth = [], 0
    for token in re.findall(r""""[^"]*"|'[^']*'|[<>{}]|[^<>{}"']+""", pipeline):
        depth += token in "<{"
        if depth <= 0:
            kept.append(token)
        depth = max(depth - (token in ">}"), 0)
    return re.sub(r"=[^,()]*", "", "".join(kept))
