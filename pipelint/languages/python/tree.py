"""A Python file as libcst parses it, a part at a time.

libcst takes about a tenth of a millisecond a line. So it is first shown the file without its functions, and
the parameters and the body of each only when that function is run.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import libcst as cst

from pipelint.languages.python.positions import LINE, positions
from pipelint.model import PipelintError, Span

DEEPEST = 1000
"""Brackets and chained operators in one expression. At several thousand, libcst overflows the C stack."""

_LINE = re.compile(r"((?:\ufeff|[ \t]*\f)*)([^\r\n]*(?:\r\n?|\n|\Z))")
_SKIPPED = (
    r"""\#[^\r\n]*|\\\r?\n|(?P<mark>\"\"\"|\'\'\')(?:\\.|.)*?(?:(?P=mark)|\Z)"""
    r"""|"(?:\\\r\n|\\.|[^"\n])*"?|'(?:\\\r\n|\\.|[^'\n])*'?"""
)
_BRACKET = re.compile(rf"""(?=[#\\"'(\[{{)\]}}\n])(?:{_SKIPPED}|([(\[{{])|([)\]}}])|(\n))""", re.DOTALL)
_OPENS, _CLOSES, _ENDS_LINE = 2, 3, 4
_TOKEN = (
    rf"(?s){_SKIPPED}|(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<next>[,;])"
    r"|(?P<operator>[-+*/%&|^~@.<>]|\b(?:if|and|or|not|lambda|await|for)\b)"
)
_TOO_DEEP = f"its Python code nests deeper than pipelint's limit of {DEEPEST}"

_DEFINES = re.compile(r"[ \t]*(?:async[ \t]+)?def[ \t]+(\w*)")
_DECORATOR = re.compile(r"[ \t]*@([^#\\]+?)\s*")


class Head(NamedTuple):
    """A function that the outline leaves out."""

    line: int
    start: int  # of its `def`
    name: Span
    decorators: list[str]


def _statement_starts(code: str) -> list[int]:
    """Where each logical line starts. Refuses an expression that is too deep."""
    depth, starts = 0, [0]
    for token in _BRACKET.finditer(code):
        kind = token.lastindex
        if kind == _OPENS:
            depth += 1
        elif kind == _CLOSES and depth:
            depth -= 1
        elif kind == _ENDS_LINE and not depth:
            starts.append(token.end())
    for start, end in pairwise([*starts, len(code)]):
        if end - start > DEEPEST:
            _require_shallow(code[start:end])
    return starts


def _require_shallow(statement: str) -> None:
    depth, outer = 0, [0]
    for token in re.finditer(_TOKEN, statement):
        if token["open"]:
            depth += 1
            outer.append(depth)
        elif token["close"] and len(outer) > 1:
            depth = outer.pop()
        elif token["next"]:
            depth = outer[-1]
        elif token["operator"]:
            depth += 1
        if depth > DEEPEST:
            raise PipelintError(_TOO_DEEP)


@lru_cache(maxsize=256)
def _parsed(code: str) -> tuple[cst.Module, dict[cst.CSTNode, tuple[int, int]]]:
    """A fix is tried on an edited file, in which most functions are as they were."""
    module = cst.parse_module(code)
    return module, positions(module)


class Part:
    """Some lines of the file, parsed. Each comes with its number; `code` is what libcst is shown for it."""

    def __init__(self, starts: Sequence[int], lines: Sequence[tuple[int, str]]) -> None:
        self._numbers = [number for number, _ in lines]
        # libcst may print a line ending that it was not shown.
        self._offsets = [starts[number] for number in self._numbers + self._numbers[-1:] * 2]
        try:
            self.module, self._ranges = _parsed("".join(code for _, code in lines))
        except cst.ParserSyntaxError as error:
            raise PipelintError(
                f"it does not parse as Python 3, near line {self._number(error.raw_line) + 1}"
            ) from None
        except (cst.CSTValidationError, cst.CSTLogicError) as error:
            raise PipelintError(f"it does not parse as Python 3: {error}") from None
        except RecursionError:
            raise PipelintError(_TOO_DEEP) from None

    def _number(self, line: int) -> int:
        return self._numbers[min(line, len(self._numbers)) - 1]

    def line(self, node: cst.CSTNode) -> int:
        return self._number(self._ranges[node][0] // LINE + 1)

    def span(self, node: cst.CSTNode) -> Span:
        """Without the brackets that only group it."""
        start, end = self._ranges[node]
        return Span(self._offsets[start // LINE] + start % LINE, self._offsets[end // LINE] + end % LINE)

    def outer_span(self, node: cst.CSTNode) -> Span:
        """An item of a list or an argument, with its brackets and without its comma."""
        if isinstance(node, cst.StarredElement | cst.Arg):
            inner = self.outer_span(node.value)
            return Span(min(self.span(node).start, inner.start), inner.end)
        if isinstance(node, cst.BaseExpression) and node.lpar:
            return Span(self.span(node.lpar[0]).start, self.span(node.rpar[-1]).end)
        return self.span(node)


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _indent(line: str) -> int:
    return len(_margin(line).expandtabs())


class PythonFile:
    def __init__(self, text: str) -> None:
        # libcst drops a BOM and misplaces form feeds, so it is shown neither. Values are read from `text`.
        found = list(_LINE.finditer(text))
        self._starts = [*(line.start(2) for line in found), len(text)]
        self._lines = [line[2].replace("\f", " ").encode(errors="replace").decode() for line in found]
        self._above: dict[int, int] = {}  # for each logical line, the one before it
        self._blank: set[int] = set()  # between statements, with at most a comment
        self._bodies = self._find_bodies()
        self.heads: dict[int, list[Head]] = {}

    def _find_bodies(self) -> dict[int, range]:
        """The lines of each function that is not inside another, by the line of its `def`."""
        lines = self._lines
        offsets = list(accumulate(map(len, lines), initial=0))
        starts = _statement_starts(re.sub(r"\r(?!\n)", "\n", "".join(lines)))
        numbers = [n for start in starts if (n := bisect_right(offsets, start) - 1) < len(lines)]
        self._blank = {n for n in numbers if lines[n].strip()[:1] in ("", "#")}
        logical = [n for n in numbers if n not in self._blank]
        self._above = dict(zip(logical[1:], logical, strict=False))
        bodies, index = {}, 0
        while index < len(logical):
            head, index = logical[index], index + 1
            if _DEFINES.match(lines[head]):
                first, indent = index, _indent(lines[head])
                while index < len(logical) and _indent(lines[logical[index]]) > indent:
                    index += 1
                if index > first:
                    bodies[head] = range(
                        logical[first], logical[index] if index < len(logical) else len(lines)
                    )
        return bodies

    def outline(self, is_plain: Callable[[str], bool]) -> Part:
        """One `pass` stands for a run of functions with plain decorators. `heads` has them by its line."""
        lines: list[tuple[int, str]] = []
        position, run = 0, -1
        for line, body in self._bodies.items():
            head = self._head(line, position)
            if head and all(map(is_plain, head.decorators)):
                first, margin = line - len(head.decorators), _margin(self._lines[line])
                if first > position or run < 0 or margin != _margin(self._lines[run]):
                    lines += [*enumerate(self._lines[position:first], position), (line, f"{margin}pass\n")]
                    run = line
                self.heads.setdefault(run, []).append(head)
            else:
                lines += enumerate(self._lines[position : body.start], position)
                lines.append((body.start, _margin(self._lines[body.start]) + "pass\n"))
                run = -1
            position = body.stop
        return self._part([*lines, *enumerate(self._lines[position:], position)])

    def _part(self, lines: Sequence[tuple[int, str]]) -> Part:
        return Part(self._starts, [line for line in lines if line[0] not in self._blank] or lines[:1])

    def _head(self, line: int, limit: int) -> Head | None:
        """None unless its name is on the line of `def`, and each decorator on one line just above."""
        first, decorators = line, list[str]()
        while (above := self._above.get(first, -1)) >= limit and self._lines[above].lstrip()[0] == "@":
            if above != first - 1 or not (decorator := _DECORATOR.fullmatch(self._lines[above])):
                return None
            first, decorators = above, [decorator[1].strip(), *decorators]
        text, start = self._lines[line], self._starts[line]
        if not (match := _DEFINES.match(text)) or not match[1] or text[match.end() :].lstrip()[:1] != "(":
            return None
        return Head(
            line, start + len(_margin(text)), Span(start + match.start(1), start + match.end(1)), decorators
        )

    def parameters(self, line: int) -> tuple[Part, cst.Parameters]:
        margin, end = _margin(self._lines[line]), self._bodies[line].start
        lines = [*enumerate(self._lines[line:end], line), (end, f"{margin} pass\n")]
        part = Part(self._starts, [(line, "if 1:\n"), *lines] if margin else lines)
        outer = part.module.body[0]
        node = outer.body.body[0] if isinstance(outer, cst.If) else outer
        return part, cst.ensure_type(node, cst.FunctionDef).params

    def end_of_function(self, line: int) -> int | None:
        """None for one whose body is in the part that holds its `def`."""
        return self._starts[self._bodies[line].stop] if line in self._bodies else None

    def function_at(self, offset: int) -> Span | None:
        line = bisect_right(self._starts, offset) - 1
        head = next((head for head, body in self._bodies.items() if line in body), None)
        return None if head is None else Span(self._starts[head], self._starts[self._bodies[head].stop])

    def body(self, line: int) -> tuple[Part, Sequence[cst.CSTNode]]:
        numbers = self._bodies[line]
        part = self._part([(line, "if 1:\n"), *((number, self._lines[number]) for number in numbers)])
        return part, cst.ensure_type(part.module.body[0], cst.If).body.body
