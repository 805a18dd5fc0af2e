"""What an expression comes to, once every branch on the way to it is decided."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple, TypeAlias

from pipelint.model import HOLE, Context, Shape, Span, Tool, Unknown
from pipelint.text.views import Excerpt, hole, unknown_at
from pipelint.text.writer import Argument, Words

NOWHERE = Span(0, 0)
_NAMES_FLAGS = re.compile(r"(?i)(?:pass(?:es)?|flags?|opts|options?|args|arguments|extra|optimi[sz]ations?)$")
SOURCE_FILE = re.compile(r"(?!-)[\w./+\0-]*(\.(?:c|cc|cpp|cxx|cl|cu|h|hpp|s|S|ll|bc|mlir|o))")


class Items(NamedTuple):
    """A list. Each string in it is an `Argument`, which knows its place among the others."""

    items: Sequence[Item]


class Table(NamedTuple):
    entries: Sequence[tuple[Value, Value]]
    partial: bool = False  # it may have more
    changed: Unknown | None = None  # what may have replaced any of its values


class Test(NamedTuple):
    """A truth value that only running the program would tell. Tests of one question go the same way."""

    question: Hashable
    negated: bool = False


class Options(NamedTuple):
    """What an operation gives where its result hangs on questions: the first whose answer is yes."""

    cases: Sequence[tuple[Hashable, Value]]
    otherwise: Value


class Runner(IntEnum):
    """How much is known of the way from a command's words to a process."""

    KNOWN = auto()
    UNKNOWN = auto()  # something runs them, perhaps through a shell
    DOUBTFUL = auto()  # they may be no command at all


class Launch(NamedTuple):
    """A process that is started, with `words` or from a `script`; or a pipeline that is given to `tool`."""

    words: tuple[str, ...]
    place: Words
    script: Excerpt | None = None
    context: Context = Context()
    runner: Runner = Runner.KNOWN
    tool: Tool | None = None
    documents: tuple[Excerpt, ...] = ()  # that a shell writes to its standard input
    reads: tuple[str, ...] = ()  # the names of the unknown file that is its standard input
    stands_in: bool = False  # it counts only if nothing is seen to use its text


class Entity:
    """A function, a class, an object or a module."""

    __slots__ = ()


Value: TypeAlias = "Excerpt | Items | Table | Test | Options | Launch | Entity | bool | None"
Item: TypeAlias = "Argument | Value"

_NO_TEXT = Unknown("the value is no string", NOWHERE)


def element(item: Item) -> Value:
    return item.value if isinstance(item, Argument) else item


def item_of(value: Value) -> Item:
    return Argument(value) if isinstance(value, Excerpt) else value


def unknown_of(value: Value) -> Unknown | None:
    """For a value of which nothing is known."""
    if isinstance(value, Excerpt) and value.text == HOLE:
        return value.pieces[0].unknown or unknown_at(value, 0)
    return None


def known_text(value: Value) -> str | None:
    return value.text if isinstance(value, Excerpt) and HOLE not in value.text else None


def as_text(value: Value) -> Excerpt:
    if isinstance(value, Excerpt):
        return value
    return hole(_NO_TEXT._replace(shape=Shape.RELEASE) if isinstance(value, Test) else _NO_TEXT)


def reshaped(value: Excerpt, shape: Shape) -> Excerpt:
    """A hole as one word, or as many. What is known to be a path or a version stays one."""
    unknown = unknown_of(value)
    if unknown is None or unknown.shape in (shape, Shape.PATH, Shape.RELEASE):
        return value
    return Excerpt([value.piece()._replace(unknown=unknown._replace(shape=shape))])


def as_items(value: Value) -> Sequence[Item]:
    """An unknown list is one item that stands for many."""
    if isinstance(value, Items):
        return value.items
    if isinstance(value, Launch):
        return value.place.arguments
    if isinstance(value, Table):
        rest = [Argument(hole(_NO_TEXT._replace(shape=Shape.WORDS)))] * value.partial
        return [*(item_of(key) for key, _ in value.entries), *rest]
    text = as_text(value)
    return [Argument(reshaped(text if text.text == HOLE else as_text(None), Shape.WORDS))]


def as_arguments(value: Value) -> list[Argument]:
    return [item if isinstance(item, Argument) else Argument(as_text(item)) for item in as_items(value)]


def is_many(item: Item) -> bool:
    unknown = unknown_of(element(item))
    return unknown is not None and unknown.shape is Shape.WORDS


def texts_in(value: Item) -> Iterator[Excerpt]:
    """Each string once, however often the lists that hold it hold each other."""
    pending, seen = [value], set()
    while pending:
        if id(value := pending.pop()) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Argument):
            yield value.value
        elif isinstance(value, Excerpt):
            yield value
        elif isinstance(value, Items):
            pending += reversed(value.items)
        elif isinstance(value, Table):
            pending += [part for entry in value.entries for part in entry]
        elif isinstance(value, Launch):
            pending += [value.script, *value.place.arguments, *value.documents]


def spans_of(value: Item) -> Sequence[Span]:
    if isinstance(value, Argument):
        return value.value.origins
    return [span for text in texts_in(value) for span in text.origins]


def first_unknown(values: Sequence[Item]) -> Unknown | None:
    texts = (text for value in values for text in texts_in(value) if HOLE in text.text)
    return next((unknown_at(text, text.text.index(HOLE)) for text in texts), None)


def launch(arguments: Sequence[Argument], extent: Span, context: Context = Context()) -> Launch:  # noqa: B008
    words = tuple([argument.value.text for argument in arguments])
    return Launch(words, Words(lambda: arguments, extent), context=context)


def script_launch(script: Excerpt, extent: Span, context: Context = Context()) -> Launch:  # noqa: B008
    return Launch((), Words(tuple, extent), script, context)


def is_named_for_flags(unknown: Unknown) -> bool:
    return any(map(_NAMES_FLAGS.search, unknown.names))
