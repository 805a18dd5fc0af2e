"""What the lowerings of C++, Rust and Go have in common: their grammars differ mostly in their names."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, partial
from itertools import count
from typing import ClassVar, Protocol

from tree_sitter import Node

from pipelint.flow import conditions, ir, operations, releases
from pipelint.flow.ir import Apply, Block, Body, Expr, Literal, Name, Operation, Stmt, Target, Where
from pipelint.flow.values import Items, Table, Test, Value, as_text, known_text
from pipelint.languages.signatures import (
    C_API,
    COLLECTED,
    PRINTS,
    USES_LLVM,
    Signature,
    is_message,
    pipeline_call,
)
from pipelint.languages.statements import used
from pipelint.languages.syntax_trees import as_ascii, field, parse, parts, span_of
from pipelint.model import Context, Level, Span, Unknown
from pipelint.text import literals
from pipelint.text.rows import Display, Push
from pipelint.text.views import Document, hole, part_of
from pipelint.text.writer import Argument, Seat

_LAST_NAME = re.compile(r"(\w+)\s*(?:(?:::)?<.*>)?\s*$", re.DOTALL)
_CONSTANTS = {"true": ir.TRUE, "false": ir.FALSE} | dict.fromkeys(["nil", "nullptr", "NULL"], ir.NOTHING)
_MEMBERS = ("field_expression", "selector_expression")
_INDEXED = ("subscript_expression", "index_expression")
ROW = "row"
"""The type of the variable of a loop."""
_WRITE = re.compile(
    r"\b(\w+)\s*(\+=|=(?![=>])|<<|\.(?:append|push|emplace|insert|extend|pop|clear|Write|arg))|(?<![&\w])&(\w+)"
)
_SEPARATOR = re.compile(r"""\{?\s*(\w+)\s*(?:\+=|<<|\.\w+\()\s*["'],["']\)?;?\s*\}?""")
_COUNTED = re.compile(
    r"(\w+) ?:?= ?0; ?\1 ?< ?(?:(\w+)\.size\(\)|(?:len|std::size|ARRAY_\w+|sizeof)\((\w+)\)"
    r"(?: ?/ ?sizeof[^;+-]*)?); ?(?:\+\+\1|\1\+\+)\)?\s*$"
)
_MUST_FAIL = re.compile(r"\.(?:unwrap|expect)_err\(|\.is_err\(\)\);|;\s*assert.\(\w+\.is_err\(")
"""After the call, in a Rust test."""
_TELLING = re.compile(r"(?i)pass|pipeline|optimi[sz]")
"""A method of such a name is taken for the project's, though the type of its object is not known."""
NO_ITEMS = Literal(Items(()))
ABORTS = Block([ir.Leave.ABORT], ir.NOTHING)


def _truth(value: Value) -> Value:
    """Numbers are kept as their text, and a pointer to an empty string is true."""
    text = known_text(value)
    return conditions.truth(value) if text is None else text != "0"


def _numbered(value: Value) -> Value:
    return (operations.PAIRS if isinstance(value, Table) else operations.ENUMERATE).function(value)


def _field(name: str, structs: Sequence[Sequence[str]], row: Value) -> Value:
    if isinstance(row, Items) and not name.isdecimal():
        positions = {names.index(name) for names in structs if name in names and len(names) == len(row.items)}
        if len(positions) != 1:
            return operations.UNKNOWN
        name = str(positions.pop())
    return operations.index(row, operations.constant(name))


def _without_last(value: Value) -> Value:
    """For the comma that a loop leaves at the end."""
    text = as_text(value)
    return part_of(text, Span(0, len(text.text) - 1)) if text.text.endswith(",") else operations.UNKNOWN


NUMBERED = Operation(_numbered, ir.Effect.LISTS)
_ITEMS = Operation(lambda value: _numbered(value) if isinstance(value, Table) else value, ir.Effect.LISTS)


class PassApi(Protocol):
    """Lowers uses of the legacy pass API. `plain` is what a node is if it turns out to be something else."""

    def names(self, code: str) -> Iterator[tuple[Node, Stmt]]: ...

    def call(
        self, call: Node, name: str, receiver: Node | None, arguments: Sequence[Node], plain: Expr
    ) -> Expr: ...

    def constructed(self, node: Node, kind: str, plain: Expr) -> Expr: ...

    def declared(self, declaration: Node, name: str, shape: str, value: Node | None, plain: Expr) -> Expr: ...

    def assigned(self, node: Node, plain: Expr) -> Expr: ...


class TreeLowering(ABC):
    METHODS: ClassVar[Mapping[str, Signature]]
    BLOCKS: ClassVar[frozenset[str]]
    TRANSPARENT: ClassVar[frozenset[str]]  # the value is that of the last part

    def __init__(self, document: Document, grammar: object, code: str) -> None:
        """`code` is the document with what would mislead the parser written over, character for character."""
        self.document = document
        self._code = as_ascii(code)
        self.root = parse(grammar, self._code)
        self.context = Context()
        self._uses_llvm = USES_LLVM.search(document.text) is not None
        self.locals: dict[str, tuple[str, str]] = {}  # with its name in the intermediate form, and its type
        self._numbers = count()
        self._scope = next(self._numbers)
        self._definitions: dict[str, set[Hashable]] = {}  # with the variant of each
        self._writes_global = False
        self._mentions: dict[re.Pattern[str], bool] = {}
        self._late: dict[str, Name] = {}
        self.in_function = False
        self.api: PassApi | None = None  # only in a file that may use the legacy pass API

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

    def variant(self, node: Node) -> Hashable:
        """Tells apart the definitions of which only one is compiled. False for one that always is."""
        return None

    def lower(self) -> Body:
        body = self.statements(parts(self.root))
        body += [ir.Assign(name, name) for name in self._late.values()]
        for node, name in self.api.names(self._code) if self.api else ():
            body += self.if_compiled(node, [name])
        return body

    def if_compiled(self, node: Node, body: Body) -> Body:
        """Under all the conditions on which the compiler sees a node."""
        outer: Node | None = node
        while outer:
            body, outer = self.governed(outer, body), outer.parent
        return body

    def constant(self, name: Name, value: Expr) -> Stmt:
        """It may name one that is declared further down, so it is worked out at the end of the file."""
        if isinstance(value, Literal):
            return ir.Assign(name, value)
        self._late[name.name] = name
        return ir.Assign(name, ir.Late(value, ""))

    def at(self, node: Node) -> Span:
        return self.document.locate(span_of(node))

    def source(self, node: Node | None) -> str:
        return self.document.text[node.start_byte : node.end_byte] if node else ""

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        if pattern not in self._mentions:
            self._mentions[pattern] = pattern.search(self._code) is not None
        return self._mentions[pattern]

    def apply(self, operation: Operation, node: Node, *operands: Node | None) -> Expr:
        return Apply(operation, [self.expression(operand) for operand in operands], self.at(node))

    def display(self, elements: Sequence[Node]) -> Display:
        return Display(self.document, [span_of(element) for element in elements])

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
        outer = self.locals, self._scope
        self.locals, self._scope = dict(self.locals), next(self._numbers)
        yield
        self.locals, self._scope = outer

    def declared(self, name: str, at: Span, kind: str = "") -> Name:
        """A local variable is named after its block, since blocks are no scopes of the intermediate form."""
        if self.in_function:
            self.locals[name] = f"{name}#{self._scope}", kind
        return self.named(name, at)

    def temporary(self, node: Node) -> Name:
        return Name(f"#{next(self._numbers)}", self.at(node))

    def named(self, name: str, at: Span) -> Name:
        if name in self.locals:
            return Name(self.locals[name][0], at)
        return Name(name, at, ir.Import((), name, at))

    def type_of(self, name: str) -> str | None:
        return self.locals[name][1] if name in self.locals else None

    @cached_property
    def _writes(self) -> dict[str, list[tuple[int, str]]]:
        """Where each name seems to be changed, and with what sign."""
        found: dict[str, list[tuple[int, str]]] = {}
        for match in _WRITE.finditer(self._code):
            found.setdefault(match[1] or match[3], []).append((match.start(), match[2] or "="))
        return found

    def empty(self, name: Node, is_list: bool) -> Expr:
        """The branches that set a string are likely to cover every case, so it is not taken to stay empty."""
        writes = self._writes.get(self.source(name), [])
        following = bisect_right(writes, (name.end_byte, ""))
        if not self.in_function or any(sign == "=" for _, sign in writes[following : following + 1]):
            return ir.opaque(f"`{self.source(name)}` is not set on every way here", self.at(name))
        return NO_ITEMS if is_list else Literal(operations.EMPTY)

    def _unfinished(self, node: Node, reason: str) -> list[Stmt]:
        """For the variables that a loop or a closure changes, any number of times."""
        at, found = self.at(node), list[Stmt]()
        writes = {m[1]: m[2] for m in _WRITE.finditer(self._code, *span_of(node)) if m[1] in self.locals}
        for word, sign in writes.items():
            name = self.named(word, at)
            grown = Apply(operations.unfinished(reason, at), [name], at)
            replaced = ir.Choice(ir.opaque("", at), ir.opaque(reason, at), name)
            found.append(ir.Assign(name, replaced if sign == "=" else grown, Where.NEAREST))
        return found

    def declaration(self, name: Node, value: Expr, kind: str = "", constant: bool = True) -> Body:
        target = self.declared(self.source(name), self.at(name), kind)
        if self.in_function:
            return [ir.Assign(target, value)]
        if self._is_ambiguous(target.name, name):
            reason = f"`{target.name}` is defined several times"
            return [ir.Assign(target, ir.opaque(reason, target.span, [target, value]))]
        if constant:
            return [self.constant(target, value)]
        signs = [sign for start, sign in self._writes.get(target.name, ()) if start != name.start_byte]
        changed = [operations.changed_elsewhere(target, appends="=" not in signs)] if signs else []
        return [ir.Assign(target, value), *changed]

    def _is_ambiguous(self, name: str, node: Node) -> bool:
        """Overloads, methods and the members of namespaces are all known by their last name alone."""
        variant, earlier = self.variant(node), self._definitions.setdefault(name, set())
        found = bool(earlier) and (not variant or variant in earlier or not all(earlier))
        earlier.add(variant)
        return found

    def function(
        self, node: Node, name: str, parameters: Sequence[tuple[str, str]], body: Callable[[], Body]
    ) -> ir.Function:
        """`parameters` are names with their types."""
        at, outer, self.in_function = self.at(node), self.in_function, True
        with self.scope():
            listed = [ir.Parameter(self.declared(parameter, at, kind).name) for parameter, kind in parameters]
            visible = self.locals, self._scope
        self.in_function = outer

        @cache
        def lowered() -> Body:
            before = self.locals, self._scope, self.in_function, self._writes_global
            (self.locals, self._scope), self.in_function, self._writes_global = visible, True, False
            try:
                return body()
            finally:
                self.locals, self._scope, self.in_function, self._writes_global = before

        return ir.Function(name, listed, lowered, at, self.source(node))

    def closure(self, node: Node, function: ir.Function) -> Expr:
        """One that is handed to a function may run at any time. One with a name runs where it is called."""
        if node.parent and node.parent.type in ("arguments", "argument_list"):
            return Block(self._unfinished(node, "a closure changes it"), function)
        return function

    def definition(self, node: Node, function: ir.Function) -> Body:
        name = Name(function.name, function.span)
        if self._is_ambiguous(function.name, node):
            return [
                ir.Do(function),
                ir.Assign(name, ir.opaque("several functions have this name", name.span)),
            ]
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
                test = self.condition(field(node, "condition"))
                if separator := self.separator(node, test):
                    return [*first, separator]
                then, otherwise = (self.statement(field(node, arm)) for arm in ("consequence", "alternative"))
                return [*first, ir.If(test, then, otherwise)]
        if node.type.startswith(("return_", "break_", "continue_")):
            leave = {"b": ir.Leave.BREAK, "c": ir.Leave.CONTINUE}.get(node.type[0])
            return [leave or ir.Return(self.expression(parts(node)[0]) if parts(node) else None)]
        if node.type.endswith("identifier"):  # in a kind of statement that is not followed
            return [used(self.at(node), [self.expression(node)])]
        if node.type.endswith(("_expression", "_expr", "_invocation", "_literal")):
            return [ir.Do(self.expression(node))]
        return self.statements(parts(node))

    def condition(self, node: Node | None) -> Expr:
        found = self.expression(node)
        is_plain = isinstance(found, Name | Literal | ir.Call)
        return Apply(Operation(_truth), [found], self.at(node)) if node and is_plain else found

    def separator(self, node: Node, test: Expr) -> Stmt | None:
        """`if (i + 1 < n) text += ","`. If the test is not known, either arm may give a stray comma."""
        body = field(node, "consequence")
        match = _SEPARATOR.fullmatch(self.source(body))
        if body is None or match is None or field(node, "alternative") or self.type_of(match[1]) is None:
            return None
        at, name = self.at(node), self.named(match[1], self.at(node))
        is_open = Apply(Operation(lambda value: isinstance(value, Test)), [test], at)
        doubtful = Apply(operations.unfinished("a comma may stand here", at), [name], at)
        return ir.If(is_open, [ir.Assign(name, doubtful, Where.NEAREST)], [ir.If(test, self.statement(body))])

    def for_each(self, variable: Node | None, items: Node | None, body: Node | None) -> Body:
        if variable is None or items is None:
            return []
        listed = self.apply(_ITEMS, items, items)
        with self.scope():
            return [ir.ForEach(self.pattern(variable, ROW), listed, self.statement(body), self.at(items))]

    def loop(self, node: Node) -> Body:
        """One that counts through a list is followed turn by turn. Of any other, the head runs once."""
        body, at = field(node, "body"), self.at(node)
        head = self._code[node.start_byte : body.start_byte] if body else ""
        if counted := _COUNTED.search(head[-200:]):
            listed = Apply(NUMBERED, [self.named(counted[2] or counted[3], at)], at)
            with self.scope():
                counter = ir.Unpack([self.declared(counted[1], at)], at)
                return [ir.ForEach(counter, listed, self.statement(body), at)]
        repeated = self._unfinished(node, "a loop changes it")
        with self.scope():
            first = self.statements([part for part in parts(node) if part != body])
            return [*repeated, *first, ir.While(ir.TRUE, self.statement(body), at), *repeated]

    def pattern(self, node: Node, kind: str = "") -> Target:
        """Declares the names in it. One that is taken apart gives each an unknown value."""
        spelled, at = self.source(node), self.at(node)
        word = r"\b(?!mut\b|ref\b)[a-z_]\w*\b(?!\s*(?:\(|::))" if node.type.endswith("pattern") else r"\w+"
        targets = [self.declared(name, at, kind) for name in re.findall(word, spelled)]
        if len(targets) == 1 and not re.search(r"[(\[{]", spelled):
            return targets[0]
        if re.fullmatch(r"&?[(\[](?:\s*&?(?:mut |ref )?[A-Za-z_]\w*\b\s*,?)*[)\]]", spelled):
            return ir.Unpack(targets, at)
        return ir.opaque("", at)

    def switch(
        self, node: Node, subject: Node | None, cases: Sequence[tuple[Sequence[Node], Sequence[Node]]]
    ) -> Body:
        """A case with no values is the default. It is a loop of one turn, so that `break` leaves it."""
        value = self.temporary(node)
        arms, default = [], list[Stmt]()
        for values, body in cases:
            test: Expr = ir.FALSE
            for option in values:
                equal = Apply(conditions.comparison("=="), [value, self.expression(option)], value.span)
                test = ir.Choice(equal if subject else self.expression(option), None, test)
            with self.scope():
                if values:
                    arms.append((test, self.statements(body)))
                else:
                    default += self.statements(body)
        chosen = operations.once(ir.cascade(arms, default), value.span)
        return [ir.Assign(value, self.expression(subject)), chosen]

    def sign(self, assignment: Node) -> str:
        return self.source(field(assignment, "operator")) or "="

    def assignment(self, left: Node | None, sign: str, value: Expr) -> Stmt:
        if left is None:
            return ir.Do(value)
        if left.type in _INDEXED or left.type in _MEMBERS:
            while (left.type in _INDEXED or left.type in _MEMBERS) and parts(left):
                left = parts(left)[0]
            return self.spoil(left, [value])
        if sign != "=":
            return self.change(left, operations.ADD, [value]) if sign == "+=" else self.spoil(left, [value])
        return ir.Assign(self._target(left), value, Where.NEAREST)

    def _target(self, node: Node) -> Target:
        if node.type != "identifier":
            return self.unknown(node)
        self._writes_global |= self.type_of(self.source(node)) is None
        return self.named(self.source(node), self.at(node))

    def change(self, node: Node, operation: Operation, values: Sequence[Expr]) -> Stmt:
        """Values are copied in these languages, so no other variable sees it."""
        target = self._target(node)
        old = target if isinstance(target, Name) else ir.NOTHING
        return ir.Assign(target, Apply(operation, [old, *values], self.at(node)), Where.NEAREST)

    def spoil(self, node: Node, uses: Sequence[Expr] = ()) -> Stmt:
        target = self._target(node)
        reason = f"`{self.source(node)[:40]}` is changed in a way that is not followed"
        old = [target] if isinstance(target, Name) else []
        return ir.Assign(target, ir.opaque(reason, self.at(node), [*old, *uses]), Where.NEAREST)

    def effect(self, node: Node, *body: Stmt) -> Expr:
        return Block(body, ir.opaque("this expression is not followed", self.at(node)))

    def push(self, call: Node, item: Node) -> Push | None:
        """The statement can be deleted or repeated only where it stands in braces."""
        statement = call.parent
        if statement and statement.parent and statement.parent.type in self.BLOCKS:
            is_whole = statement.type == "expression_statement"
            return Push(self.document, span_of(statement), span_of(item)) if is_whole else None
        return None

    def pushed(self, call: Node, receiver: Node, item: Node) -> Expr:
        added = self.apply(operations.listing(self.push(call, item)), call, item)
        return self.effect(call, self.change(receiver, operations.EXTEND, [added]))

    def popped(self, call: Node, receiver: Node) -> Expr:
        return self.effect(call, self.change(receiver, Operation(_without_last, ir.Effect.SELECTS), []))

    def default(self, node: Node, value: Expr) -> Expr:
        """The value of an option that the user does not give."""
        given = Unknown("the user can give another value than the default", self.at(node), cause="override")
        return ir.Choice(ir.opaque("", self.at(node)), value, ir.Opaque(given))

    def unknown(self, node: Node) -> ir.Opaque:
        inner = (part for part in parts(node) if part.named_child_count or part.type == "identifier")
        return ir.opaque("this expression is not followed", self.at(node), list(map(self.expression, inner)))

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
            return self._member(node, *children)
        if node.type in _INDEXED and len(children) == 2:
            key = parts(children[1])[:1] if children[1].type == "subscript_argument_list" else children[1:]
            return self.apply(operations.INDEX, node, children[0], next(iter(key), None))
        if node.type == "unary_expression" and self.source(node).startswith("!") and children:
            return ir.negated(self.condition(children[0]))
        if node.type == "binary_expression" and not node.has_error:
            return self._binary(node)
        if node.type == "call_expression":
            return self._call(node)
        if node.type.endswith(("_statement", "_declaration")) or node.type in self.BLOCKS:
            return Block(self.statement(node), ir.opaque("", at))
        return self.unknown(node)

    def _member(self, node: Node, owner: Node, member: Node) -> Expr:
        """Only the rows of a table are followed: any other object may have been changed by a call."""
        name, at = self.source(member), self.at(node)
        if node.parent and node.parent.type == "call_expression":
            return ir.Attribute(self.expression(owner), name, at)
        if owner.type in _INDEXED or self.type_of(self.source(owner)) == ROW:
            return self.apply(Operation(partial(_field, name, self._fields), ir.Effect.SELECTS), node, owner)
        if name in self._definitions:  # it may be that constant, which a fix must not change unseen
            uses = [Name(name, at), self.expression(owner)]
            return ir.opaque(f"the member `{name}` is not followed", at, uses)
        return ir.Attribute(self.expression(owner), name, at)

    @cached_property
    def _fields(self) -> list[list[str]]:
        """The names in each plain struct."""
        found = [["first", "second"]]
        for match in re.finditer(r"\bstruct[\w\s]*(\{[^{}()]*\})", self._code):
            listed = parts(self.root.descendant_for_byte_range(*match.span(1)))
            names = [
                n for f in listed for key in ("name", "declarator") for n in f.children_by_field_name(key)
            ]
            found.append([self.source(name).strip("*& ") for name in names])
        return found

    def table(self, node: Node, pairs: Sequence[Node]) -> Expr:
        return self.apply(operations.table(), node, *(part for pair in pairs for part in parts(pair)))

    def record(self, node: Node, fields: Sequence[Node]) -> Expr:
        """A struct whose fields are given by name."""
        flat: list[Expr] = []
        for pair in filter(None, map(parts, fields)):
            flat += [
                Literal(operations.constant(self.source(pair[0]).lstrip("."))),
                self.expression(pair[-1]),
            ]
        return Apply(operations.table(partial=True), flat, self.at(node))

    def terms(self, node: Node, sign: str = "+") -> list[Node]:
        """The operands of a chain of one operator; any other expression is one."""
        found = []
        while node.type == "binary_expression" and any(child.type == sign for child in node.children):
            node, right = parts(node)[0], parts(node)[-1]
            found.append(right)
        return [node, *reversed(found)]

    def term(self, node: Node, whole: Node) -> Expr:
        return self.compiled(node, whole, self.expression(node), Literal(operations.EMPTY))

    def _binary(self, node: Node) -> Expr:
        operator = field(node, "operator")
        sign, left, right = operator.type if operator else "", field(node, "left"), field(node, "right")
        if sign == "+":
            return Apply(operations.ADD, [self.term(term, node) for term in self.terms(node)], self.at(node))
        if sign in ("&&", "||"):
            arms = (self.condition(right), None) if sign == "&&" else (None, self.condition(right))
            return ir.Choice(self.condition(left), *arms)
        if sign in releases.COMPARISONS:
            return self.apply(conditions.comparison(sign), node, left, right)
        return self.unknown(node)

    def printed(self, node: Node, values: Sequence[Node]) -> Expr:
        at, is_prose = self.at(node), is_message(self.source(node))
        return self.effect(node, *(ir.Print(self.expression(value), at, is_prose) for value in values))

    def _call(self, call: Node) -> Expr:
        function, arguments = field(call, "function"), parts(field(call, "arguments"))
        if function and function.type == "generic_function":
            function = field(function, "function")
        if function is None:
            return self.unknown(call)
        match = _LAST_NAME.search(
            self._code, max(function.start_byte, function.end_byte - 80), function.end_byte
        )
        name, receiver = match[1] if match else "", parts(function)[0] if function.type in _MEMBERS else None
        # MLIR's `parsePassPipeline`, which takes the text first, is no method.
        signature = C_API.get(name) or (self.METHODS.get(name) if receiver and self._uses_llvm else None)
        if signature and len(arguments) in signature.arities and not any(node.is_error for node in arguments):
            return self._pipeline(call, receiver, arguments, signature)
        found = self.own_call(call, name, receiver, arguments)
        if found is None and PRINTS.search(name.rstrip("_")):
            found = self.printed(call, arguments)
        found = found or self.plain_call(call, name, receiver, list(map(self.argument, arguments)))
        return self.api.call(call, name, receiver, arguments, found) if self.api else found

    def argument(self, node: Node) -> Expr:
        return self.expression(node)

    def plain_call(self, call: Node, name: str, receiver: Node | None, arguments: Sequence[Expr]) -> Expr:
        function, at = field(call, "function"), self.at(call)
        spelled = "" if receiver else self.source(function)
        callee: Expr = self.named(name, at)
        if receiver and _TELLING.search(name):
            callee = Block([used(at, [self.expression(receiver)])], callee)
        elif receiver and self.source(receiver) not in ("this", "self"):
            callee = self.expression(function)
        elif releases.names_version(spelled.replace("::", ".")):
            callee = self.named(spelled.replace("::", "."), at)
        elif not receiver and not self._may_be_own(spelled, name):
            callee = ir.Attribute(self.unknown(function or call), name, at)
        # The evaluator enters a call at once if it is given a list, and this one may change our variables.
        changes = self._writes_global or self.type_of(spelled) is not None
        return ir.Call(callee, arguments, at, [("#variables", NO_ITEMS)] * changes)

    def _may_be_own(self, spelled: str, name: str) -> bool:
        """`Other::new` is not the `new` of this file."""
        owner = re.search(r"(\w+)::\w+$", spelled)
        if owner is None or _TELLING.search(name) or owner[1] in ("Self", "self", "super", "crate"):
            return re.fullmatch(r"[\w:]+(?:<.*>)?", spelled) is not None
        return owner[1] in self._owners

    @cached_property
    def _owners(self) -> set[str]:
        return set(re.findall(r"\b(?:impl|mod|namespace|class|struct)\s+(\w+)", self._code))

    def _pipeline(
        self, call: Node, receiver: Node | None, arguments: Sequence[Node], signature: Signature
    ) -> Expr:
        if COLLECTED.match(self.source(arguments[signature.position])):
            return self.unknown(call)
        row = Display(self.document, [self._labelled(node) for node in arguments], closed=True)
        least = signature.arities[0]
        dropped = [
            Argument(hole(Unknown("", self.at(node))), Seat(row, position))
            for position, node in enumerate(arguments[least:], least)
        ]
        context = self.context._replace(
            level=self.level(receiver, arguments, signature),
            expects_failure=_MUST_FAIL.match(self._code, call.end_byte) is not None,
        )
        text = self.expression(arguments[signature.position])
        run = partial(pipeline_call, signature.tool, text, self.at(call), context)
        if not dropped:
            return run()
        return self.compiled(arguments[least], call, run(dropped), run())

    def compiled(self, node: Node, outer: Node, found: Expr, absent: Expr) -> Expr:
        """For a part of an expression that may be compiled only under a condition."""
        return found

    def _labelled(self, argument: Node) -> Span:
        """An argument with the comment that names it: `/*VerifyEachPass=*/true`."""
        ends = [argument.prev_sibling, argument.next_sibling]
        first, last = (
            node if node and re.fullmatch(r"/\* *\w+ *=? *\*/", self.source(node)) else argument
            for node in ends
        )
        return Span(first.start_byte, last.end_byte)
