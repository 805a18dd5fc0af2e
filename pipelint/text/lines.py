"""Lines that a file joins into one before a shell sees them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from pipelint.model import HOLE, Span
from pipelint.text.literals import escaping
from pipelint.text.views import Excerpt, Piece, Quote, View, interleaved

_ESCAPE = re.compile(r"\\.")


def joined(view: View, lines: Sequence[Span], quote: Quote = str, glue: str = "") -> Excerpt:
    """The text of several lines, with `glue` in the place of what lies between them.

    A line break and the blanks round it are one piece. So a word that is deleted together with the blanks
    in front of it takes its line along, and leaves no empty continuation.
    """
    text, gaps = view.text, []
    position = lines[0].start
    for line, following in pairwise(lines):
        end = max(position, line.start + len(text[line.start : line.end].rstrip(" \t")))
        start = following.end - len(text[following.start : following.end].lstrip(" \t"))
        if text.count("\n", line.end, following.start) > 1:  # the lines between them have to stay
            end, start = line.end, following.start
            gaps.append(Piece(glue, view, Span(end, start), None))
        else:
            blanks = glue or text[end : line.end] + text[following.start : start]
            gaps.append(Piece(blanks, view, Span(end, start), quote))
        position = start
    return Excerpt(interleaved(view, Span(lines[0].start, lines[-1].end), gaps, quote))


def stacked(view: View, lines: Sequence[Span], breaks: Sequence[str] = ()) -> Excerpt:
    """The text of several lines without their indentation or prompts. Between two is a newline by default."""
    gaps = (
        Piece(breaks[index] if breaks else "\n", view, Span(above.end, below.start))
        for index, (above, below) in enumerate(pairwise(lines))
    )
    return Excerpt(interleaved(view, Span(lines[0].start, lines[-1].end), gaps))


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
    quote: Quote = str,
) -> list[Piece]:
    """A span in which each match of `special`, an escape or a placeholder, stands for something else."""
    matches = special.finditer(view.text, *span)
    return interleaved(
        view, span, (Piece(meaning(m[0]), view, Span(*m.span()), quote) for m in matches), quote
    )


def double_quoted(view: View, span: Span) -> Excerpt:
    """What lies between the quote marks of a string in JSON or YAML."""

    def meaning(escape: str) -> str:
        return {"n": "\n", "t": "\t"}.get(escape[1], escape[1] if escape[1] in '"\\/ ' else HOLE)

    return Excerpt(decoded(view, span, _ESCAPE, meaning, escaping('"')))
