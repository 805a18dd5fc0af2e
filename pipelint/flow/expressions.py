"""From each expression of the intermediate form to its node."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial, reduce
from operator import or_
from typing import Any

from pipelint.flow import arguments, calls, functions, ir, launches, names, nodes, objects, operations
from pipelint.flow.assignments import assign
from pipelint.flow.cover import Outcome
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.external_writes import of_variable
from pipelint.flow.frames import OUTPUT, new_control, within
from pipelint.flow.ir import Expr
from pipelint.flow.limits import MOST_EXPANDING
from pipelint.flow.nodes import Applied, Constant, Deferred, Mapped, Node, Phi, Taint, Thunk, Use
from pipelint.flow.scopes import Binding, Closure, Kind, Scope
from pipelint.flow.values import Items, Launch, Value, known_text, spans_of, texts_in
from pipelint.model import HOLE, Shape, Unknown
from pipelint.text.views import Excerpt, hole


def _literal(evaluator: Evaluator, literal: ir.Literal) -> Node:
    if isinstance(literal.value, Launch):  # a plain command, whose words are looked at only if it matters
        if HOLE not in (text := " ".join(literal.value.words)):
            return Constant(literal.value, evaluator.observer.taint(text))
        return Constant(literal.value, reduce(or_, map(evaluator.taint_of, texts_in(literal.value))))
    has_text = isinstance(literal.value, Excerpt | Items)
    return evaluator.constant(literal.value) if has_text else Constant(literal.value)


def _name(evaluator: Evaluator, name: ir.Name) -> Node:
    label = names.label(name.name)
    if node := evaluator.at.scope.find(name.name):
        evaluator.uses.names.read[label].add(name.span)
        return (
            _expanded(evaluator, node) if node.taint & Taint.LATE else of_variable(evaluator, node, name.span)
        )
    if name.unset:
        return evaluator.evaluate(name.unset)
    reason = f"`{label}` is not set in the project"
    if evaluator.missing:
        reason = f"`{label}` may be set in an included file, and {evaluator.missing[-1].reason}"
    evaluator.uses.names.lost[label].add(name.span)
    return evaluator.unknown(
        Unknown(reason, name.span, (label,), cause="outside", identity=label),
        evaluator.observer.name_taint(label),
    )


def _expanded(evaluator: Evaluator, node: Node) -> Node:
    """The node with each late expression in it worked out here."""
    if not node.taint & Taint.LATE:
        return node
    scope, version = evaluator.at.scope, evaluator.store.version
    if (known := evaluator.expanded.get(node)) and known[:2] == (scope, version):
        return known[2]
    span = getattr(node, "span", scope.span)
    if node in evaluator.expanding:
        return evaluator.unknown(Unknown("it is defined through itself", span))
    if len(evaluator.expanding) > MOST_EXPANDING or evaluator.work.is_spent:
        return evaluator.unknown(Unknown("it is defined through too many other variables", span))
    evaluator.work.left -= 1
    evaluator.expanding.add(node)
    try:
        found = _rebuilt(evaluator, node)
    finally:
        evaluator.expanding.discard(node)
    evaluator.expanded[node] = scope, evaluator.store.version, found
    return found


def _rebuilt(evaluator: Evaluator, node: Node) -> Node:
    inner = partial(_expanded, evaluator)
    if isinstance(node, Thunk):
        return evaluator.evaluate(node.expression)
    if isinstance(node, Binding):
        return Binding(node.name, inner(node.held), node.scope, node.span, node.taint & ~Taint.LATE)
    if isinstance(node, Phi):
        return Phi(node.condition, inner(node.then), inner(node.otherwise))
    assert isinstance(node, Applied)
    return evaluator.apply(node.operation, list(map(inner, node.arguments)), node.span)


def _computed(evaluator: Evaluator, computed: ir.Computed) -> Node:
    name = evaluator.evaluate(computed.name)
    found = [evaluator.unknown(Unknown("the name of the variable is not known", computed.span))]

    def read(outcome: Outcome) -> None:
        if text := known_text(outcome.value):
            evaluator.uses.names.read[text].update(spans_of(outcome.value))
            node = _name(evaluator, ir.Name(computed.form.format(text), computed.span))
            found.append(Phi(nodes.Assumed(outcome.answers), node, found[-1]) if outcome.answers else node)
        elif isinstance(outcome.value, Excerpt) and outcome.value.text.strip(HOLE):
            fitting = _fitting(evaluator, computed.form.format(outcome.value.text))
            taint = _either_taint(fitting) & ~Taint.BRANCHES
            if (summary := evaluator.at.summary) and name.taint & Taint.ITEM:
                summary.reads += fitting
                summary.needs_items |= bool(taint & Taint.TOOL)
                found.append(evaluator.unknown(Unknown("", computed.span, cause="item"), taint | Taint.ITEM))
            else:
                found[0].taint |= taint & Taint.TOOL
                evaluator.use(fitting, computed.span)
        else:
            evaluator.needs_item(name)
            unknown.append(outcome)

    unknown: list[Outcome] = []
    evaluator.use([name], computed.span)
    evaluator.each_anywhere(name, computed.span, read)
    if not unknown:
        evaluator.uses.names.read[names.ANY].add(computed.span)
    return found[-1]


def _either_taint(values: Iterable[Node]) -> int:
    return reduce(or_, [node.taint for node in values], 0)


def _fitting(evaluator: Evaluator, name: str) -> list[Node]:
    """The variables that a name with holes may be, as `FLAGS_${file}` may be `FLAGS_a.c`."""
    slots = [scope.slots for scope in evaluator.at.scope.chain()]
    evaluator.work.left -= sum(map(len, slots)) // 50
    found = (node for own in slots for key, node in own.items() if operations.may_be(key, name))
    return [_expanded(evaluator, node) for node in list(found)]


def _positional(evaluator: Evaluator, positional: ir.Positional) -> Node:
    position, span, is_rest = positional
    select = arguments.rest if is_rest else arguments.nth
    return select(evaluator, _name(evaluator, ir.Name(ir.ARGUMENTS, span)), position, span)


def _apply(evaluator: Evaluator, apply: ir.Apply) -> Node:
    operation, operands, span, spelled, names_tool = apply
    given = [evaluator.evaluate(operand) for operand in operands]
    if operation is operations.ZIP or operation is operations.ENUMERATE:  # they lose a list of unknown length
        evaluator.show_commands(given, span)
    if spelled is None:
        return evaluator.apply(operation, given, span, Taint.NAMED_TOOL if names_tool else 0)
    node = evaluator.apply(operation, given, span, evaluator.taint_of(spelled))
    evaluator.uses.leaves.append((node, spelled))
    return node


def _choice(evaluator: Evaluator, choice: ir.Choice) -> Node:
    condition = evaluator.evaluate(choice.condition)
    arms = [condition, condition]

    def arm(index: int, expression: Expr | None) -> None:
        if expression is not None:
            arms[index] = nodes.never()  # if it aborts
            arms[index] = evaluator.evaluate(expression)

    if all(isinstance(part, ir.Literal | ir.Name | None) for part in choice[1:]):
        arm(0, choice.then)
        arm(1, choice.otherwise)
    else:
        evaluator.branch(condition, partial(arm, 0, choice.then), partial(arm, 1, choice.otherwise), True)
    node = Phi(condition, *arms)
    node.taint |= condition.taint & Taint.REPEATED
    if isinstance(arms[0].value, bool) or isinstance(arms[1].value, bool):
        node.taint |= condition.taint & Taint.VERSION
    return node


def _opaque(evaluator: Evaluator, opaque: ir.Opaque) -> Node:
    uses, unknown = [evaluator.evaluate(use) for use in opaque.uses], opaque.unknown
    evaluator.use(uses, unknown.span)
    if uses and unknown.reason:
        evaluator.show_commands(uses, unknown.span)
    if any(node.taint & Taint.VERSION for node in uses):
        unknown = unknown._replace(shape=Shape.RELEASE)
    if unknown.identity is None:  # each time that it runs, it may give something else
        unknown = unknown._replace(identity=object())
    return evaluator.unknown(
        unknown, sum({evaluator.observer.name_taint(name) for name in unknown.names[:1]})
    )


def _each(evaluator: Evaluator, each: ir.Each) -> Node:
    items, at = evaluator.evaluate(each.items), evaluator.at
    frozen = Scope(at.scope.kind, at.scope.parent, at.scope.span)
    frozen.slots, frozen.is_script = dict(at.scope.slots), at.scope.is_script

    def turn(value: Value) -> tuple[Node, Node | None]:
        found: tuple[Node, Node | None] = nodes.never(), None
        with evaluator.apart(at._replace(scope=Scope(Kind.FUNCTION, frozen, each.span), muted=True)):
            assign(evaluator, each.target, evaluator.constant(value))
            found = evaluator.evaluate(each.element), each.condition and evaluator.evaluate(each.condition)
        return found  # noqa: RET504 (`apart` swallows an abort)

    node = Mapped(items, turn, turn(hole(Unknown("it is an item of a list that is not known", each.span)))[0])
    evaluator.uses.mapped.setdefault(each.span, []).append(node)
    return node


def _run(evaluator: Evaluator, run: ir.Run) -> Node:
    command, at = run.command, evaluator.at
    if not isinstance(command, ir.Sketch):
        node = evaluator.evaluate(command)
    closures = functions.commands_named(evaluator, run.head) if run.head else []
    if closures:
        evaluator.uses.names.defined[run.head].add(run.span)
    if isinstance(command, ir.Sketch):
        if not closures and _only_reads(evaluator, run, command):
            return _result(evaluator, run)
        node = evaluator.evaluate(command.lower())
    context = within(at.context, run.context)
    if closures:
        with evaluator.moved(at._replace(context=context)):
            given = arguments.rest(evaluator, node, 1, run.span)
            return functions.call_command(evaluator, closures, given, run.span)
    if not (run.head or run.launches or at.muted):
        launches.look_up(evaluator, node)
    if _may_lead_on(evaluator, run, node.taint) and not at.muted:
        node = evaluator.apply(run.launches, [node], run.span) if run.launches else node
        if run.launches and at.summary:
            launches.look_up(evaluator, node)
        with evaluator.moved(
            at._replace(context=context, output=None) if context != at.context or at.output else at
        ):
            launches.launch(evaluator, node, run.span)
    elif isinstance(node.value, Launch) and len(at.active) > 1:
        evaluator.uses.note(node.value, Use(run.span))
    elif not at.muted:
        evaluator.use([node], run.span)
    return _result(evaluator, run)


def _may_lead_on(evaluator: Evaluator, run: ir.Run, taint: int) -> bool:
    """A program such as `cp` does not start the script that it is given."""
    if run.head and not run.launches and not evaluator.observer.may_start(run.head):
        taint &= ~Taint.WANTED
    may_be_item = evaluator.at.summary and taint & Taint.ITEM and run.launches
    return bool(may_be_item) or evaluator.may_lead_on(taint)


def _only_reads(evaluator: Evaluator, run: ir.Run, sketch: ir.Sketch) -> bool:
    """Whether a command can be no site and lead to none. Its uses are then recorded."""
    variables = [evaluator.evaluate(name) for name in sketch.variables]
    taint = _either_taint(variables) | evaluator.taint_of(sketch.spelled)
    if _may_lead_on(evaluator, run, taint):
        return False
    if not evaluator.at.muted:
        evaluator.use(variables, run.span)
        evaluator.uses.note(sketch.spelled, Use(run.span))
    return True


def _result(evaluator: Evaluator, run: ir.Run) -> Node:
    result = evaluator.unknown((run.result or Unknown("", run.span))._replace(identity=object()))
    if run.result:
        evaluator.output(result, run.span)
    return result


def _block(evaluator: Evaluator, block: ir.Block) -> Node:
    at = evaluator.at
    if block.result is not None and not block.isolated:
        evaluator.execute(block.body)
        return evaluator.evaluate(block.result)
    found = evaluator.unknown(Unknown("the command fails", at.scope.span))
    with evaluator.apart(at):
        capture = None if block.result else Scope(Kind.FUNCTION)
        evaluator.at = at._replace(control=new_control(), output=capture or at.output)
        if capture:
            capture.slots[OUTPUT] = Constant(operations.EMPTY)
        evaluator.execute(block.body)
        found = capture.slots[OUTPUT] if capture else evaluator.evaluate(block.result or ir.NOTHING)
    return found  # noqa: RET504 (`apart` swallows an abort)


def _import(evaluator: Evaluator, imported: ir.Import) -> Node:
    paths, name, span = imported

    def find(_: Value) -> Node:
        loader = evaluator.loader
        for module in (
            (loader.imported(path, span) for path in paths) if paths else [loader.defining(name, span)]
        ):
            scope = module and evaluator.module_scope(module)
            if scope and (found := scope.slots.get(name) if name else Constant(scope)):
                evaluator.uses.names.read[name].add(span)
                with evaluator.moved(evaluator.at._replace(scope=scope)):
                    return _expanded(evaluator, of_variable(evaluator, found, span))
        for path in paths if name else ():
            if module := loader.imported(f"{path}/{name}", span):
                evaluator.uses.names.read[name].add(span)
                return Constant(evaluator.module_scope(module))
        evaluator.uses.names.lost[name].add(span)
        label = name or paths[0].rpartition("/")[2]
        unknown = Unknown(
            f"`{label}` is not defined in the project",
            span,
            (label,),
            cause="outside",
            identity=(objects.LIBRARY, label),
        )
        return evaluator.unknown(unknown)

    node = Deferred(None, find, taint=evaluator.observer.name_taint(name), name=name)
    evaluator.uses.deferred.setdefault(name, []).append(node)
    return node


def _function(evaluator: Evaluator, function: ir.Function) -> Node:
    at = evaluator.at
    closure = Closure(function, at.scope, at.path)
    if not at.scope.is_script:
        next(scope for scope in at.scope.chain() if scope.kind is not Kind.CLASS).functions.append(closure)
    evaluator.observer.defined(function)
    evaluator.has_commands |= function.is_command
    evaluator.uses.functions.setdefault(function.span, closure)
    # Each folder of a build may include the same file, and call its functions.
    is_new = not (at.scope.is_script and function.span in evaluator.uses.entered)
    is_root = at.defines_roots and function.name and is_new
    if (
        function.always or (is_root and evaluator.observer.is_relevant(function))
    ) and not evaluator.is_summarising():
        evaluator.roots.append((closure, None))
    return Constant(closure)


EXPRESSIONS: dict[type, Callable[[Evaluator, Any], Node]] = {
    ir.Literal: _literal,
    ir.Name: _name,
    ir.Computed: _computed,
    ir.Positional: _positional,
    ir.Attribute: lambda evaluator, attribute: objects.attribute(evaluator, attribute),
    ir.Apply: _apply,
    ir.Choice: _choice,
    ir.Opaque: _opaque,
    ir.Each: _each,
    ir.Late: lambda evaluator, late: Thunk(late.value, evaluator.observer.taint(late.source)),
    ir.Call: lambda evaluator, call: calls.call(evaluator, call),
    ir.Run: _run,
    ir.Watched: lambda e, watched: e.observer.watched(e, watched) or e.evaluate(watched.otherwise),
    ir.Block: _block,
    ir.Import: _import,
    ir.Function: _function,
    ir.Class: lambda evaluator, defined: objects.define_class(evaluator, defined),
}
