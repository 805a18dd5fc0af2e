"""Works out the values of expressions, as far as the file shows them. Each language adds its syntax."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import ClassVar, Generic, TypeVar

from pipelint.hosts.code.guards import Regions, VersionTests
from pipelint.hosts.code.joins import Joined
from pipelint.hosts.code.places import Ledger, Reading
from pipelint.hosts.code.values import Either, Fixed, Item, Items, Row, Text, Value, choices, concatenated
from pipelint.hosts.code.variables import Effect, Spot, Variable, Write
from pipelint.hosts.excerpt import View
from pipelint.model import HOLE, Span
from pipelint.sites.tools import OUTPUT_FLAG, named_by_variable, program

Node = TypeVar("Node")

# Past these, a value is taken as unknown. Constants that double each other would fill any memory.
_DEEPEST = 40
_MOST_VISITS = 32
_MOST_CHOICES = 16
_LONGEST_JOIN = 1_000_000

PRINTS = re.compile(
    r"print|^log|^(?:debug|info|warn|warning|echo|len|strlen|free|fatalf?|errorf?|panic|expect)_?$|error$|exception$",
    re.IGNORECASE,
)
"""Functions to which it does not matter how a command is spelled."""


def _only_direct_output(words: Sequence[str]) -> bool:
    """`-S`, `-o out.ll`: a command runs the same passes without them."""
    pairs = pairwise(["", *words])
    return bool(words) and all(before == "-o" or OUTPUT_FLAG.fullmatch(word) for before, word in pairs)


class Reader(ABC, Generic[Node]):
    FUNCTIONS: ClassVar[frozenset[str]]
    LOOPS: ClassVar[frozenset[str]]
    BRANCHES: ClassVar[frozenset[str]]  # each child may run without the others
    BLOCKS: ClassVar[frozenset[str]] = frozenset()  # the children run together or not at all

    def __init__(self, document: View) -> None:
        self.document = document
        self.ledger = Ledger(document)
        self.reading = Reading()
        self._visits: Counter[Node] = Counter()
        self._depth = 0

    @abstractmethod
    def span(self, node: Node) -> Span: ...

    @abstractmethod
    def kind(self, node: Node) -> str: ...

    @abstractmethod
    def ancestors(self, node: Node) -> list[Node]:
        """From its parent to the root."""

    @abstractmethod
    def evaluate(self, node: Node) -> Value | None:
        """One step of reading an expression; None for an unknown value."""

    @abstractmethod
    def guarded_spans(self, tests: VersionTests) -> Iterator[Span]: ...

    def name(self, node: Node) -> str | None:
        """What an expression of unknown value is called."""
        return None

    def source(self, node: Node) -> str:
        return self.document.text[slice(*self.span(node))]

    @cached_property
    def _guards(self) -> Regions:
        tests = VersionTests(self.document.text)
        return Regions(self.guarded_spans(tests) if tests.present else ())

    def begin(self, call: Node) -> Reading:
        """Start on the arguments of a call."""
        self.reading = Reading()
        self.reading.guarded = self._guards.touch(self.span(call))
        self._visits.clear()
        return self.reading

    def spot(self, node: Node) -> Spot:
        everything = Span(0, len(self.document.text))
        block = loop = None
        child = node
        for parent in self.ancestors(node):
            kind = self.kind(parent)
            if kind in self.LOOPS:
                loop = self.span(parent)
            if block is None and kind in self.BLOCKS:
                block = self.span(parent)
            elif block is None and (kind in self.BRANCHES or kind in self.LOOPS or kind in self.FUNCTIONS):
                block = self.span(child)
            if kind in self.FUNCTIONS:
                return Spot(self.span(node), block or everything, self.span(parent), loop)
            child = parent
        return Spot(self.span(node), block or everything, everything, loop)

    def hole(self, node: Node, name: str | None = None) -> Text:
        return Fixed(HOLE, self.document, self.span(node), name or self.name(node))

    def read(self, node: Node) -> Value:
        self._visits[node] += 1
        if self._depth >= _DEEPEST or self._visits[node] > _MOST_VISITS:
            return self.hole(node)
        self.reading.guarded |= self._guards.touch(self.span(node))
        self._depth += 1
        known = len(self.reading.uses)
        value = self.evaluate(node)
        self._depth -= 1
        if value is None or (isinstance(value, Text) and value.text == HOLE):
            del self.reading.uses[known:]
            return value if isinstance(value, Text) and self.tool_name(value) else self.hole(node)
        return value

    def _part(self, read: Callable[[], Value], hole: Text) -> tuple[Text | Items, Text]:
        """A value that goes into a larger one, with the hole that stands for it where it does not fit."""
        known = len(self.reading.uses)
        value = read()
        if not isinstance(value, Either):
            return value, hole
        del self.reading.uses[known:]
        if any(isinstance(choice, Text) and choice.text.lstrip().startswith("-") for choice in value.choices):
            self.reading.runs.add(value.hole.locate(value.hole.whole))
        return value.hole, hole

    def _term(self, node: Node) -> tuple[Text | Items, Text]:
        return self._part(partial(self.read, node), self.hole(node))

    def text(self, node: Node) -> Text:
        known = len(self.reading.uses)
        value, hole = self._term(node)
        if isinstance(value, Text):
            return value
        del self.reading.uses[known:]
        return hole

    def items(self, node: Node) -> Sequence[Item]:
        return self._as_items(*self._term(node))

    def _as_items(self, value: Value, hole: Text) -> Sequence[Item]:
        if isinstance(value, Items):
            return value.items
        self.reading.runs.add(hole.locate(hole.whole))
        return [Item(hole)]

    def listed(self, elements: Sequence[Node], row: Row | None, first: int = 0) -> Items:
        """A list of these elements, which stand in the row from position `first`."""
        items: list[Item] = []
        for position, element in enumerate(elements, first):
            spread = self.spread(element)
            items += [Item(self.text(element), row, position)] if spread is None else self.items(spread)
        return Items(items)

    def spread(self, element: Node) -> Node | None:
        """The list whose items an element such as `*rest` stands for."""
        return None

    def added(self, nodes: Sequence[Node]) -> Value:
        """Strings or lists with `+` between them."""
        return self._sum([self._term(node) for node in nodes])

    def note_adjacent(self, literals: Sequence[Node]) -> None:
        self.reading.adjacent += pairwise(map(self.span, literals))

    def _sum(self, terms: Sequence[tuple[Text | Items, Text]]) -> Value:
        if any(isinstance(value, Items) for value, _ in terms):
            return Items([item for term in terms for item in self._as_items(*term)])
        return concatenated([value for value, _ in terms if isinstance(value, Text)])

    def joined(self, separator: Node, names: Node) -> Text | None:
        between, items = self.text(separator), self.items(names)
        if not items or HOLE in between.text:
            return None
        if sum(len(item.value.text) + len(between.text) for item in items) > _LONGEST_JOIN:
            return None
        return Joined(between, items)

    def either(self, values: Iterable[Value], node: Node) -> Either:
        options = [choice for value in values for choice in choices(value)]
        tools = {self.tool_name(option) for option in options} - {None}
        return Either(options, self.hole(node, tools.pop() if len(tools) == 1 else None))

    def tool_name(self, value: Value) -> str | None:
        """`opt` for a value that is, or is named as, some `opt`."""
        if not isinstance(value, Text):
            return None
        found = named_by_variable(value.name_at(0) or "") if value.text == HOLE else program(value.text)
        return found.tool.name if found else None

    def value_of(self, variable: Variable, node: Node, use: Spot) -> Value | None:
        writes = variable.reaching(use) or []
        assigned = [write for write, _ in writes if write.effect is Effect.ASSIGN]
        changes = [(write, sure) for write, sure in writes if write.effect is not Effect.ASSIGN]
        if not 0 < len(assigned) <= (1 if changes else _MOST_CHOICES):
            return None
        if any(write.effect is Effect.SPOIL for write, _ in changes):
            return None
        self.reading.uses.append(use.span)
        if not changes:
            values = [self._written(variable, write, node) for write in assigned]
            return values[0] if len(values) == 1 else self.either(values, node)
        terms = [self._part(partial(self._written, variable, assigned[0], node), self.hole(node))]
        for write, sure in changes:
            known = len(self.reading.uses)
            hole = Fixed(HOLE, self.document, write.spot.span)
            value, _ = self._part(partial(self._written, variable, write, node), hole)
            if not sure:
                del self.reading.uses[known:]
                value = self._perhaps(value, hole)
            terms.append((value, hole))
        return self._sum(terms)

    def _written(self, variable: Variable, write: Write, node: Node) -> Value:
        self.reading.writes[write, variable] += 1
        if write.value is None or self.reading.writes[write, variable] > _MOST_VISITS:
            return self.hole(node)
        return write.value()

    def _perhaps(self, value: Text | Items, hole: Text) -> Text | Items:
        """What is appended under a condition is a hole, but one that does not blur the word before it."""
        words = [item.value.text for item in value.items] if isinstance(value, Items) else value.text.split()
        if _only_direct_output(words):
            return Items([]) if isinstance(value, Items) else Fixed("", self.document, hole.pieces[0].span)
        span = hole.pieces[0].span
        self.reading.runs.add(self.document.locate(span))
        if isinstance(value, Items):
            return Items([Item(hole)])
        if value.text.startswith((" ", ",")):
            return concatenated([Fixed(value.text[0], self.document, span), hole])
        return hole

    def later(self, node: Node | None) -> Callable[[], Value] | None:
        return None if node is None else lambda: self.read(node)
