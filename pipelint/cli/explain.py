"""`pipelint explain`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from enum import Enum
from typing import Annotated

import typer

from pipelint.cli import console
from pipelint.cli.inputs import settings_here
from pipelint.cli.pasted import pipeline_of
from pipelint.findings import checking
from pipelint.findings.location import diagnose
from pipelint.llvm import expansion
from pipelint.llvm.migrate.canonical import explicit
from pipelint.llvm.resolve.resolver import resolve
from pipelint.mlir import command as mlir
from pipelint.mlir.catalog import for_command
from pipelint.mlir.syntax import print_pipeline
from pipelint.model import Command, Tool
from pipelint.project.settings import Settings
from pipelint.project.source import PIPELINE, scan
from pipelint.report import expanded, explanation, records, text
from pipelint.report.outline import Step, outlines, paths


class View(str, Enum):
    TREE = "tree"
    LIST = "list"
    JSON = "json"
    TEXT = "text"


def explain(
    pipeline: Annotated[
        str, typer.Argument(metavar="PIPELINE", help="A pipeline, flags, or a whole command.")
    ],
    llvm: Annotated[str | None, typer.Option(metavar="N", help="The release that reads it.")] = None,
    view: Annotated[
        View, typer.Option("--as", help="The nesting, the passes with counts, JSON, or a pipeline.")
    ] = View.TREE,
    expand: Annotated[
        bool, typer.Option("--expand", help="Replace each alias, such as default<O2>, by what it runs.")
    ] = False,
) -> None:
    """Show what a release builds from a pipeline."""
    # A refusal is one whichever rules the project has chosen to hear.
    settings = settings_here(llvm)._replace(select=None, ignore=frozenset())
    source = scan(PIPELINE, pipeline, settings)
    if source.sites[0].command.tool not in (Tool.PIPELINE, Tool.MLIR_PIPELINE):
        pipeline, settings = pipeline_of(source)
        source = scan(PIPELINE, pipeline, settings)
    found = diagnose(PIPELINE, pipeline, checking.check(source))
    if any(diagnostic.finding.severity == "error" for diagnostic in found):
        colour = console.has_colour(sys.stdout)
        console.out("".join(records.findings(found) if view is View.JSON else text.full(found, colour)))
        raise typer.Exit(1)
    console.err("".join(text.full(found, console.has_colour(sys.stderr))))
    _show(source.sites[0].command, settings, view, expand)


def _show(command: Command, settings: Settings, view: View, expand: bool) -> None:
    steps = [step for outline in outlines(command, settings) for step in outline.steps]
    notes: list[str] = []
    aliases = expanded.aliases(steps) if expand and not command.tool.is_mlir else []
    if expand and command.tool.is_mlir:
        _note_registered_pipelines(command, settings, steps)
    if aliases:
        catalog = settings.library.catalog(settings.releases[0])
        steps, notes = expanded.expanded(steps, catalog), expanded.notes(aliases, catalog)
    if view is View.TEXT:
        console.out(_as_text(command, settings, aliases) + "\n")
    elif view is View.JSON:
        whole: dict[str, object] = {
            "release": str(settings.releases[0]),
            "pipeline": explanation.records(steps),
        }
        if expand:
            whole["extension_points"] = list(expanded.point_records(steps))
            whole["assumes"] = expanded.assumptions(aliases, catalog) if aliases else None
        console.out(records.dumps(whole) + "\n")
    else:
        shown = (explanation.tree if view is View.TREE else explanation.listing)(steps)
        console.out(shown + "\n" * bool(notes) + "".join(f"{note}\n" for note in notes))


def _as_text(command: Command, settings: Settings, aliases: Sequence[str]) -> str:
    """With every adaptor written out, and with these aliases expanded where the release takes that back."""
    release, library = settings.releases[0], settings.library
    if command.tool.is_mlir:
        parts = mlir.read(command, release, library).parts
        return print_pipeline(node.element for part in parts for node in part.nodes)
    catalog = library.catalog(release)
    nodes = resolve(command.words[0], catalog).nodes
    reasons = {alias: expansion.why_unwritable(alias, catalog) for alias in aliases}
    for alias, reason in reasons.items():
        if reason:
            console.say("warning", f"`{alias}` is left as it is: {reason}. `--as tree` shows what it runs")
    if not all(reasons.values()):
        for note in expanded.notes(aliases, catalog):
            console.err(f"{note}\n")
    return explicit(expansion.written_out(nodes, catalog) if aliases else nodes, catalog)


def _note_registered_pipelines(command: Command, settings: Settings, steps: Sequence[Step]) -> None:
    passes = for_command(command, settings.releases[0], settings.library).passes
    for name in dict.fromkeys(step.name.partition("{")[0] for *_, step in paths(steps)):
        if name in passes and passes[name].pipeline:
            console.say("note", f"`{name}` is not expanded: `mlir-opt --dump-pass-pipeline` shows its passes")
