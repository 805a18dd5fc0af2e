"""What `pipelint check` does. It needs no Typer, so that a plain call can start without it."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from enum import Enum
from functools import partial

from pipelint.cli import console
from pipelint.cli.inputs import Inputs, is_hook, overrides_of
from pipelint.findings import checking
from pipelint.findings.location import Diagnostic, diagnosed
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
    return lambda: lint(
        Inputs(paths, None, None, overrides_of(options.get("--llvm"), None, None)), Format(form)
    )


def lint(
    inputs: Inputs, output_format: Format, statistics: bool = False, failing: Collection[str] = ("error",)
) -> int:
    """Returns the exit status, which is 1 for a finding of a `failing` severity."""
    # Proving a fix takes a second evaluation, and annotations say nothing of it.
    diagnose = partial(_diagnose, output_format is not Format.GITHUB)
    if is_hook(inputs.paths):
        from pipelint.cli.elsewhere import with_others

        diagnostics = with_others(inputs, diagnose)
    else:
        diagnostics = inputs.results(diagnose, for_findings=True)
    counts = Counter(diagnostic.finding.severity for diagnostic in diagnostics)
    for part in _rendered(diagnostics, output_format, statistics):
        console.out(part)
    if output_format in (Format.TEXT, Format.CONCISE):
        new = " new" * bool(inputs.baselines)
        if counts:
            found = " and ".join(counted(counts[kind], f"{new} {kind}".strip()) for kind in sorted(counts))
            console.err(f"Found {found}.{_fixable(diagnostics) if inputs.text is None else ''}\n")
        elif console.is_terminal(sys.stderr) and not inputs.failed:
            where = f" in {counted(len(inputs.entries), 'file')}" if inputs.text is None else ""
            console.err(f"No{new} findings{where}.\n")
        inputs.account(bool(counts) or console.is_terminal(sys.stderr))
    return 2 if inputs.failed else int(any(severity in counts for severity in failing))


def _fixable(diagnostics: Iterable[Diagnostic]) -> str:
    safe = Counter(fix.safe for diagnostic in diagnostics if (fix := diagnostic.finding.fix))
    parts = [f"--fix mends {safe[True]}"] * bool(safe[True])
    parts += [f"--fix --unsafe {f'{safe[False]} more' if parts else f'mends {safe[False]}'}"] * bool(
        safe[False]
    )
    return f" {', and '.join(parts)}." * bool(parts)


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
