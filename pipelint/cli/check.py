"""`pipelint check`."""

from __future__ import annotations

from typing import Annotated

import typer

from pipelint.cli.lint import Format, lint
from pipelint.cli.options import Paths, Pipeline, StdinFilename


def check(
    paths: Paths = None,
    pipeline: Pipeline = None,
    llvm: Annotated[
        str | None,
        typer.Option(metavar="N|A..B", help="The release, or the range, that must take each command."),
    ] = None,
    output_format: Annotated[Format, typer.Option(help="How to write the findings.")] = Format.TEXT,
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE,...", help="Report only these; `default` and `all` are groups."),
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULE,...", help="Do not report these.")] = None,
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Count the findings of each rule.")
    ] = False,
    stdin_filename: StdinFilename = None,
) -> None:
    """Report what a release refuses, or runs in a way that surprises."""
    raise typer.Exit(lint(paths, pipeline, llvm, output_format, select, ignore, statistics, stdin_filename))
