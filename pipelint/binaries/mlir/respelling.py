"""A migrated MLIR command in the names of the release that it came from, so that one binary can run both."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pipelint.mlir import syntax
from pipelint.mlir.catalog import history
from pipelint.mlir.command import PIPELINE_FLAG, Part, Reading
from pipelint.mlir.migrate.names import anchor_name
from pipelint.mlir.migrate.shape import lone_anchor
from pipelint.mlir.resolve import scalars
from pipelint.mlir.resolve.tree import Node, walk
from pipelint.pipeline.tree import Element, Option


class Respeller:
    """It undoes the renames that change no meaning, and nothing else: order and nesting are on trial."""

    def __init__(self, old: Reading, new: Reading) -> None:
        self._old, self._new = old, new
        self._source, self._target = old.catalog, new.catalog
        self._anchors = {anchor_name(name, self._target): name for name in self._source.operation_names()}
        self._written: dict[str, list[Element]] = {}  # the old command's passes, by their new names
        for node in walk(node for part in old.parts for node in part.nodes):
            fate = history.of_pass(node.element.name, self._target)
            if not node.is_anchor and not (fate and (fate.risks or not fate.name)):
                self._written.setdefault((fate and fate.name) or node.element.name, []).append(node.element)

    def words(self) -> list[str]:
        former = {
            fate.name: flag.name
            for flag in self._old.others
            if (fate := history.of_flag(flag.name, self._target))
        }
        flags = [
            f"--{former.get(flag.name, flag.name)}{f'={flag.value.text}' if flag.value else ''}"
            for flag in self._new.others
        ]
        return flags + [self._part(part) for part in self._new.parts]

    def _part(self, part: Part) -> str:
        if not part.text:
            (element,) = self._elements(part.nodes)
            options = syntax.print_options(element.options)
            return f"--{element.name}={options}" if options else f"--{element.name}"
        unwraps = self._target.habits.wrapped and not self._source.habits.wrapped
        outer = lone_anchor(part) if unwraps else None
        text = syntax.print_pipeline(self._elements(outer.children if outer else part.nodes))
        return f"--{PIPELINE_FLAG}={text}"

    def _elements(self, nodes: Sequence[Node]) -> tuple[Element, ...]:
        return tuple(self._anchor(node) if node.is_anchor else self._pass(node.element) for node in nodes)

    def _anchor(self, node: Node) -> Element:
        name = node.element.name
        return node.element._replace(name=self._anchors.get(name, name), inner=self._elements(node.children))

    def _pass(self, element: Element) -> Element:
        """The nth use of a pass in the new command stands for its nth use in the old."""
        uses = self._written.get(element.name)
        if not uses or element.name not in self._target.passes:
            return element
        old = uses.pop(0) if len(uses) > 1 else uses[0]
        return element._replace(name=old.name, options=tuple(self._options(old, element)))

    def _options(self, old: Element, new: Element) -> Iterator[Option]:
        rest = list(new.options)
        for option in old.options:
            value = option.value or ""
            truth = "true" if value in scalars.TRUE else "false" if value in scalars.FALSE else value
            fate = history.of_option(new.name, option.key, self._target)
            fate = fate or history.of_values(new.name, option.key, self._target)
            if fate and fate.changes[-1].implied == truth:
                yield option
                continue
            key, wanted = option.key, option.value
            if fate and fate.name and not fate.risks:
                values = fate.changes[0].values
                key, wanted = fate.name, values.get(value, values.get(truth, option.value))
            if same := next((each for each in rest if (each.key, each.value) == (key, wanted)), None):
                rest.remove(same)
                yield option
        yield from rest
