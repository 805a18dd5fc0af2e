"""Loops: turn by turn over what is known, and once for any number of turns over what is not."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from typing import NamedTuple

from pipelint.flow import ir, nodes, operations
from pipelint.flow.assignments import assign
from pipelint.flow.conditions import subject_of
from pipelint.flow.cover import Outcome
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.frames import BROKEN, RETURNED, STOPPED, LoopSummary
from pipelint.flow.ir import Operation
from pipelint.flow.limits import FILES_KEPT, MOST_FILES, MOST_POSTPONED, MOST_TURNS, MOST_WHILE_TURNS
from pipelint.flow.nodes import Assumed, Constant, Deferred, Node, Phi, Postponed, Taint, Use, UseKind
from pipelint.flow.scopes import Aborted, Binding, Kind, Scope, Variable
from pipelint.flow.values import (
    SOURCE_FILE,
    Item,
    Items,
    Value,
    as_items,
    as_text,
    element,
    is_many,
    known_text,
    reshaped,
    spans_of,
    unknown_of,
)
from pipelint.model import Shape, Span, Unknown
from pipelint.text.strings import concatenated
from pipelint.text.views import Excerpt, hole


def _either(one: Node, other: Node) -> Node:
    if one.value is False or other.value is True:
        return other
    return one if other.value is False or one.value is True else Phi(one, one, other)


def _turn(evaluator: Evaluator, action: Callable[[], object]) -> None:
    """One turn of a loop, which runs unless an earlier one has left it."""
    control = evaluator.at.control
    stopped = control.slots[STOPPED]

    def run() -> None:
        evaluator.store.write(control, STOPPED, Constant(False))
        with suppress(Aborted):
            action()

    if stopped.value is False:
        run()
    elif stopped.value is not True:
        evaluator.branch(stopped, lambda: None, run)
    evaluator.store.write(control, STOPPED, _either(control.slots[RETURNED], control.slots[BROKEN]))


def _looping(evaluator: Evaluator, loop: Callable[[], object]) -> None:
    control, write = evaluator.at.control, evaluator.store.write
    outer = control.slots[BROKEN]
    write(control, BROKEN, Constant(False))
    write(control, RETURNED, Constant(False))
    loop()
    write(control, BROKEN, outer)
    write(control, STOPPED, control.slots[RETURNED])


def _repeatedly(evaluator: Evaluator, span: Span, action: Callable[[], object]) -> None:
    """A body that runs an unknown number of times is run once, and again if it changes its own commands."""
    followed = evaluator.followed
    evaluator.store.open()
    try:
        _turn(evaluator, action)
    finally:
        changes = evaluator.store.close()
    if (
        evaluator.followed > followed
        and not evaluator.at.is_second_turn
        and any(map(_carries_flags, changes.items()))
    ):
        with evaluator.apart(evaluator.at._replace(is_second_turn=True)):
            for (scope, name), node in changes.items():
                if scope is not evaluator.at.control:
                    evaluator.store.write(scope, name, node)
            _turn(evaluator, action)
    for (scope, name), node in changes.items():
        before = scope.slots.get(name)
        if name == ir.ARGUMENTS:
            unknown = Unknown("a loop shifts the arguments", span, (), Shape.WORDS, "caller")
            evaluator.use([node], span)
            node = evaluator.apply(operations.COPY, [evaluator.unknown(unknown)], span)
        elif (
            isinstance(before, Binding) and scope is not evaluator.at.control and not node.taint & Taint.LATE
        ):
            aliases = node.aliases if isinstance(node, Binding) else [(scope, name)]
            grown = evaluator.apply(
                Operation(partial(_grown, evaluator, span)), [before, node], span, Taint.REPEATED
            )
            node = Binding(before.name, grown, scope, before.span)
            node.aliases = aliases
        evaluator.store.write(scope, name, node)


def _carries_flags(change: tuple[Variable, Node]) -> bool:
    """Whether a turn leaves flags or a name in a variable that was there before it, and has been read."""
    (scope, name), node = change
    before = scope.slots.get(name)
    has_passes = node.taint & Taint.FLAG or re.match("[a-z]", known_text(nodes.peeked(node)) or "")
    return bool(has_passes and isinstance(before, Binding) and before.users and name != ir.ARGUMENTS)


def _grown(evaluator: Evaluator, span: Span, before: Value, after: Value) -> Value:
    added = operations.added(before, after)
    if isinstance(added, Items):  # a list that is added is a command of its own, unless it starts with a flag
        added = Items([item for item in added.items if not _is_command(item)])
    if added:
        evaluator.uses.note(added, Use(span, UseKind.REPETITION))
    return operations.repeated(before, after)


def _is_command(item: Item) -> bool:
    return isinstance(item, Items) and any(_text_of(first)[:1] not in ("", "-") for first in item.items[:1])


def for_each(evaluator: Evaluator, loop: ir.ForEach) -> None:
    items = evaluator.evaluate(loop.items)
    wanted = Taint.TOOL | Taint.WANTED | (0 if evaluator.at.summary else Taint.FLAG)
    is_needed = items.taint & wanted or loop.span in evaluator.needed_loops
    is_too_late = evaluator.uses.closed or evaluator.at.turns > MOST_POSTPONED
    if is_needed or is_too_late or not _postpone(evaluator, loop, items):
        _unroll(evaluator, loop, items)


def _body(evaluator: Evaluator, loop: ir.ForEach, item: Node, number: int = 0) -> None:
    assign(evaluator, loop.target, item, loop.where)
    evaluator.execute([ir.Attempt(loop.span, number, loop.body)] if loop.attempts else loop.body)


def _postpone(evaluator: Evaluator, loop: ir.ForEach, items: Node) -> bool:
    """One turn with an unknown item summarises a loop: whether it may hold a site, and what it writes.

    Most loops hold none. Such a loop is run only once a value that it writes is needed.
    """
    at, store, summary = evaluator.at, evaluator.store, LoopSummary()
    moment, taint = store.now(), items.taint & (Taint.VERSION | Taint.FLAG | Taint.NAMED_TOOL)
    taint |= Taint.ITEM if items.is_list or at.scope.is_script else 0
    item = evaluator.unknown(Unknown("it is any item of a loop", loop.span, cause="item"), taint)
    evaluator.holders[item] = items
    store.open()
    try:
        with evaluator.moved(at._replace(summary=summary)):
            _looping(evaluator, partial(_turn, evaluator, partial(_body, evaluator, loop, item)))
    finally:
        changes = store.close()
    if summary.needs_items or any(
        node.taint & (Taint.TOOL | Taint.WANTED | Taint.LATE) for node in changes.values()
    ):
        evaluator.needed_loops.add(loop.span)
        return False

    @cache
    def written() -> dict[Variable, Node | None]:
        found: dict[Variable, Node | None] = {}
        with evaluator.apart(at._replace(summary=None)):
            store.rewind(moment)
            _unroll(evaluator, loop, items)
            found = {(scope, name): scope.slots.get(name) for scope, name in changes}
        return found  # noqa: RET504 (`apart` swallows an abort)

    def value(variable: Variable | None, _: Value) -> Node:
        found = written()
        return (found.get(variable) or evaluator.unset(variable, None)) if variable else items

    if not at.summary:  # or the loop round it is run, and this one with it
        whole = Deferred(None, partial(value, None), [items, *summary.reads])
        evaluator.uses.postponed.append((loop.span, whole))
    for variable, node in changes.items():
        scope, name = variable
        if scope is at.control and node.value is False:
            continue
        later: Node = Postponed(partial(value, variable), [node, items], loop.span)
        later.taint &= ~Taint.ITEM | (Taint.ITEM if at.summary else 0)  # only an outer item is still unknown
        if isinstance(node, Binding):
            later = Binding(node.name, later, scope, node.span)
            later.aliases = node.aliases
        store.write(scope, name, later)
    return True


def _unroll(evaluator: Evaluator, loop: ir.ForEach, items: Node) -> None:
    found, gaps = evaluator.anywhere(items, loop.span)
    body = partial(_body, evaluator, loop)

    def unrolled(listed: Sequence[Item]) -> None:
        with evaluator.moved(evaluator.at._replace(turns=evaluator.at.turns * max(len(listed), 2))):
            for number, item in enumerate(listed):
                if is_many(item):
                    one = evaluator.constant(reshaped(as_text(element(item)), Shape.WORD))
                    _repeatedly(evaluator, loop.span, partial(body, one))
                else:
                    value = evaluator.constant(element(item))
                    if value.is_list:
                        evaluator.holders[value] = items
                    evaluator.uses.looped.append(element(item))
                    if evaluator.at.scope.is_script and _may_be_several(element(item)):
                        _repeatedly(evaluator, loop.span, partial(body, value, number))
                    else:
                        _turn(evaluator, partial(body, value, number))

    def each_list() -> None:
        with evaluator.with_gaps(gaps):
            for listed, ways in lists:
                if len(found) == 1 and not gaps and not found[0].answers:
                    unrolled(listed)
                else:
                    evaluator.branch(reduce(_either, ways), partial(unrolled, listed))

    lists = _distinct(evaluator, found, loop.span)
    turns = sum(len(listed.items) for listed in lists)
    if turns and turns * evaluator.at.turns <= MOST_TURNS and not evaluator.work.is_spent:
        _looping(evaluator, each_list)
        return
    if turns:
        evaluator.use([items], loop.span)
    reason = f"its loop has more than {MOST_TURNS:,} turns" if turns else "its loop is over an empty list"
    once = partial(
        _repeatedly, evaluator, loop.span, partial(body, evaluator.unknown(Unknown(reason, loop.span)))
    )
    # The body of a loop that never turns is still checked, though it leaves nothing behind.
    if turns:
        _looping(evaluator, once)
    elif not evaluator.at.route:
        with evaluator.apart(evaluator.at):
            _looping(evaluator, once)


def _may_be_several(word: Value) -> bool:
    """In a script: a pattern for files, a range, or an unknown that is split."""
    if unknown := unknown_of(word):
        return unknown.shape is Shape.TEXT
    return isinstance(word, Excerpt) and re.search(r"\*|\{.*\.\.", word.text) is not None


class _List(NamedTuple):
    items: Sequence[Item]
    ways: list[Node]  # the conditions, any of which gives it


def _distinct(evaluator: Evaluator, found: Sequence[Outcome], span: Span) -> list[_List]:
    """Many ways give the same list, and the loop is run once for them all."""
    lists: dict[Hashable, _List] = {}
    for outcome in found:
        items = _with_few_files(evaluator, _iterated(evaluator, outcome.value), span)
        key = tuple(map(_identity, items)) if len(found) > 1 else ()
        lists.setdefault(key, _List(items, [])).ways.append(Assumed(outcome.answers))
    return list(lists.values())


def _identity(item: Item) -> Hashable:
    value = element(item)
    return (subject_of(value), is_many(item), *spans_of(value)) if isinstance(value, Excerpt) else id(value)


def _text_of(item: Item) -> str:
    return value.text if isinstance(value := element(item), Excerpt) else ""


def _with_few_files(evaluator: Evaluator, items: Sequence[Item], span: Span) -> Sequence[Item]:
    """A build loops over hundreds of source files, and their names tell nothing of the passes."""
    if len(items) <= MOST_FILES:
        return items
    suffixes = [match[1] if (match := SOURCE_FILE.fullmatch(_text_of(item))) else "" for item in items]
    kept, counts, totals = [], Counter[str](), Counter(suffixes)
    for item, suffix in zip(items, suffixes, strict=True):
        counts[suffix] += bool(suffix)
        if counts[suffix] <= FILES_KEPT or totals[suffix] <= MOST_FILES:
            kept.append(item)
            continue
        evaluator.uses.note(item, Use(span))
        if counts[suffix] == FILES_KEPT + 1:
            stem = hole(Unknown("it is one of the many files of a loop", span, shape=Shape.WORD))
            kept.append(concatenated([stem, operations.constant(suffix, span)]))
    return kept


def _iterated(evaluator: Evaluator, value: Value) -> Sequence[Item]:
    """The members of an enum are those of its class."""
    if isinstance(value, Scope) and value.kind is Kind.CLASS:
        members = [node for name, node in value.slots.items() if not name.startswith("_")]
        values = [found for node in members for found in evaluator.values(node, 2)[:1]]
        return [found for found in values if not hasattr(found, "function")]
    return as_items(value)


def repeat(evaluator: Evaluator, loop: ir.While) -> None:
    """A loop whose condition is known, such as one over a script's arguments, is followed turn by turn."""

    def turns() -> None:
        for _ in range(MOST_WHILE_TURNS if loop.condition != ir.TRUE else 1):
            condition = evaluator.evaluate(loop.condition)
            known = evaluator.values(condition) if condition.taint & Taint.FLAG or evaluator.at.route else []
            if known == [False]:
                return
            if known != [True] or loop.condition == ir.TRUE or evaluator.work.is_spent:
                break
            _turn(evaluator, partial(evaluator.execute, loop.body))
            if evaluator.at.control.slots[STOPPED].value is True:
                return
        _repeatedly(evaluator, loop.span, partial(evaluator.execute, loop.body))

    _looping(evaluator, turns)
