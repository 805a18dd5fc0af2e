"""The declarations of a C++ file, found by their names in its syntax tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

import tree_sitter_cpp
from tree_sitter import Node

from pipelint.languages.compiled.preprocessor import COMMENT, LITERAL, Branches, preprocess
from pipelint.languages.syntax_trees import field, parse, parts, span_of
from pipelint.model import Span
from pipelint.text.searching import occurrences
from pipelint.text.statements import Page

CLASSES = ("class_specifier", "struct_specifier")
SCOPES = ("translation_unit", "declaration_list")
_OF_NAME = (
    "qualified_identifier",
    "template_type",
    "template_function",
    "template_method",
    "destructor_name",
)
_RELEASE_TEST = re.compile(r"LLVM|VERSION|LEGACY|NEW_?P")
_GUARD = re.compile(r"\s*\w+_(?:H|HH|HPP|HXX|INCLUDED)_*\s*$")


class Unit:
    """One source file or header. Offsets are those of its text."""

    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self._code, conditionals, self._macros, _ = preprocess(text)
        self._branches = Branches(conditionals)
        self._opens_llvm = re.search(r"(?m)^\ufeff?using namespace llvm;", text)

    @cached_property
    def root(self) -> Node:
        return parse(tree_sitter_cpp.language(), self._code)

    @cached_property
    def whole_code(self) -> str:
        return self.code(self.root)

    @cached_property
    def page(self) -> Page:
        return Page(self.text)

    def spelled(self, node: Node | None) -> str:
        return self.text[node.start_byte : node.end_byte] if node else ""

    def code(self, node: Node | None) -> str:
        """With no comments and no preprocessor lines."""
        code = self._code[node.start_byte : node.end_byte] if node else ""
        return re.sub(COMMENT, " ", code, flags=re.DOTALL).strip()

    def last_name(self, node: Node | None) -> str:
        """`Tally` for `ns::Tally<int>`."""
        return self.code(node).partition("<")[0].rpartition("::")[2].strip()

    def named(self, name: str, within: Node | None = None) -> Iterator[Node]:
        """Each identifier or keyword that is this name."""
        start, end = span_of(within) if within else (0, len(self._code))
        for found in occurrences(name, self._code[start:end]):
            span = Span(start + found.start, start + found.end)
            node = self.root.descendant_for_byte_range(*span)
            if node and span_of(node) == span and node.type != "string_content":
                yield node

    def is_readable(self, node: Node) -> bool:
        """A macro may trip the parser inside a function, and leave the extent of the function right."""
        if not node.has_error:
            return True
        if node.type == "compound_statement":
            code = re.sub(LITERAL, "", self.code(node), flags=re.DOTALL)
            depths = list(accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", code)))
            return depths[-1] == 0 and all(depths[:-1])
        return not (node.is_error or node.is_missing) and all(map(self.is_readable, node.children))

    def is_in_macro(self, name: str) -> bool:
        bodies = (re.sub(LITERAL, "", self.text[slice(*macro.body)]) for macro in self._macros)
        return any(any(occurrences(name, body)) for body in bodies)

    def conditions(self, offset: int) -> list[str]:
        """The tests of the preprocessor that stand round a place, but for an include guard."""
        tests = (self.text[slice(*test)] for found, _ in self._branches.at(offset) for _, test in found.tests)
        return [test for test in tests if not _GUARD.match(test)]

    def tests_release(self, offset: int) -> bool:
        """Code under such a test is there for the releases that have it."""
        return any(map(_RELEASE_TEST.search, self.conditions(offset)))

    def definition(self, name: str) -> list[Node]:
        """Those of the classes that have this name."""
        owners = filter(None, (node.parent for node in self.named(name)))
        return [owner for owner in owners if owner.type in CLASSES and field(owner, "body")]

    def qualified(self, node: Node, name: str) -> str:
        """How code at the end of the file spells a name that this node declares."""
        spaces = (self.code(field(outer, "name")) for outer in around(node, "namespace_definition"))
        return "::".join([*filter(None, reversed(list(spaces))), name])

    def llvm(self, offset: int) -> str:
        """What LLVM's names need in front of them at a place."""
        return "" if self._opens_llvm and self._opens_llvm.end() <= offset else "llvm::"


def around(node: Node, *kinds: str) -> Iterator[Node]:
    """The nodes of these kinds that hold one, the innermost first."""
    outer = node.parent
    while outer:
        if outer.type in kinds:
            yield outer
        outer = outer.parent


def whole_name(node: Node) -> Node:
    """An identifier with its scopes and its template arguments."""
    while node.parent and node.parent.type in _OF_NAME:
        node = node.parent
    return node


def parent(node: Node | None, kind: str) -> Node | None:
    return node.parent if node and node.parent and node.parent.type == kind else None


def signature(node: Node) -> Node | None:
    """The part of a function, a prototype or a lambda that has its parameters."""
    inner = field(node, "declarator")
    while inner and not inner.type.endswith("function_declarator"):
        inner = field(inner, "declarator") or next(iter(parts(inner)), None)
    return inner


def parameters(function: Node) -> list[Node]:
    return parts(field(signature(function), "parameters"))


def declared(declaration: Node) -> Node | None:
    """The name of a parameter or of a variable."""
    inner = field(declaration, "declarator")
    while inner and not inner.type.endswith("identifier"):
        inner = field(inner, "declarator") or next(iter(parts(inner)), None)
    return inner


def constructor_arguments(variable: Node) -> list[Node]:
    """Where all of them are plain names, the parser takes the variable for a function."""
    declarator = field(variable, "declarator")
    return parts(field(declarator, "value") or field(declarator, "parameters"))


def statement_span(node: Node) -> Span:
    """With the `;` that people put after a function's body."""
    after = node.next_sibling
    return Span(node.start_byte, (after if after and after.type == ";" else node).end_byte)
