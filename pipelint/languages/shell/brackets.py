"""`[ ... ]`, `[[ ... ]]` and `test`."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.flow import conditions, ir, releases
from pipelint.flow.ir import Apply, Expr
from pipelint.languages import release_tests, tests_in_text
from pipelint.languages.shell.words import Words
from pipelint.model import Span

_SIGNS = {"=": "==", "==": "==", "!=": "!=", "<": "<", ">": ">", "\\<": "<", "\\>": ">"}
_SIGNS |= {f"-{name}": sign for name, sign in releases.SPELLED.items()}
_MARKS = {"-a": "&&", "-o": "||", "\\(": "(", "\\)": ")"}
_MARKS |= {mark: mark for mark in ("&&", "||", "!", "(", ")")}


def lower(words: Words, spans: Sequence[Span], globs: bool) -> Expr:
    def term(spans: Sequence[Span]) -> Expr:
        sign = [words.source(span) for span in spans[:2]]
        at = words.at(Span(spans[0].start, spans[-1].end))
        if len(spans) == 1 or (len(spans) == 2 and sign[0] in ("-n", "-z")):
            is_set = Apply(conditions.TRUTH, [words.scalar(spans[-1])], at)
            return ir.negated(is_set) if sign[0] == "-z" and len(spans) == 2 else is_set
        if len(spans) == 3 and (sign[1] in _SIGNS or sign[1] == "=~"):
            operands = [words.scalar(spans[0]), words.scalar(spans[2])]
            if sign[1] == "=~":
                return Apply(conditions.SEARCHES, operands, at)
            is_pattern = globs and any(mark in words.source(spans[2]) for mark in "*?[")
            if is_pattern and sign[1] in ("=", "==", "!="):
                matches = Apply(conditions.GLOBS, operands, at)
                return ir.negated(matches) if sign[1] == "!=" else matches
            return Apply(conditions.comparison(_SIGNS[sign[1]]), operands, at)
        if len(spans) == 2 and release_tests.numbers_release(sign[1]):  # [ -d /usr/lib/llvm-14 ]
            return ir.Literal(releases.doubt(at))
        if len(spans) == 2 and sign[0] == "-x":
            return Apply(conditions.EXISTS, [words.scalar(spans[1])], at)
        return Apply(conditions.question(sign[0]), [words.scalar(span) for span in spans], at)

    return tests_in_text.combined([(_MARKS.get(words.source(span), ""), span) for span in spans], term)
