"""`pipelint sites`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from pipelint.cli import console
from pipelint.cli.inputs import Inputs, overrides_of
from pipelint.cli.options import Config, Exclude, Form, Paths, StdinFilename
from pipelint.report import sites as report


def sites(
    paths: Paths = None,
    llvm: Annotated[
        str | None,
        typer.Option(metavar="N|A..B", help="List the sites that this release, or range, reaches."),
    ] = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="List only those whose passes are not all known, by cause.")
    ] = False,
    output_format: Annotated[Form, typer.Option(help="How to write the list.")] = Form.TEXT,
    config: Config = None,
    exclude: Exclude = None,
    stdin_filename: StdinFilename = None,
) -> None:
    """List the commands and pipelines that were found, and what is not known of each."""
    inputs = Inputs(paths, None, stdin_filename, overrides_of(llvm, config, exclude))
    rows = [row for row in inputs.results(report.rows) if row.known != "whole" or not partial]
    if output_format is Form.JSON:
        console.out("".join(report.as_json(rows)))
    else:
        console.out(
            "".join((report.by_cause if partial else report.as_text)(rows, console.has_colour(sys.stdout)))
        )
        console.err(f"{inputs.summary}\n")
    raise typer.Exit(2 if inputs.failed else 0)
