"""What `pipelint check` does. It needs no Typer, so that a plain call can start without it."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import partial

from pipelint.cli import console
from pipelint.cli.inputs import Inputs
from pipelint.model import PipelintError
from pipelint.project import checking
from pipelint.project.location import Diagnostic, diagnosed
from pipelint.project.settings import Overrides, parse_releases, parse_rules
from pipelint.project.source import Source
from pipelint.report import text
from pipelint.report.terminal import counted


class Format(str, Enum):
    TEXT = "text"
    CONCISE = "concise"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"


def plain_call(words: list[str]) -> Callable[[], int] | None:
    """The call for `check` with only paths, `--llvm` and `--output-format`; None for anything else.

    That is what hooks and editors run, and Typer takes longer to start than a small file takes to check.
    """
    if words[:1] != ["check"]:
        return None
    paths, options, rest = [], {}, iter(words[1:])
    for word in rest:
        name, equals, value = word.partition("=")
        if name in ("--llvm", "--output-format"):
            options[name] = value if equals else next(rest, "")
        elif word.startswith("-") or os.name == "nt":  # there, Typer expands wildcards as a shell would
            return None
        else:
            paths.append(word)
    form = options.get("--output-format", Format.TEXT)
    if "" in options.values() or form not in list(Format):
        return None
    return partial(lint, paths, llvm=options.get("--llvm"), output_format=Format(form))


def lint(
    paths: list[str] | None,
    pipeline: str | None = None,
    llvm: str | None = None,
    output_format: Format = Format.TEXT,
    select: list[str] | None = None,
    ignore: list[str] | None = None,
    statistics: bool = False,
    stdin_filename: str | None = None,
) -> int:
    """Returns the exit status."""
    if statistics and output_format in (Format.SARIF, Format.GITHUB):
        raise PipelintError(f"--statistics has no {output_format.value} form: use text or json")
    overrides = Overrides(
        releases=() if llvm is None else parse_releases(llvm),
        select=_rules(select) if select else None,
        ignore=_rules(ignore or []),
    )
    inputs = Inputs(paths, pipeline, stdin_filename, overrides)
    # Proving a fix takes a second evaluation, and only these forms show it.
    with_fixes = statistics or output_format in (Format.JSON, Format.SARIF)
    diagnostics = inputs.results(partial(_diagnose, with_fixes), for_findings=True)
    counts = Counter(diagnostic.finding.severity for diagnostic in diagnostics)
    for part in _rendered(diagnostics, output_format, statistics):
        console.out(part)
    if output_format in (Format.TEXT, Format.CONCISE):
        if counts:
            console.err(f"Found {' and '.join(counted(counts[kind], kind) for kind in sorted(counts))}.\n")
        elif console.is_terminal(sys.stderr) and not inputs.failed:
            where = f" in {counted(len(inputs.entries), 'file')}" if inputs.text is None else ""
            console.err(f"No findings{where}.\n")
        inputs.account(bool(counts) or console.is_terminal(sys.stderr))
    return 2 if inputs.failed else int("error" in counts)


def _rules(values: list[str]) -> frozenset[str]:
    return parse_rules(name.strip() for value in values for name in value.split(","))


def _diagnose(with_fixes: bool, source: Source, root: str) -> list[Diagnostic]:
    return diagnosed(source, checking.check(source, with_fixes))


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
