"""A Python file as tree-sitter parses it, and which parts of it can be trusted.

The parser gets past an error by guessing, and may move statements into a block or out of it. So a tree with
an error is never read. The functions that have one are emptied, and an error anywhere else refuses the file.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter_python
from tree_sitter import Language, Node, Query, QueryCursor

from pipelint.languages.python.layout import Layout
from pipelint.languages.python.nodes import bare, child, is_prose, is_starred, of_type
from pipelint.languages.syntax_trees import parse, parts, span_of
from pipelint.model import Edit, PipelintError, Span, apply_edits
from pipelint.text.searching import blanked

DEEPEST = 1000
"""Brackets and chained operators in one expression. The lowering and the evaluator recurse into each."""
_NO_LEVEL = re.compile(
    r".*(?:_statement|_clause|_definition)|block|module|argument_list|keyword_argument|pair"
)

_OF_FILE = """
(function_definition) @function
(call) @call
(assignment) @assignment
(typed_parameter) @typed
(typed_default_parameter) @typed
(expression_statement . [(string) (concatenated_string)] @text .)
[(print_statement) (exec_statement) "<>"] @python2
(parameters (tuple_pattern) @python2)
(lambda_parameters (tuple_pattern) @python2)
(default_parameter name: (tuple_pattern) @python2)
"""
_EMPTY = "():0"
"""What follows the name of a function that is emptied."""
_BLANKS_AND_STAR = re.compile(r"[*\s]*")


@cache
def _compiled(query: str) -> Query:
    return Query(Language(tree_sitter_python.language()), query)


def captures(query: str, node: Node) -> dict[str, list[Node]]:
    """For each name in the query, its nodes in the order of the text."""
    found = QueryCursor(_compiled(query)).captures(node)
    return {name: sorted(nodes, key=span_of) for name, nodes in found.items()}


def _require_shallow(root: Node) -> None:
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > DEEPEST:
            raise PipelintError(f"its Python code nests deeper than pipelint's limit of {DEEPEST}")
        if depth + node.descendant_count > DEEPEST:
            depth += not _NO_LEVEL.fullmatch(node.type)
            pending += ((part, depth) for part in node.named_children if part.child_count)


class _Parsed(NamedTuple):
    root: Node
    captured: dict[str, list[Node]]
    fault: int | None  # the first


def _parsed(code: str) -> _Parsed:
    root = parse(tree_sitter_python.language(), code)
    if root.has_error:
        node = root
        while inner := next((part for part in node.children if part.has_error), None):
            node = inner
        # An error that has no other in it may still start with statements that are sound.
        rest = (part for part in node.children if not part.type.endswith(("_statement", "_definition")))
        return _Parsed(root, {}, next(rest, node).start_byte)
    _require_shallow(root)
    captured = captures(_OF_FILE, root)
    # The parser accepts Python 2. Python 3 itself takes `print >>file, text`, for a tuple.
    old = (node.start_byte for node in captured.get("python2", ()) if not of_type(node, "chevron"))
    return _Parsed(root, captured, next(old, None))


def _broken_functions(layout: Layout) -> Iterator[tuple[Span, int]]:
    """All that follows the name of each function that does not parse by itself, and its first fault."""
    for head, rest in layout.functions():
        start = head.start - len(head.margin)
        faults = layout.faults[bisect_left(layout.faults, rest.start) : bisect_left(layout.faults, rest.end)]
        if not faults and (fault := _parsed(layout.joined[start : rest.end] + "\n").fault) is not None:
            faults = [start + fault]
        if faults and rest.end - rest.start >= len(_EMPTY):
            yield rest, faults[0]


class Tree:
    def __init__(self, text: str) -> None:
        self.text, self._layout = text, Layout(text)
        self.broken: dict[Span, int] = {}  # the emptied text of each function, with its first fault
        self.root, self._captured, fault = _parsed(self._layout.joined)
        if fault is not None or self._layout.faults:
            self.broken = dict(_broken_functions(self._layout))
            emptied = [Edit(span, _EMPTY.rjust(span.end - span.start)) for span in self.broken]
            rest = Layout(apply_edits(text, emptied))
            self.root, self._captured, fault = _parsed(rest.joined)
            if (fault := next(iter(rest.faults), fault)) is not None:
                raise self.refusal(fault)
        prose = [span_of(string) for string in self.every("text") if is_prose(string)]
        self.without_prose = blanked(blanked(text, self._layout.comments), prose)

    def every(self, capture: str) -> list[Node]:
        return self._captured.get(capture, [])

    def require_parsed(self, function: Node) -> None:
        rest = Span(child(function, "name").end_byte, function.end_byte)
        if rest in self.broken:
            raise self.refusal(self.broken[rest])

    def require_one_line(self, statement: Node) -> None:
        """The parser reads on in the next line where one ends too early, as `flags =` does."""
        if statement.end_byte > self._layout.line_at(statement.start_byte).end:
            raise self.refusal(statement.start_byte)

    def has_own_line(self, statement: Node) -> bool:
        start, end, _ = self._layout.line_at(statement.start_byte)
        return statement.start_byte == start and self.text[statement.end_byte : end].strip() in ("", ";")

    def refusal(self, fault: int) -> PipelintError:
        line = self.text.count("\n", 0, fault) + 1
        return PipelintError(f"it does not parse as Python 3, near line {line}")

    def span(self, node: Node) -> Span:
        """Without a star in front, or brackets that only group it."""
        start, end = span_of(bare(node))
        if self.text.startswith("*", start) and (star := _BLANKS_AND_STAR.match(self._layout.joined, start)):
            start = star.end()
        return Span(start, end)

    def source(self, node: Node) -> str:
        """As it is written, for what is copied into new code."""
        return self.text[slice(*self.span(node))]

    def code(self, node: Node) -> str:
        """With no trace of comments and docstrings, for what is searched for words."""
        lines = self.without_prose[slice(*self.span(node))].split("\n")
        return "\n".join(filter(None, map(str.rstrip, lines)))

    def last_name(self, node: Node) -> str:
        """`run` for `run` and for `subprocess.run`."""
        node = bare(node)
        if node.type == "attribute":
            return self.source(child(node, "attribute"))
        return self.source(node) if node.type in ("identifier", "true", "false", "none") else ""

    def names(self, node: Node) -> list[str]:
        """The names in `a.b.c`. The first is empty where `a` is no name."""
        names, node = [], bare(node)
        while node.type == "attribute":
            names.append(self.last_name(node))
            node = bare(child(node, "object"))
        return [self.last_name(node), *reversed(names)]

    def dotted(self, node: Node) -> str:
        """Empty unless it is all names."""
        names = self.names(node)
        return ".".join(names) if names[0] else ""


class Call:
    def __init__(self, tree: Tree, node: Node) -> None:
        self.node, self.function = node, bare(child(node, "function"))
        self.receiver = bare(child(self.function, "object")) if self.function.type == "attribute" else None
        listed = child(node, "arguments")
        self.arguments = parts(listed) if listed.type == "argument_list" else [listed]
        self.positional: list[Node] = []
        self.keywords: list[tuple[str, Node]] = []  # `**` is the keyword of a table of them
        for argument in self.arguments:
            if argument.type == "keyword_argument":
                self.keywords.append((tree.source(child(argument, "name")), bare(argument)))
            elif argument.type == "dictionary_splat":
                self.keywords.append(("**", bare(argument)))
            else:
                self.positional.append(argument if is_starred(argument) else bare(argument))

    def keyword(self, *names: str) -> Node | None:
        return next((value for name, value in self.keywords if name in names), None)
