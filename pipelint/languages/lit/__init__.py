"""lit tests: `RUN:` lines, with the substitutions of the test and of its configuration."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import partial

from pipelint.flow import ir, operations, releases
from pipelint.flow.ir import Apply, Body, Expr, Literal, Name, Stmt
from pipelint.languages import expansions, shell, tests_in_text
from pipelint.languages.lit import mlir_ir
from pipelint.languages.lit_directives import directives, facts, module_in, names_passes
from pipelint.languages.statements import guarded, started, used
from pipelint.model import HOLE, Context, Shape, Span, Unknown
from pipelint.text.lines import joined
from pipelint.text.literals import doubling
from pipelint.text.views import Excerpt, Piece, View, hole, interleaved, outline, part_of
from pipelint.text.writer import Argument

PREFIX = "lit:"
"""In front of a substitution's key, it gives the name of its variable."""
BUILT_IN = re.compile(r"%(?:[/:]?[sSpT](?![A-Za-z_])|[/:]?t|%|\{[/:]?[sSptT]:|basename_t)")

_PERCENT = doubling("%")
_ROUNDS = 6  # of substitutions inside substitutions
_SUBSTITUTION = re.compile(
    r"%(?:%|(?P<condition>(?:if\s[^%]*|else\s*)%\{(?!\w+\}))|(?P<close>\})"
    r"|\{[^{}\s]*\}|\([^()\s]*\)|[/:]?[A-Za-z_]\w*)"
)
_STARTS_TOOL = re.compile(r"(?:%\{|[|&;])\s*(?:not\s+)?((?:mlir-)?opt)\s")
_DEFINITION = re.compile(r"\s*(%\{[A-Za-z_][\w:-]*\})\s*=\s*")


def lower(view: View, path: str, configurations: Sequence[str] = ()) -> Body:
    """`path` tells what kind of file it is, and so what a comment looks like."""
    listed = directives(view.text, path)
    body: list[Stmt] = [*mlir_ir.lower(view)] if names_passes(view.text, path) else []
    if not listed:
        return body
    start = outline(view, Span(0, 0))
    for keyword, _, lines in listed:
        line = joined(view, lines, glue="" if keyword == "RUN" else " ")
        at = outline(line, line.whole)
        if keyword == "RUN":
            body.append(ir.Interpret(Literal(line), partial(_with_own, 0), at))
        elif match := _DEFINITION.match(line.text):
            value = part_of(line, Span(match.end(), len(line.text)))
            body.append(ir.Assign(Name(PREFIX + match[1], at), Literal(value)))
    failing, tests = facts(view.text)
    for span, runs in tests:
        parts = [Span(*match.span()) for match in re.compile("[^,]+").finditer(view.text, *span)]
        conditions = [tests_in_text.lower(view, part) for part in parts]
        body = [*guarded(conditions if runs else map(ir.negated, conditions), body)]
    files = (
        Apply(operations.listing(None), [Literal(operations.constant(n))], start) for n in configurations
    )
    shared = [ir.Include(file, start, "python", optional=True, shares=PREFIX) for file in files]
    return [*shared, ir.Within(Context(input=module_in(view.text), test=True, failing_test=failing), body)]


def _with_own(rounds: int, line: View, names: Collection[str]) -> Body:
    """A key that is a plain word, such as `opt`, is replaced once."""
    keys = [name[len(PREFIX) :] for name in names if name.startswith(PREFIX)] if rounds < _ROUNDS else []
    keys = [key for key in keys if key in line.text and (key.startswith("%") or not rounds)]
    patterns = [
        re.escape(key) if key[0] == "%" else rf"(?<![\w%./=-]){re.escape(key)}(?![\w./-])"
        for key in sorted(keys, key=len, reverse=True)
    ]
    whole = Span(0, len(line.text))

    def meaning(match: re.Match[str]) -> tuple[int, str | Expr]:
        at = outline(line, Span(*match.span()))
        return match.end(), match[0] if match[0] == "%%" else Name(PREFIX + match[0], at)

    if keys:
        text = expansions.expanded(line, whole, re.compile("|".join(["%%", *patterns])), meaning)
        if not isinstance(text, Literal):
            return [ir.Interpret(text, partial(_with_own, rounds + 1), outline(line, whole))]
    return [ir.Interpret(Literal(part_of(line, whole)), lower_line, outline(line, whole), is_process=True)]


def lower_line(line: View, names: Collection[str] = ()) -> Body:
    """A command inside `%if` is listed, and not judged: its words may go on outside the arm."""
    script = with_holes(line)
    body = [*shell.lower(script, comments=False)]
    for span in [piece.span for piece in script.pieces if piece.text == HOLE] if "%if" in line.text else ():
        body.append(used(outline(line, span), [Literal(part_of(line, span))]))
        for match in _STARTS_TOOL.finditer(line.text, *span):
            at = outline(line, Span(*match.span(1)))
            unknown = Unknown("commands inside `%if` are not read", at, shape=Shape.WORDS)
            words = [Argument(part_of(line, Span(*match.span(1)))), Argument(hole(unknown))]
            body.append(ir.If(Literal(releases.doubt(at, unknown.reason, "not run")), [started(words, at)]))
    return body


def with_holes(line: View) -> Excerpt:
    """With a hole for each substitution that is left, and for what `%if` chooses between."""
    text, pieces = line.text, []
    matches = _SUBSTITUTION.finditer(text)
    for match in matches:
        start, end = match.span()
        position, depth = end, bool(match["condition"]) + 0
        while depth:
            inner = next(matches, None)
            depth = depth + bool(inner["condition"]) - bool(inner["close"]) if inner else 0
            position = inner.end() if inner else len(text)
        span, spelled = Span(start, position), match[0].split()[0]
        shape = Shape.PATH if BUILT_IN.match(spelled) else Shape.TEXT
        names = (spelled.strip("%{}").replace("-", "_"), spelled)
        reason = f"the substitution `{spelled}` is not known"
        unknown = Unknown(reason, outline(line, span), names, shape, "outside")
        pieces.append(Piece("%" if spelled == "%%" else HOLE, line, span, _PERCENT, unknown))
    return Excerpt(interleaved(line, Span(0, len(text)), pieces, _PERCENT))
