"""The CMake commands that set a variable: `set`, `list`, `string` and their kin."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.flow import ir, operations
from pipelint.flow.ir import Apply, Body, Effect, Expr, Literal, Name, Operation, Where
from pipelint.flow.values import Items, Value
from pipelint.languages.cmake.syntax import LIST, Arguments, as_list, as_string
from pipelint.languages.statements import needs_first, used
from pipelint.model import Shape, Span, Unknown

_FIND_KEYWORDS = (
    "HINTS",
    "PATHS",
    "PATH_SUFFIXES",
    "DOC",
    "REQUIRED",
    "NO_DEFAULT_PATH",
    "NAMES_PER_DIR",
    "NO_CACHE",
)
_SETS_FIRST = (
    "get_filename_component",
    "get_target_property",
    "get_property",
    "find_path",
    "find_file",
    "find_library",
)


def _as_items(value: Value) -> Value:
    """A list keeps its escapes until it is used."""
    return value if isinstance(value, Items) or value is None else as_list(value)


def _text(*parts: Value) -> Value:
    return operations.CONCATENATE.function(*(operations.flattened(part, ";") for part in parts))


_APPEND = Operation(lambda old, new: operations.EXTEND.function(_as_items(old), new), Effect.LISTS)
_PREPEND = Operation(lambda old, new: operations.EXTEND.function(new, _as_items(old)), Effect.LISTS)
_REMOVE = Operation(
    lambda old, gone: operations.REMOVE.function(as_list(old), *(a.value for a in gone.items)), Effect.READS
)


def lower(arguments: Arguments, name: str, words: list[str], spans: Sequence[Span], at: Span) -> Body | None:
    """None for any other command."""
    if not spans:
        return None
    if name == "list" and len(spans) > 1:
        return _list(arguments, words, spans, at)
    if name == "string" and len(spans) > 1:
        return _string(arguments, words, spans, at)
    target, value = arguments.variable(spans[0]), None
    if name in ("set", "unset"):
        end = next((n for n, word in enumerate(words) if n and word in ("CACHE", "PARENT_SCOPE")), len(words))
        value = arguments.listed(spans[1:end])
        if "CACHE" in words and "FORCE" not in words and "INTERNAL" not in words:
            value = Apply(operations.defaulting(words[0], at), [target, value], at)
        if "PARENT_SCOPE" in words and isinstance(target, Name):
            # The scope that sets it has a copy of its own, which stays as it was.
            own = Name("#own", at)
            return [ir.Assign(own, target), ir.Assign(target, value, Where.PARENT), ir.Assign(target, own)]
        where = (
            Where.OUTERMOST if "CACHE" in words else Where.PARENT if "PARENT_SCOPE" in words else Where.OWN
        )
        return [ir.Assign(target, value, where)]
    if name == "find_program" and len(spans) > 1:
        end = next((n for n, word in enumerate(words) if word in _FIND_KEYWORDS), len(words))
        names = [span for span in spans[1:end] if arguments.source(span) not in ("NAMES", "NAME")]
        # Of `opt-15 opt-14 opt`, the last is the one that a later release is found by.
        shortest = min(names, key=lambda span: span.end - span.start, default=spans[1])
        return [ir.Assign(target, arguments.scalar(shortest), Where.OUTERMOST)]
    if name == "separate_arguments":
        source = arguments.scalar(spans[-1]) if len(spans) > 2 else as_string(target, at)
        return _assigned(target, at, operations.SPLIT_QUOTED, source)
    if name in _SETS_FIRST:
        unknown = Unknown(f"`{name}` sets it", at, shape=Shape.TEXT if "property" in name else Shape.PATH)
        return [used(at, [arguments.listed(spans[1:])]), ir.Assign(target, ir.Opaque(unknown))]
    if name == "math" and len(spans) > 2:
        result = ir.opaque("`math` is not followed", at, [arguments.listed(spans[2:])])
        return [ir.Assign(arguments.variable(spans[1]), result)]
    return None


def _assigned(target: Name | ir.Computed, at: Span, operation: Operation, *operands: Expr) -> Body:
    return [ir.Assign(target, Apply(operation, operands, at))]


def _list(arguments: Arguments, words: list[str], spans: Sequence[Span], at: Span) -> Body:
    target, rest = arguments.variable(spans[1]), arguments.listed(spans[2:])
    items, output = Apply(LIST, [target], at), arguments.variable(spans[-1])
    match words[0], len(words):
        case "APPEND" | "PREPEND" | "REMOVE_ITEM" as verb, _:
            operation = {"APPEND": _APPEND, "PREPEND": _PREPEND, "REMOVE_ITEM": _REMOVE}[verb]
            return [ir.Append(target, operation, [rest], Where.OWN)]
        case "INSERT", count if count > 2:
            added = arguments.listed(spans[3:])
            inserted = _assigned(target, at, operations.INSERT, items, arguments.scalar(spans[2]), added)
            return [needs_first(added, at), *inserted]
        case "REMOVE_AT", count if count > 2:
            return _assigned(target, at, operations.WITHOUT, items, rest)
        case "JOIN", 4:
            return _assigned(output, at, operations.JOIN, arguments.scalar(spans[2]), items)
        case "GET", 4:
            return _assigned(output, at, operations.INDEX, items, arguments.scalar(spans[2]))
        case "TRANSFORM", 4 | 6 if words[2] in ("PREPEND", "APPEND") and words[4:5] in (
            [],
            ["OUTPUT_VARIABLE"],
        ):
            item = Name("#item", at)
            parts: list[Expr] = [arguments.scalar(spans[3]), item]
            element = Apply(operations.CONCATENATE, parts if words[2] == "PREPEND" else parts[::-1], at)
            return [ir.Assign(output if words[4:] else target, ir.Each(item, items, element, None, at))]
        case "LENGTH", 3:
            return [ir.Assign(output, ir.opaque("it is the length of a list", at))]
    changed = output if words[0] in ("FIND", "SUBLIST", "GET") or "OUTPUT_VARIABLE" in words else target
    return [ir.Assign(changed, ir.opaque(f"`list({words[0]})` is not followed", at, [target, rest]))]


def _string(arguments: Arguments, words: list[str], spans: Sequence[Span], at: Span) -> Body:
    def text(start: int) -> Expr:
        return Apply(operations.JOIN, [Literal(operations.EMPTY), arguments.listed(spans[start:])], at)

    match words[0], len(words):
        case "APPEND" | "PREPEND" as verb, _:
            operation = Operation(_text if verb == "APPEND" else lambda old, new: _text(new, old))
            return [ir.Append(arguments.variable(spans[1]), operation, [text(2)], Where.OWN)]
        case "CONCAT", _:
            return [ir.Assign(arguments.variable(spans[1]), text(2))]
        case "JOIN", count if count > 2:
            separator, items = arguments.scalar(spans[1]), arguments.listed(spans[3:])
            return _assigned(arguments.variable(spans[2]), at, operations.JOIN, separator, items)
        case "REPLACE", count if count > 4:
            old, new = map(arguments.scalar, spans[1:3])
            return _assigned(arguments.variable(spans[3]), at, operations.REPLACE, text(4), old, new)
        case "STRIP", 3:
            return _assigned(arguments.variable(spans[2]), at, operations.STRIP, arguments.scalar(spans[1]))
    output = (4 if words[1] == "REPLACE" else 3) if words[0] == "REGEX" else -1
    unknown = ir.opaque(f"`string({words[0]})` is not followed", at, [arguments.listed(spans)])
    return [ir.Assign(arguments.variable(spans[output if output < len(spans) else -1]), unknown)]
