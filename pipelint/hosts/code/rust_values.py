"""Strings and variables in Rust."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_rust
from tree_sitter import Node

from pipelint.hosts.code.guards import VersionTests
from pipelint.hosts.code.literals import HEX, RAW, Literal, escaping, refusing
from pipelint.hosts.code.rows import Push
from pipelint.hosts.code.signatures import RUN_PASSES, Signature
from pipelint.hosts.code.templates import BRACES, filled
from pipelint.hosts.code.trees import Role, TreeReader, field, parts
from pipelint.hosts.code.values import Text, Value
from pipelint.hosts.code.variables import Effect
from pipelint.hosts.excerpt import View
from pipelint.model import Level, Span

# The parser leaves a macro's arguments as tokens. Those of these macros are expressions.
_MACRO = re.compile(
    r"\b(?:(format|concat|c_?str|(?:debug_)?assert\w{0,3}|e?println|panic|dbg)!(?=\()|vec!(?=\[))"
)
_ESCAPES = re.compile(rf"\\(?:x{HEX}{{2}}|u\{{{HEX}{{1,6}}\}}|\r?\n\s*|.)|\r\n")
_SAME_TEXT = re.compile(
    r"as_(?:str|c_str|ptr|ref|bytes|slice)|to_(?:string|owned|vec|str)|into|clone|cast|unwrap|expect|map_err"
)
_CONVERSIONS = re.compile(
    r"(?:\w+::)*(?:(?:CString|CStr|String|Cow)::(?:new|from\w*|Borrowed|Owned)|to_c_str|c_?str(?:ing)?!?)"
)
_READS = re.compile(rf"{_SAME_TEXT.pattern}|join|concat|len|is_empty|iter|contains")
_BINDERS = frozenset(["parameter", "for_expression", "match_arm", "let_condition", "let_declaration"])


class RustReader(TreeReader):
    FUNCTIONS = frozenset(["function_item", "closure_expression"])
    LOOPS = frozenset(["for_expression", "while_expression", "loop_expression"])
    CONDITIONS = frozenset(["if_expression", "match_expression"])
    BRANCHES = CONDITIONS | {"match_block"}
    SCOPES = FUNCTIONS | LOOPS | {"block", "if_expression", "match_arm", "function_signature_item"}

    def __init__(self, document: View) -> None:
        code = _MACRO.sub(lambda match: f"{match[1]}_" if match[1] else "    ", document.text)
        super().__init__(document, tree_sitter_rust.language(), code)

    def level(self, call: Node, signature: Signature) -> Level | None:
        receiver = self.receiver(call)
        found = receiver and self.declared(self.source(receiver), receiver)
        if signature == RUN_PASSES and found:
            around = [found.statements[-1], *self.ancestors(found.statements[-1])[:1]]
            if any((kind := field(node, "type")) and "FunctionValue" in self.source(kind) for node in around):
                return "function"
        return signature.level

    def guarded_spans(self, tests: VersionTests) -> Iterator[Span]:
        yield from super().guarded_spans(tests)
        for match in re.finditer(r"#!?\[(?:cfg|llvm_versions)", self.document.text):
            mark = self.root.descendant_for_byte_range(match.start(), match.start() + 1)
            attribute = mark and mark.parent
            if not attribute or not attribute.type.endswith("attribute_item"):
                continue
            if tests.include(self.source(attribute)):
                governed: Node | None = attribute
                while governed and governed.type.endswith(("attribute_item", "comment")):
                    governed = governed.next_named_sibling
                owner = attribute.parent
                if owner and (attribute.type.startswith("inner") or owner.type == "match_arm"):
                    governed = owner
                yield self.span(governed or attribute)

    def evaluate(self, node: Node) -> Value | None:
        children = parts(node)
        match node.type:
            case "string_literal" | "raw_string_literal" if not node.has_error:
                source = self.source(node)
                body = Span(node.start_byte + source.index('"') + 1, node.start_byte + source.rindex('"'))
                if node.type == "raw_string_literal":
                    return Literal(self.document, body, RAW, refusing('"'))
                return Literal(self.document, body, _ESCAPES, escaping('"'))
            case "identifier":
                return self.named(self.source(node), node)
            case "scoped_identifier" | "reference_expression" | "block" | "unsafe_block" | "else_clause" if (
                children
            ):
                return self.read(children[-1])
            case "parenthesized_expression" | "try_expression" | "type_cast_expression" | "unary_expression":
                return self.read(children[0])
            case "expression_statement" if not self.source(node).endswith(";"):
                return self.read(children[0])
            case "binary_expression" if len(terms := self.terms(node)) > 1:
                return self.added(terms)
            case "if_expression":
                return self.either(map(self.read, children[1:]), node)
            case "match_expression":
                arms = [field(arm, "value") for arm in parts(field(node, "body"))]
                return self.either([self.read(arm) for arm in arms if arm], node)
            case "array_expression" if not field(node, "length"):
                return self._array(node)
            case "call_expression":
                return self._call(node)
        return None

    def _array(self, array: Node) -> Value | None:
        elements = parts(array)
        if any(element.type == "attribute_item" for element in elements):
            return None
        kinds = [field(node, "type") for node in self.ancestors(array)[:2]]
        sized = any(kind and ";" in self.source(kind) for kind in kinds)
        return self.listed(elements, None if sized else self.display(elements))

    def _call(self, call: Node) -> Value | None:
        name, arguments, receiver = self.callee(call), self.arguments(call), self.receiver(call)
        if receiver and name == "join" and len(arguments) == 1:
            return self.joined(arguments[0], receiver)
        if receiver:
            return self.read(receiver) if _SAME_TEXT.fullmatch(name) else None
        if not arguments:
            return None
        if name == "concat_":
            return self.added(arguments)
        if name == "format_":
            return filled(self.text(arguments[0]), BRACES, lambda key: self._format_argument(arguments, key))
        converts = len(arguments) == 1 and _CONVERSIONS.fullmatch(self.source(parts(call)[0]))
        return self.read(arguments[0]) if converts else None

    def _format_argument(self, arguments: Sequence[Node], key: int | str) -> Text | None:
        if isinstance(key, int):
            return self.text(arguments[key + 1]) if key + 1 < len(arguments) else None
        for argument in arguments[1:]:
            if argument.type == "assignment_expression" and self.source(parts(argument)[0]) == key:
                return self.text(parts(argument)[-1])
        contents = (part for part in parts(arguments[0]) if f"{{{key}}}" in self.source(part))
        captured = next(contents, None)
        value = self.named(key, captured) if captured else None
        return value if isinstance(value, Text) else None

    def is_mention(self, node: Node, span: Span) -> bool:
        if node.type == "string_content":  # `format!("{name}")`
            return self.document.text[span.start - 1] == "{"
        return node.type in ("identifier", "shorthand_field_identifier")

    def role(self, name: Node, ancestors: Sequence[Node]) -> Role | None:
        parent = ancestors[0]
        if parent.type in ("const_item", "static_item", "let_declaration") and name != field(parent, "value"):
            return Role(Effect.ASSIGN, parent, self.later(field(parent, "value")), declares=True)
        for child, binder in zip([name, *ancestors], ancestors[:6], strict=False):
            if binder.type == "closure_parameters" or (
                binder.type in _BINDERS and child == field(binder, "pattern")
            ):
                return Role(
                    Effect.ASSIGN, binder if binder.type == "let_declaration" else name, declares=True
                )
        if name == field(parent, "left") and "assignment" in parent.type and ancestors[1].type != "arguments":
            effect = Effect.ASSIGN if parent.type == "assignment_expression" else Effect.APPEND
            return Role(effect, parent, self.later(field(parent, "right")))
        if any(child.type == "mutable_specifier" for child in parent.children) or parent.type == "token_tree":
            macro = self.source(parent.parent or parent)[:5]
            return Role(Effect.SPOIL, parent) if parent.type != "token_tree" or macro == "write" else None
        if parent.type == "index_expression" and field(ancestors[1], "left") == parent:
            return Role(Effect.SPOIL, parent)
        if len(ancestors) < 3 or self.receiver(call := ancestors[1]) != name:
            return None
        method, arguments = self.callee(call), self.arguments(call)
        if method in ("push_str", "extend", "extend_from_slice") and len(arguments) == 1:
            return Role(Effect.APPEND, call, self.later(arguments[0]))
        if method == "push" and len(arguments) == 1 and arguments[0].type != "char_literal":
            row = Push(self.document, self.span(ancestors[2]), self.span(arguments[0]))
            return Role(Effect.APPEND, call, lambda: self.listed(arguments, row))
        return None if _READS.fullmatch(method) else Role(Effect.SPOIL, call)
