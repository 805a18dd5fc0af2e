"""The words of a shell command, and the arguments that they expand to."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from pipelint.flow import conditions, ir, operations
from pipelint.flow.ir import Apply, Effect, Expr, Literal, Name, Operation
from pipelint.flow.operations import EMPTY, UNKNOWN
from pipelint.flow.values import (
    NOWHERE,
    Items,
    Table,
    Value,
    as_arguments,
    item_of,
    known_text,
    reshaped,
    unknown_of,
)
from pipelint.languages import expansions, tests_in_text
from pipelint.languages.shell import patterns
from pipelint.languages.shell.syntax import Command, Script
from pipelint.languages.statements import needs_first
from pipelint.model import HOLE, Shape, Span, Unwritable
from pipelint.text import shell_words
from pipelint.text.shell_words import Word, is_unquoted, spell, unsplit
from pipelint.text.views import Excerpt, Expansion, Piece, Quote, View, part_of, substituted
from pipelint.text.writer import Argument, Slot

_PARAMETER = re.compile(
    r"\$\{?(?P<sign>[#!](?=[\w@]))?(?P<name>[A-Za-z_]\w*|[0-9]+|[@*#])(?:\[(?P<index>[^\]]*)\])?"
    r"(?P<operator>:?[-=+?]|:|//?)?"
)
_WITH_NONE = re.compile(r""""? *(?:(?:-[a-z]{2}|[<>=!]=?) *"?0|(?:-lt|-ge|<|>=) *"?1)\b|"? *\)\)""")
_MENTION = re.compile(r"\$\{?[#!]?([A-Za-z_]\w*|[0-9@*])")
_COMMENT = re.compile(r"` *#[^`\n]*`")  # the one way to put a comment on a continued line
_ACTS = re.compile(r"[`(]|\$\{(?!\w+\})|\$#|\\\$|'[^'$]*\$")  # or has a `$` that may be mere text
_BLANKS = " \t\r\n"
FLATTEN = Operation(operations.flattened)
_DEFAULT_SEPARATORS = Literal(operations.constant(_BLANKS))


def _first(value: Value) -> Value:
    return operations.index(value, operations.constant("0"), EMPTY) if isinstance(value, Items) else value


def _all(value: Value) -> Value:
    if isinstance(value, Table):
        return operations.VALUES.function(value)
    return Items([item_of(value)]) if known_text(value) else operations.COPY.function(value)


class Words(expansions.Reader):
    """`run` lowers the commands of a substitution."""

    def __init__(self, view: View, script: Script, run: Callable[[Sequence[Command]], ir.Body]) -> None:
        super().__init__(view)
        self.script, self._run = script, run

    def _template(self, span: Span, mark: str) -> tuple[list[Piece], list[int], list[Expr]]:
        template = list(shell_words.pieces(self.view, span, self.script.ends, mark))
        fields = [at for at, piece in enumerate(template) if piece.text == HOLE != self.source(piece.span)]
        return template, fields, [self._expansion(template[at]) for at in fields]

    def scalar(self, span: Span, mark: str = "") -> Expr:
        """A word that is not split, as the right side of an assignment is not."""
        template, fields, values = self._template(span, mark)
        if not fields:
            return Literal(Word(template, self.view, span))

        def word(*given: Value) -> Value:
            return Word(operations.filled_in(template, fields, given, " "), self.view, span)

        return Apply(Operation(word), values, self.at(span), part_of(self.view, span))

    def fields(self, spans: Sequence[Span], globs: bool = False) -> Expr:
        """The list of arguments that some words give. Without `globs`, a pattern stands for its files."""
        parts: list[Expr] = []
        whole = Span(spans[0].start, spans[-1].end) if spans else Span(0, 0)
        for span, run in expansions.runs(self.view.text, spans, shell_words.is_plain):
            if run:
                operation = Operation(partial(_plain, self.view, run), Effect.LISTS)
                parts.append(Apply(operation, (), NOWHERE, part_of(self.view, span)))
                continue
            if span.start in self.script.arrays or _COMMENT.fullmatch(self.view.text, *span):
                continue
            word, where = self.source(span), self.at(span)
            if made := patterns.braced(word, where) or (globs and patterns.globbed(word, where)):
                parts.append(Literal(made))
                continue
            template, fields, values = self._template(span, "")
            if any(is_unquoted(template[at]) for at in fields):
                values.append(Name("IFS", where, _DEFAULT_SEPARATORS))
            split = partial(_arguments, Slot(self.view, span, spell), template, fields)
            parts.append(Apply(Operation(split, Effect.LISTS), values, where, part_of(self.view, span)))
        return Apply(operations.EXTEND, parts, self.at(whole))

    def sketch(self, spans: Sequence[Span], lower: Callable[[], Expr]) -> ir.Sketch | None:
        """None where the words do more than read variables."""
        whole = Span(spans[0].start, spans[-1].end)
        source = self.source(whole)
        if _ACTS.search(source):
            return None
        at = self.at(whole)
        variables = [self.variable(name, at) for name in dict.fromkeys(_MENTION.findall(source))]
        return ir.Sketch(cache(lower), part_of(self.view, whole), variables)

    def variable(self, name: str, span: Span) -> Expr:
        if name in "@*":
            return Name(ir.ARGUMENTS, span)
        if name.isdecimal() and name != "0" and len(name) < 4:
            return Apply(operations.nth(int(name) - 1, EMPTY), [Name(ir.ARGUMENTS, span)], span)
        return Name(name, span)

    def mentions(self, span: Span) -> ir.Opaque:
        """For text that is not followed: all that it names, and all that it runs."""
        at, text = self.at(span), self.source(span)
        uses = [self.variable(name, at) for name in dict.fromkeys(_MENTION.findall(text))]
        starts = (span.start + match.start() for match in re.finditer(r"\$\(|`", text))
        uses += [ir.Block(self._run(self.script.inner[s])) for s in starts if s in self.script.inner][:1]
        return ir.opaque(f"`{text[:60]}` is not followed".replace(HOLE, "..."), at, uses)

    def _expansion(self, piece: Piece) -> Expr:
        (start, end), at = piece.span, self.at(piece.span)
        if start in self.script.inner:
            output = ir.Block(self._run(self.script.inner[start]))
            return output if self.view.text[start] in "$`" else ir.opaque("it is a process", at, [output])
        if self.view.text.startswith("$((", start):
            return tests_in_text.lower(self.view, Span(start + 3, end - 2), self.variable)
        braced = self.view.text.startswith("${", start)
        match = _PARAMETER.match(self.view.text, start, end - braced)
        if match is None or (match.end() < end - braced and not match["operator"]):
            return self.mentions(piece.span)
        name, index, operator = match["name"], match["index"], match["operator"]
        value = self.variable("@" if name == "#" else name, at)
        if name == "#" or match["sign"] == "#":
            # How many items a list has is changed by a fix that merges them. Whether it has any is not.
            asks_if_any = name == "#" and _WITH_NONE.match(self.view.text, end)
            count = operations.COUNT._replace(effect=Effect.KEEPS) if asks_if_any else operations.COUNT
            return Apply(count, [value], at)
        if match["sign"]:
            return Apply(operations.COPY, [value], at) if index else ir.Computed(value, at)
        if index in ("@", "*"):
            value = Apply(Operation(_all, Effect.LISTS), [value], at)
        elif index:
            value = Apply(operations.INDEX, [value, self.scalar(Span(*match.span("index")))], at)
        elif isinstance(value, Name) and name not in "@*":
            value = Apply(Operation(_first), [value], at)
        if operator:
            value = self._modified(value, name, operator, Span(match.end(), end - 1), piece)
        if "*" in (name, index) and not is_unquoted(piece):
            return Apply(Operation(_joined), [value, Name("IFS", at, _DEFAULT_SEPARATORS)], at)
        return value

    def _modified(self, value: Expr, name: str, operator: str, operand: Span, piece: Piece) -> Expr:
        at, text = self.at(piece.span), self.source(operand)
        # Quotes that a fix added inside `${x:-...}` would keep the shell from splitting it.
        is_bare = operator[-1] in "-=+" and not re.search(r"""['"\\]""", text)
        mark = "" if (is_unquoted(piece) and not is_bare) or text[:1] in "'\"" else '"'
        if operator[-1] in "-=":
            default = Apply(operations.defaulting(name, at), [value, self.scalar(operand, mark)], at)
            if operator[-1] == "-":
                return default
            return ir.Block([ir.Assign(Name(name, at), default, ir.Where.NEAREST)], Name(name, at))
        if operator[-1] == "+":
            return ir.Choice(Apply(conditions.TRUTH, [value], at), self.scalar(operand, mark), Literal(EMPTY))
        if operator[-1] == "?":  # a fix must not leave it empty
            return ir.Block([needs_first(Apply(operations.listing(None), [value], at), at)], value)
        is_list = name in "@*" or "[@]" in self.source(piece.span)
        if operator == ":" and text.strip().isdecimal() and is_list:
            return Apply(operations.rest(max(int(text[:6]) - (name in "@*"), 0)), [value], at)
        if operator == "/" and text.startswith("#/"):  # ${passes[@]/#/-}
            prefixed = [self.scalar(Span(operand.start + 2, operand.end)), Name("#item", at)]
            return ir.Each(Name("#item", at), value, Apply(operations.CONCATENATE, prefixed, at), None, at)
        if operator == "//" and (match := re.fullmatch(r"([ ,;])/([ ,;]?)", text)):
            old, new = (Literal(operations.constant(part, at)) for part in match.groups())
            return Apply(operations.REPLACE, [Apply(FLATTEN, [value], at), old, new], at)
        return self.mentions(piece.span)


def _separators(value: Value) -> str | None:
    """Those of `IFS`. Where it is put back from a copy, it has its usual value."""
    unknown = unknown_of(value)
    return _BLANKS if unknown and unknown.identity == "IFS" else known_text(value)


def _joined(items: Value, separators: Value) -> Value:
    between = _separators(separators)
    return UNKNOWN if between is None else operations.flattened(items, between[:1])


def _unsplit_by(separators: str) -> Quote:
    def check(text: str) -> str:
        if any(separator in text for separator in separators.strip()):
            raise Unwritable("`IFS` is changed, so the shell would split the new text")
        return unsplit(text) if " " in separators else text

    return check


def _plain(view: View, spans: Sequence[Span]) -> Value:
    return Items(shell_words.plain_arguments(view, spans))


def _arguments(slot: Slot, template: Sequence[Piece], fields: Sequence[int], *values: Value) -> Value:
    if not fields:
        return Items([Argument(Word(template, slot.view, slot.span), slot, slot)])
    separators = _separators(values[-1]) if len(values) > len(fields) else _BLANKS
    if separators is None:
        return UNKNOWN
    check = _unsplit_by(separators)
    if len(template) == 1 and isinstance(values[0], Items):
        listed = as_arguments(values[0])
        if is_unquoted(template[0]):
            listed = [part for whole in listed for part in _split_again(whole, separators, check)]
        return Items(listed)
    pieces = list(template)
    for at, value in zip(fields, values, strict=False):
        text, unquoted = operations.flattened(value), is_unquoted(pieces[at])
        unknown = unknown_of(text)
        if unknown and unknown.shape is (Shape.WORD if unquoted else Shape.TEXT):
            text = reshaped(text, Shape.TEXT if unquoted else Shape.WORD)
        pieces[at] = substituted(pieces[at], text, check if unquoted else str)
    return Items(list(_split(Word(pieces, slot.view, slot.span), pieces, slot, separators, check)))


def _split_again(argument: Argument, separators: str, check: Quote) -> Iterator[Argument]:
    value = argument.value
    if value.text and not any(separator in value.text for separator in separators):
        is_word = (unknown := unknown_of(value)) and unknown.shape is Shape.WORD
        yield argument._replace(value=reshaped(value, Shape.TEXT)) if is_word else argument.through(check)
        return
    yield from _split(value, [value.piece(check)], None, separators, check)


def _split(
    word: Excerpt, pieces: Sequence[Piece], slot: Slot | None, separators: str, check: Quote
) -> Iterator[Argument]:
    """The arguments that a word gives once its unquoted variables, whose quoting is `check`, are split."""
    if not any(piece.quote is check for piece in pieces):
        yield Argument(word, slot, slot)
        return
    runs: list[list[Piece]] = [[]]
    between = re.escape(separators)
    for piece in pieces:
        if piece.quote is not check:
            runs[-1].append(piece)
            continue
        for match in re.finditer(f"[^{between}]+|([{between}]+)" if between else "(?s).+()?", piece.text):
            if match[1]:
                runs.append([])
            else:
                runs[-1].append(piece._replace(text=match[0], span=Span(*match.span())))
    runs, gap = [run for run in runs if run], " " if " " in separators else separators[:1]
    for run in runs:
        alone = len(run) == 1 and run[0].quote is check
        inner = Slot(run[0].below, run[0].span, check, gap) if alone else None
        is_whole = not alone and len(runs) == 1 and sum(len(piece.text) for piece in run) == len(word.text)
        before_next = slot if slot and run is runs[-1] else inner
        yield Argument(word if is_whole else Expansion(run), inner, before_next)
