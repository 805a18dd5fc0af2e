"""MLIR behind the `Dialect` protocol. Listing its rules imports none of the machinery."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pipelint.dialect.outcome import Gaps, Migration, Style, holes_in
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
from pipelint.model import HOLE, Command, Problem, Release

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


def gaps(command: Command, release: Release, library: Library) -> Gaps:
    from pipelint.mlir.command import read

    reading = read(command, release, library)
    words = [part.word for part in reading.parts]
    if reading.hidden:
        words += [
            at
            for at, word in enumerate(command.words)
            if at and HOLE in word and not word.strip(HOLE + "-") and command.words[at - 1] != "-o"
        ]
    holes = [hole for word in sorted(set(words)) for hole in holes_in(word, 0, command.words[word])]
    has_passes = any(not part.text or part.text.text.strip(HOLE) for part in reading.parts)
    if reading.catalog.passes or not (has_passes or reading.others):
        return Gaps(tuple(holes), has_passes)
    return Gaps(tuple(holes), has_passes, "its tool has no catalog, so no name is looked up")
