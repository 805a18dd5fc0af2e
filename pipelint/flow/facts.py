"""What the body of a function does, by name, as can be told without running it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from pipelint.flow import ir
from pipelint.flow.values import texts_in
from pipelint.model import PipelintError, Span, Unknown
from pipelint.text.views import Excerpt


class Facts(NamedTuple):
    attributes: dict[str, list[ir.Expr]]  # of its own object that it sets, with what goes into each
    texts: list[str]
    writes: set[tuple[str, bool, bool]]  # an attribute, whether it is of its own object, and whether it grows


@lru_cache(maxsize=4096)
def _of(body: Callable[[], ir.Body], subject: str) -> Facts:
    try:
        parts = list(within(body()))
    except PipelintError:
        return Facts({}, [], set())
    attributes: dict[str, list[ir.Expr]] = {}
    writes = set()
    for part in parts:
        if isinstance(part, ir.Assign | ir.Append):
            for target in part.target.targets if isinstance(part.target, ir.Unpack) else [part.target]:
                if isinstance(target, ir.Attribute):
                    is_own = isinstance(target.owner, ir.Name) and target.owner.name == subject
                    writes.add((target.name, is_own, isinstance(part, ir.Append)))
                    if is_own:
                        given = [part.value] if isinstance(part, ir.Assign) else part.values
                        attributes.setdefault(target.name, []).extend(given)
    return Facts(attributes, [text.text for text in texts(parts)], writes)


def facts(function: ir.Function) -> Facts:
    return _of(function.body, function.parameters[0].name if function.parameters else "")


def within(tree: object) -> Iterator[object]:
    """All statements and expressions in some, but for those of the functions that they define."""
    pending = [tree]
    while pending:
        if isinstance(part := pending.pop(), list | tuple):
            yield part
            pending += () if isinstance(part, ir.Literal | ir.Function | Span | Unknown) else part


def texts(parts: Iterable[object]) -> Iterator[Excerpt]:
    for part in parts:
        if isinstance(part, ir.Literal):
            yield from texts_in(part.value)
        elif isinstance(part, ir.Apply) and part.spelled:
            yield part.spelled


def size(body: ir.Body) -> int:
    return sum(1 for _ in within(body))
