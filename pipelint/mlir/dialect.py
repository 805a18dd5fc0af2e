"""MLIR behind the `Dialect` protocol. Listing its rules imports none of the machinery."""

from __future__ import annotations

from pipelint.dialect.outcome import Gaps, Migration, Style, holes_in
from pipelint.llvm.catalog.library import Library
from pipelint.mlir.rules.pages import RULES
from pipelint.model import HOLE, Command, Problem, Release

__all__ = ["RULES", "gaps", "migrate", "problems", "reformat"]

_MOST_DOUBTS = 100


def problems(command: Command, release: Release, library: Library) -> list[Problem]:
    from pipelint.mlir.rules.subject import Subject

    subject = Subject(command, release, library)
    return [_unless_help(problem, command) for rule in RULES for problem in rule.problems(subject)]


def _unless_help(problem: Problem, command: Command) -> Problem:
    is_flag = problem.rule == "mlir-unknown-pass" and problem.span and problem.span.start == 1
    if not (is_flag and command.words[problem.word].startswith("-h")):
        return problem
    note = "the tool reads this flag as `-h`, so it prints its help, runs nothing and succeeds"
    return problem._replace(severity="warning", notes=(note, *problem.notes))


def migrate(command: Command, source: Release | None, target: Release, library: Library) -> Migration:
    from pipelint.mlir.migrate import migrate

    return migrate(command, source, target, library)


def reformat(command: Command, release: Release, style: Style, library: Library) -> Migration:
    from pipelint.mlir.migrate import reformat

    return reformat(command, release, style, library)


def gaps(command: Command, release: Release, library: Library) -> Gaps:
    from pipelint.mlir.catalog import program_name
    from pipelint.mlir.command import read
    from pipelint.mlir.resolve.tree import walk

    reading = read(command, release, library)
    if reading.foreign:
        return Gaps((), False, foreign=True)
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
        names = tuple((doubt.word, doubt.span, doubt.message) for doubt in reading.doubts[:_MOST_DOUBTS])
        doubted = {word for word, _, _ in names}
        known = any(
            node.entry or part.word not in doubted for part in reading.parts for node in walk(part.nodes)
        )
        return Gaps(tuple(holes), known if names else has_passes, names=names)
    tool = program_name(command.words[0]).replace(HOLE, "...")
    return Gaps(
        tuple(holes), has_passes, f"nothing shows that `{tool}` is built on MLIR, so no name is looked up"
    )
