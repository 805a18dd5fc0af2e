"""What `migrate` and `fmt` do with a revision: write it, show it or name its file."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import partial
from itertools import groupby
from typing import NamedTuple

from pipelint.cli import console
from pipelint.cli.inputs import Inputs
from pipelint.findings.location import Diagnostic, Region, diagnosed, positions
from pipelint.fixes.plan import by_file
from pipelint.fixes.revision import Revision, Tried
from pipelint.model import FILE_SPACE, Edit, PipelintError, apply_edits
from pipelint.project import files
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
    edits, findings, fixed, unsafe, left, linked, risky, tests = reviser(source)
    planned = {base: (*source.file_at(base), own) for base, own in by_file(edits)}
    blocked = _blocked(planned, linked, root) if mode is Mode.WRITE else {}
    outcomes = []
    for base, (path, old, own) in planned.items():
        output, trouble = "", blocked.get(base, "")
        if mode is Mode.WRITE and not trouble:
            try:
                files.write(path, old, own, root)
            except PipelintError as error:
                trouble = str(error)
        elif mode is Mode.DIFF and shown:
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
    is_written = any(outcome.totals.files for outcome in outcomes)
    totals = Totals(0, fixed * is_written, unsafe, left, risky * is_written)
    return [*outcomes, _Outcome(source.path, totals=totals, tests=tests)] if outcomes or tests else []


def _placed(path: str, old: str, edits: Sequence[Edit]) -> list[tuple[str, Region, str]]:
    at = positions(old, [offset for edit in edits for offset in edit.span])
    return [(path, Region(at[start], at[end]), new) for (start, end), new in edits]


def _blocked(
    planned: Mapping[int, tuple[str, str, object]], linked: Sequence[frozenset[int]], root: str
) -> dict[int, str]:
    """Half of a fix that spans files would break the project, so an unwritable file holds the others."""
    blocked = {}
    for base, (path, _, _) in planned.items():
        try:
            files.writable(path, root)
        except PipelintError as error:
            blocked[base] = str(error)
    groups = [{number * FILE_SPACE for number in numbers} for numbers in linked]
    while held := next(
        (group for group in groups if group & blocked.keys() and group - blocked.keys()), None
    ):
        cause = planned[min(held & blocked.keys())][0]
        blocked |= dict.fromkeys(
            held - blocked.keys(), f"a fix in it also changes {cause}, which is not written"
        )
    return blocked
