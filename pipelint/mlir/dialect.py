"""MLIR behind the `Dialect` protocol. Listing its rules imports none of the machinery."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pipelint.dialect.outcome import Migration, Style
from pipelint.dialect.rule import Rule
from pipelint.llvm.catalog.library import Library
from pipelint.mlir.rules import (
    mixed_flags,
    option_value,
    outer_anchor,
    overridden_pipeline,
    syntax,
    unknown_anchor,
    unknown_flag,
    unknown_option,
    unknown_pass,
    wrong_anchor,
)
from pipelint.model import Command, Problem, Release

if TYPE_CHECKING:
    from pipelint.mlir.rules.subject import Subject

RULES: tuple[Rule[Subject], ...] = (
    syntax.RULE,
    outer_anchor.RULE,
    unknown_pass.RULE,
    unknown_option.RULE,
    option_value.RULE,
    wrong_anchor.RULE,
    unknown_anchor.RULE,
    unknown_flag.RULE,
    mixed_flags.RULE,
    overridden_pipeline.RULE,
)


def problems(command: Command, release: Release, library: Library) -> list[Problem]:
    from pipelint.mlir.rules.subject import Subject

    subject = Subject(command, release, library)
    return [problem for rule in RULES for problem in rule.problems(subject)]


def migrate(command: Command, source: Release | None, target: Release, library: Library) -> Migration:
    from pipelint.mlir.migrate import migrate

    return migrate(command, source, target, library)


def reformat(command: Command, release: Release, style: Style, library: Library) -> Migration:
    from pipelint.mlir.migrate import reformat

    return reformat(command, release, style, library)
