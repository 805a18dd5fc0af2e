"""From the parse of either LLVM grammar to elements with spans, and syntax errors in the user's words."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from pipelint.llvm.plain_syntax import well_formed
from pipelint.model import HOLE, Span
from pipelint.pipeline.grammar import beyond_limits, first_fault, load
from pipelint.pipeline.tree import MAX_MALFORMED, Element, Malformed, Parsed

if TYPE_CHECKING:
    from parsimonious.nodes import Node

Syntax = Literal["legacy", "element"]

UNCLOSED = "this `(` is never closed"
_FALSE_SEPARATOR = re.compile(r"[\s;]+")
_PARAMETERS = re.compile(r"<[^,()]*")
# A missing name, a false separator, an open `<` or a missing comma.
_FAULTS = r"^[,()]|[,(](?=[,()]|\Z)|[\s;<]|\)(?=[^,)])"


@lru_cache(maxsize=4096)
def parse(text: str, syntax: Syntax = "element") -> Parsed:
    if refusal := beyond_limits(text) or _first_fault(text, syntax):
        return Parsed((), (refusal,))
    # The two grammars differ only in how they nest.
    if (syntax == "element" or "(" not in text) and (elements := well_formed(text)):
        return Parsed(elements)
    return _by_grammar(text, syntax)


def _by_grammar(text: str, syntax: Syntax) -> Parsed:
    normalizer = _Normalizer(text)
    elements = normalizer.pipeline(load(syntax).parse(text))
    if normalizer.unbalanced and HOLE in text:  # the unknown part may hold what is missing
        return Parsed((Element(text, Span(0, len(text)), len(text)),))
    return Parsed(tuple(elements), tuple(sorted(normalizer.errors, key=lambda error: error.span)))


def _first_fault(text: str, syntax: Syntax) -> Malformed | None:
    def blanked(match: re.Match[str]) -> str:
        end = match[0].rfind(">") + 1
        return "_" * end + match[0][end:]

    if len(text) <= MAX_MALFORMED or HOLE in text:
        return None
    text = _PARAMETERS.sub(blanked, text)
    if syntax == "legacy":  # it steps over whatever follows a `)`, and forgives an adaptor that is left open
        return first_fault(text, r",(?=[,)]|\Z)|(?<!\))[\s;]", balanced=False)
    return first_fault(text, _FAULTS)


class _Normalizer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.errors: list[Malformed] = []
        self.unbalanced = False
        self.swallowed = 0  # `(` that the old parser took as a part of a name

    def error(self, start: int, end: int, message: str, help: str, repair: str | None = None) -> None:
        self.errors.append(Malformed(Span(start, end), message, help, repair))

    def pipeline(self, node: Node) -> list[Element]:
        first, trailers = node.children
        elements = self.sequence(first)
        for stray, rest in trailers.children:
            self.unbalanced = True
            if self.swallowed:
                self.swallowed -= 1
            else:
                self.error(stray.start, stray.end, "this `)` closes nothing", "remove it, or add its `(`")
            for _, more in rest.children:
                elements += self.sequence(more)
        return elements

    def sequence(self, node: Node) -> list[Element]:
        first, more = node.children
        elements = self.element(first)
        for separator, following in more.children:
            if separator.start == separator.end and self.text[separator.start] != "(":
                self.missing_comma(following)
            elements += self.element(following)
        return self.rejoined(elements)

    def missing_comma(self, node: Node) -> None:
        self.unbalanced = True
        written = node.children[0].text
        if written.strip() and not _FALSE_SEPARATOR.match(written):
            help = "put a comma after the `)`"
            self.error(node.start - 1, node.start, "a comma is missing after this `)`", help, "),")

    def element(self, node: Node) -> list[Element]:
        name, *groups = node.children
        if name.expr_name == "adaptor":
            name, *groups = name.children
        elif groups:
            groups = list(groups[0].children)
        elements = self.names(name.start, name.end, bool(groups))
        for _, inside, close in groups:
            if not close.children:
                self.unbalanced = True
                self.error(
                    name.end, name.end + 1, UNCLOSED, "add a `)` after the last pass that belongs in it"
                )
            inner = tuple(self.sequence(inside))
            if not elements:
                return list(inner)
            elements[-1] = elements[-1]._replace(inner=inner, end=node.end)
        return elements

    def names(self, start: int, end: int, has_group: bool) -> list[Element]:
        """The one name between two delimiters, or those that spaces and semicolons have run together."""
        name = self.text[start:end]
        if not name:
            self.missing_name(start, has_group)
            return []
        if "(" in name:
            self.swallowed += name.count("(")
            head = name.partition("(")[0]
            help = "this release nests only with `module(`, `cgscc(`, `function(` and `loop(`"
            self.error(start, start + len(head) + 1, f"`{head}(` does not open a nested pipeline", help)
            return []
        opened = name.find("<") if "<" in name else len(name)
        closed = name.rfind(">") if ">" in name else len(name.rstrip())
        elements, position = [], start
        for match in _FALSE_SEPARATOR.finditer(name):
            if not opened < match.start() < closed:
                self.false_separator(start + match.start(), start + match.end())
                elements.append((position, start + match.start()))
                position = start + match.end()
        elements.append((position, end))
        return [Element(self.text[a:b], Span(a, b), b) for a, b in elements if a < b]

    def false_separator(self, start: int, end: int) -> None:
        before, after = self.text[start - 1 : start], self.text[end : end + 1]
        between = before not in ("", ",", "(") and after not in ("", ",", "(", ")")
        if ";" in self.text[start:end]:
            message, help = (
                "`;` separates parameters, not passes",
                "write a comma" if between else "remove it",
            )
        elif between:
            message, help = "passes are separated by commas, not by spaces", "write a comma, with no space"
        else:
            message, help = (
                "a space is not allowed here: opt takes it as a part of the name",
                "remove the space",
            )
        self.error(start, end, message, help, "," if between else "")

    def missing_name(self, at: int, has_group: bool) -> None:
        before, after = self.text[at - 1 : at], self.text[at : at + 1]
        if has_group:
            self.error(at, at + 1, "this `(` follows no adaptor", "name one before it, as in `function(`")
        elif before == ",":
            self.error(at - 1, at, "no pass follows this comma", "remove the comma", "")
        elif after == ",":
            self.error(at, at + 1, "no pass comes before this comma", "remove the comma", "")
        elif after == ")" and before == "(":
            self.error(at - 1, at + 1, "an adaptor cannot be empty", "put a pass in it, or remove it")
        elif before not in ("", "(") or self.text.endswith(")(", 0, at):  # the old parser stepped over it
            self.error(at - 1, at, "no pass follows this character", "remove it", "")

    def rejoined(self, elements: list[Element]) -> list[Element]:
        """opt cuts at a comma even between `<` and `>`. Say so, rather than call both halves unknown."""
        whole: list[Element] = []
        halves: list[Element] = []
        for element in elements:
            if halves and "<" not in element.name:
                halves.append(element)
                if element.name.endswith(">"):
                    whole.append(self.joined(halves))
                    halves = []
                continue
            whole += self.unclosed(halves)
            opens = element.name.count("<") > element.name.count(">") and not element.name.endswith(">")
            halves = [element] if opens else []
            whole += [] if opens else [element]
        return whole + self.unclosed(halves)

    def joined(self, halves: list[Element]) -> Element:
        for half in halves[:-1]:
            if self.text[half.end : half.end + 1] == "," and not any(
                HOLE in h.name for h in (half, halves[0])
            ):
                message = "parameters are separated by `;`: a comma ends the pass"
                self.error(half.end, half.end + 1, message, "write `;`", ";")
        span = Span(halves[0].span.start, halves[-1].span.end)
        return halves[-1]._replace(name=self.text[span.start : span.end].replace(",", ";"), span=span)

    def unclosed(self, halves: list[Element]) -> list[Element]:
        if not halves or HOLE in halves[0].name:
            return halves
        at = halves[0].span.start + halves[0].name.rfind("<")
        self.error(at, at + 1, "this `<` is never closed", "add a `>` after the parameters")
        return [halves[0]._replace(name=halves[0].name + ">"), *halves[1:]]
