"""What each statement of the intermediate form does."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from pipelint.flow import calls, ir, loops, names, nodes, operations, overruling
from pipelint.flow.ir import Body, Effect, Leave, Operation, Target, Where
from pipelint.flow.nodes import Binding, Constant, Deferred, Node, Reader, Reading, peeked
from pipelint.flow.scopes import Aborted, Kind, Scope
from pipelint.flow.values import Items, Value, as_items, as_text, element, known_text, spans_of
from pipelint.flow.worlds import Outcome, Path
from pipelint.model import HOLE, Context, PipelintError, Span, Unknown
from pipelint.text.strings import concatenated
from pipelint.text.views import Excerpt

if TYPE_CHECKING:
    from pipelint.flow.evaluator import Evaluator, Position

_MOST_QUERIES = 4
_DEEPEST_TEXT = 128

OUTPUT, RESULT = "output", "result"
STOPPED, RETURNED, BROKEN = "stopped", "returned", "broken"


def new_control() -> Scope:
    control = Scope(Kind.FUNCTION)
    no = Constant(False)
    control.slots = {STOPPED: no, RETURNED: no, BROKEN: no, RESULT: nodes.never()}
    return control


def execute(evaluator: Evaluator, body: Body) -> None:
    """What follows a `return` under a condition runs in the other arm of that condition."""
    control, start = evaluator.at.control, evaluator.at
    exits: list[Node] = []
    aborted = False
    try:
        for statement in body:
            stopped = control.slots[STOPPED]
            if stopped.value is True:
                break
            if stopped.value is not False:
                exits.append(stopped)
                evaluator.store.open()
                evaluator.at = evaluator.at._replace(path=Path(stopped, False, evaluator.at.path))
                evaluator.store.write(control, STOPPED, Constant(False))
            evaluator.budget.left -= 1
            _STATEMENTS[type(statement)](evaluator, statement)
    except Aborted:
        aborted = True
    finally:
        evaluator.at = start
        for stopped in reversed(exits):
            changes = evaluator.store.close()
            evaluator.join(stopped, {}, None if aborted else changes)
            if aborted:
                evaluator.store.write(control, STOPPED, Constant(True))
            aborted = False
    if aborted:
        raise Aborted


def assign(evaluator: Evaluator, target: Target, node: Node, where: Where = Where.OWN) -> None:
    scope = evaluator.at.scope
    if isinstance(target, ir.Name):
        _bind(evaluator, scope.holder(target.name, where), target.name, node, target.span)
    elif isinstance(target, ir.Unpack):
        for position, inner in enumerate(target.targets):
            assign(evaluator, inner, evaluator.apply(operations.nth(position), [node], target.span), where)
    elif isinstance(target, ir.Computed):

        def named(outcome: Outcome) -> None:
            if name := known_text(outcome.value):
                evaluator.ledger.names.read[name].update(spans_of(outcome.value))
                assign(evaluator, ir.Name(target.form.format(name), target.span), node, where)
            else:
                evaluator.use([node], target.span)
                _overrule_named(evaluator, target, outcome.value)

        evaluator.each_name(evaluator.evaluate(target.name), target.span, named)
    elif isinstance(target, ir.Attribute) and isinstance(owner := _owner(evaluator, target), Scope):
        _bind(evaluator, owner, target.name, node, target.span)
    elif isinstance(target, ir.Attribute):
        evaluator.use([node], target.span)
        evaluator.show_commands([node] * node.is_list, target.span)
        imported = _import_in(evaluator.evaluate(target.owner)) if isinstance(target.owner, ir.Name) else None
        for module in evaluator.values(imported) if imported else ():
            if isinstance(module, Scope):
                _unfinish(evaluator, module, target.name, target.span)
        if node.marks & nodes.TOOL:
            evaluator.observer.assigned(
                evaluator, Binding(target.name, node, Scope(Kind.OBJECT), target.span)
            )
    else:
        evaluator.use([node, evaluator.evaluate(target)], target.unknown.span)


def _overrule_named(evaluator: Evaluator, target: ir.Computed, name: Value) -> None:
    """For a name that is known in part. One that is all unknown is mostly that of a function's result."""
    if isinstance(name, Excerpt) and HOLE in name.text and name.text.strip(HOLE):
        reason = "it sets a variable whose name is known only in part"
        overruling.overrule(evaluator, ir.Overrule(reason, target.span, names=target.form.format(name.text)))


def _owner(evaluator: Evaluator, target: ir.Attribute) -> Value:
    return peeked(evaluator.evaluate(target.owner))


def _bind(evaluator: Evaluator, scope: Scope, name: str, node: Node, span: Span) -> None:
    is_shared = scope.kind is Kind.MODULE and not scope.is_script
    if is_shared and not (isinstance(node, Binding | Deferred) or _is_element(node)):
        node = overruling.as_others_leave_it(evaluator, scope, name, node, span)
    _note_change(evaluator, scope.slots.get(name))
    binding = evaluator.bind(scope, name, node, span)
    if node.marks & nodes.LATE and node.marks & nodes.CARRIER:
        binding = Binding(binding.name, evaluator.evaluate(ir.Name(name, span)), scope, span)
    if node.marks & (nodes.TOOL | nodes.CARRIER):
        evaluator.observer.assigned(evaluator, binding)


def _append(evaluator: Evaluator, statement: ir.Append) -> None:
    target, operation, added, where = statement
    if isinstance(target, ir.Computed):

        def named(outcome: Outcome) -> None:
            name = ir.Name(target.form.format(known_text(outcome.value) or HOLE), target.span)
            _overrule_named(evaluator, target, outcome.value)
            _append(evaluator, statement._replace(target=name))

        return evaluator.each_name(evaluator.evaluate(target.name), target.span, named)
    values = [evaluator.evaluate(value) for value in added]
    if not isinstance(target, ir.Name | ir.Attribute):
        return assign(
            evaluator, target, evaluator.apply(operations.SAME, values or [Constant(None)], Span(0, 0))
        )
    scope = evaluator.at.scope
    old = scope.find(target.name) if isinstance(target, ir.Name) else None
    if old is None and scope.is_script and not evaluator.missing:
        old = _inherited(evaluator, target)
    if isinstance(old, Binding):
        evaluator.ledger.names.defined[old.name].add(target.span)
        _note_change(evaluator, old)
    old = old or evaluator.evaluate(target)
    new = evaluator.apply(operation, [old, *values], target.span)
    in_place = operation.effect is not Effect.KEEPS or new.is_list
    if not (in_place and isinstance(old, Binding) and not scope.is_script):
        return assign(evaluator, target, new, where)
    _changed_at_home(evaluator, old, target.span)
    if _is_element(old):
        evaluator.use([old], target.span)  # what holds the list does not see the change
    for holder, name in dict.fromkeys(old.aliases):
        current = holder.slots.get(name)
        if isinstance(current, Binding) and current.aliases is old.aliases:
            binding = Binding(current.name, new, holder, current.span)
            binding.aliases = old.aliases
            evaluator.store.write(holder, name, binding)
    if new.marks & nodes.CARRIER:
        evaluator.observer.assigned(evaluator, Binding(target.name, new, Scope(Kind.FUNCTION), target.span))
    return None


def _inherited(evaluator: Evaluator, target: ir.Name | ir.Attribute) -> Node:
    """What a script only adds to starts out empty, unless the environment or a caller has set it."""
    name = names.label(target.name)
    evaluator.ledger.names.lost[name].add(target.span)
    unknown = Unknown(f"`{name}` is only added to, so it may be set outside", target.span, (name,))
    return evaluator.apply(
        operations.overruled(unknown._replace(cause="override")), [Constant(None)], target.span
    )


def _note_change(evaluator: Evaluator, old: Node | None) -> None:
    """What a function does to an outer variable is lost if it is run only to see what it mentions."""
    root = evaluator.at.root if evaluator.ledger.closed else None
    if not (root and isinstance(old, Binding) and old.scope.kind is Kind.MODULE):
        return
    if not root.span.start <= old.span.start < root.span.end:
        evaluator.ledger.names.changed[old.name] = root.name


def _is_element(node: Node) -> bool:
    """Whether a list was taken out of a table or another list, by a key or by a loop."""
    while isinstance(node, Binding):
        node = node.held
    if isinstance(node, nodes.Applied):
        return node.operation.effect is Effect.SELECTS and node.operation is not operations.SLICE
    return isinstance(node, Constant) and isinstance(node.value, Items) and bool(node.marks & nodes.FLAG)


def _import_in(node: Node) -> Deferred | None:
    while isinstance(node, Binding):
        node = node.held
    return node if isinstance(node, Deferred) and node.is_import else None


def _changed_at_home(evaluator: Evaluator, old: Node, span: Span) -> None:
    """The module that a list was imported from sees a change too, and so do the others that import it."""
    if imported := _import_in(old):
        evaluator.values(imported)
        for home in imported.found:
            if isinstance(home, Binding):
                _unfinish(evaluator, home.scope, home.name, span)


def _unfinish(evaluator: Evaluator, scope: Scope, name: str, span: Span) -> None:
    """One evaluator runs several programs that share a module, so only that it changes is recorded."""
    if old := scope.slots.get(name):
        more = operations.unfinished(f"`{name}` is also changed in another module", span)
        # Past the store: an open branch may test this very variable, through an import not yet resolved.
        scope.slots[name] = Binding(name, evaluator.apply(more, [old], span), scope, span)


def _if(evaluator: Evaluator, statement: ir.If) -> None:
    evaluator.branch(
        evaluator.evaluate(statement.condition),
        partial(execute, evaluator, statement.then),
        partial(execute, evaluator, statement.otherwise) if statement.otherwise else None,
        is_switch=True,
    )


def _attempt(evaluator: Evaluator, attempt: ir.Attempt) -> None:
    at = evaluator.at
    with evaluator.moved(at._replace(attempts=(*at.attempts, (attempt.span, attempt.number)))):
        try:
            execute(evaluator, attempt.body)
        except Aborted:
            if attempt.number:  # a failure of the first attempt is what the others are for
                raise


def within(outer: Context, inner: Context) -> Context:
    if outer == inner or not any(outer):
        return inner
    return Context(*(mine or theirs for mine, theirs in zip(inner, outer, strict=True)))  # type: ignore[arg-type]


def _within(evaluator: Evaluator, statement: ir.Within) -> None:
    with evaluator.moved(evaluator.at._replace(context=within(evaluator.at.context, statement.context))):
        execute(evaluator, statement.body)


def _scoped(evaluator: Evaluator, statement: ir.Scoped) -> None:
    with evaluator.moved(evaluator.at._replace(scope=Scope(Kind.BLOCK, evaluator.at.scope, statement.span))):
        execute(evaluator, statement.body)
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
        if outcome.needs_setting:
            return
        for text in (as_text(element(item)).text for item in as_items(outcome.value)):
            found = (
                evaluator.loader.included(path.format(text), include.span, include.language)
                for path in include.paths
            )
            module, scope = next(filter(None, found), None), evaluator.at.scope
            evaluator.ledger.is_sealed &= bool(module) or (include.optional and HOLE not in text)
            if include.overrules and not module:
                reason = f"`{text.replace(HOLE, '...')}` is not found in the project, and may set variables"
                overruling.overrule(evaluator, ir.Overrule(reason, include.span))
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
                    evaluator.ledger.missing.append((scope.outermost, dict(scope.outermost.slots), missing))

    evaluator.each(evaluator.evaluate(include.name), include.span, read)


def _interpret(evaluator: Evaluator, statement: ir.Interpret) -> None:
    def run(outcome: Outcome) -> None:
        text, at = as_text(outcome.value), evaluator.at
        if statement.is_process and not at.output and not evaluator.observer.may_hold_site(evaluator, text):
            evaluator.ledger.postponed.append((text, partial(read_late, text, at)))
        else:
            read(text, at)

    def read_late(text: Excerpt, at: Position) -> None:
        with suppress(PipelintError):
            read(text, at)

    def read(text: Excerpt, at: Position) -> None:
        if len(at.active) >= _DEEPEST_TEXT or len(text.text) > evaluator.budget.left * 20 + 10_000:
            return evaluator.ledger.note(text, Reader(statement.span))
        evaluator.budget.left -= len(text.text) // 20 + 10 * len(at.active)
        try:
            body = statement.lower(text, at.scope.slots)
        except PipelintError:
            evaluator.ledger.note(text, Reader(statement.span))
            raise
        if HOLE not in text.text and not statement.is_process:
            evaluator.ledger.names.read[names.ANY].add(statement.span)
        inside = at._replace(active=(*at.active, statement.span))
        if statement.isolated:
            with evaluator.apart(inside._replace(control=new_control())):
                return execute(evaluator, body)
            return None
        with evaluator.moved(inside):
            return execute(evaluator, body)

    if evaluator.at.active.count(statement.span) < 8:
        node = evaluator.evaluate(statement.text)
        # Make's `$(shell ...)` mostly looks for a program or a folder, and such calls nest.
        if not node.marks & nodes.ANY_TOOL and (evaluator.at.output or statement.isolated):
            (found, gaps), before = (
                evaluator.outcomes(node, statement.span, _MOST_QUERIES),
                evaluator.followed,
            )
            evaluator.each_of(found, gaps if evaluator.at.output else (), run)
            if evaluator.at.output or not gaps:
                return
            # A recipe may have a hundred values, and a few of them show whether it leads anywhere.
            if evaluator.followed == before:
                evaluator.use([node], statement.span)
                return
        evaluator.each_of(*evaluator.outcomes(node, statement.span), run)


def _consult(evaluator: Evaluator, statement: ir.Consult) -> None:
    records = evaluator.at.scope.outermost.records
    if statement.record not in records:
        records[statement.record] = statement.record()
    execute(evaluator, statement.lower(records[statement.record]) or ())


def _lines(before: Value, line: Value) -> Value:
    if before is None or known_text(before) == "":
        return line
    return concatenated([as_text(before), operations.constant("\n"), as_text(line)])


def output(evaluator: Evaluator, node: Node, span: Span) -> None:
    if capture := evaluator.at.output:
        evaluator.store.write(capture, OUTPUT, evaluator.apply(_LINES, [capture.slots[OUTPUT], node], span))


def _print(evaluator: Evaluator, statement: ir.Print) -> None:
    node = evaluator.evaluate(statement.value)
    if evaluator.at.output:
        output(evaluator, node, statement.span)
    elif not statement.is_message:
        node.users.append(Reader(statement.span, Reading.OUTPUT))
    else:
        evaluator.ledger.names.messages.add(statement.span)
        if statement.fragile:
            node.users.append(Reader(statement.span, Reading.QUOTES))


def _export(evaluator: Evaluator, statement: ir.Export) -> None:
    name, holder = statement.name, evaluator.at.scope.holder(statement.name, Where.NEAREST)
    holder.exported[name] = statement.beyond_project
    if not statement.beyond_project and isinstance(old := holder.slots.get(name), Binding):
        node = overruling.as_others_leave_it(evaluator, holder, name, old, old.span)
        if node is not old:
            evaluator.bind(holder, name, node, old.span)


def _do(evaluator: Evaluator, statement: ir.Do) -> None:
    if isinstance(statement.value, ir.Call):
        calls.call(evaluator, statement.value, is_statement=True)
    else:
        evaluator.evaluate(statement.value)


_LINES = Operation(_lines)
_STATEMENTS: dict[type, Callable[[Evaluator, Any], object]] = {
    ir.Assign: lambda e, assignment: assign(
        e, assignment.target, e.evaluate(assignment.value), assignment.where
    ),
    ir.Append: _append,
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
    ir.Overrule: lambda e, statement: overruling.overrule(e, statement),
    ir.Interpret: _interpret,
    ir.Consult: _consult,
    ir.Print: _print,
    ir.Do: _do,
}
