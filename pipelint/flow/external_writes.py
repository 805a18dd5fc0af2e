"""Variables that code which is not followed may set.

Each keeps its own value, with which its commands are judged. It gets an unknown as a second one, so that the
commands are listed, and a fix has to suit any flags.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import partial

from pipelint.flow import ir, operations
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.ir import Operation
from pipelint.flow.nodes import Deferred, Node, Phi, Taint, peeked
from pipelint.flow.scopes import Binding, Closure, Kind, Scope
from pipelint.flow.unseen_writes import Write
from pipelint.flow.values import Items, Options, Value, as_items, as_text, element, texts_in, unknown_of
from pipelint.model import HOLE, Span, Unknown
from pipelint.text.strings import concatenated
from pipelint.text.views import Excerpt, hole

_VARIABLE = re.compile(r"[A-Za-z_][\w.-]*(?:#make)?")
_LIKE_PASSES = re.compile(r"\s*(?:-|[a-z][\w,()<>;=-]*(?!\S)|$)")


def _is_like_passes(value: Value) -> bool:
    """It is empty, or starts with a flag or a name. A path, a number or an unknown is left as it is."""
    if not isinstance(value, Excerpt | Items):
        return False
    first = next(iter(texts_in(value)), None)
    return first is None or _LIKE_PASSES.match(first.text) is not None


def _may_hold_passes(node: Node, scope: Scope) -> bool:
    """As far as shows with no work."""
    if node.taint & (Taint.ANY_TOOL | Taint.VERSION) and not node.taint & Taint.FLAG:
        return False
    if (value := peeked(node)) is not None:
        return _is_like_passes(value)
    return scope.is_script or node.is_list or bool(node.taint & Taint.FLAG)


def _changed(cause: Unknown, is_script: bool, own: Value) -> Value:
    """Flags may be added to, so a fix of these has to suit more. A name can only be replaced."""
    unknown = unknown_of(own)
    if not (_is_like_passes(own) or (unknown and unknown.cause == "override")):
        return own
    other: Value = hole(cause)
    if isinstance(own, Items) and own.items and as_text(element(own.items[0])).text.startswith("-"):
        other = Items([*own.items, *as_items(other)])
    elif is_script and isinstance(own, Excerpt) and own.text.lstrip().startswith("-"):
        other = concatenated([own, operations.constant(" "), hole(cause)])
    return Options([(operations.EXTERNAL_WRITE, other)], own)


def write(evaluator: Evaluator, statement: ir.ExternalWrite) -> None:
    reason, span, owner, names = statement
    evaluator.uses.is_sealed &= HOLE not in names
    for scope in [peeked(evaluator.evaluate(owner))] if owner else evaluator.at.scope.chain():
        if isinstance(scope, Scope):
            all_in(evaluator, scope, reason, span, names)


def all_in(evaluator: Evaluator, scope: Scope, reason: str, span: Span, names: str = HOLE) -> None:
    operation = Operation(partial(_changed, Unknown(reason, span, cause="setting"), scope.is_script))
    slots, done = scope.slots, evaluator.written
    if HOLE in names:
        evaluator.work.left -= len(slots) // 200
        meant = [name for name, node in slots.items() if node not in done and operations.may_be(name, names)]
    else:
        meant = [names] * (names in slots)
    for name, node in [(name, slots[name]) for name in meant]:
        if _VARIABLE.fullmatch(name) and _may_hold_passes(node, scope):
            at = node.span if isinstance(node, Binding) else span
            done.add(evaluator.bind(scope, name, evaluator.apply(operation, [node], at), at))
        else:
            done.add(node)


def after(evaluator: Evaluator, writes: Iterable[Write], name: str, found: Node, span: Span) -> Node:
    """For what the program itself may have changed. A plain attribute is mostly a placeholder till then."""
    kinds = sorted(dict(writes).items(), reverse=True)
    if not kinds or (key := (found, *kinds)) in evaluator.unseen.doubted:
        return evaluator.unseen.doubted[key] if kinds else found
    node, is_default = found, isinstance(found, Binding) and found.scope.kind is Kind.MODULE
    for appends, where in kinds:
        reason = f"`{name}` is also changed {where}"
        if appends:
            node = evaluator.apply(operations.unfinished(reason, span), [node], span)
        else:
            unknown = evaluator.unknown(Unknown(reason, span, (name,), identity=found))
            is_kept = is_default or node.taint & ~Taint.BRANCHES or node.is_list
            node = Phi(unknown, unknown, node) if is_kept else unknown
    if isinstance(found, Binding):
        node = Binding(name, node, found.scope, found.span)
        node.aliases = found.aliases
    evaluator.unseen.doubted[key] = node
    return node


def of_variable(evaluator: Evaluator, found: Node, span: Span) -> Node:
    """What a read of a variable gives. Nothing assigns to the name of a function, a class or an import."""
    if not isinstance(found, Binding) or found.scope.is_script or isinstance(peeked(found), Closure | Scope):
        return found
    if isinstance(found.held, Deferred) and found.held.depth == 1:
        return found
    writes = evaluator.unseen.to_variable(found.scope, found.name, found.time)
    return after(evaluator, writes, found.name, found, span)


def as_others_leave_it(evaluator: Evaluator, scope: Scope, name: str, node: Node, span: Span) -> Node:
    """For a variable that other files may change. They are searched once its value is needed."""
    if not (_may_hold_passes(node, scope) and evaluator.loader.is_open_to_changes(span)):
        return node

    where = "file" if scope.is_script else "module"

    def value(own: Value) -> Value:
        if not (_is_like_passes(own) and (found := evaluator.loader.change(name, span))):
            return own
        unknown = Unknown(f"`{name}` is also changed in another {where}", found, cause="setting")
        return _changed(unknown, scope.is_script, own)

    return evaluator.apply(Operation(value), [node], span)
