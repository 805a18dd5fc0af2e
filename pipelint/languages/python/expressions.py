"""Python's expressions, and what its imports make of a name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

import libcst as cst
from libcst.helpers import get_full_name_for_node

from pipelint.flow import conditions, ir, operations
from pipelint.flow.ir import Apply, Expr, Literal, Name, Operation, Stmt, Target
from pipelint.flow.values import Items, Table, Value, as_items, as_text, element, known_text
from pipelint.languages.pass_api import Around, uses_api
from pipelint.languages.python import command_line
from pipelint.languages.python.tree import Part
from pipelint.model import FILE_SPACE, Shape, Span, Unknown
from pipelint.text import literals
from pipelint.text.literals import HEX, RAW, UNICODE, doubling, escaping, refusing
from pipelint.text.rows import Display
from pipelint.text.templates import PERCENT
from pipelint.text.views import Document, Quote

_BYTE_ESCAPES = rf"""x{HEX}{{2}}|[0-7]{{1,3}}|\r?\n|[\\'"abfnrtv]"""
_CONSTANTS = {"True": ir.TRUE, "False": ir.FALSE, "None": ir.NOTHING}
_SIGNS = {
    cst.Equal: "==",
    cst.NotEqual: "!=",
    cst.LessThan: "<",
    cst.LessThanEqual: "<=",
    cst.GreaterThan: ">",
    cst.GreaterThanEqual: ">=",
    cst.Is: "==",
    cst.IsNot: "!=",
}
_UPPER_CASE = re.compile(r"\b[A-Z][A-Z0-9_]*\b")
_FINDS = re.compile(r"(?i)which|find|locate")


def last_name(node: cst.CSTNode) -> str:
    """`run` for `run` and for `subprocess.run`."""
    if isinstance(node, cst.Attribute):
        return node.attr.value
    return node.value if isinstance(node, cst.Name) else ""


class Names:
    """The imports of a file."""

    def __init__(self, document: Document) -> None:
        self._qualified: dict[str, str] = {}
        self.packages: set[str] = set()  # of `import a.b`
        self.stars: list[str] = []
        self._text = document.text
        self._own = frozenset(re.findall(r"^def (\w+)", document.text, re.MULTILINE))
        self.options = command_line.defaults(document)
        self.defaults = [a.target.span.start for a in self.options.values() if isinstance(a.target, Name)]
        self.uses_api = uses_api("python", document.text)
        self.functions = frozenset(re.findall(r"\bdef (\w+)", document.text))

    def qualified(self, node: cst.CSTNode) -> str:
        """`subprocess.run` for `sp.run` after `import subprocess as sp`."""
        names = []
        while isinstance(node, cst.Attribute):
            names.append(node.attr.value)
            node = node.value
        first = last_name(node)
        return ".".join([self._qualified.get(first, first), *reversed(names)])

    def imports(self, node: cst.Import | cst.ImportFrom, at: Span) -> list[Stmt]:
        package, path = "", ""
        if isinstance(node, cst.ImportFrom):
            package, dots = get_full_name_for_node(node.module or "") or "", len(node.relative)
            path = ("./" + "../" * (dots - 1) if dots else "") + package.replace(".", "/")
        if isinstance(node.names, cst.ImportStar):
            self.stars.append(path)
            # Those that look like constants are bound now, so that a change of one lasts.
            text, cut = self._text, at.start % FILE_SPACE
            new = set(_UPPER_CASE.findall(text, cut)) - set(_UPPER_CASE.findall(text, 0, cut))
            bound = [ir.Assign(Name(name, at), ir.Import(self.stars, name, at)) for name in sorted(new)]
            overruled = ir.Overrule("`import *` may replace what is set before it", at)
            return [overruled, ir.Assign(Name("*", at), ir.TRUE), *bound]
        body: list[Stmt] = []
        for alias in node.names:
            name, local = alias.evaluated_name, alias.evaluated_alias
            if (local or name) not in self._own:
                self._qualified[local or name] = f"{package}.{name}" if package else name
            if not path and not local and "." in name:
                self.packages.add(name)
                name = name.partition(".")[0]
            imported = (
                ir.Import([path.rstrip("/")], name, at)
                if path
                else ir.Import([name.replace(".", "/")], "", at)
            )
            body.append(ir.Assign(Name(local or name, at), imported))
        return body


def _percent(template: Value, operand: Value) -> Value:
    if isinstance(operand, Table):
        keys = [known_text(key) or "" for key, _ in operand.entries]
        return operations.formatting(PERCENT, keys).function(
            template, *(value for _, value in operand.entries)
        )
    values = map(element, as_items(operand)) if isinstance(operand, Items) else [operand]
    return (
        operations.formatting(PERCENT).function(template, *values)
        if "%" in as_text(template).text
        else operations.UNKNOWN
    )


class Expressions:
    def __init__(self, document: Document, part: Part, names: Names) -> None:
        self.document, self.part, self.names = document, part, names
        self.statement: cst.CSTNode | None = None  # the last one that is a call or `+=`
        self.launches = 0  # how many calls that start a program it has lowered
        self.current: cst.CSTNode | None = None  # the statement that is being lowered
        self.around = Around(document.locate(Span(0, len(document.text))))
        self._interpolating = False

    def at(self, node: cst.CSTNode) -> Span:
        return self.document.locate(self.part.span(node))

    def source(self, node: cst.CSTNode) -> str:
        return self.document.text[slice(*self.part.span(node))]

    def display(self, elements: Sequence[cst.CSTNode]) -> Display:
        return Display(self.document, [self.part.outer_span(element) for element in elements])

    def apply(self, operation: Operation, node: cst.CSTNode, *operands: cst.CSTNode) -> Expr:
        return Apply(operation, [self.lower(operand) for operand in operands], self.at(node))

    def unknown(self, node: cst.CSTNode) -> ir.Opaque:
        """With all the expressions in it as its uses."""
        uses, pending = [], list(node.children)
        while pending:
            child = pending.pop()
            if isinstance(child, cst.BaseExpression):
                uses.append(self.lower(child))
            elif not isinstance(child, cst.BaseParenthesizableWhitespace):
                pending += child.children
        return ir.opaque("this expression is not followed", self.at(node), uses[::-1])

    def target(self, node: cst.BaseExpression) -> Target:
        if isinstance(node, cst.Name):
            return Name(node.value, self.at(node))
        if isinstance(node, cst.Attribute):
            if isinstance(option := self.lower(node), Name):
                return option
            return ir.Attribute(self.lower(node.value), node.attr.value, self.at(node))
        if isinstance(node, cst.Tuple | cst.List):
            star = next(
                (n for n, e in enumerate(node.elements) if isinstance(e, cst.StarredElement)),
                len(node.elements),
            )
            return ir.Unpack([self.target(e.value) for e in node.elements[:star]], self.at(node))
        return self.unknown(node)

    def parameters(self, node: cst.Parameters) -> list[ir.Parameter]:
        def plain(found: Sequence[cst.Param]) -> list[ir.Parameter]:
            return [ir.Parameter(p.name.value, self.lower(p.default) if p.default else None) for p in found]

        rest = (
            [ir.Parameter(node.star_arg.name.value, rest=True)]
            if isinstance(node.star_arg, cst.Param)
            else []
        )
        return [*plain([*node.posonly_params, *node.params]), *rest, *plain(node.kwonly_params)]

    def key(self, node: cst.Subscript) -> Expr:
        index = node.slice[0].slice
        return (
            self.lower(index.value)
            if isinstance(index, cst.Index) and len(node.slice) == 1
            else self.unknown(node.slice[0])
        )

    def lower(self, node: cst.CSTNode) -> Expr:
        match node:
            case cst.Name(value=name):
                at = self.at(node)
                return _CONSTANTS.get(name) or Name(
                    name, at, ir.Import(self.names.stars, name, at) if self.names.stars else None
                )
            case cst.SimpleString():
                return self._literal(node, self._body(node))
            case cst.Integer(value=text) | cst.Float(value=text):
                return Literal(operations.constant(text, self.at(node)))
            case cst.Attribute(value=owner, attr=attribute):
                if attribute.value == "argv" and self.names.qualified(node) == "sys.argv":
                    return self._command_line(self.at(node))
                if (
                    self.names.packages
                    and (name := get_full_name_for_node(node) or "") in self.names.packages
                ):
                    return ir.Import([name.replace(".", "/")], "", self.at(node))
                if attribute.value in self.names.options and command_line.HOLDER.fullmatch(
                    self.source(owner)
                ):
                    return Name(command_line.FORM.format(attribute.value), self.at(node))
                return ir.Attribute(self.lower(owner), attribute.value, self.at(node))
            case cst.Call():
                from pipelint.languages.python import api_calls, calls

                lowered = calls.lower(self, node)
                return api_calls.call(self, node, lowered) if self.names.uses_api else lowered
            case cst.FormattedString():
                return self._interpolated(node)
            case cst.ConcatenatedString():
                return self._adjacent(node)
            case cst.List() | cst.Tuple() | cst.Set():
                return self._list(node)
            case cst.Dict(elements=entries):
                pairs = [part for e in entries if isinstance(e, cst.DictElement) for part in (e.key, e.value)]
                return (
                    self.apply(operations.table(), node, *pairs)
                    if len(pairs) == 2 * len(entries)
                    else self.unknown(node)
                )
            case cst.ListComp() | cst.GeneratorExp() | cst.SetComp():
                return self._comprehension(node)
            case cst.IfExp(test=test, body=body, orelse=otherwise):
                return ir.Choice(self.lower(test), self.lower(body), self.lower(otherwise))
            case cst.NamedExpr(target=cst.Name() as target, value=value):
                return ir.Block([ir.Assign(self.target(target), self.lower(value))], self.lower(target))
            case cst.Await(expression=value) | cst.StarredElement(value=value) | cst.Arg(value=value):
                return self.lower(value)
            case cst.Lambda(params=parameters, body=body):
                returned = [ir.Return(self.lower(body))]
                return ir.Function(
                    "lambda", self.parameters(parameters), lambda: returned, self.at(node), self.source(node)
                )
            case cst.Subscript(value=owner, slice=[cst.SubscriptElement(slice=cst.Slice(step=None) as cut)]):
                ends = [self.lower(end) if end else ir.NOTHING for end in (cut.lower, cut.upper)]
                return Apply(operations.SLICE, [self.lower(owner), *ends], self.at(node))
            case cst.Subscript(value=owner):
                return Apply(operations.INDEX, [self.lower(owner), self.key(node)], self.at(node))
        return self._operation(node)

    def _command_line(self, at: Span) -> Expr:
        given = ir.Opaque(
            Unknown("it comes from the script's arguments", at, (), Shape.WORDS, "caller", "argv")
        )
        return Apply(
            operations.listing(None, [1]), [ir.opaque("it is a path", at), Name(ir.ARGUMENTS, at, given)], at
        )

    def _operation(self, node: cst.CSTNode) -> Expr:
        match node:
            case cst.BinaryOperation(operator=cst.Add()):
                terms, left = [], node
                while isinstance(left, cst.BinaryOperation) and isinstance(left.operator, cst.Add):
                    terms.append(left.right)
                    left = left.left  # type: ignore[assignment]
                return self.apply(operations.ADD, node, left, *reversed(terms))
            case cst.BinaryOperation(operator=cst.Divide()):
                return self.apply(operations.PATH, node, node.left, node.right)
            case cst.BinaryOperation(operator=cst.Modulo()):
                return self.apply(Operation(_percent), node, node.left, node.right)
            case cst.BooleanOperation(operator=cst.Or(), left=cst.Call(func=function)) if _FINDS.search(
                last_name(function)
            ):
                return ir.Choice(ir.opaque("", self.at(node)), self.lower(node.left), self.lower(node.right))
            case cst.BooleanOperation(left=left, right=right):
                arms = (
                    (None, self.lower(right))
                    if isinstance(node.operator, cst.Or)
                    else (self.lower(right), None)
                )
                return ir.Choice(self.lower(left), *arms)
            case cst.UnaryOperation(operator=cst.Not()):
                return ir.negated(self.lower(node.expression))
            case cst.UnaryOperation(operator=cst.Minus(), expression=cst.Integer(value=text)):
                return Literal(operations.constant(f"-{text}", self.at(node)))
            case cst.Comparison(left=left, comparisons=comparisons):
                found = self._compared(left, comparisons[0])
                for before, target in pairwise(comparisons):
                    found = ir.Choice(found, self._compared(before.comparator, target), None)
                return found
        return self.unknown(node)

    def _compared(self, left: cst.BaseExpression, target: cst.ComparisonTarget) -> Expr:
        sign = _SIGNS.get(type(target.operator))
        if sign and last_name(target.comparator) == "None":
            test = self.apply(conditions.IS_NONE, left, left)
        elif sign:
            return self.apply(conditions.comparison(sign), left, left, target.comparator)
        else:
            test = self.apply(conditions.CONTAINS, left, left, target.comparator)
        return ir.negated(test) if sign == "!=" or isinstance(target.operator, cst.NotIn) else test

    def _body(self, string: cst.SimpleString | cst.FormattedString) -> Span:
        start, end = self.part.span(string)
        return Span(start + len(string.prefix + string.quote), end - len(string.quote))

    def _literal(self, string: cst.SimpleString | cst.FormattedString, part: Span) -> Expr:
        source = self.source(string)
        if not source[:5].lower().startswith(string.prefix + string.quote) or not source.endswith(
            string.quote
        ):
            return ir.opaque("libcst does not give this literal back as it is", self.at(string))
        mark, raw = string.quote[0], "r" in string.prefix
        quote: Quote = refusing(mark + "\\\n") if raw else escaping(mark)
        if self._interpolating:
            quote = refusing("'\"\\\n#")  # before 3.12, an f-string's expression can hold none of these
        wide = "" if "b" in string.prefix else rf"|{UNICODE}|N\{{[^{{}}]*\}}"
        escapes = RAW.pattern if raw else rf"\\(?:{_BYTE_ESCAPES}{wide})?|{RAW.pattern}"
        if isinstance(string, cst.FormattedString):
            escapes, quote = escapes + r"|\{\{|\}\}", doubling("{}", quote)
        return Literal(literals.Literal(self.document, part, re.compile(escapes), quote))

    def _interpolated(self, string: cst.FormattedString) -> Expr:
        position, end = self._body(string)
        parts = []
        for field in string.parts:
            if isinstance(field, cst.FormattedStringExpression):
                span = self.part.span(field)
                parts.append(self._literal(string, Span(position, span.start)))
                outer, self._interpolating = self._interpolating, True
                plain = field.conversion in (None, "s") and not field.format_spec and not field.equal
                parts.append(self.lower(field.expression) if plain else self.unknown(field))
                self._interpolating, position = outer, span.end
        return Apply(
            operations.CONCATENATE, [*parts, self._literal(string, Span(position, end))], self.at(string)
        )

    def _adjacent(self, node: cst.ConcatenatedString) -> Expr:
        strings: list[cst.CSTNode] = []
        rest: cst.BaseString = node
        while isinstance(rest, cst.ConcatenatedString):
            strings.append(rest.left)
            rest = rest.right
        spans = [self.part.span(string) for string in (*strings, rest)]
        return self.apply(operations.adjacent(self.document, spans), node, *strings, rest)

    def _list(self, node: cst.List | cst.Tuple | cst.Set) -> Expr:
        elements = [item if isinstance(item, cst.StarredElement) else item.value for item in node.elements]
        row = self.display(elements)._replace(is_tuple=isinstance(node, cst.Tuple))
        match self.statement:
            case (
                cst.AugAssign(value=value)
                | cst.Expr(
                    value=cst.Call(func=cst.Attribute(attr=cst.Name("extend")), args=[cst.Arg(value=value)])
                )
            ) if value is node:
                row = row._replace(statement=self.part.span(self.statement))
        spread = [n for n, item in enumerate(elements) if isinstance(item, cst.StarredElement)]
        return self.apply(
            operations.listing(None if isinstance(node, cst.Tuple) and not node.lpar else row, spread),
            node,
            *elements,
        )

    def _comprehension(self, node: cst.ListComp | cst.GeneratorExp | cst.SetComp) -> Expr:
        """One whose element calls a function of its own may run commands, so it is a loop."""
        loop, at = node.for_in, self.at(node)
        launches, made = self.launches, self.lower(node.elt)
        test = self.lower(loop.ifs[0].test) if loop.ifs else None
        if not (
            loop.inner_for_in
            or loop.ifs[1:]
            or self.launches > launches
            or (isinstance(made, ir.Call) and not made.builtin)
        ):
            return ir.Each(self.target(loop.target), self.lower(loop.iter), made, test, at)
        result, loops = Name("#result", at), [loop]
        while loops[-1].inner_for_in:
            loops.append(loops[-1].inner_for_in)
        body: list[Stmt] = [
            ir.Append(result, operations.EXTEND, [Apply(operations.listing(None), [made], at)])
        ]
        for clause in reversed(loops):
            for condition in reversed(clause.ifs):
                body = [ir.If(self.lower(condition.test), body)]
            body = [ir.ForEach(self.target(clause.target), self.lower(clause.iter), body, at)]
        return ir.Block([ir.Assign(result, Literal(Items(()))), *body], result, isolated=True)
