"""The C preprocessor's lines, written over so that the rest parses wherever they stand."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import NamedTuple

from pipelint.model import Span

COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
LITERAL = (
    r'R"(?P<mark>[^\s()\\]{0,16})\(.*?(?:\)(?P=mark)"|\Z)|"(?:[^"\\\n]|\\\r\n|\\.)*"?'
    r"|'(?:[^'\\\n]|\\.)'"
)
_LEXEME = re.compile(
    rf"{COMMENT}|{LITERAL}"
    r"|(?:^|(?<=\ufeff))[ \t]*#[ \t]*(?P<directive>\w+)"
    r'(?P<rest>(?:"[^"\\\n]*"|//[^\n]*|/\*.*?(?:\*/|\Z)|\\\r?\n|[^\n])*)\n?',
    re.DOTALL | re.MULTILINE,
)
_BEFORE_MACRO = re.compile(rf"{COMMENT}|(?:{LITERAL})(?P<gap>\s(?=\s*[A-Za-z_]))?", re.DOTALL)
_WORD = re.compile(r"\w+")
_CONSTANT = re.compile(
    r'[ \t]+(\w+)(?=[\s\\])((?:"(?:[^"\\\n]|\\\r\n|\\.)*"|/\*.*?\*/|\\\r?\n|[\w\s()])*)', re.DOTALL
)


class Conditional(NamedTuple):
    """From `#if` to `#endif`."""

    conditions: list[str]
    branches: list[Span]


class Preprocessed(NamedTuple):
    code: str  # of the same length, with every branch but `#if 0`
    conditionals: list[Conditional]
    in_macros: dict[str, Span]  # the words of the macros that are not in `code`


class Branches:
    """The branches of a file's conditionals, for looking up by position."""

    def __init__(self, conditionals: list[Conditional], everything: Span) -> None:
        spans = [branch for conditional in conditionals for branch in conditional.branches]
        edges = sorted(
            (edge, edge == span.start, span) for span in spans if span.start < span.end for edge in span
        )
        around = [everything]
        self._edges, self._innermost = [0], [everything]
        for position, opens, span in edges:
            if opens:
                around.append(span)
            else:
                around.pop()
            self._edges.append(position)
            self._innermost.append(around[-1])

    def at(self, position: int) -> Span:
        return self._innermost[bisect_right(self._edges, position) - 1]


def _with_plus(match: re.Match[str]) -> str:
    """The grammar trips over a macro after a literal, so `"a," NAME` is shown to it as `"a,"+NAME`."""
    return match[0][:-1] + "+" if match["gap"] and not match[0].startswith('"C') else match[0]


def _blank(text: str) -> str:
    return " " * len(text)


def _as_declaration(line: re.Match[str]) -> str:
    """`#define NAME "text"` becomes `int NAME="text";` with the name and the text where they were."""
    source = line.string
    constant = _CONSTANT.match(source, *line.span("rest"))
    if constant is None or '"' not in constant[2]:
        return _blank(line[0])
    if (around := re.sub(LITERAL, "", constant[2])).count("(") != around.count(")"):
        return _blank(line[0])
    if source[constant.end() : line.end("rest")][:2] not in ("", "//") or constant.end() == line.end():
        return _blank(line[0])
    value = re.sub(r"\\\r?\n", lambda match: _blank(match[0]), constant[2])
    declaration = "int".ljust(constant.start(1) - line.start()) + f"{constant[1]}={value[1:]};"
    return declaration.ljust(len(line[0]))


def preprocess(source: str) -> Preprocessed:
    in_macros: dict[str, Span] = {}
    conditionals: list[Conditional] = []
    unclosed: list[Conditional] = []

    def lexeme(match: re.Match[str]) -> str:
        directive = match["directive"]
        if directive is None:
            # On a comment or raw string that never ends, the parser takes quadratic time.
            endless = match.end() == len(source) and match[0].startswith(("/*", 'R"'))
            return _blank(match[0]) if endless else match[0]
        if directive.startswith("if"):
            unclosed.append(Conditional([], []))
            conditionals.append(unclosed[-1])
        if unclosed and directive.startswith(("el", "endif")):
            branches = unclosed[-1].branches
            branches[-1] = Span(branches[-1].start, match.start())
        if unclosed and directive.startswith(("if", "el")):
            unclosed[-1].conditions.append(match["rest"])
            unclosed[-1].branches.append(Span(match.end(), len(source)))
        elif unclosed and directive == "endif":
            unclosed.pop()
        if directive != "define":
            return _blank(match[0])
        declaration = _as_declaration(match)
        if declaration.isspace():
            words = list(_WORD.finditer(source, *match.span("rest")))[1:]
            in_macros.update((word[0], Span(*word.span())) for word in words)
        return declaration

    code = _BEFORE_MACRO.sub(_with_plus, _LEXEME.sub(lexeme, source))
    parts, position = [], 0
    for conditions, (first, *_) in conditionals:
        if re.match(r"\s*0\s*(?:$|/)", conditions[0]) and first.start >= position:
            parts += [code[position : first.start], " " * (first.end - first.start)]
            position = first.end
    return Preprocessed("".join([*parts, code[position:]]), conditionals, in_macros)
