"""Entering the project's own functions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from pipelint.flow import ir, operations, summaries
from pipelint.flow.arguments import parts_of
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.facts import facts, size
from pipelint.flow.frames import RESULT
from pipelint.flow.ir import Scoping
from pipelint.flow.nodes import Constant, Node, Phi, Taint, steps
from pipelint.flow.scopes import Aborted, Binding, Closure, Kind, Scope, origin
from pipelint.flow.values import Entity
from pipelint.model import PipelintError, Span, Unknown


class Inherited(Entity):
    """What `super()` gives: an object, whose attributes are looked up past one class."""

    def __init__(self, subject: Scope, past: Scope) -> None:
        self.subject, self.past = subject, past


class Given(NamedTuple):
    """The arguments of a call."""

    positional: Sequence[Node]
    keywords: Mapping[str, Node]
    call: ir.Call

    @property
    def every(self) -> list[Node]:
        return [*self.positional, *self.keywords.values()]


def any_of(evaluator: Evaluator, results: Sequence[Node], span: Span) -> Node:
    found = results[-1]
    for result in reversed(results[:-1]):
        found = Phi(evaluator.unknown(Unknown("", span, identity=object())), result, found)
    return found


def enter(evaluator: Evaluator, closure: Closure, given: Given) -> Node:
    """A call that is made again, with all that it can read unchanged, gives the same and shows no more."""
    at, changes = evaluator.at, evaluator.changes
    arguments = tuple(map(origin, given.every))
    state = (
        evaluator.store.shared_writes,
        at.root and at.root.span,
        at.context,
        at.attempts,
        at.muted,
        at.summary,
    )
    key = given.call.span, closure.function.span, closure.scope, closure.subject, arguments, state
    if (earlier := evaluator.results.get(key)) and earlier[0] in (None, *steps(at.path)):
        return earlier[1]
    result = _enter(evaluator, closure, given)
    if changes == evaluator.changes and closure.scope.kind is not Kind.FUNCTION:
        evaluator.results[key] = at.path, result
    return result


def _enter(evaluator: Evaluator, closure: Closure, given: Given) -> Node:
    function, span = closure.function, given.call.span
    if not evaluator.may_enter(function.span):
        return _refused(evaluator, function, given.every, span)
    scope, parameters = scope_for(evaluator, closure)
    positional, spread = given.positional, given.call.spread
    listed = evaluator.apply(operations.listing(given.call.row, spread), positional, span)
    keywords, position = dict(given.keywords), 0
    for name, default, rest in parameters:
        if rest:
            node = evaluator.apply(operations.rest(position), [listed], span)
        elif name in keywords:
            node = keywords.pop(name)
        elif spread and position >= spread[0]:
            node = evaluator.apply(operations.nth(position), [listed], span)
        elif position < len(positional):
            node = positional[position]
        elif default and "**" not in keywords:
            with evaluator.moved(evaluator.at._replace(scope=closure.scope)):
                node = evaluator.evaluate(default)
            if node.is_list and name in facts(function).extended:
                reason = f"`{name}` has a default that keeps what each call adds"
                node = evaluator.apply(operations.unfinished(reason, function.span), [node], function.span)
        else:
            node = evaluator.unknown(Unknown(f"`{name}` is not given by name or by position", span))
        position = 1 << 30 if rest else position + 1
        evaluator.bind(scope, name, node, function.span)
    evaluator.use(list(keywords.values()), span)
    with evaluator.moved(evaluator.called(span, given.every)._replace(defines_roots=False)):
        return run_body(evaluator, closure, scope)


def _refused(evaluator: Evaluator, function: ir.Function, arguments: Sequence[Node], span: Span) -> Node:
    evaluator.use(arguments, span)
    evaluator.uses.escaped.add(function.span)  # so its sites are listed with unknown arguments too
    unknown = Unknown(f"`{function.name}` calls itself", span, identity=object())
    if function.span not in evaluator.at.active:
        unknown = unknown._replace(
            reason=f"`{function.name}` is called too deep, or too often", cause="limit"
        )
    evaluator.output(result := evaluator.unknown(unknown), span)
    return result


def commands_named(evaluator: Evaluator, name: str) -> Sequence[Closure]:
    """The conditions round the definitions of a script's function matter only if it has several."""
    found = evaluator.defined(ir.COMMAND + name)
    if found[1:] and (held := evaluator.at.scope.find(ir.COMMAND + name)):
        return [each for each in evaluator.values(held) if isinstance(each, Closure)]
    return found


def call_command(evaluator: Evaluator, closures: Sequence[Closure], arguments: Node, span: Span) -> Node:
    """Calls a script's function, which may have been defined in several ways."""
    run, function = partial(_run_command, evaluator, closures, arguments, span), closures[0].function
    gives_nothing = function.scoping is Scoping.DYNAMIC and not function.is_command
    if gives_nothing and not closures[1:] and summaries.put_off(evaluator, function, arguments, span, run):
        return Constant(None)
    return run()


def _run_command(evaluator: Evaluator, closures: Sequence[Closure], arguments: Node, span: Span) -> Node:
    results = []
    for closure in closures:
        if not evaluator.may_enter(closure.function.span):
            results.append(_refused(evaluator, closure.function, [arguments], span))
            continue
        scope, _ = scope_for(evaluator, closure)
        outer = scope.slots.get(ir.ARGUMENTS)
        evaluator.bind(scope, ir.ARGUMENTS, arguments, span)
        at = evaluator.called(span, parts_of(arguments) or [arguments])
        # Each definition runs under the conditions that it was made under.
        with evaluator.moved(at._replace(path=closure.path) if len(closures) > 1 and closure.path else at):
            results.append(run_body(evaluator, closure, scope))
        if outer:
            evaluator.store.write(scope, ir.ARGUMENTS, outer)
    return any_of(evaluator, results, span)


def scope_for(evaluator: Evaluator, closure: Closure) -> tuple[Scope, Sequence[ir.Parameter]]:
    """With the object of a method bound, and the parameters that are left."""
    function, outer = closure.function, closure.scope
    if function.scoping is Scoping.MACRO:
        return evaluator.at.scope, ()
    around = outer.parent if outer.kind is Kind.CLASS else outer
    scope = Scope(
        Kind.FUNCTION, evaluator.at.scope if function.scoping is Scoping.DYNAMIC else around, function.span
    )
    if closure.subject is None or not function.parameters:
        return scope, function.parameters
    scope.slots[function.parameters[0].name] = Constant(closure.subject)
    scope.slots[ir.SUPER] = Constant(Inherited(closure.subject, outer))
    return scope, function.parameters[1:]


def run_body(evaluator: Evaluator, closure: Closure, scope: Scope) -> Node:
    function, at = closure.function, evaluator.at
    is_new = function.span not in evaluator.uses.entered
    evaluator.uses.entered.add(function.span)
    with evaluator.moved(at._replace(scope=scope, active=(*at.active, function.span))):
        try:
            if is_new:
                evaluator.work.grant(partial(size, function.body()))
            evaluator.execute([*function.body(), ir.Return()])
        except PipelintError as error:
            evaluator.troubles[function.span] = str(error)
            return evaluator.unknown(Unknown(f"`{function.name}` is not read: {error}", function.span))
        except Aborted:
            if scope.is_script:
                raise
            return evaluator.unknown(Unknown(f"`{function.name}` gives no value", function.span))
    result = at.control.slots[RESULT]
    if not function.name or scope.is_script:
        return result
    taint = evaluator.observer.name_taint(function.name) & ~Taint.WANTED
    return Binding(function.name, result, closure.scope, function.span, taint)
