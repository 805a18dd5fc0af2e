"""What the lowerings of C++, Rust and Go have in common: their grammars differ mostly in their names."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import count
from typing import ClassVar

from tree_sitter import Language, Node, Parser

from pipelint.flow import conditions, ir, operations, releases
from pipelint.flow.ir import Apply, Block, Body, Expr, Literal, Name, Operation, Stmt, Target, Where
from pipelint.languages.signatures import C_API, PRINTS, USES_LLVM, Signature, pipeline_call
from pipelint.model import Context, Level, Span, Unknown
from pipelint.text import literals
from pipelint.text.rows import Display, Push
from pipelint.text.views import Document, hole
from pipelint.text.writer import Argument, Seat

_LAST_NAME = re.compile(r"(\w+)\s*(?:(?:::)?<.*>)?\s*$", re.DOTALL)
_CONSTANTS = {
    "true": ir.TRUE,
    "false": ir.FALSE,
    "nil": ir.NOTHING,
    "nullptr": ir.NOTHING,
    "NULL": ir.NOTHING,
}
_MEMBERS = ("field_expression", "selector_expression")


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


class TreeLowering(ABC):
    METHODS: ClassVar[Mapping[str, Signature]]
    BLOCKS: ClassVar[frozenset[str]]
    TRANSPARENT: ClassVar[frozenset[str]]  # the value is that of the last part

    def __init__(self, document: Document, grammar: object, code: str) -> None:
        """`code` is the document with what would mislead the parser written over, character for character."""
        self.document = document
        # One byte a character, so that the parser's offsets are ours. Values are read from the document.
        self._code = re.sub(r"[^\x01-\x7f]", "_", code.replace("\ufeff", " "))
        self.root = Parser(Language(grammar)).parse(self._code.encode()).root_node
        self.context = Context()
        self._uses_llvm = USES_LLVM.search(document.text) is not None
        self._locals: dict[
            str, tuple[str, str]
        ] = {}  # each with its name in the intermediate form, and its type
        self._numbers = count()
        self._functions: set[str] = set()
        self.in_function = False

    @abstractmethod
    def own_statement(self, node: Node) -> Body | None: ...

    @abstractmethod
    def own_expression(self, node: Node) -> Expr | None: ...

    @abstractmethod
    def own_call(
        self, call: Node, name: str, receiver: Node | None, arguments: Sequence[Node]
    ) -> Expr | None: ...

    def level(self, receiver: Node | None, arguments: Sequence[Node], signature: Signature) -> Level | None:
        return signature.level

    def governed(self, node: Node, body: Body) -> Body:
        """A statement under the conditions that are written outside the language's own."""
        return body

    def lower(self) -> Body:
        return self.statements(parts(self.root))

    def span(self, node: Node) -> Span:
        return Span(node.start_byte, node.end_byte)

    def at(self, node: Node) -> Span:
        return self.document.locate(self.span(node))

    def source(self, node: Node | None) -> str:
        return self.document.text[node.start_byte : node.end_byte] if node else ""

    def apply(self, operation: Operation, node: Node, *operands: Node | None) -> Expr:
        return Apply(operation, [self.expression(operand) for operand in operands], self.at(node))

    def display(self, elements: Sequence[Node]) -> Display:
        return Display(self.document, [self.span(element) for element in elements])

    def listed(self, node: Node, elements: Sequence[Node], resizable: bool = True) -> Expr:
        return self.apply(operations.listing(self.display(elements) if resizable else None), node, *elements)

    def string(
        self, node: Node, escapes: re.Pattern[str] | None, opener: str = '"', closer: str = '"'
    ) -> Expr | None:
        """With no escapes, it is a raw one."""
        source = self.source(node)
        if node.has_error or opener not in source or closer not in source[source.index(opener) + 1 :]:
            return None
        body = Span(node.start_byte + source.index(opener) + 1, node.start_byte + source.rindex(closer))
        quote = literals.escaping('"') if escapes else literals.refusing("`" if opener == "`" else '"')
        return Literal(literals.Literal(self.document, body, escapes or literals.RAW, quote))

    @contextmanager
    def scope(self) -> Iterator[None]:
        outer, self._locals = self._locals, dict(self._locals)
        yield
        self._locals = outer

    def declared(self, name: str, at: Span, kind: str = "") -> Name:
        """A local variable gets a name of its own, since blocks are no scopes of the intermediate form."""
        if self.in_function:
            self._locals[name] = f"{name}#{next(self._numbers)}", kind
        return self.named(name, at)

    def named(self, name: str, at: Span) -> Name:
        return (
            Name(self._locals[name][0], at)
            if name in self._locals
            else Name(name, at, ir.Import((), name, at))
        )

    def type_of(self, name: str) -> str | None:
        return self._locals[name][1] if name in self._locals else None

    def declaration(self, name: Node, value: Expr, kind: str = "", constant: bool = True) -> Body:
        target = self.declared(self.source(name), self.at(name), kind)
        if self.in_function:
            return [ir.Assign(target, value)]
        if constant:  # it may name one that is declared further down
            return [ir.Assign(target, value if isinstance(value, Literal) else ir.Late(value, ""))]
        writes = re.findall(
            rf"\b{re.escape(target.name)}\s*(\+=|=(?!=)|\.(?:append|push|emplace|insert))", self._code
        )[1:]
        changed = [operations.changed_elsewhere(target, appends="=" not in writes)] if writes else []
        return [ir.Assign(target, value), *changed]

    def function(
        self, node: Node, name: str, parameters: Sequence[tuple[str, str]], body: Callable[[], Body]
    ) -> ir.Function:
        """`parameters` are names with their types."""
        at, outer, self.in_function = self.at(node), self.in_function, True
        with self.scope():
            listed = [ir.Parameter(self.declared(parameter, at, kind).name) for parameter, kind in parameters]
            visible = self._locals
        self.in_function = outer

        @cache
        def lowered() -> Body:
            before = self._locals, self.in_function
            self._locals, self.in_function = visible, True
            try:
                return body()
            finally:
                self._locals, self.in_function = before

        return ir.Function(name, listed, lowered, at, self.source(node))

    def definition(self, function: ir.Function) -> Body:
        """Of overloads, and of methods of one name, it is not known which a call means."""
        name = Name(function.name, function.span)
        if function.name in self._functions:
            return [
                ir.Do(function),
                ir.Assign(name, ir.opaque("several functions have this name", function.span)),
            ]
        self._functions.add(function.name)
        return [ir.Assign(name, function)]

    def statements(self, nodes: Sequence[Node]) -> list[Stmt]:
        return [statement for node in nodes for statement in self.governed(node, self.statement(node))]

    def statement(self, node: Node | None) -> Body:
        if node is None:
            return []
        if (own := self.own_statement(node)) is not None:
            return own
        if node.type in self.BLOCKS:
            with self.scope():
                return self.statements(parts(node))
        if node.type == "if_statement":
            with self.scope():
                first = self.statement(field(node, "initializer"))
                test = self.expression(field(node, "condition"))
                return [
                    *first,
                    ir.If(
                        test,
                        self.statement(field(node, "consequence")),
                        self.statement(field(node, "alternative")),
                    ),
                ]
        if node.type.startswith(("return_", "break_", "continue_")):
            leave = {"b": ir.Leave.BREAK, "c": ir.Leave.CONTINUE}.get(node.type[0])
            return [leave or ir.Return(self.expression(parts(node)[0]) if parts(node) else None)]
        if node.type.endswith(("_expression", "_invocation", "identifier", "_literal")):
            return [ir.Do(self.expression(node))]
        return self.statements(parts(node))

    def loop(self, node: Node, variable: Node | None, items: Node | None, body: Node | None) -> Body:
        """With no list to go over, the other parts of its head run once."""
        with self.scope():
            if variable is None or items is None:
                head = self.statements([part for part in parts(node) if part != body])
                return [*head, ir.While(ir.TRUE, self.statement(body), self.at(node))]
            listed = self.expression(items)
            return [ir.ForEach(self.pattern(variable), listed, self.statement(body), self.at(items))]

    def pattern(self, node: Node) -> Target:
        """Declares the names in it. One that is taken apart gives each an unknown value."""
        names = re.findall(
            r"\b(?!mut\b|ref\b)[a-z_]\w*\b(?!\s*(?:\(|::))" if node.type.endswith("pattern") else r"\w+",
            self.source(node),
        )
        targets = [self.declared(name, self.at(node)) for name in names]
        if len(targets) == 1 and not re.search(r"[(\[{]", self.source(node)):
            return targets[0]
        return (
            ir.Unpack(targets, self.at(node))
            if self.source(node)[:1] in "(["
            else ir.opaque("", self.at(node))
        )

    def switch(
        self, node: Node, subject: Node | None, cases: Sequence[tuple[Sequence[Node], Callable[[], Body]]]
    ) -> Body:
        """A case with no values is the default. It is a loop of one turn, so that `break` leaves it."""
        value = Name(f"#subject{next(self._numbers)}", self.at(node))
        arms, default = [], list[Stmt]()
        for values, body in cases:
            test: Expr = ir.FALSE
            for option in values:
                equal = Apply(conditions.comparison("=="), [value, self.expression(option)], value.span)
                test = ir.Choice(equal if subject else self.expression(option), None, test)
            with self.scope():
                arms += [(test, body())] if values else []
                default += [] if values else body()
        once = Apply(operations.listing(None), [ir.TRUE], value.span)
        chosen = ir.cascade(arms, default)
        return [
            ir.Assign(value, self.expression(subject)),
            ir.ForEach(Name("#turn", value.span), once, chosen, value.span),
        ]

    def assignment(self, left: Node | None, sign: str, value: Expr) -> Stmt:
        if left is None:
            return ir.Do(value)
        if left.type in ("subscript_expression", "index_expression"):
            return self.change(parts(left)[0], operations.SPOIL, [value])
        if sign != "=":
            return self.change(left, operations.ADD if sign == "+=" else operations.SPOIL, [value])
        return ir.Assign(self._target(left), value, Where.NEAREST)

    def _target(self, node: Node) -> Target:
        return (
            self.named(self.source(node), self.at(node)) if node.type == "identifier" else self.unknown(node)
        )

    def change(self, node: Node, operation: Operation, values: Sequence[Expr]) -> Stmt:
        """Values are copied in these languages, so no other variable sees it."""
        target = self._target(node)
        old = self.expression(node) if isinstance(target, Name) else ir.NOTHING
        return ir.Assign(target, Apply(operation, [old, *values], self.at(node)), Where.NEAREST)

    def pushed(self, call: Node, receiver: Node, item: Node) -> Expr:
        statement = call.parent if call.parent and call.parent.type == "expression_statement" else None
        row = statement and Push(self.document, self.span(statement), self.span(item))
        added = self.apply(operations.listing(row), call, item)
        return Block([self.change(receiver, operations.EXTEND, [added])], ir.NOTHING)

    def unknown(self, node: Node) -> ir.Opaque:
        uses = [
            self.expression(part)
            for part in parts(node)
            if part.named_child_count or part.type == "identifier"
        ]
        return ir.opaque("this expression is not followed", self.at(node), uses)

    def expression(self, node: Node | None) -> Expr:
        if node is None:
            return ir.opaque("")
        if (own := self.own_expression(node)) is not None:
            return own
        children, at = parts(node), self.at(node)
        if node.end_byte - node.start_byte < 8 and (constant := _CONSTANTS.get(self.source(node))):
            return constant
        if node.type == "identifier":
            return self.named(self.source(node), at)
        if node.type in ("number_literal", "int_literal", "integer_literal"):
            return Literal(operations.constant(self.source(node).rstrip("uUlL"), at))
        if node.type in self.TRANSPARENT and children:
            return self.expression(children[-1])
        if node.type in _MEMBERS and len(children) == 2:
            return ir.Attribute(self.expression(children[0]), self.source(children[1]), at)
        if node.type in ("subscript_expression", "index_expression") and len(children) == 2:
            key = parts(children[1])[:1] if children[1].type == "subscript_argument_list" else children[1:]
            return self.apply(operations.INDEX, node, children[0], *key or [None])
        if node.type == "unary_expression" and self.source(node).startswith("!") and children:
            return ir.negated(self.expression(children[0]))
        if node.type == "binary_expression" and not node.has_error:
            return self._binary(node)
        if node.type == "call_expression":
            return self._call(node)
        if node.type.endswith(("_statement", "_declaration")) or node.type in self.BLOCKS:
            return Block(self.statement(node), ir.opaque("", at))
        return self.unknown(node)

    def terms(self, node: Node) -> list[Node]:
        """The operands of a chain of `+`; any other expression is one."""
        found = []
        while node.type == "binary_expression" and any(child.type == "+" for child in node.children):
            node, right = parts(node)[0], parts(node)[-1]
            found.append(right)
        return [node, *reversed(found)]

    def term(self, node: Node, whole: Node) -> Expr:
        return self.expression(node)

    def _binary(self, node: Node) -> Expr:
        operator = field(node, "operator")
        sign, left, right = operator.type if operator else "", field(node, "left"), field(node, "right")
        if sign == "+":
            return Apply(operations.ADD, [self.term(term, node) for term in self.terms(node)], self.at(node))
        if sign in ("&&", "||"):
            arms = (self.expression(right), None) if sign == "&&" else (None, self.expression(right))
            return ir.Choice(self.expression(left), *arms)
        if sign in releases.COMPARISONS:
            return self.apply(conditions.comparison(sign), node, left, right)
        if sign == "<<" and re.match(
            r"[\w:]*(?:errs|outs|dbgs|cerr|cout)\b", self._code[node.start_byte : node.start_byte + 40]
        ):
            return self.printed(node, [part for part in (left, right) if part])
        return self.unknown(node)

    def printed(self, node: Node, values: Sequence[Node]) -> Expr:
        return Block(
            [ir.Print(self.expression(value), self.at(node)) for value in values],
            ir.opaque("", self.at(node)),
        )

    def _call(self, call: Node) -> Expr:
        function, arguments, at = field(call, "function"), parts(field(call, "arguments")), self.at(call)
        function = (
            field(function, "function") if function and function.type == "generic_function" else function
        )
        if function is None:
            return self.unknown(call)
        match = _LAST_NAME.search(
            self._code[max(function.start_byte, function.end_byte - 80) : function.end_byte]
        )
        name, receiver = match[1] if match else "", parts(function)[0] if function.type in _MEMBERS else None
        # MLIR's `parsePassPipeline`, which takes the text first, is no method.
        signature = C_API.get(name) or (self.METHODS.get(name) if receiver and self._uses_llvm else None)
        if signature and len(arguments) in signature.arities and not any(node.is_error for node in arguments):
            return self._pipeline(call, receiver, arguments, signature)
        if (own := self.own_call(call, name, receiver, arguments)) is not None:
            return own
        if PRINTS.search(name.rstrip("_")):
            return self.printed(call, arguments)
        lowered = [self.expression(argument) for argument in arguments]
        if receiver is None and function.type.endswith(("identifier", "template_function")):
            qualified = self.source(function).replace("::", ".")
            return ir.Call(
                self.named(qualified if releases.names_version(qualified) else name, at), lowered, at
            )
        if receiver and self.source(receiver) in ("this", "self"):
            return ir.Call(self.named(name, at), lowered, at)
        return ir.Call(self.expression(function), lowered, at)

    def _pipeline(
        self, call: Node, receiver: Node | None, arguments: Sequence[Node], signature: Signature
    ) -> Expr:
        row = Display(self.document, [self._labelled(node) for node in arguments], closed=True)
        dropped = [
            (
                Argument(hole(Unknown("", self.at(arguments[position]))), Seat(row, position)),
                arguments[position],
            )
            for position in range(signature.arities[0], len(arguments))
        ]
        context = self.context._replace(level=self.level(receiver, arguments, signature))
        text = self.expression(arguments[signature.position])
        found = pipeline_call(signature.tool, text, self.at(call), context, [word for word, _ in dropped])
        return self.with_arguments(call, [node for _, node in dropped], found)

    def with_arguments(self, call: Node, dropped: Sequence[Node], run: Expr) -> Expr:
        return run

    def _labelled(self, argument: Node) -> Span:
        """An argument with the comment that names it: `/*VerifyEachPass=*/true`."""
        ends = [argument.prev_sibling, argument.next_sibling]
        first, last = (
            node if node and re.fullmatch(r"/\* *\w+ *=? *\*/", self.source(node)) else argument
            for node in ends
        )
        return Span(first.start_byte, last.end_byte)
