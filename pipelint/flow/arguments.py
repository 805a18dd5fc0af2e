"""The arguments of a script's function, by their positions.

A function is often given the name of a variable and then a long list. So that the name can be had without
working out the list, an argument is taken from the words that spell it, where their number is known.
"""

from __future__ import annotations

from pipelint.flow import operations
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.nodes import Applied, Node, Taint
from pipelint.flow.scopes import Binding
from pipelint.flow.values import as_items, element, known_text
from pipelint.model import Span


def nth(evaluator: Evaluator, listed: Node, position: int, span: Span) -> Node:
    """Empty where there are too few."""
    parts, position = _from(listed, position)
    needed = parts[:1] if parts and _width(parts[0]) else parts
    return evaluator.apply(
        operations.nth(position, operations.EMPTY), [_joined(evaluator, needed, span)], span
    )


def spelled(evaluator: Evaluator, listed: Node, position: int) -> str:
    """The argument that a call writes at a position. Empty unless it is known, and the same on every way."""
    for part in parts_of(listed):
        width = _width(part) or 1
        if position < width:
            values = [] if part.taint & Taint.BRANCHES else evaluator.values(part, 1)
            items = as_items(values[0]) if values and part.settled else ()
            return (known_text(element(items[position])) or "") if len(items) == width else ""
        position -= width
    return ""


def rest(evaluator: Evaluator, listed: Node, position: int, span: Span) -> Node:
    parts, position = _from(listed, position)
    if position:
        return evaluator.apply(operations.rest(position), [_joined(evaluator, parts, span)], span)
    return evaluator.apply(operations.EXTEND, parts, span)


def _joined(evaluator: Evaluator, parts: list[Node], span: Span) -> Node:
    return parts[0] if len(parts) == 1 else evaluator.apply(operations.EXTEND, parts, span)


def _from(listed: Node, position: int) -> tuple[list[Node], int]:
    """Without the parts that surely lie before a position, and the position among the others."""
    parts = parts_of(listed.held if isinstance(listed, Binding) else listed)
    for number, part in enumerate(parts):
        if not 0 < _width(part) <= position:
            return parts[number:], position
        position -= _width(part)
    return [], position


def parts_of(node: Node) -> list[Node]:
    if isinstance(node, Applied) and node.operation is operations.EXTEND:
        return [part for argument in node.arguments for part in parts_of(argument)]
    return [node]


def _width(node: Node) -> int:
    return node.operation.width if isinstance(node, Applied) else 0
