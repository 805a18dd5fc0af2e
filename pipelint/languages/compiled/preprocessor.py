"""The C preprocessor's lines, written over so that the rest parses wherever they stand."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import NamedTuple

from pipelint.model import Span, starts_within
from pipelint.text.searching import blanked, united

_DEEPEST = 50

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
_INCLUDE = re.compile(r'[ \t]*["<]([^">\n]+)[">]')
_DEFINE = re.compile(r"[ \t]+(\w+)(\()?")


class Conditional(NamedTuple):
    """From `#if` to `#endif`. Each test is a directive and what follows it."""

    tests: list[tuple[str, Span]]
    branches: list[Span]


class Macro(NamedTuple):
    name: str
    body: Span
    has_parameters: bool


_LOOP_MACRO = re.compile(r"\bfor(?=\s*\(\s*\w+\s*\([^;:{}]{0,300}?\)\s*\)\s*[{\w])")
"""`for (EACH(list, item))` makes the parser lose the rest of the file, so it is shown as an `if`."""


class Preprocessed(NamedTuple):
    code: str  # of the same length, with every branch but `#if 0`
    conditionals: list[Conditional]
    macros: list[Macro]
    includes: list[tuple[Span, Span]]  # each path, and its directive


Branch = tuple[Conditional, int]


class Branches:
    """The branches of a file's conditionals, for looking up by position."""

    def __init__(self, conditionals: list[Conditional]) -> None:
        branches = [(span, (found, n)) for found in conditionals for n, span in enumerate(found.branches)]
        edges = [
            (edge, edge == span.start, branch)
            for span, branch in branches
            if span.start < span.end
            for edge in span
        ]
        self._edges, self._around = [0], [tuple[Branch, ...]()]
        for position, opens, branch in sorted(edges, key=lambda edge: edge[:2]):
            self._edges.append(position)
            self._around.append((*self._around[-1][-_DEEPEST:], branch) if opens else self._around[-1][:-1])

    def at(self, position: int) -> tuple[Branch, ...]:
        """The outermost first."""
        return self._around[bisect_right(self._edges, position) - 1]


def _with_plus(match: re.Match[str]) -> str:
    """The grammar trips over a macro after a literal, so `"a," NAME` is shown to it as `"a,"+NAME`."""
    return match[0][:-1] + "+" if match["gap"] and not match[0].startswith('"C') else match[0]


def preprocess(source: str) -> Preprocessed:
    macros: list[Macro] = []
    conditionals: list[Conditional] = []
    unclosed: list[Conditional] = []
    includes: list[tuple[Span, Span]] = []

    def lexeme(match: re.Match[str]) -> str:
        directive = match["directive"]
        if directive is None:
            # On a comment or raw string that never ends, the parser takes quadratic time.
            endless = match.end() == len(source) and match[0].startswith(("/*", 'R"'))
            return " " * len(match[0]) if endless else match[0]
        if directive.startswith("if"):
            unclosed.append(Conditional([], []))
            conditionals.append(unclosed[-1])
        if unclosed and directive.startswith(("el", "endif")):
            branches = unclosed[-1].branches
            branches[-1] = Span(branches[-1].start, match.start())
        if unclosed and directive.startswith(("if", "el")):
            unclosed[-1].tests.append((directive, Span(*match.span("rest"))))
            unclosed[-1].branches.append(Span(match.end(), len(source)))
        elif unclosed and directive == "endif":
            unclosed.pop()
        if directive == "define" and (defined := _DEFINE.match(source, *match.span("rest"))):
            macros.append(Macro(defined[1], Span(defined.end(), match.end("rest")), bool(defined[2])))
        if directive == "include" and (path := _INCLUDE.match(source, *match.span("rest"))):
            includes.append((Span(*path.span(1)), Span(source.index("#", match.start()), path.end())))
        return " " * len(match[0])

    code = _BEFORE_MACRO.sub(_with_plus, _LEXEME.sub(lexeme, source))
    code = _LOOP_MACRO.sub("if ", code)
    dead = united(
        first
        for ((_, test), *_), (first, *_) in conditionals
        if re.match(r"\s*0\s*(?:$|/)", source[test.start : test.end])
    )
    includes = [entry for entry in includes if not starts_within(entry[1], dead)]
    return Preprocessed(blanked(code, dead), conditionals, macros, includes)
