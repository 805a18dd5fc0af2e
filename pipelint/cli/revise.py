"""What `migrate` and `fmt` do with a revision: write it, show it or name its file."""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from pipelint.cli import console
from pipelint.cli.inputs import Inputs
from pipelint.model import PipelintError, apply_edits
from pipelint.project import files
from pipelint.project.location import diagnose
from pipelint.project.rewriting import Revision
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


class _Outcome(NamedTuple):
    output: str
    remarks: str
    totals: Totals


def revise(inputs: Inputs, reviser: Callable[[Source], Revision], mode: Mode) -> Totals:
    if mode is Mode.WRITE and inputs.text is not None:
        mode = Mode.PRINT
    terminal = console.is_terminal(sys.stdout)
    totals, printed = Totals(), inputs.text or ""
    for outcome in inputs.results(partial(_revise, reviser, mode, console.has_colour(sys.stderr))):
        if mode is Mode.PRINT:
            printed = outcome.output if outcome.totals.files else printed
        elif mode is Mode.DIFF and terminal:
            console.out(diff.shown(outcome.output, console.has_colour(sys.stdout)))
        else:
            console.out(outcome.output)
        console.err(outcome.remarks)
        totals = Totals(*map(sum, zip(totals, outcome.totals, strict=True)))
    if mode is Mode.PRINT:  # even where nothing changed or could be read: an editor puts this in its buffer
        printed += "\n" * any(entry.path == PIPELINE for entry in inputs.entries)
        lines = (visible(line.removesuffix("\r")) for line in printed.split("\n"))
        console.out("\n".join(lines) if terminal else printed)
    return totals


def _revise(
    reviser: Callable[[Source], Revision], mode: Mode, colour: bool, source: Source, root: str
) -> _Outcome | None:
    edits, findings, fixed, unsafe, left = reviser(source)
    if not (edits or findings):
        return None
    output = ""
    if edits and mode is Mode.WRITE:
        try:
            files.write(source.path, source.text, edits, root)
        except PipelintError as error:
            raise PipelintError(f"not written: {error}") from None
    elif edits and mode is Mode.DIFF:
        output = diff.unified(source.path, source.text, edits)
    elif edits and mode is Mode.LIST:
        output = f"Would reformat: {visible(source.path)}\n"
    elif edits:
        output = apply_edits(source.text, edits)
    remarks = "".join(text.full(diagnose(source.path, source.text, findings), colour))
    return _Outcome(output, remarks, Totals(int(bool(edits)), fixed, unsafe, left))
