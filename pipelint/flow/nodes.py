"""Values as the evaluator first records them: a graph that is worked out only where a command needs it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from operator import is_
from typing import NamedTuple, Protocol

from pipelint.flow import releases
from pipelint.flow.ir import Effect, Expr, Operation
from pipelint.flow.limits import LONGEST_PATH, MAX_LENGTH, MAX_STEPS, MOST_SUBJECTS
from pipelint.flow.operations import STORE, UNKNOWN, Formatted
from pipelint.flow.values import (
    NOWHERE,
    Item,
    Items,
    Options,
    Table,
    Test,
    Value,
    as_items,
    element,
    first_unknown,
    is_many,
    item_of,
    known_text,
    spans_of,
    texts_in,
    unknown_of,
)
from pipelint.model import Shape, Span, Unknown
from pipelint.text.views import Excerpt, hole

_CYCLE = hole(Unknown("it is defined through itself", NOWHERE))


class Taint:
    """What may be in a value, as can be told without working it out. Plain bits, since `IntFlag` is slow."""

    TOOL = 1  # the name of a tool, or a flag that only one tool has
    NAMED_TOOL = 2  # a variable that is named after a tool
    FLAG = 4
    CARRIER = 8  # a flag that hands a pipeline to a linker or a compiler
    VERSION = 16
    BRANCHES = 32
    LATE = 64
    WANTED = 128  # the name of a function, a variable or a script that may lead to a tool
    REPEATED = 256  # what a loop leaves, of which one turn stands for any number
    ITEM = 512  # the unknown item with which a loop over a list of the project is summarised
    ANY_TOOL = TOOL | NAMED_TOOL | CARRIER
    LEADS = ANY_TOOL | WANTED


class UseKind(Enum):
    """What a reader of a value would notice."""

    TEXT = auto()
    ORDER = auto()  # that an item is added to its list, or deleted
    REPETITION = auto()  # that a flag is no longer one that can be given twice
    OUTPUT = auto()  # any change, if a caller captures what is printed
    QUOTES = auto()  # a double quote, which would end the message that holds it


class Use(NamedTuple):
    """A use of a value by something that is no site."""

    span: Span
    kind: UseKind = UseKind.TEXT


class Infeasible(Exception):
    """No run of the program takes the branches that were chosen."""


class Walk(Protocol):
    """One way through the branches of a program, as a node sees it."""

    steps: int

    def force(self, node: Node) -> Value: ...

    def decide(self, question: Hashable) -> bool: ...

    def holds(self, node: Node) -> bool: ...

    def chooses(self, phi: Phi) -> bool: ...

    def may_hold(self, node: Node) -> bool: ...


class Node:
    __slots__ = ("depth", "is_list", "may_join", "settled", "taint", "truth", "users", "value")

    def __init__(self, inputs: Sequence[Node] = (), taint: int = 0) -> None:
        self.users: list[Node | Use] = []
        self.settled = False  # its value is the same whichever branches are taken
        self.may_join = True  # it has not been seen to have a value that could name a pass
        self.value: Value = None
        self.truth: tuple[Value, bool | Test] | None = None  # the last value that was tested, and the result
        depth, self.is_list = 0, False
        for node in inputs:
            node.users.append(self)
            taint |= node.taint
            if node.depth > depth:
                depth = node.depth
        self.taint: int = taint
        self.depth: int = depth + 1

    def compute(self, walk: Walk) -> Value:
        raise Infeasible


class Constant(Node):
    __slots__ = ()

    def __init__(self, value: Value, taint: int = 0) -> None:
        # The commonest node by far, so it spares the call of `Node.__init__`.
        self.users, self.taint, self.depth, self.truth = [], taint, 1, None
        self.value, self.settled, self.is_list = value, True, type(value) is Items


def never() -> Node:
    """The value of a variable that is not set, in a language where reading it is an error."""
    return Node()


def is_never(node: Node) -> bool:
    return type(node) is Node


def _too_deep(span: Span) -> Value:
    return hole(Unknown(f"it is put together in more than {MAX_STEPS // 2} steps", span, cause="limit"))


class Applied(Node):
    __slots__ = ("_given", "_result", "arguments", "on_use", "operation", "span")

    def __init__(
        self,
        operation: Operation,
        arguments: Sequence[Node],
        span: Span,
        on_use: Callable[[Value, Use], None],
        taint: int = 0,
    ) -> None:
        super().__init__(arguments, taint)
        self.operation, self.arguments, self.span, self.on_use = operation, arguments, span, on_use
        self._given: list[Value] | None = None
        self._result: Value = None
        if (
            self.depth > MAX_STEPS + 1
        ):  # it starts afresh from an unknown, so that a command keeps its program
            self.depth = 1 + max((node.depth for node in arguments if node.depth <= MAX_STEPS), default=0)
        self.is_list = operation.effect is Effect.LISTS or (
            bool(arguments) and (arguments[0].is_list or (len(arguments) > 1 and arguments[1].is_list))
        )

    def compute(self, walk: Walk) -> Value:
        values: list[Value] = []
        suffices = self.operation.suffices
        for node in self.arguments:
            is_shallow = node.depth <= MAX_STEPS
            values.append(
                (node.value if node.settled else walk.force(node)) if is_shallow else _too_deep(self.span)
            )
            if suffices and len(values) == 1 and suffices(values[0]):
                values += [None] * (len(self.arguments) - 1)
                break
        # From one way to the next, most operations are given the very same values.
        if self._given is None or not all(map(is_, values, self._given)):
            given = self._unpinned(values) if self.operation.effect is Effect.COMPARES else values
            value = self.operation.function(*given)
            self._result = value if isinstance(value, Options) else self._checked(walk, given, value)
            self._given = values
        if not isinstance(options := self._result, Options):
            return options
        value = next((case for asked, case in options.cases if walk.decide(asked)), options.otherwise)
        return self._checked(walk, values, value)

    def _checked(self, walk: Walk, values: list[Value], value: Value) -> Value:
        if self.operation.effect is Effect.SELECTS and isinstance(values[0], Items):
            self._note_order(values[0], value)
        elif self.operation.effect is Effect.SELECTS and values[1:] and self.operation is not STORE:
            self._note_key(values[0], values[1])
        for lost in value.lost if isinstance(value, Formatted) else ():
            self.on_use(lost, Use(self.span))
        size = len(value.text) if isinstance(value, Excerpt) else 0
        size = 10 * len(value.items) if isinstance(value, Items) else size
        walk.steps += size // 100
        if value is not UNKNOWN and (size <= MAX_LENGTH or len(values) < 2):
            return value
        for given in values:
            self.on_use(given, Use(self.span))
        if value is not UNKNOWN:
            return hole(
                Unknown(f"it is longer than the limit of {MAX_LENGTH:,} characters", self.span, cause="limit")
            )
        cause = first_unknown(values) or Unknown("this operation is not followed", self.span)
        is_version = cause.shape is Shape.RELEASE or any(map(releases.names_version, cause.names))
        shape = Shape.RELEASE if is_version else Shape.PATH if cause.shape is Shape.PATH else Shape.TEXT
        return hole(cause._replace(names=cause.names * is_version, shape=shape, identity=self))

    def _unpinned(self, values: list[Value]) -> list[Value]:
        """`LLVM_VERSION=14` is what a maintainer changes to move, so a test of it is one of the release."""
        is_pinned = self.arguments[0].taint & Taint.VERSION and releases.is_number(
            known_text(values[0]) or ""
        )
        if is_pinned and (known_text(values[-1]) is not None or isinstance(values[-1], Items)):
            return [hole(Unknown("", self.span, ("llvm_version",), Shape.RELEASE)), *values[1:]]
        return values

    def _note_key(self, owner: Value, key: Value) -> None:
        """An entry is found only while both keys stay as they are, unless they are the same characters."""
        text, names = known_text(key), [name for name, _ in owner.entries] if isinstance(owner, Table) else []
        fitting = [name for name in names if text is None or known_text(name) in (text, None)]
        if not (fitting and all(spans_of(name) == spans_of(key) for name in fitting)):
            self.on_use(Items([*fitting, key]), Use(self.span))

    def _note_order(self, owner: Items, chosen: Value) -> None:
        values = [getattr(item, "value", item) for item in owner.items]
        position = next((at for at, value in enumerate(values) if value is chosen), len(values))
        self.on_use(Items(owner.items[: position + 1]), Use(self.span, UseKind.ORDER))


class Phi(Node):
    """The value of a variable after a branch."""

    __slots__ = ("condition", "otherwise", "then")

    def __init__(self, condition: Node, then: Node, otherwise: Node) -> None:
        super().__init__((then, otherwise), Taint.BRANCHES)
        self.condition, self.then, self.otherwise = condition, then, otherwise
        self.depth = max(self.depth, condition.depth + 1)
        self.is_list = then.is_list or otherwise.is_list

    def compute(self, walk: Walk) -> Value:
        if self.depth > MAX_STEPS:
            return _too_deep(NOWHERE)
        return walk.force(self.then if walk.chooses(self) else self.otherwise)


class Named(Node):
    """A value under a name, which an unknown in it is then called by."""

    __slots__ = ("_given", "_result", "held", "name", "span")

    def __init__(self, name: str, held: Node, span: Span, taint: int = 0) -> None:
        super().__init__((held,), taint)
        self.name, self.held, self.span, self.is_list = name, held, span, held.is_list
        self._given: Value = None
        self._result: Value = None

    def compute(self, walk: Walk) -> Value:
        if self.depth > MAX_STEPS:
            return _too_deep(self.span)
        value = walk.force(self.held)
        if value is not self._given:
            self._given = self._result = value
            if (unknown := unknown_of(value)) and unknown.names[:1] != (self.name,):
                self._result = hole(unknown._replace(names=(self.name, *unknown.names[:3])))
        return self._result


class Deferred(Node):
    """A call, an import or an attribute that is looked into only if a command needs its value."""

    __slots__ = ("_found", "_last", "_resolve", "_subject", "_walk", "name")

    def __init__(
        self,
        subject: Node | None,
        resolve: Callable[[Value], Node],
        inputs: Sequence[Node] = (),
        taint: int = 0,
        name: str = "",
    ) -> None:
        super().__init__(inputs, taint)
        self.name = name  # of the attribute or the import
        self.taint &= ~Taint.LATE
        self._subject, self._resolve = subject, resolve
        self._found: dict[Hashable, tuple[Value, Node]] = {}
        self._walk: Walk | None = None  # that is working it out
        self._last: tuple[Value, Node] | None = None
        self.depth = max(self.depth, subject.depth + 1) if subject else self.depth

    @property
    def is_resolved(self) -> bool:
        return bool(self._found)

    def compute(self, walk: Walk) -> Value:
        if self.depth > MAX_STEPS:
            return _too_deep(NOWHERE)
        if self._walk is walk:
            return _CYCLE
        outer, self._walk = self._walk, walk
        try:
            subject = walk.force(self._subject) if self._subject else None
            last = self._last
            return walk.force(last[1] if last and last[0] is subject else self._resolved(subject))
        finally:
            self._walk = outer

    def _resolved(self, subject: Value) -> Node:
        unknown = unknown_of(subject)
        # Each way may give another unknown, or another copy of a text. Only the first few are told apart.
        is_crowded = len(self._found) >= MOST_SUBJECTS
        key: Hashable = unknown or id(subject)
        if is_crowded and isinstance(subject, Excerpt) and key not in self._found:
            key = subject.text
        if key not in self._found:
            self._found[key] = subject, Constant(_CYCLE)
            self._found[key] = subject, self._resolve(subject)
            self._found[key][1].users.append(self)
        self._last = subject, self._found[key][1]
        return self._last[1]


class Mapped(Node):
    """A list that is made of another. `turn` gives the element for an item, and the condition for it."""

    __slots__ = ("_items", "_sample", "_turn", "_turns", "is_open")

    def __init__(self, items: Node, turn: Callable[[Value], tuple[Node, Node | None]], sample: Node) -> None:
        super().__init__((items, sample))
        self.taint &= ~Taint.LATE
        self._items, self._turn, self._sample, self.is_list = items, turn, sample, True
        self._turns: dict[Hashable, tuple[Item, Node, Node | None]] = {}
        self.is_open = False  # on some way, it gave words for a list of unknown length

    def compute(self, walk: Walk) -> Value:
        found: list[Item] = []
        for item in as_items(walk.force(self._items)) if self.depth <= MAX_STEPS else as_items(None):
            if is_many(item):
                commands = self._commands(walk)
                self.is_open |= not commands
                found += [*commands, item]
                continue
            # Each way may give another copy of an item. Only the first few are told apart.
            is_crowded = len(self._turns) >= MOST_SUBJECTS and id(item) not in self._turns
            text = element(item)
            key = (text.text, *spans_of(text)) if is_crowded and isinstance(text, Excerpt) else id(item)
            if key not in self._turns:
                self._turns[key] = item, *self._turn(element(item))
                self._turns[key][1].users.append(self)
            first, node, condition = self._turns[key]
            if condition is None or walk.may_hold(condition):
                value = walk.force(node)
                found.append(item if value is element(first) else item_of(value))
        return Items(found)

    def _commands(self, walk: Walk) -> list[Item]:
        """Where each item gives a whole command, one is kept for any number of them, so that it is judged."""
        if not self._sample.taint & Taint.ANY_TOOL:
            return []
        value = walk.force(self._sample)
        words = " ".join(text.text for text in texts_in(value)).split()
        return [item_of(value)] if words[1:] and not words[0].startswith("-") else []


class Thunk(Node):
    """What a `Late` expression is until its variable is read."""

    __slots__ = ("expression",)

    def __init__(self, expression: Expr, taint: int) -> None:
        super().__init__((), Taint.LATE | taint)
        self.expression = expression


class Assumed(Node):
    """The condition that these questions are answered so."""

    __slots__ = ("answers",)

    def __init__(self, answers: Sequence[tuple[Hashable, bool]]) -> None:
        super().__init__()
        self.answers = answers

    def compute(self, walk: Walk) -> Value:
        return walk.holds(self)


def inputs_of(node: Node) -> Sequence[Node]:
    """Those of which its value is made, as far as they are known with no work."""
    if isinstance(node, Phi):
        return node.then, node.otherwise
    return [node.held] if isinstance(node, Named) else node.arguments if isinstance(node, Applied) else ()


def variables_in(condition: Node) -> list[Node]:
    """The operands of one test, but for plain constants."""
    if isinstance(condition, Phi) and all(type(arm.value) is bool for arm in inputs_of(condition)):
        return variables_in(condition.condition)
    if isinstance(condition, Applied) and condition.depth < LONGEST_PATH:
        return [variable for operand in condition.arguments for variable in variables_in(operand)]
    return [condition] if peeked(condition) is None else []


def peeked(node: Node) -> Value:
    """The value of a node, if it is at hand with no work."""
    while isinstance(node, Named) and not node.settled:
        node = node.held
    return node.value


@dataclass(eq=False, slots=True)
class PathCondition:
    """The conditions under which a statement runs, the innermost first."""

    condition: Node
    wanted: bool
    outer: PathCondition | None
    is_switch: bool = False  # if it is constant, it is one that a user flips by hand
    witness: object = None  # answers that let a way get this far


def may_name_passes(node: Node) -> bool:
    return bool(node.is_list or node.taint & (Taint.FLAG | Taint.LEADS) or known_text(peeked(node)))


class Postponed(Deferred):
    """What a loop that has not run leaves in a variable. It is not run only to tell if a statement does."""

    __slots__ = ("stand_in",)

    def __init__(self, resolve: Callable[[Value], Node], inputs: Sequence[Node], span: Span) -> None:
        super().__init__(None, resolve, inputs, Taint.BRANCHES | Taint.REPEATED)
        self.is_list = inputs[0].is_list
        self.stand_in = hole(Unknown("", span, identity=self))


def steps(path: PathCondition | None) -> Iterator[PathCondition]:
    while path:
        yield path
        path = path.outer


def only(path: PathCondition | None, is_kept: Callable[[int], object]) -> PathCondition | None:
    """With just the conditions of some taints."""
    found = None
    for step in reversed([step for step in steps(path) if is_kept(step.condition.taint)]):
        found = PathCondition(step.condition, step.wanted, found, step.is_switch)
    return found
