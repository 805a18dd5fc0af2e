"""What each statement of the intermediate form does."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from pipelint.flow import calls, external_writes, ir, loops, names
from pipelint.flow.assignments import append, assign
from pipelint.flow.cover import Outcome
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.frames import BROKEN, RESULT, RETURNED, STOPPED, new_control, within
from pipelint.flow.ir import Leave, Where
from pipelint.flow.limits import DEEPEST_TEXT, FEW_COMBINATIONS, LONGEST_FREE_TEXT, MOST_REREADS, MOST_WAYS
from pipelint.flow.nodes import Constant, Deferred, Node, Use, UseKind
from pipelint.flow.scopes import Aborted, Binding, Kind, Scope
from pipelint.flow.values import Value, as_items, as_text, element
from pipelint.model import HOLE, PipelintError, Unknown
from pipelint.text.views import Excerpt


def _if(evaluator: Evaluator, statement: ir.If) -> None:
    evaluator.branch(
        evaluator.evaluate(statement.condition),
        partial(evaluator.execute, statement.then),
        partial(evaluator.execute, statement.otherwise) if statement.otherwise else None,
        is_switch=True,
    )


def _attempt(evaluator: Evaluator, attempt: ir.Attempt) -> None:
    at = evaluator.at
    with evaluator.moved(at._replace(attempts=(*at.attempts, (attempt.span, attempt.number)))):
        try:
            evaluator.execute(attempt.body)
        except Aborted:
            if attempt.number:  # a failure of the first attempt is what the others are for
                raise


def _within(evaluator: Evaluator, statement: ir.Within) -> None:
    with evaluator.moved(evaluator.at._replace(context=within(evaluator.at.context, statement.context))):
        evaluator.execute(statement.body)


def _scoped(evaluator: Evaluator, statement: ir.Scoped) -> None:
    with evaluator.moved(evaluator.at._replace(scope=Scope(Kind.BLOCK, evaluator.at.scope, statement.span))):
        evaluator.execute(statement.body)
        for target in statement.kept:
            assign(evaluator, target, evaluator.evaluate(target), Where.PARENT)


def give(evaluator: Evaluator, node: Node) -> None:
    control = evaluator.at.control
    for name, value in ((RESULT, node), (RETURNED, Constant(True)), (STOPPED, Constant(True))):
        evaluator.store.write(control, name, value)


def _leave(evaluator: Evaluator, way: Leave) -> None:
    if way is Leave.ABORT:
        raise Aborted
    for name in (STOPPED, BROKEN) if way is Leave.BREAK else (STOPPED,):
        evaluator.store.write(evaluator.at.control, name, Constant(True))


def _include(evaluator: Evaluator, include: ir.Include) -> None:
    def read(outcome: Outcome) -> None:
        if outcome.needs_external_write:
            return
        for text in (as_text(element(item)).text for item in as_items(outcome.value)):
            found = (
                evaluator.loader.included(path.format(text), include.span, include.language)
                for path in include.paths
            )
            module, scope = next(filter(None, found), None), evaluator.at.scope
            evaluator.uses.is_sealed &= bool(module) or (include.optional and HOLE not in text)
            if include.writes_if_missing and not module:
                reason = f"`{text.replace(HOLE, '...')}` is not found in the project, and may set variables"
                external_writes.write(evaluator, ir.ExternalWrite(reason, include.span))
            if module and include.shares is not None:
                shared = evaluator.module_scope(module).slots
                scope.slots |= {
                    name: node for name, node in shared.items() if name.startswith(include.shares)
                }
            elif module and evaluator.may_enter(module.span):
                inner = Scope(Kind.MODULE, scope, module.span) if include.own_scope else scope
                with evaluator.moved(evaluator.called(include.span)._replace(scope=inner)), suppress(Aborted):
                    evaluator.include(module)
            elif module or not include.optional:
                trouble = "is not found in the project"
                if module:
                    trouble = (
                        "includes itself" if module.span in evaluator.at.active else "is nested too deep"
                    )
                missing = Unknown(f"`{text.replace(HOLE, '...')}` {trouble}", include.span)
                evaluator.missing.append(missing)
                if not module:
                    evaluator.uses.missing.append((scope.outermost, dict(scope.outermost.slots), missing))

    if not evaluator.is_summarising():
        evaluator.each(evaluator.evaluate(include.name), include.span, read)


def _interpret(evaluator: Evaluator, statement: ir.Interpret) -> None:
    at = evaluator.at
    if at.active.count(statement.span) >= MOST_REREADS:
        return
    node = evaluator.evaluate(statement.text)
    if not statement.isolated and evaluator.needs_item(node):
        return
    leads = evaluator.may_lead_on(node.taint)

    def run() -> None:
        # Make's `$(shell ...)` mostly looks for a program or a folder, and such calls nest.
        most = MOST_WAYS if leads or not (at.output or statement.isolated) else FEW_COMBINATIONS
        found, gaps = evaluator.outcomes(node, statement.span, most)
        evaluator.use([node] if gaps and not leads else [], statement.span)
        evaluator.each_of(found, gaps, lambda outcome: _read(evaluator, statement, as_text(outcome.value)))

    def later(_: Value) -> Node:
        with evaluator.apart(at), suppress(PipelintError):
            evaluator.store.rewind(moment)
            run()
        return Constant(None)

    if leads or at.output or not statement.is_process:
        run()
    else:  # it can only be one more use of what it is made of
        moment = evaluator.store.now()
        evaluator.uses.postponed.append((statement.span, Deferred(None, later, [node])))


def _read(evaluator: Evaluator, statement: ir.Interpret, text: Excerpt) -> None:
    at = evaluator.at
    if len(at.active) >= DEEPEST_TEXT or (len(text.text) > LONGEST_FREE_TEXT and evaluator.work.is_spent):
        evaluator.uses.note(text, Use(statement.span))
        return
    evaluator.work.left -= len(text.text) // 20 + 10 * len(at.active)
    try:
        body = statement.lower(text, at.scope.slots)
    except PipelintError:
        evaluator.uses.note(text, Use(statement.span))
        raise
    if HOLE not in text.text and not statement.is_process:
        evaluator.uses.names.read[names.ANY].add(statement.span)
    inside = at._replace(active=(*at.active, statement.span))
    with (
        evaluator.apart(inside._replace(control=new_control()))
        if statement.isolated
        else evaluator.moved(inside)
    ):
        evaluator.execute(body)


def _consult(evaluator: Evaluator, statement: ir.Consult) -> None:
    records = evaluator.at.scope.outermost.records
    if statement.record not in records:
        records[statement.record] = statement.record()
    evaluator.execute(statement.lower(records[statement.record]) or ())


def _print(evaluator: Evaluator, statement: ir.Print) -> None:
    node = evaluator.evaluate(statement.value)
    if evaluator.at.output:
        evaluator.output(node, statement.span)
    elif not statement.is_message:
        node.users.append(Use(statement.span, UseKind.OUTPUT))
    else:
        evaluator.uses.names.messages.add(statement.span)
        if statement.fragile:
            node.users.append(Use(statement.span, UseKind.QUOTES))


def _export(evaluator: Evaluator, statement: ir.Export) -> None:
    name, holder = statement.name, evaluator.at.scope.holder(statement.name, Where.NEAREST)
    holder.exported[name] = statement.beyond_project
    if not statement.beyond_project and isinstance(old := holder.slots.get(name), Binding):
        node = external_writes.as_others_leave_it(evaluator, holder, name, old, old.span)
        if node is not old:
            evaluator.bind(holder, name, node, old.span)


def _do(evaluator: Evaluator, statement: ir.Do) -> None:
    if isinstance(statement.value, ir.Call):
        calls.call(evaluator, statement.value, is_statement=True)
    else:
        evaluator.evaluate(statement.value)


STATEMENTS: dict[type, Callable[[Evaluator, Any], object]] = {
    ir.Assign: lambda e, assignment: assign(
        e, assignment.target, e.evaluate(assignment.value), assignment.where
    ),
    ir.Append: append,
    ir.Export: _export,
    ir.If: _if,
    ir.ForEach: lambda e, loop: loops.for_each(e, loop),
    ir.While: lambda e, loop: loops.repeat(e, loop),
    ir.Attempt: _attempt,
    ir.Within: _within,
    ir.Scoped: _scoped,
    ir.Return: lambda e, statement: give(e, e.evaluate(statement.value or ir.NOTHING)),
    Leave: _leave,
    ir.Include: _include,
    ir.ExternalWrite: lambda e, statement: external_writes.write(e, statement),
    ir.Interpret: _interpret,
    ir.Consult: _consult,
    ir.Print: _print,
    ir.Do: _do,
}
