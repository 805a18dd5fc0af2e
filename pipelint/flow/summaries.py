"""Summaries of a build's functions, so that a call runs only once a variable that it sets is needed.

A build is mostly helpers that have nothing to do with passes. The summary of one lists the variables that
it reads and those that it leaves behind. A call keeps the values of the first, and gives each of the second
a node that runs the function on them. So the values are the same as if it had run at once.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cache, partial, reduce
from operator import or_

from pipelint.flow import arguments, ir, operations
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.facts import Summary, summary_of
from pipelint.flow.ir import Where
from pipelint.flow.nodes import Constant, Deferred, Node, Taint, leaves_of
from pipelint.flow.scopes import Binding, Closure, Scope, Variable
from pipelint.flow.values import Value
from pipelint.model import HOLE, Span

_HANDED_ON = Taint.FLAG | Taint.VERSION | Taint.ITEM | Taint.BRANCHES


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
    kept = _kept(at.scope, _read_by(evaluator, summaries.values()))
    read = [node for scope in kept.chain() for node in scope.slots.values()]
    taints = [node.taint for node in (given, *read)] + [evaluator.taints[each] for each in summaries]
    taint = reduce(or_, taints, Taint.BRANCHES)
    if taint & Taint.LEADS or not all(name for name, _ in writes):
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

    whole = Deferred(None, lambda _: Constant(not written()), [given, *read])
    evaluator.uses.postponed += [(each, whole) for each in (span, *summaries)]
    for name, where in sorted(writes, key=str):
        holder = at.scope.outermost if where is Where.OUTERMOST else at.scope
        old = holder.find(name) or evaluator.unset((holder, name), None)
        later = Deferred(None, partial(value, (holder, name), old), [old], taint & _HANDED_ON)
        whole.users.append(later)
        named = Binding(name, later, holder, span, evaluator.observer.name_taint(name))
        evaluator.store.write(holder, name, named)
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
        defined = (evaluator.at.scope.find(name) for name in summary.reads if name.startswith(ir.COMMAND))
        callees = (leaf.value for node in defined if node for leaf in leaves_of(node))
        pending += [callee.function for callee in callees if isinstance(callee, Closure)]
    return found


def _read_by(evaluator: Evaluator, summaries: Collection[Summary]) -> set[str]:
    """A name that is the value of one variable has to be spelled somewhere as a plain word."""
    names = {name for summary in summaries for name in summary.reads}
    patterns = {pattern for summary in summaries for pattern in summary.patterns}
    for scope in evaluator.at.scope.chain() if patterns else ():
        evaluator.work.left -= len(scope.slots) // 50
        for words in (
            (evaluator.uses.words(), *(each.words for each in summaries)) if HOLE in patterns else ()
        ):
            names |= scope.slots.keys() & words
        for pattern in patterns - {HOLE}:
            names.update(name for name in scope.slots if operations.may_be(name, pattern))
    return names


def _kept(scope: Scope, names: set[str]) -> Scope:
    """A copy of a scope and of those round it, with only these variables."""
    copy = Scope(scope.kind, scope.parent and _kept(scope.parent, names), scope.span)
    copy.slots, copy.is_script = {name: scope.slots[name] for name in scope.slots.keys() & names}, True
    return copy
