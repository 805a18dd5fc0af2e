"""Strings and variables in C and C++."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_cpp
from tree_sitter import Node

from pipelint.hosts.code.guards import VersionTests
from pipelint.hosts.code.literals import HEX, RAW, UNICODE, Literal, escaping, refusing
from pipelint.hosts.code.preprocessor import Branches, preprocess
from pipelint.hosts.code.rows import Push
from pipelint.hosts.code.signatures import PARSE_PASS_PIPELINE, Signature
from pipelint.hosts.code.templates import BRACES, PERCENT
from pipelint.hosts.code.trees import Declared, Role, TreeReader, field, parts
from pipelint.hosts.code.values import Text, Value, concatenated
from pipelint.hosts.code.variables import Effect, Spot, Write, holds
from pipelint.hosts.excerpt import View
from pipelint.model import Level, Span

_LEVELS: dict[str, Level] = {
    "Function": "function",
    "CGSCC": "cgscc",
    "SCC": "cgscc",
    "Loop": "loop",
    "MachineFunction": "machine-function",
}
_MANAGER = re.compile(r"\b(\w+)PassManager\b|\bPassManager<\s*(?:\w+::)*(\w+)")
_ESCAPES = re.compile(rf"\\(?:x{HEX}+|{UNICODE}|[0-7]{{1,3}}|\r\n|.)", re.DOTALL)
_STRING_TYPE = re.compile(
    r"(?:\w*::)*(?:string|string_view|StringRef|StringLiteral|Twine|SmallString<\w+>|auto)"
)
_SAME_TEXT = frozenset(
    ["c_str", "data", "str", "move", "strdup", "static_cast", "const_cast", "reinterpret_cast"]
)
_READS = frozenset(["c_str", "data", "str", "size", "length", "empty", "begin", "end", "reserve", "find"])
_MUTABLE_STRING = re.compile(r"(?:\w+::)?(?:string\b|SmallString|vector|SmallVector)")
_BY_VALUE = re.compile(r"parse\w+Pipeline|^(?:join|formatv?|append|move|string|StringRef|Twine)$")
_STREAM = re.compile(r"(?:\w+::)?raw_s\w+_ostream\b")
_DECLARATORS = frozenset(
    f"{kind}_declarator"
    for kind in ("init", "pointer", "reference", "array", "function", "structured_binding")
)
_DECLARATIONS = frozenset(
    ["declaration", "field_declaration", "parameter_declaration", "optional_parameter_declaration"]
)


class CppReader(TreeReader):
    FUNCTIONS = frozenset(["function_definition", "lambda_expression"])
    LOOPS = frozenset(["for_statement", "for_range_loop", "while_statement", "do_statement"])
    CONDITIONS = frozenset(["if_statement", "switch_statement", "conditional_expression"])
    BRANCHES = CONDITIONS | {"try_statement"}
    BLOCKS = frozenset(["case_statement"])
    # A declaration is the scope of a prototype's parameters.
    SCOPES = FUNCTIONS | LOOPS | BRANCHES | {"compound_statement", "declaration", "field_declaration"}

    def __init__(self, document: View) -> None:
        code, self._conditionals, self._in_macros = preprocess(document.text)
        self._branches = Branches(self._conditionals, Span(0, len(code)))
        super().__init__(document, tree_sitter_cpp.language(), code)

    def level(self, call: Node, signature: Signature) -> Level | None:
        if signature != PARSE_PASS_PIPELINE:
            return signature.level
        manager = self.arguments(call)[0]
        while manager.type in ("pointer_expression", "parenthesized_expression") and parts(manager):
            manager = parts(manager)[0]
        member = field(manager, "field")
        name = self.source(member or manager)
        found = self.scopes(name).get(self.root.id) if member else self.declared(name, manager)
        levels = {self._declared_level(statement) for statement in found.statements} if found else set()
        return levels.pop() if len(levels) == 1 else None

    def _declared_level(self, declaration: Node) -> Level | None:
        kind = field(declaration, "type")
        spelled = self.source(kind) if kind else ""
        if spelled == "auto":
            spelled = self.source(declaration).split("(")[0]
        match = _MANAGER.search(spelled)
        return _LEVELS.get(match[1] or match[2]) if match else None

    def guarded_spans(self, tests: VersionTests) -> Iterator[Span]:
        yield from super().guarded_spans(tests)
        for conditions, branches in self._conditionals:
            if any(map(tests.include, conditions)):
                yield Span(branches[0].start, branches[-1].end)

    def spot(self, node: Node) -> Spot:
        spot = super().spot(node)
        branch = self._branches.at(node.start_byte)
        return spot._replace(block=branch) if holds(spot.block, branch) else spot

    def _sure(self, node: Node, whole: Node) -> bool:
        """Whether a part of an expression is compiled whenever the expression is."""
        return holds(self._branches.at(node.start_byte), self.span(whole))

    def evaluate(self, node: Node) -> Value | None:
        children = parts(node)
        match node.type:
            case "string_literal" | "raw_string_literal":
                return self._literal(node)
            case "concatenated_string" | "binary_expression":
                terms = children if node.type == "concatenated_string" else self.terms(node)
                if terms == [node] or node.has_error:
                    return None
                self.note_adjacent(children if node.type == "concatenated_string" else [])
                return concatenated([self.text(t) if self._sure(t, node) else self.hole(t) for t in terms])
            case "identifier":
                return self.named(self.source(node), node)
            case "qualified_identifier" | "cast_expression" | "parenthesized_expression" if children:
                return self.read(children[-1])
            case "user_defined_literal":
                return self.read(children[0])
            case "conditional_expression":
                return self.either(map(self.read, children[1:]), node)
            case "compound_literal_expression":
                return self._constructed(self.source(children[0]), children[-1])
            case "call_expression":
                return self._call(node)
        return None

    def _literal(self, node: Node) -> Text | None:
        source = self.source(node)
        if node.has_error:
            return None
        if node.type == "string_literal":
            body = Span(node.start_byte + source.index('"') + 1, node.end_byte - 1)
            return Literal(self.document, body, _ESCAPES, escaping('"'))
        body = Span(node.start_byte + source.index("(") + 1, node.start_byte + source.rindex(")"))
        return Literal(self.document, body, RAW, refusing('"'))

    def _call(self, call: Node) -> Value | None:
        name, arguments, receiver = self.callee(call), self.arguments(call), self.receiver(call)
        if receiver:
            return self.read(receiver) if name in _SAME_TEXT and not arguments else None
        if len(arguments) == 1 and (
            name in _SAME_TEXT or name == "SmallString" or _STRING_TYPE.fullmatch(name)
        ):
            return self.read(arguments[0])
        if name == "join" and len(arguments) == 2:
            return self.joined(arguments[1], arguments[0])
        return self.formatted(arguments, BRACES) if name in ("format", "formatv") else None

    def _constructed(self, kind: str, value: Node) -> Value | None:
        """What `Kind name(...)`, `Kind name{...}` or `Kind name = ...` holds."""
        if value.type not in ("argument_list", "initializer_list"):
            return self.read(value)
        elements = parts(value)
        if len(elements) == 1 and (kind == "char" or _STRING_TYPE.fullmatch(kind)):
            return self.read(elements[0])
        if value.type == "argument_list" or not all(self._sure(element, value) for element in elements):
            return None
        return self.listed(elements, self.display(elements) if "vector<" in kind.lower() else None)

    def is_mention(self, node: Node, span: Span) -> bool:
        if node.type == "field_identifier":
            return any(parent.type == "field_declaration" for parent in self.ancestors(node)[:3])
        return node.type in ("identifier", "type_identifier")  # `StringRef Text(Name)` reads as a prototype

    def role(self, name: Node, ancestors: Sequence[Node]) -> Role | None:
        child, value = name, None
        for parent in ancestors:
            if child in (field(parent, "value"), field(parent, "default_value"), field(parent, "size")):
                return None
            if parent.type in _DECLARATIONS and child != field(parent, "type"):
                return self._declaration(parent, value or field(parent, "default_value"))
            if parent.type == "for_range_loop" and child == field(parent, "declarator"):
                return Role(Effect.ASSIGN, name, declares=True)
            if parent.type not in _DECLARATORS:
                break
            child, value = parent, value or field(parent, "value")
        return self._change(name, ancestors)

    def _declaration(self, declaration: Node, value: Node | None) -> Role:
        kind = field(declaration, "type")
        qualifiers = {self.source(child) for child in declaration.children if child.type == "type_qualifier"}
        # Other files set a member, and callers a parameter.
        settled = declaration.type == "declaration" or (
            declaration.type == "field_declaration" and qualifiers
        )
        if kind is None or value is None or not settled:
            return Role(Effect.ASSIGN, declaration, declares=True)
        return Role(
            Effect.ASSIGN,
            declaration,
            lambda: self._constructed(self.source(kind), value) or self.hole(value),
            declares=True,
        )

    def _change(self, name: Node, ancestors: Sequence[Node]) -> Role | None:
        parent = ancestors[0]
        if parent.type == "assignment_expression" and name == field(parent, "left"):
            right, operator = parts(parent)[-1], field(parent, "operator")
            terms = self.terms(right)
            if len(terms) > 1 and self.source(terms[0]) == self.source(name):
                return Role(Effect.APPEND, parent, lambda: self.added(terms[1:]))
            return Role(
                Effect.APPEND if operator and operator.type == "+=" else Effect.ASSIGN,
                parent,
                self.later(right),
            )
        if parent.type == "pointer_expression" and self.source(parent).startswith("&"):
            return Role(Effect.SPOIL, parent)
        if parent.type == "subscript_expression" and field(ancestors[1], "left") == parent:
            return Role(Effect.SPOIL, parent)
        call = ancestors[1] if len(ancestors) > 2 else parent
        declarations = (above for above in ancestors[:4] if above.type == "declaration")
        if any(_STREAM.match(self.document.text, declaration.start_byte) for declaration in declarations):
            return Role(Effect.SPOIL, parent)
        if call.type != "call_expression":
            return None
        function, arguments = self.callee(call), self.arguments(call)
        if self.receiver(call) == name:
            if function == "append" and len(arguments) == 1:
                return Role(Effect.APPEND, call, self.later(arguments[0]))
            if (
                function in ("push_back", "emplace_back")
                and len(arguments) == 1
                and arguments[0].type != "char_literal"
            ):
                row = Push(self.document, self.span(ancestors[2]), self.span(arguments[0]))
                return Role(Effect.APPEND, call, lambda: self.listed(arguments, row))
            return None if function in _READS else Role(Effect.SPOIL, call)
        if arguments[:1] == [name] and function in ("sprintf", "snprintf"):
            template = arguments[2 if function == "snprintf" else 1 :]
            return Role(Effect.ASSIGN, call, lambda: self.formatted(template, PERCENT) or self.hole(call))
        if arguments[:1] == [name] and re.fullmatch(r"str[nl]?(?:cat|cpy)|memcpy", function):
            return Role(Effect.SPOIL, call)
        return None

    def note_use(self, declared: Declared, node: Node) -> None:
        super().note_use(declared, node)
        user = self.ancestors(node)[:2][-1]
        if not _MUTABLE_STRING.match(self.source(declared.statements[0])[:40]) or node not in self.arguments(
            user
        ):
            return
        if not _BY_VALUE.search(self.callee(user)):  # it may take a reference, and add to the string
            declared.variable.writes.append(Write(Effect.APPEND, self.spot(user)))

    def collect(self, name: str) -> None:
        super().collect(name)
        if span := self._in_macros.get(name):
            for variable, _ in self.scopes(name).values():
                variable.uses.append(Spot(span, span, span, None))

    def only_prints(self, ancestors: Sequence[Node]) -> bool:
        streamed = any(
            node.type == "binary_expression"
            and re.match(r"[\w:]*(?:errs|outs|dbgs|cerr|cout)\b", self.source(node)[:40])
            for node in ancestors[:3]
        )
        return streamed or super().only_prints(ancestors)
