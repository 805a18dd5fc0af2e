"""The pipeline of a command, or of some flags, that `explain` is given."""

from __future__ import annotations

import sys

import typer

from pipelint import judge
from pipelint.cli import console
from pipelint.findings import checking
from pipelint.findings.location import diagnosed
from pipelint.judge.upgrade import rewritten
from pipelint.llvm.catalog.library import DEFAULT
from pipelint.llvm.command.reading import read
from pipelint.model import Command, PipelintError
from pipelint.project.settings import Settings
from pipelint.project.source import Source
from pipelint.report import text
from pipelint.report.outline import Step, outlines, release_of


def pipeline_of(source: Source) -> tuple[str, Settings]:
    """What a command, or some flags, run. Legacy flags are shown as `migrate` would write them."""
    command, library = source.sites[0].command, source.settings.library
    if source.sites[1:]:
        console.say("note", f"this explains the first of {len(source.sites)} commands")
    release = release_of(command, source.settings)
    command = command._replace(context=command.context._replace(release=None))
    rewrite, problems = judge.migrate(command, None, release, library)
    if not command.tool.is_mlir and read(command, library.catalog(release), library).manager == "legacy":
        release = max(release, DEFAULT)  # the legacy manager has no pipeline to show
        rewrite, problems = judge.migrate(command, None, release, library)
    if any(problem.severity == "error" for problem in problems):
        findings = [checking.placed(problem, source.sites[0], source) for problem in problems]
        console.out("".join(text.full(diagnosed(source, findings), console.has_colour(sys.stdout))))
        raise typer.Exit(1)
    settings = source.settings._replace(releases=(release,))
    command = rewritten(command, rewrite) if rewrite else command
    found = _text_of(command, settings)
    if not found:
        raise PipelintError("the command runs no pass")
    if rewrite:
        risk = f", though {rewrite.risk}" * bool(rewrite.risk)
        console.say("note", f"as a pipeline of LLVM {release}, this is `{found}`{risk}")
    return found, settings


def _text_of(command: Command, settings: Settings) -> str:
    if command.tool.is_mlir:
        steps = [step for outline in outlines(command, settings) for step in outline.steps]
        return (
            _spelled(steps[0]._replace(inner=tuple(s for step in steps for s in step.inner or ())))
            if steps
            else ""
        )
    reading = read(command, settings.library.catalog(settings.releases[0]), settings.library)
    texts = [pipeline.value.text for pipeline in reading.pipelines]
    return ",".join(texts + [f"default<{flag.name}>" for flag in reading.levels])


def _spelled(step: Step) -> str:
    return step.name if step.inner is None else f"{step.name}({','.join(map(_spelled, step.inner))})"
