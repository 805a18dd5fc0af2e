"""What `migrate` and `fmt` do with a revision: write it, show it or name its file."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import partial
from itertools import groupby
from typing import NamedTuple

from pipelint.cli import console
from pipelint.cli.inputs import Inputs
from pipelint.findings.location import Diagnostic, Region, diagnosed, positions
from pipelint.fixes import writing
from pipelint.fixes.drafts import by_file
from pipelint.fixes.revision import Revision, Tried
from pipelint.fixes.writing import Edited
from pipelint.model import FILE_SPACE, Edit, apply_edits
from pipelint.project.source import PIPELINE, Source
from pipelint.report import diff, text
from pipelint.report.terminal import visible


class Mode(Enum):
    WRITE = auto()
    DIFF = auto()
    LIST = auto()
    PRINT = auto()  # writing, for a text that comes from no file


class Totals(NamedTuple):
    files: int = 0
    fixed: int = 0
    unsafe: int = 0
    left: int = 0
    risky: int = 0
    unwritten: int = 0  # files


class Revised(NamedTuple):
    """The findings and the edits are kept only where they were not shown."""

    totals: Totals
    tests: Sequence[Tried]
    diagnostics: Sequence[Diagnostic]
    edits: Sequence[tuple[str, Region, str]]


class _Outcome(NamedTuple):
    path: str
    output: str = ""
    remarks: str = ""
    totals: Totals = Totals()
    trouble: str = ""
    tests: Sequence[Tried] = ()
    diagnostics: Sequence[Diagnostic] = ()
    edits: Sequence[tuple[str, Region, str]] = ()


def revise(inputs: Inputs, reviser: Callable[[Source], Revision], mode: Mode, shown: bool = True) -> Revised:
    """Without `shown` it prints nothing, and gives the findings and the edits to its caller."""
    if mode is Mode.WRITE and inputs.text is not None:
        mode = Mode.PRINT
    kept: list[_Outcome] = []
    terminal = console.is_terminal(sys.stdout)
    totals, printed = Totals(), inputs.text or ""
    run = inputs.stream if mode is Mode.WRITE else inputs.results
    for outcome in run(partial(_revise, reviser, mode, shown, console.has_colour(sys.stderr))):
        kept.append(outcome._replace(output="", remarks=""))
        if mode is Mode.PRINT:
            printed = outcome.output if outcome.totals.files else printed
        elif mode is Mode.DIFF and terminal:
            console.out(diff.shown(outcome.output, console.has_colour(sys.stdout)))
        else:
            console.out(outcome.output)
        console.err(outcome.remarks)
        if outcome.trouble:
            console.say("error", f"{outcome.path}: not written: {outcome.trouble}")
            inputs.failed = True
        totals = Totals(*map(sum, zip(totals, outcome.totals, strict=True)))
    if mode is Mode.PRINT and shown:  # even where nothing changed: an editor puts this in its buffer
        printed += "\n" * any(entry.path == PIPELINE for entry in inputs.entries)
        lines = (visible(line.removesuffix("\r")) for line in printed.split("\n"))
        console.out("\n".join(lines) if terminal else printed)
    return Revised(
        totals,
        [test for outcome in kept for test in outcome.tests],
        [diagnostic for outcome in kept for diagnostic in outcome.diagnostics],
        [edit for outcome in kept for edit in outcome.edits],
    )


def _revise(
    reviser: Callable[[Source], Revision], mode: Mode, shown: bool, colour: bool, source: Source, root: str
) -> list[_Outcome]:
    edits, findings, made, unsafe, left, tests = reviser(source)
    planned = {base // FILE_SPACE: Edited(*source.file_at(base), own) for base, own in by_file(edits)}
    unwritten = writing.write(planned, made, root) if mode is Mode.WRITE else {}
    outcomes = []
    for number, (path, old, own) in planned.items():
        output, trouble = "", unwritten.get(number, "")
        if mode is Mode.DIFF and shown:
            output = diff.unified(path, old, own)
        elif mode is Mode.LIST:
            output = f"Would reformat: {visible(path)}\n"
        elif mode is Mode.PRINT:
            output = apply_edits(old, own)
        totals = Totals(files=int(not trouble), unwritten=int(bool(trouble)))
        placed = () if shown or trouble else _placed(path, old, own)
        outcomes.append(_Outcome(path, output, totals=totals, trouble=trouble, edits=placed))
    for path, group in groupby(diagnosed(source, findings), lambda diagnostic: diagnostic.path):
        found = list(group)
        remarks = "".join(text.full(found, colour)) if shown else ""
        outcomes.append(_Outcome(path, remarks=remarks, diagnostics=() if shown else found))
    written = [fix for fix in made if fix.files.isdisjoint(unwritten)]
    totals = Totals(0, len(written), unsafe, left, sum(fix.is_risky for fix in written))
    return [*outcomes, _Outcome(source.path, totals=totals, tests=tests)] if outcomes or tests else []


def _placed(path: str, old: str, edits: Sequence[Edit]) -> list[tuple[str, Region, str]]:
    at = positions(old, [offset for edit in edits for offset in edit.span])
    return [(path, Region(at[start], at[end]), new) for (start, end), new in edits]
