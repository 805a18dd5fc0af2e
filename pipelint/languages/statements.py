"""Pieces of the intermediate form that several lowerings put together alike."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pipelint.flow import ir, operations
from pipelint.flow.ir import Body, Expr, Stmt
from pipelint.flow.values import launch
from pipelint.model import Context, PipelintError, Span
from pipelint.text.writer import Argument

_MOST_NESTING = 100
MEANT_TO_FAIL = "meant to fail"
"""The subject of an `ir.Watched` whose operand lists the names of such tests."""


def require_shallow(depth: int, what_is: str) -> None:
    if depth > _MOST_NESTING:
        raise PipelintError(f"{what_is} nested more than {_MOST_NESTING} deep")


def used(at: Span, values: Sequence[Expr]) -> Stmt:
    """Code that is not followed reads these values."""
    return ir.Do(ir.opaque("", at, values))


def needs_first(listed: Expr, at: Span) -> Stmt:
    """The code fails if a fix takes away the first item of this list."""
    return ir.Do(ir.Apply(operations.nth(0), [listed], at))


def noticed(subject: object) -> Stmt:
    """For an observer alone."""
    return ir.Do(ir.Watched(subject, (), ir.NOTHING))


def started(words: Sequence[Argument], at: Span, piped: bool = False) -> Stmt:
    return ir.Do(ir.Run(ir.Literal(launch(words, at)), at, context=Context(piped=piped)))


def guarded(tests: Iterable[Expr], body: Body) -> Body:
    """The first test is the innermost."""
    for test in tests:
        body = [ir.If(test, body)]
    return body
