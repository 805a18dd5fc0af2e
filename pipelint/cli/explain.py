"""`pipelint explain`."""

from __future__ import annotations

import sys
from enum import Enum
from typing import Annotated

import typer

from pipelint.cli import console
from pipelint.cli.inputs import settings_here


class View(str, Enum):
    TREE = "tree"
    LIST = "list"
    JSON = "json"


def explain(
    pipeline: Annotated[str, typer.Argument(metavar="PIPELINE", help="An LLVM or an MLIR pipeline.")],
    llvm: Annotated[str | None, typer.Option(metavar="N", help="The release that reads it.")] = None,
    view: Annotated[
        View, typer.Option("--as", help="The nesting, the passes with counts, or JSON.")
    ] = View.TREE,
) -> None:
    """Show what a release builds from a pipeline."""
    from pipelint.project import checking
    from pipelint.project.location import diagnose
    from pipelint.project.source import PIPELINE, scan
    from pipelint.report import explanation, records, text
    from pipelint.report.outline import outlines

    # A refusal is one whichever rules the project has chosen to hear.
    settings = settings_here(llvm)._replace(select=None, ignore=frozenset())
    source = scan(PIPELINE, pipeline, settings)
    found = diagnose(PIPELINE, pipeline, checking.check(source))
    if any(diagnostic.finding.severity == "error" for diagnostic in found):
        colour = console.has_colour(sys.stdout)
        console.out("".join(records.findings(found) if view is View.JSON else text.full(found, colour)))
        raise typer.Exit(1)
    console.err("".join(text.full(found, console.has_colour(sys.stderr))))
    steps = [step for outline in outlines(source.sites[0].command, settings) for step in outline.steps]
    if view is View.JSON:
        whole = {"release": str(settings.releases[0]), "pipeline": explanation.records(steps)}
        console.out(records.dumps(whole) + "\n")
    else:
        console.out((explanation.tree if view is View.TREE else explanation.listing)(steps))
