"""The commands."""

from __future__ import annotations

from importlib import import_module
from typing import Annotated

import typer

from pipelint import __version__
from pipelint.cli import console

# Each command, in the order of the help, with the module that defines it under that name.
_MODULES = {
    "check": "check",
    "sites": "sites",
    "migrate": "rewrite",
    "fmt": "rewrite",
    "baseline": "baseline",
    "explain": "explain",
    "diff": "diff",
    "reduce": "reduce",
    "passes": "passes",
    "rule": "rule",
    "lsp": "lsp",
    "catalog": "catalog",
}


def app(first_word: str = "") -> typer.Typer:
    """Where the first word names a command, no other is imported, so none slows the start of another."""
    made = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in [first_word] if first_word in _MODULES else _MODULES:
        command = getattr(import_module(f"pipelint.cli.{_MODULES[name]}"), name)
        if isinstance(command, typer.Typer):
            made.add_typer(command, name=name)
        else:
            made.command()(command)
    return made


def _print_version(wanted: bool) -> None:
    if wanted:
        console.out(f"pipelint {__version__}\n")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", "-V", callback=_print_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    """Check, format and migrate LLVM and MLIR pass pipelines, wherever they are written.

    Exit status: 0 nothing to do; 1 errors found, or changes pending or left for a person; 2 pipelint could
    not do its job.
    """
