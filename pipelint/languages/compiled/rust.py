"""Rust, with its `cfg` attributes."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import ClassVar

import tree_sitter_rust
from tree_sitter import Node

from pipelint.flow import conditions, ir, operations, releases
from pipelint.flow.ir import Apply, Block, Body, Expr, Literal, Stmt
from pipelint.languages import tests_in_text
from pipelint.languages.compiled import processes
from pipelint.languages.compiled.api_calls import watching
from pipelint.languages.compiled.trees import ABORTS, NO_ITEMS, TreeLowering
from pipelint.languages.pass_api import ApiCall, Around, Picked, Role
from pipelint.languages.signatures import PRINTS, RUN_PASSES, SET_AA_PIPELINE, Signature, is_message
from pipelint.languages.statements import guarded, noticed, used
from pipelint.languages.syntax_trees import field, parts, span_of
from pipelint.model import Level, Span
from pipelint.text.literals import HEX
from pipelint.text.templates import BRACES
from pipelint.text.views import Document

# The parser leaves a macro's arguments as tokens. Those of these macros are expressions.
_MACRO = re.compile(
    r"\b(?:(?:format|concat|c_?str|(?:debug_)?assert\w{0,3}|e?println|panic|dbg)!(?=\()|vec!(?=\[))"
    r"|\b\w+!(?=\([^;{!]{0,80}(?:run_passes|LLVMRunPasses))"
)
_ESCAPES = re.compile(rf"\\(?:x{HEX}{{2}}|u\{{{HEX}{{1,6}}\}}|\r?\n\s*|.)|\r\n")
_SAME_TEXT = re.compile(
    r"as_(?:str|c_str|ptr|ref|bytes|slice)|to_(?:string|owned|vec|str)|into|clone|cast|unwrap|expect|map_err"
    r"|(?:into_)?iter|copied|cloned|collect"
)
_CONVERSIONS = re.compile(
    r"(?:\w+::)*(?:(?:CString|CStr|String|Cow|Vec)::(?:new|with_capacity|from\w*|Borrowed|Owned)|to_c_str|c_?str(?:ing)?!?)"
)
_CHANGES = re.compile(
    r"(?:insert|remove|retain|sort|dedup|swap|write|rotate|extend|resize|make)\w*|\w+_mut"
    r"|clear|truncate|reverse|append|drain|splice|split_off|replace_range"
)
_FLAGS = re.compile(r"""(?:^|["\s])(?:-C ?|--codegen[ =])?passes=""")
_ATTRIBUTE = re.compile(r"#!?\[\s*(cfg|llvm_versions)\s*\((.*)\)\s*\]", re.DOTALL)
_COMMAND = re.compile(r"Command\b")
_STATEMENTS = ("return", "break", "continue", "for", "while", "loop")  # which are expressions too
_HEADERS = {
    "aggressive_instcombine": "AggressiveInstCombine",
    "coroutines": "Coroutines",
    "instcombine": "InstCombine",
    "ipo": "IPO",
    "pass_manager_builder": "PassManagerBuilder",
    "scalar": "Scalar",
    "util": "Utils",
    "vectorize": "Vectorize",
}
_TESTS_RUSTC = re.compile(r"(?i)rustc?_?(?:version|minor)|version_meta|is_min_version")


def lower(document: Document) -> Body:
    code = _MACRO.sub(lambda match: "    " if match[0] == "vec!" else f"{match[0][:-1]}_", document.text)
    return watching(_Rust(document, tree_sitter_rust.language(), code), "rust").lower()


class _Rust(TreeLowering):
    METHODS: ClassVar = {"run_passes": RUN_PASSES, "set_aa_pipeline": SET_AA_PIPELINE}
    BLOCKS = frozenset(["block"])
    TRANSPARENT = frozenset(
        ["scoped_identifier", "parenthesized_expression", "try_expression", "unsafe_block", "else_clause"]
    )

    def level(self, receiver: Node | None, arguments: Sequence[Node], signature: Signature) -> Level | None:
        kind = self.type_of(self.source(receiver)) or ""
        return "function" if signature == RUN_PASSES and "FunctionValue" in kind else signature.level

    def _attribute(self, node: Node) -> Expr | None:
        match = _ATTRIBUTE.fullmatch(self.document.text, *span_of(node))
        if match is None or match[1] == "cfg":
            return match and tests_in_text.lower(self.document, Span(*match.span(2)))
        first, dots, last = re.sub(r"\s|latest", "", match[2]).partition("..")
        below = "<=" if last.startswith("=") or not dots else "<"
        bounds = (">=", first), (below, last.lstrip("=") if dots else first)
        low, high = (
            Literal(releases.compared(sign, n, True) or releases.doubt(self.at(node))) if n else ir.TRUE
            for sign, n in bounds
        )
        return ir.Choice(low, high, None)

    def _tests(self, node: Node) -> list[Expr]:
        inner = parts(node) if node.type == "match_arm" else []
        attributes = [part for part in inner if part.type == "attribute_item"]
        before = node.prev_named_sibling
        while before and before.type.endswith(("attribute_item", "comment")):
            attributes.append(before)
            before = before.prev_named_sibling
        return [test for test in map(self._attribute, attributes) if test]

    def governed(self, node: Node, body: Body) -> Body:
        return guarded(self._tests(node), body) if body else body

    def lower(self) -> Body:
        attributes = (node for node in parts(self.root) if node.type == "inner_attribute_item")
        return guarded(filter(None, map(self._attribute, attributes)), super().lower())

    def variant(self, node: Node) -> Hashable:
        item = node if node.type.endswith("_item") else node.parent
        return item.id if item and self._tests(item) else None

    def condition(self, node: Node | None) -> Expr:
        """Each rustc comes with its own LLVM."""
        if node and _TESTS_RUSTC.search(re.sub(r"[\w:.()]{0,80}llvm_version", "", self.source(node))):
            return Literal(releases.doubt(self.at(node)))
        return super().condition(node)

    def argument(self, node: Node) -> Expr:
        """Flags for rustc are sites once a variable holds them, so `.arg("-Cpasses=...")` is given one."""
        value = self.expression(node)
        if node.type == "closure_expression" or not _FLAGS.search(self.source(node)):
            return value
        if re.match(r'[^"]*"passes=', self.source(node)):
            before = self._code[max(node.start_byte - 100, 0) : node.start_byte]
            if re.search(r'"(?:-C|--codegen)"\)\s*(?:;\s*\w+\s*)?\.arg\(\s*$', before):
                flags = [Literal(operations.constant("-C", self.at(node))), value]
                value = Apply(operations.listing(None), flags, self.at(node))
        flag = self.temporary(node)
        return Block([ir.Assign(flag, value)], flag)

    def _callable(self, node: Node, name: str) -> ir.Function:
        parameters = []
        for given in parts(field(node, "parameters")):
            if given.type not in ("self_parameter", "attribute_item"):
                words = re.findall(r"\w+", self.source(field(given, "pattern") or given))
                parameters.append(("".join(words[-1:]), self.source(field(given, "type"))))
        return self.function(
            node, name, parameters, lambda: [ir.Return(self.expression(field(node, "body")))]
        )

    def own_statement(self, node: Node) -> Body | None:
        match node.type:
            case "function_item":
                return self.definition(node, self._callable(node, self.source(field(node, "name"))))
            case "const_item" | "static_item" if (name := field(node, "name")) and field(node, "value"):
                is_constant = " mut " not in self.source(node)[:30]
                return self.declaration(name, self.expression(field(node, "value")), constant=is_constant)
            case "let_declaration" if pattern := field(node, "pattern"):
                value = self.expression(field(node, "value"))
                if pattern.type == "identifier":
                    return self.declaration(pattern, value, self.source(field(node, "type")))
                return [ir.Assign(self.pattern(pattern), value)]
            case "for_expression":
                return self.for_each(field(node, "pattern"), field(node, "value"), field(node, "body"))
            case "while_expression" | "loop_expression":
                return self.loop(node)
            case "use_declaration":
                renamed, at = re.findall(r"(\w+)\s+as\s+(\w+)", self.source(node)), self.at(node)
                bound = [ir.Assign(self.declared(new, at), ir.Import((), old, at)) for old, new in renamed]
                return [*bound, *self._headers(node)]
            case "mod_item" if not field(node, "body"):
                return [noticed(Picked((self.source(field(node, "name")),), self.at(node)))]
            case "attribute_item" | "inner_attribute_item":
                return []
        return None

    def _headers(self, use: Node) -> Body:
        """llvm-sys has a module for each header of the C API."""
        at, source, body = self.at(use), self.source(use), list[Stmt]()
        start = source.find("transforms::") if self.api and re.match(r"use (?:::)?llvm", source) else -1
        is_alone = (
            re.fullmatch(r"use [\w:]+::(?:\*|\w+|\{[\w\s,]*\});", source) and "transforms::{" not in source
        )
        around = Around(at, at if is_alone else None)
        for match in re.compile(r"\b[a-z_]+\b").finditer(source, start) if start >= 0 else ():
            if header := _HEADERS.get(match[0]):
                span = Span(at.start + match.start(), at.start + match.end())
                path = f"llvm-c/Transforms/{header}.h"
                body.append(noticed(ApiCall("llvm-sys", Role.HEADER, path, span, around)))
        return body

    def _block(self, node: Node) -> Expr:
        children = parts(node)
        last = children[-1] if children else None
        with self.scope():
            if (
                not last
                or self.source(last).endswith(";")
                or last.type.endswith("_item")
                or self._tests(last)
            ):
                nothing = ir.opaque("the block has no value that is followed", self.at(node))
                return Block(self.statements(children), nothing)
            value = parts(last)[0] if last.type == "expression_statement" else last
            return Block(self.statements(children[:-1]), self.expression(value))

    def _match(self, node: Node) -> Expr:
        at = self.at(node)
        subject = self.temporary(node)
        found: Expr = ABORTS
        for arm in reversed([arm for arm in parts(field(node, "body")) if arm.type == "match_arm"][:100]):
            pattern = field(arm, "pattern")
            spelled = self.source(pattern)
            with self.scope():
                test: Expr = ir.TRUE if spelled == "_" else ir.opaque("", at, [subject])
                if pattern and len(parts(pattern)) == 1 and parts(pattern)[0].type.endswith("_literal"):
                    value = self.expression(parts(pattern)[0])
                    test = Apply(conditions.comparison("=="), [subject, value], at)
                elif pattern:
                    self.pattern(pattern)
                for governing in self._tests(arm):
                    test = ir.Choice(governing, test, None)
                found = ir.Choice(test, self.expression(field(arm, "value")), found)
        return Block([ir.Assign(subject, self.expression(field(node, "value")))], found)

    def own_expression(self, node: Node) -> Expr | None:
        children, at = parts(node), self.at(node)
        match node.type:
            case "string_literal" | "raw_string_literal":
                return self.string(node, _ESCAPES if node.type == "string_literal" else None)
            case "char_literal":
                return self.string(node, _ESCAPES, "'", "'")
            case "block":
                return self._block(node)
            case "reference_expression" if children[:1] and children[0].type == "mutable_specifier":
                return self.effect(node, self.spoil(children[-1]))
            case "reference_expression" | "type_cast_expression" | "unary_expression" if (
                children and self.source(node)[0] not in "!-"
            ):
                return self.expression(children[0])
            case "if_expression":
                with self.scope():
                    test = self.condition(field(node, "condition"))
                    if separator := self.separator(node, test):
                        return self.effect(node, separator)
                    then = self.expression(field(node, "consequence"))
                return ir.Choice(test, then, self.expression(field(node, "alternative")))
            case "let_condition" if pattern := field(node, "pattern"):
                value = self.expression(field(node, "value"))
                return Block([ir.Assign(self.pattern(pattern), value)], ir.opaque("", at))
            case "match_expression":
                return self._match(node)
            case "array_expression" | "tuple_expression" if not field(node, "length") and all(
                c.type != "attribute_item" for c in children
            ):
                return self.listed(node, children, node.type[0] == "a" and self._is_resizable(node))
            case "struct_expression":
                return self.record(node, parts(field(node, "body")))
            case "closure_expression":
                return self.closure(node, self._callable(node, "closure"))
            case "assignment_expression" | "compound_assignment_expr":
                value = self.expression(field(node, "right"))
                return Block([self.assignment(field(node, "left"), self.sign(node), value)], ir.NOTHING)
            case "macro_invocation":
                return self._macro(node, self.source(field(node, "macro")), children[-1])
            case kind if kind.removesuffix("_expression") in _STATEMENTS:
                return Block(self.statement(node), ir.opaque("", at))
        return None

    def _is_resizable(self, array: Node) -> bool:
        """The length of an array is a part of its type, which others may have to share."""
        if self.document.text.endswith("vec!", 0, array.start_byte):
            return True
        holder = array.parent
        holder = holder.parent if holder and holder.type == "reference_expression" else holder
        if holder and self.document.text.endswith(".args", 0, holder.start_byte):
            return True
        is_alone = holder and holder.type.startswith(("let_", "const_", "static_", "field_exp", "for_"))
        return bool(is_alone) and ";" not in self.source(field(holder, "type"))

    def _macro(self, node: Node, name: str, tokens: Node) -> Expr:
        at = self.at(node)
        if name == "cfg":
            return tests_in_text.lower(self.document, span_of(tokens))
        if name in ("unreachable", "unimplemented", "todo", "bail"):
            return ABORTS
        if PRINTS.search(name.rpartition(":")[2]) and is_message(self.source(node)):
            return Block([ir.Print(ir.NOTHING, at)], ir.NOTHING)
        names = [self.named(word, at) for word in dict.fromkeys(re.findall(r"\w+", self.source(tokens)))]
        uses = [found for found in names if found.unset is None or found.name.isupper()]
        spoiled = [
            self.spoil(first)
            for first in parts(tokens)[:2]
            if name.startswith("write") and first.type == "identifier"
        ]
        return Block(spoiled, ir.opaque(f"`{name}!` is not followed", at, uses))

    def own_call(
        self, call: Node, name: str, receiver: Node | None, arguments: Sequence[Node]
    ) -> Expr | None:
        if self.mentions(_COMMAND) and (command := processes.in_rust(self, call, name, receiver, arguments)):
            return command
        if receiver:
            return self._method(call, name, receiver, arguments)
        if name == "panic_":
            return ABORTS
        if _CONVERSIONS.fullmatch(spelled := self.source(field(call, "function"))) and len(arguments) < 2:
            if arguments and name != "with_capacity":
                return self.expression(arguments[0])
            return NO_ITEMS if "Vec" in spelled else Literal(operations.EMPTY)
        if name == "concat_" and arguments:
            return self.apply(operations.CONCATENATE, call, *arguments)
        if name != "format_" or not arguments:
            return None
        at, positional = self.at(call), []
        named: dict[str, Expr] = {
            word: self.named(word, at) for word in re.findall(r"\{([A-Za-z_]\w*)", self.source(arguments[0]))
        }
        for given in arguments:
            if given.type == "assignment_expression":
                named[self.source(parts(given)[0])] = self.expression(parts(given)[-1])
            else:
                positional.append(self.expression(given))
        return Apply(operations.formatting(BRACES, list(named)), [*positional, *named.values()], at)

    def _method(self, call: Node, name: str, receiver: Node, arguments: Sequence[Node]) -> Expr | None:
        match name, arguments:
            case "join", [separator]:
                return self.apply(operations.JOIN, call, separator, receiver)
            case "push", [item] if item.type != "char_literal":
                return self.pushed(call, receiver, item)
            case "push" | "push_str" | "extend" | "extend_from_slice", [added]:
                return Block([self.assignment(receiver, "+=", self.argument(added))], ir.NOTHING)
            case "map", [closure] if closure.type == "closure_expression":
                each, function, at = self.temporary(call), self.temporary(closure), self.at(call)
                mapped = ir.Each(each, self.expression(receiver), ir.Call(function, [each], at), None, at)
                return Block([ir.Assign(function, self.expression(closure))], mapped)
            case "map_or" | "is_some_and" | "is_none_or", [*_, test] if releases.names_version(
                self.source(receiver)
            ):
                version = tests_in_text.flag("llvm_version", self.at(receiver))
                return ir.Call(self.expression(test), [version], self.at(call))
            case "enumerate", []:
                return self.apply(operations.ENUMERATE, call, receiver)
            case "pop", []:
                return self.popped(call, receiver)
            case "unwrap_or", [default]:
                given = used(self.at(call), [self.expression(receiver)])
                return Block([given], self.default(call, self.expression(default)))
            case "is_empty", []:
                return ir.negated(self.expression(receiver))
        if _CHANGES.fullmatch(name) and receiver.type == "identifier":
            return self.effect(call, self.spoil(receiver, list(map(self.argument, arguments))))
        return self.expression(receiver) if _SAME_TEXT.fullmatch(name) else None
