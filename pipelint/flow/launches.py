"""Which values of a command the observer is shown."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.flow.cover import Outcome
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.frames import has_item
from pipelint.flow.limits import FEW_COMBINATIONS
from pipelint.flow.nodes import Node, Taint, Use
from pipelint.flow.values import Item, Items, Launch, Value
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


def _may_matter(evaluator: Evaluator, node: Node) -> bool:
    """A compiler's command may have a hundred values, and the first few show whether its program varies."""
    samples = evaluator.values(node, FEW_COMBINATIONS, Depth.PROGRAM)
    found = [item for value in samples for item in _parts(value) if isinstance(item, Launch)]
    if not samples or len({each.words[:1] for each in found}) > 1:
        return True
    may_be_item = evaluator.at.summary is not None and node.taint & Taint.NAMED_TOOL
    return any(
        evaluator.observer.may_matter(evaluator, each) or (may_be_item and has_item(_program(each)))
        for each in found
    )


def _program(command: Launch) -> Value:
    return command.place.arguments[0].value if command.words else command.script


def _parts(value: Value) -> Sequence[Item]:
    return value.items if isinstance(value, Items) else [value]
