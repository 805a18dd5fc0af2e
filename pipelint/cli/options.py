"""Arguments and options that several commands share."""

from __future__ import annotations

from typing import Annotated

import typer

Paths = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="PATH",
        help="Files and folders, or - for standard input. With none, the current folder.",
        show_default=False,
    ),
]
Pipeline = Annotated[
    str | None,
    typer.Option("--pipeline", "-p", metavar="PIPELINE", help="Work on this pipeline rather than on files."),
]
StdinFilename = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Read standard input as this file, for its language and its settings."),
]
