"""A Python file as libcst parses it, with each node's parent and its place in the text."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, PositionProvider

from pipelint.model import PipelintError, Span

DEEPEST = 1000
"""Brackets and chained operators in one expression. At several thousand, libcst overflows the C stack."""

_LINE = re.compile(r"((?:\ufeff|[ \t]*\f)*)([^\r\n]*(?:\r\n?|\n|\Z))")
_TOKEN = re.compile(
    r"""\#[^\r\n]*|\\\r?\n|(?P<mark>\"\"\"|''')(?:\\.|.)*?(?:(?P=mark)|\Z)|"(?:\\\r\n|\\.|[^"\n])*"?|'(?:\\\r\n|\\.|[^'\n])*'?"""
    r"|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<next>[,;\n])"
    r"|(?P<operator>[-+*/%&|^~@.<>]|\b(?:if|and|or|not|lambda|await|for)\b)",
    re.DOTALL,
)
_TOO_DEEP = f"its Python code nests deeper than pipelint's limit of {DEEPEST}"


def _refuse_depth(code: str) -> None:
    depth, outer = 0, [0]
    for token in _TOKEN.finditer(code):
        if token["open"]:
            depth += 1
            outer.append(depth)
        elif token["close"] and len(outer) > 1:
            depth = outer.pop()
        elif token["next"] and (token[0] != "\n" or len(outer) == 1):
            depth = outer[-1]
        elif token["operator"]:
            depth += 1
        if depth > DEEPEST:
            raise PipelintError(_TOO_DEEP)


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    """libcst takes a few frames for each term of a sum, and for each of up to 3,000 adjacent literals."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 10 * DEEPEST)
    try:
        yield
    except RecursionError:
        raise PipelintError(_TOO_DEEP) from None
    finally:
        sys.setrecursionlimit(limit)


class PythonTree:
    def __init__(self, text: str) -> None:
        # libcst drops a BOM and misplaces form feeds, so it is shown neither. Values are read from `text`.
        lines = list(_LINE.finditer(text))
        self._line_starts = [line.start(2) for line in lines]
        code = "".join(line[2] for line in lines).replace("\f", " ").encode(errors="replace").decode()
        _refuse_depth(code)
        try:
            self.module = cst.parse_module(code)
        except cst.ParserSyntaxError as error:
            raise PipelintError(f"it does not parse as Python 3, near line {error.raw_line}") from None
        except (cst.CSTValidationError, cst.CSTLogicError) as error:
            raise PipelintError(f"it does not parse as Python 3: {error}") from None
        self.parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self.nodes: list[cst.CSTNode] = []  # in file order
        pending: list[cst.CSTNode] = [self.module]
        while pending:
            node = pending.pop()
            self.nodes.append(node)
            if not isinstance(node, cst.Name | cst.SimpleString | cst.Comma | cst.TrailingWhitespace):
                children = [c for c in node.children if not isinstance(c, cst.BaseParenthesizableWhitespace)]
                self.parents.update(dict.fromkeys(children, node))
                pending += reversed(children)

    @cached_property
    def _ranges(self) -> dict[cst.CSTNode, CodeRange]:
        with _room_to_recurse():
            return dict(MetadataWrapper(self.module, unsafe_skip_copy=True).resolve(PositionProvider))

    def span(self, node: cst.CSTNode) -> Span:
        """Without the brackets that only group it."""
        where, last = self._ranges[node], len(self._line_starts)
        return Span(
            *(self._line_starts[min(at.line, last) - 1] + at.column for at in (where.start, where.end))
        )

    def outer_span(self, node: cst.CSTNode) -> Span:
        """An item of a list or an argument, with its brackets and without its comma."""
        if isinstance(node, cst.StarredElement | cst.Arg):
            inner = self.outer_span(node.value)
            return Span(min(self.span(node).start, inner.start), inner.end)
        if isinstance(node, cst.BaseExpression) and node.lpar:
            return Span(self.span(node.lpar[0]).start, self.span(node.rpar[-1]).end)
        return self.span(node)
