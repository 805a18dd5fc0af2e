"""Make's variable references and functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial

from pipelint.flow import conditions, ir, operations
from pipelint.flow.ir import Apply, Block, Body, Effect, Expr, Literal, Name, Operation
from pipelint.flow.operations import EMPTY, UNKNOWN, constant
from pipelint.flow.values import Items, Options, Test, Value, as_arguments, as_text, known_text, reshaped
from pipelint.languages import LANGUAGES, expansions, shell
from pipelint.languages.signatures import OWN_WORDS
from pipelint.languages.statements import require_shallow
from pipelint.model import HOLE, Shape, Span, Unknown
from pipelint.text.literals import doubling
from pipelint.text.strings import concatenated
from pipelint.text.views import View, part_of
from pipelint.text.writer import Argument

FORM = LANGUAGES["make"].set_by_command
"""Make's variables are not those of the shell that runs its recipes."""

_REFERENCE = re.compile(r"\$(?:[({]|.)|\\#", re.DOTALL)
_BRACKETS = {"(": re.compile(r"(\()|\)"), "{": re.compile(r"(\{)|\}")}
_FUNCTION = re.compile(r"([a-z-]+)[ \t]+")
_SUBSTITUTION = re.compile(r"([^:=]+):([^=]*)=(.*)", re.DOTALL)
_DOLLARS = doubling("$")
_BLANK = Literal(constant(" "))


def variable(name: str, span: Span) -> Name:
    """One that the Makefile does not set comes from the environment."""
    return Name(FORM.format(name), span, Name(name, span))


def exported(name: str, at: Span, where: ir.Where = ir.Where.OWN) -> Body:
    return [ir.Assign(Name(name, at), variable(name, at), where), ir.Export(name)]


def _substituted(pattern: Value, replacement: Value, word: Value) -> Value:
    old, new, text = known_text(pattern), as_text(replacement), as_text(word)
    if old is None or (HOLE in text.text and old != "%"):
        return UNKNOWN
    before, percent, after = old.partition("%")
    if not percent:
        return new if text.text == old else text
    if not (text.text.startswith(before) and text.text[len(before) :].endswith(after)):
        return text
    stem, cut = part_of(text, Span(len(before), len(text.text) - len(after))), new.text.find("%")
    if cut < 0:
        return new
    return concatenated([part_of(new, Span(0, cut)), stem, part_of(new, Span(cut + 1, len(new.text)))])


def _one_turn_each(words: Value) -> Value:
    """A command that is repeated for unknown words is still a command."""
    return Items([word._replace(value=reshaped(word.value, Shape.WORD)) for word in as_arguments(words)])


def _filtered(keep: bool, patterns: Value, words: Value) -> Value:
    given, listed = [pattern.value for pattern in as_arguments(patterns)], as_arguments(words)
    if len(given) == 1 and HOLE in given[0].text:  # $(filter $(VERSION),14 15)
        return _if_true(conditions.CONTAINS.function(given[0], Items(listed)), keep)
    globs = Items([Argument(g if HOLE in g.text else constant(g.text.replace("%", "*"))) for g in given])
    verdicts = [conditions.GLOBS.function(word.value, globs) for word in listed]
    if len(listed) == 1 and isinstance(verdicts[0], Test):
        return _if_true(verdicts[0], keep) if isinstance(verdicts[0].question, frozenset) else UNKNOWN
    kept = [word for word, verdict in zip(listed, verdicts, strict=True) if verdict is not (not keep)]
    return operations.join(constant(" "), Items(kept))


def _if_true(test: Value, wanted: bool = True) -> Value:
    """Make's truth is text that is not empty."""
    if isinstance(test, Test):
        yes, no = (EMPTY, constant("1")) if test.negated == wanted else (constant("1"), EMPTY)
        return Options([(test.question, yes)], no)
    return constant("1") if test == wanted else EMPTY


class References(expansions.Reader):
    def __init__(
        self, view: View, lower: Callable[[View, Collection[str]], Body], in_recipe: bool = False
    ) -> None:
        super().__init__(view)
        self._lower, self._in_recipe, self._depth = lower, in_recipe, 0

    def whole(self) -> Expr:
        return self.value(Span(0, len(self.view.text)))

    def value(self, span: Span) -> Expr:
        self._depth += 1
        require_shallow(self._depth, "its references are")
        found = expansions.expanded(self.view, span, _REFERENCE, partial(self._meaning, span.end), _DOLLARS)
        self._depth -= 1
        return found

    def _meaning(self, limit: int, match: re.Match[str]) -> tuple[int, str | Expr]:
        if match[0] in ("$$", "\\#"):
            return match.end(), match[0] if self._in_recipe and match[0] != "$$" else match[0][-1]
        if match[0] not in ("$(", "${"):
            return match.end(), self.named(Span(match.start() + 1, match.end()))
        end = expansions.closing(self.view.text, match.start(), _BRACKETS[match[0][1]], limit)
        inside, at = Span(match.end(), max(end - 1, match.end())), self.at(Span(match.start(), end))
        if function := _FUNCTION.match(self.view.text, *inside):
            return end, self._function(function[1], self._arguments(Span(function.end(), inside.end)), at)
        if parts := _SUBSTITUTION.fullmatch(self.view.text, *inside):
            old, new = (self.value(Span(*parts.span(group))) for group in (2, 3))
            if "%" not in parts[2]:
                percent = Literal(constant("%"))
                old, new = (Apply(operations.CONCATENATE, [percent, side], at) for side in (old, new))
            return end, self._each(self.named(Span(*parts.span(1))), Operation(_substituted), [old, new], at)
        return end, self.named(inside)

    def named(self, span: Span) -> Expr:
        name, at = self.source(span).strip(), self.at(span)
        if re.fullmatch(r"[@<^?|+][DF]?|CURDIR|MAKEFILE_LIST", name):
            return ir.Opaque(Unknown(f"`${name}` is a path", at, shape=Shape.PATH))
        if name == "MAKE":
            return Literal(constant("make", at))
        return ir.Computed(self.value(span), at, FORM) if "$" in name else variable(name, at)

    def _arguments(self, span: Span) -> list[Span]:
        found, depth, start = [], 0, span.start
        for match in re.compile(r"[(){},]").finditer(self.view.text, *span):
            depth += (match[0] in "({") - (match[0] in ")}")
            if match[0] == "," and not depth:
                found.append(Span(start, match.start()))
                start = match.end()
        return [*found, Span(start, span.end)]

    def operands(self) -> list[Expr]:
        """Of `ifeq`: `(a,b)`, or two in quotes."""
        text = self.view.text
        spans = [Span(m.start() + 1, m.end() - 1) for m in re.finditer(r""""[^"]*"|'[^']*'""", text)]
        spans = self._arguments(Span(1, len(text) - 1)) if text.startswith("(") and len(text) > 1 else spans
        found: list[Expr] = [Apply(operations.STRIP, [self.value(span)], self.at(span)) for span in spans[:2]]
        return found if len(found) == 2 else [ir.opaque(""), ir.opaque("")]

    def _words(self, value: Expr, at: Span) -> Expr:
        return Apply(operations.SPLIT, [value], at)

    def _each(
        self, words: Expr, operation: Operation, first: Sequence[Expr], at: Span, last: Sequence[Expr] = ()
    ) -> Expr:
        word = Name("#word", at)
        each = ir.Each(word, self._words(words, at), Apply(operation, [*first, word, *last], at), None, at)
        return Apply(operations.JOIN, [_BLANK, each], at)

    def _function(self, name: str, spans: Sequence[Span], at: Span) -> Expr:
        def argument(index: int, rest: bool = False) -> Expr:
            if not spans[index:]:
                return Literal(EMPTY)
            return self.value(Span(spans[index].start, spans[-1 if rest else index].end))

        def is_set(index: int) -> Expr:
            return Apply(operations.STRIP, [argument(index)], at)

        match name, len(spans):
            case "addprefix", 2:
                return self._each(argument(1), operations.CONCATENATE, [argument(0)], at)
            case "addsuffix", 2:
                return self._each(argument(1), operations.CONCATENATE, [], at, [is_set(0)])
            case "patsubst", 3:
                return self._each(argument(2), Operation(_substituted), [is_set(0), argument(1)], at)
            case "subst", count if count >= 3:
                return Apply(operations.REPLACE, [argument(2, True), argument(0), argument(1)], at)
            case "foreach", count if count >= 3:
                word, words = variable(self.source(spans[0]).strip(), at), self._words(argument(1), at)
                if re.search("[;&]", self.view.text[spans[2].start : spans[-1].end]):
                    words = Apply(Operation(_one_turn_each, Effect.LISTS), [words], at)
                if self.view.text.find("(eval", spans[2].start, spans[-1].end) >= 0:
                    return Block([ir.ForEach(word, words, [ir.Do(argument(2, True))], at)], Literal(EMPTY))
                return Apply(operations.JOIN, [_BLANK, ir.Each(word, words, argument(2, True), None, at)], at)
            case "call", _:
                numbers = range(1, max(len(spans), 10))
                parameters = [ir.Parameter(FORM.format(number), Literal(EMPTY)) for number in numbers]
                body = [ir.Return(self.named(spans[0]))]
                inside = Span(at.start + 1, at.end)  # a recipe that is just this call has the span `at`
                function = ir.Function("", parameters, lambda: body, inside, "", ir.Scoping.DYNAMIC)
                return ir.Call(function, [argument(index) for index in range(1, len(spans))], at)
            case "if", count if count >= 2:
                return ir.Choice(is_set(0), argument(1), argument(2, True))
            case "or" | "and", count if count < 20:
                found = argument(count - 1)
                for index in reversed(range(count - 1)):
                    found = ir.Choice(is_set(index), *((None, found) if name == "or" else (found, None)))
                return found
            case "filter" | "filter-out", 2:
                operation = Operation(partial(_filtered, name == "filter"), Effect.READS)
                return Apply(operation, [self._words(argument(0), at), self._words(argument(1), at)], at)
            case "findstring", 2:
                finds = Operation(lambda *texts: _if_true(conditions.CONTAINS.function(*texts)), Effect.READS)
                return Apply(finds, [argument(0), argument(1)], at)
            case "strip" | "abspath" | "realpath" | "wildcard", _:
                return Apply(operations.STRIP, [argument(0, True)], at)
            case "firstword" | "lastword", _:
                end = operations.nth(0 if name == "firstword" else -1, EMPTY)
                return Apply(end, [self._words(argument(0, True), at)], at)
            case "word", 2 if (number := self.source(spans[0]).strip()).isdecimal():
                return Apply(operations.nth(int(number[:6]) - 1, EMPTY), [self._words(argument(1), at)], at)
            case "shell", _:
                return Block([ir.Interpret(argument(0, True), shell.lower, at, isolated=False)])
            case "eval", _:
                read = ir.Interpret(argument(0, True), self._lower, at, isolated=False)
                return Block([read], Literal(EMPTY))
            case "info" | "warning" | "error", _:
                # `$(info ...)` writes to standard output, so it needs words of its own to be a message.
                is_message = name != "info" or OWN_WORDS.match(self.view.text, spans[0].start) is not None
                printed = ir.Print(argument(0, True), at, is_message)
                return Block([printed, *[ir.Leave.ABORT] * (name == "error")], Literal(EMPTY))
        shape = Shape.PATH if name in ("dir", "notdir", "basename") else Shape.TEXT
        uses = [self.named(spans[0]) if name == "value" else argument(0, True)]
        return ir.Opaque(Unknown(f"`$({name} ...)` is not followed", at, shape=shape), uses)
