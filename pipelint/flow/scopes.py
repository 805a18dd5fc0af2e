"""Variables, and what the arms of a branch leave in them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

from pipelint.flow.ir import Function, Where
from pipelint.flow.nodes import Named, Node, PathCondition
from pipelint.flow.values import NOWHERE, Entity
from pipelint.model import Span

tick = count(1).__next__
"""Gives a time that is later than all before it."""


class Kind(Enum):
    MODULE = auto()
    FUNCTION = auto()
    BLOCK = auto()
    CLASS = auto()
    OBJECT = auto()


class Scope(Entity):
    def __init__(self, kind: Kind, parent: Scope | None = None, span: Span = NOWHERE, name: str = "") -> None:
        self.kind, self.parent, self.span, self.name = kind, parent, span, name
        self.slots: dict[str, Node] = {}
        self.born = tick()
        self.is_script: bool = parent.is_script if parent else False
        self.exported: dict[str, bool] = {}  # with whether programs outside the project may read it
        self.records: dict[object, object] = {}  # those of `ir.Consult`
        self.functions: list[Closure] = []  # that see its variables, in a program
        self.bases: Sequence[Node] = ()  # of a class, or the class of an object
        self.fields: Sequence[str] = ()
        self.shadow: Scope | None = None  # for an object that was not seen to be made: what its methods set
        self.entered: tuple[Span, ...] = ()  # the methods that have run on a shadow

    def chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def find(self, name: str) -> Node | None:
        scope: Scope | None = self
        while scope:
            if name in scope.slots:
                return scope.slots[name]
            scope = scope.parent
        return None

    @property
    def outermost(self) -> Scope:
        return self.parent.outermost if self.parent else self

    def holder(self, name: str, where: Where) -> Scope:
        if where is Where.CALLER:
            return next(s for s in self.chain() if s.kind is not Kind.BLOCK).holder(name, Where.PARENT)
        if where is Where.NEAREST:
            return next((scope for scope in self.chain() if name in scope.slots), None) or self.outermost
        return (
            self if where is Where.OWN else (self.parent or self) if where is Where.PARENT else self.outermost
        )

    def renew(self) -> None:
        """What is written from now on is no longer a matter of the branches that are open."""
        self.born = tick()


class Binding(Named):
    """The value that an assignment gave to a variable."""

    __slots__ = ("aliases", "scope", "time")

    def __init__(self, name: str, held: Node, scope: Scope, span: Span, taint: int = 0) -> None:
        super().__init__(name, held, span, taint)
        self.scope = scope
        self.aliases: list[Variable] = []  # the variables that name the same list
        self.time = 0  # of the assignment; no write before it can show in the value


class Closure(Entity):
    def __init__(
        self, function: Function, scope: Scope, path: PathCondition | None, subject: Scope | None = None
    ) -> None:
        self.function, self.scope, self.path = function, scope, path
        self.subject = subject  # what a method is bound to

    def bound(self, subject: Scope) -> Closure:
        return Closure(self.function, self.scope, self.path, subject)


Variable = tuple[Scope, str]
Changes = dict[Variable, Node]


class _Arm(NamedTuple):
    born: int
    saved: dict[Variable, Node | None]


class Moment(NamedTuple):
    writes: int
    clock: int


class Store:
    """Writes variables so that the writes of an arm, or all since some moment, can be taken back."""

    def __init__(self) -> None:
        self._arms: list[_Arm] = []
        self._journal: list[tuple[Variable, Node | None]] = []  # what each write has replaced
        self.shared_writes = 0  # of variables that a function can read without being given them

    def now(self) -> Moment:
        return Moment(len(self._journal), tick())

    @property
    def version(self) -> int:
        return len(self._journal)

    def write(self, scope: Scope, name: str, node: Node | None) -> None:
        variable = scope, name
        old = self._replace(variable, node)
        if self._arms and scope.born < self._arms[-1].born:
            self._arms[-1].saved.setdefault(variable, old)

    def _replace(self, variable: Variable, node: Node | None) -> Node | None:
        scope, name = variable
        old = scope.slots.get(name)
        self._journal.append((variable, old))
        self.shared_writes += scope.kind is not Kind.FUNCTION
        if node:
            scope.slots[name] = node
        elif old:
            del scope.slots[name]
        return old

    def rewind(self, moment: Moment) -> None:
        """Gives the variables that were there at a moment the values that they had."""
        for (scope, name), old in dict(reversed(self._journal[moment.writes :])).items():
            if scope.born < moment.clock and scope.slots.get(name) is not old:
                self.write(scope, name, old)

    def open(self) -> None:
        self._arms.append(_Arm(tick(), {}))

    def close(self) -> Changes:
        """Undoes the arm, and gives what it wrote."""
        saved = self._arms.pop().saved.items()
        return {variable: node for variable, old in saved if (node := self._replace(variable, old))}

    def merge(
        self, then: Changes, otherwise: Changes, choose: Callable[[Variable, Node | None, Node | None], Node]
    ) -> None:
        for variable in {**then, **otherwise}:
            scope, name = variable
            old = scope.slots.get(name)
            one, other = then.get(variable, old), otherwise.get(variable, old)
            node = choose(variable, one, other)
            if isinstance(one, Binding) and isinstance(other, Binding) and one.aliases is other.aliases:
                node = Binding(one.name, node, scope, one.span)
                node.aliases = one.aliases
            elif node.is_list and not scope.is_script and isinstance(named := one or other, Binding):
                node = Binding(named.name, node, scope, named.span)
                node.aliases = [variable]
            self.write(scope, name, node)


class Aborted(Exception):
    """The program fails on this way."""


def origin(node: Node) -> Node:
    """What a value is, under all the variables that it has been assigned to."""
    while isinstance(node, Binding):
        node = node.held
    return node
