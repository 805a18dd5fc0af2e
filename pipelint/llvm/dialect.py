"""LLVM behind the `Dialect` protocol."""

from __future__ import annotations

from pipelint.dialect.outcome import Gaps, Migration, Style, holes_in
from pipelint.dialect.rule import Rule
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.command.plugins import plugin_flags
from pipelint.llvm.command.reading import Reading, read, reads_llvm
from pipelint.llvm.rules.analysis_misuse import analysis_misuse
from pipelint.llvm.rules.bad_aa_pipeline import bad_aa_pipeline
from pipelint.llvm.rules.bad_extension_point import bad_extension_point
from pipelint.llvm.rules.bad_option_value import bad_option_value
from pipelint.llvm.rules.bad_parameter import bad_parameter
from pipelint.llvm.rules.clang_manager import clang_manager
from pipelint.llvm.rules.clang_option import clang_option
from pipelint.llvm.rules.cut_pipeline import cut_pipeline
from pipelint.llvm.rules.doubtful_pass import doubtful_pass
from pipelint.llvm.rules.doubtful_plugin import doubtful_plugin
from pipelint.llvm.rules.dropped_passes import dropped_passes
from pipelint.llvm.rules.drops_memoryssa import drops_memoryssa
from pipelint.llvm.rules.extra_input import extra_input
from pipelint.llvm.rules.instcombine_fixpoint import instcombine_fixpoint
from pipelint.llvm.rules.legacy_flag import legacy_flag
from pipelint.llvm.rules.legacy_plugin import legacy_plugin
from pipelint.llvm.rules.llc_pass import llc_pass
from pipelint.llvm.rules.may_abort import may_abort
from pipelint.llvm.rules.mixed_flags import mixed_flags
from pipelint.llvm.rules.needs_memoryssa import needs_memoryssa
from pipelint.llvm.rules.overridden_passes import overridden_passes
from pipelint.llvm.rules.removed_argument import removed_argument
from pipelint.llvm.rules.repeated_option import repeated_option
from pipelint.llvm.rules.repeated_passes import repeated_passes
from pipelint.llvm.rules.separate_walks import separate_walks
from pipelint.llvm.rules.syntax import syntax
from pipelint.llvm.rules.unavailable_option import unavailable_option
from pipelint.llvm.rules.unknown_pass import unknown_pass
from pipelint.llvm.rules.unknown_print_pass import unknown_print_pass
from pipelint.llvm.rules.unused_extension_point import unused_extension_point
from pipelint.llvm.rules.wrong_level import wrong_level
from pipelint.llvm.rules.wrong_target import wrong_target
from pipelint.model import HOLE, Command, Problem, Release, Tool

__all__ = ["RULES", "gaps", "migrate", "problems", "reformat"]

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
    doubtful_plugin,
    clang_manager,
    clang_option,
    llc_pass,
    mixed_flags,
    repeated_passes,
    repeated_option,
    extra_input,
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


RULES = _OF_FAULTS + _OF_COMMANDS


def problems(command: Command, release: Release, library: Library) -> list[Problem]:
    reading = read(command, library.catalog(release), library)
    refused = any(pipeline.resolution.refused for pipeline in reading.pipelines)
    rules = RULES if refused or reading.extensions else _OF_COMMANDS
    return [problem for rule in rules for problem in rule.problems(reading)]


def migrate(command: Command, source: Release | None, target: Release, library: Library) -> Migration:
    from pipelint.llvm.migrate.command import propose

    return propose(command, source, target, library)


def reformat(command: Command, release: Release, style: Style, library: Library) -> Migration:
    from pipelint.llvm.migrate.canonical import format_command

    return format_command(command, release, style, library)


def gaps(command: Command, release: Release, library: Library) -> Gaps:
    reading = read(command, library.catalog(release), library)
    if (
        command.tool is Tool.CLANG
    ):  # it may load a plugin of the front end, and have nothing to do with passes
        return Gaps((), False, foreign=not problems(command, release, library))
    if command.tool is Tool.DOWNSTREAM and not reads_llvm(command):
        return Gaps((), True, "nothing shows that it reads LLVM's IR, so no name is looked up")
    values = [
        *(pipeline.value for pipeline in reading.pipelines + reading.extensions),
        *reading.alias_pipelines,
    ]
    holes = [hole for value in values for hole in holes_in(value.word, value.start, value.text)]
    if reading.hides_flags or command.context.open_ended:
        holes += [
            hole for word in reading.arguments.unknown for hole in holes_in(word, 0, command.words[word])
        ]
    has_passes = any(value.text.strip(HOLE + ",") for value in values) or bool(
        reading.legacy or reading.levels or plugin_flags(reading)
    )
    has_file = any(command.words[word].startswith("@") for word in reading.arguments.unknown)
    return Gaps(tuple(holes), has_passes, "a response file may hold more flags" * has_file)
