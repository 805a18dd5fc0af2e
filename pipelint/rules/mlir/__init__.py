"""The rules for `mlir-opt`, its downstream tools and `PassManager.parse`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pipelint.catalog.library import Library
from pipelint.model import Command, Problem, Release
from pipelint.rules.mlir import (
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
from pipelint.rules.rule import Rule

if TYPE_CHECKING:
    from pipelint.rules.mlir.subject import Subject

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


def check(command: Command, release: Release, library: Library) -> list[Problem]:
    from pipelint.rules.mlir.subject import Subject

    subject = Subject(command, release, library)
    problems = [rule.problem(report) for rule in RULES for report in rule.visit(subject)]
    return sorted(problems, key=lambda problem: (problem.word, problem.span or (0, 0)))
