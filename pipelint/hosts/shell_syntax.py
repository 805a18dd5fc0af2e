"""The simple commands of a shell script, and the blocks that they lie in.

The scanner takes any text: scripts arrive half typed, with holes in them, and cut out of other files.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from pipelint.model import PipelintError, Span

MAX_NESTING = 100

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[[^\]\s]*\]\+?|\+)?=")
_BLANKS = r"(?:[ \t\r\ufeff]+|\\\r?\n)*"
_RUN = (
    r"""(?:[^ \t\r\n'"\\$`;&|<>()]+|'[^']*'|\\\r?\n(?![\s|&;<>)])|\\[^\r\n]"""
    r"""|\$(?![({'])|\$'(?:[^'\\]|\\.)*')*"""
)
_TOKEN = re.compile(
    rf"{_BLANKS}(?:(?P<comment>#[^\n]*)"
    r"|(?P<redirect>[0-9]{0,2}(?:&>>?|>>|>\||[<>]&|<<[<-]?|<>|[<>](?!\()))"
    r"|(?P<operator>\n|&&|\|[|&]?|;;&?|;&?|[&()]|\Z)"
    rf"|(?P<word>{_RUN}))",
    re.DOTALL,
)
_WORD_RUN = re.compile(_RUN, re.DOTALL)
_IN_QUOTES = re.compile(r'\\.|\$[({]|["`]', re.DOTALL)
_IN_BRACES = re.compile(r"""\\.|\$[({]|'[^'\n]*'|["`}]""", re.DOTALL)
_BACKTICKS = re.compile(r"`(?:[^`\\]|\\.)*`", re.DOTALL)
_PARENTHESIS = re.compile(r"[()]")
_DEFINES_FUNCTION = re.compile(r"[ \t]*\([ \t]*\)")
_CLOSERS = {"fi": "if", "done": "do", "esac": "case", "}": "{"}
_KEYWORDS = {*_CLOSERS, *_CLOSERS.values(), "then", "elif", "else", "while", "until", "function", "[["}
_TESTS = {"[", "[[", "((", "test", "grep"}


class Block:
    """Commands that run together or not at all: a branch, a body, the rest of an `&&` list."""

    __slots__ = ("depth", "function", "kind", "parent", "tests")

    def __init__(self, kind: str, parent: Block | None, tests: list[Span]) -> None:
        self.kind, self.parent = kind, parent
        self.function = ""  # the name of the one whose body it is
        self.tests = tests  # what decides whether it runs; the branches of one statement share the list
        self.depth: int = parent.depth + 1 if parent else 0
        if self.depth > MAX_NESTING:
            raise PipelintError(f"a shell script is nested more than {MAX_NESTING} deep")

    def chain(self) -> list[Block]:
        return [self, *self.parent.chain()] if self.parent else [self]


class Redirect(NamedTuple):
    operator: str  # with its descriptor: `2>&`
    target: Span


class Simple(NamedTuple):
    """A simple command."""

    words: tuple[Span, ...]
    redirects: tuple[Redirect, ...]
    span: Span
    block: Block
    before: str  # the operator or keyword in front of it
    after: str


class _Unclosed(Exception):
    """The text ends inside a quote or a substitution."""


class Script:
    def __init__(self, text: str) -> None:
        self.text = text
        self.commands: list[Simple] = []
        self.functions: set[str] = set()
        self.ends: dict[int, int] = {}  # of `$(`, `${` and backticks, by their start
        self.arrays: dict[int, list[Span]] = {}  # elements, by the start of the assignment
        self.documents: dict[Span, Span] = {}  # here-documents, by their delimiter
        self._awaited: list[Redirect] = []
        self._declared = ""  # a function whose body comes next
        self._limit = len(text)
        self._block = Block("", None, [])
        try:
            self._commands(0)
        except _Unclosed:
            return  # the commands before it stand

    def _token(self, position: int) -> tuple[str, int, int]:
        match = _TOKEN.match(self.text, position, self._limit)
        assert match and match.lastgroup  # a word may be empty
        kind = match.lastgroup
        start, end = match.span(kind)
        if kind == "word" and (start == end or self.text[end : end + 1] not in " \n"):
            end = self._word_end(start, end)
        return kind, start, end

    def _word_end(self, start: int, position: int) -> int:
        text = self.text
        while position < self._limit:
            char = text[position]
            if char in "$`" or (char in "<>" and position == start):
                position = self._substitution(position)
            elif char == '"':
                position = self._enclosed(position + 1, _IN_QUOTES, '"')
            elif char == "'":
                raise _Unclosed
            elif char == "(" and ASSIGNMENT.fullmatch(text, start, position):
                return self._array(start, position + 1)
            elif char == "(" and text[start] == "-":
                # An error to a shell, but lit's own shell takes it, and the meaning is plain.
                position = self._balanced(position)
            else:
                break
            run = _WORD_RUN.match(text, position, self._limit)
            position = run.end() if run else position
        return max(position, start + 1)

    def _enclosed(self, position: int, special: re.Pattern[str], closer: str) -> int:
        while match := special.search(self.text, position, self._limit):
            if match[0] == closer:
                return match.end()
            if match[0] == '"':
                position = self._enclosed(match.end(), _IN_QUOTES, '"')
            else:
                position = self._substitution(match.start()) if match[0][0] in "$`" else match.end()
        raise _Unclosed

    def _balanced(self, position: int) -> int:
        depth = 0
        for match in _PARENTHESIS.finditer(self.text, position, self._limit):
            depth += 1 if match[0] == "(" else -1
            if not depth:
                return match.end()
        raise _Unclosed

    def _substitution(self, start: int) -> int:
        outer, limit = self._block, self._limit
        self._block = Block("$(", outer, [])
        if self.text.startswith("$((", start):
            end = self._balanced(start + 1)
        elif self.text.startswith("${", start):
            end = self._enclosed(start + 2, _IN_BRACES, "}")
        elif self.text.startswith("(", start + 1) and self.text[start] != "`":
            end = self._commands(start + 2, inside=True)
        elif match := _BACKTICKS.match(self.text, start, limit):
            end, self._limit = match.end(), match.end() - 1
            self._commands(start + 1)
        else:
            raise _Unclosed
        self._block, self._limit, self.ends[start] = outer, limit, end
        return end

    def _array(self, start: int, position: int) -> int:
        elements = self.arrays[start] = []
        outer, self._block = self._block, Block("=(", self._block, [])
        while True:
            kind, first, position = self._token(position)
            if kind == "word":
                elements.append(Span(first, position))
            elif first == position:
                raise _Unclosed
            elif self.text[first] == ")":
                self._block = outer
                return position

    def _commands(self, position: int, inside: bool = False) -> int:
        """Read to the end of the text or, inside `$(`, past the parenthesis that closes it."""
        text, base = self.text, self._block
        words: list[Span] = []
        redirects: list[Redirect] = []
        first, last, before = position, position, ""
        while True:
            kind, start, position = self._token(position)
            if kind == "comment":
                continue
            if not words and not redirects:
                first = start
            if kind == "word":
                if first == start and (word := text[start:position]) in _KEYWORDS:
                    position, before = self._keyword(word, start, position), word
                    if word != "[[":
                        continue
                words.append(Span(start, position))
            elif kind == "redirect":
                position = self._redirect(text[start:position], position, redirects)
            elif text.startswith("((", start) and (not words or text[first:last] == "for"):
                position = self._balanced(start)
                words.append(Span(start, position))
            elif len(words) == 1 and (parentheses := _DEFINES_FUNCTION.match(text, start)):
                self._declared = text[first:last]
                words, position, before = [], parentheses.end(), "()"
            else:
                operator = text[start:position]
                if words or redirects:
                    self._add(
                        Simple(
                            tuple(words), tuple(redirects), Span(first, last), self._block, before, operator
                        )
                    )
                    words, redirects, before = [], [], ""
                if operator != "\n" or before not in ("|", "&&", "||", "|&"):
                    before = operator
                    if operator in ("\n", ";", "&", ")") and self._block.kind == "&&":
                        self._leave()
                if not operator and inside:
                    raise _Unclosed
                if not operator or (operator == ")" and inside and self._block is base):
                    return position
                position = self._operator(operator, position)
            last = position

    def _add(self, command: Simple) -> None:
        self.commands.append(command)
        if command.after in ("&&", "||"):
            block = self._block
            if block.kind != "&&":
                self._block = Block("&&", block, [])
            elif "||" in (command.before, command.after):
                self._block = Block("&&", block.parent, block.tests)
            start = command.span.start
            if self.text[start : start + 5].partition(" ")[0] in _TESTS or self.text.startswith("((", start):
                self._block.tests.append(command.span)

    def _operator(self, operator: str, position: int) -> int:
        if operator == "\n" and self._awaited:
            return self._here_documents(position)
        if operator == "(":
            self._block = Block("(", self._block, [])
        elif operator == ")":
            self._close("(")
        elif operator in (";;", ";&", ";;&") and (case := self._close("case")):
            self._block = Block("case", self._block, case.tests)
            return self._pattern(position)
        return position

    def _leave(self) -> None:
        self._block = self._block.parent or self._block

    def _close(self, kind: str) -> Block | None:
        if self._block.kind == "&&":
            self._leave()
        block = self._block
        if block.kind != kind:
            return None
        self._leave()
        return block

    def _keyword(self, word: str, start: int, position: int) -> int:
        if word in _CLOSERS:
            self._close(_CLOSERS[word])
        elif word in ("if", "do", "{"):
            self._block = Block(word, self._block, [Span(position, position)] if word == "if" else [])
            if self._declared:
                self.functions.add(self._declared)
                self._block.function, self._declared = self._declared, ""
        elif word in ("then", "elif", "else") and (branch := self._close("if")):
            self._block = Block("if", self._block, branch.tests)
            if word == "then":
                branch.tests[-1] = Span(branch.tests[-1].start, start)
            elif word == "elif":
                branch.tests.append(Span(position, position))
        elif word == "case":
            _, start, position = self._token(position)
            self._block = Block("case", self._block, [Span(start, position)])
            return self._pattern(position)
        elif word == "function":
            _, start, position = self._token(position)
            self._declared = self.text[start:position]
        elif word == "[[":
            return max(self.text.find("]]", position, min(position + 2000, self._limit)) + 2, position)
        return position

    def _pattern(self, position: int) -> int:
        """Skip to the commands of a `case` branch, or to the `esac`."""
        while True:
            _, start, end = self._token(position)
            if start == end or self.text[start:end] == "esac":
                return position
            if self.text[start] == ")":
                return end
            position = end

    def _redirect(self, operator: str, position: int, redirects: list[Redirect]) -> int:
        kind, start, end = self._token(position)
        if kind != "word":
            start = end = position
        redirects.append(Redirect(operator, Span(start, end)))
        if operator.lstrip("0123456789") in ("<<", "<<-") and start < end:
            self._awaited.append(redirects[-1])
        return end

    def _here_documents(self, position: int) -> int:
        for operator, target in self._awaited:
            delimiter = re.escape(re.sub(r"""['"\\]""", "", self.text[target.start : target.end]))
            indent = r"[ \t]*" if operator.endswith("-") else ""
            closer = re.compile(rf"^{indent}{delimiter}[ \t\r]*$", re.MULTILINE)
            match = closer.search(self.text, position, self._limit)
            self.documents[target] = Span(position, match.start() if match else self._limit)
            position = match.end() if match else self._limit
        self._awaited = []
        return position
