"""Summaries of a build's functions, so that a call runs only once a variable that it sets is needed.

A build is mostly helpers that have nothing to do with passes. The summary of one lists the variables that
it reads and those that it leaves behind. A call keeps the values of the first, and gives each of the second
a node that runs the function on them. So the values are the same as if it had run at once.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cache, partial, reduce
from operator import itemgetter, or_

from pipelint.flow import arguments, ir, operations
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.facts import Summary, summary_of
from pipelint.flow.ir import Where
from pipelint.flow.limits import LONGEST_PUT_OFF, MOST_KEPT, MOST_SEARCHED
from pipelint.flow.nodes import Constant, Deferred, Node, Taint
from pipelint.flow.scopes import Binding, Scope, Variable
from pipelint.flow.values import Value
from pipelint.model import HOLE, Span


def put_off(
    evaluator: Evaluator, function: ir.Function, given: Node, span: Span, run: Callable[[], object]
) -> bool:
    """False if the call has to run at once: it may lead to a site, or what it sets is not known."""
    at = evaluator.at
    if given.taint & Taint.LEADS or evaluator.uses.closed or evaluator.may_lead_on(0):
        return False
    if evaluator.work.is_spent or not (summaries := _with_callees(evaluator, function)):
        return False
    writes = {
        (key if isinstance(key, str) else arguments.spelled(evaluator, given, key), where)
        for summary in summaries.values()
        for key, where in summary.writes
    }
    if not all(name for name, _ in writes) or (names := _read_by(evaluator, summaries.values())) is None:
        return False
    kept = _kept(at.scope, names)
    read = [given, *(node for scope in kept.chain() for node in scope.slots.values())]
    variables = [
        (at.scope.outermost if where is Where.OUTERMOST else at.scope, name) for name, where in writes
    ]
    before = {(scope, name): scope.find(name) for scope, name in sorted(variables, key=itemgetter(1))}
    taint = reduce(or_, [*(node.taint for node in read), *map(evaluator.taints.__getitem__, summaries)])
    if taint & Taint.LEADS or any(
        node and node.depth > LONGEST_PUT_OFF for node in (*read, *before.values())
    ):
        return False

    @cache
    def written() -> dict[Variable, Node]:
        found: dict[Variable, Node] = {}
        with evaluator.apart(at._replace(scope=kept)):
            run()
            scopes = zip(at.scope.chain(), kept.chain(), strict=True)
            found = {(own, name): node for own, copy in scopes for name, node in copy.slots.items()}
        return found  # noqa: RET504 (`apart` swallows an abort)

    def value(variable: Variable, old: Node, _: Value) -> Node:
        return written().get(variable, old)

    whole = Deferred(None, lambda _: Constant(not written()), read, taint | Taint.BRANCHES)
    evaluator.uses.postponed += [(each, whole) for each in (span, *summaries)]
    for (scope, name), node in before.items():
        old = node or evaluator.unset((scope, name), None)
        later = Deferred(None, partial(value, (scope, name), old), [whole, old])
        evaluator.store.write(
            scope, name, Binding(name, later, scope, span, evaluator.observer.name_taint(name))
        )
    return True


def _with_callees(evaluator: Evaluator, first: ir.Function) -> dict[Span, Summary]:
    """By their spans, the summaries of a function and of all that it may call here. Empty if one has none."""
    found, pending = dict[Span, Summary](), [first]
    while pending:
        if (function := pending.pop()).span in found:
            continue
        summary = summary_of(function)
        if not summary or any(map(evaluator.observer.watches, summary.watched)):
            return {}
        # What a callee gives to its caller stays inside. A macro has no scope, and so reaches further.
        if function is not first:
            is_macro = function.scoping is ir.Scoping.MACRO
            writes = {(key, where) for key, where in summary.writes if is_macro or where is Where.OUTERMOST}
            if any(isinstance(key, int) for key, _ in writes):
                return {}
            summary = summary._replace(writes=writes)
        found[function.span] = summary
        if function.span not in evaluator.taints:
            taints = (
                *map(evaluator.taint_of, summary.texts),
                *map(evaluator.observer.name_taint, summary.reads),
            )
            evaluator.taints[function.span] = reduce(or_, taints, 0)
        commands = (name for name in summary.reads if name.startswith(ir.COMMAND))
        pending += [callee.function for name in commands for callee in evaluator.defined(name)]
    return found


def _read_by(evaluator: Evaluator, summaries: Collection[Summary]) -> set[str] | None:
    """None where computed names may mean so many variables that it is quicker to run the function."""
    patterns = {pattern for summary in summaries for pattern in summary.patterns}
    visible = [scope.slots for scope in evaluator.at.scope.chain()] if patterns else []
    if sum(map(len, visible)) > MOST_SEARCHED:
        return None
    # A name that is the value of one variable has to be spelled somewhere as a plain word.
    spelled = (evaluator.uses.words(), *(each.words for each in summaries)) if HOLE in patterns else ()
    computed = {name for slots in visible for words in spelled for name in slots.keys() & words}
    for pattern in patterns - {HOLE}:
        computed.update(name for slots in visible for name in slots if operations.may_be(name, pattern))
    return None if len(computed) > MOST_KEPT else computed.union(*(summary.reads for summary in summaries))


def _kept(scope: Scope, names: set[str]) -> Scope:
    """A copy of a scope and of those round it, with only these variables."""
    copy = Scope(scope.kind, scope.parent and _kept(scope.parent, names), scope.span)
    copy.slots, copy.is_script = {name: scope.slots[name] for name in scope.slots.keys() & names}, True
    return copy
