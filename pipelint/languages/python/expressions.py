"""Python's expressions, and what its imports make of a name."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from tree_sitter import Node

from pipelint.flow import conditions, ir, operations
from pipelint.flow.ir import Apply, Expr, Literal, Name, Operation, Stmt, Target
from pipelint.flow.values import Items, Table, Test, Value, as_items, as_text, element
from pipelint.languages.pass_api import Around
from pipelint.languages.python import command_line
from pipelint.languages.python.names import Names
from pipelint.languages.python.nodes import bare, child, is_starred, of_type, starred
from pipelint.languages.python.tree import Call, Tree
from pipelint.languages.syntax_trees import field, parts, span_of
from pipelint.model import Shape, Span, Unknown
from pipelint.text import literals
from pipelint.text.literals import HEX, RAW, UNICODE, doubling, escaping, refusing
from pipelint.text.rows import Display
from pipelint.text.templates import PERCENT
from pipelint.text.views import Document, Quote

_BYTE_ESCAPES = rf"""x{HEX}{{2}}|[0-7]{{1,3}}|\r?\n|[\\'"abfnrtv]"""
_OPENER = re.compile(r"""(?i)(?P<prefix>u?|[bft]r?|r[bft]?)(?P<quote>"{3}|'{3}|"|')""")
_CONSTANTS = {"true": ir.TRUE, "false": ir.FALSE, "none": ir.NOTHING}
_SIGNS = {"is": "==", "is not": "!="}
_UNPACKED = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list")
_NO_VALUES = ("string_start", "string_content", "string_end", "type_conversion")
_FINDS = re.compile(r"(?i)which|find|locate")


def _percent(template: Value, operand: Value) -> Value:
    if isinstance(operand, Table):
        return operations.formatting(PERCENT, ["**"]).function(template, operand)
    if "%" not in as_text(template).text:
        return operations.UNKNOWN
    values = map(element, as_items(operand)) if isinstance(operand, Items) else [operand]
    return operations.formatting(PERCENT).function(template, *values)


def _operator(node: Node) -> str:
    operator = field(node, "operator")
    return operator.type if operator else ""


class Expressions:
    def __init__(
        self, document: Document, tree: Tree, names: Names, lower_call: Callable[[Expressions, Call], Expr]
    ) -> None:
        self.document, self.tree, self.names, self._lower_call = document, tree, names, lower_call
        self.launches = 0  # how many calls that start a program it has lowered
        self.yields = False
        self.current: Node | None = None  # the statement that is being lowered, without its wrapper
        self.around = Around(document.locate(Span(0, len(document.text))))
        self._interpolating = False

    def at(self, node: Node) -> Span:
        return self.document.locate(self.tree.span(node))

    def item(self, node: Node) -> Span:
        """An item of a list or an argument, with its star and its brackets."""
        if node.type == "generator_expression" and node.parent and node.parent.type == "call":
            return Span(node.start_byte + 1, node.end_byte - 1)  # the brackets are those of the call
        return span_of(node)

    def display(self, elements: Sequence[Node]) -> Display:
        return Display(self.document, [self.item(element) for element in elements])

    def apply(self, operation: Operation, node: Node, *operands: Node) -> Expr:
        return Apply(operation, [self.lower(operand) for operand in operands], self.at(node))

    def unknown(self, node: Node) -> ir.Opaque:
        """With all the expressions in it as its uses."""
        uses = [self.lower(part) for part in parts(node) if part.type not in _NO_VALUES]
        return ir.opaque("this expression is not followed", self.at(node), uses)

    def target(self, node: Node) -> Target:
        node = bare(node)
        if node.type == "identifier":
            return Name(self.tree.source(node), self.at(node))
        if node.type == "attribute":
            return self._member(node)
        if node.type in _UNPACKED:
            before_star = takewhile(lambda item: not is_starred(item), parts(node))
            return ir.Unpack([self.target(item) for item in before_star], self.at(node))
        return self.unknown(node)

    def parameters(self, node: Node) -> list[ir.Parameter]:
        """Of a function or a lambda."""
        found = []
        for parameter in parts(field(node, "parameters")):
            name = parts(parameter)[0] if parameter.type.endswith("_parameter") else parameter
            if name.type in ("identifier", "list_splat_pattern"):
                default = field(parameter, "value")
                value = self.lower(default) if default else None
                found.append(ir.Parameter(self.tree.source(name), value, rest=is_starred(name)))
        return found

    def key(self, subscript: Node) -> Expr:
        keys = subscript.children_by_field_name("subscript")
        if len(keys) == 1:
            return self.lower(keys[0])
        return ir.opaque("this expression is not followed", self.at(keys[0]), list(map(self.lower, keys)))

    def lower(self, node: Node) -> Expr:
        node = bare(node)
        match node.type:
            case "identifier":
                name, at = self.tree.source(node), self.at(node)
                return Name(name, at, ir.Import(self.names.stars, name, at) if self.names.stars else None)
            case "true" | "false" | "none":
                return _CONSTANTS[node.type]
            case "string":
                return self._string(node)
            case "concatenated_string":
                spans = [span_of(string) for string in parts(node)]
                return self.apply(operations.adjacent(self.document, spans), node, *parts(node))
            case "integer" | "float":
                return Literal(operations.constant(self.tree.source(node), self.at(node)))
            case "attribute":
                return self._attribute(node)
            case "call":
                return self._lower_call(self, Call(self.tree, node))
            case "list" | "tuple" | "set" | "expression_list":
                return self._list(node)
            case "dictionary" if all(entry.type == "pair" for entry in parts(node)):
                return self.apply(operations.table(), node, *(part for e in parts(node) for part in parts(e)))
            case "list_comprehension" | "generator_expression" | "set_comprehension":
                return self._comprehension(node)
            case "conditional_expression":
                then, test, otherwise = parts(node)
                # The parser takes `x := a if b else c` for `(x := a) if b else c`.
                is_named = then.type == "named_expression"
                value = child(then, "value") if is_named else then
                choice = ir.Choice(self.lower(test), self.lower(value), self.lower(otherwise))
                return self._named(then, choice) if is_named else choice
            case "named_expression":
                return self._named(node, self.lower(child(node, "value")))
            case "await":
                return self.lower(parts(node)[0])
            case "yield":
                self.yields = True
            case "lambda":
                returned = [ir.Return(self.lower(child(node, "body")))]
                code = self.tree.code(node)
                return ir.Function("lambda", self.parameters(node), lambda: returned, self.at(node), code)
            case "subscript":
                return self._subscript(node)
        return self._operation(node)

    def _named(self, node: Node, value: Expr) -> Expr:
        name = child(node, "name")
        return ir.Block([ir.Assign(self.target(name), value)], self.lower(name))

    def _attribute(self, node: Node) -> Expr:
        name, at = self.tree.last_name(node), self.at(node)
        if name == "argv" and self.names.qualified(node) == "sys.argv":
            return self._command_line(at)
        if self.names.packages and (package := self.tree.dotted(node)) in self.names.packages:
            return ir.Import([package.replace(".", "/")], "", at)
        return self._member(node)

    def _member(self, attribute: Node) -> Name | ir.Attribute:
        name, owner, at = self.tree.last_name(attribute), child(attribute, "object"), self.at(attribute)
        if name in self.names.options and command_line.HOLDER.fullmatch(self.tree.code(owner)):
            return Name(command_line.FORM.format(name), at)
        return ir.Attribute(self.lower(owner), name, at)

    def _subscript(self, node: Node) -> Expr:
        owner, key, *others = parts(node)
        if key.type == "slice" and not others:
            bounds: list[Node | None] = [None, None, None]
            position = 0
            for part in key.children:
                if part.type == ":":
                    position += 1
                else:
                    bounds[position] = part
            if bounds.pop() is None:
                ends = [self.lower(end) if end else ir.NOTHING for end in bounds]
                return Apply(operations.SLICE, [self.lower(owner), *ends], self.at(node))
        return Apply(operations.INDEX, [self.lower(owner), self.key(node)], self.at(node))

    def _command_line(self, at: Span) -> Expr:
        given = Unknown("it comes from the script's arguments", at, (), Shape.WORDS, "caller", "argv")
        words: list[Expr] = [ir.opaque("it is a path", at), Name(ir.ARGUMENTS, at, ir.Opaque(given))]
        return Apply(operations.listing(None, [1]), words, at)

    def _operation(self, node: Node) -> Expr:
        match node.type, _operator(node), parts(node):
            case "binary_operator", "+", _:
                terms, left = [], node
                while left.type == "binary_operator" and _operator(left) == "+":
                    terms.append(child(left, "right"))
                    left = bare(child(left, "left"))
                return self.apply(operations.ADD, node, left, *reversed(terms))
            case "binary_operator", "/", [left, right]:
                return self.apply(operations.PATH, node, left, right)
            case "binary_operator", "%", [left, right]:
                return self.apply(Operation(_percent), node, left, right)
            case "boolean_operator", "or", [left, right]:
                function, first = field(bare(left), "function"), self.lower(left)
                if function and _FINDS.search(self.tree.last_name(function)):
                    return ir.Choice(
                        Literal(Test(conditions.Exists(self.at(left)))), first, self.lower(right)
                    )
                return ir.Choice(first, None, self.lower(right))
            case "boolean_operator", "and", [left, right]:
                return ir.Choice(self.lower(left), self.lower(right), None)
            case "not_operator", _, [operand]:
                return ir.negated(self.lower(operand))
            case "unary_operator", "-", [operand] if operand.type == "integer":
                return Literal(operations.constant(f"-{self.tree.source(operand)}", self.at(node)))
            case "comparison_operator", _, operands:
                signs = [sign.type for sign in node.children_by_field_name("operators")]
                found, *others = map(self._compared, operands, signs, operands[1:])
                for test in others:
                    found = ir.Choice(found, test, None)
                return found
        return self.unknown(node)

    def _compared(self, left: Node, sign: str, right: Node) -> Expr:
        sign = _SIGNS.get(sign, sign)
        if sign in ("in", "not in"):
            test = self.apply(conditions.CONTAINS, left, left, right)
        elif bare(right).type == "none":
            test = self.apply(conditions.IS_NONE, left, left)
        else:
            return self.apply(conditions.comparison(sign), left, left, right)
        return ir.negated(test) if sign in ("!=", "not in") else test

    def _literal(self, prefix: str, mark: str, part: Span) -> Expr:
        raw = "r" in prefix
        quote: Quote = refusing(mark + "\\\n") if raw else escaping(mark)
        if self._interpolating:
            quote = refusing("'\"\\\n#")  # before 3.12, an f-string's expression can hold none of these
        wide = "" if "b" in prefix else rf"|{UNICODE}|N\{{[^{{}}]*\}}"
        escapes = RAW.pattern if raw else rf"\\(?:{_BYTE_ESCAPES}{wide})?|{RAW.pattern}"
        if "f" in prefix:
            escapes, quote = escapes + r"|\{\{|\}\}", doubling("{}", quote)
        return Literal(literals.Literal(self.document, part, re.compile(escapes), quote))

    def _string(self, string: Node) -> Expr:
        opener = _OPENER.match(self.document.text, string.start_byte)
        if not opener:  # the parser takes any mix of the letters for a prefix
            raise self.tree.refusal(string.start_byte)
        prefix, mark = opener["prefix"].lower(), opener["quote"][0]
        if "t" in prefix:
            return self.unknown(string)
        position, end = opener.end(), string.end_byte - len(opener["quote"])
        pieces = []
        for interpolation in of_type(string, "interpolation"):
            pieces.append(self._literal(prefix, mark, Span(position, interpolation.start_byte)))
            outer, self._interpolating = self._interpolating, True
            pieces.append(self._interpolated(interpolation))
            self._interpolating, position = outer, interpolation.end_byte
        last = self._literal(prefix, mark, Span(position, end))
        return Apply(operations.CONCATENATE, [*pieces, last], self.at(string)) if "f" in prefix else last

    def _interpolated(self, interpolation: Node) -> Expr:
        value = child(interpolation, "expression")
        if value.type == "named_expression":  # in `{x:=9}`, the parser takes the format for a value
            return ir.opaque("this expression is not followed", self.at(value), [self.lower(parts(value)[0])])
        is_plain = [self.tree.source(part) for part in interpolation.children[2:-1]] in ([], ["!s"])
        return self.lower(value) if is_plain else self.unknown(interpolation)

    def _list(self, node: Node) -> Expr:
        elements = parts(node)
        row = self.display(elements)._replace(is_tuple=node.type == "tuple")
        if self.current and node == self._added_by(self.current):
            row = row._replace(statement=self.tree.span(self.current))
        listing = operations.listing(None if node.type == "expression_list" else row, starred(elements))
        return self.apply(listing, node, *elements)

    def _added_by(self, statement: Node) -> Node | None:
        """The `items` of `x += items` and of `x.extend(items)`."""
        if statement.type == "augmented_assignment":
            return bare(child(statement, "right"))
        if statement.type == "call" and self.tree.names(child(statement, "function"))[1:][-1:] == ["extend"]:
            listed = child(statement, "arguments")
            return bare(listed.named_children[0]) if listed.named_child_count == 1 else None
        return None

    def _comprehension(self, node: Node) -> Expr:
        """One whose element calls a function of its own may run commands, so it is a loop."""
        (element, *clauses), at = parts(node), self.at(node)
        launches, made = self.launches, self.lower(element)
        may_launch = self.launches > launches or (isinstance(made, ir.Call) and not made.builtin)
        if [clause.type for clause in clauses[1:]] in ([], ["if_clause"]) and not may_launch:
            test = self.lower(parts(clauses[1])[0]) if clauses[1:] else None
            return ir.Each(*self.iteration(clauses[0]), made, test, at)
        result = Name("#result", at)
        added = Apply(operations.listing(None), [made], at)
        body: list[Stmt] = [ir.Append(result, operations.EXTEND, [added])]
        for clause in reversed(clauses):
            if clause.type == "if_clause":
                body = [ir.If(self.lower(parts(clause)[0]), body)]
            else:
                body = [ir.ForEach(*self.iteration(clause), body, at)]
        return ir.Block([ir.Assign(result, Literal(Items(()))), *body], result, isolated=True)

    def iteration(self, loop: Node) -> tuple[Target, Expr]:
        if len(loop.children_by_field_name("right")) > 1:  # only Python 2 has `[x for x in a, b]`
            raise self.tree.refusal(loop.start_byte)
        return self.target(child(loop, "left")), self.lower(child(loop, "right"))
