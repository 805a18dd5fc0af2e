"""Text in which a language puts the values of variables before anything else reads it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from pipelint.flow import operations
from pipelint.flow.ir import Apply, Expr, Literal
from pipelint.model import HOLE, Span
from pipelint.text.views import Excerpt, Piece, Quote, View, outline, part_of, verbatim

Meaning = Callable[[re.Match[str]], tuple[int, str | Expr]]
"""For the start of a reference or an escape: where it ends, and the text or the value that it stands for."""


class Reader:
    """For a lowering that knows the parts of its text by their spans."""

    def __init__(self, view: View) -> None:
        self.view = view

    def at(self, span: Span) -> Span:
        return outline(self.view, span)

    def source(self, span: Span) -> str:
        return self.view.text[span.start : span.end]


def template(
    view: View, span: Span, special: re.Pattern[str], meaning: Meaning, quote: Quote = str
) -> tuple[list[Piece], list[int], list[Expr]]:
    """The pieces of a text, which of them are references, and the values of these."""
    text, position = view.text, span.start
    pieces: list[Piece] = []
    fields, values = [], []
    while match := special.search(text, position, span.end):
        pieces.append(verbatim(view, Span(position, match.start()), quote))
        position, meant = meaning(match)
        if not isinstance(meant, str):
            fields.append(len(pieces))
            values.append(meant)
            meant = HOLE
        pieces.append(Piece(meant, view, Span(match.start(), position), quote))
    return [*pieces, verbatim(view, Span(position, span.end), quote)], fields, values


def expanded(view: View, span: Span, special: re.Pattern[str], meaning: Meaning, quote: Quote = str) -> Expr:
    pieces, fields, values = template(view, span, special, meaning, quote)
    if not fields:
        return Literal(Excerpt(pieces))
    return Apply(operations.expansion(pieces, fields), values, outline(view, span), part_of(view, span))


def runs(
    text: str, words: Sequence[Span], is_plain: Callable[[str], object]
) -> Iterator[tuple[Span, list[Span]]]:
    """Each other word alone, and plain words that only blanks part as one span, with its words.

    Most of a long command is such a run, and lowering it as one value is several times quicker.
    """
    run: list[Span] = []
    for word in words:
        plain = is_plain(text[word.start : word.end])
        if run and not (plain and not text[run[-1].end : word.start].strip(" \t\r\n\\")):
            yield Span(run[0].start, run[-1].end), run
            run = []
        if plain:
            run.append(word)
        else:
            yield word, []
    if run:
        yield Span(run[0].start, run[-1].end), run


def closing(text: str, start: int, brackets: re.Pattern[str], limit: int) -> int:
    """Past the bracket that closes the first one from `start` on. The pattern's first group is an opener."""
    depth = 0
    for match in brackets.finditer(text, start, limit):
        depth += 1 if match[1] else -1
        if not depth:
            return match.end()
    return limit
