"""`pipelint rule`."""

from __future__ import annotations

from typing import Annotated

import typer

from pipelint import judge
from pipelint.cli import console
from pipelint.project.settings import rule_named
from pipelint.report import manual


def _complete(incomplete: str) -> list[str]:
    return [name for name in judge.all_rules() if name.startswith(incomplete)]


def rule(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="NAME", help="A rule, or `all` for the whole manual.", autocompletion=_complete
        ),
    ] = None,
) -> None:
    """Explain a rule, or list them all."""
    if name is None:
        console.out(manual.listing())
    else:
        console.out(manual.book() if name == "all" else manual.page(judge.all_rules()[rule_named(name)]))
