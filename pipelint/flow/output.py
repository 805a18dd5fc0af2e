"""What a script prints, where a command substitution captures it."""

from __future__ import annotations

from pipelint.flow import operations
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.frames import OUTPUT
from pipelint.flow.ir import Operation
from pipelint.flow.nodes import Node
from pipelint.flow.values import Value, as_text, known_text
from pipelint.model import Span
from pipelint.text.strings import concatenated


def _lines(before: Value, line: Value) -> Value:
    if before is None or known_text(before) == "":
        return line
    return concatenated([as_text(before), operations.constant("\n"), as_text(line)])


def output(evaluator: Evaluator, node: Node, span: Span) -> None:
    if capture := evaluator.at.output:
        evaluator.store.write(
            capture, OUTPUT, evaluator.apply(Operation(_lines), [capture.slots[OUTPUT], node], span)
        )
