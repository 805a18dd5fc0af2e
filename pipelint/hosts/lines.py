"""Lines that a file joins into one before a shell sees them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.model import Span


def joined(view: View, lines: Sequence[Span], quote: Callable[[str], str] = str, glue: str = "") -> Excerpt:
    """The text of several lines, with `glue` in the place of what lies between them.

    A line break and the blanks round it are one piece. So a word that is deleted together with the blanks
    in front of it takes its line along, and leaves no empty continuation.
    """
    text, pieces = view.text, []
    position = lines[0].start
    for line, following in zip(lines, lines[1:], strict=False):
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
