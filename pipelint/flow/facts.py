"""What the body of a function does, by name, as can be told without running it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pipelint.flow import ir
from pipelint.flow.values import texts_in
from pipelint.model import PipelintError, Span, Unknown
from pipelint.text.views import Excerpt


class Owner(Enum):
    """Of what is written."""

    SELF = auto()  # the object of a method
    OTHER = auto()
    NONE = auto()  # it is a variable outside the function


class Facts(NamedTuple):
    attributes: dict[str, list[ir.Expr]]  # of its own object that it sets, with what goes into each
    texts: list[str]
    writes: set[tuple[Owner, str, bool]] | None  # with whether each only adds; None if it cannot be read
    lent: frozenset[tuple[Owner, str, str]] = frozenset()  # what it hands to a call, with the callee's name
    adds_to_parameter: bool = False


# A body holds on to the parse of its file, of which an editor makes one at each key.
_known: WeakKeyDictionary[Callable[[], ir.Body], Facts] = WeakKeyDictionary()


def _of(body: Callable[[], ir.Body], parameters: tuple[str, ...], is_method: bool) -> Facts:
    try:
        parts = list(within(body()))
    except PipelintError:
        return Facts({}, [], None)
    attributes: dict[str, list[ir.Expr]] = {}
    writes: set[tuple[Owner, str, bool]] = set()
    own = {(Owner.NONE, name) for name in parameters}
    lent = set()

    def owner_of(target: ir.Attribute | ir.Name) -> Owner:
        if isinstance(target, ir.Name):
            return Owner.NONE
        return (
            Owner.SELF if is_method and getattr(target.owner, "name", None) in parameters[:1] else Owner.OTHER
        )

    for part in parts:
        if isinstance(part, ir.Call) and isinstance(part.callee, ir.Attribute | ir.Name):
            named = (each for each in part.arguments if isinstance(each, ir.Attribute | ir.Name))
            lent |= {(owner_of(each), each.name, part.callee.name) for each in named}
        if isinstance(part, ir.Function):
            writes |= facts(part).writes or set()
        if not isinstance(part, ir.Assign | ir.Append | ir.ForEach):
            continue
        for target in part.target.targets if isinstance(part.target, ir.Unpack) else [part.target]:
            if not isinstance(target, ir.Attribute | ir.Name):
                continue
            appends, owner = isinstance(part, ir.Append), owner_of(target)
            if owner is Owner.NONE and part.where is ir.Where.OWN:
                own.add((owner, target.name))
            writes.add((owner, target.name, appends))
            if owner is Owner.SELF and not isinstance(part, ir.ForEach):
                given = [part.value] if isinstance(part, ir.Assign) else part.values
                attributes.setdefault(target.name, []).extend(given)
    return Facts(
        attributes,
        [text.text for text in texts(parts)],
        {each for each in writes if each[:2] not in own},
        frozenset(each for each in lent if each[:2] not in own),
        any((Owner.NONE, name, True) in writes for name in parameters),
    )


def facts(function: ir.Function) -> Facts:
    if function.body not in _known:
        parameters = tuple(given.name for given in function.parameters)
        _known[function.body] = _of(function.body, parameters, bool(function.binds))
    return _known[function.body]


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
