"""The strings and lists that Python expressions give."""

from __future__ import annotations

import re
from collections.abc import Sequence

import libcst as cst

from pipelint.hosts.code.joins import shlex_split, split
from pipelint.hosts.code.literals import HEX, RAW, UNICODE, Literal, Quote, doubling, escaping, refusing
from pipelint.hosts.code.python_names import PythonNames, last_name, terms
from pipelint.hosts.code.rows import Display
from pipelint.hosts.code.templates import BRACES, PERCENT, filled
from pipelint.hosts.code.values import Fixed, Item, Items, Text, Value, concatenated
from pipelint.hosts.code.variables import Variable
from pipelint.hosts.excerpt import Piece, View
from pipelint.model import HOLE, Span
from pipelint.sites.tools import named_by_variable, program

_BYTE_ESCAPES = rf"""x{HEX}{{2}}|[0-7]{{1,3}}|\r?\n|[\\'"abfnrtv]"""
_SAME_VALUE = frozenset(["str", "list", "tuple", "bytes", "fspath", "c_char_p", "create_string_buffer"]) | {
    "which",
    "find_executable",
    "abspath",
    "realpath",
    "normpath",
    "expanduser",
    "list2cmdline",
}
_SAME_RECEIVER = frozenset(["encode", "copy", "resolve", "absolute", "as_posix", "expanduser"])
_EACH = "\ue000"  # stands for the loop variable while a comprehension's element is read


def positional(call: cst.Call) -> list[cst.CSTNode]:
    """The arguments without a keyword. A starred one stays an `Arg`."""
    return [arg if arg.star else arg.value for arg in call.args if not arg.keyword and arg.star != "**"]


def keyword(call: cst.Call, *names: str) -> cst.BaseExpression | None:
    return next((arg.value for arg in call.args if arg.keyword and arg.keyword.value in names), None)


class PythonReader(PythonNames):
    def __init__(self, document: View) -> None:
        super().__init__(document)
        self._looping: set[Variable | None] = set()

    def name(self, node: cst.CSTNode) -> str | None:
        return last_name(node) or None

    def spread(self, element: cst.CSTNode) -> cst.CSTNode | None:
        return element.value if isinstance(element, cst.StarredElement | cst.Arg) else None

    def display(self, elements: Sequence[cst.CSTNode]) -> Display:
        return Display(self.document, [self.tree.outer_span(element) for element in elements])

    def evaluate(self, node: cst.CSTNode) -> Value | None:
        match node:
            case cst.SimpleString():
                return self._literal(node, self._body(node))
            case cst.FormattedString():
                return self._interpolated(node)
            case cst.ConcatenatedString():
                strings = []
                while isinstance(node, cst.ConcatenatedString):
                    strings.append(node.left)
                    node = node.right
                self.note_adjacent([*strings, node])
                return self.added([*strings, node])
            case cst.Name() | cst.Attribute():
                return self._named(node)
            case cst.List() | cst.Tuple():
                return self._list(node)
            case cst.ListComp() | cst.GeneratorExp():
                return self._comprehension(node)
            case cst.BinaryOperation(operator=cst.Add()):
                return self.added(terms(node))
            case cst.BinaryOperation(operator=cst.Divide()):
                return self._path([node.left, node.right])
            case cst.BinaryOperation(operator=cst.Modulo()):
                return filled(self.text(node.left), PERCENT, lambda key: self._operand(node.right, key))
            case cst.IfExp():
                return self.either([self.read(node.body), self.read(node.orelse)], node)
            case cst.BooleanOperation(operator=cst.Or()):
                return self.either([self.read(node.left), self.read(node.right)], node)
            case cst.Subscript(
                slice=[cst.SubscriptElement(slice=cst.Index(value=cst.SimpleString() as key))]
            ):
                return self.hole(node, key.raw_value)
            case cst.Subscript(
                slice=[cst.SubscriptElement(slice=cst.Slice(lower=None, upper=None, step=None))]
            ):
                return self.read(node.value)
            case cst.Call():
                return self._call(node)
        return None

    def _named(self, node: cst.CSTNode) -> Value | None:
        variable = self.variable(node)
        if variable is None:
            return None
        if variable in self._looping:
            return Fixed(_EACH, self.document, self.span(node))
        return self.value_of(variable, node, self.spot(node))

    def _body(self, string: cst.SimpleString | cst.FormattedString) -> Span:
        start, end = self.span(string)
        return Span(start + len(string.prefix + string.quote), end - len(string.quote))

    def _literal(self, string: cst.SimpleString | cst.FormattedString, part: Span) -> Text:
        source = self.source(string)
        if not source.lower().startswith(string.prefix + string.quote) or not source.endswith(string.quote):
            return self.hole(string)  # libcst does not give back every line as it was
        mark, raw = string.quote[0], "r" in string.prefix
        quote: Quote = refusing(mark + "\\\n") if raw else escaping(mark)
        if any(isinstance(above, cst.FormattedString) for above in self.ancestors(string)[:12]):
            quote = refusing("'\"\\\n#")  # before 3.12, an f-string's expression can hold none of these
        wide = "" if "b" in string.prefix else rf"|{UNICODE}|N\{{[^{{}}]*\}}"
        escapes = RAW.pattern if raw else rf"\\(?:{_BYTE_ESCAPES}{wide})?|{RAW.pattern}"
        if isinstance(string, cst.FormattedString):
            escapes, quote = escapes + r"|\{\{|\}\}", doubling("{}", quote)
        return Literal(self.document, part, re.compile(escapes), quote)

    def _interpolated(self, string: cst.FormattedString) -> Text:
        position, end = self._body(string)
        texts = []
        for part in string.parts:
            if isinstance(part, cst.FormattedStringExpression):
                span = self.span(part)
                plain = part.conversion in (None, "s") and not part.format_spec and not part.equal
                value = self.text(part.expression) if plain else self.hole(part)
                texts += [self._literal(string, Span(position, span.start)), value]
                position = span.end
        return concatenated([*texts, self._literal(string, Span(position, end))])

    def _list(self, node: cst.List | cst.Tuple) -> Items:
        elements = [item if isinstance(item, cst.StarredElement) else item.value for item in node.elements]
        if isinstance(node, cst.Tuple) and not node.lpar:
            return self.listed(elements, None)
        row = self.display(elements)._replace(is_tuple=isinstance(node, cst.Tuple))
        match self.ancestors(node)[:4]:
            case [cst.AugAssign() as statement, cst.SimpleStatementLine(body=[_]), *_]:
                row = row._replace(statement=self.span(statement))
            case [cst.Arg(), cst.Call(func=callee), cst.Expr() as call, cst.SimpleStatementLine(body=[_])]:
                row = row._replace(statement=self.span(call) if last_name(callee) == "extend" else None)
        return self.listed(elements, row)

    def _comprehension(self, node: cst.ListComp | cst.GeneratorExp) -> Items | None:
        """`[f"-{name}" for name in names]` can be checked, though not rewritten."""
        loop = node.for_in
        if loop.ifs or loop.inner_for_in or not isinstance(loop.target, cst.Name):
            return None
        names, variable = self.read(loop.iter), self.variable(loop.target)
        self._looping.add(variable)
        pattern = self.text(node.elt).text
        self._looping.discard(variable)
        if not isinstance(names, Items) or pattern.count(_EACH) != 1 or len(pattern) > 40:
            return None
        texts = [item.value for item in names.items]
        return Items([Item(Fixed(pattern.replace(_EACH, text.text), text, text.whole)) for text in texts])

    def _path(self, nodes: Sequence[cst.CSTNode]) -> Text:
        slash = Fixed("/", self.document, self.span(nodes[-1]))
        return concatenated([text for node in nodes for text in (slash, self.text(node))][1:])

    def _operand(self, operand: cst.BaseExpression, key: int | str) -> Text | None:
        """What `%` puts in one field."""
        if isinstance(operand, cst.Dict):
            entries = (entry for entry in operand.elements if isinstance(entry, cst.DictElement))
            return next((self.text(e.value) for e in entries if self.source(e.key)[1:-1] == key), None)
        if isinstance(key, str):
            return None
        if isinstance(operand, cst.Tuple):
            return self._nth(
                [e if isinstance(e, cst.StarredElement) else e.value for e in operand.elements], key
            )
        return self.text(operand) if key == 0 else None

    def _nth(self, elements: Sequence[cst.CSTNode], index: int) -> Text | None:
        if index >= len(elements) or any(map(self.spread, elements[: index + 1])):
            return None
        return self.text(elements[index])

    def _format_argument(self, call: cst.Call, key: int | str) -> Text | None:
        if isinstance(key, int):
            return self._nth(positional(call), key)
        value = keyword(call, key)
        return self.text(value) if value else None

    def _call(self, call: cst.Call) -> Value | None:
        function, arguments = self.qualified(call.func), positional(call)
        name = function.rpartition(".")[2]
        if function == "shlex.split" and len(call.args) == 1:
            return shlex_split(self.text(call.args[0].value))
        if (function.endswith("path.join") or name in ("Path", "PurePath")) and arguments:
            return self._path(arguments)
        if (name in _SAME_VALUE or function == "shlex.join") and arguments:
            return self.read(arguments[0])
        if function.endswith("ffi.new") and len(arguments) == 2:
            return self.read(arguments[1])
        if function == "textwrap.dedent" and arguments:
            return self.read(arguments[0])  # neither a shell nor MLIR minds the indentation
        if isinstance(call.func, cst.Attribute) and (value := self._method(call, call.func.value, name)):
            return value
        return self._looked_up(call, name, arguments)

    def _method(self, call: cst.Call, receiver: cst.BaseExpression, name: str) -> Value | None:
        arguments = positional(call)
        if name in _SAME_RECEIVER:
            return self.read(receiver)
        if name == "format":
            return filled(self.text(receiver), BRACES, lambda key: self._format_argument(call, key))
        if name == "join" and len(arguments) == 1:
            return self.joined(receiver, arguments[0])
        if name == "joinpath":
            return self._path([receiver, *arguments])
        if name == "strip" and not call.args:
            text = self.text(receiver)
            start = len(text.text) - len(text.text.lstrip())
            return Text([Piece(text.text.strip(), text, Span(start, start + len(text.text.strip())))])
        if name == "split" and len(call.args) == len(arguments) <= 1:
            separator = self.text(arguments[0]).text if arguments else None
            text = self.text(receiver)
            if text.text != HOLE and (separator is None or (len(separator) == 1 and separator != HOLE)):
                return split(text, separator)
        return None

    def _looked_up(self, call: cst.Call, name: str, arguments: Sequence[cst.CSTNode]) -> Value | None:
        """`os.environ.get("OPT", "opt")`, `find_tool("opt")`: most likely, the tool that it names."""
        if not re.search(
            r"get|find|tool|path|bin|llvm|which|locate|resolve|require|exe(?!c)|quote", name, re.I
        ):
            return None
        default = keyword(call, "default")
        for argument in [default, *arguments[:2][::-1]] if default else arguments[:2][::-1]:
            text = self.text(argument)
            if program(text.text) and name != "quote":
                return text
            if tool := self.tool_name(text):
                return self.hole(call, tool)
            if named_by_variable(text.text):
                return self.hole(call, text.text)
        return None
