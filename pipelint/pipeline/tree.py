"""The tree that every grammar is normalized to."""

from __future__ import annotations

from typing import NamedTuple

from pipelint.model import Span

MAX_DEPTH = 64
MAX_LENGTH = 200_000
MAX_MALFORMED = 10_000  # characters; in a longer text, the first syntax error ends the reading
MAX_ELEMENTS = MAX_LENGTH // 4  # no name is shorter than `dce`, so only malformed text has more


class Option(NamedTuple):
    """One `key=value` between the braces of an MLIR pass. The value is as written, quotes and all."""

    key: str
    value: str | None
    span: Span


class Element(NamedTuple):
    """A pass, or an adaptor or anchor with the elements in its parentheses."""

    name: str  # LLVM's parser keeps `<parameters>` as a part of the name, and so does this
    span: Span  # of the name
    end: int  # past the closing parenthesis or brace, where there is one
    inner: tuple[Element, ...] | None = None
    options: tuple[Option, ...] = ()


class Malformed(NamedTuple):
    """A syntax error. `repair` is what to write in the place of `span`, where only one thing can be meant."""

    span: Span
    message: str
    help: str
    repair: str | None = None


class Parsed(NamedTuple):
    """With errors, the elements are the best reading of the text, so that its names can still be checked."""

    elements: tuple[Element, ...]
    errors: tuple[Malformed, ...] = ()
