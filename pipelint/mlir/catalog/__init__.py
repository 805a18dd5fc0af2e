"""Which MLIR catalog judges a command: one that ships, or one that the settings name."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import cache, lru_cache, reduce

from pipelint.dialect import storage
from pipelint.llvm.catalog.library import Library
from pipelint.mlir.catalog.entries import TOOL, Catalog, Pass, joined_pass
from pipelint.model import Command, PipelintError, Release, Tool

RELEASES = tuple(
    sorted(
        Release(int(match[1]))
        for name in os.listdir(storage.DATA)
        if (match := re.fullmatch(r"mlir-([0-9]+)\.json", name))
    )
)


def _neighbours(release: Release) -> list[Release]:
    before = [known for known in RELEASES if known < release][-1:]
    return before + [known for known in RELEASES if known > release][:1]


def stand_in(release: Release, library: Library) -> str:
    """What to tell the user of a release that has no catalog. Empty for one that has."""
    if release in RELEASES or any(catalog.release == release for catalog in _built(library)):
        return ""
    return (
        f"MLIR {release} has no catalog, so that of {' or '.join(map(str, _neighbours(release)))} stands in"
    )


@cache
def shipped(release: Release) -> Catalog:
    """A release with no catalog takes all that its neighbours take."""
    if release in RELEASES:
        return Catalog.read(storage.shipped(f"mlir-{release}"))
    first, *other = map(shipped, _neighbours(release))
    return (first.joined(*other) if other else first._replace(probed=False))._replace(release=release)


def program_name(word: str) -> str:
    """`iree-opt`, of `/usr/bin/iree-opt-3.exe`."""
    return re.sub(r"(-[0-9.]{1,12})?(\.exe)?$", "", re.split(r"[/\\]", word)[-1], count=1)


def for_command(command: Command, release: Release, library: Library) -> Catalog:
    """With the project's own passes, which takes a search of its sources."""
    return _with_own(_kind(command), release, library)


def without_own(command: Command, release: Release, library: Library) -> Catalog:
    """A downstream tool with no catalog is taken to have all that `mlir-opt` has."""
    return _for_kind(_kind(command), release, library)


def _kind(command: Command) -> str | bool:
    """The program, or for a string whether it is a downstream project's."""
    if command.tool is Tool.MLIR_PIPELINE:
        return command.context.extensible
    return program_name(command.words[0]) if command.tool is Tool.MLIR_DOWNSTREAM else TOOL


def _for_kind(kind: str | bool, release: Release, library: Library) -> Catalog:
    return (
        _for_program(kind, release, library) if isinstance(kind, str) else _for_text(kind, release, library)
    )


@lru_cache(maxsize=64)
def nameless(release: Release) -> Catalog:
    """For a program that may have nothing to do with MLIR."""
    flags = {name: kind for name, kind in shipped(release).flags.items() if name != "p"}
    return shipped(release)._replace(passes={}, operations={}, flags=flags)


def _for_program(program: str, release: Release, library: Library) -> Catalog:
    named = [catalog for catalog in _built(library) if catalog.program == program]
    if exact := next((catalog for catalog in named if catalog.release == release), None):
        return exact
    return named[0] if named and program != TOOL else shipped(release)


@lru_cache(maxsize=64)
def _for_text(downstream: bool, release: Release, library: Library) -> Catalog:
    """A string does not say which of the project's tools it is for, so it may use what any of them has."""
    catalogs = [catalog for catalog in _built(library) if catalog.program != TOOL]
    if not (downstream and catalogs):
        catalogs.insert(0, _for_program(TOOL, release, library))
    return reduce(Catalog.joined, catalogs)


@lru_cache(maxsize=64)
def _with_own(kind: str | bool, release: Release, library: Library) -> Catalog:
    from pipelint.mlir.sources import own

    catalog, found = _for_kind(kind, release, library), own(library)
    flags = {**dict.fromkeys(found.program.flags, "flag"), **catalog.flags}
    return _adding(catalog, found.passes)._replace(flags=flags, own_options=found.program.loose_options())


@lru_cache(maxsize=256)
def with_some_own(catalog: Catalog, names: tuple[str, ...], library: Library) -> Catalog:
    """With those of these passes that the project's TableGen files have. No C++ is read for it."""
    from pipelint.mlir.sources import own

    return _adding(catalog, {name: entry for name in names if (entry := own(library).in_tables(name))})


def _adding(catalog: Catalog, added: Mapping[str, Pass]) -> Catalog:
    passes = dict(catalog.passes)
    for name, entry in added.items():
        if entry.on == "builtin.module":
            entry = entry._replace(on=catalog.top)
        elif entry.on and catalog.has_operation(entry.on) is False:
            entry = entry._replace(on=None, placed=False)
        if name not in passes:
            passes[name] = entry
        elif catalog.program == TOOL:  # which of the two a tool registers is not known
            passes[name] = joined_pass(passes[name], entry)
    return catalog._replace(passes=passes)


@lru_cache(maxsize=4)
def _built(library: Library) -> list[Catalog]:
    try:
        return [Catalog.read(document) for document in library.documents if document["tool"] == TOOL]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise PipelintError(
            f"an MLIR catalog that the settings name is damaged ({type(error).__name__}: {error}): "
            "make it again with `pipelint catalog build`"
        ) from None
