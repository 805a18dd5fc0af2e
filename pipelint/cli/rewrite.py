"""`pipelint migrate` and `pipelint fmt`."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Annotated

import typer

from pipelint.cli import batches, console
from pipelint.cli.inputs import Inputs, is_hook, one_release, rules_of
from pipelint.cli.options import Config, Exclude, Form, Paths, Pipeline, StdinFilename
from pipelint.cli.revise import Mode, Revised, Totals, revise
from pipelint.findings import rewriting
from pipelint.fixes.revision import Revision, Verdict
from pipelint.model import PipelintError, Release
from pipelint.project.settings import Overrides
from pipelint.project.source import Source
from pipelint.report import migration, records, text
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
    drop_duplicates: Annotated[
        bool, typer.Option("--drop-duplicates", help="Delete a RUN line that becomes a copy of another.")
    ] = False,
    verify: Annotated[
        bool,
        typer.Option("--verify", help="Try each rewrite on real binaries; keep back any that differs."),
    ] = False,
    allow_untried: Annotated[
        bool,
        typer.Option("--allow-untried", help="For --verify: also make the rewrites that cannot be tried."),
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
    output_format: Annotated[Form, typer.Option(help="How to write the result.")] = Form.TEXT,
    select: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE,...", help="Rewrite only what has a finding of one of these."),
    ] = None,
    statistics: Annotated[
        bool, typer.Option("--statistics", help="Count what is left, by rule, and print no diff.")
    ] = False,
    config: Config = None,
    exclude: Exclude = None,
    stdin_filename: StdinFilename = None,
) -> None:
    """Rewrite what is legacy or broken on the target release."""
    if verify:
        from pipelint.cli.verifying import Verifying

        verifying = Verifying(from_opt, to_opt)
        origin, to = verifying.releases(origin, to)
    elif from_opt or to_opt or from_plugin or to_plugin or allow_untried:
        raise PipelintError(
            "--from-opt, --to-opt, --from-plugin, --to-plugin and --allow-untried are for --verify"
        )
    first = None if origin is None else Release.parse(origin)
    overrides = _overrides(to, config, exclude)._replace(origin=first, select=rules_of(select) or None)
    inputs = _inputs("migrate", paths, pipeline, stdin_filename, overrides)
    for settings in {entry.project.settings for entry in inputs.entries}:  # before any file is written
        inputs.note([settings.library.stand_in(settings.origin)] if settings.origin else [])
        rewriting.require_upgrade(settings.origin, settings)
    mode = Mode.WRITE if fix or pipeline is not None else Mode.DIFF
    reviser: Callable[..., Revision]
    is_quiet = fix and is_hook(paths)
    reviser = partial(
        rewriting.migrate,
        unsafe=unsafe,
        retarget=retarget,
        drop_duplicates=drop_duplicates,
        only_reported=bool(select),
        explains=not is_quiet,
    )
    if verify:
        targets = {entry.project.settings.releases[-1] for entry in inputs.entries}
        reviser = verifying.guarding(
            reviser, first, targets, from_plugin or (), to_plugin or (), allow_untried
        )
    reviser = partial(_only_made, reviser) if is_quiet else reviser
    revised = revise(inputs, reviser, mode, shown=output_format is Form.TEXT and not statistics)
    totals = revised.totals
    if output_format is Form.JSON:
        console.out(_as_json(revised, statistics))
    else:
        console.out("".join(text.statistics(revised.diagnostics, console.has_colour(sys.stdout))))
        console.err("".join(migration.tests(revised.tests)))
        _sum_up(inputs, totals, is_written=mode is Mode.WRITE, is_quiet=is_quiet)
    pending = totals.fixed if mode is Mode.DIFF else 0
    is_stale = any(test.verdict in (Verdict.STALE, Verdict.FAILS) for test in revised.tests)
    raise typer.Exit(2 if inputs.failed else int(bool(pending or totals.unsafe or totals.left or is_stale)))


def _overrides(release: str | None, config: str | None, exclude: list[str] | None) -> Overrides:
    """A person who runs the command wants all of it done. A hook leaves what the baseline has put off."""
    return one_release(release, config, exclude)._replace(every_finding="PRE_COMMIT" not in os.environ)


def _inputs(
    command: str,
    paths: list[str] | None,
    pipeline: str | None,
    stdin_filename: str | None,
    overrides: Overrides,
) -> Inputs:
    if paths and is_hook(paths):
        with batches.earlier(command, paths) as earlier:
            return Inputs(
                paths, pipeline, stdin_filename, overrides._replace(also_given=frozenset(earlier.paths))
            )
    return Inputs(paths, pipeline, stdin_filename, overrides)


def _only_made(reviser: Callable[[Source], Revision], source: Source) -> Revision:
    """A hook that writes leaves all else to the one that checks, so that an error is printed once."""
    revision = reviser(source)
    has_risks = any(fix.is_risky for fix in revision.made)
    reviews = (finding for finding in revision.findings if has_risks and finding.rule == "unsafe-rewrite")
    return revision._replace(findings=tuple(reviews), unsafe=0, left=0)


def _as_json(revised: Revised, statistics: bool) -> str:
    totals, tests, diagnostics, edits = revised
    document: dict[str, object] = {
        "files": totals.files,
        "safe": totals.fixed - totals.risky,
        "unsafe": totals.risky,
        "need_unsafe": totals.unsafe,
        "left": totals.left,
    }
    if statistics:
        document["statistics"] = records.counts(diagnostics)
    else:
        document["edits"] = [
            {"path": path, **records.place(region), "text": new} for path, region, new in edits
        ]
        document["findings"] = list(map(records.record, diagnostics))
        document["tests"] = list(map(migration.test_record, tests))
    return records.dumps(document) + "\n"


def _sum_up(inputs: Inputs, totals: Totals, is_written: bool, is_quiet: bool) -> None:
    if totals.fixed or totals.unsafe or totals.left:
        fixed = f"{counted(totals.fixed, 'command')} {'fixed' if is_written else 'to fix with --fix'}"
        where = f" in {counted(totals.files, 'file')}" if inputs.text is None and totals.files else ""
        where += f" ({totals.fixed - totals.risky} safe, {totals.risky} unsafe)" * bool(totals.risky)
        needs = "needs" if totals.unsafe == 1 else "need"
        rest = "" if is_quiet else f", {totals.unsafe} {needs} --unsafe, {totals.left} left for a person"
        console.err(f"{fixed}{where}{rest}.\n")
    elif console.is_terminal(sys.stderr) and not inputs.failed:
        console.err("Nothing to migrate.\n")
    if not is_quiet:
        inputs.account(any(totals) or console.is_terminal(sys.stderr))


def fmt(
    paths: Paths = None,
    pipeline: Pipeline = None,
    llvm: Annotated[str | None, typer.Option(metavar="N", help="The release whose nesting to write.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; name the files that would change.")
    ] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Write nothing; print a diff.")] = False,
    style: Annotated[
        Style | None,
        typer.Option(help="Spell out every adaptor (the default), or drop those that opt infers."),
    ] = None,
    config: Config = None,
    exclude: Exclude = None,
    stdin_filename: StdinFilename = None,
) -> None:
    """Write pipelines as canonical text, in place."""
    inputs = _inputs("fmt", paths, pipeline, stdin_filename, _overrides(llvm, config, exclude))
    mode = Mode.DIFF if diff else Mode.LIST if check else Mode.WRITE
    reviser = partial(rewriting.reformat, style=style.value if style else None)
    totals = revise(inputs, partial(_only_made, reviser) if is_hook(paths) else reviser, mode).totals
    if totals.left or (totals.files and inputs.text is None):
        done = "reformatted" if mode is Mode.WRITE else "would be reformatted"
        left = f", {counted(totals.left, 'command')} left for a person" if totals.left else ""
        console.err(f"{counted(totals.files, 'file')} {done}{left}.\n")
    elif console.is_terminal(sys.stderr) and inputs.text is None and not inputs.failed:
        console.err("Nothing to reformat.\n")
    pending = totals.files if mode is not Mode.WRITE else 0
    raise typer.Exit(2 if inputs.failed else int(bool(pending or totals.unsafe or totals.left)))
