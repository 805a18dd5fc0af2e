"""Which values of a command the observer is shown."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.flow.cover import Outcome
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.ir import COMMAND
from pipelint.flow.limits import FEW_COMBINATIONS, MOST_COMBINATIONS
from pipelint.flow.nodes import Node, Taint, Use
from pipelint.flow.values import Item, Items, Launch, Value, first_unknown
from pipelint.flow.ways import Depth
from pipelint.model import Span


def launch(evaluator: Evaluator, node: Node, span: Span) -> None:
    """Shows the observer each launch in a value. All else in it is used by something unknown."""

    def start(outcome: Outcome) -> None:
        for item in _parts(outcome.value):
            if isinstance(item, Launch) and evaluator.observer.started(evaluator, item, outcome):
                evaluator.followed += 1
            else:
                evaluator.uses.note(item, Use(span))

    if evaluator.uses.closed or not (evaluator.may_lead_on(node.taint) and _may_matter(evaluator, node)):
        evaluator.use([node], span)
    elif not evaluator.is_summarising():
        evaluator.each(node, span, start)


def look_up(evaluator: Evaluator, node: Node) -> None:
    """For a command whose program is computed. It may be a function of the script, or a loop's item."""
    if node.taint & Taint.ITEM or (evaluator.has_commands and not evaluator.uses.closed):
        for command in _launches(evaluator.values(node, FEW_COMBINATIONS, Depth.PROGRAM)):
            unknown = first_unknown([command.script] if command.script else command.place.arguments[:1])
            if unknown and unknown.cause == "item":
                evaluator.needs_item(node)
            node.taint |= Taint.WANTED * _is_function(evaluator, command)


def _is_function(evaluator: Evaluator, command: Launch) -> bool:
    return bool(command.words and evaluator.at.scope.find(COMMAND + command.words[0]))


def _may_matter(evaluator: Evaluator, node: Node) -> bool:
    """A compiler's command may have a hundred values, and the first few show whether its program varies."""
    for most in (1, MOST_COMBINATIONS if node.taint & Taint.TOOL else FEW_COMBINATIONS):
        found = _launches(samples := evaluator.values(node, most, Depth.PROGRAM))
        if len({each.words[:1] for each in found}) > 1 or any(
            _is_function(evaluator, each) or evaluator.observer.may_matter(evaluator, each) for each in found
        ):
            return True
    return not samples


def _launches(samples: Sequence[Value]) -> list[Launch]:
    return [item for value in samples for item in _parts(value) if isinstance(item, Launch)]


def _parts(value: Value) -> Sequence[Item]:
    return value.items if isinstance(value, Items) else [value]
