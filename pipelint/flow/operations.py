"""The operations on strings, lists and tables that languages have in common."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from pipelint.flow import ir
from pipelint.flow.conditions import Equals, identity
from pipelint.flow.ir import Effect, Operation
from pipelint.flow.limits import MOST_CASES
from pipelint.flow.values import (
    NOWHERE,
    Item,
    Items,
    Options,
    Table,
    Value,
    as_arguments,
    as_items,
    as_text,
    element,
    is_many,
    item_of,
    known_text,
    reshaped,
    texts_in,
    unknown_of,
)
from pipelint.model import HOLE, Shape, Span, Unknown
from pipelint.text import joins
from pipelint.text.rows import Adjacent, Row
from pipelint.text.shell_words import split_quoted
from pipelint.text.strings import Text, concatenated
from pipelint.text.templates import Style, filled
from pipelint.text.views import Document, Excerpt, Expansion, Piece, fixed, hole, part_of, substituted
from pipelint.text.writer import Argument, Seat

UNKNOWN: Value = NotImplemented
EMPTY = fixed("", NOWHERE)


class Override(NamedTuple):
    """Whether something outside the project sets a variable that has a default."""

    name: str


class Required(NamedTuple):
    """Whether the conditions on the way rule the default out. That is never guessed, but found."""

    variable: Override


EXTERNAL_WRITE = Override("")
"""Whether code that was not followed sets a variable here. Conditions take it that none does."""


def constant(text: str, span: Span = NOWHERE) -> Excerpt:
    return fixed(text, span)


def _add(*terms: Value) -> Value:
    terms = tuple(term for term in terms if term is not None) or (EMPTY,)
    if any(isinstance(term, Items) for term in terms):
        return Items([item for term in terms for item in as_items(term)])
    if len(terms) > 1 and all((known_text(term) or "").isdecimal() for term in terms):
        return UNKNOWN  # numbers are kept as their text
    return concatenated([as_text(term) for term in terms])


def listing(row: Row | None, spread: Sequence[int] = (), first: int = 0) -> Operation:
    """A list of values that stand in `row` from position `first`. Those at `spread` are lists."""

    def listed(*values: Value) -> Value:
        items: list[Item] = []
        for index, value in enumerate(values):
            seat = row and Seat(row, first + index)
            if index in spread:
                items += as_items(value)
            elif isinstance(value, Excerpt):
                items.append(Argument(reshaped(value, Shape.WORD), seat, seat))
            else:
                items.append(value)
        return Items(items)

    return Operation(listed, Effect.LISTS)


def table(partial: bool = False) -> Operation:
    """Of keys and values in turn."""
    return Operation(
        lambda *flat: Table(list(zip(flat[::2], flat[1::2], strict=True)), partial), Effect.LISTS
    )


def join(separator: Value, items: Value) -> Value:
    if not isinstance(separator, Excerpt) or HOLE in separator.text:
        return UNKNOWN
    arguments = as_arguments(items)
    return joins.Joined(separator, arguments) if arguments else EMPTY


def _split(text: Value, separator: Value = None) -> Value:
    mark = known_text(separator)
    if not isinstance(text, Excerpt) or text.text == HOLE or (separator is not None and not mark):
        return UNKNOWN
    return Items(joins.split(text, None if mark == " " else mark))


def _split_quoted(text: Value) -> Value:
    words = split_quoted(text, text.whole) if isinstance(text, Excerpt) and text.text != HOLE else None
    return UNKNOWN if words is None else Items(words)


def _number(value: Value) -> int | None:
    text = known_text(value) or ""
    return int(text) if re.fullmatch(r"-?[0-9]{1,6}", text) else None


def index(owner: Value, key: Value, missing: Value = UNKNOWN) -> Value:
    """With a key that is not known, it may be any of the values."""
    text, unknown = known_text(key), unknown_of(key)
    subject = (HOLE, identity(unknown)) if unknown else id(key)
    if isinstance(owner, Table):
        if text is not None:
            found = [value for name, value in owner.entries if known_text(name) == text]
            if found and owner.changed and isinstance(found[-1], Excerpt | Items):
                return Options([(EXTERNAL_WRITE, hole(owner.changed))], found[-1])
            return found[-1] if found else UNKNOWN if owner.partial else missing
        cases = [(Equals(subject, known_text(k) or f"#{n}"), v) for n, (k, v) in enumerate(owner.entries)]
        return _one_of(cases, UNKNOWN if owner.partial else missing, not owner.partial)
    if isinstance(owner, Items):
        position, items = _number(key), owner.items
        if position is None:
            return _one_of(
                [(Equals(subject, str(n)), element(i)) for n, i in enumerate(items)], UNKNOWN, True
            )
        for item in items[: position + 1] if position >= 0 else items[position:]:
            if is_many(item):
                return _part_of(element(item), str(position))
        return element(items[position]) if -len(items) <= position < len(items) else missing
    return _part_of(owner, text) if unknown_of(owner) and text is not None else UNKNOWN


def _count(value: Value) -> Value:
    if not isinstance(value, Items) or any(unknown_of(element(item)) for item in value.items):
        return UNKNOWN
    return constant(str(len(value.items)))


def _part_of(owner: Value, key: str) -> Value:
    """`environment["OPT"]` is named by its key. Of a version, only the first number tells the release."""
    unknown = unknown_of(owner) or Unknown("", NOWHERE)
    names = (key,) if not key.isdecimal() else unknown.names if key == "0" else ()
    if unknown.shape is Shape.RELEASE and key != "0":
        return hole(unknown._replace(names=("llvm_minor",), shape=Shape.TEXT))
    shape = unknown.shape if unknown.shape is Shape.RELEASE else Shape.TEXT
    return hole(unknown._replace(names=names, shape=shape, identity=(identity(unknown), key)))


def _one_of(cases: Sequence[tuple[Equals, Value]], otherwise: Value, exhaustive: bool) -> Value:
    if not 0 < len(cases) <= MOST_CASES:
        return UNKNOWN
    return (
        Options(cases[:-1], cases[-1][1])
        if exhaustive and otherwise is UNKNOWN
        else Options(cases, otherwise)
    )


def nth(position: int, missing: Value = UNKNOWN) -> Operation:
    return Operation(lambda owner: index(owner, constant(str(position)), missing), Effect.SELECTS)


def sliced(owner: Value, start: Value = None, end: Value = None) -> Value:
    first, last = _number(start), _number(end)
    if start is None and end is None:
        return owner
    if (first is None) != (start is None) or (last is None) != (end is None) or not isinstance(owner, Items):
        return UNKNOWN
    many = next((at for at, item in enumerate(owner.items) if is_many(item)), None)
    if many is None:
        return Items(owner.items[first:last])
    if last is not None or (first or 0) < 0:
        return Items(as_items(element(owner.items[many])))
    if many >= (first or 0):
        return Items(owner.items[first:])
    # What is left of an unknown list is another list, of which other tests are made.
    rest = unknown_of(element(owner.items[many])) or Unknown("", NOWHERE)
    return Items([Argument(hole(rest._replace(identity=(identity(rest), "from", first))))])


def rest(start: int) -> Operation:
    return Operation(lambda owner: sliced(Items(as_items(owner)), constant(str(start))), Effect.LISTS)


def _insert(owner: Value, position: Value, added: Value) -> Value:
    at, items = _number(position), as_items(owner)
    if at is None or at < 0 or any(map(is_many, items[:at])):
        return _spoiled(owner)
    return Items([*items[:at], *as_items(added), *items[at:]])


def _remove(owner: Value, *values: Value) -> Value:
    gone = {known_text(value) for value in values}
    if None in gone or not isinstance(owner, Items):
        return _spoiled(owner)
    return Items([item for item in owner.items if known_text(element(item)) not in gone])


def _without(owner: Value, positions: Value) -> Value:
    items, numbers = as_items(owner), [_number(element(item)) for item in as_items(positions)]
    gone = {number + len(items) * (number < 0) for number in numbers if number is not None}
    if None in numbers or any(map(is_many, items)):
        return UNKNOWN
    return Items([item for position, item in enumerate(items) if position not in gone])


def _spoiled(owner: Value, *_: Value) -> Value:
    """After a change that is not followed. A command keeps its program, so that it is still listed."""
    if isinstance(owner, Table):
        return owner._replace(partial=True)
    if not isinstance(owner, Items) or not owner.items or not isinstance(owner.items[0], Argument):
        return UNKNOWN
    first = owner.items[0].value
    unknown = Unknown("the list is changed in a way that is not followed", first.locate(first.whole))
    kept = [] if first.text.startswith("-") else owner.items[:1]
    return Items([*kept, *as_items(hole(unknown))])


def _store(owner: Value, key: Value, value: Value) -> Value:
    position = _number(key)
    if isinstance(owner, Table):
        others = [e for e in owner.entries if known_text(key) is None or known_text(e[0]) != known_text(key)]
        stored = owner._replace(entries=[*others, (key, value)])
        if known_text(key) is not None:
            return stored
        may_replace = any(may_be(known_text(old) or "", as_text(key).text) for old, _ in others)
        return _unsure(stored, key) if may_replace else stored._replace(partial=True)
    items = list(as_items(owner))
    if position is not None and not any(map(is_many, items)) and -len(items) <= position < len(items):
        items[position] = item_of(value)
        return Items(items)
    return _spoiled(owner)


def _updated(owner: Value, *others: Value) -> Value:
    """A table with the entries of others. An unknown one may replace any."""
    for other in others:
        if not isinstance(owner, Table):
            return _spoiled(owner)
        added = other.entries if isinstance(other, Table) else ()
        keys = {known_text(key) for key, _ in added}
        kept = [e for e in owner.entries if (key := known_text(e[0])) is None or key not in keys]
        owner = owner._replace(entries=[*kept, *added])
        if not isinstance(other, Table) or other.partial or None in keys:
            owner = _unsure(owner, other)
    return owner


def _unsure(table: Table, cause: Value) -> Table:
    first = next((text for key, _ in table.entries for text in texts_in(key)), EMPTY)
    span = unknown.span if (unknown := unknown_of(cause)) else first.locate(first.whole)
    reason = "its table is changed in a way that is not followed"
    return table._replace(partial=True, changed=Unknown(reason, span, cause="setting"))


def may_be(name: str, pattern: str) -> bool:
    """Whether a text with holes may stand for a name, as `FLAGS_${file}` may for `FLAGS_a.c`."""
    return name.startswith(pattern.partition(HOLE)[0]) and name.endswith(pattern.rpartition(HOLE)[2])


def _pairs(owner: Value) -> Value:
    if not isinstance(owner, Table) or owner.partial:
        return UNKNOWN
    return Items([Items([item_of(key), item_of(value)]) for key, value in owner.entries])


def _values(owner: Value) -> Value:
    if not isinstance(owner, Table) or owner.partial:
        return UNKNOWN
    return Items([item_of(value) for _, value in owner.entries])


def _zipped(*lists: Value) -> Value:
    columns = [as_items(value) for value in lists]
    if any(is_many(item) for column in columns for item in column):
        return UNKNOWN
    return Items([Items(row) for row in zip(*columns, strict=False)])


def _enumerated(owner: Value, *start: Value) -> Value:
    numbers = [Argument(constant(str(number))) for number in range(len(as_items(owner)))]
    return UNKNOWN if start else _zipped(Items(numbers), owner)


def strip(value: Value) -> Value:
    text = as_text(value)
    start = len(text.text) - len(text.text.lstrip())
    return (
        text if text.text == text.text.strip() else part_of(text, Span(start, start + len(text.text.strip())))
    )


def replaced(text: Excerpt, old: str, new: Excerpt) -> Excerpt:
    pieces: list[Piece] = []
    position = 0
    for match in re.finditer(re.escape(old), text.text):
        pieces += [Piece(text.text[position : match.start()], text, Span(position, match.start()), None)]
        pieces += [new.piece(None)]
        position = match.end()
    return Excerpt([*pieces, Piece(text.text[position:], text, Span(position, len(text.text)), None)])


def _replace(text: Value, old: Value, new: Value) -> Value:
    mark = known_text(old)
    if not isinstance(text, Excerpt) or not mark or text.text == HOLE or not isinstance(new, Excerpt):
        return UNKNOWN
    if mark in (" ", ";", ",") and len(words := joins.split(text, mark)) == text.text.count(mark) + 1:
        return join(new, Items(words))  # each word can still be changed
    return replaced(text, mark, new) if len(text.text) * len(new.text) < 1_000_000 else UNKNOWN


def _path(*parts: Value) -> Value:
    slash = constant("/")
    return concatenated([text for part in parts for text in (slash, as_text(part))][1:])


def adjacent(document: Document, spans: Sequence[Span]) -> Operation:
    """Literals that are written side by side."""
    return Operation(lambda *parts: Adjacent([as_text(part) for part in parts], document, spans))


def _shell_quoted(value: Value) -> Value:
    """As `shlex.quote` gives it. The quotes are always there, so that new text gets none of its own."""
    text, mark = reshaped(as_text(value), Shape.WORD), constant("'")
    return UNKNOWN if "'" in text.text else concatenated([mark, text, mark])


class Formatted(Text):
    """`lost` are the arguments that may stand in one of its holes, as that of `{:>9}` does."""

    __slots__ = ("lost",)
    lost: Sequence[Value]


def formatting(style: Style, keywords: Sequence[str] = ()) -> Operation:
    """A template, its positional arguments, and then those with these keywords."""

    def formatted(template: Value, *values: Value) -> Value:
        positional = values[: len(values) - len(keywords)]
        named = dict(zip(keywords, values[len(positional) :], strict=True))
        if isinstance(table := named.get("**"), Table) and not table.changed:
            named |= {known_text(key) or "": value for key, value in table.entries}
            values = (*(value for value in values if value is not table), *(v for _, v in table.entries))

        def argument(key: int | str) -> Excerpt | None:
            value = named.get(key) if isinstance(key, str) else next(iter(positional[key:]), None)
            if not isinstance(value, Excerpt):
                return None
            taken.add(id(value))
            return value

        taken: set[int] = set()
        text = Formatted(filled(as_text(template), style, argument).pieces)
        text.lost = [value for value in values if id(value) not in taken] if HOLE in text.text else []
        return text

    def has_no_field(template: Value) -> bool:
        return (text := known_text(template)) is not None and not style.fields.search(text)

    return Operation(formatted, suffices=has_no_field)


def defaulting(name: str, span: Span) -> Operation:
    """A value that the user may have set, and the default for it."""

    def chosen(given: Value, default: Value) -> Value:
        unknown = unknown_of(given)
        if unknown is None:
            return default if given is None or known_text(given) == "" else given
        unknown = unknown._replace(reason=f"`{name}` has a default, which can be overridden", span=span)
        single = (
            element(default.items[0]) if isinstance(default, Items) and len(default.items) == 1 else default
        )
        text = single.text if isinstance(single, Excerpt) else "-"
        if re.fullmatch(r"\S*(?:/|\.[A-Za-z])\S*", text) and not text.startswith("-"):
            # A folder is there to be overridden. The name of a program is kept.
            is_program = re.search(r"(?:^|/)[a-z-]*(?:opt|llc|lto2)(?:-[\w.\0]+)?$|\.(?:sh|mk|py)$", text)
            return default if is_program else hole(unknown._replace(shape=Shape.PATH))
        overridden = Override(name), hole(unknown._replace(cause="override"))
        return Options([(Required(Override(name)), hole(unknown._replace(cause=""))), overridden], default)

    return Operation(chosen)


def externally_written(setting: Unknown) -> Operation:
    return Operation(lambda own: Options([(EXTERNAL_WRITE, hole(setting))], own))


def added(before: Value, after: Value) -> Value:
    """What a change put at the end of a list or a string; None for any other change."""
    if isinstance(before, Items) and isinstance(after, Items):
        return Items(after.items[len(before.items) :])
    if isinstance(before, Excerpt) and isinstance(after, Excerpt) and after.text.startswith(before.text):
        return part_of(after, Span(len(before.text), len(after.text)))
    return None


def repeated(before: Value, after: Value) -> Value:
    """A variable after a loop of unknown length: an unknown that a turn adds stands for any number."""
    if isinstance(before, Items) and isinstance(after, Items):
        new = after.items[len(before.items) :]
        many = [part for i in new for part in (as_items(element(i)) if unknown_of(element(i)) else [i])]
        return Items([*after.items[: len(before.items)], *many])
    if isinstance(before, Excerpt) and isinstance(after, Excerpt) and after.text.startswith(before.text):
        match = re.compile(rf"\s(?={HOLE}(?:\s|$))").search(after.text, max(len(before.text) - 1, 0))
        if match:
            head, tail = Span(0, match.end()), Span(match.end() + 1, len(after.text))
            middle = reshaped(part_of(after, Span(head.end, tail.start)), Shape.WORDS)
            return concatenated([part_of(after, head), middle, part_of(after, tail)])
    return after


def expansion(template: Sequence[Piece], fields: Sequence[int], separator: str = " ") -> Operation:
    """Text in which a value stands for each of the pieces at `fields`."""
    return Operation(lambda *values: Expansion(filled_in(template, fields, values, separator)))


def filled_in(
    template: Sequence[Piece], fields: Sequence[int], values: Sequence[Value], separator: str
) -> list[Piece]:
    pieces = list(template)
    for at, value in zip(fields, values, strict=True):
        pieces[at] = substituted(pieces[at], flattened(value, separator))
    return pieces


def flattened(value: Value, separator: str = " ") -> Excerpt:
    """In a script, a list is text too."""
    if isinstance(value, Items):
        value = element(value.items[0]) if len(value.items) == 1 else join(constant(separator), value)
    return EMPTY if value is None else as_text(value)


def _lines(before: Value, line: Value) -> Value:
    if before is None or known_text(before) == "":
        return line
    return concatenated([as_text(before), constant("\n"), as_text(line)])


def nameless(value: Value) -> Value:
    unknown = unknown_of(value)
    return hole(unknown._replace(names=())) if unknown else value


def unfinished(reason: str, span: Span) -> Operation:
    """For a string or a list that something else may add to, and for the lists in it."""
    more = hole(Unknown(reason, span))

    def grown(value: Value) -> Value:
        if isinstance(value, Table):
            entries = [(key, grown(held) if isinstance(held, Items) else held) for key, held in value.entries]
            return Table(entries, partial=True, changed=Unknown(reason, span, cause="setting"))
        if isinstance(value, Items):
            value = Items([grown(item) if isinstance(item, Items) else item for item in value.items])
        is_command = isinstance(value, Excerpt) and " -" in value.text  # it may get more words
        blank = [constant(" ")] * is_command
        return _add(value, *blank, more) if isinstance(value, Excerpt | Items) else value

    return Operation(grown)


def once(body: ir.Body, span: Span) -> ir.Stmt:
    """A loop of one turn."""
    return ir.ForEach(ir.Name("#turn", span), ir.Apply(listing(None), [ir.TRUE], span), body, span)


def changed_elsewhere(name: ir.Name, appends: bool) -> ir.Stmt:
    """For a global variable that a function changes, since it is not known which functions have run."""
    reason = f"`{name.name}` is also changed in a function"
    if appends:
        return ir.Assign(name, ir.Apply(unfinished(reason, name.span), [name], name.span))
    return ir.Assign(name, ir.Choice(ir.opaque("", name.span), ir.opaque(reason, name.span), name))


SAME = Operation(lambda value, *_: value)
COPY = Operation(lambda value=Items(()), *_: Items(as_items(value)), Effect.LISTS)  # noqa: B008
ADD = Operation(_add)
CONCATENATE = Operation(lambda *parts: concatenated([as_text(part) for part in parts] or [EMPTY]))
EXTEND = Operation(
    lambda *lists: Items([i for each in lists if each is not None for i in as_items(each)]), Effect.LISTS
)
JOIN = Operation(join)
SPLIT = Operation(_split, Effect.LISTS)
SPLIT_QUOTED = Operation(_split_quoted, Effect.LISTS)
COUNT = Operation(_count, Effect.SELECTS)
INDEX = Operation(index, Effect.SELECTS)
SLICE = Operation(sliced, Effect.SELECTS)
INSERT = Operation(_insert, Effect.LISTS)
REMOVE = Operation(_remove, Effect.READS)
WITHOUT = Operation(_without, Effect.SELECTS)
SPOIL = Operation(_spoiled, Effect.READS)
UPDATE = Operation(_updated, Effect.READS)
STORE = Operation(_store, Effect.SELECTS)
PAIRS = Operation(_pairs, Effect.LISTS)
VALUES = Operation(_values, Effect.LISTS)
ZIP = Operation(_zipped, Effect.LISTS)
ENUMERATE = Operation(_enumerated, Effect.LISTS)
LINES = Operation(_lines)
STRIP = Operation(strip)
REPLACE = Operation(_replace)
PATH = Operation(_path)
SHELL_QUOTED = Operation(_shell_quoted)
