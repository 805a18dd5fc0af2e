"""The inside of an option's value: its quotes and the items of a list."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pipelint.mlir.syntax import BLANKS
from pipelint.model import Span

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|[][(){},]""")


def _outermost(text: str, span: Span) -> Iterator[re.Match[str]]:
    """The commas outside of all brackets and quotes, and the brackets that close the outermost."""
    waiting: list[str] = []
    for token in _TOKEN.finditer(text, *span):
        if token[0] in _CLOSERS:
            waiting.append(_CLOSERS[token[0]])
        elif waiting and token[0] == waiting[-1]:
            waiting.pop()
            if not waiting:
                yield token
        elif not waiting and token[0] == ",":
            yield token


def trimmed(text: str, span: Span) -> Span:
    rest = text[span.start : span.end].lstrip(BLANKS)
    return Span(span.end - len(rest), span.end - len(rest) + len(rest.rstrip(BLANKS)))


def unquoted(text: str, span: Span) -> Span:
    """A value without the one pair of quotes or braces that encloses it."""
    start, end = span = trimmed(text, span)
    if end - start < 2:
        return span
    quoted = text[start] in "'\"" and text[start] == text[end - 1]
    braced = text[start] == "{" and next((t.end() for t in _outermost(text, span)), None) == end
    return trimmed(text, Span(start + 1, end - 1)) if quoted or braced else span


def items(text: str, span: Span, nesting: bool) -> list[Span]:
    """The items of a list. With `nesting`, a comma in brackets or quotes does not end one."""
    tokens = _outermost(text, span) if nesting else re.compile(",").finditer(text, *span)
    commas = [token.start() for token in tokens if token[0] == ","]
    return list(map(Span, [span.start, *(comma + 1 for comma in commas)], [*commas, span.end]))
