"""Python: its statements, functions and classes."""

from __future__ import annotations

import keyword
import re
from collections.abc import Sequence
from functools import cache

from tree_sitter import Node

from pipelint.flow import conditions, ir, operations, releases
from pipelint.flow.facts import within
from pipelint.flow.ir import Apply, Body, Expr, Name, Operation, Stmt, Where
from pipelint.languages import converter
from pipelint.languages.pass_api import Around
from pipelint.languages.python import api_calls, builtins, calls, lit_configuration
from pipelint.languages.python.expressions import Expressions
from pipelint.languages.python.names import Names
from pipelint.languages.python.nodes import STRINGS, assigned, bare, child, inside, is_prose, jumps, of_type
from pipelint.languages.python.tree import Call, Tree
from pipelint.languages.statements import guarded, used
from pipelint.languages.syntax_trees import field, parts
from pipelint.model import Context, Span
from pipelint.text.views import Document

_GIVES_UP = re.compile(r"raise\b|[\w.]*exit\(")
_KEEPS_ARGUMENTS = re.compile(
    r"(?:\w+\.)*(?:(?:static|class|abstract)method|(?:cached_)?property|setter|(?:lru_)?cache|wraps"
    r"|contextmanager|override|final|skip\w*|xfail|expectedFailure)\b"
)
"""The decorators of the standard library and of pytest that call a function with what they were given."""
_AS_KEY = Operation(lambda key: key, ir.Effect.READS)
_AUGMENTED = {"+=": operations.ADD, "|=": operations.UPDATE}
_VALUE_PATTERNS = ("integer", "float", *STRINGS)


def lower(document: Document) -> Body:
    tree = Tree(document.text)
    names = Names(document, tree)
    defaults = (default for _, default in names.options.values())
    return [*defaults, *_Statements(Expressions(document, tree, names, _call)).block(tree.root)]


def _binds(decorators: Sequence[str], in_class: bool) -> str:
    if "classmethod" in decorators:
        return "class"
    for kind in ("property", "setter"):
        if any(decorator.endswith(kind) for decorator in decorators):
            return kind
    return "self" if in_class and "staticmethod" not in decorators else ""


def _alias(item: Node) -> Node | None:
    """The parser may bind the `as` of a `with` to the last operand of what stands before it."""
    while item.type != "as_pattern" and parts(item):
        item = parts(item)[-1]
    return field(item, "alias")


def _tries_in_turn(body: Node) -> bool:
    """Whether a loop stops at the first turn that works."""
    attempt = min((node.start_byte for node in inside(body, "try_statement")), default=body.end_byte)
    return any(
        jump.type == "break_statement" or (jump.type == "return_statement" and jump.start_byte > attempt)
        for jump in jumps(body)
    )


def _has_failed(tree: Tree, node: Node) -> bool:
    """Whether all of a statement runs only if a process has failed, and does not then give up."""
    if node.type != "if_statement" or field(node, "alternative"):
        return False
    test, last = tree.code(bare(child(node, "condition"))), parts(child(node, "consequence"))[-1]
    has_failed = re.fullmatch(r"[\w.]+\.returncode(?: *(?:!=|>) *0)?", test)
    return bool(has_failed and not _GIVES_UP.match(tree.code(last)))


def _call(expressions: Expressions, call: Call) -> Expr:
    lowered = calls.lower(expressions, call)
    return api_calls.call(expressions, call, lowered) if expressions.names.uses_api else lowered


class _Statements:
    def __init__(self, expressions: Expressions, in_class: bool = False, wrapped: str = "") -> None:
        """`wrapped` says why the caller of these statements' function may not get what they return."""
        self._wrapped = wrapped
        self.expressions, self.tree, self._in_class = expressions, expressions.tree, in_class
        self.value, self.at = expressions.lower, expressions.at
        self._outer: dict[str, Where] = {}
        self._broke: Name | None = None  # says that the innermost loop was left, if it has an `else`

    def block(self, block: Node | None) -> list[Stmt]:
        expressions, outer, nodes = self.expressions, self.expressions.around, parts(block)
        if not nodes:
            return []
        whole = Span(self.at(nodes[0]).start, self.at(nodes[-1]).end)
        body: list[Stmt] = []
        for node in nodes:
            if expressions.names.uses_api:
                # Only a statement with a line of its own can have others put beside it.
                expressions.around = outer._replace(block=whole if self.tree.has_own_line(node) else None)
            expressions.current = node
            lowered = self._statement(node)
            if body and _has_failed(self.tree, node):
                at = self.at(node)
                body[-1], lowered = ir.Attempt(at, 0, body[-1:]), [ir.Attempt(at, 1, lowered)]
            body += lowered
        expressions.around = outer
        return body

    def _suite(self, node: Node, clause: str) -> list[Stmt]:
        return [statement for found in of_type(node, clause) for statement in self.block(parts(found)[-1])]

    def _where(self, target: Node) -> Where:
        return self._outer.get(self.tree.last_name(target), Where.OWN)

    def _assign(self, node: Node, value: Expr) -> Stmt:
        node = bare(node)
        if node.type == "subscript":
            key = Apply(_AS_KEY, [self.expressions.key(node)], self.at(node))
            return self._change(node, operations.STORE, [key, value])
        return ir.Assign(self.expressions.target(node), value, self._where(node))

    def _change(self, subscript: Node, operation: Operation, values: Sequence[Expr]) -> Stmt:
        owner = child(subscript, "value")
        if self.expressions.names.qualified(owner) == "os.environ":
            return used(self.at(subscript), values)
        return builtins.change(self.expressions, owner, operation, values)

    def _statement(self, node: Node) -> Sequence[Stmt]:
        match node.type:
            case "function_definition" if self.tree.code(child(node, "name")) == converter.NAME:
                return []
            case "function_definition":
                return self._function(node, [])
            case "class_definition":
                return [self._class(node)]
            case "decorated_definition":
                defined, decorators = child(node, "definition"), of_type(node, "decorator")
                if defined.type == "class_definition":
                    return [self._class(defined)]
                return self._function(defined, [bare(parts(decorator)[0]) for decorator in decorators])
            case "if_statement":
                arms = [
                    (self.value(child(arm, "condition")), self.block(child(arm, "consequence")))
                    for arm in (node, *of_type(node, "elif_clause"))
                ]
                return ir.cascade(arms, self._suite(node, "else_clause"))
            case "for_statement" | "while_statement":
                return self._loop(node)
            case "try_statement":
                return self._try(node)
            case "with_statement":
                return self._with(node)
            case "match_statement":
                return self._match(node)
        self.tree.require_one_line(node)
        return self._simple(node)

    def _loop(self, node: Node) -> Body:
        """A `break` skips the loop's `else`. Where that gives up, only what a `break` leaves goes on."""
        at, body, outer = self.at(node), child(node, "body"), self._broke
        clauses = of_type(node, "else_clause")
        has_both = clauses and any(jump.type == "break_statement" for jump in jumps(body))
        broke = self._broke = Name(f"#broke{at.start}", at) if has_both else None
        loop: list[Stmt]
        if node.type == "for_statement":
            (target, items), over = self.expressions.iteration(node), self.at(child(node, "right"))
            loop = [ir.ForEach(target, items, self.block(body), over, attempts=_tries_in_turn(body))]
        else:
            loop = [ir.Do(self.value(child(node, "condition"))), ir.While(ir.TRUE, self.block(body), at)]
        self._broke = outer
        otherwise = self._suite(node, "else_clause")
        if not broke:
            return [*loop, *otherwise]
        writes = (part for part in within(loop) if isinstance(part, ir.Assign) and part.where is Where.OWN)
        names = {part.target.name: part.target for part in writes if isinstance(part.target, Name)}
        gives_up = ir.Block([ir.Leave.ABORT], ir.NOTHING)
        kept = [ir.Assign(name, ir.Choice(broke, name, gives_up)) for name in names.values() if name != broke]
        ends = _GIVES_UP.match(self.tree.code(parts(parts(clauses[0])[-1])[-1]))
        return [ir.Assign(broke, ir.FALSE), *loop, ir.If(broke, (), otherwise), *(kept if ends else ())]

    def _simple(self, node: Node) -> Sequence[Stmt]:
        match node.type, parts(node):
            case "expression_statement", [inner] if node.child_count == 1:
                self.expressions.current = inner
                return self._expression(bare(inner))
            case "pass_statement" | "future_import_statement", _:
                return []
            case "delete_statement", [target] if target.type == "subscript":
                return [self._change(target, operations.SPOIL, [])]
            case "return_statement", [value] if self._wrapped:
                return [ir.Return(ir.opaque(self._wrapped, self.at(node), [self.value(value)]))]
            case "return_statement", values:
                return [ir.Return(self.value(values[0]) if values else None)]
            case "raise_statement", errors:
                return [*(ir.Print(self.value(error), self.at(node)) for error in errors[:1]), ir.Leave.ABORT]
            case "assert_statement", [test, *_]:
                return [ir.If(self.value(test), (), [ir.Leave.ABORT])]
            case "break_statement", _:
                return [ir.Assign(self._broke, ir.TRUE), ir.Leave.BREAK] if self._broke else [ir.Leave.BREAK]
            case "continue_statement", _:
                return [ir.Leave.CONTINUE]
            case "global_statement" | "nonlocal_statement", names:
                where = Where.OUTERMOST if node.type == "global_statement" else Where.NEAREST
                self._outer.update((self.tree.source(name), where) for name in names)
                return []
            case "import_statement" | "import_from_statement", _:
                return self.expressions.names.imports(node, self.at(node))
        return [ir.Do(self.expressions.unknown(node))]

    def _expression(self, node: Node) -> Sequence[Stmt]:
        if node.type == "assignment":
            return self._assignment(node)
        if node.type == "augmented_assignment":
            target, value = child(node, "left"), bare(child(node, "right"))
            if self.tree.last_name(target) == "substitutions":
                return lit_configuration.substitutions(self.expressions, value, several=True)
            operation = _AUGMENTED.get(child(node, "operator").type, operations.SPOIL)
            values = [self.value(value)]
            return [builtins.change(self.expressions, target, operation, values, self._where(target))]
        return [] if is_prose(node) else [ir.Do(self.value(node))]

    def _assignment(self, node: Node) -> Sequence[Stmt]:
        targets, value = assigned(node)
        if value is None:
            return []
        if targets[1:]:
            shared = Name("#value", self.at(node))
            return [ir.Assign(shared, self.value(value)), *(self._assign(t, shared) for t in targets)]
        plain = self._assign(targets[0], self.value(value))
        may_tune = self.expressions.names.uses_api and not field(node, "type")
        return [api_calls.assigned(self.expressions, node, plain) if may_tune else plain]

    def _try(self, node: Node) -> Body:
        at, body = self.at(node), child(node, "body")
        tried = ir.Attempt(at, 0, [*self.block(body), *self._suite(node, "else_clause")])
        handlers = [
            (ir.opaque("", at), [ir.Attempt(at, number, self.block(parts(handler)[-1]))])
            for number, handler in enumerate(of_type(node, "except_clause"), 1)
        ]
        last, has_jumps = self._suite(node, "finally_clause"), any(jumps(body))
        ways = ir.cascade(handlers, [tried]) if has_jumps else [tried, *ir.cascade(handlers, ())]
        if last and (has_jumps or "exit(" in self.tree.code(body)):  # it also runs on the ways that leave
            return [ir.Do(ir.Block(last, ir.NOTHING, isolated=True)), *ways, *last]
        return [*ways, *last]

    def _with(self, node: Node) -> Body:
        entered, called = list[Stmt](), list[str]()
        for item in (child(item, "value") for item in parts(parts(node)[0])):
            value, alias = self.value(item), _alias(item)
            entered.append(self._assign(alias, value) if alias else ir.Do(value))
            called.append(self.tree.dotted(field(bare(item), "function") or item))
        inner = self.block(child(node, "body"))
        if any(name.endswith("suppress") for name in called):
            inner = [ir.Attempt(self.at(node), 0, inner)]
        fails = any(re.search("[rR]aises", name) for name in called)
        return [*entered, ir.Within(Context(expects_failure=fails), inner)]

    def _match(self, node: Node) -> Body:
        subject = Name("#subject", self.at(node))
        values = [self.value(value) for value in node.children_by_field_name("subject")]
        value = Apply(operations.listing(None), values, subject.span) if of_type(node, ",") else values[0]
        arms = []
        for case in parts(child(node, "body")):
            test = self._pattern(case, subject)
            if guard := field(case, "guard"):
                test = ir.Choice(test, self.value(parts(guard)[0]), None)
            arms.append((test, self.block(child(case, "consequence"))))
        return [ir.Assign(subject, value), *ir.cascade(arms, ())]

    def _pattern(self, case: Node, subject: Name) -> Expr:
        unknown, at = ir.opaque("", subject.span, [subject]), subject.span
        if of_type(case, ","):
            return unknown
        pattern = parts(case)[0]
        if self.tree.source(pattern).isidentifier() and not keyword.iskeyword(self.tree.source(pattern)):
            return ir.TRUE
        values: list[Expr] = []
        for option in next(iter(of_type(pattern, "union_pattern")), pattern).children:
            if option.type in _VALUE_PATTERNS:
                values.append(self.value(option))
            elif option.type == "dotted_name" and parts(option)[1:]:
                values.append(self._member(option))
            elif option.type != "|":
                return unknown
        if len(values) == 1:
            return Apply(conditions.comparison("=="), [subject, *values], at)
        return Apply(conditions.CONTAINS, [subject, Apply(operations.listing(None), values, at)], at)

    def _member(self, dotted: Node) -> Expr:
        first, *names = parts(dotted)
        value = self.value(first)
        for name in names:
            value = ir.Attribute(value, self.tree.source(name), Span(self.at(first).start, self.at(name).end))
        return value

    def _body(self, function: Node, wrapped: str = "") -> Body:
        self.tree.require_parsed(function)
        at, inner = (
            self.at(function),
            Expressions(self.expressions.document, self.tree, self.expressions.names, _call),
        )
        inner.around = Around(at)
        lowered = _Statements(inner, wrapped=wrapped).block(child(function, "body"))
        if inner.yields:
            run = ir.Do(ir.Block(lowered, ir.NOTHING, isolated=True))
            return [run, ir.Return(ir.opaque("it is a generator", at))]
        return lowered

    def _function(self, node: Node, decorators: Sequence[Node]) -> Sequence[Stmt]:
        spelled = [self.tree.code(decorator) for decorator in decorators]
        label = self.tree.source(child(node, "name"))
        binds = _binds(spelled, self._in_class)
        variable = Name(f"{label}#setter" if binds == "setter" else label, self.at(child(node, "name")))
        parameters = self.expressions.parameters(node)

        @cache
        def body() -> Body:
            if all(map(_KEEPS_ARGUMENTS.match, spelled)):
                return self._body(node)
            reason = f"a decorator of `{label}` may change its arguments or its result"
            written = [ir.ExternalWrite(reason, variable.span, names=given.name) for given in parameters]
            return [*written, *self._body(node, reason)]

        function = ir.Function(label, parameters, body, self.at(node), self.tree.code(node), binds=binds)
        return guarded(filter(None, map(self._condition, decorators)), [ir.Assign(variable, function)])

    def _condition(self, decorator: Node) -> Expr | None:
        """What has to hold for a test with this decorator to run."""
        if decorator.type == "call" and (call := Call(self.tree, decorator)).arguments:
            name = self.tree.last_name(call.function)
            if re.fullmatch(r"(?i)skip_?(if|unless)", name):
                test = self.value(call.arguments[0])
                return test if name.endswith("less") else ir.negated(test)
        if releases.chooses_release(f"@{self.tree.code(decorator)}"):
            return ir.Literal(releases.doubt(self.at(decorator)))
        return None

    def _class(self, node: Node) -> Stmt:
        name, block = child(node, "name"), child(node, "body")
        body = _Statements(self.expressions, in_class=True).block(block)
        lines = (parts(line)[0] for line in of_type(block, "expression_statement"))
        fields = [self.tree.last_name(child(line, "left")) for line in lines if field(line, "type")]
        bases = [
            self.value(base)
            for base in parts(field(node, "superclasses"))
            if base.type not in ("keyword_argument", "dictionary_splat")
        ]
        label = self.tree.source(name)
        return ir.Assign(Name(label, self.at(name)), ir.Class(label, bases, body, fields))
