"""The value of a YAML scalar, in each of its five styles."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from pipelint.model import Edit, Span, Unwritable, apply_edits
from pipelint.text.lines import decoded, double_quoted, physical, stacked
from pipelint.text.literals import doubling
from pipelint.text.views import Excerpt, View

_DOUBLED = re.compile("''")
_NOT_PLAIN = re.compile(r":(?:\s|$)|\s#|^[^\w./$-]|^-?$|^- ")


class _Plain(Excerpt):
    __slots__ = ("in_flow",)
    in_flow: bool

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        new = apply_edits(self.text, edits)
        if len(_NOT_PLAIN.findall(new)) > len(_NOT_PLAIN.findall(self.text)) or (
            self.in_flow and re.search(r"[,\[\]{}]", new)
        ):
            raise Unwritable("YAML would read the new text differently unless the whole value is quoted")
        return super().write(edits)


def _folded(view: View, span: Span, escapes: bool = False) -> Excerpt:
    """A scalar that is not a block: a line break is a blank, and an empty line a line break."""
    text, lines = view.text, physical(view.text, span)
    kept: list[Span] = []
    breaks: list[str] = []
    for index, (start, end) in enumerate(lines):
        line, last = text[start:end], index == len(lines) - 1
        if index and not last and not line.strip():
            breaks[-1] = "\n"
            continue
        start += len(line) - len(line.lstrip()) if index else 0
        end = end if last else start + len(text[start:end].rstrip())
        continued = escapes and not last and (len(line.rstrip()) - len(line.rstrip().rstrip("\\"))) % 2 == 1
        kept.append(Span(start, end - continued))
        breaks.append("" if continued else " ")
    return stacked(view, kept, breaks)


def _block(view: View, span: Span) -> Excerpt:
    text = view.text
    lines = physical(text, span)[1:] or [Span(span.end, span.end)]
    written = [text[start:end] for start, end in lines]
    indent = min((len(line) - len(line.lstrip(" ")) for line in written if line.strip()), default=0)
    lines = [Span(min(start + indent, end), end) for start, end in lines]
    folds = [text[span.start] == ">" and bool(line[indent : indent + 1].strip()) for line in written]
    return stacked(view, lines, [" " if above and below else "\n" for above, below in pairwise(folds)])


def scalar(view: View, span: Span, in_flow: bool) -> Excerpt:
    style, inside = view.text[span.start], Span(span.start + 1, span.end - 1)
    if style in "|>":
        value = _block(view, span)
    elif style == '"':
        lines = _folded(view, inside, escapes=True)
        value = double_quoted(lines, lines.whole)
    elif style == "'":
        lines = _folded(view, inside)
        value = Excerpt(decoded(lines, lines.whole, _DOUBLED, lambda _: "'", doubling("'")))
    else:
        value = _Plain(_folded(view, span).pieces)
        value.in_flow = in_flow
    return value
