"""`pipelint migrate` and `pipelint fmt`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Annotated

import typer

from pipelint.cli import console
from pipelint.cli.inputs import Inputs, one_release
from pipelint.cli.options import Paths, Pipeline, StdinFilename
from pipelint.model import PipelintError, Release
from pipelint.report.terminal import counted


class Style(str, Enum):
    EXPLICIT = "explicit"
    SHORT = "short"


def migrate(
    paths: Paths = None,
    pipeline: Pipeline = None,
    origin: Annotated[
        str | None,
        typer.Option("--from", metavar="N", help="The release that the commands were written for."),
    ] = None,
    to: Annotated[str | None, typer.Option(metavar="N", help="The release that they are to run on.")] = None,
    fix: Annotated[bool, typer.Option("--fix", help="Write the files rather than print a diff.")] = False,
    unsafe: Annotated[
        bool, typer.Option("--unsafe", help="Also make rewrites that may change the meaning.")
    ] = False,
    retarget: Annotated[
        bool, typer.Option("--retarget", help="Also move commands that name their release, such as opt-14.")
    ] = False,
    verify: Annotated[
        bool,
        typer.Option("--verify", help="Try each rewrite on real binaries; keep back any that differs."),
    ] = False,
    from_opt: Annotated[
        str | None, typer.Option(metavar="PATH", help="For --verify: the source's opt, llc or mlir-opt.")
    ] = None,
    to_opt: Annotated[
        str | None, typer.Option(metavar="PATH", help="For --verify: the target's opt, llc or mlir-opt.")
    ] = None,
    from_plugin: Annotated[
        list[str] | None, typer.Option(metavar="LIB", help="For --verify: a plugin that the source may load.")
    ] = None,
    to_plugin: Annotated[
        list[str] | None, typer.Option(metavar="LIB", help="For --verify: a plugin that the target may load.")
    ] = None,
    stdin_filename: StdinFilename = None,
) -> None:
    """Rewrite what is legacy or broken on the target release."""
    from pipelint.cli.revise import Mode, revise
    from pipelint.project import rewriting

    if verify:
        from pipelint.cli.verifying import Verifying

        verifying = Verifying(from_opt, to_opt)
        origin, to = verifying.releases(origin, to)
    elif from_opt or to_opt or from_plugin or to_plugin:
        raise PipelintError("--from-opt, --to-opt, --from-plugin and --to-plugin are for --verify")
    first = None if origin is None else Release.parse(origin)
    inputs = Inputs(paths, pipeline, stdin_filename, one_release(to))
    if first:
        inputs.note(first)
        for entry in inputs.entries:  # before any file is written
            rewriting.require_upgrade(first, entry.project.settings)
    mode = Mode.WRITE if fix or pipeline is not None else Mode.DIFF
    reviser: Callable[..., rewriting.Revision]
    reviser = partial(rewriting.migrate, origin=first, unsafe=unsafe, retarget=retarget)
    if verify:
        targets = {entry.project.settings.releases[-1] for entry in inputs.entries}
        reviser = verifying.guarding(reviser, first, targets, from_plugin or (), to_plugin or ())
    totals = revise(inputs, reviser, mode)
    pending = totals.fixed if mode is Mode.DIFF else 0
    if totals.fixed or totals.unsafe or totals.left:
        fixed = f"{counted(totals.fixed, 'command')} {'fixed' if mode is Mode.WRITE else 'to fix with --fix'}"
        where = f" in {counted(totals.files, 'file')}" if inputs.text is None and totals.files else ""
        needs = "needs" if totals.unsafe == 1 else "need"
        console.err(f"{fixed}{where}, {totals.unsafe} {needs} --unsafe, {totals.left} left for a person.\n")
    elif console.is_terminal(sys.stderr) and not inputs.failed:
        console.err("Nothing to migrate.\n")
    inputs.account(any(totals) or console.is_terminal(sys.stderr))
    raise typer.Exit(2 if inputs.failed else int(bool(pending or totals.unsafe or totals.left)))


def fmt(
    paths: Paths = None,
    pipeline: Pipeline = None,
    llvm: Annotated[str | None, typer.Option(metavar="N", help="The release whose nesting to write.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; name the files that would change.")
    ] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Write nothing; print a diff.")] = False,
    style: Annotated[
        Style, typer.Option(help="Spell out every adaptor, or drop those that opt infers.")
    ] = Style.EXPLICIT,
    stdin_filename: StdinFilename = None,
) -> None:
    """Write pipelines as canonical text, in place."""
    from pipelint.cli.revise import Mode, revise
    from pipelint.project import rewriting

    inputs = Inputs(paths, pipeline, stdin_filename, one_release(llvm))
    mode = Mode.DIFF if diff else Mode.LIST if check else Mode.WRITE
    totals = revise(inputs, partial(rewriting.reformat, style=style.value), mode)
    if totals.left or (totals.files and inputs.text is None):
        done = "reformatted" if mode is Mode.WRITE else "would be reformatted"
        left = f", {counted(totals.left, 'command')} left for a person" if totals.left else ""
        console.err(f"{counted(totals.files, 'file')} {done}{left}.\n")
    elif console.is_terminal(sys.stderr) and inputs.text is None and not inputs.failed:
        console.err("Nothing to reformat.\n")
    pending = totals.files if mode is not Mode.WRITE else 0
    raise typer.Exit(2 if inputs.failed else int(bool(pending or totals.unsafe or totals.left)))
