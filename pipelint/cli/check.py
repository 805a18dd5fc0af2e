"""`pipelint check`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import Annotated

import typer

from pipelint.cli import console
from pipelint.cli.inputs import Inputs
from pipelint.cli.options import Paths, Pipeline, StdinFilename
from pipelint.engine import checking
from pipelint.engine.location import Diagnostic, diagnose
from pipelint.engine.settings import Overrides, parse_releases, parse_rules
from pipelint.engine.source import Source
from pipelint.model import PipelintError
from pipelint.report import text
from pipelint.report.terminal import counted


class Format(str, Enum):
    TEXT = "text"
    CONCISE = "concise"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"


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
    if statistics and output_format in (Format.SARIF, Format.GITHUB):
        raise PipelintError(f"--statistics has no {output_format.value} form: use text or json")
    overrides = Overrides(
        releases=() if llvm is None else parse_releases(llvm),
        select=_rules(select) if select else None,
        ignore=_rules(ignore or []),
    )
    inputs = Inputs(paths, pipeline, stdin_filename, overrides)
    counts: Counter[str] = Counter()

    def diagnostics() -> Iterator[Diagnostic]:
        for found in inputs.results(_diagnose):
            counts.update(diagnostic.finding.severity for diagnostic in found)
            yield from found

    for part in _rendered(diagnostics(), output_format, statistics):
        console.out(part)
    if output_format in (Format.TEXT, Format.CONCISE):
        if counts:
            console.err(f"Found {' and '.join(counted(counts[kind], kind) for kind in sorted(counts))}.\n")
        elif console.is_terminal(sys.stderr) and not inputs.failed:
            where = f" in {counted(len(inputs.entries), 'file')}" if inputs.text is None else ""
            console.err(f"No findings{where}.\n")
    raise typer.Exit(2 if inputs.failed else int("error" in counts))


def _rules(values: list[str]) -> frozenset[str]:
    return parse_rules(name.strip() for value in values for name in value.split(","))


def _diagnose(source: Source, root: str) -> list[Diagnostic]:
    findings = checking.check(source)
    return diagnose(source.path, source.text, findings) if findings else []


def _rendered(diagnostics: Iterable[Diagnostic], form: Format, statistics: bool) -> Iterator[str]:
    if form is Format.JSON:
        from pipelint.report import records

        return (records.statistics if statistics else records.findings)(diagnostics)
    if form is Format.SARIF:
        from pipelint.report import sarif

        return sarif.log(diagnostics)
    if form is Format.GITHUB:
        from pipelint.report import github

        return github.commands(diagnostics)
    render = text.statistics if statistics else text.full if form is Format.TEXT else text.concise
    return render(diagnostics, console.has_colour(sys.stdout))
