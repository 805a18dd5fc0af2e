"""Successors that are not one for one: passes that were merged or split, and options that became passes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

from pipelint.mlir import syntax
from pipelint.mlir.catalog import history
from pipelint.mlir.command import Part, Reading
from pipelint.mlir.resolve import scalars
from pipelint.mlir.resolve.tree import Node
from pipelint.model import Release, Replace, Unwritable
from pipelint.pipeline.tree import Element, Option

ITSELF, VALUE = "*", "$"  # among the successors of an option: the pass that had it, and its value
_RECONCILE = "reconcile-unrealized-casts"


class Step(NamedTuple):
    """A pass as it is to be written."""

    name: str
    options: tuple[Option, ...] = ()
    on_module: bool = False


class _Item(NamedTuple):
    gap: str  # what stood between it and the element before
    text: str
    lifted: bool = False  # it is on its way out to the nearest module


def _step(text: str) -> Step:
    (element,) = syntax.parse(text).elements
    return Step(element.name, element.options)


def _passes(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield from _passes(node.children) if node.is_anchor else [node]


def unfinished(
    reading: Reading, source: Release, target: Release
) -> Iterator[tuple[Part, Node, history.Change]]:
    """The passes that have left some of their work to others since `source`, with those that are missing."""
    listed = [(part, node) for part in reading.parts for node in _passes(part.nodes)]
    for name, change in history.changes("narrowed").items():
        for index, (part, node) in enumerate(listed):
            if node.element.name != name or not source < change.gone <= target:
                continue
            earlier = (other.element.name for _, other in reversed(listed[:index]))
            before = takewhile({*change.into, *change.neutral}.__contains__, earlier)
            after = [other.element.name for _, other in listed[index + 1 :] if other.anchor == node.anchor]
            present = {*before, *after}
            missing = tuple(other for other in change.into if other not in present)
            if missing and name not in after:
                yield part, node, change._replace(into=missing)


class Plan:
    """What is to stand in the place of each pass. Raises `Unwritable`."""

    def __init__(self, reading: Reading, source: Release) -> None:
        self.reading, self.catalog = reading, reading.catalog
        self.risks: list[str] = []
        self._steps: dict[int, list[Step]] = {}  # by the identity of a node: two flags may be alike
        nodes = [node for part in reading.parts for node in _passes(part.nodes)]
        self._last = {node.element.name: index for index, node in enumerate(nodes)}
        lost = {fault.name for fault in reading.faults if fault.kind == "unknown-pass"}
        merging = False
        for index, node in enumerate(nodes):
            fate = history.of_pass(node.element.name, self.catalog) if node.element.name in lost else None
            if fate and fate.changes[-1].merges:
                merging = True
            elif fate and fate.changes[-1].into:
                self._split(index, node, fate.changes[-1])
            elif node.entry:
                self._from_options(node)
        if merging and not reading.command.context.form:  # else the rest of the run is in other calls
            self._merge(nodes, lost)
        for _, node, change in unfinished(reading, source, self.catalog.release):
            self._complete(node, nodes[list(map(id, nodes)).index(id(node)) :], change)

    def _complete(self, node: Node, rest: Sequence[Node], change: history.Change) -> None:
        for name in change.into:
            known = self.catalog.passes[name].options if name in self.catalog.passes else ()
            self._append(node, Step(name, tuple(o for o in node.element.options if o.key in known)))
        self.risks.append(change.risk)
        # Conversions that run one after the other leave casts between them, which the one pass did not.
        beside = [other for other in rest if other.anchor == node.anchor]
        if all(other.element.name != _RECONCILE for other in beside):
            last = [other for other in beside if other.element.name.endswith("-to-llvm")][-1]
            self._append(last, Step(_RECONCILE))

    def _append(self, node: Node, step: Step) -> None:
        self._steps.setdefault(id(node), [Step(node.element.name, node.element.options)]).append(step)

    def _split(self, index: int, node: Node, change: history.Change) -> None:
        steps = [
            Step(name, tuple(o for o in node.element.options if self._has(name, o.key)), change.on_module)
            for name in change.into
        ]
        if set(node.element.options) <= {option for step in steps for option in step.options}:
            follows = [s for s in steps[1:] if change.on_module and self._last.get(s.name, 0) > index]
            self._steps[id(node)] = [step for step in steps if step not in follows]
            self.risks.append(change.risk)

    def _has(self, name: str, key: str) -> bool:
        entry = self.catalog.passes.get(name)
        return bool(entry and (key in entry.options or history.of_option(name, key, self.catalog)))

    def _from_options(self, node: Node) -> None:
        name, options = node.element.name, node.element.options
        before: list[Step] = []
        after: list[Step] = []
        for option in node.element.options:
            fate = history.of_option(name, option.key, self.catalog)
            if not fate or not (into := fate.changes[-1].into):
                continue
            value = option.value or ""
            if fate.changes[-1].implied and value not in scalars.TRUE + scalars.FALSE:
                continue
            steps = [Step(text.partition("{")[0], (option,) * (VALUE in text)) for text in into]
            before += steps[: into.index(ITSELF)]
            after += steps[into.index(ITSELF) + 1 :]
            options = tuple(other for other in options if other != option)
            self.risks.append(fate.changes[-1].risk)
        if options != node.element.options:
            self._steps[id(node)] = [*before, Step(name, options), *after]

    def _merge(self, nodes: Sequence[Node], lost: set[str]) -> None:
        """The whole run goes, also those of it that the target still has."""
        members = [
            (node, change)
            for node in nodes
            if (node.element.name in lost or (node.entry and not node.entry.own))
            and (change := history.last_change(node.element.name))
            and change.merges
        ]
        name = _step(members[0][1].into[0]).name
        present = [node for node in nodes if node.element.name == name]
        options = {option.key: option for node in present for option in node.element.options}
        if len(present) > 1 or "dialect-filter" in options or any(id(n) in self._steps for n in present):
            return  # it is run in stages, and which should take over is for a person to say
        for node, change in members:
            for option in _step(change.into[0]).options:
                options.setdefault(option.key, option)
            for option in node.element.options:
                key = change.values.get(option.key, option.key)
                options.setdefault(key, option._replace(key=key))
        leaders = {id(node) for node in present} | {id(node) for node, change in members if change.leads}
        first = next((node for node in nodes if id(node) in leaders), members[0][0])
        self._steps |= {id(node): [] for node in (*present, *(node for node, _ in members))}
        self._steps[id(first)] = [Step(name, tuple(options.values()), True)]
        self.risks.append(members[0][1].risk)

    def changes(self) -> Iterator[Replace]:
        """Unlike those of a finished rewrite, their words may hold holes."""
        context = self.reading.command.context
        for part in self.reading.parts:
            if not any(id(node) in self._steps for node in _passes(part.nodes)):
                continue
            word, first, last = self.reading.command.words[part.word], part.nodes[0], part.nodes[-1]
            head = word[: first.element.span.start]
            if part.text:
                items = self._items(word, part.nodes)
                is_module = context.anchor == self.catalog.top or not self.catalog.habits.wrapped
                if any(item.lifted for item in items) and not is_module:
                    raise Unwritable(
                        "its successor runs on a module, and the pipeline is not anchored on one"
                    )
                yield Replace(part.word, (head + _joined(items) + word[last.element.end :],))
            elif part.flag:
                yield Replace(part.word, tuple(head + _as_flag(step) for step in self._steps[id(first)]))
            else:
                raise Unwritable("it has no one successor that can stand here")

    def _items(self, word: str, nodes: Sequence[Node]) -> list[_Item]:
        items = []
        for before, node in zip([None, *nodes], nodes, strict=False):
            gap = word[before.element.end : node.element.span.start] if before else ","
            found = self._anchor(word, node) if node.is_anchor else self._pass(word, node)
            items += [item._replace(gap=gap) for item in found[:1]] + found[1:]
        return items

    def _pass(self, word: str, node: Node) -> list[_Item]:
        if id(node) not in self._steps:
            return [_Item(",", word[node.element.span.start : node.element.end])]
        return [_Item(",", _as_element(step, node.element), step.on_module) for step in self._steps[id(node)]]

    def _anchor(self, word: str, node: Node) -> list[_Item]:
        element, items = node.element, self._items(word, node.children)
        if not node.children:
            return [_Item(",", word[element.span.start : element.end])]
        opening = word[element.span.start : node.children[0].element.span.start]
        closing = word[node.children[-1].element.end : element.end]
        is_outer = self.reading.on_top and any(node is part.nodes[0] for part in self.reading.parts[-1:])
        if element.name == self.catalog.top or (element.name == "any" and is_outer):
            return [_Item(",", opening + _joined(items) + closing)] if items else []
        found = []
        for lifted, run in groupby(items, lambda item: item.lifted):
            members = list(run)
            found += members if lifted else [_Item(members[0].gap, opening + _joined(members) + closing)]
        return found


def _joined(items: Sequence[_Item]) -> str:
    return "".join(item.gap * bool(index) + item.text for index, item in enumerate(items))


def _as_flag(step: Step) -> str:
    return f"{step.name}={syntax.print_options(step.options)}" if step.options else step.name


def _as_element(step: Step, old: Element) -> str:
    return syntax.print_pipeline([old._replace(name=step.name, options=step.options)])
