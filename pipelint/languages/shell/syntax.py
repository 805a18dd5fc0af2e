"""A shell script as a tree of commands.

The parser takes any text: scripts arrive half typed, with holes in them, and cut out of other files.
tree-sitter-bash refuses some sound scripts and joins commands in others, which would make a wrong rewrite.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

from pipelint.languages import ASSIGNMENT
from pipelint.languages.statements import require_shallow
from pipelint.model import Span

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
_PATTERN = re.compile(r"""(?:[^\s\\'"]|\\.|'[^']*'|"[^"]*")*""")
_PIPELINE = re.compile(r"--?(?:p|passes[\w-]*)=")
_PARAMETERS = re.compile(r"<[\w;=-]{1,200}>(?![^\s,])")
_OPENERS = {"if", "for", "select", "while", "until", "case", "{", "(", "function"}
_CLOSERS = {"then", "elif", "else", "fi", "do", "done", "esac", "}", ")", ";;", ";&", ";;&"}


class Redirect(NamedTuple):
    operator: str  # with its descriptor: `2>&`
    target: Span


class Simple(NamedTuple):
    words: Sequence[Span]
    redirects: Sequence[Redirect]
    span: Span


class Pipeline(NamedTuple):
    commands: Sequence[Command]
    negated: bool
    merged: Collection[int]  # the commands that `|&` follows


class AndOr(NamedTuple):
    first: Command
    rest: Sequence[tuple[str, Command]]
    span: Span


class If(NamedTuple):
    clauses: Sequence[tuple[Sequence[Command], Sequence[Command]]]
    otherwise: Sequence[Command]


class Loop(NamedTuple):
    keyword: str
    words: Sequence[Span]  # of a `for`
    condition: Sequence[Command]
    body: Sequence[Command]
    span: Span


class Case(NamedTuple):
    subject: Span
    arms: Sequence[tuple[Sequence[Span], Sequence[Command], str]]  # each with the `;;` or `;&` that ends it


class Group(NamedTuple):
    body: Sequence[Command]
    is_subshell: bool = False
    redirects: Sequence[Redirect] = ()


class Definition(NamedTuple):
    name: str
    body: Command
    span: Span


Command: TypeAlias = Simple | Pipeline | AndOr | If | Loop | Case | Group | Definition


class _Unclosed(Exception):
    """The text ends inside a quote or a substitution."""


class Script:
    def __init__(self, text: str, comments: bool = True) -> None:
        self.text, self._comments = text, comments
        self.ends: dict[int, int] = {}  # of `$(`, `${` and backticks, by their start
        self.inner: dict[int, Sequence[Command]] = {}  # the commands of a substitution, by its start
        self.arrays: dict[int, list[Span]] = {}  # elements, by the start of the assignment
        self.documents: dict[Span, Span] = {}  # here-documents, by their delimiter
        self._awaited: list[Redirect] = []
        self._limit, self._depth, self._substitutions = len(text), 0, 0
        self._kind, self._start, self._end, self._word, self._last = "", 0, 0, "", 0
        self._advance()
        self.commands = self._list(())

    def _advance(self) -> None:
        """Moves to the next token. Where a quote is never closed, the script ends before its command."""
        self._last = position = self._end
        if self._word == "\n" and self._awaited:
            position = self._here_documents(position)
        try:
            kind, start, end = self._token(position)
            if kind == "comment" and not self._comments:
                kind, end = "word", self._word_end(start, self._run_end(start))
            elif kind == "comment":
                kind, start, end = self._token(end)
        except _Unclosed:
            if self._substitutions:
                raise
            kind, start, end = "unclosed", self._limit, self._limit
        self._kind, self._start, self._end, self._word = kind, start, end, self.text[start:end]

    def _take(self, word: str) -> bool:
        if found := self._word == word:
            self._advance()
        return found

    def _deeper(self) -> None:
        self._depth += 1
        require_shallow(self._depth, "a shell script is")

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
            elif (
                char == "<" and _PIPELINE.match(text, start) and (match := _PARAMETERS.match(text, position))
            ):
                position = match.end()  # two redirections to a shell, which nobody means
            elif char == "(" and text[start] == "-":
                # An error to a shell, but lit's own shell takes it, and the meaning is plain.
                position = self._balanced(position)
            else:
                break
            position = self._run_end(position)
        return max(position, start + 1)

    def _run_end(self, position: int) -> int:
        run = _WORD_RUN.match(self.text, position, self._limit)
        return run.end() if run else position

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
        self._deeper()
        self._substitutions += 1
        outer = self._kind, self._start, self._end, self._word, self._last, self._limit
        try:
            if self.text.startswith("$((", start):
                end = self._balanced(start + 1)
            elif self.text.startswith("${", start):
                end = self._enclosed(start + 2, _IN_BRACES, "}")
            elif self.text.startswith("(", start + 1) and self.text[start] != "`":
                end = self._inside(start, start + 2, ")")
            elif match := _BACKTICKS.match(self.text, start, self._limit):
                self._limit = match.end() - 1
                end = self._inside(start, start + 1, "") + 1
            else:
                raise _Unclosed
        finally:
            self._kind, self._start, self._end, self._word, self._last, self._limit = outer
            self._depth, self._substitutions = self._depth - 1, self._substitutions - 1
        self.ends[start] = end
        return end

    def _inside(self, start: int, position: int, closer: str) -> int:
        self._end, self._word = position, ""
        self._advance()
        self.inner[start] = self._list({closer})
        if self._word != closer:
            raise _Unclosed
        return self._end

    def _array(self, start: int, position: int) -> int:
        elements = self.arrays[start] = []
        self._deeper()
        try:
            while True:
                kind, first, position = self._token(position)
                if kind == "word":
                    elements.append(Span(first, position))
                elif first == position:
                    raise _Unclosed
                elif self.text[first] == ")":
                    return position
        finally:
            self._depth -= 1

    def _list(self, closers: Collection[str]) -> list[Command]:
        """Up to one of the closers, or the end. One that closes nothing is passed over."""
        self._deeper()
        commands = []
        while self._word and self._word not in closers:
            if self._word in ("\n", ";", "&", "|", "|&", "&&", "||") or self._word in _CLOSERS:
                self._advance()
            else:
                command = self._and_or()
                commands.append(Group([command], is_subshell=True) if self._word == "&" else command)
        self._depth -= 1
        return commands

    def _skip_lines(self) -> None:
        while self._word == "\n":
            self._advance()

    def _and_or(self) -> Command:
        start, first, rest = self._start, self._pipeline(), []
        while (operator := self._word) in ("&&", "||"):
            self._advance()
            self._skip_lines()
            rest.append((operator, self._pipeline()))
        return AndOr(first, rest, Span(start, self._last)) if rest else first

    def _pipeline(self) -> Command:
        negated = self._take("!")
        commands, merged = [self._command()], []
        while self._word in ("|", "|&"):
            merged += [len(commands) - 1] * (self._word == "|&")
            self._advance()
            self._skip_lines()
            commands.append(self._command())
        return Pipeline(commands, negated, merged) if negated or len(commands) > 1 else commands[0]

    def _command(self) -> Command:
        start, word = self._start, self._word
        if word not in _OPENERS or self.text.startswith("((", start):
            return self._simple()
        self._advance()
        if word == "function":
            name = self._word
            self._advance()
            return self._definition(name, start)
        command: Command
        if word in ("{", "("):
            command = Group(self._until("}" if word == "{" else ")"), word == "(")
        elif word == "if":
            command = self._if()
        else:
            command = self._case() if word == "case" else self._loop(word, start)
        redirects: list[Redirect] = []
        while self._kind == "redirect":
            self._redirect(redirects)
        return Group([command], redirects=redirects) if redirects else command

    def _until(self, closer: str) -> list[Command]:
        commands = self._list({closer})
        self._take(closer)
        return commands

    def _definition(self, name: str, start: int) -> Command:
        if self._word == "(" and _DEFINES_FUNCTION.match(self.text, self._start):
            self._advance()
            self._advance()
        self._skip_lines()
        self._deeper()
        body = self._command()
        self._depth -= 1
        return Definition(name, body, Span(start, self._last))

    def _if(self) -> If:
        clauses = [(self._until("then"), self._list({"elif", "else", "fi"}))]
        while self._take("elif"):
            clauses.append((self._until("then"), self._list({"elif", "else", "fi"})))
        self._take("else")
        return If(clauses, self._until("fi"))

    def _loop(self, keyword: str, start: int) -> Loop:
        if keyword in ("while", "until"):
            condition = self._until("do")
            return Loop(keyword, (), condition, self._until("done"), Span(start, self._last))
        words: list[Span] = []
        self._arithmetic()
        while self._kind == "word" and self._word and not (len(words) == 1 and self._word == "do"):
            words.append(Span(self._start, self._end))
            self._advance()
        span = Span(start, self._last)
        while self._word in (";", "\n"):
            self._advance()
        return Loop("for", words, (), self._until("done") if self._take("do") else [self._command()], span)

    def _case(self) -> Case:
        subject, arms = Span(self._start, self._end), []
        self._advance()
        self._skip_lines()
        self._take("in")
        while self._word and not self._take("esac"):
            patterns = []
            while self._word not in (")", "", "esac"):
                patterns += [Span(self._start, self._end)] * (self._kind == "word")
                self._advance()
            if self._take(")"):
                arms.append((patterns, self._list({";;", ";&", ";;&", "esac"}), self._word))
        return Case(subject, arms)

    def _arithmetic(self) -> None:
        """Makes one word of `((...))`."""
        if self.text.startswith("((", self._start):
            try:
                self._end = self._balanced(self._start)
            except _Unclosed:
                self._end = self._limit
            self._kind, self._word = "word", self.text[self._start : self._end]

    def _simple(self) -> Command:
        start = self._start
        self._arithmetic()
        words: list[Span] = []
        redirects: list[Redirect] = []
        in_test = self._word == "[["
        while self._word and (in_test or self._kind in ("word", "redirect")):
            if self._kind == "redirect" and not in_test:
                self._redirect(redirects)
                continue
            words += [Span(self._start, self._end)] * (self._word != "\n")
            in_test = in_test and self._word not in ("]]", ";")
            is_pattern = in_test and self._word == "=~"
            if is_pattern and (pattern := _PATTERN.match(self.text, self._end + 1, self._limit)):
                words.append(Span(*pattern.span()))
                self._end = pattern.end()
            self._advance()
        if len(words) == 1 and self._word == "(" and _DEFINES_FUNCTION.match(self.text, self._start):
            return self._definition(self.text[slice(*words[0])], start)
        if self._kind == "unclosed" or not (words or redirects):
            return Group(())
        return Simple(tuple(words), tuple(redirects), Span(start, self._last))

    def _redirect(self, redirects: list[Redirect]) -> None:
        operator = self._word
        self._advance()
        target = Span(self._start, self._end) if self._kind == "word" else Span(self._last, self._last)
        redirects.append(Redirect(operator, target))
        if target.start < target.end:
            if operator.lstrip("0123456789") in ("<<", "<<-"):
                self._awaited.append(redirects[-1])
            self._advance()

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
