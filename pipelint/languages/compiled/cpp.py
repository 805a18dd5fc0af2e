"""C and C++, with their preprocessor."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

import tree_sitter_cpp
from tree_sitter import Node

from pipelint.flow import ir, operations
from pipelint.flow.ir import Apply, Block, Body, Expr, Literal, Name, Stmt
from pipelint.flow.values import Items
from pipelint.languages import tests_in_text
from pipelint.languages.compiled.preprocessor import COMMENT, Branch, Branches, Macro, preprocess
from pipelint.languages.compiled.trees import TreeLowering, field, parts
from pipelint.languages.signatures import PARSE_PASS_PIPELINE, Signature
from pipelint.model import Context, Level, Span, Tool
from pipelint.text import literals
from pipelint.text.literals import HEX, UNICODE
from pipelint.text.templates import BRACES, PERCENT
from pipelint.text.views import Document

_LEVELS: dict[str, Level] = {
    "Function": "function",
    "CGSCC": "cgscc",
    "SCC": "cgscc",
    "Loop": "loop",
    "MachineFunction": "machine-function",
}
_MANAGER = r"\b(\w+)PassManager\b|\bPassManager<\s*(?:\w+::)*(\w+)"
_EXTENDS = re.compile(
    r"ParsingCallback|registerParse\w+Callback|PassPlugin|egisterPassBuilderCallbacks|PluginInfo|Extension\.def"
)
_ESCAPES = re.compile(rf"\\(?:x{HEX}+|{UNICODE}|[0-7]{{1,3}}|\r\n|.)", re.DOTALL)
_STRING_TYPE = re.compile(
    r"(?:\w*::)*(?:string|string_view|StringRef|StringLiteral|Twine|SmallString(?:<\w+>)?|auto|char)"
)
_GROWABLE = re.compile(r"(?:\w+::)?(?:string\b|SmallString|vector|SmallVector)")
_SAME_TEXT = frozenset(
    ["c_str", "data", "str", "move", "strdup", "static_cast", "const_cast", "reinterpret_cast"]
)
_READS = frozenset(["size", "length", "empty", "reserve"])
_IN_MACRO = re.compile(rf'(?:{COMMENT})|"((?:[^"\\\n]|\\\r\n|\\.)*)"|(\w+)|[\s\\()]+|(.)', re.DOTALL)
_DECLARATORS = tuple(f"{kind}_declarator" for kind in ("init", "pointer", "reference", "array", "function"))


def lower(document: Document) -> Body:
    return _Cpp(document).lower()


def _name_in(declarator: Node | None) -> Node | None:
    while declarator and declarator.type in _DECLARATORS:
        declarator = field(declarator, "declarator") or next(iter(parts(declarator)), None)
    return declarator


class _Cpp(TreeLowering):
    METHODS = {
        "parsePassPipeline": PARSE_PASS_PIPELINE,
        "parseAAPipeline": Signature(Tool.AA_PIPELINE, 1, range(2, 3)),
    }  # noqa: RUF012
    BLOCKS = frozenset(["compound_statement"])
    TRANSPARENT = frozenset(
        ["qualified_identifier", "cast_expression", "parenthesized_expression", "condition_clause"]
    )

    def __init__(self, document: Document) -> None:
        code, conditionals, self._macros = preprocess(document.text)
        super().__init__(document, tree_sitter_cpp.language(), code)
        self._branches = Branches(conditionals)
        self._outer_types: dict[str, set[str]] = {}  # of members and global variables
        self.context = Context(extensible=_EXTENDS.search(document.text) is not None)

    def lower(self) -> Body:
        body: list[Stmt] = []
        places: dict[tuple[str, int], int] = {}
        # A header's guard is tested before it is defined, and all macros are defined first here.
        guards = set(
            re.findall(
                r"#\s*if(?:ndef\s+|\s*!\s*defined\W+)(\w+)\W.{0,200}?#\s*define\s+\1\b",
                self.document.text,
                re.DOTALL,
            )
        )
        self._defined = {macro.name for macro in self._macros} - guards
        body += [ir.Assign(Name(f"{name}#defined", Span(0, 0)), ir.FALSE) for name in sorted(self._defined)]
        for macro in self._macros:
            around, at = self._branches.at(macro.body.start), self.document.locate(macro.body)
            again = places.setdefault((macro.name, id(around)), macro.body.start) != macro.body.start
            value = ir.opaque(f"`{macro.name}` is defined several times", at) if again else self._macro(macro)
            defined: list[Stmt] = [
                ir.Assign(Name(macro.name, at), value if isinstance(value, Literal) else ir.Late(value, ""))
            ]
            defined += [ir.Assign(Name(f"{macro.name}#defined", at), ir.TRUE)] * (macro.name in self._defined)
            defined += [ir.Do(value)] * macro.has_parameters
            body += self._under(around, defined)
        return [*body, *super().lower()]

    def _macro(self, macro: Macro) -> Expr:
        at, tokens = (
            self.document.locate(macro.body),
            list(_IN_MACRO.finditer(self.document.text, *macro.body)),
        )
        if not macro.has_parameters and all(token[1] is None for token in tokens):
            if sum(bool(token[2] or token[3]) for token in tokens) > 1:
                return tests_in_text.lower(self.document, macro.body, self._in_directive)
        texts: list[Expr] = [
            Literal(literals.Literal(self.document, Span(*token.span(1)), _ESCAPES, literals.escaping('"')))
            if token[1] is not None
            else Literal(operations.constant(token[2], at))
            if token[2].isdecimal()
            else self.named(token[2], at)
            for token in tokens
            if token[1] is not None or token[2]
        ]
        if macro.has_parameters or any(token[3] for token in tokens):
            return ir.opaque(
                f"the macro `{macro.name}` is not followed", at, [t for t in texts if isinstance(t, Name)]
            )
        return texts[0] if len(texts) == 1 else Apply(operations.CONCATENATE, texts, at)

    def _in_directive(self, name: str, at: Span) -> Expr:
        macro = name.removesuffix("#defined")
        return Name(name, at) if macro in self._defined else tests_in_text.flag(macro, at)

    def _test(self, branch: Branch) -> Expr:
        (tests, _), number = branch
        found: Expr = ir.TRUE
        for index, (directive, span) in enumerate(tests[: number + 1][-20:], max(number - 19, 0)):
            test: Expr = ir.TRUE
            if directive.endswith("def"):
                name = "".join(re.findall(r"\w+", self.document.text[span.start : span.end])[:1])
                test = self._in_directive(f"{name}#defined", self.document.locate(span))
                test = ir.negated(test) if directive.endswith("ndef") else test
            elif directive != "else":
                test = tests_in_text.lower(self.document, span, self._in_directive)
            found = ir.Choice(found, test if index == number else ir.negated(test), None)
        return found

    def _under(self, branches: Sequence[Branch], body: Body) -> Body:
        for branch in reversed(branches if body else ()):
            body = [ir.If(self._test(branch), body)]
        return body

    def _within(self, node: Node, outer: Node | None) -> Sequence[Branch]:
        """The branches that a node lies in, and the one round it does not."""
        inner = self._branches.at(node.start_byte)
        shared = self._branches.at(outer.start_byte) if outer and outer != self.root else ()
        return [
            branch
            for depth, branch in enumerate(inner)
            if depth >= len(shared) or shared[depth] is not branch
        ]

    def governed(self, node: Node, body: Body) -> Body:
        return self._under(self._within(node, node.parent), body)

    def term(self, node: Node, whole: Node, absent: Expr = Literal(operations.EMPTY)) -> Expr:  # noqa: B008
        """A part of an expression that is compiled only under a condition."""
        found, outer = self.expression(node), whole
        while (
            outer.parent
            and outer.parent.type not in ("compound_statement", "translation_unit")
            and not outer.type.endswith(("statement", "declaration"))
        ):
            outer = outer.parent
        for branch in reversed(self._within(node, outer)):
            found = ir.Choice(self._test(branch), found, absent)
        return found

    def with_arguments(self, call: Node, dropped: Sequence[Node], run: Expr) -> Expr:
        return (
            Block(self._under(self._within(dropped[0], call), [ir.Do(run)]), ir.opaque(""))
            if dropped
            else run
        )

    def level(self, receiver: Node | None, arguments: Sequence[Node], signature: Signature) -> Level | None:
        if signature != PARSE_PASS_PIPELINE:
            return signature.level
        spelled = self.source(arguments[0])
        name = "".join(re.findall(r"\w+", spelled)[-1:])
        local = None if re.search(r"\.|->", spelled) else self.type_of(name)
        matches = [
            re.search(_MANAGER, kind)
            for kind in (self._outer_types.get(name, ()) if local is None else [local])
        ]
        levels = {match and _LEVELS.get(match[1] or match[2]) for match in matches}
        return levels.pop() if len(levels) == 1 else None

    def _parameters(self, declarator: Node | None) -> list[tuple[str, str]]:
        while declarator and not field(declarator, "parameters"):
            declarator = field(declarator, "declarator") or next(iter(parts(declarator)), None)
        listed = parts(field(declarator, "parameters"))
        return [
            (self.source(_name_in(field(p, "declarator"))) or "_", self.source(field(p, "type")))
            for p in listed
        ]

    def own_statement(self, node: Node) -> Body | None:
        match node.type:
            case "function_definition":
                name = "".join(re.findall(r"\w+", self.source(_name_in(field(node, "declarator"))))[-1:])
                body = partial(self.statement, field(node, "body"))
                return self.definition(
                    self.function(node, name or "function", self._parameters(field(node, "declarator")), body)
                )
            case "declaration" | "field_declaration":
                nested = self.statement(field(field(node, "type"), "body"))
                return [
                    *nested,
                    *(s for d in node.children_by_field_name("declarator") for s in self._declare(node, d)),
                ]
            case "for_range_loop":
                return self.loop(
                    node, _name_in(field(node, "declarator")), field(node, "right"), field(node, "body")
                )
            case "for_statement" | "while_statement" | "do_statement":
                return self.loop(node, None, None, field(node, "body"))
            case "switch_statement":
                return self.switch(node, field(node, "condition"), self._cases(parts(field(node, "body"))))
            case "catch_clause":
                return [ir.If(ir.opaque("", self.at(node)), self.statement(field(node, "body")))]
            case "throw_statement":
                return [ir.Leave.ABORT]
        return None

    def _cases(self, listed: Sequence[Node]) -> list[tuple[Sequence[Node], partial[list[Stmt]]]]:
        """A case that does not end in a jump goes on into the next."""
        cases = []
        for index, case in enumerate(listed):
            body: list[Node] = []
            for following in listed[index : index + 20]:
                body += [part for part in parts(following) if part != field(following, "value")]
                if body and re.search(
                    r"\b(?:break|return|continue)\b[^;]*;[\s}]*$", self.source(body[-1])[-200:]
                ):
                    break
            cases.append(([value] if (value := field(case, "value")) else [], partial(self.statements, body)))
        return list(cases)

    def _declare(self, declaration: Node, declarator: Node) -> Body:
        name, kind = _name_in(declarator), self.source(field(declaration, "type"))
        value = field(declarator, "value") or field(declaration, "default_value")
        if name is None:
            return []
        described = self.source(declaration).split("(")[0] if kind == "auto" else kind
        if not self.in_function:
            self._outer_types.setdefault(self.source(name), set()).add(described)
        qualifiers = " ".join(self.source(c) for c in declaration.children if c.type == "type_qualifier")
        lowered: Expr
        if (
            declarator.type == "function_declarator" and self.in_function
        ):  # `StringRef Text(Name)` reads as one
            given = [self.named(self.source(p), self.at(p)) for p in parts(field(declarator, "parameters"))]
            lowered = (
                given[0]
                if len(given) == 1 and _STRING_TYPE.fullmatch(kind)
                else ir.opaque("it is an object", self.at(name), given)
            )
            spoiled = [self._spoil(p, "a stream writes to it") for p in given if "ostream" in kind]
            return [*spoiled, *self.declaration(name, lowered, described)]
        # Other files set a member, and define what is only declared.
        if not self.in_function and (
            value is None or (declaration.type == "field_declaration" and not qualifiers)
        ):
            return [ir.Do(ir.opaque("", self.at(value), [self.expression(value)]))] if value else []
        if value:
            lowered = self._constructed(
                kind,
                value,
                declarator.type == "init_declarator" and "[" in self.source(field(declarator, "declarator")),
            )
        elif _GROWABLE.match(kind):
            lowered = Literal(Items(()) if "ector" in kind else operations.EMPTY)
        else:
            lowered = ir.opaque(f"`{self.source(name)}` is set in a way that is not followed", self.at(name))
        constant = "constexpr" in qualifiers or (
            "const" in qualifiers and "*" not in self.source(declarator)[:2]
        )
        return self.declaration(name, lowered, described, constant)

    def _spoil(self, name: Name, reason: str) -> Stmt:
        return ir.Assign(name, ir.opaque(reason, name.span, [name]), ir.Where.NEAREST)

    def _constructed(self, kind: str, value: Node, is_array: bool = False) -> Expr:
        """What `Kind name(...)`, `Kind name{...}` or `Kind name = ...` holds."""
        if value.type not in ("argument_list", "initializer_list"):
            return self.expression(value)
        elements = parts(value)
        if len(elements) == 1 and _STRING_TYPE.fullmatch(kind) and not is_array:
            return self.expression(elements[0])
        if value.type == "argument_list":
            return self.unknown(value)
        if any(self._within(element, value) for element in elements):
            each = [self.term(e, value, ir.NOTHING) for e in elements]
            return Apply(
                operations.EXTEND,
                [
                    ir.Choice(e, Apply(operations.listing(None), [e], self.at(value)), ir.NOTHING)
                    for e in each
                ],
                self.at(value),
            )
        if "map<" in kind.lower() and all(len(parts(element)) == 2 for element in elements):
            return self.apply(
                operations.table(), value, *(part for element in elements for part in parts(element))
            )
        return self.listed(value, elements, resizable="vector<" in kind.lower())

    def own_expression(self, node: Node) -> Expr | None:
        children, at = parts(node), self.at(node)
        match node.type:
            case "string_literal":
                return self.string(node, _ESCAPES)
            case "raw_string_literal":
                return self.string(node, None, "(", ")")
            case "char_literal":
                return self.string(node, _ESCAPES, "'", "'")
            case "concatenated_string" if not node.has_error:
                return Apply(
                    operations.adjacent(self.document, list(map(self.span, children))),
                    [self.term(c, node) for c in children],
                    at,
                )
            case "user_defined_literal":
                return self.expression(children[0])
            case "conditional_expression" if len(children) == 3:
                return ir.Choice(*map(self.expression, children))
            case "compound_literal_expression":
                return self._constructed(self.source(children[0]), children[-1])
            case "initializer_list":
                return self._constructed("", node)
            case "lambda_expression":
                return self.function(
                    node,
                    "lambda",
                    self._parameters(field(node, "declarator")),
                    partial(self.statement, field(node, "body")),
                )
            case "assignment_expression":
                left, operator = field(node, "left"), field(node, "operator")
                return Block(
                    [
                        self.assignment(
                            left, operator.type if operator else "=", self.expression(field(node, "right"))
                        )
                    ],
                    ir.opaque("", at),
                )
            case "update_expression" if children:
                return Block([self.change(children[0], operations.SPOIL, [])], ir.opaque("", at))
            case "pointer_expression" if (
                children
                and self.source(node)[0] == "&"
                and self.type_of(self.source(children[0])) is not None
            ):
                return Block(
                    [self._spoil(self.named(self.source(children[0]), at), "its address is taken")],
                    ir.opaque("", at),
                )
        return None

    def own_call(
        self, call: Node, name: str, receiver: Node | None, arguments: Sequence[Node]
    ) -> Expr | None:
        at = self.at(call)
        if receiver:
            return self._method(call, name, receiver, arguments)
        if len(arguments) == 1 and (name in _SAME_TEXT or _STRING_TYPE.fullmatch(name)):
            return self.expression(arguments[0])
        if name == "join" and len(arguments) == 2:
            return self.apply(operations.JOIN, call, arguments[1], arguments[0])
        if name in ("format", "formatv") and arguments:
            return self.apply(operations.formatting(BRACES), call, *arguments)
        if name in ("sprintf", "snprintf") and (template := arguments[2 if name == "snprintf" else 1 :]):
            return Block(
                [
                    self.assignment(
                        arguments[0], "=", self.apply(operations.formatting(PERCENT), call, *template)
                    )
                ],
                ir.opaque("", at),
            )
        if re.fullmatch(r"str[nl]?(?:cat|cpy)|memcpy", name) and len(arguments) > 1:
            sign = {"strcat": "+=", "strcpy": "="}.get(name, "")
            return Block(
                [self.assignment(arguments[0], sign, self.expression(arguments[1]))], ir.opaque("", at)
            )
        if name in ("abort", "report_fatal_error", "llvm_unreachable"):
            return Block([ir.Leave.ABORT], ir.NOTHING)
        return self._by_reference(call, name, arguments)

    def _by_reference(self, call: Node, name: str, arguments: Sequence[Node]) -> Expr | None:
        """A function may add to a string that it is given, unless the file shows that it takes a copy."""
        given = [
            a
            for a in arguments
            if a.type == "identifier" and _GROWABLE.match(self.type_of(self.source(a)) or "")
        ]
        head = (
            re.search(
                rf"[\w*&>]\s+[*&]?(?:\w+::)*{name}\s*\(([^;{{}}()]*\w[ &*]+\w[^;{{}}()]*)\)", self._code
            )
            if given
            else None
        )
        if (
            not given
            or re.search(r"print|log", name)
            or (head and not re.search(r"(?:^|,)(?![^,]*const)[^,]*(?:string|String|ector)[^,]*&", head[1]))
        ):
            return None
        at = self.at(call)
        more = operations.unfinished(f"`{name}` may add to it", at)
        used = ir.opaque(
            f"what `{name}` gives is not known", at, [self.expression(argument) for argument in arguments]
        )
        return Block(
            [ir.Do(used), *(self.change(argument, more, []) for argument in given)], used._replace(uses=())
        )

    def _method(self, call: Node, name: str, receiver: Node, arguments: Sequence[Node]) -> Expr | None:
        if name in _SAME_TEXT and not arguments:
            return self.expression(receiver)
        kind = self.type_of(self.source(receiver))
        if name in _READS:
            test = self.apply(operations.SAME, call, receiver)
            return ir.negated(test) if name == "empty" else Block([ir.Do(test)], ir.opaque("", self.at(call)))
        if (
            name in ("push_back", "emplace_back")
            and len(arguments) == 1
            and arguments[0].type != "char_literal"
        ):
            return self.pushed(call, receiver, arguments[0])
        if (
            name in ("append", "push_back", "assign")
            and len(arguments) == 1
            and receiver.type == "identifier"
        ):
            return Block(
                [self.assignment(receiver, "=" if name == "assign" else "+=", self.expression(arguments[0]))],
                self.expression(receiver),
            )
        if name == "at" and len(arguments) == 1:
            return self.apply(operations.INDEX, call, receiver, arguments[0])
        if kind and _GROWABLE.match(kind) and name not in ("find", "begin", "end", "substr", "compare"):
            return Block(
                [self.change(receiver, operations.SPOIL, list(map(self.expression, arguments)))],
                ir.opaque("", self.at(call)),
            )
        return self._by_reference(call, name, arguments)
