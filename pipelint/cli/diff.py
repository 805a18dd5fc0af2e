"""`pipelint diff`."""

from __future__ import annotations

import sys
from typing import Annotated, NamedTuple

import typer

from pipelint.cli import console
from pipelint.cli.inputs import settings_here
from pipelint.cli.options import Form
from pipelint.compare import llvm, mlir
from pipelint.compare.changes import MAX_PASSES, compare
from pipelint.compare.entries import Side
from pipelint.findings import checking, rewriting
from pipelint.findings.location import diagnose
from pipelint.mlir.command import read
from pipelint.mlir.resolve.tree import walk
from pipelint.mlir.syntax import looks_like_mlir
from pipelint.model import Command, Context, PipelintError, Release, Tool, apply_edits
from pipelint.project.settings import Settings
from pipelint.project.source import PIPELINE, scan
from pipelint.report import comparison, records, text


class _Given(NamedTuple):
    pipeline: str
    settings: Settings

    @property
    def release(self) -> Release:
        return self.settings.releases[0]


def diff(
    first: Annotated[str, typer.Argument(metavar="PIPELINE", help="An LLVM or an MLIR pipeline.")],
    second: Annotated[
        str | None, typer.Argument(metavar="OTHER", help="What it became. With none, the same text.")
    ] = None,
    origin: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="N", help="The release that reads the first. By default, that of --to."
        ),
    ] = None,
    to: Annotated[
        str | None,
        typer.Option(
            metavar="N", help="The release that reads the second. By default, that of the settings."
        ),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Show the unchanged passes too.")] = False,
    output_format: Annotated[Form, typer.Option(help="A tree, or JSON.")] = Form.TEXT,
) -> None:
    """Compare two pipelines, or one on two releases.

    Marks: + added, - removed, > moved, ~ renamed, or with other parameters or nesting. Exit status: 0 both
    run the same passes; 1 they differ; 2 a release refuses its pipeline.
    """
    if second is None and origin is None:
        raise PipelintError("there is nothing to compare it with: give a second pipeline, or --from N")
    target = settings_here(to)
    old = _Given(first, target if origin is None else settings_here(origin)._replace(library=target.library))
    new = _Given(first if second is None else second, target)
    is_mlir = looks_like_mlir(old.pipeline) or looks_like_mlir(new.pipeline)
    project = "MLIR" if is_mlir else "LLVM"
    _require_taken(old, is_mlir)
    if second is None and old.release < new.release and _refusal(new, is_mlir):
        new = _migrated(new, old.release, project)
    _require_taken(new, is_mlir)
    before, after, sampled = _mlir_sides(old, new) if is_mlir else _llvm_sides(old, new)
    rows = compare(before, after)
    differs = any(row.differs for row in rows)
    skipped = sorted(before.skipped | after.skipped)
    if output_format is Form.JSON:
        whole = {
            "from": {"release": str(old.release), "pipeline": old.pipeline},
            "to": {"release": str(new.release), "pipeline": new.pipeline},
            "same": not differs,
            "sampled": sampled,
            "uncompared": skipped,
            "changes": comparison.records(rows),
        }
        console.out(records.dumps(whole) + "\n")
    else:
        releases = " to ".join(dict.fromkeys([str(old.release), str(new.release)]))
        console.out(comparison.tree(rows, everything, console.has_colour(sys.stdout)))
        console.out(comparison.paragraph(f"{project} {releases}: {comparison.summary(rows, len(skipped))}"))
        if sampled:
            console.out(comparison.paragraph(_SAMPLED))
    raise typer.Exit(int(differs))


_SAMPLED = (
    "Only names and order are compared: a release that cannot print an alias is known by the passes that ran "
    "on a sample with one loop."
)


def _refusal(given: _Given, is_mlir: bool) -> str:
    """The errors that `check` would show, whichever rules the project has chosen to hear."""
    source = scan(PIPELINE, given.pipeline, given.settings._replace(select=None, ignore=frozenset()))
    if is_mlir:  # the other side may be all that shows it
        source.sites = [source.sites[0]._replace(command=_mlir_command(given))]
    errors = [finding for finding in checking.check(source) if finding.severity == "error"]
    return "".join(text.full(diagnose(PIPELINE, given.pipeline, errors), console.has_colour(sys.stderr)))


def _require_taken(given: _Given, is_mlir: bool) -> None:
    if refusal := _refusal(given, is_mlir):
        console.err(refusal)
        project = "MLIR" if is_mlir else "LLVM"
        raise PipelintError(f"{project} {given.release} refuses this pipeline, so nothing is compared")


def _migrated(given: _Given, origin: Release, project: str) -> _Given:
    revision = rewriting.migrate(scan(PIPELINE, given.pipeline, given.settings), origin, unsafe=True)
    if revision.left or not revision.edits:
        return given
    text = apply_edits(given.pipeline, revision.edits)
    console.say("note", f"{project} {given.release} refuses the text, so it is compared as migrated: {text}")
    return given._replace(pipeline=text)


def _llvm_sides(old: _Given, new: _Given) -> tuple[Side, Side, bool]:
    sides = [(given.pipeline, given.settings.library.catalog(given.release)) for given in (old, new)]
    _require_short(max(llvm.count(*side) for side in sides))
    for pipeline, catalog in dict.fromkeys(sides):
        for name in llvm.unnamed(pipeline, catalog):
            console.say("note", f"LLVM {catalog.release} prints `{name}`, and not the passes that it holds")
    return llvm.sides(*sides)


def _mlir_command(given: _Given) -> Command:
    return Command(Tool.MLIR_PIPELINE, (given.pipeline,), Context(level="module"))


def _mlir_sides(old: _Given, new: _Given) -> tuple[Side, Side, bool]:
    before, after = (read(_mlir_command(g), g.release, g.settings.library) for g in (old, new))
    nodes = before.parts[0].nodes, after.parts[0].nodes
    _require_short(max(sum(not node.is_anchor for node in walk(side)) for side in nodes))
    return (
        mlir.side(nodes[0], before.catalog, after.catalog),
        mlir.side(nodes[1], after.catalog, before.catalog),
        False,
    )


def _require_short(passes: int) -> None:
    if passes > MAX_PASSES:
        raise PipelintError(f"a pipeline runs {passes:,} passes, and `diff` compares at most {MAX_PASSES:,}")
