"""What the body of a function does, by name, as can be told without running it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple
from weakref import WeakKeyDictionary

from pipelint.flow import ir, names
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
    extended: frozenset[str] = frozenset()  # the parameters that it adds to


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
        frozenset(name for name in parameters if (Owner.NONE, name, True) in writes),
    )


def facts(function: ir.Function) -> Facts:
    if function.body not in _known:
        parameters = tuple(given.name for given in function.parameters)
        _known[function.body] = _of(function.body, parameters, bool(function.binds))
    return _known[function.body]


class Summary(NamedTuple):
    """Of a function in a script, whose only effects are to write variables and to run commands."""

    reads: set[str]  # with the commands
    patterns: set[str]  # of the names that it computes and reads
    # Those outside itself. A number is the argument that names the variable.
    writes: set[tuple[str | int, ir.Where]]
    texts: list[Excerpt]
    words: set[str]
    watched: list[object]


_OTHER_EFFECTS = ir.Include | ir.Interpret | ir.Consult | ir.Export | ir.ExternalWrite | ir.Function
_summaries: WeakKeyDictionary[Callable[[], ir.Body], Summary | None] = WeakKeyDictionary()


def summary_of(function: ir.Function) -> Summary | None:
    if function.body not in _summaries:
        _summaries[function.body] = None
        with suppress(PipelintError):
            _summaries[function.body] = _summary(function.body())
    return _summaries[function.body]


def _summary(body: ir.Body) -> Summary | None:
    parts = list(within(body))
    if ir.Leave.ABORT in body or any(isinstance(part, _OTHER_EFFECTS) for part in parts):
        return None
    writing = [part for part in parts if isinstance(part, ir.Assign | ir.Append | ir.ForEach)]
    positions: dict[str, int | None] = {}  # of the parameters that are never assigned again
    for part in writing:
        if isinstance(part.target, ir.Name):
            given = part.value if isinstance(part, ir.Assign) and part.target.name not in positions else None
            positions[part.target.name] = given.position if isinstance(given, ir.Positional) else None
    writes: set[tuple[str | int, ir.Where]] = set()
    for target, where in ((part.target, part.where) for part in writing if part.where is not ir.Where.OWN):
        key = target.name if isinstance(target, ir.Name) else positions.get(getattr(target, "through", ""))
        if key is None:
            return None
        writes.add((key, where))
    only_set = {
        id(part.target) for part in writing if isinstance(part, ir.Assign) and part.value != part.target
    }
    spelled = list(texts(parts))
    return Summary(
        {part.name for part in parts if isinstance(part, ir.Name)}
        | {ir.COMMAND + part.head for part in parts if isinstance(part, ir.Run)},
        {part.pattern for part in parts if isinstance(part, ir.Computed) and id(part) not in only_set},
        writes,
        spelled,
        names.plain_words(text.text for text in spelled),
        [part.subject for part in parts if isinstance(part, ir.Watched)],
    )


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
        elif isinstance(part, ir.Apply | ir.Sketch) and part.spelled:
            yield part.spelled


def size(body: ir.Body) -> int:
    return sum(1 for _ in within(body))
