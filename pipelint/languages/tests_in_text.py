"""Conditions that no parser covers: `#if`, `cfg(...)`, build tags, `if:`, `((...))`, `REQUIRES:`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from pipelint.flow import conditions, ir, operations, releases
from pipelint.flow.ir import Apply, Expr, Literal
from pipelint.model import HOLE, Span, Unknown
from pipelint.text.views import View, outline, part_of

Token = TypeVar("Token")
Variable = Callable[[str, Span], Expr]

_MOST_TOKENS = 200
_TO_CODE = re.compile(r"\s*\*\s*(?:10|100|10000)\b")
_TOKEN = re.compile(
    r"""(?P<call>(?!(?:not|all|any)\b)[A-Za-z_][\w.]*\s?\([^()]*\))|(?P<group>\b(?:all|any|not)\s?\()"""
    r"""|(?P<mark>&&|\|\||!(?!=)|[(),])|[<>=!]=|"[^"]*"|'[^']*'|\$\{\w+\}|/\*.*?\*/|//.*"""
    rf"""|[\w${HOLE}](?:[\w.{HOLE}]|-(?=\w)|(?<=[0-9])\+(?![\w ]*\w))*|[^\s\\]"""
)


def combined(tokens: Sequence[tuple[str, Token]], term: Callable[[Sequence[Token]], Expr]) -> Expr:
    """Terms with `!`, `&&`, `||` and brackets between them. Each token comes with its mark, if it is one."""
    pending = list(reversed(tokens[:_MOST_TOKENS]))

    def take(mark: str) -> bool:
        return bool(pending) and pending[-1][0] == mark and bool(pending.pop())

    def either() -> Expr:
        found = both()
        while take("||"):
            found = ir.Choice(found, None, both())
        return found

    def both() -> Expr:
        found = single()
        while take("&&"):
            found = ir.Choice(found, single(), None)
        return found

    def single() -> Expr:
        if take("!"):
            return ir.negated(single())
        if take("("):
            found = either()
            take(")")
            return found
        run = []
        while pending and pending[-1][0] not in ("&&", "||", ")"):
            run.append(pending.pop()[1])
        return term(run) if run else ir.opaque("")

    return either()


def flag(name: str, span: Span) -> Expr:
    """A feature or a setting that is known by its name alone."""
    return ir.Opaque(
        Unknown(f"`{name}` is set outside the project", span, (name,), cause="outside", identity=name)
    )


def lower(view: View, span: Span, variable: Variable = flag) -> Expr:
    tokens: list[tuple[str, re.Match[str]]] = []
    commas = ["&&"]  # what a comma means in each open bracket
    for match in _TOKEN.finditer(view.text, *span):
        if match["group"] or match[0] == "(":
            commas.append("||" if match[0].startswith("any") else "&&")
            tokens += [("!", match)] * match[0].startswith("not") + [("(", match)]
        elif not match[0].startswith(("/*", "//")):
            tokens.append((commas[-1] if match[0] == "," else match["mark"] or "", match))
            commas = commas[:-1] if match[0] == ")" and commas[1:] else commas

    def is_version(matches: Sequence[re.Match[str]]) -> bool:
        names = [match[0].partition("(")[0].strip() for match in matches]
        return names[0] != "defined" and any(map(releases.names_version, names))

    def value(matches: Sequence[re.Match[str]]) -> Expr:
        part = Span(matches[0].start(), matches[-1].end())
        at, text = outline(view, part), matches[0][0]
        if len(matches) > 1 and is_version(matches):
            # `MAJOR * 100 + MINOR` is compared with a code that `releases` can read.
            is_code = releases.names_version(text) and _TO_CODE.match(view.text, matches[0].end())
            return variable(text, at) if is_code else Literal(releases.doubt(at))
        if len(matches) > 1:
            terms = [value([match]) for match in matches if match[0][-1].isalnum()]
            return ir.opaque("arithmetic is not followed", at, terms)
        if matches[0]["call"]:
            return _call(text, at, variable)
        if text[0] in "\"'":
            return Literal(part_of(view, Span(part.start + 1, max(part.end - 1, part.start + 1))))
        if text[0].isdecimal() or HOLE in text:
            return Literal(part_of(view, part))
        return variable(text.strip("${}"), at)

    def term(matches: Sequence[re.Match[str]]) -> Expr:
        at = outline(view, Span(matches[0].start(), matches[-1].end()))
        if len(matches) == 3 and matches[1][0] == "=":  # feature = "llvm17-0"
            return flag(matches[2][0].strip('"'), at)
        for index, match in enumerate(matches[1:-1], 1):
            if match[0] in releases.COMPARISONS:
                sides = [value(matches[:index]), value(matches[index + 1 :])]
                return Apply(conditions.comparison(match[0]), sides, at)
        if is_version(matches):  # the value of a macro, which is compared elsewhere
            return value(matches)
        return Apply(conditions.IS_ON, [value(matches[-1:] if matches[0][0] == "defined" else matches)], at)

    return combined(tokens, term)


def _call(text: str, span: Span, variable: Variable) -> Expr:
    """`defined(X)`, `LLVM_VERSION(17, 0)`, `LLVM_VERSION_GE(14, 0)`, `__has_include(<llvm/...>)`."""
    name, _, rest = text.partition("(")
    name, numbers = name.strip(), re.findall(r"\b[0-9]+\b", rest)
    if name == "defined":
        return variable(f"{rest.strip(') ')}#defined", span)
    if numbers and re.fullmatch(r"[\s0-9,]*\)", rest) and re.search(r"(?i)version", name):
        if not (way := re.search(r"(?i)_([gl][et]|eq|ne|at_?least)$", name)):
            return Literal(operations.constant(".".join(numbers[:2]), span))
        if releases.chooses_release(name) or name.startswith("VERSION"):
            sign = releases.SPELLED.get(way[1].lower(), ">=")
            return Literal(releases.compared(sign, ".".join(numbers[:2])) or releases.doubt(span))
    if releases.chooses_release(text) and not releases.names_version(name):
        return Literal(releases.doubt(span))
    return flag(name if releases.names_version(name) else text, span)
