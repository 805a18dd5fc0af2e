"""The calls of the legacy pass API in C, C++, Rust and Go, lowered so that an observer can follow them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from pipelint.flow import ir, releases
from pipelint.flow.ir import Expr, Stmt
from pipelint.languages.compiled.preprocessor import preprocess
from pipelint.languages.compiled.trees import TreeLowering
from pipelint.languages.pass_api import (
    FOREIGN,
    RECEIVER,
    Api,
    ApiCall,
    Around,
    Role,
    form_of,
    others,
    uses_api,
)
from pipelint.languages.statements import noticed
from pipelint.languages.syntax_trees import field, parts
from pipelint.model import Span

_C_NAME = r"LLVM(?:Add\w+Pass\w*|\w*PassManager\w*|Initialize[A-Z]\w+|GetGlobalPassRegistry)"
_NAMES = {
    "cpp": rf"\b(?:{_C_NAME}|PassManagerBuilder|(?:create|initialize)[A-Z]\w+(?=\s*\()|create[A-Z]\w+Pass)\b",
    "rust": rf"\b(?:{_C_NAME}|PassManagerBuilder|(?<=\.)add_\w+_pass\w*)\b",
    "go": rf"\b(?:{_C_NAME}|(?<=\.)(?:(?:New)?PassManagerBuilder|Add\w+Pass\w*))\b",
}
_OF_REGISTRY = re.compile(r"(?:LLVMI|i)nitialize(?!FunctionPassManager)|LLVMGetGlobalPassRegistry")
_BINDINGS: dict[str, Api] = {"cpp": "cpp", "rust": "inkwell", "go": "go"}
_WRAPS = re.compile(r"(?:llvm::)?(?:un)?wrap(?:<.*>)?|\w+_cast<.*>", re.DOTALL)
_POINTS = ("pointer_expression", "parenthesized_expression", "cast_expression", "reference_expression")
_FUNCTIONS = ("function_definition", "function_item", "function_declaration", "method_declaration")
_CLOSURES = ("lambda_expression", "closure_expression", "func_literal")
_DECLARES = ("declaration", "let_declaration", "short_var_declaration")
_BLOCKS = ("compound_statement", "block", "statement_list")
_TARGET = re.compile(r"\s*([\w.>:-]+?)(->|\.)getTargetIRAnalysis\(\)\s*")
_FIELD = re.compile(r"[A-Z]\w+")


def watching(lowering: TreeLowering, language: str) -> TreeLowering:
    if uses_api(language, lowering.document.text):
        lowering.api = ApiCalls(lowering, language)
    return lowering


class ApiCalls:
    def __init__(self, lowering: TreeLowering, language: str) -> None:
        self._lowering, self._language = lowering, language
        self._source, self._at = lowering.source, lowering.at
        text = lowering.document.text
        bare = "?" if re.search(r"using (?:namespace )?(?:llvm::)?legacy\b", text) else ""
        self._type = re.compile(
            rf"(?:::)?(?:llvm::)?(?:(?:legacy::){bare}(?:Function)?PassManager|PassManagerBuilder)"
        )
        self._has_mlir = "mlir" in text

    def _api(self, name: str) -> Api:
        if name.startswith("LLVM"):
            return "llvm-sys" if self._language == "rust" else "c"
        return _BINDINGS[self._language]

    def _around(self, node: Node, statement: Node | None) -> Around:
        loop, outer = None, node
        while outer.parent and outer.type not in (*_FUNCTIONS, *_CLOSURES):
            outer = outer.parent
            if loop is None and outer.type.startswith(("for_", "while_", "do_", "loop_")):
                loop = self._at(outer)
        if statement is None or statement.parent is None or outer.has_error:
            return Around(self._at(outer), loop=loop)
        block = self._at(statement.parent) if statement.parent.type in _BLOCKS else None
        return Around(self._at(outer), self._at(statement), block, loop)

    def _as_statement(self, node: Node) -> Around:
        parent = node.parent
        is_whole = parent and parent.type in ("expression_statement", "defer_statement")
        return self._around(node, parent if is_whole else None)

    def _core(self, node: Node) -> Node:
        """`PM` in `wrap(&PM)` and in `*PM.get()`."""
        while True:
            function, given = field(node, "function"), parts(field(node, "arguments"))
            if node.type in _POINTS and parts(node):
                node = parts(node)[-1]
            elif len(given) == 1 and _WRAPS.fullmatch(self._source(function)):
                node = given[0]
            elif function and self._source(function).endswith(".get") and not given:
                node = parts(function)[0]
            else:
                return node

    def _operand(self, node: Node) -> Expr:
        is_plain = re.fullmatch(r"[\w.>:-]{1,200}", self._source(node))
        return self._lowering.expression(node) if is_plain else ir.opaque("", self._at(node))

    def _name_span(self, function: Node, name: str) -> Span:
        start = self._at(function).start + max(self._source(function).rfind(name), 0)
        return Span(start, start + len(name))

    def call(
        self, call: Node, name: str, receiver: Node | None, arguments: Sequence[Node], plain: Expr
    ) -> Expr:
        """`plain` is what the call is if it turns out to be of something else."""
        function = field(call, "function") or call
        spelled = self._source(function)[-200:]
        if made := re.fullmatch(r"(?:\w+::)?make_(?:unique|shared)<(.*)>", spelled):
            return self.constructed(call, made[1], plain)
        if owner := re.search(r"\b(PassManager(?:Builder)?)(?:::<.*>)?::create$", spelled):
            name = f"{owner[1]}::create"
        api = self._api(name)
        if (form := form_of(api, name)) is None:
            return plain
        texts = [self._source(argument) for argument in arguments]
        name = name.removesuffix("::create")
        found = ApiCall(api, form.role, name, self._name_span(function, name), self._as_statement(call))
        if form.role in (Role.MANAGER, Role.BUILDER):
            on_functions = "Function" in name or (api == "inkwell" and texts not in ([], ["()"]))
            return self._made(call, found._replace(on_functions=on_functions), plain)
        nodes = [
            receiver if position == RECEIVER else next(iter(arguments[position:]), None)
            for position in (form.subject, form.builder)
            if position is not None
        ]
        cores = [self._core(node) for node in nodes if node]
        if len(cores) < len(nodes):
            return plain
        found = found._replace(
            holder=self._source(cores[0]),
            arguments=others(form, self._source(receiver), texts),
            on_functions="func" in name.lower(),
        )
        if api == "cpp" and form.role is Role.ADD:
            if len(arguments) != 1:
                return plain
            found = self._added(found, arguments[0])
        return ir.Watched(found, list(map(self._operand, cores)), plain)

    def _added(self, found: ApiCall, argument: Node) -> ApiCall:
        """`add` is known by what it is given."""
        function = field(argument, "function")
        named = re.fullmatch(r"(?:::)?((?:\w+::)*)(\w+)", self._source(function))
        if function is None or named is None:
            name = "".join(re.findall(r"\w+", self._source(field(argument, "type") or argument))[-1:])
            return found._replace(name=name, span=self._at(argument), namespace=FOREIGN, arguments=())
        given = tuple(self._source(node) for node in parts(field(argument, "arguments")))
        found = found._replace(name=named[2], span=self._name_span(function, named[2]), arguments=given)
        if named[2] == "createTargetTransformInfoWrapperPass":
            machine = _TARGET.fullmatch("".join(given))
            pointer = [f"&{machine[1]}" if machine[2] == "." else f"&*{machine[1]}"] if machine else []
            return found._replace(role=Role.TARGET, arguments=tuple(pointer))
        return found._replace(namespace=named[1].removesuffix("::"))

    def _made(self, value: Node, found: ApiCall, plain: Expr) -> Expr:
        """With the local variable that the statement is there to set, if there is one."""
        statement = value.parent
        while statement and statement.type in ("init_declarator", "expression_list", "assignment_expression"):
            statement = statement.parent
        head = self._source(statement)[: value.start_byte - statement.start_byte] if statement else ""
        named = re.fullmatch(r"(?:[\w:<>* ]*?[ *])?(\w+)(?:: ?[\w<>:' ]+)?\s*:?=\s*", head[:300])
        is_local = (
            statement
            and named
            and not head.startswith("static")
            and statement.end_byte <= value.end_byte + 1
            and (statement.type in _DECLARES or self._lowering.type_of(named[1]) is not None)
            and self._lowering.in_function
        )
        if named and is_local:
            found = found._replace(holder=named[1], around=self._around(value, statement))
        return ir.Watched(found, (), plain)

    def _of_type(self, node: Node, kind: str, around: Around) -> ApiCall:
        name = kind.rpartition(":")[2]
        role = Role.BUILDER if name.endswith("Builder") else Role.MANAGER
        span = self._name_span(node, name)
        return ApiCall("cpp", role, name, span, around, on_functions="Function" in name)

    def constructed(self, node: Node, kind: str, plain: Expr) -> Expr:
        """For `new T` and `make_unique<T>`."""
        if not self._type.fullmatch(kind):
            return plain
        return self._made(node, self._of_type(node, kind, self._around(node, None)), plain)

    def declared(self, declaration: Node, name: str, shape: str, value: Node | None, plain: Expr) -> Expr:
        """For `legacy::PassManager PM;`, and for a handle that is set later."""
        kind, head = field(declaration, "type"), self._source(declaration)
        declarators = declaration.children_by_field_name("declarator")
        is_alone = len(declarators) == 1 and not head.startswith("static")
        if kind and self._type.fullmatch(self._source(kind)) and shape.startswith(name):
            around = self._around(declaration, declaration if is_alone else None)
            made = self._of_type(kind, self._source(kind), around)
            return ir.Watched(made._replace(holder=name * is_alone), (), plain)
        is_unset = self._source(value) in ("", "0", "NULL", "nullptr")
        if re.fullmatch(r"LLVMPassManager(?:Builder)?Ref", self._source(kind)) and is_alone and is_unset:
            around = self._around(declaration, declaration)
            return ir.Watched(ApiCall("c", Role.IDLE, "", self._at(declaration), around, name), (), plain)
        return plain

    def assigned(self, node: Node, plain: Expr) -> Expr:
        """For `Builder.OptLevel = 2`."""
        left = field(node, "left")
        owner, member = field(left, "argument"), field(left, "field")
        if owner is None or member is None or not _FIELD.fullmatch(self._source(member)):
            return plain
        is_plain = self._source(field(node, "operator")) == "="
        value = (self._source(field(node, "right")),) * is_plain
        around, holder = self._as_statement(node), self._source(owner)
        found = ApiCall("cpp", Role.TUNE, self._source(member), self._at(member), around, holder, value)
        return ir.Watched(found, [self._operand(owner)], plain)

    def _in_macros(self) -> Iterator[tuple[Node, Stmt]]:
        """A name in the body of a `#define` is looked up only where the macro is used."""
        text, base = self._lowering.document.text, self._lowering.document.locate(Span(0, 0)).start
        pattern = re.compile(rf"\b{_C_NAME}|(?<=llvm::)create[A-Z]\w+")
        for _, body, _ in preprocess(text).macros if "define" in text else ():
            for match in pattern.finditer(text, *body):
                at = Span(base + match.start(), base + match.end())
                found = ApiCall(self._api(match[0]), Role.NAME, match[0], at, Around(at))
                doubt = releases.doubt(at, "it stands in a macro, whose uses are not followed", "not run")
                yield self._lowering.root, ir.If(ir.Literal(doubt), [noticed(found)])

    def _statement(self, node: Node | None) -> Node | None:
        while node and node.type not in ("expression_statement", *_DECLARES):
            node = node.parent if node.type not in _BLOCKS else None
        return node

    def names(self, code: str) -> Iterator[tuple[Node, Stmt]]:
        """The compiler looks each of them up, whether or not its code ever runs."""
        yield from self._in_macros() if self._language == "cpp" else ()
        for match in re.finditer(_NAMES[self._language], code):
            node = self._lowering.root.descendant_for_byte_range(*match.span())
            if node is None or node.byte_range != match.span() or not node.type.endswith("identifier"):
                continue
            before = code[max(match.start() - 60, 0) : match.start()]
            namespace = "".join(re.findall(r"((?:\w+::)*\w+)::$", before))
            is_factory = match[0].startswith(("create", "initialize"))
            is_added = re.search(r"\badd\(\s*$", before)
            is_of_mlir = is_factory and self._has_mlir and not namespace and not is_added
            is_declared = node.parent and field(node.parent, "declarator" if is_factory else "name") == node
            is_member = self._language == "cpp" and before.endswith((".", "->"))
            if not (is_of_mlir or is_declared or is_member):
                api = self._api(match[0])
                found = ApiCall(api, Role.NAME, match[0], self._at(node), self._around(node, None))
                if (
                    _OF_REGISTRY.match(match[0])
                    and self._language != "go"
                    and (call := self._statement(node))
                ):
                    found = found._replace(role=Role.SETUP, around=self._around(node, call))
                yield node, noticed(found._replace(namespace=namespace * (api == "cpp")))
