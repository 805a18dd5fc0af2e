"""A resolved pipeline, LLVM's or MLIR's, as the one tree that `explain`, hover and inlay hints show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.command import reading
from pipelint.llvm.expansion import recorded
from pipelint.llvm.resolve.nodes import Node, leaves
from pipelint.llvm.resolve.resolver import resolve
from pipelint.mlir import command as mlir
from pipelint.mlir.resolve.tree import Node as MlirNode
from pipelint.mlir.syntax import print_pipeline
from pipelint.model import Command, Release, Span
from pipelint.pipeline.printer import NOWHERE
from pipelint.project.settings import Settings


class Step(NamedTuple):
    """A pass, an adaptor or an anchor. Offsets count from the start of its word."""

    name: str
    level: str | None  # of the list that holds it; in MLIR, the anchor
    span: Span = NOWHERE  # of its name, where that is written
    end: int = -1  # past all that is written of it
    inner: tuple[Step, ...] | None = None
    inferred: str = ""  # why it is there, though nobody wrote it
    uses: tuple[str, ...] = ()  # of a loop adaptor: memoryssa, block-freq, branch-prob
    expansion: tuple[Step, ...] | None = None  # what an alias, or an option that is a pipeline, runs
    sampled: bool = False  # the expansion names the classes that ran on a sample
    is_point: bool = False  # no pass, but the place of an extension point


class Outline(NamedTuple):
    word: int
    steps: tuple[Step, ...]
    sound: bool  # the text is well formed, so its nesting is known
    is_flag: bool = False


def release_of(command: Command, settings: Settings) -> Release:
    return command.context.release or settings.releases[-1]


def outlines(command: Command, settings: Settings) -> list[Outline]:
    """One for each pipeline of a command, and for each pass flag of MLIR."""
    release, library = release_of(command, settings), settings.library
    if command.tool.is_mlir:
        found = mlir.read(command, release, library)
        return [_of_part(part, found) for part in found.parts]
    read = reading.read(command, library.catalog(release), library)
    return [
        Outline(
            pipeline.value.word,
            _steps(pipeline.resolution.nodes, read.catalog, pipeline.value.start),
            not pipeline.resolution.errors,
        )
        for pipeline in read.pipelines + read.extensions
    ]


def paths(
    steps: Sequence[Step], above: tuple[Step, ...] = (), expansions: bool = True
) -> Iterator[tuple[Step, ...]]:
    """Each step after those that hold it, in the order of the text."""
    for step in steps:
        yield (*above, step)
        yield from paths(step.inner or (expansions and step.expansion) or (), (*above, step), expansions)


def _steps(nodes: Sequence[Node], catalog: Catalog, start: int | None) -> tuple[Step, ...]:
    """`start` is None inside an expansion, which is written nowhere."""
    return tuple(_step(node, catalog, start) for node in nodes)


def _step(node: Node, catalog: Catalog, start: int | None) -> Step:
    span = NOWHERE if start is None or node.inferred else Span(start + node.span.start, start + node.span.end)
    step = Step(node.name, node.level, span, span.end)
    if node.inner is None:
        return _expanded(step, catalog)
    inner = _steps(node.inner, catalog, start)
    end = inner[-1].end + (not node.inferred) if inner else span.end
    uses = ["memoryssa"] * (node.name == "loop-mssa")
    # opt looks at the names only as it parses a loop adaptor: the builder of an alias decides for itself.
    if start is not None and node.level == "function" and node.inferred != "lone pass":
        passes = (child.entry for child in node.inner if child.entry and child.level == "loop")
        uses += sorted({entry.adaptor_computes for entry in passes} - {""})
    return step._replace(end=end, inner=inner, inferred=_reason(node), uses=tuple(uses))


def _expanded(step: Step, catalog: Catalog) -> Step:
    expansion = recorded(step.name, catalog)
    if expansion is None:
        return step
    if isinstance(expansion, str):
        return step._replace(expansion=_steps(resolve(expansion, catalog).nodes, catalog, None))
    return step._replace(expansion=tuple(Step(name, None) for name in expansion), sampled=True)


def _reason(node: Node) -> str:
    if not node.inferred:
        return ""
    first = node
    while first.inferred and first.inner:
        first = first.inner[0]
    name, level = f"`{first.name}`", first.level
    kind = "adaptor" if first.inner is not None else "pass"
    if node.inferred == "lone pass":
        return f"{name} is a {level} pass in a list of a higher level, so it is wrapped alone"
    if node.inferred == "fall":
        rest = "all that follows" if len(leaves([node])) > 1 else "it"
        return f"the parser drops to the {level} level at {name}, and wraps {rest}"
    if node.name == "loop-mssa":
        return f"the first pass, {name}, is a loop pass that asks for MemorySSA"
    return f"the first {kind}, {name}, stands at the {level} level, so the whole list is wrapped"


def _of_part(part: mlir.Part, found: mlir.Reading) -> Outline:
    steps, catalog = tuple(map(_of_mlir, part.nodes)), found.catalog
    if steps and part.text is None and steps[0].level not in (None, catalog.top):
        steps = (_around(steps, str(steps[0].level), catalog.top, "a flag's pass gets the anchor it needs"),)
    if steps and (part.text is None or not catalog.habits.wrapped):
        what = "the text" if part.text else "a flag's pass"
        steps = (_around(steps, catalog.top, None, f"{catalog.title} runs {what} inside the top module"),)
    broken = any(fault.kind == "syntax" for fault in part.resolution.faults)
    return Outline(part.word, steps, not broken, part.text is None)


def _around(steps: tuple[Step, ...], anchor: str, level: str | None, why: str) -> Step:
    return Step(anchor, level, end=steps[-1].end, inner=steps, inferred=why)


def _of_mlir(node: MlirNode) -> Step:
    element, children = node.element, tuple(map(_of_mlir, node.children))
    if node.is_anchor:
        return Step(element.name, node.anchor, element.span, element.end, children)
    return Step(print_pipeline([element]), node.anchor, element.span, element.end, expansion=children or None)
