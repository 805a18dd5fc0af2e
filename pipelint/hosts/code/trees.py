"""The reader for languages that tree-sitter parses: finds the calls, and follows names through scopes."""

from __future__ import annotations

import re
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from tree_sitter import Language, Node, Parser

from pipelint.hosts.code.guards import VersionTests
from pipelint.hosts.code.places import Words
from pipelint.hosts.code.reader import PRINTS, Reader
from pipelint.hosts.code.rows import Display
from pipelint.hosts.code.signatures import C_API, Signature, calls_to
from pipelint.hosts.code.templates import Style, filled
from pipelint.hosts.code.values import Item, Text, Value, choices
from pipelint.hosts.code.variables import Effect, Variable, Write, holds
from pipelint.hosts.excerpt import View
from pipelint.model import HOLE, Context, Level, Site, Span

_LAST_NAME = re.compile(r"(\w+)\s*(?:(?:::)?<.*>)?\s*$", re.DOTALL)
_PASSES_ON = re.compile(r"c_str|str|data|as_str|Twine|string|Pointer|[jJ]oin|Sprintf|format_?")
_LEAVES = re.compile(r"return|continue|break")


class Role(NamedTuple):
    """What one mention of a name does to its variable."""

    effect: Effect
    statement: Node
    value: Callable[[], Value] | None = None
    declares: bool = False  # in the scope around the statement


class Declared(NamedTuple):
    variable: Variable
    statements: list[Node]  # several where one name is shadowed, or declared in each branch of an `#if`


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


class TreeReader(Reader[Node]):
    SCOPES: ClassVar[frozenset[str]]
    CONDITIONS: ClassVar[frozenset[str]]

    def __init__(self, document: View, grammar: object, code: str) -> None:
        """`code` is the document with what would mislead the parser written over, character for character."""
        super().__init__(document)
        # One byte a character, so that the parser's offsets are ours. Values are read from the document.
        self._code = re.sub(r"[^\x01-\x7f]", "_", code.replace("\ufeff", " "))
        self.root = Parser(Language(grammar)).parse(self._code.encode()).root_node
        self._variables: dict[str, dict[int, Declared]] = {}
        self._chains: dict[int, list[Node]] = {}

    @abstractmethod
    def role(self, name: Node, ancestors: Sequence[Node]) -> Role | None:
        """None for a mention that only reads the variable."""

    def level(self, call: Node, signature: Signature) -> Level | None:
        return signature.level

    def span(self, node: Node) -> Span:
        return Span(node.start_byte, node.end_byte)

    def kind(self, node: Node) -> str:
        return node.type

    def ancestors(self, node: Node) -> list[Node]:
        """Of a chain such as `a + b + c`, only the two ends: it is as deep as it is long."""
        path: list[Node] = []
        step: Node | None = self.root
        while step is not None and step != node:
            path.append(step)
            if step.type == "binary_expression" and (link := self._link(step, node)) != step:
                path.append(step := link)
            step = step.child_with_descendant(node)
        return path[::-1]

    def _link(self, chain: Node, node: Node) -> Node:
        """The innermost operation of a chain that lies round a node."""
        if chain.id not in self._chains:
            links = [chain]
            while (left := field(links[-1], "left")) and left.type == chain.type:
                links.append(left)
            self._chains[chain.id] = links[::-1]
        links = self._chains[chain.id]
        index = bisect_left(links, node.end_byte, key=lambda link: link.end_byte)
        return links[index + (links[index] == node)]

    def callee(self, call: Node) -> str:
        """The last name in what is called: `c_str`, `new`, `Join`."""
        function = field(call, "function")
        if function is None:
            return ""
        match = _LAST_NAME.search(
            self._code[max(function.start_byte, function.end_byte - 80) : function.end_byte]
        )
        return match[1] if match else ""

    def arguments(self, call: Node) -> list[Node]:
        return parts(field(call, "arguments"))

    def receiver(self, call: Node) -> Node | None:
        """What a method is called on."""
        function = field(call, "function")
        if function and function.type == "generic_function":
            function = field(function, "function")
        if function and function.type in ("field_expression", "selector_expression"):
            return parts(function)[0]
        return None

    def terms(self, node: Node) -> list[Node]:
        """The operands of a chain of `+`; any other expression is one."""
        found = []
        while node.type == "binary_expression" and any(child.type == "+" for child in node.children):
            node, right = parts(node)[0], parts(node)[-1]
            found.append(right)
        return [node, *reversed(found)]

    def display(self, elements: Sequence[Node]) -> Display:
        return Display(self.document, [self.span(element) for element in elements])

    def formatted(self, arguments: Sequence[Node], style: Style) -> Text | None:
        def argument(key: int | str) -> Text | None:
            return (
                self.text(arguments[key + 1]) if isinstance(key, int) and key + 1 < len(arguments) else None
            )

        return filled(self.text(arguments[0]), style, argument) if arguments else None

    def sites(self, methods: Mapping[str, Signature], context: Context) -> list[Site]:
        found = []
        for match in calls_to(methods).finditer(self._code):
            name = self.root.descendant_for_byte_range(*match.span())
            if name is None or self.span(name) != match.span():
                continue  # in a comment or a string
            call = next((node for node in self.ancestors(name)[:4] if node.type == "call_expression"), None)
            function = field(call, "function")
            if call and function and function.end_byte == name.end_byte:
                # MLIR's `parsePassPipeline`, which takes the text first, is no method.
                signature = C_API.get(match[0]) or (methods[match[0]] if self.receiver(call) else None)
                found += self._call_sites(call, signature, context) if signature else []
        return found

    def _call_sites(self, call: Node, signature: Signature, context: Context) -> list[Site]:
        arguments = self.arguments(call)
        if len(arguments) not in signature.arities or any(node.is_error for node in arguments):
            return []
        reading = self.begin(call)
        value = self.read(arguments[signature.position])
        context = context._replace(level=self.level(call, signature), guarded=reading.guarded)
        texts = [text for text in choices(value) if isinstance(text, Text) and text.text.strip(HOLE)]
        row = Display(self.document, [self._labelled(node) for node in arguments], closed=True)
        extra = [
            Item(self.hole(arguments[position]), row, position)
            for position in range(signature.arities[0], len(arguments))
        ]
        if extra and not texts:
            texts = [self.hole(arguments[signature.position])]
        found = []
        for text in texts:
            place = Words([Item(text), *extra], self.document.locate(self.span(call)))
            found += self.ledger.enter(reading, [place.site(signature.tool, context)])
            extra = []  # they are the call's, and are reported once
        return found

    def _labelled(self, argument: Node) -> Span:
        """An argument with the comment that names it: `/*VerifyEachPass=*/true`."""
        ends = [argument.prev_sibling, argument.next_sibling]
        first, last = (
            node if node and re.fullmatch(r"/\* *\w+ *=? *\*/", self.source(node)) else argument
            for node in ends
        )
        return Span(first.start_byte, last.end_byte)

    def guarded_spans(self, tests: VersionTests) -> Iterator[Span]:
        pending = [self.root]
        while pending:
            parent = pending.pop()
            for node in parent.named_children:
                pending.append(node)
                if node.type not in self.CONDITIONS:
                    continue
                body = field(node, "consequence") or field(node, "body")
                if body:
                    condition = self._code[node.start_byte : body.start_byte]
                else:  # Go's switch, whose cases may be the conditions
                    cases = [field(case, "value") for case in [node, *parts(node)]]
                    condition = " ".join(self.source(case) for case in cases if case)
                if tests.include(condition):
                    yield self._governed(node, parent)

    def _governed(self, test: Node, parent: Node) -> Span:
        """A conditional, and all that follows it in its block if one of its branches leaves."""
        for last in (field(test, "consequence"), field(test, "alternative")):
            while last and last.type.endswith(("block", "compound_statement", "_list", "else_clause")):
                last = next(reversed(parts(last)), None)
            if last and _LEAVES.match(self._code, last.start_byte):
                block = parent.parent if parent.type == "expression_statement" else parent
                return Span(test.start_byte, (block or parent).end_byte)
        return self.span(test)

    @cached_property
    def _mentions(self) -> dict[str, list[Span]]:
        mentions: dict[str, list[Span]] = {}
        for match in re.finditer(r"\w+", self._code):
            mentions.setdefault(match[0], []).append(Span(*match.span()))
        return mentions

    def is_mention(self, node: Node, span: Span) -> bool:
        """Whether the word at `span`, which lies in this node, may mean a variable."""
        return node.type == "identifier"

    def scopes(self, name: str) -> dict[int, Declared]:
        """The variables of one name, by the id of their scope's node."""
        if name not in self._variables:
            self.collect(name)
        return self._variables[name]

    def declared(self, name: str, node: Node) -> Declared | None:
        """The variable that a name means at a node."""
        scopes = self.scopes(name)
        for scope in self.ancestors(node):
            found = scopes.get(scope.id)
            if found and (scope == self.root or found.statements[0].end_byte <= node.start_byte):
                return found
        return None

    def named(self, name: str, node: Node) -> Value | None:
        found = self.declared(name, node)
        return self.value_of(found.variable, node, self.spot(node)) if found else None

    def collect(self, name: str) -> None:
        scopes = self._variables[name] = {}
        others = []
        for span in self._mentions.get(name, []):
            node = self.root.descendant_for_byte_range(*span)
            if node is None or not self.is_mention(node, span):
                continue
            ancestors = self.ancestors(node)
            role = self.role(node, ancestors)
            if role and role.declares:
                around = (scope for scope in self.ancestors(role.statement) if scope.type in self.SCOPES)
                found = scopes.setdefault(next(around, self.root).id, Declared(Variable(name), []))
                found.statements.append(role.statement)
                found.variable.writes.append(Write(role.effect, self.spot(role.statement), role.value))
            elif role or not self.only_prints(ancestors):
                others.append((node, role))
        growing = Span(0, 0)  # in `x = append(x, y)`, the second `x` is a part of the write
        for node, role in others:
            if known := self.declared(name, node):
                if role:
                    known.variable.writes.append(Write(role.effect, self.spot(role.statement), role.value))
                    growing = self.span(role.statement) if role.effect is Effect.APPEND else growing
                elif not holds(growing, self.span(node)):
                    self.note_use(known, node)

    def note_use(self, declared: Declared, node: Node) -> None:
        declared.variable.uses.append(self.spot(node))

    def only_prints(self, ancestors: Sequence[Node]) -> bool:
        for node in ancestors:
            if node.type.endswith(("statement", "declaration")):
                break
            if node.type == "call_expression" and not _PASSES_ON.fullmatch(name := self.callee(node)):
                return field(node, "arguments") in ancestors and PRINTS.search(name.rstrip("_")) is not None
        return False
