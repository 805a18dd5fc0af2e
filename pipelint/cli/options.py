"""Arguments and options that several commands share."""

from __future__ import annotations

from enum import Enum
from typing import Annotated

import typer


class Form(str, Enum):
    TEXT = "text"
    JSON = "json"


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
Releases = Annotated[
    str | None,
    typer.Option("--llvm", metavar="N|A..B", help="The release, or the range, that must take each command."),
]
Config = Annotated[
    str | None, typer.Option(metavar="FILE", help="Read the settings from this file, for every folder.")
]
Exclude = Annotated[
    list[str] | None,
    typer.Option(metavar="PATTERN,...", help="Leave these out too. Patterns are those of .gitignore."),
]
