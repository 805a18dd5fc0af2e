"""From the nodes of `mlir.peg` to elements, with what MLIR's own parser would object to."""

from __future__ import annotations

import re

from parsimonious.nodes import Node

from pipelint.mlir.syntax import BLANKS, Manner
from pipelint.mlir.syntax.values import trimmed
from pipelint.model import Span
from pipelint.pipeline.grammar import beyond_limits, first_fault, load
from pipelint.pipeline.tree import MAX_DEPTH, Element, Malformed, Option, Parsed

_MOST_OPTIONS = 1_000
_FAULTS = r"[,(](?=,)|,(?=\)|\Z)"  # a comma with no pass on one side


def _nesting(text: str) -> str:
    """The text with a parenthesis for each bracket that the grammar recurses on, and for no other.

    A comma between braces is blanked, since it separates no passes.
    """
    braces = 0

    def mark(match: re.Match[str]) -> str:
        nonlocal braces
        if match[0] == "{":
            braces += 1
            return "("
        if match[0] == "}" and braces:
            braces -= 1
            return ")"
        return "_" if braces else match[0]

    return re.sub(r"[(){},]", mark, text)


class Normalizer:
    def __init__(self, text: str, manner: Manner, offset: int) -> None:
        self.text = text
        self.manner = manner
        self.offset = offset
        self.errors: list[Malformed] = []

    def pipeline(self) -> Parsed:
        nesting = _nesting(self.text)
        if limit := beyond_limits(nesting) or first_fault(nesting, _FAULTS):
            self._error(*limit.span, limit.message, limit.help)
            return Parsed((), tuple(self.errors))
        root = load("mlir")["pipeline"].parse(self.text)
        elements = self._list(root, 0, may_be_empty=True)
        return Parsed(elements, tuple(sorted(self.errors, key=lambda error: error.span)))

    def options(self, start: int, end: int) -> tuple[Option, ...]:
        """The options that this part of the text spells."""
        text = self.text[start:end]
        if text.count("{") > MAX_DEPTH:
            message = f"these options hold more than the {MAX_DEPTH} braces that pipelint reads"
            self._error(start, start + 1, message, "register the nested pipeline under a name")
            return ()
        if len(text.split()) > _MOST_OPTIONS:
            message = f"this pass has more than the {_MOST_OPTIONS:,} options that pipelint reads"
            self._error(start, start + 1, message, "close its options with `}`")
            return ()
        quotes = self.manner.quotes
        options = []
        for choice in load("mlir")["options" if quotes else "plain_options"].parse(text):
            if choice.children[0].expr_name == "space":
                continue
            # The parser that knows no quotes trims nothing, and does not pass over an empty key.
            first, last = start + choice.start, start + choice.end
            if quotes:
                first, last = trimmed(self.text, Span(first, last))
            key, equals, value = self.text[first:last].partition("=")
            if quotes:
                key = key.rstrip(BLANKS)
            if key or not quotes:
                options.append(Option(key, value if equals else None, self._span(first, last)))
        return tuple(options)

    def _span(self, start: int, end: int) -> Span:
        return Span(self.offset + start, self.offset + end)

    def _error(self, start: int, end: int, message: str, help: str, repair: str | None = None) -> None:
        self.errors.append(Malformed(self._span(start, end), message, help, repair))

    def _list(self, items: Node, depth: int, may_be_empty: bool) -> tuple[Element, ...]:
        elements: list[Element] = []
        comma: Node | None = None  # one that still waits for its element
        expected = True
        for choice in items:
            node = choice.children[0]
            if node.expr_name == "close":
                self._error(node.start, node.end, "this `)` closes nothing", "remove it, or add its `(`")
            elif node.expr_name == "comma":
                if expected:
                    self._error(node.start, node.end, "no pass comes before this comma", "remove it", "")
                else:
                    comma, expected = node, True
            elif not expected and self._is_blank(node):
                self._space(node.start, node.end)
            elif not self._is_blank(node):
                element = self._anchor(node, depth) if node.expr_name == "anchor" else self._pass(node)
                if not expected:
                    self._unseparated(element)
                elements.append(element)
                comma, expected = None, False
        if comma is not None:
            self._error(comma.start, comma.end, "no pass follows this comma", "remove it", "")
        elif not len(items.children) and not may_be_empty:
            self._error(items.start - 1, items.start, "this anchor holds no pass", "add one, or remove it")
        elif len(items.children) == 1 and self._is_blank(items.children[0].children[0]):
            self._error(items.start, items.end, "white space stands where a pass should", "name a pass")
        return tuple(elements)

    def _is_blank(self, node: Node) -> bool:
        return node.expr_name == "pass" and not node.text.strip(BLANKS)

    def _space(self, start: int, end: int) -> None:
        if not self.manner.spaces and start < end:
            self._error(start, end, "this release takes no white space here", "remove it", "")

    def _unseparated(self, element: Element) -> None:
        start = element.span.start - self.offset
        if element.name:
            self._error(start, start + 1, "a comma is missing before this", "add it", "," + element.name[0])
        elif element.inner is not None:
            self._error(start, start + 1, "only an anchor takes parentheses", "an anchor takes no options")

    def _anchor(self, node: Node, depth: int) -> Element:
        name, opening, items, closing = node.children
        start, end = trimmed(self.text, Span(name.start, name.end))
        outermost = self.manner.wrapped and depth == 0
        if outermost and name.start == 0:
            self._space(name.start, start)
            self._space(end, name.end)
        inner = self._list(items, depth + 1, may_be_empty=outermost or not closing.children)
        if not closing.children:
            self._error(opening.start, opening.end, "this `(` is never closed", "add its `)`")
        return Element(self.text[start:end], self._span(start, end), self.offset + node.end, inner)

    def _pass(self, node: Node) -> Element:
        node = node.children[0]
        name = node.children[0] if node.children else node
        start, end = trimmed(self.text, Span(name.start, name.end))
        text = self.text[start:end]
        if "}" in text:
            at = start + text.index("}")
            self._error(at, at + 1, "this `}` closes nothing", "remove it, or add its `{`")
        if not node.children:
            return Element(text, self._span(start, end), self.offset + end)
        opening, body, closing = node.children[1].children
        options: tuple[Option, ...] = ()
        if not closing.children:
            self._error(opening.start, opening.end, "this `{` is never closed", "add its `}`")
        elif not text:
            self._error(opening.start, opening.end, "these options follow no pass", "put them after its name")
        else:
            options = self.options(body.start, body.end)
        return Element(text, self._span(start, end), self.offset + node.end, None, options)
