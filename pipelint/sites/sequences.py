"""Watches an evaluator, and keeps the calls that build each legacy pass manager."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pipelint.flow import ir, nodes
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.nodes import Constant, Node, PathCondition, Phi, Taint, Use
from pipelint.flow.protocols import Observer
from pipelint.flow.releases import EVERY
from pipelint.flow.scopes import Binding, Closure, Scope
from pipelint.flow.values import Entity
from pipelint.languages.pass_api import ApiCall, Role, has_sign, is_fallback
from pipelint.model import Release, Span, Unknown


class When(NamedTuple):
    """The releases that reach a statement."""

    releases: frozenset[Release] = EVERY
    doubt: Unknown | None = None  # a release test on the way that cannot be worked out

    def within(self, outer: When) -> When:
        return When(self.releases & outer.releases, self.doubt or outer.doubt)


class Step(NamedTuple):
    call: ApiCall
    when: When = When()
    conditional: bool = False  # the manager may run without it
    builder: tuple[Step, ...] = ()  # of a step that populates: all that is done to the builder
    is_alternative: bool = False  # no run has both it and the passes before it
    is_own: bool = False  # the project defines the name
    lacks_header: bool = False  # it has come back in another header, which the project does not include


class PassSequence(NamedTuple):
    """A manager, and all that is done to it in order. A header or a name on its own is one step."""

    steps: tuple[Step, ...]
    gaps: tuple[Unknown, ...] = ()  # why the manager may hold more
    risks: tuple[str, ...] = ()  # what the rest of the project holds against a port
    inkwell: tuple[int, ...] = ()  # the version that the project asks for, if that is known

    @property
    def every_step(self) -> list[Step]:
        return [each for step in self.steps for each in (*step.builder, step)]

    @property
    def extent(self) -> Span:
        """From its first call to its last in the same function."""
        first = self.steps[0].call
        calls = [step.call for step in self.every_step if step.call.around.function == first.around.function]
        spans = [call.around.statement or call.span for call in calls]
        return Span(min(span.start for span in spans), max(span.end for span in spans))


def when(evaluator: Evaluator, span: Span) -> When:
    if evaluator.at.path is None:
        return When()
    found, gaps = evaluator.outcomes(Constant(True), span)
    doubts = sorted((doubt.unknown for way in found for doubt, _ in way.doubts), key=lambda doubt: doubt.span)
    return When(frozenset().union(*(way.releases for way in found)), next(iter([*doubts, *gaps]), None))


class _Held(Entity):
    """A manager or a builder. One that was not seen to be made has no node."""

    def __init__(self) -> None:
        self.node: Node | None = None
        self.steps: list[tuple[Step, PathCondition | None, _Held | None]] = []
        self.is_used = False  # of a builder


class SequenceCollector(Observer[Evaluator]):
    def __init__(self, language: str) -> None:
        self._language = language
        self._held: dict[object, _Held] = {}
        self._names: dict[Span, Step] = {}
        self._declarations: dict[tuple[Span, str], Step] = {}
        self._whens: dict[int, tuple[PathCondition | None, When]] = {}
        self._roots: set[Span] = set()

    def is_relevant(self, function: ir.Function) -> bool:
        return has_sign(self._language, function.source)

    def is_due(self, closure: Closure, subject: Scope | None) -> bool:
        is_new = closure.function.span not in self._roots
        self._roots.add(closure.function.span)
        return is_new

    def watched(self, evaluator: Evaluator, watched: ir.Watched) -> Node | None:
        call, path = watched.subject, evaluator.at.path
        if not isinstance(call, ApiCall) or evaluator.is_summarising():
            return None
        evaluator.changes += 1
        if id(path) not in self._whens:
            self._whens[id(path)] = path, when(evaluator, call.span)
        step = Step(call, self._whens[id(path)][1])
        if is_fallback(call, (evaluator.loader.text_at(span) for span, _ in evaluator.at.attempts)):
            reason = "it is one of several ways that are tried until one works"
            step = step._replace(when=step.when._replace(doubt=Unknown(reason, call.span)))
        if call.role in (Role.NAME, Role.HEADER, Role.SETUP):
            self._names[call.span] = step
        elif call.role in (Role.MANAGER, Role.BUILDER):
            return self._make(step, path)
        elif not watched.operands:
            self._declarations[call.around.function, call.holder] = step
        else:
            found = [self._find(evaluator, operand) for operand in watched.operands]
            builder = next(iter(found[1]), None) if found[1:] else None
            for held in found[0] or [self._held.setdefault((call.around.function, call.holder), _Held())]:
                held.steps.append((step, path, builder))
            if builder:
                builder.is_used = True
            return evaluator.unknown(Unknown("", call.span, identity=object())) if found[0] else None
        return None

    def _make(self, step: Step, path: PathCondition | None) -> Node:
        held = self._held[len(self._held)] = _Held()
        declared = self._declarations.get((step.call.around.function, step.call.holder))
        held.steps += [(each, path, None) for each in (step, declared) if each]
        held.node = Constant(held, Taint.FLAG)  # so that a function which is given it is entered
        return held.node

    def _find(self, evaluator: Evaluator, operand: ir.Expr) -> list[_Held]:
        values = evaluator.values(evaluator.evaluate(operand), 4)
        return list(dict.fromkeys(value for value in values if isinstance(value, _Held)))

    def sequences(self) -> list[PassSequence]:
        """Each call is in at least one, in the order of their places."""
        found = [self._sequence(held) for held in self._held.values() if not held.is_used and _tells(held)]
        kept: list[PassSequence] = []
        # A port has to find these, even on a manager of which nothing else is known.
        for step, *_ in (each for held in self._held.values() for each in held.steps):
            if step.call.role is Role.RUN and step.call.on_functions:
                named = self._names.get(step.call.span, step)
                self._names[step.call.span] = named._replace(call=step.call._replace(role=Role.NAME))
        covering: dict[Span, list[frozenset[Span]]] = {}
        # A helper is run for each of its callers, and by itself.
        for sequence in sorted(found, key=lambda sequence: (-len(sequence.every_step), len(sequence.gaps))):
            spans = frozenset(step.call.span for step in sequence.every_step)
            if not any(spans <= other for other in covering.get(sequence.steps[0].call.span, ())[:50]):
                kept.append(sequence)
                for span in spans:
                    covering.setdefault(span, []).append(spans)
        # A function often sets up dozens of passes, and they go together.
        lone: dict[object, list[Step]] = {}
        for span, step in sorted(self._names.items()):
            is_of_registry = step.call.role is Role.SETUP and step.call.api != "llvmlite"
            if span not in covering:
                lone.setdefault((step.call.around.function,) if is_of_registry else span, []).append(step)
        kept += [PassSequence(tuple(steps)) for steps in lone.values()]
        return sorted(kept, key=lambda sequence: sequence.steps[0].call.span)

    def _steps(self, held: _Held) -> tuple[Step, ...]:
        ends = [path for step, path, _ in held.steps if step.call.role is Role.RUN] or [held.steps[0][1]]
        certain = {id(path) for end in ends for path in (None, *nodes.steps(end))}
        steps, taken = [], dict[Node, bool]()
        for step, path, builder in held.steps:
            # A compiler needs the name even where a test at run time keeps the call away.
            compiled = self._names.get(step.call.span, step).when
            inner = self._steps(builder) if builder and all(b is None for *_, b in builder.steps) else ()
            # llvmlite's builder has one method for both kinds of manager.
            is_for_functions = step.call.role is Role.POPULATE and held.steps[0][0].call.on_functions
            call = step.call._replace(on_functions=True) if is_for_functions else step.call
            arms = dict(map(_arm, nodes.steps(path)))
            is_alternative = any(taken.get(test, wanted) != wanted for test, wanted in arms.items())
            if call.role in (Role.ADD, Role.POPULATE) and compiled == When() and not is_alternative:
                taken |= arms
            steps.append(Step(call, compiled, id(path) not in certain, inner, is_alternative))
        return tuple(steps)

    def _sequence(self, held: _Held) -> PassSequence:
        first = held.steps[0][0].call
        if held.node is None:
            gaps = [
                Unknown(
                    f"`{first.holder}` is made elsewhere, and may hold more passes",
                    first.span,
                    cause="manager",
                )
            ]
        else:
            gaps = [
                Unknown("the manager is handed to code that is not followed", s, cause="manager")
                for s in _uses(held.node)
            ]
        return PassSequence(self._steps(held), tuple(gaps[:3]))


def _arm(step: PathCondition) -> tuple[Node, bool]:
    """What follows `if (x) return;` stands in the other arm of `x`."""
    test = step.condition
    if (
        isinstance(test, Phi)
        and not step.wanted
        and (test.then.value is True or test.otherwise.value is True)
    ):
        return test.condition, test.otherwise.value is True
    return test, step.wanted


def _tells(held: _Held) -> bool:
    """Any object may have an `add` or a `run`."""
    return held.node is not None or any(
        builder or (step.call.role in (Role.ADD, Role.POPULATE) and "pass" in step.call.name.lower())
        for step, _, builder in held.steps
    )


def _uses(node: Node) -> Sequence[Span]:
    """Where something unknown is given the value."""
    found, seen = [node], {node}
    for each in found:
        new = [user for user in each.users if isinstance(user, Binding | Phi) and user not in seen]
        seen.update(new)
        found += new
    return sorted({user.span for each in found for user in each.users if isinstance(user, Use)})
