"""The one evaluator. It runs a module once, with both arms of every branch, and records a graph of values.

Text is put together only where a command may need it, and then once for each way that leads there.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from pipelint.flow import names, nodes, operations
from pipelint.flow.cover import Outcome, outcomes
from pipelint.flow.facts import size
from pipelint.flow.frames import OUTPUT, STOPPED, Frame, new_control
from pipelint.flow.ir import LOCK, Body, Effect, Expr, Module, Operation
from pipelint.flow.limits import MAX_DEPTH, MOST_COMBINATIONS, MOST_WAYS, Work
from pipelint.flow.nodes import (
    Applied,
    Assumed,
    Constant,
    Node,
    PathCondition,
    Phi,
    Taint,
    Use,
    only,
    peeked,
    steps,
    variables_in,
)
from pipelint.flow.protocols import Loader, Observer
from pipelint.flow.releases import Doubt
from pipelint.flow.scopes import Aborted, Binding, Changes, Closure, Kind, Scope, Store, Variable, tick
from pipelint.flow.unseen_writes import UnseenWrites
from pipelint.flow.uses import UseIndex
from pipelint.flow.values import Value, known_text, texts_in
from pipelint.flow.ways import Depth
from pipelint.model import HOLE, Shape, Span, Unknown
from pipelint.text.views import Excerpt, hole, unknown_at

_READING = Effect.READS, Effect.COMPARES


Meanings = Mapping[type, Callable[["Evaluator", Any], Any]]
"""What each kind of statement and expression does."""


class _Move:
    """A class, since `contextmanager` costs several times as much, and there are several for each command."""

    __slots__ = ("_evaluator", "_other")

    def __init__(self, evaluator: Evaluator, position: Frame) -> None:
        self._evaluator, self._other = evaluator, position

    def __enter__(self) -> None:
        self._evaluator.at, self._other = self._other, self._evaluator.at

    def __exit__(self, *_: object) -> Any:
        self._evaluator.at = self._other


class _Detour(_Move):
    __slots__ = ()

    def __enter__(self) -> None:
        self._evaluator.store.open()
        super().__enter__()

    def __exit__(self, *errors: object) -> bool:
        super().__exit__()
        self._evaluator.store.close()
        return errors[0] is Aborted


class Evaluator:
    def __init__(self, loader: Loader, observer: Observer[Evaluator], meanings: Meanings) -> None:
        self._meanings = meanings
        self.loader: Loader = loader
        self.observer: Observer[Evaluator] = observer
        self.store, self.work = Store(), Work()
        self.uses = UseIndex(self.work)
        self._note = self.uses.note  # bound once, since each operation keeps it
        self.modules: dict[Span, Scope] = {}
        self.roots: list[tuple[Closure, Scope | None]] = []  # each with the class to run it for
        self.expanded: dict[Node, tuple[Scope, int, Node]] = {}
        self.expanding: set[Node] = set()
        self.missing: list[Unknown] = []  # the includes of this entry that were not read
        self.troubles: dict[Span, str] = {}  # functions that could not be read
        self.may_be_set: Mapping[str, Unknown] = {}  # variables whose assignments a caller may overrule
        self.written: set[Node] = set()  # variables that have been allowed an unknown value, or need none
        self.has_commands = False  # a script has defined a function
        self.followed = 0  # launches that were sites, or were gone into
        self.changes = 0  # to a list or a pass manager that a function was given
        self.needed_loops: set[Span] = set()  # those that have had to run turn by turn
        self.unseen = UnseenWrites(self.uses)
        self.holders: dict[Node, Node] = {}  # for the item of a turn, the list that its loop is over
        self.results: dict[Hashable, tuple[PathCondition | None, Node]] = {}  # of calls, by what they read
        self.taints: dict[Span, int] = {}  # of the text of each function that has a summary
        self._defined: dict[Node, Sequence[Closure]] = {}
        self.at = Frame(Scope(Kind.MODULE), new_control())

    def include(self, module: Module) -> None:
        if module.span not in self.uses.files:
            self.uses.files.add(module.span)
            self.work.grant(partial(size, module.body))
        with self.moved(self.at._replace(active=(*self.at.active, module.span))):
            self.execute(module.body)

    def module_scope(self, module: Module) -> Scope:
        """A module that is imported runs once, whatever leads to it."""
        if module.span not in self.modules:
            scope = self.modules[module.span] = Scope(Kind.MODULE, span=module.span)
            inside = Frame(scope, new_control(), active=self.at.active, defines_roots=False)
            with self.moved(inside), suppress(Aborted):
                self.include(module)
        return self.modules[module.span]

    def execute(self, body: Body) -> None:
        """What follows a `return` under a condition runs in the other arm of that condition."""
        control, start = self.at.control, self.at
        exits: list[Node] = []
        aborted = False
        try:
            for statement in body:
                stopped = control.slots[STOPPED]
                if stopped.value is True:
                    break
                if stopped.value is not False:
                    exits.append(stopped)
                    self.store.open()
                    self.at = self.at._replace(path=PathCondition(stopped, False, self.at.path))
                    self.store.write(control, STOPPED, Constant(False))
                self.work.left -= 1
                self._meanings[type(statement)](self, statement)
        except Aborted:
            aborted = True
        finally:
            self.at = start
            for stopped in reversed(exits):
                changes = self.store.close()
                self.join(stopped, {}, None if aborted else changes)
                if aborted:
                    self.store.write(control, STOPPED, Constant(True))
                aborted = False
        if aborted:
            raise Aborted

    def evaluate(self, expression: Expr) -> Node:
        found: Node = self._meanings[type(expression)](self, expression)
        return found

    def moved(self, position: Frame) -> _Move:
        return _Move(self, position)

    def apart(self, position: Frame) -> _Detour:
        """What is assigned in here to variables that were there before is forgotten, and so is an abort."""
        return _Detour(self, position)

    def called(self, span: Span, arguments: Sequence[Node] = ()) -> Frame:
        at = self.at
        return at._replace(
            control=new_control(), route=(*at.route, span), arguments=(*at.arguments, arguments)
        )

    def may_enter(self, span: Span) -> bool:
        return span not in self.at.active and len(self.at.active) < MAX_DEPTH and not self.work.is_spent

    def constant(self, value: Value) -> Node:
        taint = 0
        for text in (value,) if isinstance(value, Excerpt) else texts_in(value):
            taint |= self.taint_of(text)
        node = Constant(value, taint)
        self.uses.leaves.append((node, value))
        return node

    def taint_of(self, text: Excerpt) -> int:
        """A hole counts by the name of what fills it, as lit's `%opt` does."""
        taint, offset = self.observer.taint(text.text), -1
        while (offset := text.text.find(HOLE, offset + 1)) >= 0:
            is_program = text.text[max(offset - 1, 0) : offset] not in ("-", "=")
            for name in unknown_at(text, offset).names if is_program else ():
                taint |= self.observer.name_taint(name) & (Taint.NAMED_TOOL | Taint.VERSION)
        return taint

    def unknown(self, unknown: Unknown, taint: int = 0) -> Node:
        return Constant(hole(unknown), taint | Taint.VERSION * (unknown.shape is Shape.RELEASE))

    def apply(self, operation: Operation, arguments: Sequence[Node], span: Span, taint: int = 0) -> Node:
        if operation.effect in _READING:
            self.use(arguments, span)
        self.work.left -= 1
        return Applied(operation, arguments, span, self._note, taint)

    def use(self, values: Sequence[Node], span: Span) -> None:
        use = Use(span)
        for node in values:
            node.users.append(use)

    def output(self, node: Node, span: Span) -> None:
        """What a script prints, where a command substitution captures it."""
        if capture := self.at.output:
            self.store.write(
                capture, OUTPUT, self.apply(operations.LINES, [capture.slots[OUTPUT], node], span)
            )

    def show_commands(self, values: Sequence[Node], span: Span) -> None:
        """A program may run a command in a way that is not followed. In a script, each run is in view."""
        for node in () if self.at.scope.is_script else values:
            if node.taint & Taint.ANY_TOOL and node.taint & Taint.FLAG and not self.is_summarising():
                self.observer.lost(self, node, span)

    def now(self, scope: Scope) -> int:
        """The time of a write. It is zero where a module sets its variables, which anything may follow."""
        return 0 if self.at.is_late or scope is self.at.scope is scope.outermost else tick()

    def bind(self, scope: Scope, name: str, node: Node, span: Span) -> Binding:
        label = name.partition("#")[0] or name
        self.uses.names.defined[names.label(name)].add(span)
        if name in self.may_be_set and name + LOCK not in scope.slots:
            node = self.apply(operations.externally_written(self.may_be_set[name]), [node], span)
        taint = self.observer.name_taint(label)
        if taint and known_text(peeked(node)) is not None:  # the name of a variable stands in for its value
            taint &= ~Taint.NAMED_TOOL
        binding = Binding(label, node, scope, span, taint)
        binding.time = self.now(scope)
        shares = isinstance(node, Binding) and not scope.is_script
        binding.aliases = node.aliases if shares and isinstance(node, Binding) else []
        binding.aliases.append((scope, name))
        lock, old = scope.slots.get(name + LOCK), scope.slots.get(name)
        if not (lock and old) or nodes.peeked(lock) is False:
            self.store.write(scope, name, binding)
        elif nodes.peeked(lock) is not True:
            self.store.write(scope, name, Phi(lock, old, binding))
        return binding

    def defined(self, name: str) -> Sequence[Closure]:
        """One for each text that a variable of a script may hold as a function, whatever the conditions."""
        if not (held := self.at.scope.find(name)):
            return ()
        found, pending, seen = dict[Span, Closure](), [held], set()
        while pending:  # each folder of a build may define it again, so earlier answers are kept
            if (node := pending.pop()) not in seen:
                seen.add(node)
                known = self._defined.get(node, [node.value] if isinstance(node.value, Closure) else [])
                for closure in known:
                    found.setdefault(closure.function.span, closure)
                pending += () if known else reversed(nodes.inputs_of(node))
        self._defined[held] = list(found.values())
        return self._defined[held]

    def values(self, node: Node, most: int = 12, depth: Depth = Depth.VALUE) -> list[Value]:
        """Whatever the path, on at most so many ways."""
        return [outcome.value for outcome in outcomes(node, None, self.work, most, depth)[0]]

    def outcomes(
        self, node: Node, span: Span, most: int = MOST_WAYS
    ) -> tuple[list[Outcome], tuple[Unknown, ...]]:
        def under(path: PathCondition | None) -> tuple[list[Outcome], bool]:
            return outcomes(
                node, path, self.work, most, Depth.VALUE if self.observer.follows_commands else Depth.PATH
            )

        path = self.at.path
        found, is_complete = under(path)
        if is_complete and not found and any(step.condition.taint & Taint.REPEATED for step in steps(path)):
            # One turn takes one arm of a `case`, and the real loop may take several.
            found, is_complete = under(only(path, _holds_on_every_turn))
        if is_complete:
            return found, ()
        ways = min(most, MOST_COMBINATIONS)
        reason = f"its branches combine in more than {ways} ways, and not all of these were tried"
        gap = Unknown(reason, span, cause="limit")
        if not found and not self.work.has_run_out:
            found, _ = under(only(path, lambda taint: taint & Taint.VERSION))
        if not found:  # it is not known which releases get here
            found = [way._replace(doubts=frozenset([(Doubt(gap), True)])) for way in under(None)[0]]
        return found, (gap,)

    def each(self, node: Node, span: Span, action: Callable[[Outcome], object]) -> None:
        self.each_of(*self.outcomes(node, span), action)

    def each_anywhere(self, node: Node, span: Span, action: Callable[[Outcome], object]) -> None:
        """For a value that decides only what is assigned. A command that reads that follows its own path."""
        self.each_of(*self.anywhere(node, span), action)

    def anywhere(self, node: Node, span: Span) -> tuple[list[Outcome], tuple[Unknown, ...]]:
        with self.moved(self.at._replace(path=None)):
            return self.outcomes(node, span)

    def may_lead_on(self, taint: int) -> bool:
        """Whether a command with this taint may be a site, or start something that has one."""
        if taint & Taint.LEADS or not self.observer.follows_commands:
            return self.observer.follows_commands
        exported = (self.at.scope.find(name) for scope in self.at.scope.chain() for name in scope.exported)
        return any(node.taint & Taint.TOOL for node in exported if node)

    def is_summarising(self) -> bool:
        """For a step that needs the items of the loops round it. If so, the loop is run again with them."""
        if self.at.summary:
            self.at.summary.needs_items = True
        return self.at.summary is not None

    def needs_item(self, node: Node) -> bool:
        """For a name, a program or an object that a step has to know. A summary does not know its item."""
        return bool(node.taint & Taint.ITEM and self.at.summary) and (
            not self.observer.follows_commands or self.is_summarising()
        )

    def each_of(
        self, found: Sequence[Outcome], gaps: tuple[Unknown, ...], action: Callable[[Outcome], object]
    ) -> None:
        """Goes on once for each value, in an arm of its own."""
        if len(found) == 1 and not gaps and not found[0].answers:
            action(found[0])
            return
        with self.with_gaps(gaps):
            for outcome in found:
                self.branch(Assumed(outcome.answers), partial(action, outcome))

    def with_gaps(self, gaps: tuple[Unknown, ...]) -> _Move:
        return self.moved(self.at._replace(gaps=(*self.at.gaps, *gaps)[:1]))

    def branch(
        self,
        condition: Node,
        then: Callable[[], object],
        otherwise: Callable[[], object] | None = None,
        is_switch: bool = False,
    ) -> None:
        is_switch = is_switch and not self.at.route and self.at.turns == 1
        one = self._arm(PathCondition(condition, True, self.at.path, is_switch), then)
        other = (
            self._arm(PathCondition(condition, False, self.at.path, is_switch), otherwise)
            if otherwise
            else {}
        )
        self.join(condition, one, other)

    def _arm(self, path: PathCondition, action: Callable[[], object]) -> Changes | None:
        self.store.open()
        before, self.at = self.at, self.at._replace(path=path)
        try:
            action()
        except Aborted:
            return None
        finally:
            self.at, changes = before, self.store.close()
        return changes

    def join(self, condition: Node, then: Changes | None, otherwise: Changes | None) -> None:
        """An arm that is None has aborted. What follows is still checked for the releases that took it."""
        if then is None and otherwise is None:
            raise Aborted
        if then is None or otherwise is None:
            self._assume(condition, otherwise is None)
            for (scope, name), node in (then or otherwise or {}).items():
                self.store.write(scope, name, node)
            return

        def choose(variable: Variable, one: Node | None, other: Node | None) -> Node:
            if one is other and one:
                return one
            return Phi(condition, one or self.unset(variable, other), other or self.unset(variable, one))

        self.store.merge(then, otherwise, choose)

    def _assume(self, condition: Node, holds: bool) -> None:
        """A value that a test of its variable has turned away, such as a placeholder, gets no further."""
        tested, at = variables_in(condition), self.at
        may_be_caught = at.attempts and not at.scope.is_script
        # One turn of a loop sets one variable, so after it two such tests would leave no way at all.
        is_inexact = condition.taint & (Taint.VERSION | Taint.REPEATED | Taint.LATE)
        if len(tested) != 1 or may_be_caught or is_inexact:
            return
        node = tested[0]
        if isinstance(node, Binding) and node.name.startswith("#"):  # the copy that a `case` tests
            if not (copied := variables_in(node.held)):
                return
            node = copied[0]
        named = node
        while isinstance(named, Phi):
            named = named.then
        if isinstance(named, Binding) and named.scope.slots.get(named.name) is node:
            arms = (node, nodes.never()) if holds else (nodes.never(), node)
            kept = Binding(named.name, Phi(condition, *arms), named.scope, named.span)
            kept.aliases, kept.time = named.aliases, named.time
            self.store.write(named.scope, named.name, kept)

    def unset(self, variable: Variable, sibling: Node | None) -> Node:
        scope, name = variable
        if scope.is_script and (outer := scope.find(name)):
            return outer
        if not scope.is_script and scope.kind is not Kind.OBJECT and "*" not in scope.slots:
            return nodes.never()
        span = sibling.span if isinstance(sibling, Binding) else scope.span
        reason = f"`{name.partition('#')[0] or name}` is not set on every way here"
        return self.unknown(Unknown(reason, span, (name,), cause="outside", identity=variable))


def _holds_on_every_turn(taint: int) -> bool:
    return not taint & Taint.REPEATED or bool(taint & Taint.VERSION)
