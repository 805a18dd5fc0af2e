"""The operations that conditions are made of. Each gives a truth value, or the question that decides it."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from fnmatch import fnmatchcase
from typing import NamedTuple

from pipelint.flow import releases
from pipelint.flow.ir import Effect, Operation
from pipelint.flow.values import (
    Items,
    Options,
    Table,
    Test,
    Value,
    as_items,
    element,
    first_unknown,
    is_many,
    known_text,
    unknown_of,
)
from pipelint.model import HOLE, Unknown
from pipelint.text.views import Excerpt, unknown_at

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_OPPOSITE = {"!=": "==", ">=": "<", "<=": ">"}
_FALSE_IN_CMAKE = re.compile(r"(?i)|0|off|no|false|n|ignore|(?:.*-)?notfound")
_NUMBER = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,9}){0,3}")


class Equals(NamedTuple):
    """Of the questions with one subject, at most one is answered yes."""

    subject: Hashable
    text: str | None


class Exists(NamedTuple):
    """Whether a file is there, or a program is installed."""

    subject: Hashable
    is_assumed: bool = False  # unless a condition asks


def identity(unknown: Unknown) -> Hashable:
    return unknown.span if unknown.identity is None else unknown.identity


def subject_of(value: Value) -> Hashable:
    if not isinstance(value, Excerpt):
        return id(value)
    holes = [match.start() for match in re.finditer(HOLE, value.text)][:8]
    return value.text, *(identity(unknown_at(value, at)) for at in holes)


def _flipped(value: Value, flip: bool = True) -> bool | Test:
    return value._replace(negated=value.negated != flip) if isinstance(value, Test) else bool(value) != flip


def truth(value: Value) -> bool | Test:
    """An empty string or list is false, and so is nothing."""
    if isinstance(value, bool | Test):
        return value
    if isinstance(value, Items):
        if value.items and all(map(is_many, value.items)):
            return truth(element(value.items[0]))
        return bool(value.items)
    if isinstance(value, Table):
        return bool(value.entries) or value.partial
    if not isinstance(value, Excerpt):
        return value is not None
    if unknown := unknown_of(value):
        return releases.of_flag(unknown) or Test(Equals(subject_of(value), ""), negated=True)
    if value.text and not value.text.strip(HOLE):
        return Test(Equals(subject_of(value), ""), negated=True)
    return bool(value.text)


def _is_on(value: Value) -> Value:
    text = known_text(value)
    return truth(value) if text is None else not _FALSE_IN_CMAKE.fullmatch(text)


def _literal(value: Value) -> str | None:
    """`(17, 0)` is compared as `17.0` is."""
    if isinstance(value, Items):
        parts = [known_text(element(item)) for item in value.items]
        return ".".join(filter(None, parts)) if all(parts) else None
    return known_text(value)


def _version_in(value: Value, other: str | None) -> Unknown | None:
    """The version, bare or as the first of its numbers."""
    if isinstance(value, Items) and value.items:
        value = element(value.items[0])
    if (
        isinstance(value, Excerpt)
        and value.text.startswith(HOLE)
        and not value.text.strip(HOLE + ".0123456789")
    ):
        unknown = unknown_at(value, 0)
        if any(re.search("(?i)minor|patch", name) for name in unknown.names):
            return None
        return unknown if releases.is_version(unknown, other) else None
    return None


def _of_release(value: Value, text: str | None) -> Test | None:
    """For a flag such as `NEW_PM` that is compared with something."""
    if isinstance(value, Test) and isinstance(value.question, releases.Doubt):
        return value
    unknown = unknown_of(value)
    return releases.doubt(unknown.span) if unknown and text != "" and releases.of_flag(unknown) else None


def compare(sign: str, left: Value, right: Value) -> Value:
    if sign in _OPPOSITE:
        return _flipped(compare(_OPPOSITE[sign], left, right))
    if left is None or right is None:
        other = right if left is None else left
        return Test(Equals(subject_of(other), "")) if unknown_of(other) else other is None
    one, another = _literal(left), _literal(right)
    if sign == "==" and "" in (one, another):
        return _flipped(truth(right if one == "" else left))
    if sign == "==" and unknown_of(left) and unknown_of(right):  # even two versions: neither is a release
        return Test((sign, subject_of(left), subject_of(right)))
    for value, text, way in ((left, another, sign), (right, one, _MIRRORED[sign])):
        if version := _version_in(value, text):
            return releases.compared(way, text or "") or releases.doubt(version.span)
    if test := _of_release(left, another) or _of_release(right, one):
        return test
    if one is not None and another is not None:
        if sign == "==":
            return one == another
        if _NUMBER.fullmatch(one) and _NUMBER.fullmatch(another):
            return releases.COMPARISONS[sign](*(tuple(map(int, x.split("."))) for x in (one, another)))
    if sign == "==" and isinstance(left, bool | Test) and isinstance(right, bool):
        return _flipped(left, not right)
    if sign == "==" and (one is not None or another is not None):
        return Test(Equals(subject_of(left), another) if one is None else Equals(subject_of(right), one))
    return Test((sign, subject_of(left), subject_of(right)))


def comparison(sign: str) -> Operation:
    return Operation(lambda left, right: compare(sign, left, right), Effect.COMPARES)


def _contains(needle: Value, haystack: Value) -> Value:
    text = known_text(needle)
    if not isinstance(haystack, Items | Table):
        return _matches(lambda text, part: part in text, haystack, needle)
    items = as_items(haystack)
    options = [known_text(element(item)) for item in items]
    known = [option for option in options if option is not None]
    if version := _version_in(needle, next(iter(known), None)):
        complete = len(known) == len(options)
        return releases.matching(known.__contains__) if complete else releases.doubt(version.span)
    if text is not None and (text in known or len(known) == len(options)):
        return text in known
    return Test(("in", subject_of(needle), tuple(subject_of(element(item)) for item in items[:50])))


def _matches(how: Callable[[str, str], object], subject: Value, *patterns: Value) -> Value:
    if len(patterns) == 1 and isinstance(patterns[0], Items):
        patterns = tuple(map(element, patterns[0].items))
    known = [text for text in map(known_text, patterns) if text is not None]

    def matches(text: str) -> bool:
        return any(how(text, pattern) for pattern in known)

    complete, text = len(known) == len(patterns), known_text(subject)
    if version := _version_in(subject, next(iter(known), None)):
        test = releases.matching(matches)
        return test if complete and test.question else releases.doubt(version.span)
    if text is not None and complete:
        return matches(text)
    if known == ["*"]:
        return True
    if how is fnmatchcase and len(patterns) == 1 and known and not re.search(r"[*?\[]", known[0]):
        return compare("==", subject, patterns[0])
    return _of_release(subject, None) or Test(
        ("matches", subject_of(subject), tuple(map(subject_of, patterns)))
    )


def _searches(text: str, pattern: str) -> bool:
    """Only digits, sets and alternatives are understood: a checked file's pattern is never run as it is."""
    if len(pattern) > 60 or len(text) > 60 or not re.fullmatch(r"(?:[\w^$|().\[\]-]|\\\.|\.\*$)*", pattern):
        raise re.error(pattern)
    return re.search(pattern, text) is not None


def _regular(subject: Value, pattern: Value) -> Value:
    try:
        return _matches(_searches, subject, pattern)
    except re.error:
        unknown = first_unknown([subject])
        if unknown and releases.is_version(unknown, None):
            return releases.doubt(unknown.span)
        return Test(("matches", subject_of(subject), subject_of(pattern)))


def question(name: str) -> Operation:
    """A test of the world outside the program, such as whether a file exists."""
    return Operation(lambda *values: Test((name, *map(subject_of, values))), Effect.READS)


def looked_up(doubt: releases.Doubt | None) -> Operation:
    """A program, or nothing where a condition asks and it is missing. A `doubt` is asked in that place."""
    return Operation(lambda name: Options([(doubt or Exists(subject_of(name), is_assumed=True), name)], None))


EXISTS = Operation(lambda name: Test(Exists(subject_of(name))))
TRUTH = Operation(truth)
IS_ON = Operation(_is_on)
IS_NONE = Operation(lambda value: compare("==", value, None))
CONTAINS = Operation(_contains, Effect.COMPARES)
GLOBS = Operation(lambda *values: _matches(fnmatchcase, *values), Effect.COMPARES)
STARTS_WITH = Operation(lambda *values: _matches(str.startswith, *values), Effect.COMPARES)
SEARCHES = Operation(_regular, Effect.COMPARES)
