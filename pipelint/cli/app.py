"""The commands."""

from __future__ import annotations

from typing import Annotated

import typer

from pipelint import __version__
from pipelint.cli import console
from pipelint.cli.baseline import baseline
from pipelint.cli.catalog import catalog
from pipelint.cli.check import check
from pipelint.cli.diff import diff
from pipelint.cli.explain import explain
from pipelint.cli.lsp import lsp
from pipelint.cli.passes import passes
from pipelint.cli.reduce import reduce
from pipelint.cli.rewrite import fmt, migrate
from pipelint.cli.rule import rule
from pipelint.cli.sites import sites

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command()(check)
app.command()(sites)
app.command()(migrate)
app.command()(fmt)
app.command()(baseline)
app.command()(explain)
app.command()(diff)
app.command()(reduce)
app.command()(passes)
app.command()(rule)
app.command()(lsp)
app.add_typer(catalog, name="catalog")


def _print_version(wanted: bool) -> None:
    if wanted:
        console.out(f"pipelint {__version__}\n")
        raise typer.Exit


@app.callback()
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
