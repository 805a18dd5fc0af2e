"""The commands of a CMake file, the values of their arguments, and how new text is quoted in them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, cast

from pipelint.flow import ir, operations
from pipelint.flow.ir import Apply, Effect, Expr, Name, Operation
from pipelint.flow.values import Items, Value, as_arguments, reshaped, unknown_of
from pipelint.languages import expansions
from pipelint.model import HOLE, Edit, Shape, Span, Unknown, Unwritable, apply_edits
from pipelint.text.lines import decoded
from pipelint.text.views import Excerpt, Expansion, Piece, Use, View, part_of, verbatim
from pipelint.text.writer import Argument, Slot

_BRACKETED = r"\[(?P<{0}>=*)\[.*?(?:\](?P={0})\]|\Z)"
_TOKEN = re.compile(
    rf"#{_BRACKETED.format('a')}|#[^\n]*|[()]|{_BRACKETED.format('b')}"
    r'|"(?:[^"\\]+|\\.?)*"?'
    r'|(?:[^\s()#"\\$\ufeff]+|\\.|\$\(\w+\)|\$|"(?:[^"\n()#\\]|\\[^\n])*")+',
    re.DOTALL,
)
_BRACKET_OPENER = re.compile(r"\[=*\[")
_SPECIAL = re.compile(r"\\\r?\n|\\.|\$(?:ENV|CACHE)?\{|\$<|\$\(\w+\)|@\w+@", re.DOTALL)
_NESTING = {"{": re.compile(r"(\{)|\}"), "<": re.compile(r"(\$<)|>")}
_NEEDS_QUOTES = re.compile(r"""[\s()#"\\;<>$']""")
_MEANINGS = {"$<COMMA>": ",", "$<ANGLE-R>": ">", "\\n": "\n", "\\t": "\t", "\\;": "\\;"}
_ELEMENT = re.compile(r"(?:\\;|[^;])+")
_ESCAPED = re.compile(r"\\;")
_PLAIN = re.compile(r"[\w./:=+,-]+")
_VARIABLE = re.compile(r"\$\{([^${}]+)\}")
_FOLDER = re.compile(r"(?:CMAKE|PROJECT|\w+)_(?:CURRENT_)?(?:SOURCE|BINARY|LIST)_DIR")


class Call(NamedTuple):
    name: str  # in lower case
    arguments: list[Span]
    start: int


def calls(text: str) -> Iterator[Call]:
    depth, name, start = 0, "", 0
    arguments: list[Span] = []
    for match in _TOKEN.finditer(text):
        if match[0] in "()" and depth > (match[0] == ")") and name in ("if", "elseif", "while"):
            arguments.append(Span(*match.span()))
        if match[0] == "(":
            depth += 1
        elif match[0] == ")":
            if depth == 1:
                yield Call(name, arguments, start)
                arguments = []
            depth = max(depth - 1, 0)
        elif match[0][0] != "#" and depth:
            arguments.append(Span(*match.span()))
        elif match[0][0] != "#":
            name, start = match[0].lower(), match.start()


def _quoted(text: str) -> str:
    """`\\;` stays as it is between quotes."""
    return re.sub(r'\\(?!;)|["$]', r"\\\g<0>", text)


def _word(text: str) -> str:
    return f'"{_quoted(text)}"' if not text or _NEEDS_QUOTES.search(text) else text


def _escaped(text: str) -> str:
    """For text that is split as a list. An escaped `;` lasts through one splitting, and no more."""
    if "\\;" in text:
        raise Unwritable("CMake would split the argument at its `;`")
    return text.replace(";", "\\;")


class _Unquoted(Expansion):
    """An argument with no quotes round it. It gets them when new text needs them."""

    __slots__ = ("span", "view")

    def __init__(self, pieces: Sequence[Piece], view: View, span: Span) -> None:
        super().__init__([p._replace(quote=_escaped) if isinstance(p.below, Use) else p for p in pieces])
        self.view, self.span = view, span

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        (start, end), spelled = self.span, self.view.text[self.span.start : self.span.end]
        own = [edit for edit in edits if self.parts(edit.span)[0][0].below is self.view]
        if not any(_NEEDS_QUOTES.search(edit.text) for edit in own):
            return super().write(edits)
        if '"' in spelled and spelled != self.text:
            raise Unwritable("the argument would need quotes, which change how CMake reads the rest of it")
        if spelled == self.text:
            return self.view.write([Edit(self.span, _word(apply_edits(spelled, edits)))])
        opening, closing = (self.view.write([Edit(Span(at, at), '"')]) for at in (start, end))
        return opening + super().write(edits) + closing


class _Listed(Excerpt):
    """An item that has been through the splitting of a list so many times, with the place after it."""

    __slots__ = ("before_next", "times")
    before_next: object
    times: int


def _split_again(argument: Argument) -> Argument:
    """Two splittings refuse any new `;`, so a third changes nothing. A build expands its lists very often."""
    old = argument.value
    times = old.times if isinstance(old, _Listed) and old.before_next is argument.before_next else 0
    if times == 2:
        return argument
    value, slot, before_next = argument.through(_escaped)
    new = _Listed(value.pieces)
    new.before_next, new.times = before_next, times + 1
    return Argument(new, slot, before_next)


def _elements(argument: Argument) -> Sequence[Argument]:
    """What a value gives where it is taken for a list."""
    value = argument.value
    if ";" not in value.text:
        return [_split_again(argument) if value.text != HOLE else argument] if value.text else []
    found = []
    for match in _ELEMENT.finditer(value.text):
        slot = Slot(value, Span(*match.span()), _escaped, ";")
        pieces = decoded(value, slot.span, _ESCAPED, lambda _: ";", _escaped)
        own = argument.through(_escaped).slot if match[0] == value.text else slot
        found.append(Argument(Excerpt(pieces), own, own))
    return found


# Each way through a build splits the same items again. Those of CMake have no `Seat`, and so can be hashed.
elements = cast(Callable[[Argument], Sequence[Argument]], lru_cache(maxsize=4096)(_elements))


def as_list(value: Value) -> Items:
    if isinstance(value, Excerpt) and not unknown_of(value):
        value = Items([Argument(value)])
    arguments = [] if value is None else as_arguments(value)
    return Items([part for argument in arguments for part in elements(argument)])


def _words(slot: Slot, pieces: Sequence[Piece], fields: Sequence[int], *values: Value) -> Value:
    if slot.text.startswith(('"', "[")):
        value = reshaped(Expansion(operations.filled_in(pieces, fields, values, ";")), Shape.WORD)
        return Items([Argument(value, slot, slot)])
    if len(fields) == 1 and isinstance(values[0], Items) and sum(len(piece.text) for piece in pieces) == 1:
        listed = list(as_arguments(as_list(values[0])))
        return Items([*listed[:-1], *(last._replace(before_next=slot) for last in listed[-1:])])
    filled = operations.filled_in(pieces, fields, values, ";")
    if any(";" in piece.text for piece in filled):
        return Items(elements(Argument(Expansion(filled), slot, slot)))
    word = _Unquoted(filled, slot.view, slot.span)
    return Items([Argument(word, slot, slot)] if word.text else [])


def _plain(view: View, spans: Sequence[Span]) -> Value:
    words = ((_Unquoted([verbatim(view, at, _quoted)], view, at), Slot(view, at, _word)) for at in spans)
    return Items([Argument(word, slot, slot) for word, slot in words])


class Arguments(expansions.Reader):
    def listed(self, spans: Sequence[Span]) -> Expr:
        at = self.at(Span(spans[0].start, spans[-1].end)) if spans else Span(0, 0)
        runs = expansions.runs(self.view.text, spans, _PLAIN.fullmatch)
        parts = [self._run(span, run) if run else self._argument(span) for span, run in runs]
        return Apply(operations.EXTEND, parts, at)

    def _run(self, span: Span, words: Sequence[Span]) -> Expr:
        operation = Operation(partial(_plain, self.view, words), Effect.LISTS, len(words))
        return Apply(operation, (), self.at(span), part_of(self.view, span))

    def mentioned(self, spans: Sequence[Span]) -> list[Expr] | None:
        """The variables that arguments read. None where the name of one has to be worked out."""
        at, source = self.at(Span(spans[0].start, spans[-1].end)), " ".join(map(self.source, spans))
        names = _VARIABLE.findall(source)
        if len(names) < source.count("${"):
            return None
        return [Name(name, at) for name in dict.fromkeys(names) if not _FOLDER.fullmatch(name)]

    def scalar(self, span: Span) -> Expr:
        return as_string(self._argument(span), self.at(span))

    def variable(self, span: Span) -> Name | ir.Computed:
        """The one that an argument names."""
        name, at = self.source(span).strip('"'), self.at(span)
        if "$" not in name:
            return Name(name, at)
        through, pattern = _VARIABLE.fullmatch(name), re.sub(r"(?s)\$.*\}", HOLE, name)
        # A name of several variables is spelled nowhere, and two holes let it be any.
        pattern = HOLE * 2 if pattern == HOLE and not through else pattern
        return ir.Computed(self.scalar(span), at, pattern=pattern, through=through[1] if through else "")

    def _argument(self, span: Span) -> Expr:
        text, (start, end) = self.view.text, span
        is_quoted = text[start] == '"'
        if bracket := _BRACKET_OPENER.match(text, start, end):
            inside = Span(bracket.end(), max(end - len(bracket[0]), bracket.end()))
            pieces, fields, values = [verbatim(self.view, inside, None)], list[int](), list[Expr]()
        else:
            inside = Span(start + 1, max(end - 1, start + 1)) if is_quoted else span
            meaning = partial(self._meaning, inside.end, is_quoted)
            pieces, fields, values = expansions.template(self.view, inside, _SPECIAL, meaning, _quoted)
        words = partial(_words, Slot(self.view, span, _word), pieces, fields)
        operation = Operation(words, Effect.LISTS, width=int(is_quoted or bracket is not None))
        return Apply(operation, values, self.at(span), part_of(self.view, span))

    def _meaning(self, limit: int, is_quoted: bool, match: re.Match[str]) -> tuple[int, str | Expr]:
        end = match.end()
        if match[0].startswith("$") and match[0][-1] in _NESTING:
            end = expansions.closing(self.view.text, match.start(), _NESTING[match[0][-1]], limit)
        span = Span(match.start(), end)
        spelled, at = self.source(span), self.at(span)
        if spelled == "$<SEMICOLON>":
            return end, ";" if is_quoted else "\\;"
        if spelled in _MEANINGS or spelled[0] == "\\":
            return end, _MEANINGS.get(spelled, spelled[-1].strip("\n"))
        if match[0] == "${" and _FOLDER.fullmatch(spelled[2:-1]):
            return end, ir.Opaque(Unknown("it is a folder", at, shape=Shape.PATH))
        if match[0] == "${" and spelled[2:-1] and spelled.count("${") < 8:
            return end, self.variable(Span(match.end(), end - 1))
        if spelled.startswith("$<TARGET_FILE:") and "$" not in spelled[1:]:
            target = Span(match.start() + len("$<TARGET_FILE:"), end - 1)
            return end, ir.Literal(part_of(self.view, target, None))
        uses = [Name(name, at) for name in re.findall(r"\$\{(\w+)\}", spelled)]
        return end, ir.opaque(f"`{spelled[:60]}` is not followed", at, uses) if uses else HOLE


def as_string(value: Expr, span: Span) -> Expr:
    return Apply(_STRING, [value], span)


_STRING = Operation(lambda value: operations.flattened(value, ";"))
LIST = Operation(as_list, Effect.LISTS)
