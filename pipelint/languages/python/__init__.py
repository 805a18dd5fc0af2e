"""Python: its statements, functions and classes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

import libcst as cst

from pipelint.flow import conditions, ir, operations, releases
from pipelint.flow.ir import Apply, Body, Expr, Name, Operation, Stmt, Where
from pipelint.languages.pass_api import Around
from pipelint.languages.python import api_calls, builtins, lit_configuration
from pipelint.languages.python.expressions import Expressions, Names, last_name
from pipelint.languages.python.tree import Head, Part, PythonFile
from pipelint.model import Context, PipelintError, Span
from pipelint.text.views import Document

_GROWS = r"^[ \t]+{}(?:\.(?:append|extend|insert)\(|\[[^\]\n]*\] ?=[^=])"
_KEEPS_ARGUMENTS = re.compile(
    r"(?:\w+\.)*(?:(?:static|class|abstract)method|(?:cached_)?property|(?:lru_)?cache|wraps"
    r"|contextmanager|override|final|skip\w*|xfail|expectedFailure)\b"
)
"""The decorators of the standard library and of pytest that call a function with what they were given."""
_AS_KEY = Operation(lambda key: key, ir.Effect.READS)
_AUGMENTED: dict[type, Operation] = {cst.AddAssign: operations.ADD, cst.BitOrAssign: operations.UPDATE}


def lower(document: Document) -> Body:
    file = PythonFile(document.text)
    part = file.outline(_is_plain)
    names = Names(document)
    body: Body = [
        *names.options.values(),
        *_Statements(file, Expressions(document, part, names)).block(part.module.body),
    ]
    if "def " not in document.text:
        return body
    declared = set(
        re.findall(r"\w+", " ".join(re.findall(r"^[ \t]+global (.*)", document.text, re.MULTILINE)))
    )
    lowered: list[Stmt] = []
    for statement in body:
        lowered.append(statement)
        if isinstance(statement, ir.Assign) and isinstance(name := statement.target, Name):
            grows = isinstance(statement.value, Apply | ir.Choice | ir.Call | ir.Each) and _grows(
                document.text, file, name.name
            )
            if grows or name.name in declared:
                lowered.append(operations.changed_elsewhere(name, appends=name.name not in declared))
    return lowered


def _is_plain(decorator: str) -> bool:
    """Whether a function is defined whatever the release."""
    return "skip" not in decorator.lower() and not releases.chooses_release(f"@{decorator}")


class _Parameters(Sequence[ir.Parameter]):
    """Lowered when they are first asked for. Where they do not parse, the body says so."""

    def __init__(self, lowered: Callable[[], Sequence[ir.Parameter]]) -> None:
        self._lowered = lowered

    @cached_property
    def _listed(self) -> Sequence[ir.Parameter]:
        try:
            return self._lowered()
        except PipelintError:
            return ()

    def __len__(self) -> int:
        return len(self._listed)

    def __getitem__(self, index: Any) -> Any:
        return self._listed[index]


def _is_setter(decorators: Sequence[str]) -> bool:
    return any(decorator.endswith(".setter") for decorator in decorators)


def _binds(decorators: Sequence[str], in_class: bool) -> str:
    if "classmethod" in decorators:
        return "class"
    if any(decorator.endswith("property") for decorator in decorators):
        return "property"
    return "self" if in_class and "staticmethod" not in decorators else ""


def _grows(text: str, file: PythonFile, name: str) -> bool:
    """Whether a function adds to a global list, and has no variable of that name itself."""
    if f"{name}." not in text and f"{name}[" not in text:
        return False
    for match in re.finditer(_GROWS.format(re.escape(name)), text, re.MULTILINE):
        if (function := file.function_at(match.start())) and not re.search(
            rf"\b{re.escape(name)}\b ?(?:=[^=]|[,):].*:$)", text[function.start : match.start()], re.MULTILINE
        ):
            return True
    return False


class _Statements:
    def __init__(self, file: PythonFile, expressions: Expressions, in_class: bool = False) -> None:
        self.file, self.expressions, self._in_class = file, expressions, in_class
        self.value, self.at = expressions.lower, expressions.at
        self._outer: dict[str, Where] = {}

    def block(self, nodes: Sequence[cst.CSTNode]) -> list[Stmt]:
        expressions, outer = self.expressions, self.expressions.around
        if nodes and expressions.names.uses_api:
            # Only a statement with a line of its own can have others put beside it.
            is_line = isinstance(nodes[0], cst.BaseSmallStatement)
            block = Span(self.at(nodes[0]).start, self.at(nodes[-1]).end)
            is_alone = len(nodes) == 1 and isinstance(expressions.current, cst.SimpleStatementLine)
            expressions.around = outer._replace(
                block=block if not is_line else outer.block if is_alone else None
            )
        body: list[Stmt] = []
        for node in nodes:
            expressions.current = node
            body += self._statement(node)
        expressions.around = outer
        return body

    def _suite(self, node: cst.Else | cst.Finally | None) -> list[Stmt]:
        return self.block(node.body.body) if node else []

    def _assign(self, node: cst.BaseExpression, value: Expr) -> Stmt:
        if isinstance(node, cst.Subscript):
            key = Apply(_AS_KEY, [self.expressions.key(node)], self.at(node))
            return self._change(node, operations.STORE, [key, value])
        return ir.Assign(self.expressions.target(node), value, self._outer.get(last_name(node), Where.OWN))

    def _change(self, node: cst.Subscript, operation: Operation, values: Sequence[Expr]) -> Stmt:
        if self.expressions.names.qualified(node.value) == "os.environ":
            return ir.Do(ir.opaque("", self.at(node), values))
        return builtins.change(self.expressions, node.value, operation, values)

    def _statement(self, node: cst.CSTNode) -> Sequence[Stmt]:
        match node:
            case cst.SimpleStatementLine(body=body):
                return self.block(body)
            case cst.Expr(value=cst.SimpleString() | cst.ConcatenatedString()):
                return []
            case cst.Pass():
                heads = self.file.heads.get(self.expressions.part.line(node), ())
                return [self._left_out(head) for head in heads if not _is_setter(head.decorators)]
            case cst.Expr(value=value):
                self.expressions.statement = node
                return [ir.Do(self.value(value))]
            case cst.Assign(targets=[target], value=value):
                plain = self._assign(target.target, self.value(value))
                return [
                    api_calls.assigned(self.expressions, node, plain)
                    if self.expressions.names.uses_api
                    else plain
                ]
            case cst.Assign(targets=targets, value=value):
                shared = Name("#value", self.at(node))
                return [
                    ir.Assign(shared, self.value(value)),
                    *(self._assign(t.target, shared) for t in targets),
                ]
            case cst.AnnAssign(target=target, value=value):
                return [self._assign(target, self.value(value))] if value else []
            case cst.AugAssign(target=target, value=value):
                self.expressions.statement = node
                if last_name(target) == "substitutions":
                    return lit_configuration.substitutions(self.expressions, value, several=True)
                operation = _AUGMENTED.get(type(node.operator), operations.SPOIL)
                return [
                    builtins.change(
                        self.expressions,
                        target,
                        operation,
                        [self.value(value)],
                        self._outer.get(last_name(target), Where.OWN),
                    )
                ]
            case cst.Del(target=cst.Subscript() as target):
                return [self._change(target, operations.SPOIL, [])]
            case cst.Return(value=value):
                return [ir.Return(self.value(value) if value else None)]
            case cst.Raise(exc=error):
                return [*([ir.Print(self.value(error), self.at(node))] if error else ()), ir.Leave.ABORT]
            case cst.Assert(test=test):
                return [ir.Do(self.value(test))]
            case cst.Break() | cst.Continue():
                return [ir.Leave.BREAK if isinstance(node, cst.Break) else ir.Leave.CONTINUE]
            case cst.Global(names=names) | cst.Nonlocal(names=names):
                where = Where.OUTERMOST if isinstance(node, cst.Global) else Where.NEAREST
                self._outer.update((item.name.value, where) for item in names)
                return []
            case cst.Import() | cst.ImportFrom():
                return self.expressions.names.imports(node, self.at(node))
            case cst.FunctionDef():
                return self._function(node)
            case cst.ClassDef():
                return [self._class(node)]
        return self._compound(node)

    def _compound(self, node: cst.CSTNode) -> Sequence[Stmt]:
        at = self.at(node)
        match node:
            case cst.If():
                arms: list[tuple[Expr, Body]] = []
                branch: cst.If | cst.Else | None = node
                while isinstance(branch, cst.If):
                    arms.append((self.value(branch.test), self.block(branch.body.body)))
                    branch = branch.orelse
                return ir.cascade(arms, self._suite(branch))
            case cst.For(target=target, iter=items, body=body):
                tries = (
                    re.search(r"\bbreak\b|\btry:[^\0]*\breturn\b", self.expressions.source(node)[:2000])
                    is not None
                )
                loop = ir.ForEach(
                    self.expressions.target(target),
                    self.value(items),
                    self.block(body.body),
                    self.at(items),
                    attempts=tries,
                )
                return [loop, *self._suite(node.orelse)]
            case cst.While(test=test, body=body):
                return [
                    ir.Do(self.value(test)),
                    ir.While(ir.TRUE, self.block(body.body), at),
                    *self._suite(node.orelse),
                ]
            case cst.Try() | cst.TryStar():
                return self._try(node, at)
            case cst.With(items=items, body=body):
                entered = [
                    self._assign(i.asname.name, self.value(i.item)) if i.asname else ir.Do(self.value(i.item))
                    for i in items
                ]
                fails = any(
                    re.match(r"[\w.]*[rR]aises", self.expressions.source(item.item)) for item in items
                )
                inner = self.block(body.body)
                if any(re.match(r"[\w.]*suppress\(", self.expressions.source(item.item)) for item in items):
                    inner = [ir.Attempt(at, 0, inner)]
                return [*entered, ir.Within(Context(expects_failure=fails), inner)]
            case cst.Match(subject=subject, cases=cases):
                value = Name("#subject", at)
                arms = [(self._pattern(case.pattern, value), self.block(case.body.body)) for case in cases]
                return [ir.Assign(value, self.value(subject)), *ir.cascade(arms, ())]
        return [ir.Do(self.expressions.unknown(node))]

    def _try(self, node: cst.Try | cst.TryStar, at: Span) -> Body:
        tried = ir.Attempt(at, 0, [*self.block(node.body.body), *self._suite(node.orelse)])
        caught: Sequence[cst.ExceptHandler | cst.ExceptStarHandler] = node.handlers
        handlers = [
            (ir.opaque("", at), [ir.Attempt(at, n, self.block(h.body.body))]) for n, h in enumerate(caught, 1)
        ]
        end = self.expressions.part.span(caught[0]).start if caught else 0
        start = max(self.expressions.part.span(node).start, end - 2000)
        if re.search(r"\b(?:return|break|continue)\b", self.expressions.document.text[start:end]):
            return [*ir.cascade(handlers, [tried]), *self._suite(node.finalbody)]
        return [tried, *ir.cascade(handlers, ()), *self._suite(node.finalbody)]

    def _pattern(self, pattern: cst.MatchPattern, subject: Name) -> Expr:
        options = (
            [option.pattern for option in pattern.patterns] if isinstance(pattern, cst.MatchOr) else [pattern]
        )
        values = [self.value(option.value) for option in options if isinstance(option, cst.MatchValue)]
        if len(values) < len(options):
            return (
                ir.TRUE
                if isinstance(pattern, cst.MatchAs) and not pattern.pattern
                else ir.opaque("", subject.span, [subject])
            )
        if len(values) == 1:
            return Apply(conditions.comparison("=="), [subject, *values], subject.span)
        return Apply(
            conditions.CONTAINS,
            [subject, Apply(operations.listing(None), values, subject.span)],
            subject.span,
        )

    def _body(self, span: Span, part: Part, nodes: Sequence[cst.CSTNode]) -> Body:
        document = self.expressions.document
        inside, at = Expressions(document, part, self.expressions.names), document.locate(span)
        inside.around = Around(at)
        lowered = _Statements(self.file, inside).block(nodes)
        if re.search(r"\byield\b", document.text[span.start : span.end]):
            return [
                ir.Do(ir.Block(lowered, ir.NOTHING, isolated=True)),
                ir.Return(ir.opaque("it is a generator", at)),
            ]
        return lowered

    def _defined(
        self,
        name: Span,
        span: Span,
        parameters: Sequence[ir.Parameter],
        body: Callable[[], Body],
        decorators: Sequence[str],
    ) -> Stmt:
        document, binds = self.expressions.document, _binds(decorators, self._in_class)
        label, source = (document.text[start:end] for start, end in (name, span))
        variable = Name(label, document.locate(name))

        def with_decorators() -> Body:
            if all(map(_KEEPS_ARGUMENTS.match, decorators)):
                return body()
            reason = f"a decorator of `{label}` may change its arguments"
            return [*(ir.Overrule(reason, variable.span, names=given.name) for given in parameters), *body()]

        lowered = cache(with_decorators)
        return ir.Assign(
            variable, ir.Function(label, parameters, lowered, document.locate(span), source, binds=binds)
        )

    def _left_out(self, head: Head) -> Stmt:
        span = Span(head.start, self.file.end_of_function(head.line) or head.start)

        @cache
        def parameters() -> Sequence[ir.Parameter]:
            part, node = self.file.parameters(head.line)
            return Expressions(self.expressions.document, part, self.expressions.names).parameters(node)

        def body() -> Body:
            parameters()
            return self._body(span, *self.file.body(head.line))

        return self._defined(head.name, span, _Parameters(parameters), body, head.decorators)

    def _function(self, node: cst.FunctionDef) -> Sequence[Stmt]:
        expressions, part = self.expressions, self.expressions.part
        line, (start, end) = part.line(node), part.span(node)
        cut_at = self.file.end_of_function(line)
        span = Span(start, cut_at or end)
        decorators = [expressions.source(decorator.decorator) for decorator in node.decorators]

        def body() -> Body:
            return self._body(span, *(self.file.body(line) if cut_at else (part, node.body.body)))

        parameters = expressions.parameters(node.params)
        defined: Body = [self._defined(part.span(node.name), span, parameters, body, decorators)]
        for decorator in node.decorators:
            call = decorator.decorator
            if (
                isinstance(call, cst.Call)
                and call.args
                and re.fullmatch(r"(?i)skip_?(if|unless)", last_name(call.func))
            ):
                test = self.value(call.args[0].value)
                defined = [
                    ir.If(test if last_name(call.func).endswith("less") else ir.negated(test), defined)
                ]
            elif releases.chooses_release(expressions.source(decorator)):
                defined = [ir.If(ir.Literal(releases.doubt(self.at(decorator))), defined)]
        return [] if _is_setter(decorators) else defined

    def _class(self, node: cst.ClassDef) -> Stmt:
        body = _Statements(self.file, self.expressions, in_class=True).block(node.body.body)
        lines = [
            small
            for line in node.body.body
            if isinstance(line, cst.SimpleStatementLine)
            for small in line.body
        ]
        fields = [last_name(line.target) for line in lines if isinstance(line, cst.AnnAssign)]
        defined = ir.Class(node.name.value, [self.value(base.value) for base in node.bases], body, fields)
        return ir.Assign(Name(node.name.value, self.at(node.name)), defined)
