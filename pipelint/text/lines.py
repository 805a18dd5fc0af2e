"""Lines that a file joins into one before a shell sees them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from pipelint.model import HOLE, Span
from pipelint.text.views import Excerpt, Piece, View

_ESCAPE = re.compile(r"\\.")


def joined(view: View, lines: Sequence[Span], quote: Callable[[str], str] = str, glue: str = "") -> Excerpt:
    """The text of several lines, with `glue` in the place of what lies between them.

    A line break and the blanks round it are one piece. So a word that is deleted together with the blanks
    in front of it takes its line along, and leaves no empty continuation.
    """
    text, pieces = view.text, []
    position = lines[0].start
    for line, following in pairwise(lines):
        end = max(position, line.start + len(text[line.start : line.end].rstrip(" \t")))
        start = following.end - len(text[following.start : following.end].lstrip(" \t"))
        if text.count("\n", line.end, following.start) > 1:  # the lines between them have to stay
            end, start = line.end, following.start
            gap = Piece(glue, view, Span(end, start), None)
        else:
            blanks = glue or text[end : line.end] + text[following.start : start]
            gap = Piece(blanks, view, Span(end, start), quote)
        pieces += [Piece(text[position:end], view, Span(position, end), quote), gap]
        position = start
    return Excerpt(
        [*pieces, Piece(text[position : lines[-1].end], view, Span(position, lines[-1].end), quote)]
    )


def stacked(
    view: View, lines: Sequence[Span], breaks: Sequence[str] = (), quote: Callable[[str], str] = str
) -> Excerpt:
    """The text of several lines without their indentation or prompts. Between two is a newline by default."""
    pieces = []
    for index, line in enumerate(lines):
        if index:
            gap = Span(lines[index - 1].end, line.start)
            pieces.append(Piece(breaks[index - 1] if breaks else "\n", view, gap, quote))
        pieces.append(Piece(view.text[line.start : line.end], view, line, quote))
    return Excerpt(pieces)


def physical(text: str, span: Span) -> list[Span]:
    """The lines in a span, without their line ends."""
    lines, start = [], span.start
    for line in text[span.start : span.end].split("\n"):
        lines.append(Span(start, start + len(line.removesuffix("\r"))))
        start += len(line) + 1
    return lines


def decoded(
    view: View,
    span: Span,
    special: re.Pattern[str],
    meaning: Callable[[str], str] = lambda _: HOLE,
    quote: Callable[[str], str] = str,
) -> list[Piece]:
    """A span in which each match of `special`, an escape or a placeholder, stands for something else."""
    text, pieces, position = view.text, [], span.start
    for match in special.finditer(text, *span):
        pieces.append(Piece(text[position : match.start()], view, Span(position, match.start()), quote))
        pieces.append(Piece(meaning(match[0]), view, Span(*match.span()), quote))
        position = match.end()
    return [*pieces, Piece(text[position : span.end], view, Span(position, span.end), quote)]


def double_quoted(view: View, span: Span) -> Excerpt:
    """What lies between the quote marks of a string in JSON or YAML."""

    def meaning(escape: str) -> str:
        return {"n": "\n", "t": "\t"}.get(escape[1], escape[1] if escape[1] in '"\\/ ' else HOLE)

    def quote(text: str) -> str:
        return text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")

    return Excerpt(decoded(view, span, _ESCAPE, meaning, quote))
