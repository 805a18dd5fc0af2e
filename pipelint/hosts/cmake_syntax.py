"""The commands of a CMake file, the values of their arguments, and how new text is quoted in them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pipelint.hosts.excerpt import Piece, View
from pipelint.hosts.variables import Expansion, Use
from pipelint.model import HOLE, Edit, Span, Unwritable, apply_edits

_BRACKETED = r"\[(?P<{0}>=*)\[.*?(?:\](?P={0})\]|\Z)"
_TOKEN = re.compile(
    rf"#{_BRACKETED.format('a')}|#[^\n]*|[()]|{_BRACKETED.format('b')}"
    r'|"(?:[^"\\]+|\\.?)*"?'
    r'|(?:[^\s()#"\\$\ufeff]+|\\.|\$\(\w+\)|\$|"[^"\n()#]*")+',
    re.DOTALL,
)
_BRACKET_OPENER = re.compile(r"\[=*\[")
_SPECIAL = re.compile(r"\\\r?\n|\\.|\$(?:ENV|CACHE)?\{|\$<|\$\(\w+\)|@\w+@|;", re.DOTALL)
_NESTING = {"{": re.compile(r"[{}]"), "<": re.compile(r"\$<|>")}
_NEEDS_QUOTES = re.compile(r"""[\s()#"\\;<>$']""")
_MEANINGS = {"$<SEMICOLON>": ";", "$<COMMA>": ",", "$<ANGLE-R>": ">", "\\n": "\n", "\\t": "\t", "\\;": ";"}


class Call(NamedTuple):
    name: str  # in lower case
    arguments: list[Span]
    start: int


def calls(text: str) -> Iterator[Call]:
    depth, name, start = 0, "", 0
    arguments: list[Span] = []
    for match in _TOKEN.finditer(text):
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


class Quoting(NamedTuple):
    """How text is written in an argument."""

    semicolon: str | None  # what gives one there, if anything does

    def quoted(self, text: str) -> str:
        if ";" in text and self.semicolon is None:
            raise Unwritable("CMake would split the argument at its `;`")
        return re.sub(r'[\\"$]', r"\\\g<0>", text).replace(";", self.semicolon or "")

    def word(self, text: str) -> str:
        return f'"{self.quoted(text)}"' if not text or _NEEDS_QUOTES.search(text) else text


class Value(Expansion):
    """An argument's value. `separators` are where CMake splits it, if it takes it for a list."""

    __slots__ = ("quoting", "separators", "span", "view")

    def __init__(
        self, view: View, span: Span, quoting: Quoting, lookup: Callable[[str, Piece], Use | None]
    ) -> None:
        self.view, self.span, self.quoting = view, span, quoting
        self.separators: list[int] = []
        text, (start, end) = view.text, span
        if bracket := _BRACKET_OPENER.match(text, start, end):
            inside = Span(bracket.end(), max(end - len(bracket[0]), bracket.end()))
            super().__init__([Piece(text[inside.start : inside.end], view, inside, None)])
            return
        start, end = (start + 1, max(end - 1, start + 1)) if text[start] == '"' else (start, end)
        pieces, length = [], 0
        while match := _SPECIAL.search(text, start, end):
            pieces.append(
                Piece(text[start : match.start()], view, Span(start, match.start()), quoting.quoted)
            )
            start = _closed(text, match, end)
            spelled = text[match.start() : start]
            # Only the splitting of a list takes the backslash from `\;`.
            kept = spelled == "\\;" and self.is_quoted and quoting.semicolon == ";"
            piece = Piece(
                spelled if kept else _meaning(spelled), view, Span(match.start(), start), quoting.quoted
            )
            use = lookup(spelled[2:-1], piece) if match[0] == "${" else None
            length += len(pieces[-1].text)
            self.separators += [length] if spelled == ";" else []
            pieces.append(use.piece() if use else piece)
            length += len(pieces[-1].text)
        super().__init__([*pieces, Piece(text[start:end], view, Span(start, end), quoting.quoted)])

    @property
    def is_quoted(self) -> bool:
        return self.view.text.startswith(('"', "["), self.span.start)

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        (start, end), spelled = self.span, self.view.text[self.span.start : self.span.end]
        own = [edit for edit in edits if self.parts(edit.span)[0][0].below is self.view]
        if self.is_quoted or not any(_NEEDS_QUOTES.search(edit.text) for edit in own):
            return super().write(edits)
        if self.separators or ('"' in spelled and spelled != self.text):
            raise Unwritable("the argument would need quotes, which change how CMake reads the rest of it")
        if spelled == self.text:
            return self.view.write([Edit(self.span, self.quoting.word(apply_edits(spelled, edits)))])
        opening, closing = (self.view.write([Edit(Span(at, at), '"')]) for at in (start, end))
        return opening + super().write(edits) + closing


def _closed(text: str, opener: re.Match[str], limit: int) -> int:
    """The end of a variable reference or a generator expression. Both nest."""
    if not opener[0].startswith("$") or opener[0][-1] not in _NESTING:
        return opener.end()
    depth = 1
    for match in _NESTING[opener[0][-1]].finditer(text, opener.end(), limit):
        depth += -1 if match[0] in "}>" else 1
        if not depth:
            return match.end()
    return limit


def _meaning(spelled: str) -> str:
    if spelled in _MEANINGS:
        return _MEANINGS[spelled]
    return HOLE if spelled[0] in "$@" else spelled[-1].strip("\n")
