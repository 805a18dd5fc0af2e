"""How a C++ file spells a name, and whether it declares one.

The text is parsed only when it must be, since most names that are asked about turn out to be right.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from pipelint.languages.api_definitions import namespaces
from pipelint.languages.compiled.preprocessor import Branches, Preprocessed, preprocess
from pipelint.model import Span
from pipelint.text.searching import occurrences

if TYPE_CHECKING:
    from tree_sitter import Node

_REACH = 200  # characters in front of a name
_QUALIFIED = re.compile(r"(?P<before>\w+|->|\S|^)\s*(?P<qualifier>(?:::\s*)?(?:\b\w+\s*::\s*)*)\Z")
_NO_TYPES = ("return", "new", "else", "throw", "case", "const", "static", "public", "typename", "->")
_WRAPPERS = ("qualified_identifier", "field_expression", "template_function")
_MAY_BE_SEVERAL = re.compile(r"[A-Z0-9_]{2,}(?:\(.*)?|.*\.\.\.|.*\.\.\.\s*\w+", re.DOTALL)


class Spelling(NamedTuple):
    span: Span  # of the last word, or of the path of a header
    start: int  # of its qualifier
    qualifier: tuple[str, ...] = ()
    before: str = ""  # the token in front of it

    @property
    def is_member(self) -> bool:
        return self.before in (".", "->")


class CppFile:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _preprocessed(self) -> Preprocessed:
        return preprocess(self.text)

    @cached_property
    def _root(self) -> Node:
        import tree_sitter_cpp

        from pipelint.languages.syntax_trees import parse

        return parse(tree_sitter_cpp.language(), self._preprocessed.code)

    @cached_property
    def opened(self) -> set[str]:
        """The namespaces that it enters or uses, anywhere."""
        return set(re.findall(r"\w+", " ".join(re.findall(r"\bnamespace\s+([\w:]+)\s*[;{]", self.text))))

    def spellings(self, word: str) -> Iterator[Spelling]:
        """Those of a name in comments and strings too."""
        if "/" in word:
            paths = (path for path, _ in self._preprocessed.includes)
            yield from (Spelling(path, path.start) for path in paths if self.text[slice(*path)] == word)
        else:
            yield from _spellings(self.text, word)

    def is_code(self, spelling: Spelling) -> bool:
        node = self._root.descendant_for_byte_range(*spelling.span)
        return bool(node and node.byte_range == spelling.span and node.type.endswith("identifier"))

    def tests(self, spelling: Spelling) -> list[str]:
        """What the `#if`s around it ask, in any of their arms."""
        around = Branches(self._preprocessed.conditionals).at(spelling.start)
        return [self.text[slice(*test)] for conditional, _ in around for _, test in conditional.tests]

    def call(self, spelling: Spelling) -> Node | None:
        node = self._root.descendant_for_byte_range(*spelling.span)
        while (
            node and node.parent and node.parent.type in _WRAPPERS and node.end_byte == node.parent.end_byte
        ):
            node = node.parent
        return node.parent if node and node.parent and node.parent.type == "call_expression" else None

    def count(self, spelling: Spelling, of_lambda: bool) -> int | None:
        """The arguments of a call, or the parameters of the lambda that it is given. None if not sure."""
        if not of_lambda and self.text.startswith("()", spelling.span.end):
            return 0
        from pipelint.languages.syntax_trees import field, parts

        listed = field(self.call(spelling), "arguments")
        if of_lambda:
            listed = field(field(next(iter(parts(listed)), None), "declarator"), "parameters")
        if listed is None or listed.has_error or "#" in self.text[slice(*listed.byte_range)]:
            return None
        texts = (self.text[slice(*part.byte_range)] for part in parts(listed))
        is_open = any(part.type.startswith("optional") for part in parts(listed))
        return None if is_open or any(map(_MAY_BE_SEVERAL.fullmatch, texts)) else len(parts(listed))

    def declaring(self, word: str) -> list[str]:
        """The innermost namespace of each declaration of a name. The text must have no comments.

        Whatever follows a type or a keyword such as `class` counts, since a doubt must silence a finding.
        """
        code, _, macros, _ = self._preprocessed
        found = [
            each
            for each in _spellings(code, word)
            if re.fullmatch(r"\w+|[>*&]", each.before)
            and each.before not in _NO_TYPES
            and not (each.before == "using" and each.qualifier)
            and not code.startswith("::", each.span.end)
        ]
        around = namespaces(code, [each.start for each in found])
        spaces = ["::".join([outer, *each.qualifier]) for outer, each in zip(around, found, strict=True)]
        return [space.rpartition("::")[2] for space in spaces] + ["#" for each in macros if each.name == word]


def _spellings(text: str, word: str) -> Iterator[Spelling]:
    for span in occurrences(word, text):
        first = max(span.start - _REACH, 0)
        if match := _QUALIFIED.search(text[first : span.start]):
            qualifier = tuple(re.findall(r"\w+", match["qualifier"]))
            yield Spelling(span, first + match.start("qualifier"), qualifier, match["before"])
