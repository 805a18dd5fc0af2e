"""Strings and variables in Go."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_go
from tree_sitter import Node

from pipelint.hosts.code.guards import VersionTests
from pipelint.hosts.code.literals import HEX, RAW, UNICODE, Literal, escaping, refusing
from pipelint.hosts.code.templates import PERCENT
from pipelint.hosts.code.trees import Role, TreeReader, field, parts
from pipelint.hosts.code.values import Items, Value
from pipelint.hosts.code.variables import Effect
from pipelint.hosts.excerpt import View
from pipelint.model import Span

_ESCAPES = re.compile(rf"\\(?:x{HEX}{{2}}|{UNICODE}|[0-7]{{3}}|.)")


class GoReader(TreeReader):
    FUNCTIONS = frozenset(["function_declaration", "method_declaration", "func_literal"])
    LOOPS = frozenset(["for_statement"])
    CONDITIONS = frozenset(["if_statement", "expression_switch_statement"])
    BRANCHES = CONDITIONS
    BLOCKS = frozenset(["expression_case", "type_case", "communication_case", "default_case"])
    SCOPES = FUNCTIONS | LOOPS | CONDITIONS | BLOCKS | {"block", "function_type", "method_elem"}

    def __init__(self, document: View) -> None:
        super().__init__(document, tree_sitter_go.language(), document.text)

    def guarded_spans(self, tests: VersionTests) -> Iterator[Span]:
        yield from super().guarded_spans(tests)
        if any(map(tests.include, re.findall(r"//(?:go:| ?\+)build (.*)", self.document.text))):
            yield self.span(self.root)

    def spread(self, element: Node) -> Node | None:
        return parts(element)[0] if element.type == "variadic_argument" else None

    def evaluate(self, node: Node) -> Value | None:
        children = parts(node)
        body = Span(node.start_byte + 1, node.end_byte - 1)
        match node.type:
            case "interpreted_string_literal" if not node.has_error:
                return Literal(self.document, body, _ESCAPES, escaping('"'))
            case "raw_string_literal" if not node.has_error:
                return Literal(self.document, body, RAW, refusing("`"))
            case "identifier":
                return self.named(self.source(node), node)
            case "parenthesized_expression" | "literal_element" if children:
                return self.read(children[0])
            case "binary_expression" if len(terms := self.terms(node)) > 1:
                return self.added(terms)
            case "composite_literal" if children[0].type == "slice_type":
                elements = parts(field(node, "body"))
                return self.listed(elements, self.display(elements))
            case "call_expression":
                return self._call(node)
        return None

    def _call(self, call: Node) -> Value | None:
        arguments = self.arguments(call)
        match self.source(parts(call)[0]), arguments:
            case "C.CString" | "string", [text]:
                return self.read(text)
            case "strings.Join", [names, separator]:
                return self.joined(separator, names)
            case "fmt.Sprintf", _:
                return self.formatted(arguments, PERCENT)
            case "append", [first, *_]:
                return Items([*self.items(first), *self._appended(arguments).items])
        return None

    def _appended(self, arguments: Sequence[Node]) -> Items:
        return self.listed(arguments[1:], self.display(arguments), 1)

    def _grows(self, name: Node, value: Node | None) -> bool:
        """Whether a value is `append(name, ...)`."""
        if value is None or value.type != "call_expression" or self.callee(value) != "append":
            return False
        return [self.source(first) for first in self.arguments(value)[:1]] == [self.source(name)]

    def role(self, name: Node, ancestors: Sequence[Node]) -> Role | None:
        parent = ancestors[0]
        if parent.type.endswith("parameter_declaration"):
            return Role(Effect.ASSIGN, parent, declares=True)
        if parent.type in ("const_spec", "var_spec"):
            value = self._paired(name, parent.children_by_field_name("name"), field(parent, "value"))
            return Role(Effect.ASSIGN, parent, self.later(value), declares=True)
        if parent.type == "unary_expression" and self.source(parent).startswith("&"):
            return Role(Effect.SPOIL, parent)
        if len(ancestors) < 3:
            return None
        if parent.type == "index_expression" and field(ancestors[2], "left") == ancestors[1]:
            return Role(Effect.SPOIL, parent) if name == parts(parent)[0] else None
        statement = ancestors[1]
        if parent.type != "expression_list" or field(statement, "left") != parent:
            return None
        if statement.type == "range_clause":
            return Role(Effect.ASSIGN, statement, declares=True)
        value = self._paired(name, parts(parent), field(statement, "right"))
        if statement.type != "assignment_statement":
            return Role(Effect.ASSIGN, statement, self.later(value), declares=True)
        if value and self._grows(name, value):
            return Role(Effect.APPEND, statement, lambda: self._appended(self.arguments(value)))
        grows = any(child.type == "+=" for child in statement.children)
        return Role(Effect.APPEND if grows else Effect.ASSIGN, statement, self.later(value))

    @staticmethod
    def _paired(name: Node, names: Sequence[Node], values: Node | None) -> Node | None:
        """The value that `a, b = x, y` gives to one of the names."""
        names = [other for other in names if other.is_named]
        return (
            parts(values)[names.index(name)] if name in names and len(names) == len(parts(values)) else None
        )
