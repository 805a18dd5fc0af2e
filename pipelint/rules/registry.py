"""Every rule, and running those that suit a command."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from pipelint.catalog.library import Library
from pipelint.command.reading import Reading, read
from pipelint.model import Command, Problem, Release
from pipelint.rules.analysis_misuse import analysis_misuse
from pipelint.rules.bad_aa_pipeline import bad_aa_pipeline
from pipelint.rules.bad_extension_point import bad_extension_point
from pipelint.rules.bad_option_value import bad_option_value
from pipelint.rules.bad_parameter import bad_parameter
from pipelint.rules.cut_pipeline import cut_pipeline
from pipelint.rules.doubtful_pass import doubtful_pass
from pipelint.rules.dropped_passes import dropped_passes
from pipelint.rules.drops_memoryssa import drops_memoryssa
from pipelint.rules.instcombine_fixpoint import instcombine_fixpoint
from pipelint.rules.legacy_flag import legacy_flag
from pipelint.rules.legacy_plugin import legacy_plugin
from pipelint.rules.may_abort import may_abort
from pipelint.rules.mixed_flags import mixed_flags
from pipelint.rules.needs_memoryssa import needs_memoryssa
from pipelint.rules.overridden_passes import overridden_passes
from pipelint.rules.removed_argument import removed_argument
from pipelint.rules.repeated_passes import repeated_passes
from pipelint.rules.rule import Rule
from pipelint.rules.separate_walks import separate_walks
from pipelint.rules.syntax import syntax
from pipelint.rules.unavailable_option import unavailable_option
from pipelint.rules.unknown_pass import unknown_pass
from pipelint.rules.unknown_print_pass import unknown_print_pass
from pipelint.rules.unused_extension_point import unused_extension_point
from pipelint.rules.wrong_level import wrong_level
from pipelint.rules.wrong_target import wrong_target

# Most commands have no fault, so these are asked only where the resolver has found one.
_OF_FAULTS: tuple[Rule[Reading], ...] = (
    syntax,
    unknown_pass,
    analysis_misuse,
    wrong_level,
    bad_parameter,
    needs_memoryssa,
    wrong_target,
    doubtful_pass,
)
_OF_COMMANDS: tuple[Rule[Reading], ...] = (
    legacy_flag,
    legacy_plugin,
    mixed_flags,
    repeated_passes,
    unavailable_option,
    bad_option_value,
    bad_aa_pipeline,
    bad_extension_point,
    cut_pipeline,
    removed_argument,
    instcombine_fixpoint,
    separate_walks,
    drops_memoryssa,
    may_abort,
    overridden_passes,
    dropped_passes,
    unused_extension_point,
    unknown_print_pass,
)


def all_rules() -> dict[str, Rule[Any]]:
    from pipelint.rules import mlir

    rules: list[Rule[Any]] = [*_OF_FAULTS, *_OF_COMMANDS, *mlir.RULES]
    return {rule.name: rule for rule in rules}


@lru_cache(maxsize=16384)
def problems(command: Command, release: Release, library: Library) -> tuple[Problem, ...]:
    """What the rules say of a command on one release, in the order of its words."""
    if command.tool.is_mlir:
        from pipelint.rules import mlir

        return tuple(mlir.check(command, release, library))
    reading = read(command, library.catalog(release), library)
    refused = any(pipeline.resolution.refused for pipeline in reading.pipelines)
    rules = _OF_FAULTS + _OF_COMMANDS if refused or reading.extensions else _OF_COMMANDS
    found = [rule.problem(report) for rule in rules for report in rule.visit(reading)]
    return tuple(sorted(found, key=lambda problem: (problem.word, problem.span or (0, 0))))


def errors(command: Command, release: Release, library: Library) -> tuple[Problem, ...]:
    return tuple(problem for problem in problems(command, release, library) if problem.severity == "error")
