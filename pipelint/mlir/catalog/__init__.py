"""Which MLIR catalog judges a command: one that ships, or one that the settings name."""

from __future__ import annotations

import os
import re
from functools import cache, lru_cache, reduce

from pipelint.dialect import storage
from pipelint.llvm.catalog.library import Library
from pipelint.mlir.catalog.entries import TOOL, Catalog
from pipelint.model import Command, PipelintError, Release, Tool

RELEASES = tuple(
    sorted(
        Release(int(match[1]))
        for name in os.listdir(storage.DATA)
        if (match := re.fullmatch(r"mlir-([0-9]+)\.json", name))
    )
)


@cache
def shipped(release: Release) -> Catalog:
    """A release with no catalog takes all that its neighbours take."""
    if release in RELEASES:
        return Catalog.read(storage.shipped(f"mlir-{release}"))
    before = [known for known in RELEASES if known < release][-1:]
    after = [known for known in RELEASES if known > release][:1]
    if before and after:
        return shipped(before[0]).joined(shipped(after[0]))._replace(release=release)
    return shipped((before or after)[0])._replace(release=release, probed=False)


def program_name(word: str) -> str:
    """`iree-opt`, of `/usr/bin/iree-opt-3.exe`."""
    return re.sub(r"(-[0-9.]{1,12})?(\.exe)?$", "", re.split(r"[/\\]", word)[-1], count=1)


def for_command(command: Command, release: Release, library: Library) -> Catalog:
    """A downstream project with no catalog gets one with the release's habits and no names."""
    if command.tool is Tool.MLIR_PIPELINE:
        return _for_text(command.context.extensible, release, library)
    program = program_name(command.words[0]) if command.tool is Tool.MLIR_DOWNSTREAM else TOOL
    return _for_program(program, release, library)


def _nameless(release: Release, program: str) -> Catalog:
    return shipped(release)._replace(passes={}, operations={}, program=program)


def _for_program(program: str, release: Release, library: Library) -> Catalog:
    named = [catalog for catalog in _built(library) if catalog.program == program]
    if exact := next((catalog for catalog in named if catalog.release == release), None):
        return exact
    if program == TOOL:
        return shipped(release)
    return named[0] if named else _nameless(release, program)


@lru_cache(maxsize=64)
def _for_text(downstream: bool, release: Release, library: Library) -> Catalog:
    """A string does not say which of the project's tools it is for, so it may use what any of them has."""
    catalogs = [catalog for catalog in _built(library) if catalog.program != TOOL]
    if not downstream:
        catalogs.insert(0, _for_program(TOOL, release, library))
    return reduce(Catalog.joined, catalogs) if catalogs else _nameless(release, TOOL)


@lru_cache(maxsize=4)
def _built(library: Library) -> list[Catalog]:
    try:
        return [Catalog.read(document) for document in library.documents if document["tool"] == TOOL]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise PipelintError(
            f"an MLIR catalog that the settings name is damaged ({type(error).__name__}: {error}): "
            "make it again with `pipelint catalog build`"
        ) from None
