"""Whether a program with no catalog is built on MLIR. Swift's `sil-opt` and xDSL's `xdsl-opt` are not."""

from __future__ import annotations

import re

from pipelint.dialect.flags import Value, split
from pipelint.llvm.catalog.library import Library
from pipelint.mlir.catalog import program_name
from pipelint.mlir.catalog.entries import Catalog
from pipelint.mlir.resolve import names
from pipelint.model import HOLE, Command


def is_named_like_opt(command: Command) -> bool:
    return program_name(command.words[0]).endswith("-opt")


def shows_mlir(command: Command, catalog: Catalog) -> bool:
    """By the command alone: a name that may be such a tool's, and a flag that only MLIR has."""
    program = program_name(command.words[0])
    if not program.endswith(("-opt", "_opt", HOLE)):
        return False
    for name, _, _, value in split(command.words, lambda name: name in ("p", "pass-pipeline")).flags:
        if name in ("p", "pass-pipeline"):
            is_anchored = value is not None and re.match(r"[\s\w.]*\(", value.text) is not None
            if is_anchored or (name != "p" and not program.endswith(HOLE)):
                return True
        elif name not in catalog.flags and (_is_telling(name, catalog) or _has_option(name, value, catalog)):
            return True
    return False


def _is_telling(name: str, catalog: Catalog) -> bool:
    """Any compiler may have a `cse` or an `inline`."""
    if "-" not in name and len(name) < len("canonicalize"):
        return False
    return name in catalog.passes or names.is_upstream(name) or bool(names.slip_of(name, catalog.passes))


def _has_option(name: str, value: Value | None, catalog: Catalog) -> bool:
    entry = catalog.passes.get(name)
    return bool(entry and value and value.text.partition("=")[0] in entry.options)


def is_built(command: Command, library: Library) -> bool:
    """Whether the project builds it, with the driver of `mlir-opt`."""
    from pipelint.mlir.sources import own

    return program_name(command.words[0]) in own(library).tools


def names_own_pass(command: Command, library: Library) -> bool:
    """Whether it is named like such a tool, and has the flag of a pass that the project defines for MLIR."""
    from pipelint.mlir.sources import own

    flags = split(command.words, lambda name: False).flags
    return is_named_like_opt(command) and any(flag.name in own(library).passes for flag in flags)
