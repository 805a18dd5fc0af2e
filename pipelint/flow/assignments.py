"""Assigning to variables, and changing the lists that they name."""

from __future__ import annotations

from pipelint.flow import external_writes, ir, names, nodes, operations
from pipelint.flow.cover import Outcome
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.ir import Effect, Operation, Target, Where
from pipelint.flow.nodes import Constant, Deferred, Node, Taint, inputs_of, peeked
from pipelint.flow.scopes import Binding, Kind, Scope, origin
from pipelint.flow.values import Items, Value, known_text, spans_of
from pipelint.model import HOLE, Span, Unknown
from pipelint.text.views import Excerpt


def assign(
    evaluator: Evaluator, target: Target, node: Node, where: Where = Where.OWN, appends: bool = False
) -> None:
    scope = evaluator.at.scope
    if isinstance(target, ir.Name):
        _bind(evaluator, scope.holder(target.name, where), target.name, node, target.span)
    elif isinstance(target, ir.Unpack):
        for position, inner in enumerate(target.targets):
            assign(evaluator, inner, evaluator.apply(operations.nth(position), [node], target.span), where)
    elif isinstance(target, ir.Computed):

        def named(outcome: Outcome) -> None:
            if name := known_text(outcome.value):
                evaluator.uses.names.read[name].update(spans_of(outcome.value))
                assign(evaluator, ir.Name(target.form.format(name), target.span), node, where)
            elif not evaluator.needs_item(computed):
                evaluator.use([node], target.span)
                _write_named(evaluator, target, outcome.value)

        evaluator.each_anywhere(computed := evaluator.evaluate(target.name), target.span, named)
    elif isinstance(target, ir.Attribute):
        _set_attribute(evaluator, target, node, appends)
    else:
        evaluator.use([node, evaluator.evaluate(target)], target.unknown.span)


def _write_named(evaluator: Evaluator, target: ir.Computed, name: Value) -> None:
    """For a name that is known in part. One that is all unknown is mostly that of a function's result."""
    if isinstance(name, Excerpt) and HOLE in name.text and name.text.strip(HOLE):
        reason = "it sets a variable whose name is known only in part"
        external_writes.write(
            evaluator, ir.ExternalWrite(reason, target.span, names=target.form.format(name.text))
        )


def _set_attribute(evaluator: Evaluator, target: ir.Attribute, node: Node, appends: bool) -> None:
    owner = evaluator.evaluate(target.owner)
    if isinstance(scope := peeked(owner), Scope):
        _bind(evaluator, scope, target.name, node, target.span)
        return
    evaluator.use([node], target.span)
    evaluator.show_commands([node] * node.is_list, target.span)
    if not evaluator.needs_item(owner):
        evaluator.unseen.write(target.name, appends)
    if node.taint & Taint.TOOL:
        evaluator.observer.assigned(evaluator, Binding(target.name, node, Scope(Kind.OBJECT), target.span))


def _bind(evaluator: Evaluator, scope: Scope, name: str, node: Node, span: Span) -> None:
    is_shared = scope.kind is Kind.MODULE and not scope.is_script
    if is_shared and not (isinstance(node, Binding | Deferred) or _is_element(evaluator, node)):
        node = external_writes.as_others_leave_it(evaluator, scope, name, node, span)
    _note_change(evaluator, scope.slots.get(name))
    binding = evaluator.bind(scope, name, node, span)
    if node.taint & Taint.LATE and node.taint & Taint.CARRIER:
        binding = Binding(binding.name, evaluator.evaluate(ir.Name(name, span)), scope, span)
    if node.taint & (Taint.TOOL | Taint.CARRIER):
        evaluator.observer.assigned(evaluator, binding)


def append(evaluator: Evaluator, statement: ir.Append) -> None:
    target, operation, added, where = statement
    if isinstance(target, ir.Computed):

        def named(outcome: Outcome) -> None:
            name = ir.Name(target.form.format(known_text(outcome.value) or HOLE), target.span)
            if known_text(outcome.value) or not evaluator.needs_item(computed):
                _write_named(evaluator, target, outcome.value)
                append(evaluator, statement._replace(target=name))

        return evaluator.each_anywhere(computed := evaluator.evaluate(target.name), target.span, named)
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
        evaluator.uses.names.defined[old.name].add(target.span)
        _note_change(evaluator, old)
    old = old or evaluator.evaluate(target)
    new = evaluator.apply(operation, [old, *values], target.span)
    in_place = operation.effect is not Effect.KEEPS or new.is_list
    if not (in_place and isinstance(old, Binding) and not scope.is_script):
        return assign(evaluator, target, new, where, appends=True)
    if isinstance(source := origin(old), Deferred) and source.name:
        evaluator.unseen.write(source.name, appends=True)  # its module or its object sees the change too
    if _is_element(evaluator, old) and not evaluator.needs_item(old):
        _change_holders(evaluator, old, target.span)
    for holder, name in dict.fromkeys(old.aliases):
        current = holder.slots.get(name)
        if isinstance(current, Binding) and current.aliases is old.aliases:
            evaluator.changes += current.span == holder.span  # as a parameter's is
            binding = Binding(current.name, new, holder, current.span)
            binding.aliases, binding.time = old.aliases, evaluator.now(holder)
            evaluator.store.write(holder, name, binding)
    if new.taint & Taint.CARRIER:
        evaluator.observer.assigned(evaluator, Binding(target.name, new, Scope(Kind.FUNCTION), target.span))
    return None


def _inherited(evaluator: Evaluator, target: ir.Name | ir.Attribute) -> Node:
    """What a script only adds to starts out empty, unless the environment or a caller has set it."""
    name = names.label(target.name)
    evaluator.uses.names.lost[name].add(target.span)
    unknown = Unknown(f"`{name}` is only added to, so it may be set outside", target.span, (name,))
    return evaluator.apply(
        operations.externally_written(unknown._replace(cause="override")), [Constant(None)], target.span
    )


def _note_change(evaluator: Evaluator, old: Node | None) -> None:
    """What a function does to an outer variable is lost if it is run only to see what it mentions."""
    root = evaluator.at.root if evaluator.uses.closed else None
    if not (root and isinstance(old, Binding) and old.scope.kind is Kind.MODULE):
        return
    if not root.span.start <= old.span.start < root.span.end:
        evaluator.uses.names.changed[old.name] = root.name


def _is_element(evaluator: Evaluator, node: Node) -> bool:
    """Whether a list was taken out of a table or another list, by a key or by a loop."""
    node = origin(node)
    if isinstance(node, nodes.Applied):
        return node.operation.effect is Effect.SELECTS and node.operation is not operations.SLICE
    return node in evaluator.holders


def _change_holders(evaluator: Evaluator, element: Node, span: Span) -> None:
    """A value does not know who else has it, so each list that it may have come from is unfinished."""
    evaluator.use([element], span)
    more = operations.unfinished("a list in it is changed under another name", span).function
    change = Operation(lambda own, changed: more(own) if isinstance(changed, Items) else own)
    pending, seen = [origin(element)], set()
    while pending:
        if (node := pending.pop()) in seen or not node.is_list:
            continue
        seen.add(node)
        pending += [evaluator.holders[node]] if node in evaluator.holders else inputs_of(node)
        if isinstance(node, Binding) and (old := node.scope.slots.get(node.name)):
            evaluator.bind(node.scope, node.name, evaluator.apply(change, [old, element], span), node.span)
