"""The one evaluator. It runs a module once, with both arms of every branch, and records a graph of values.

Text is put together only where a command may need it, and then once for each way that leads there.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pipelint.flow import calls, expressions, names, nodes, operations, statements
from pipelint.flow.ir import ARGUMENTS, LOCK, Body, Effect, Expr, Function, Module, Operation
from pipelint.flow.nodes import Applied, Assumed, Binding, Chosen, Constant, Node, Reader, peeked
from pipelint.flow.protocols import Loader, Observer
from pipelint.flow.scopes import Aborted, Changes, Closure, Kind, Scope, Store, Variable
from pipelint.flow.uses import Ledger
from pipelint.flow.values import Item, Items, Launch, Runner, Value, known_text, texts_in
from pipelint.flow.worlds import (
    MOST_COMBINATIONS,
    MOST_WAYS,
    Budget,
    Outcome,
    Path,
    outcomes,
    release_tests,
    telling_words,
)
from pipelint.model import Context, Shape, Span, Unknown
from pipelint.text.views import Excerpt, hole
from pipelint.text.writer import Argument

MAX_DEPTH = 16
"""Of calls, includes and scripts inside scripts."""
_MOST_REPEATS = 1
_READING = Effect.READS, Effect.COMPARES
_MOST_SAMPLES = 3, 12  # without and with the name of a tool somewhere in the command


class Position(NamedTuple):
    """Where evaluation stands."""

    scope: Scope
    control: Scope  # whether the function has returned, and what
    path: Path | None = None
    route: tuple[Span, ...] = ()
    arguments: tuple[Sequence[Node], ...] = ()  # of each call on the route
    active: tuple[Span, ...] = ()  # the functions and files that are running
    context: Context = Context()
    attempts: tuple[tuple[Span, int], ...] = ()
    gaps: tuple[Unknown, ...] = ()
    output: Scope | None = None  # what captures the output
    turns: int = 1  # how often the loops round it repeat it
    root: Function | None = None  # the function that is run with no caller
    inherits: bool = False  # the root is run for a subclass of its own class
    defines_roots: bool = True
    muted: bool = False
    runner: Runner = Runner.KNOWN
    spare: bool = False
    is_second_turn: bool = False  # of a loop of unknown length
    processes: int = 0  # how many of the calls on the route start one


class _Move:
    """A class, since `contextmanager` costs several times as much, and there are several for each command."""

    __slots__ = ("_evaluator", "_other")

    def __init__(self, evaluator: Evaluator, position: Position) -> None:
        self._evaluator, self._other = evaluator, position

    def __enter__(self) -> None:
        self._evaluator.at, self._other = self._other, self._evaluator.at

    def __exit__(self, *_: object) -> None:
        self._evaluator.at = self._other


class _Detour:
    __slots__ = ("_evaluator", "_other")

    def __init__(self, evaluator: Evaluator, position: Position) -> None:
        self._evaluator, self._other = evaluator, position

    def __enter__(self) -> None:
        self._evaluator.store.open()
        self._evaluator.at, self._other = self._other, self._evaluator.at

    def __exit__(self, error: type[BaseException] | None, *_: object) -> bool:
        self._evaluator.at = self._other
        self._evaluator.store.close()
        return error is Aborted


class Evaluator:
    def __init__(self, loader: Loader, observer: Observer) -> None:
        self.loader: Loader = loader
        self.observer: Observer = observer
        self.store, self.budget = Store(), Budget()
        self.ledger = Ledger(self.budget)
        self._note = self.ledger.note  # bound once, since each operation keeps it
        self.modules: dict[Span, Scope] = {}
        self.roots: list[tuple[Closure, Scope | None]] = []  # each with the class to run it for
        self.expanded: dict[Node, tuple[Scope, int, Node]] = {}
        self.expanding: set[Node] = set()
        self.missing: list[Unknown] = []  # the includes of this entry that were not read
        self.troubles: dict[Span, str] = {}  # functions that could not be read
        self.may_be_set: Mapping[str, Unknown] = {}  # variables whose assignments a caller may overrule
        self.overruled: set[Node] = set()  # variables that have been allowed an unknown value, or need none
        self.followed = 0  # launches that were sites, or were gone into
        self.unknown_loops: Counter[tuple[Span, ...]] = Counter()
        self._kinds: dict[tuple[Span, ...], set[tuple[str, ...]]] = {}
        self._repeats: Counter[tuple[Span, ...]] = Counter()  # how often another caller showed nothing new
        self._with_flags: dict[Node, bool] = {}
        self._idle: Counter[tuple[Span, ...]] = Counter()  # how often a command started nothing of note
        self.at = Position(Scope(Kind.MODULE), statements.new_control())

    def run(self, module: Module) -> None:
        """Runs a file as a program, and then each of its functions that may hold a site."""
        self.missing = []
        scope = Scope(Kind.MODULE, span=module.span)
        scope.is_script = module.is_script
        if module.is_script:
            given = Unknown("it comes from the script's arguments", module.span, (), Shape.WORDS, "caller")
            scope.slots[ARGUMENTS] = Constant(Items([Argument(hole(given))]))
        else:
            self.modules[module.span] = scope
        with self.moved(Position(scope, statements.new_control())):
            self.run_module(module)

    def run_module(self, module: Module) -> None:
        roots, self.roots = self.roots, []
        try:
            with suppress(Aborted):
                self.include(module)
            for closure, subject in self.roots:  # it grows as they define more
                if self.observer.is_due(closure, subject):
                    calls.run_root(self, closure, subject)
        finally:
            self.roots = roots

    def include(self, module: Module) -> None:
        if module.span not in self.ledger.files:
            self.ledger.files.add(module.span)
            self.budget.grant(module.span.end - module.span.start)
        with self.moved(self.at._replace(active=(*self.at.active, module.span))):
            self.execute(module.body)

    def start(
        self,
        module: Module,
        span: Span,
        arguments: Sequence[Argument],
        settings: Mapping[str, Value],
        lock: bool,
    ) -> bool:
        """Runs a script of the project as a process of its own. False where that would go too deep."""
        if not self.may_enter(module.span):
            return False
        scope = Scope(Kind.MODULE, span=module.span)
        scope.is_script = module.is_script
        for name in (name for outer in self.at.scope.chain() for name in outer.exported):
            if node := self.at.scope.find(name):
                scope.slots[name], scope.exported[name] = node, False
        given = {ARGUMENTS: self.constant(Items(arguments))}
        given |= {name: self.constant(value) for name, value in settings.items()}
        scope.slots |= given
        for name in settings:  # they are in the environment of all that it starts, also those of `make`
            plain = name.partition("#")[0]
            scope.slots[name] = scope.slots[plain] = Binding(plain, given[name], scope, span)
            scope.exported[plain] = False
            self.ledger.names.defined[plain].add(span)
        scope.slots |= {name + LOCK: Constant(True) for name in settings if lock}
        inside = self.called(span, list(given.values()))._replace(
            scope=scope, output=None, defines_roots=True
        )
        missing, self.missing = self.missing, []
        with self.moved(inside._replace(processes=inside.processes + 1)):
            self.run_module(module)
        self.missing = missing
        return True

    def module_scope(self, module: Module) -> Scope:
        """A module that is imported runs once, whatever leads to it."""
        if module.span not in self.modules:
            scope = self.modules[module.span] = Scope(Kind.MODULE, span=module.span)
            inside = Position(scope, statements.new_control(), active=self.at.active, defines_roots=False)
            with self.moved(inside), suppress(Aborted):
                self.include(module)
        return self.modules[module.span]

    def execute(self, body: Body) -> None:
        statements.execute(self, body)

    def evaluate(self, expression: Expr) -> Node:
        return expressions.evaluate(self, expression)

    def moved(self, position: Position) -> _Move:
        return _Move(self, position)

    def apart(self, position: Position) -> _Detour:
        """What is assigned in here to variables that were there before is forgotten, and so is an abort."""
        return _Detour(self, position)

    def called(self, span: Span, arguments: Sequence[Node] = ()) -> Position:
        at = self.at
        return at._replace(
            control=statements.new_control(), route=(*at.route, span), arguments=(*at.arguments, arguments)
        )

    def may_enter(self, span: Span) -> bool:
        return span not in self.at.active and len(self.at.active) < MAX_DEPTH and self.budget.left > 0

    def constant(self, value: Value) -> Node:
        marks = 0
        for text in (value,) if isinstance(value, Excerpt) else texts_in(value):
            marks |= self.observer.marks(text.text)
        node = Constant(value, marks)
        self.ledger.leaves.append((node, value))
        return node

    def unknown(self, unknown: Unknown, marks: int = 0) -> Node:
        return Constant(hole(unknown), marks | nodes.VERSION * (unknown.shape is Shape.RELEASE))

    def apply(self, operation: Operation, arguments: Sequence[Node], span: Span, marks: int = 0) -> Node:
        if operation.effect in _READING:
            self.use(arguments, span)
        self.budget.left -= 1
        return Applied(operation, arguments, span, self._note, marks)

    def use(self, values: Sequence[Node], span: Span) -> None:
        reader = Reader(span)
        for node in values:
            node.users.append(reader)

    def show_commands(self, values: Sequence[Node], span: Span) -> None:
        """A program may run a command in a way that is not followed. In a script, each run is in view."""
        for node in () if self.at.scope.is_script else values:
            if node.marks & nodes.ANY_TOOL and node.marks & nodes.FLAG:
                self.observer.lost(self, node, span)

    def bind(self, scope: Scope, name: str, node: Node, span: Span) -> Binding:
        label = name.partition("#")[0] or name
        self.ledger.names.defined[names.label(name)].add(span)
        if name in self.may_be_set and name + LOCK not in scope.slots:
            node = self.apply(operations.overruled(self.may_be_set[name]), [node], span)
        binding = Binding(label, node, scope, span, self.observer.name_marks(label))
        shares = isinstance(node, Binding) and not scope.is_script
        binding.aliases = node.aliases if shares and isinstance(node, Binding) else []
        binding.aliases.append((scope, name))
        lock, old = scope.slots.get(name + LOCK), scope.slots.get(name)
        if not (lock and old) or nodes.peeked(lock) is False:
            self.store.write(scope, name, binding)
        elif nodes.peeked(lock) is not True:
            self.store.write(scope, name, Chosen(lock, old, binding))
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
                    self.ledger.note(item, Reader(span))

        place, is_repeat = self._place(span, _is_telling)
        if is_repeat:  # as far as shows with no work; a call among the arguments may yet give other passes
            place, is_repeat = self._place(span, lambda given: _is_telling(given) or self._gives_flags(given))
        if self.ledger.closed or is_repeat or not self._may_matter(node, span):
            self.use([node], span)
            return
        found, gaps = self.outcomes(node, span)
        if self.at.route or self.at.root:  # no caller leads to the top of a script
            kinds = {telling_words(outcome.value) for outcome in found}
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
        is_likely = bool(node.marks & nodes.ANY_TOOL)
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
        one = self._arm(Path(condition, True, self.at.path, is_switch), then)
        other = self._arm(Path(condition, False, self.at.path, is_switch), otherwise) if otherwise else {}
        self.join(condition, one, other)

    def _arm(self, path: Path, action: Callable[[], object]) -> Changes | None:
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
            return Chosen(condition, one or self._unset(variable, other), other or self._unset(variable, one))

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
        argument.marks & (nodes.FLAG | nodes.ANY_TOOL) or argument.is_list or known_text(peeked(argument))
    )
