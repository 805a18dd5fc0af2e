"""`pipelint reduce`."""

from __future__ import annotations

import os
import shlex
import shutil
from typing import Annotated

import typer

from pipelint.binaries.reduce import processes, reproducer, trials
from pipelint.binaries.reduce.driver import Driver
from pipelint.binaries.reduce.llvm import Opt
from pipelint.binaries.reduce.mlir import MlirOpt
from pipelint.binaries.reduce.reduction import NoFailure, Reduction
from pipelint.binaries.reduce.trials import Job
from pipelint.cli import console
from pipelint.cli.inputs import settings_here
from pipelint.mlir.catalog import without_own
from pipelint.mlir.syntax import looks_like_mlir
from pipelint.model import Command, PipelintError, Release, Tool
from pipelint.report.terminal import counted, visible

_OWN_FLAGS = ("o", "p", "passes", "pass-pipeline")


def reduce(
    source: Annotated[str, typer.Argument(metavar="INPUT", help="The IR on which the pipeline fails.")],
    pipeline: Annotated[
        str, typer.Option("--pipeline", "-p", metavar="PIPELINE", help="An LLVM or an MLIR pipeline.")
    ],
    opt: Annotated[str, typer.Option(metavar="PATH", help="The opt or mlir-opt to run.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="OPT_ARGUMENT", help="After --, for every run of the tool.", show_default=False
        ),
    ] = None,
    test: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND",
            help="Judges the output, whose path is added as its last word. No shell runs it. Failing is the "
            "exit status that it has after the whole pipeline, which must differ from that after no pass.",
        ),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="Write the IR before the guilty pass, and a lit test, here."),
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0.01, max=1e6, help="A longer run counts as a timeout.")
    ] = 30,
    jobs: Annotated[
        int, typer.Option("--jobs", "-j", metavar="N", min=1, max=64, help="Candidates to run side by side.")
    ] = 2,
) -> None:
    """Find a smallest pipeline that still fails on an input.

    It is the last line of standard output, also after Ctrl-C. Exit status: 0 reduced; 1 the input does not
    fail; 2 the tool or the test is missing or flaky.
    """
    job = _job(opt, arguments or [], source, test)
    if output is not None:
        reproducer.require_writable(output, job)
    reduction = None
    try:
        with processes.opened(jobs, timeout) as running:
            driver = _driver(pipeline, job, trials.release_of(job.tool, running))
            reduction = Reduction(trials.Trials(job, driver, running), pipeline, console.say)
            reduction.run()
            if output is not None:
                written = reproducer.write(reduction, output)
                console.say("wrote", f"{written.before}, on which `{written.pipeline}` fails")
                console.say("wrote", f"{written.test}, a lit test")
    except NoFailure as error:
        console.say("error", str(error))
        raise typer.Exit(1) from None
    except (KeyboardInterrupt, SystemExit, OSError):
        if reduction and reduction.best:
            _print(reduction, "stopped", "the smallest so far has")
        raise
    _print(reduction, "done", "the result has")


def _print(reduction: Reduction, kind: str, what: str) -> None:
    size, runs = reduction.size, reduction.trials.runs
    console.say(kind, f"{what} {counted(size, 'pass')}, after {runs} runs of the tool")
    console.out(visible(" ".join(reduction.best.splitlines())) + "\n")


def _job(tool: str, arguments: list[str], source: str, test: str | None) -> Job:
    if shutil.which(tool) is None:
        raise PipelintError(f"the tool is missing: {tool} is not a program that can be run")
    if not os.path.isfile(source) or not os.access(source, os.R_OK):
        raise PipelintError(f"cannot read the input: {source} is not a file that can be read")
    for word in arguments:
        if word.startswith("-") and word.lstrip("-").partition("=")[0] in _OWN_FLAGS:
            raise PipelintError(f"leave out {word}: `reduce` gives the tool its pipeline and its output")
    try:
        words = shlex.split(test or "")
    except ValueError as error:
        raise PipelintError(f"the test cannot start: {str(error).lower()} in {test}") from None
    if test is not None and not (words and shutil.which(words[0])):
        raise PipelintError(f"the test cannot start: {(words or [''])[0]!r} is not a program that can be run")
    kept = [word for word in arguments if word.lstrip("-") != "disable-output"]  # a test reads the output
    return Job(
        tool, tuple(kept), os.path.join(os.curdir, source) if source[0] in "-@" else source, tuple(words)
    )


def _driver(pipeline: str, job: Job, release: Release | None) -> Driver:
    if not pipeline.strip():
        raise PipelintError("the pipeline is empty")
    settings = settings_here(None if release is None else str(release))
    if looks_like_mlir(pipeline) or job.input.endswith((".mlir", ".mlirbc")):
        command = Command(Tool.MLIR_DOWNSTREAM, (job.tool,))
        return MlirOpt(pipeline, without_own(command, settings.releases[0], settings.library))
    if release is None:
        raise PipelintError(f"`{job.tool} --version` names no LLVM version: name an `opt` binary")
    return Opt(pipeline, settings.library.catalog(release))
