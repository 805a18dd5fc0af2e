"""Canonical text: every adaptor written out, or none that opt would infer."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.dialect.outcome import Migration, Style
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.command.reading import Pipeline, read
from pipelint.llvm.migrate.draft import Draft
from pipelint.llvm.resolve.nodes import Node
from pipelint.llvm.resolve.shorten import shorten
from pipelint.model import HOLE, Command, Release
from pipelint.pipeline.printer import edits, show
from pipelint.pipeline.tree import Element


def _cannot_be_written(node: Node) -> bool:
    """Written out, this loop adaptor would compute profile data that the one opt infers does not."""
    entry = node.inner[0].entry if node.inner and node.inferred == "lone pass" else None
    return bool(entry and entry.adaptor_computes)


def canonical(pipeline: Pipeline, catalog: Catalog, style: Style) -> list[Element]:
    optional = _cannot_be_written if style == "explicit" else lambda node: True
    return shorten(pipeline.resolution.nodes, catalog, pipeline.level, optional)


def explicit(nodes: Sequence[Node], catalog: Catalog) -> str:
    """The text of a whole pipeline, with every adaptor that can be written."""
    return show(shorten(nodes, catalog, None, _cannot_be_written))


def format_command(command: Command, release: Release, style: Style, library: Library) -> Migration:
    """A pipeline that the release refuses, or that is not all known, is left as it is."""
    draft = Draft(read(command, library.catalog(release), library), None)
    for pipeline in [*draft.reading.pipelines, *draft.reading.extensions]:
        resolution, text = pipeline.resolution, pipeline.value.text
        if resolution.refused or resolution.abandoned or not resolution.nodes or HOLE in text:
            continue
        if pipeline.carrier and pipeline.carrier.separator != "," and "," in text:
            continue  # rustc's list is cut at its spaces, where no adaptor can go on
        written = canonical(pipeline, draft.target, style)
        if show(written) != text:
            draft.edit(pipeline.value, edits(text, written))
    return Migration(draft.rewrite())
