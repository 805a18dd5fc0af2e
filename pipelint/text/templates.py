"""Format strings, filled in as far as their arguments are known."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from pipelint.model import HOLE, Span
from pipelint.text.literals import doubling
from pipelint.text.strings import Text
from pipelint.text.views import Excerpt, Piece, verbatim


class Style(NamedTuple):
    """`fields` has the groups `key`, and `format` for whatever keeps a string from going in as it is."""

    fields: re.Pattern[str]
    doubled: str


PERCENT = Style(
    re.compile(r"%%|%(?:\((?P<key>\w*)\))?(?:[sv]|(?P<format>[-+ #\d.*$\[\]]{0,12}[lhz]{0,2}[a-zA-Z]))"), "%"
)
BRACES = Style(re.compile(r"\{\{|\}\}|\{(?P<key>\w*)(?P<format>[^\w{}](?:[^{}]|\{\w*\})*)?\}"), "{}")


def filled(template: Excerpt, style: Style, argument: Callable[[int | str], Excerpt | None]) -> Text:
    """`argument` is asked by position or by name."""
    quote = doubling(style.doubled)
    pieces, position, positions, in_step = [], 0, count(), True
    for field in style.fields.finditer(template.text):
        span = Span(*field.span())
        pieces.append(verbatim(template, Span(position, span.start), quote))
        position = span.end
        if field[0] == field[0][0] * 2:
            pieces.append(Piece(field[0][0], template, span, quote))
            continue
        key = field["key"] or str(next(positions))
        in_step = in_step and not any(mark in (field["format"] or "") for mark in "*$[{")
        value = None
        if in_step and not field["format"]:
            value = argument(int(key) if key.isdecimal() and len(key) < 5 else key)
        pieces.append(value.piece() if value else Piece(HOLE, template, span, None))
    return Text([*pieces, verbatim(template, Span(position, len(template.text)), quote)])
