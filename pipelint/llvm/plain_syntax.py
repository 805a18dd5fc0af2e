"""A short cut for pipelines with no syntax error, since importing Parsimonious takes longer than a check."""

from __future__ import annotations

import re

from pipelint.model import Span
from pipelint.pipeline.tree import Element

_STEP = re.compile(r"([^\s,();<]+(?:<[^,()]*>)?)(\(|\)*(?:,|\Z))")


def well_formed(text: str) -> tuple[Element, ...] | None:
    """What `element.peg` makes of the text. None where the grammar must be asked."""
    elements: list[Element] = []
    opened: list[tuple[list[Element], str, Span]] = []  # each adaptor, with the list that it stands in
    position = 0
    while match := _STEP.match(text, position):
        (name, after), span, position = match.groups(), Span(*match.span(1)), match.end()
        if after == "(":
            opened.append((elements, name, span))
            elements = []
            continue
        elements.append(Element(name, span, span.end))
        if after.count(")") > len(opened):
            break
        for end in range(span.end, span.end + after.count(")")):
            inner, (elements, name, span) = tuple(elements), opened.pop()
            elements.append(Element(name, span, end + 1, inner))
        if not after.endswith(","):
            return None if opened else tuple(elements)
    return None
