"""C and C++, with their preprocessor."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from functools import cached_property, partial
from typing import ClassVar

import tree_sitter_cpp
from tree_sitter import Node

from pipelint.flow import conditions, ir, operations
from pipelint.flow.ir import Apply, Block, Body, Expr, Literal, Name, Operation, Stmt
from pipelint.flow.values import Value, as_text, known_text, unknown_of
from pipelint.languages import tests_in_text
from pipelint.languages.compiled import processes
from pipelint.languages.compiled.api_calls import watching
from pipelint.languages.compiled.preprocessor import COMMENT, Branch, Branches, Macro, preprocess
from pipelint.languages.compiled.trees import ABORTS, NO_ITEMS, TreeLowering
from pipelint.languages.pass_api import ApiCall, Around, Picked, Role
from pipelint.languages.signatures import MLIR_CALLS, PARSE_PASS_PIPELINE, PRINTS, Signature, pipeline_call
from pipelint.languages.statements import guarded, noticed, used
from pipelint.languages.syntax_trees import field, parts, span_of
from pipelint.model import HOLE, Context, Edit, Form, Level, Span, Tool, Unwritable
from pipelint.text import literals
from pipelint.text.literals import HEX, UNICODE
from pipelint.text.strings import Text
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
_GROWABLE = re.compile(
    r"(?!const\b).*?(?:\bstring\b|SmallString|[vV]ector|string_?o?stream|svector_ostream|char\[)"
)
_SAME_TEXT = re.compile(
    r"mlirStringRefCreateFromCString|c_str|data|str|getValue|move|strdup|to_string|(?:static|const|reinterpret)_cast"
)
_WRAPS = re.compile(r"ErrorOr<|findProgramByName")
_READS = re.compile(r"size|length|empty|reserve|flush")
_KEEPS = re.compile(r"r?find\w*|substr|compare|front|back|count|contains|(?:starts|ends)_?with")
_PRINTED_TO = re.compile(r"[\w:]*(?:errs|outs|dbgs|cerr|cout)\b")
_GUARD = re.compile(r"#\s*if(?:ndef\s+|\s*!\s*defined\W+)(\w+)\W(?=.{0,200}?#\s*define\s+\1\b)", re.DOTALL)
_HEAD = re.compile(r"[\w*&>]\s+[*&]?(?:\w+::)*(\w+)\s*\(([^;{}()]*\w[ &*]+\w[^;{}()]*)\)")
_WRITABLE = re.compile(
    r"(?:^|,)(?!\s*const\b|[^,]*const\s*[&*][\w\s]*(?:,|$))"
    r"[^,]*(?:(?:[sS]tring|ector|stream)[^,]*&|char\s*\*)"
)
_IN_MACRO = re.compile(rf'(?:{COMMENT})|"((?:[^"\\\n]|\\\r\n|\\.)*)"|(\w+)|[\s\\()]+|(.)', re.DOTALL)
_JUMPS = re.compile(r"\b(?:break|return|continue)\b[^;]*;[\s}]*$")
_DECLARATORS = tuple(f"{kind}_declarator" for kind in ("init", "pointer", "reference", "array", "function"))


def lower(document: Document) -> Body:
    return watching(_Cpp(document), "cpp").lower()


def lower_directives(document: Document, places: Sequence[Span]) -> Body:
    """The macros and includes alone, and for an observer each of these places, under its `#if`s."""
    return _Cpp(document).directives(places)


def _name_in(declarator: Node | None) -> Node | None:
    while declarator and declarator.type in _DECLARATORS:
        declarator = field(declarator, "declarator") or next(iter(parts(declarator)), None)
    return declarator


def _is_defined(value: Value) -> Value:
    return conditions.truth(value) if unknown_of(value) else value is not None


class _Buffer(Text):
    """The text in an array of characters. Where its size is not known, the text may not grow."""

    def __init__(self, room: Value, value: Value) -> None:
        super().__init__([as_text(value).piece()])
        size = int(digits[:9]) if (digits := known_text(room) or "").isdecimal() else 0
        self._room = size - 1 - len(self.text) - 10 * self.text.count(HOLE)

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        if sum(len(text) - (end - start) for (start, end), text in edits) > max(self._room, 0):
            raise Unwritable("the new text may not fit in its array")
        return super().write(edits)


_BUFFER = Operation(_Buffer)
_PRINTF = operations.formatting(PERCENT)


class _Cpp(TreeLowering):
    METHODS: ClassVar = {
        "parsePassPipeline": PARSE_PASS_PIPELINE,
        "parseAAPipeline": Signature(Tool.AA_PIPELINE, 1, range(2, 3)),
    }
    BLOCKS = frozenset(["compound_statement"])
    TRANSPARENT = frozenset(
        ["qualified_identifier", "cast_expression", "parenthesized_expression", "condition_clause"]
    )

    def __init__(self, document: Document) -> None:
        code, conditionals, self._macros, self._includes = preprocess(document.text)
        super().__init__(document, tree_sitter_cpp.language(), code)
        self._branches = Branches(conditionals)
        self._outer_types: dict[str, set[str]] = {}  # of members and global variables
        self.context = Context(extensible=_EXTENDS.search(document.text) is not None)
        self._uses_mlir = re.search(r"mlir\b|\bmlir[A-Z]|OpPassManager", document.text) is not None
        self._guards = set(_GUARD.findall(document.text))

    def lower(self) -> Body:
        return [*self.directives(), *super().lower()]

    def directives(self, watched: Sequence[Span] = ()) -> Body:
        """All macros are defined first. One that is not defined is nothing."""
        names = sorted({macro.name for macro in self._macros} - self._guards)
        body: list[Stmt] = [ir.Assign(Name(name, Span(0, 0)), ir.NOTHING) for name in names]
        places: dict[Hashable, int] = {}
        for macro in self._macros:
            start, at, value = macro.body.start, self.document.locate(macro.body), self._macro(macro)
            if places.setdefault((macro.name, self._variant_at(start)), start) != start:
                value = ir.opaque(f"`{macro.name}` is defined several times", at)
            defined: list[Stmt] = [ir.Do(value)] * macro.has_parameters
            defined.append(self.constant(Name(macro.name, at), value))
            if re.search(r"parsePassPipeline|LLVMRunPasses", self.document.text[start : macro.body.end]):
                text = ir.opaque(f"the macro `{macro.name}` is not followed", at)
                defined.append(ir.Do(pipeline_call(Tool.PIPELINE, text, at, self.context)))
            body += self._under(self._branches.at(start), defined)
        for path, directive in self._includes:
            included = noticed(self._included(path, directive))
            body += self._under(self._branches.at(path.start), [included])
        for place in watched:
            body += self._under(self._branches.at(place.start), [noticed(self.document.locate(place))])
        return body

    def _included(self, path: Span, directive: Span) -> ApiCall | Picked:
        name, at = self.document.text[path.start : path.end], self.document.locate(directive)
        if not name.startswith(("llvm/", "llvm-c/")):
            return Picked((name,), at)
        span = self.document.locate(path)  # No function holds it, so its name stands for one.
        return ApiCall("cpp", Role.HEADER, name, span, Around(span, at))

    def if_compiled(self, node: Node, body: Body) -> Body:
        return self._under(self._branches.at(node.start_byte), body)

    def _variant_at(self, position: int) -> Hashable:
        around = self._branches.at(position)
        return tuple(found.branches[n] for found, n in around if not self._is_guard(found.tests[0][1]))

    def _is_guard(self, test: Span) -> bool:
        return self.document.text[test.start : test.end].strip() in self._guards

    def variant(self, node: Node) -> Hashable:
        return self._variant_at(node.start_byte)

    def _macro(self, macro: Macro) -> Expr:
        at = self.document.locate(macro.body)
        tokens = list(_IN_MACRO.finditer(self.document.text, *macro.body))
        is_plain = not macro.has_parameters and all(token[1] is None for token in tokens)
        if is_plain and any(token[3] for token in tokens):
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
            names = [text for text in texts if isinstance(text, Name)]
            return ir.opaque(f"the macro `{macro.name}` is not followed", at, names)
        return texts[0] if len(texts) == 1 else Apply(operations.CONCATENATE, texts, at)

    def _in_directive(self, name: str, at: Span) -> Expr:
        macro = name.removesuffix("#defined")
        if macro in self._guards:  # it is tested before it is defined
            is_of_header = re.search(r"(?i)_(?:h|hh|hpp|inc\w*)_*$", macro)
            return ir.FALSE if is_of_header else tests_in_text.flag(macro, at)
        value = Name(macro, at, ir.Import((), macro, at))
        return value if macro == name else Apply(Operation(_is_defined), [value], at)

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
        return guarded(map(self._test, reversed(branches)), body) if body else body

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

    def compiled(self, node: Node, outer: Node, found: Expr, absent: Expr) -> Expr:
        while outer.parent and not outer.type.endswith(("statement", "declaration")):
            outer = outer.parent
        for branch in reversed(self._within(node, outer)):
            found = ir.Choice(self._test(branch), found, absent)
        return found

    def level(self, receiver: Node | None, arguments: Sequence[Node], signature: Signature) -> Level | None:
        if signature != PARSE_PASS_PIPELINE:
            return signature.level
        spelled = self.source(arguments[0])
        name = "".join(re.findall(r"\w+", spelled)[-1:])
        local = None if re.search(r"\.|->", spelled) else self.type_of(name)
        kinds = self._outer_types.get(name, ()) if local is None else [local]
        matches = [re.search(_MANAGER, kind) for kind in kinds]
        levels = {match and _LEVELS.get(match[1] or match[2]) for match in matches}
        return levels.pop() if len(levels) == 1 else None

    def _type(self, declaration: Node) -> str:
        qualifiers = [self.source(child) for child in declaration.children if child.type == "type_qualifier"]
        return " ".join([*qualifiers, self.source(field(declaration, "type"))])

    def _callable(self, node: Node, name: str) -> ir.Function:
        declarator = field(node, "declarator")
        while declarator and not field(declarator, "parameters"):
            declarator = field(declarator, "declarator") or next(iter(parts(declarator)), None)
        listed = parts(field(declarator, "parameters"))
        names = [(self.source(_name_in(field(p, "declarator"))) or "_", self._type(p)) for p in listed]
        body = [part for part in parts(node) if part.type.endswith(("_statement", "initializer_list"))]
        function = self.function(node, name, names, partial(self.statements, body))
        defaults = [(given := field(p, "default_value")) and self.expression(given) for p in listed]
        parameters = [p._replace(default=d) for p, d in zip(function.parameters, defaults, strict=True)]
        return function._replace(parameters=parameters)

    def own_statement(self, node: Node) -> Body | None:
        match node.type:
            case "function_definition":
                name = "".join(re.findall(r"\w+", self.source(_name_in(field(node, "declarator"))))[-1:])
                return self.definition(node, self._callable(node, name or "function"))
            case "declaration" | "field_declaration":
                nested = self.statement(field(field(node, "type"), "body"))
                declarators = node.children_by_field_name("declarator")
                return [*nested, *(part for each in declarators for part in self._declare(node, each))]
            case "for_range_loop":
                variable = _name_in(field(node, "declarator"))
                return self.for_each(variable, field(node, "right"), field(node, "body"))
            case "for_statement" | "while_statement" | "do_statement":
                return self.loop(node)
            case "switch_statement":
                return self.switch(node, field(node, "condition"), self._cases(parts(field(node, "body"))))
            case "catch_clause":
                return [ir.If(ir.opaque("", self.at(node)), self.statement(field(node, "body")))]
            case "throw_statement":
                return [ir.Leave.ABORT]
        return None

    def _cases(self, listed: Sequence[Node]) -> list[tuple[list[Node], list[Node]]]:
        """A case that does not end in a jump goes on into the next."""
        cases = []
        for index, case in enumerate(listed):
            body: list[Node] = []
            for following in listed[index : index + 20]:
                body += [part for part in parts(following) if part != field(following, "value")]
                if body and _JUMPS.search(self.source(body[-1])[-200:]):
                    break
            cases.append(([value] if (value := field(case, "value")) else [], body))
        return cases

    def _declare(self, declaration: Node, declarator: Node) -> Body:
        name = _name_in(declarator)
        if name is None:
            return []
        word, kind = self.source(name), self._type(declaration)
        value = field(declarator, "value") or field(declaration, "default_value")
        inner = field(declarator, "declarator") if declarator.type == "init_declarator" else declarator
        shape = self.source(inner)  # `*name`, `&name`, `name[4]`
        if kind == "auto":
            kind = self.source(declaration).split("(")[0]
        elif kind.endswith("char") and (size := re.fullmatch(r"\w+\s*(\[\w*\])", shape)):
            kind += size[1]
        if not self.in_function:
            self._outer_types.setdefault(word, set()).add(kind)
            # Other files set a member, and define what is only declared.
            if value is None or (declaration.type == "field_declaration" and "const" not in kind):
                return [used(self.at(name), [self.expression(value)])]
        # `StringRef Text(Name)` reads as the declaration of a function.
        given = parts(field(declarator, "parameters"))
        is_stream = re.search("raw_s(?:tring|vector)_ostream", kind) is not None
        source = self.source(next(iter(given or parts(value)), None) if is_stream else value)
        if source in self.locals and (is_stream or shape.startswith("&")):  # another name for it
            variable, its_kind = self.locals[source]
            self.locals[word] = variable, kind if is_stream else its_kind
            return []
        lowered = self._initial(name, self.source(field(declaration, "type")), shape, value, given)
        if self.api and self.in_function:
            lowered = self.api.declared(declaration, word, shape, value, lowered)
        constant = "constexpr" in kind or (kind.startswith("const") and not shape.startswith("*"))
        return self.declaration(name, self._fitted(kind, lowered, self.at(name)), kind, constant)

    def _initial(self, name: Node, kind: str, shape: str, value: Node | None, given: Sequence[Node]) -> Expr:
        if value:
            return self._constructed(kind, value, "[" in shape)
        uses = [self.named(self.source(part), self.at(part)) for part in given]
        if len(uses) == 1 and _STRING_TYPE.fullmatch(kind):
            return uses[0]
        if not uses and kind == "char" and re.fullmatch(r"\*\s*\w+\s*\[.*\]", shape):
            return NO_ITEMS if self.in_function else ir.opaque("any function may fill it", self.at(name))
        if not uses and _GROWABLE.match(kind) and shape.isidentifier():
            return self.empty(name, "ector" in kind)
        return ir.opaque(f"`{self.source(name)}` is set in a way that is not followed", self.at(name), uses)

    def _option(self, arguments: Node) -> Expr:
        """A `cl::opt` has the value of its `cl::init`, unless the user gives another."""
        for argument in parts(arguments):
            default = parts(field(argument, "arguments"))
            is_initial = re.match(r"(?:\w*::)*init\s*\(", self.source(argument))
            if is_initial and default and self.source(default[0]) != '""':
                return self.default(arguments, self.expression(default[0]))
        return ir.opaque("it is an option with no default", self.at(arguments), [self.unknown(arguments)])

    def _fitted(self, kind: str | None, value: Expr, at: Span) -> Expr:
        size = re.search(r"char\[(\w+)\]", kind or "")
        if size is None:
            return value
        room = Literal(operations.constant(size[1])) if size[1].isdecimal() else self.named(size[1], at)
        return Apply(_BUFFER, [room, value], at)

    def _constructed(self, kind: str, value: Node, is_array: bool = False) -> Expr:
        """What `Kind name(...)`, `Kind name{...}` or `Kind name = ...` holds."""
        if value.type not in ("argument_list", "initializer_list"):
            return self.expression(value)
        elements = parts(value)
        if re.match(r"(?:\w*::)*opt<", kind):
            return self._option(value)
        if len(elements) == 1 and _STRING_TYPE.fullmatch(kind) and not is_array:
            return self.expression(elements[0])
        if value.type == "argument_list":
            return self.unknown(value)
        if any(self._within(element, value) for element in elements):
            each = [self.compiled(e, value, self.listed(e, [e], False), ir.NOTHING) for e in elements]
            return Apply(operations.EXTEND, each, self.at(value))
        if elements and all(element.type == "initializer_pair" for element in elements):
            return self.record(value, elements)
        if "map<" in kind.lower() and all(len(parts(element)) == 2 for element in elements):
            return self.table(value, elements)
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
                adjacent = operations.adjacent(self.document, list(map(span_of, children)))
                return Apply(adjacent, [self.term(child, node) for child in children], at)
            case "user_defined_literal":
                return self.expression(children[0])
            case "conditional_expression" if len(children) == 3:
                return ir.Choice(self.condition(children[0]), *map(self.expression, children[1:]))
            case "compound_literal_expression":
                return self._constructed(self.source(children[0]), children[-1])
            case "initializer_list":
                return self._constructed("", node)
            case "lambda_expression":
                return self.closure(node, self._callable(node, "lambda"))
            case "assignment_expression":
                sign, value = self.sign(node), self.expression(field(node, "right"))
                if sign == "=" and (stored := processes.stored(self, node, value)):
                    return stored
                assigned = self.effect(node, self.assignment(field(node, "left"), sign, value))
                return self.api.assigned(node, assigned) if self.api else assigned
            case "new_expression" if self.api:
                return self.api.constructed(node, self.source(field(node, "type")), self.unknown(node))
            case "pointer_expression" if children:
                return self._pointer(node, children[0])
            case "update_expression" if children:
                return self.effect(node, self.spoil(children[0]))
            case "binary_expression" if any(child.type == "<<" for child in node.children):
                return self._streamed(node)
        return None

    def _pointer(self, node: Node, operand: Node) -> Expr | None:
        sign, kind = self.source(node)[0], self.type_of(self.source(operand))
        if "PassManager" in (kind or "") or (sign == "*" and self._wraps(operand)):
            return self.expression(operand)
        return self.effect(node, self.spoil(operand)) if sign == "&" and kind is not None else None

    def _streamed(self, node: Node) -> Expr | None:
        stream, *values = self.terms(node, "<<")
        if _PRINTED_TO.match(self.source(stream)):
            return self.printed(node, values)
        if "stream" not in self._growable(stream):
            return None
        added = [self.term(value, node) for value in values]
        return self.effect(node, self.change(stream, operations.CONCATENATE, added))

    def _wraps(self, node: Node) -> bool:
        """Whether it is a local variable that holds a value or a failure."""
        return _WRAPS.search(self.type_of(self.source(node)) or "") is not None

    def _growable(self, node: Node) -> str:
        """The type of a local variable whose text or items can be changed."""
        kind = self.type_of(self.source(node)) if node.type == "identifier" else None
        return kind if kind and _GROWABLE.match(kind) else ""

    def own_call(
        self, call: Node, name: str, receiver: Node | None, arguments: Sequence[Node]
    ) -> Expr | None:
        if receiver:
            return self._method(call, name, receiver, arguments)
        if (signature := MLIR_CALLS.get(name)) and len(arguments) in signature.arities and self._uses_mlir:
            # With a pass manager to fill, the text is a list. What that is anchored on is not followed.
            is_list = name != "mlirParsePassPipeline" and len(arguments) > 1
            form: Form = "list" if is_list else "anchored" if name == "parsePassPipeline" else ""
            text = self.expression(arguments[signature.position])
            return pipeline_call(signature.tool, text, self.at(call), Context(extensible=True, form=form))
        if len(arguments) == 1 and (_SAME_TEXT.fullmatch(name) or _STRING_TYPE.fullmatch(name)):
            return self.expression(arguments[0])
        if name == "join" and len(arguments) == 2:
            return self.apply(operations.JOIN, call, arguments[1], arguments[0])
        if name in ("format", "formatv") and arguments:
            is_printf = name == "format" and "%" in self.source(arguments[0])  # LLVM's own
            return self.apply(_PRINTF if is_printf else operations.formatting(BRACES), call, *arguments)
        if name in ("sprintf", "snprintf") and (template := arguments[2 if name == "snprintf" else 1 :]):
            return self._filled(call, arguments[0], self.apply(_PRINTF, call, *template))
        if name == "asprintf" and arguments[1:] and (target := parts(arguments[0])):
            text = self.apply(_PRINTF, call, *arguments[1:])
            return self.effect(call, self.assignment(target[0], "=", text))
        if name in ("strcat", "strcpy") and len(arguments) == 2:
            text = self.apply(operations.CONCATENATE, call, *arguments[name == "strcpy" :])
            return self._filled(call, arguments[0], text)
        if re.fullmatch(r"str[nl](?:cat|cpy)|mem(?:cpy|set)", name) and arguments:
            return self.effect(call, self.spoil(arguments[0], list(map(self.expression, arguments[1:]))))
        if name in ("abort", "report_fatal_error", "llvm_unreachable"):
            return ABORTS
        return processes.in_c(self, call, name, arguments) or self._by_reference(call, name, None, arguments)

    def _filled(self, call: Node, buffer: Node, text: Expr) -> Expr:
        if buffer.type == "binary_expression":  # at an offset
            return self.effect(call, self.spoil(self.terms(buffer)[0], [text]))
        kind = self.type_of(self.source(buffer)) or ""
        fitted = self._fitted(kind if re.search(r"char\[\w", kind) else "char[0]", text, self.at(call))
        return self.effect(call, self.assignment(buffer, "=", fitted))

    @cached_property
    def _takes_copies(self) -> dict[str, bool]:
        found: dict[str, bool] = {}
        for name, parameters in _HEAD.findall(self._code):
            found[name] = found.get(name, True) and not _WRITABLE.search(parameters)
        return found

    def _by_reference(
        self, call: Node, name: str, receiver: Node | None, arguments: Sequence[Node]
    ) -> Expr | None:
        """A function may add to a string that it is given, unless the file shows that it takes a copy."""
        given = [argument for argument in arguments if self._growable(argument)]
        if PRINTS.search(name):
            given = [argument for argument in given if "stream" in self._growable(argument)]
        if not given or self._takes_copies.get(name):
            return None
        more, result = operations.unfinished(f"`{name}` may add to it", self.at(call)), self.temporary(call)
        called = self.plain_call(call, name, receiver, list(map(self.expression, arguments)))
        return Block([ir.Assign(result, called), *(self.change(part, more, []) for part in given)], result)

    def _method(self, call: Node, name: str, receiver: Node, arguments: Sequence[Node]) -> Expr | None:
        if (_SAME_TEXT.fullmatch(name) or (name == "get" and self._wraps(receiver))) and not arguments:
            return self.expression(receiver)
        if _READS.fullmatch(name):
            text = self.expression(receiver)
            return ir.negated(text) if name == "empty" else self.effect(call, ir.Do(text))
        match name, arguments:
            case "push_back" | "emplace_back", [item] if item.type != "char_literal":
                return self.pushed(call, receiver, item)
            case "append" | "push_back" | "assign", [added]:
                variable = receiver
                while re.search(r"\.append$", self.source(field(variable, "function"))):  # in a chain
                    variable = parts(field(variable, "function"))[0]
                if variable.type != "identifier":
                    return self.unknown(call)
                change = self.assignment(variable, "=" if name == "assign" else "+=", self.expression(added))
                return Block([ir.Do(self.expression(receiver)), change], self.expression(variable))
            case "pop_back", []:
                return self.popped(call, receiver)
            case "at" | "lookup", [key]:
                return self.apply(operations.INDEX, call, receiver, key)
        if (self._growable(receiver) and not _KEEPS.fullmatch(name)) or name.startswith("consume_"):
            return self.effect(call, self.spoil(receiver, list(map(self.expression, arguments))))
        return self._by_reference(call, name, receiver, arguments)
