"""The two dialects, their rules, and running those that suit a command."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from pipelint.dialect.protocol import Dialect
from pipelint.dialect.rule import Rule
from pipelint.judge import labels
from pipelint.judge.quoting import unquoted_pipeline
from pipelint.llvm import dialect as llvm
from pipelint.llvm.catalog.library import Library
from pipelint.model import Command, Problem, Release, Rewrite, Tool


def dialect_of(tool: Tool) -> Dialect[Library]:
    if not tool.is_mlir:
        return llvm
    from pipelint.mlir import dialect as mlir

    return mlir


def all_rules() -> dict[str, Rule[Any]]:
    rules = [*dialect_of(Tool.OPT).RULES, *dialect_of(Tool.MLIR_OPT).RULES, *labels.RULES, unquoted_pipeline]
    return {rule.name: rule for rule in rules}


def stand_in(tool: Tool, release: Release, library: Library) -> str:
    """Which catalog judges a tool's commands, where the release has none. Otherwise empty."""
    if not tool.is_mlir:
        return library.stand_in(release)
    from pipelint.mlir import catalog

    return catalog.stand_in(release, library)


def doubted(rewrite: Rewrite, tool: Tool, release: Release, library: Library) -> Rewrite:
    """A release with no catalog may have lost the very name that a rewrite brings in."""
    return rewrite._replace(risk="; ".join(filter(None, [rewrite.risk, stand_in(tool, release, library)])))


@lru_cache(maxsize=16384)
def problems(command: Command, release: Release, library: Library) -> tuple[Problem, ...]:
    """What the rules say of a command on one release, in the order of its words."""
    found = (
        p._replace(rewrite=doubted(p.rewrite, command.tool, release, library)) if p.rewrite else p
        for p in dialect_of(command.tool).problems(command, release, library)
    )
    return tuple(sorted(found, key=lambda problem: (problem.word, problem.span or (0, 0))))


def errors(command: Command, release: Release, library: Library) -> tuple[Problem, ...]:
    return tuple(problem for problem in problems(command, release, library) if problem.severity == "error")
