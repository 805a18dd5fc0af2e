"""`pipelint check`."""

from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from pipelint.cli import console
from pipelint.cli.inputs import Inputs, overrides_of, rules_of
from pipelint.cli.lint import Format, lint
from pipelint.cli.options import Config, Exclude, Paths, Pipeline, Releases, StdinFilename
from pipelint.model import PipelintError
from pipelint.project.settings import Overrides
from pipelint.report.terminal import counted


def check(
    paths: Paths = None,
    pipeline: Pipeline = None,
    llvm: Releases = None,
    fix: Annotated[bool, typer.Option("--fix", help="Make the safe fixes, and report what is left.")] = False,
    unsafe: Annotated[
        bool, typer.Option("--unsafe", help="With --fix, also make those that may change the meaning.")
    ] = False,
    output_format: Annotated[Format, typer.Option(help="How to write the findings.")] = Format.TEXT,
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE,...", help="Report only these; `default` and `all` are groups."),
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULE,...", help="Do not report these.")] = None,
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Count the findings of each rule.")
    ] = False,
    no_baseline: Annotated[
        bool, typer.Option("--no-baseline", help="Also report the findings that the baseline holds.")
    ] = False,
    exit_zero: Annotated[bool, typer.Option("--exit-zero", help="Exit with 0 whatever is found.")] = False,
    error_on_warning: Annotated[
        bool, typer.Option("--error-on-warning", help="Exit with 1 for a warning too.")
    ] = False,
    config: Config = None,
    exclude: Exclude = None,
    stdin_filename: StdinFilename = None,
) -> None:
    """Report what a release refuses, or runs in a way that surprises."""
    if statistics and output_format in (Format.SARIF, Format.GITHUB):
        raise PipelintError(f"--statistics has no {output_format.value} form: use text or json")
    if exit_zero and error_on_warning:
        raise PipelintError("give either --exit-zero or --error-on-warning, not both")
    if unsafe and not fix:
        raise PipelintError("--unsafe is for --fix")
    overrides = overrides_of(llvm, config, exclude)._replace(
        select=rules_of(select) or None, ignore=rules_of(ignore), every_finding=no_baseline
    )
    if fix and (pipeline is not None or stdin_filename or "-" in (paths or ())):
        raise PipelintError("--fix writes files: `pipelint migrate --fix` also takes -p and standard input")
    has_failed = fix and not _fix(paths, overrides, unsafe)
    failing = () if exit_zero else ("error", "warning") if error_on_warning else ("error",)
    status = lint(Inputs(paths, pipeline, stdin_filename, overrides), output_format, statistics, failing)
    raise typer.Exit(2 if has_failed else status)


def _fix(paths: list[str] | None, overrides: Overrides, unsafe: bool) -> bool:
    """False where a file could not be written. Trouble with reading one is left for the check to tell."""
    from pipelint.cli.revise import Mode, revise
    from pipelint.findings import autofix

    made = 0
    for _ in range(autofix.ROUNDS):
        inputs = Inputs(paths, None, None, overrides, quiet=True)
        totals = revise(inputs, partial(autofix.fixed, unsafe=unsafe), Mode.WRITE).totals
        made += totals.fixed
        if not totals.files or totals.unwritten:
            break
    if made:
        console.err(f"Made {counted(made, 'fix')}.\n")
    return not totals.unwritten
