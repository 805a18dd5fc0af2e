"""The flags for rustc in Cargo's settings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from pipelint.flow import ir
from pipelint.flow.values import Items
from pipelint.model import Span
from pipelint.text.lines import double_quoted
from pipelint.text.literals import refusing
from pipelint.text.views import Excerpt, Piece, View, outline
from pipelint.text.writer import Argument, Slot

_STRING = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'"""
_TOKEN = re.compile(rf"(?P<string>{_STRING})|#.*")
_SETTING = re.compile(
    r"""^[\ufeff \t]*(?:[\w"'.-]*\.)?(?P<name>(?i:rust(?:doc)?flags))[ \t]*=[ \t]*"""
    rf"(?P<value>{_STRING}|\[(?:{_STRING}|#[^\n]*\n|[\s,])*)",
    re.MULTILINE,
)


def _strings(view: View, span: Span) -> Iterator[Argument]:
    for match in _TOKEN.finditer(view.text, *span):
        inside = Span(match.start() + 1, match.end() - 1)
        slot = Slot(view, Span(*match.span()), json.dumps, ", ")
        if match[0].startswith('"'):
            yield Argument(double_quoted(view, inside), slot, slot)
        elif match["string"]:
            yield Argument(Excerpt([Piece(match[0][1:-1], view, inside, refusing("'\n"))]), slot, slot)


def lower(view: View) -> ir.Body:
    return [
        ir.Assign(
            ir.Name(match["name"], outline(view, Span(*match.span("name")))),
            ir.Literal(Items(list(_strings(view, Span(*match.span("value")))))),
        )
        for match in _SETTING.finditer(view.text)
    ]
