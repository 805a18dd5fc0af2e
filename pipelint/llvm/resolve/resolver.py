"""Resolving a pipeline as `PassBuilder::parsePassPipeline` does."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from pipelint.dialect.rule import MOST_REPORTS
from pipelint.llvm.catalog.release import LEVELS, Catalog, Pass, Signature, is_hidden, split_name
from pipelint.llvm.catalog.targets import target_of
from pipelint.llvm.resolve.nodes import Fault, Inference, Node, Resolution, leaves
from pipelint.llvm.resolve.parameters import flaws
from pipelint.llvm.syntax import UNCLOSED, parse
from pipelint.model import Level, Span
from pipelint.pipeline.tree import Element, Parsed


def below(level: Level, other: Level) -> bool:
    """Whether adaptors lead from `other` down to `level`."""
    return other in LEVELS[:3] and LEVELS.index(level) > LEVELS.index(other)


def wrap(
    nodes: Sequence[Node], inner: Level, outer: Level, why: Inference, memoryssa: bool = False
) -> list[Node]:
    """Nodes of one level in the adaptors that let them stand at a higher one."""
    if inner == outer:
        return list(nodes)
    around: Level = "function" if inner in ("loop", "machine-function") else outer
    name = "loop-mssa" if memoryssa and inner == "loop" else inner
    return wrap([Node(name, around, inner=tuple(nodes), inferred=why)], around, outer, why)


def own_levels(name: str, nested: bool, catalog: Catalog) -> Sequence[Level]:
    """Where a name stands with no wrapping, highest first."""
    adaptor, entry = catalog.adaptors.get(split_name(name)[0]), catalog.find(name)
    if adaptor and (nested or not entry):
        return list(adaptor)
    return entry.levels if entry else ()


@lru_cache(maxsize=8192)
def resolve(text: str, catalog: Catalog, level: Level | None = None, triple: str | None = None) -> Resolution:
    """`level` is that of the manager to fill, where it is not a module's. `triple` is None where unknown."""
    nodes, errors, faults, abandoned, _ = _resolve(text, catalog, level, triple)
    return Resolution(nodes, errors, faults, abandoned, tuple(leaves(nodes)))


def _resolve(text: str, catalog: Catalog, level: Level | None, triple: str | None) -> Resolution:
    if not text:
        taken = catalog.habits.empty_pipeline and level is None
        return Resolution((), faults=() if taken else (Fault("empty", Node("", None, Span(0, 0))),))
    parsed = parse(text, catalog.habits.syntax)
    resolver = _Resolver(catalog, triple)
    if not parsed.elements:
        return Resolution((), parsed.errors)
    if level not in (None, "module"):
        nodes = resolver.entered(parsed.elements, level)
    elif catalog.habits.syntax == "legacy":
        return resolver.falling(parsed)
    else:
        nodes = resolver.led(parsed.elements, "first pass")
    return Resolution(tuple(nodes), parsed.errors, tuple(resolver.faults))


class _Resolver:
    def __init__(self, catalog: Catalog, triple: str | None) -> None:
        self.catalog = catalog
        self.triple = triple
        self.faults: list[Fault] = []

    def levels(self, element: Element) -> Sequence[Level]:
        return own_levels(element.name, element.inner is not None, self.catalog)

    def led(self, elements: Sequence[Element], why: Inference) -> list[Node]:
        """The first element picks the level of the whole list."""
        first = elements[0]
        levels, entry = self.levels(first), self.catalog.find(first.name)
        if not levels:
            return self.sequence(elements, None, None)
        level = levels[-1] if why == "fall" and first.inner is not None else levels[0]
        memoryssa = bool(entry and entry.chooses_memoryssa(first.name))
        return wrap(self.sequence(elements, level, memoryssa), level, "module", why, memoryssa)

    def entered(self, elements: Sequence[Element], level: Level | None) -> list[Node]:
        """Filling a lower manager, opt wraps any pass but the first."""
        first = self.sequence(elements[:1], level, None, wrapping=False)
        return first + self.sequence(elements[1:], level, None)

    def falling(self, parsed: Parsed) -> Resolution:
        """The old parser reads module passes for as long as it can. Where it fails, it reads all the rest
        once more, at the level of the element that it failed on, and forgets the adaptors that it was in."""
        unclosed = {error.span.start for error in parsed.errors if error.message == UNCLOSED}
        nodes: list[Node] = []
        abandoned: list[Span] = []
        elements, index = parsed.elements, 0
        level: Level = "module"
        while index < len(elements):
            element = elements[index]
            levels = self.levels(element)
            if levels and level not in levels:
                nodes += self.led(
                    elements[index:], "fall" if nodes or abandoned or element.inner else "first pass"
                )
                errors = [
                    e for e in parsed.errors if e.message != UNCLOSED or e.span.start >= element.span.start
                ]
                return Resolution(tuple(nodes), tuple(errors), tuple(self.faults), tuple(abandoned))
            if levels and element.inner and element.span.end in unclosed:
                abandoned.append(element.span)
                elements, index, level = element.inner, 0, self.catalog.adaptors[element.name][level].inner
                continue
            if not levels and not abandoned:
                nodes += self.sequence(elements[index:], None, None)
                break
            read = self.sequence([element], level, None)
            nodes += [] if abandoned else read
            index += 1
        return Resolution(tuple(nodes), parsed.errors, tuple(self.faults))

    def sequence(
        self, elements: Sequence[Element], level: Level | None, memoryssa: bool | None, wrapping: bool = True
    ) -> list[Node]:
        """`memoryssa` says whether the loop adaptor around them keeps it; None where that is not known."""
        nodes = []
        for element in elements:
            node = Node(element.name, level, element.span)
            base = split_name(element.name)[0]
            entry = self.catalog.find(element.name)
            if entry and element.inner is None:
                nodes += self.single(node._replace(entry=entry), entry, memoryssa, wrapping)
            elif base in self.catalog.adaptors:
                nodes.append(self.adaptor(node, element, memoryssa))
            else:
                if not is_hidden(element.name):
                    self.faults.append(
                        Fault("not an adaptor" if entry else "unknown", node._replace(entry=entry))
                    )
                inner = None if element.inner is None else tuple(self.sequence(element.inner, None, None))
                nodes.append(node._replace(inner=inner))
        return nodes

    def adaptor(self, node: Node, element: Element, memoryssa: bool | None) -> Node:
        base, parameters = split_name(node.name)
        by_level = self.catalog.adaptors[base]
        if element.inner is None:
            self.faults.append(Fault("bare adaptor", node))
            return node
        adaptor = by_level.get(node.level) if node.level else None
        if node.level and not adaptor:
            self.faults.append(Fault("level", node._replace(inner=())))
        choices = [adaptor] if adaptor else list(by_level.values())
        found = min((list(flaws(choice.signature, parameters)) for choice in choices), key=len)
        self.faults += [Fault("parameter", node._replace(inner=()), flaw) for flaw in found]
        inside = {choice.inner for choice in choices}
        inner = inside.pop() if len(inside) == 1 else None
        if node.level != "loop" and inner == "loop":
            memoryssa = base == "loop-mssa" if node.level or base == "loop-mssa" else None
        return node._replace(inner=tuple(self.sequence(element.inner, inner, memoryssa)))

    def single(self, node: Node, entry: Pass, memoryssa: bool | None, wrapping: bool) -> list[Node]:
        if entry.targets:
            target = target_of(self.triple or "")
            if self.triple == "" or (target and target not in entry.targets):
                self.faults.append(Fault("target", node))
        parameters = None if node.name == entry.name else split_name(node.name)[1]
        signature = Signature() if node.level in entry.plain else entry.signature
        found = islice(flaws(signature, parameters), MOST_REPORTS + 1)
        self.faults += [Fault("parameter", node, flaw) for flaw in found]
        outer = node.level
        nodes = [node]
        if outer is None:
            return nodes
        if wrapping and outer in entry.wrapped:
            inner = next(level for level in entry.levels if below(level, outer))
            node, memoryssa = node._replace(level=inner), False
            nodes = wrap([node], inner, outer, "lone pass")
        elif outer not in entry.levels:
            self.faults.append(Fault("level", node))
            return nodes
        if entry.needs == "memoryssa" and memoryssa is False:
            self.faults.append(Fault("memoryssa", node))
        return nodes
