"""The one evaluator. It runs a module once, with both arms of every branch, and records a graph of values.

Text is put together only where a command may need it, and then once for each way that leads there.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from pipelint.flow import names, nodes, operations
from pipelint.flow.cover import Budget, Outcome, flags_and_names, outcomes, release_tests
from pipelint.flow.frames import STOPPED, Frame, new_control
from pipelint.flow.ir import LOCK, Body, Effect, Expr, Module, Operation
from pipelint.flow.limits import MAX_DEPTH, MOST_COMBINATIONS, MOST_WAYS
from pipelint.flow.nodes import Applied, Assumed, Constant, Node, PathCondition, Phi, Taint, Use, peeked
from pipelint.flow.protocols import Loader, Observer
from pipelint.flow.scopes import Aborted, Binding, Changes, Closure, Kind, Scope, Store, Variable
from pipelint.flow.uses import UseIndex
from pipelint.flow.values import Item, Items, Launch, Value, known_text, texts_in
from pipelint.model import Shape, Span, Unknown
from pipelint.text.views import Excerpt, hole

_MOST_REPEATS = 1
_READING = Effect.READS, Effect.COMPARES
_MOST_SAMPLES = 3, 12  # without and with the name of a tool somewhere in the command


Meanings = Mapping[type, Callable[["Evaluator", Any], Any]]
"""What each kind of statement and expression does."""


class _Move:
    """A class, since `contextmanager` costs several times as much, and there are several for each command."""

    __slots__ = ("_evaluator", "_other")

    def __init__(self, evaluator: Evaluator, position: Frame) -> None:
        self._evaluator, self._other = evaluator, position

    def __enter__(self) -> None:
        self._evaluator.at, self._other = self._other, self._evaluator.at

    def __exit__(self, *_: object) -> None:
        self._evaluator.at = self._other


class _Detour:
    __slots__ = ("_evaluator", "_other")

    def __init__(self, evaluator: Evaluator, position: Frame) -> None:
        self._evaluator, self._other = evaluator, position

    def __enter__(self) -> None:
        self._evaluator.store.open()
        self._evaluator.at, self._other = self._other, self._evaluator.at

    def __exit__(self, error: type[BaseException] | None, *_: object) -> bool:
        self._evaluator.at = self._other
        self._evaluator.store.close()
        return error is Aborted


class Evaluator:
    def __init__(self, loader: Loader, observer: Observer[Evaluator], meanings: Meanings) -> None:
        self._meanings = meanings
        self.loader: Loader = loader
        self.observer: Observer[Evaluator] = observer
        self.store, self.budget = Store(), Budget()
        self.uses = UseIndex(self.budget)
        self._note = self.uses.note  # bound once, since each operation keeps it
        self.modules: dict[Span, Scope] = {}
        self.roots: list[tuple[Closure, Scope | None]] = []  # each with the class to run it for
        self.expanded: dict[Node, tuple[Scope, int, Node]] = {}
        self.expanding: set[Node] = set()
        self.missing: list[Unknown] = []  # the includes of this entry that were not read
        self.troubles: dict[Span, str] = {}  # functions that could not be read
        self.may_be_set: Mapping[str, Unknown] = {}  # variables whose assignments a caller may overrule
        self.written: set[Node] = set()  # variables that have been allowed an unknown value, or need none
        self.followed = 0  # launches that were sites, or were gone into
        self.unknown_loops: Counter[tuple[Span, ...]] = Counter()
        self._kinds: dict[tuple[Span, ...], set[tuple[str, ...]]] = {}
        self._repeats: Counter[tuple[Span, ...]] = Counter()  # how often another caller showed nothing new
        self._with_flags: dict[Node, bool] = {}
        self._idle: Counter[tuple[Span, ...]] = Counter()  # how often a command started nothing of note
        self.at = Frame(Scope(Kind.MODULE), new_control())

    def include(self, module: Module) -> None:
        if module.span not in self.uses.files:
            self.uses.files.add(module.span)
            self.budget.grant(module.span.end - module.span.start)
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
                self.budget.left -= 1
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
        return span not in self.at.active and len(self.at.active) < MAX_DEPTH and self.budget.left > 0

    def constant(self, value: Value) -> Node:
        taint = 0
        for text in (value,) if isinstance(value, Excerpt) else texts_in(value):
            taint |= self.observer.taint(text.text)
        node = Constant(value, taint)
        self.uses.leaves.append((node, value))
        return node

    def unknown(self, unknown: Unknown, taint: int = 0) -> Node:
        return Constant(hole(unknown), taint | Taint.VERSION * (unknown.shape is Shape.RELEASE))

    def apply(self, operation: Operation, arguments: Sequence[Node], span: Span, taint: int = 0) -> Node:
        if operation.effect in _READING:
            self.use(arguments, span)
        self.budget.left -= 1
        return Applied(operation, arguments, span, self._note, taint)

    def use(self, values: Sequence[Node], span: Span) -> None:
        use = Use(span)
        for node in values:
            node.users.append(use)

    def show_commands(self, values: Sequence[Node], span: Span) -> None:
        """A program may run a command in a way that is not followed. In a script, each run is in view."""
        for node in () if self.at.scope.is_script else values:
            if node.taint & Taint.ANY_TOOL and node.taint & Taint.FLAG:
                self.observer.lost(self, node, span)

    def bind(self, scope: Scope, name: str, node: Node, span: Span) -> Binding:
        label = name.partition("#")[0] or name
        self.uses.names.defined[names.label(name)].add(span)
        if name in self.may_be_set and name + LOCK not in scope.slots:
            node = self.apply(operations.externally_written(self.may_be_set[name]), [node], span)
        binding = Binding(label, node, scope, span, self.observer.name_taint(label))
        shares = isinstance(node, Binding) and not scope.is_script
        binding.aliases = node.aliases if shares and isinstance(node, Binding) else []
        binding.aliases.append((scope, name))
        lock, old = scope.slots.get(name + LOCK), scope.slots.get(name)
        if not (lock and old) or nodes.peeked(lock) is False:
            self.store.write(scope, name, binding)
        elif nodes.peeked(lock) is not True:
            self.store.write(scope, name, Phi(lock, old, binding))
        return binding

    def values(self, node: Node, most: int = 12) -> list[Value]:
        """Whatever the path, on at most so many ways."""
        return [outcome.value for outcome in outcomes(node, None, self.budget, most)[0]]

    def outcomes(
        self, node: Node, span: Span, most: int = MOST_WAYS
    ) -> tuple[list[Outcome], tuple[Unknown, ...]]:
        found, complete = outcomes(node, self.at.path, self.budget, most)
        if complete:
            return found, ()
        ways = min(most, MOST_COMBINATIONS)
        reason = f"its branches combine in more than {ways} ways, and not all of these were tried"
        if not found and (tests := release_tests(self.at.path)):
            found = outcomes(node, tests, self.budget, most)[0]
        found = found or outcomes(node, None, self.budget, most)[0]
        return found, (Unknown(reason, span, cause="limit"),)

    def each(self, node: Node, span: Span, action: Callable[[Outcome], object]) -> None:
        self.each_of(*self.outcomes(node, span), action)

    def each_name(self, node: Node, span: Span, action: Callable[[Outcome], object]) -> None:
        """For the name of a variable. That mostly hangs on no branch, and then the path need not be tried."""
        found = outcomes(node, None, self.budget, 1)[0]
        if node.settled:
            action(found[0])
        else:
            self.each(node, span, action)

    def launch(self, node: Node, span: Span) -> None:
        """Shows the observer each launch in a value. All else in it is used by something unknown."""

        def start(outcome: Outcome) -> None:
            for item in _parts(outcome.value):
                if isinstance(item, Launch) and self.observer.started(self, item, outcome):
                    self.followed += 1
                else:
                    self.uses.note(item, Use(span))

        place, is_repeat = self._place(span, _is_telling)
        if is_repeat:  # as far as shows with no work; a call among the arguments may yet give other passes
            place, is_repeat = self._place(span, lambda given: _is_telling(given) or self._gives_flags(given))
        if self.uses.closed or is_repeat or not self._may_matter(node, span):
            self.use([node], span)
            return
        found, gaps = self.outcomes(node, span)
        if self.at.route or self.at.root:  # no caller leads to the top of a script
            kinds = {flags_and_names(outcome.value) for outcome in found}
            known = self._kinds.setdefault(place, set())
            self._repeats[place] += kinds <= known
            known |= kinds
        self.each_of(found, gaps, start)

    def _place(self, span: Span, is_telling: Callable[[Node], bool]) -> tuple[tuple[Span, ...], bool]:
        """A command's route without the callers that only lead to it, and whether these are of no use."""
        at = self.at
        telling = (n for n, given in enumerate(at.arguments) if any(map(is_telling, given)))
        callers = next(telling, len(at.route))
        place = *at.route[callers:], span
        return place, callers > 1 and self._repeats[place] >= _MOST_REPEATS

    def _gives_flags(self, argument: Node) -> bool:
        if argument not in self._with_flags:
            self._with_flags[argument] = any(
                isinstance(value, Items) or any(text.text.startswith("-") for text in texts_in(value))
                for value in self.values(argument, 2)
            )
        return self._with_flags[argument]

    def _may_matter(self, node: Node, span: Span) -> bool:
        """A compiler's command may have a hundred values, and a few of them show its program."""
        if node.settled:
            return True
        is_likely = bool(node.taint & Taint.ANY_TOOL)
        if self.is_idle(span, is_likely):
            return False
        for ways in (1, _MOST_SAMPLES[is_likely]):
            samples = outcomes(node, None, self.budget, ways)[0]
            parts = (item for sample in samples for item in _parts(sample.value))
            if any(isinstance(item, Launch) and self.observer.may_matter(self, item) for item in parts):
                return True
        self._idle[self._sampled_place(span, is_likely)] += 1
        return not samples

    def is_idle(self, span: Span, names_tool: bool) -> bool:
        """Whether a command has so often started nothing of note that it is no longer looked at."""
        return self._idle[self._sampled_place(span, names_tool)] >= 2 * _MOST_SAMPLES[names_tool]

    def _sampled_place(self, span: Span, names_tool: bool) -> tuple[Span, ...]:
        return *self.at.route[0 if names_tool else -1 :], span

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
            for (scope, name), node in (then or otherwise or {}).items():
                self.store.write(scope, name, node)
            return

        def choose(variable: Variable, one: Node | None, other: Node | None) -> Node:
            if one is other and one:
                return one
            return Phi(condition, one or self._unset(variable, other), other or self._unset(variable, one))

        self.store.merge(then, otherwise, choose)

    def _unset(self, variable: Variable, sibling: Node | None) -> Node:
        scope, name = variable
        if scope.is_script and (outer := scope.find(name)):
            return outer
        if not scope.is_script and scope.kind is not Kind.OBJECT and "*" not in scope.slots:
            return nodes.never()
        span = sibling.span if isinstance(sibling, Binding) else scope.span
        reason = f"`{name.partition('#')[0] or name}` is not set on every way here"
        return self.unknown(Unknown(reason, span, (name,), cause="outside", identity=variable))


def _parts(value: Value) -> Sequence[Item]:
    return value.items if isinstance(value, Items) else [value]


def _is_telling(argument: Node) -> bool:
    """Whether it may name a pass or a tool."""
    return bool(
        argument.taint & (Taint.FLAG | Taint.ANY_TOOL) or argument.is_list or known_text(peeked(argument))
    )
