"""Go, with its build tags."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import tree_sitter_go
from tree_sitter import Node

from pipelint.flow import ir, operations, releases
from pipelint.flow.ir import Apply, Block, Body, Expr, Stmt
from pipelint.languages import tests_in_text
from pipelint.languages.compiled import processes
from pipelint.languages.compiled.api_calls import watching
from pipelint.languages.compiled.trees import ABORTS, NO_ITEMS, NUMBERED, ROW, TreeLowering
from pipelint.languages.signatures import RUN_PASSES, SET_AA_PIPELINE
from pipelint.languages.statements import used
from pipelint.languages.syntax_trees import field, parts
from pipelint.model import Span
from pipelint.text.literals import HEX, UNICODE
from pipelint.text.templates import PERCENT
from pipelint.text.views import Document

_ESCAPES = re.compile(rf"\\(?:x{HEX}{{2}}|{UNICODE}|[0-7]{{3}}|.)")


def lower(document: Document) -> Body:
    body = watching(_Go(document, tree_sitter_go.language(), document.text), "go").lower()
    tags = re.search(r"//go:build (.*)", document.text)
    return [ir.If(tests_in_text.lower(document, Span(*tags.span(1))), body)] if tags else body


class _Go(TreeLowering):
    METHODS: ClassVar = {"RunPasses": RUN_PASSES, "SetAAPipeline": SET_AA_PIPELINE}
    BLOCKS = frozenset(["block"])
    TRANSPARENT = frozenset(["parenthesized_expression", "literal_element", "variadic_argument"])

    def _callable(self, node: Node, name: str) -> ir.Function:
        listed = parts(field(node, "parameters"))
        parameters = [
            (self.source(n), self.source(field(p, "type")))
            for p in listed
            for n in p.children_by_field_name("name")
        ]
        function = self.function(node, name, parameters, partial(self.statement, field(node, "body")))
        if listed and listed[-1].type.startswith("variadic") and parameters:
            *others, last = function.parameters
            return function._replace(parameters=[*others, last._replace(rest=True)])
        return function

    def _values(self, node: Node, count: int, given: Node | None) -> list[Expr]:
        """One for each name of `a, b = x, y`. Of several results of one call, the first is followed."""
        values = [self.expression(part) for part in parts(given)]
        if len(values) > count:
            return [Block([used(self.at(node), values[1:])], values[0])] * count
        return [*values, *[ir.opaque("it is a further result of a call", self.at(node))] * count][:count]

    def _declare(self, node: Node) -> Body:
        names = parts(field(node, "left")) or [n for n in node.children_by_field_name("name") if n.is_named]
        given, kind = field(node, "value") or field(node, "right"), self.source(field(node, "type"))
        values = self._values(node, len(names), given)
        if not given and kind in ("string", "[]string", "strings.Builder"):
            values = [self.empty(name, kind == "[]string") for name in names]
        declared = [
            self.declaration(n, v, kind, node.type[0] == "c") for n, v in zip(names, values, strict=True)
        ]
        return [statement for body in declared for statement in body]

    def _range(self, clause: Node, body: Node | None) -> Body:
        at, listed = self.at(clause), self.apply(NUMBERED, clause, field(clause, "right"))
        with self.scope():
            names = [self.declared(self.source(name), at, ROW) for name in parts(field(clause, "left"))]
            return [ir.ForEach(ir.Unpack(names, at), listed, self.statement(body), at)]

    def own_statement(self, node: Node) -> Body | None:
        left = parts(field(node, "left"))
        match node.type:
            case "function_declaration" | "method_declaration":
                return self.definition(node, self._callable(node, self.source(field(node, "name"))))
            case "const_spec" | "var_spec" | "short_var_declaration":
                return self._declare(node)
            case "assignment_statement":
                values = self._values(node, len(left), field(node, "right"))
                return [
                    self.assignment(to, self.sign(node), value)
                    for to, value in zip(left, values, strict=True)
                ]
            case "inc_statement" | "dec_statement":
                return [self.spoil(parts(node)[0])]
            case "return_statement":
                return [ir.Return(self._values(node, 1, next(iter(parts(node)), None))[0])]
            case "for_statement":
                clause = next((part for part in parts(node) if part.type == "range_clause"), None)
                return self._range(clause, field(node, "body")) if clause else self.loop(node)
            case "expression_switch_statement" | "type_switch_statement" | "select_statement":
                return self._switch(node)
            case "import_declaration" | "type_declaration":
                return []
        return None

    def _switch(self, node: Node) -> Body:
        cases = []
        for case in (part for part in parts(node) if part.type.endswith("_case")):
            test = field(case, "value") or field(case, "type") or field(case, "communication")
            values = parts(test) if case.type == "expression_case" else [test] if test else []
            cases.append((values, [part for part in parts(case) if part != test]))
        with self.scope():
            first: Sequence[Stmt] = self.statement(field(node, "initializer"))
            return [*first, *self.switch(node, field(node, "value"), cases)]

    def own_expression(self, node: Node) -> Expr | None:
        children = parts(node)
        match node.type:
            case "interpreted_string_literal":
                return self.string(node, _ESCAPES)
            case "raw_string_literal":
                return self.string(node, None, "`", "`")
            case "func_literal":
                return self.closure(node, self._callable(node, "closure"))
            case "composite_literal" | "literal_value":
                elements = parts(field(node, "body") or node)
                if children and children[0].type == "map_type" and all(len(parts(e)) == 2 for e in elements):
                    return self.table(node, elements)
                if node.type == "literal_value" and any(e.type == "keyed_element" for e in elements):
                    return self.record(node, elements)
                kind = children[0].type if node.type == "composite_literal" else "literal_value"
                is_list = kind.endswith(("slice_type", "array_type", "literal_value"))
                return self.listed(node, elements, kind == "slice_type") if is_list else None
            case "selector_expression" if (
                len(children) == 2 and self.type_of(self.source(children[0])) is None
            ):
                name, at = self.source(children[1]), self.at(node)
                if releases.names_version(self.source(node)):
                    return tests_in_text.flag(self.source(node), at)
                if children[0].type == "identifier":  # another package
                    return ir.Import((), name, at)
            case "unary_expression" if (
                children and self.source(node)[0] == "&" and children[0].type == "identifier"
            ):
                return self.effect(node, self.spoil(children[0]))
        return None

    def own_call(
        self, call: Node, name: str, receiver: Node | None, arguments: Sequence[Node]
    ) -> Expr | None:
        if receiver and self.type_of(self.source(receiver)) == "strings.Builder":
            if name == "String":
                return self.expression(receiver)
            sign, text = "+=" if name == "WriteString" else "", next(iter(arguments), None)
            return self.effect(call, self.assignment(receiver, sign, self.expression(text)))
        match spelled := self.source(field(call, "function")), arguments:
            case "C.CString" | "string" | "unsafe.Pointer", [text]:
                return self.expression(text)
            case "strings.Join", [names, separator]:
                return self.apply(operations.JOIN, call, separator, names)
            case "fmt.Sprintf", [_, *_]:
                return self.apply(operations.formatting(PERCENT), call, *arguments)
            case "make", [kind, length, *_] if self.source(kind) == "[]string" and self.source(length) == "0":
                return NO_ITEMS
            case "append", [first, *added]:
                spread = [n for n, item in enumerate(added) if item.type == "variadic_argument"]
                listed = self.apply(operations.listing(self.display(arguments), spread, 1), call, *added)
                return Apply(operations.EXTEND, [self.expression(first), listed], self.at(call))
            case "panic" | "log.Fatal" | "log.Fatalf", _:
                return ABORTS
            case _, [] if releases.names_version(spelled):
                return tests_in_text.flag(spelled, self.at(call))
        return processes.in_go(self, call, spelled, arguments)
