"""Recipes and variables of Makefiles."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pipelint.hosts import flag_lists, shell
from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.hosts.guards import Branches, Guards
from pipelint.hosts.lines import joined, physical, stacked
from pipelint.hosts.variables import ECHO, MAX_DEPTH, Expansion, Ledger, Use, within_limits
from pipelint.model import HOLE, Context, Site, Span, Unwritable
from pipelint.sites.tools import spells_flags

_LINE = re.compile(r"(?:[^\\\n]+|\\\r?\n|\\.?)*")
_BEFORE_COMMENT = re.compile(r"(?:[^\\#]+|\\.?)*", re.DOTALL)
_CONDITIONAL = re.compile(r"[\s\ufeff]*(ifn?eq|ifn?def|else|endif)(?![\w-])")
_MODIFIERS = r"[\s\ufeff]*(?:(?:export|override|private)[ \t]+)*"
_DEFINE = re.compile(rf"{_MODIFIERS}define[ \t]+([^\s=:+?]+)")
_ASSIGNMENT = re.compile(rf"{_MODIFIERS}([^\s:=#+?!\ufeff]+)[ \t]*(:{{0,3}}=|[+?!]=)(?:[ \t]|\\\r?\n)*")
_RULE = re.compile(r"[^:]*::?(?!=)")
_RECIPE_START = re.compile(r"[ \t@+-]*")
_REFERENCE = re.compile(r"\$(?:[({]|.)|\\#", re.DOTALL)
_BRACKETS = {"(": re.compile(r"[()]"), "{": re.compile(r"[{}]")}
_MENTION = re.compile(r"^#.*|\$[({]?(?:call |value )?([\w.-]+)", re.MULTILINE)
_CALLED = re.compile(r"(?:\$[({]call[ \t]+|^\t[ \t@+-]{0,9}\$[({](?!call\s))([\w.-]+)", re.MULTILINE)
_EXPORTED = re.compile(r"^export[ \t]+([\w \t]+)", re.MULTILINE)
_ONE_SHELL = re.compile(r"^\ufeff?\.ONESHELL[ \t]*:", re.MULTILINE)
_PARAMETER = re.compile(r"\$[({]?[1-9]")
_CALL = re.compile(r"\$[({]call[ \t]+([\w.-]+),([^\n)}]*)")
_SHELL_CALL = re.compile(r"\$[({]shell[ \t]")


class _Text(NamedTuple):
    """A recipe line, or what is assigned to a variable."""

    span: Span
    branches: Branches
    name: str = ""
    operator: str = ""


def _dollars(text: str) -> str:
    return text.replace("$", "$$")


def _only_removed(text: str) -> str:
    """For the blank that `+=` adds. It is spelled nowhere, so it can only go with the word after it."""
    if text:
        raise Unwritable("it is put together with `+=`")
    return text


def _statements(text: str) -> Iterator[_Text]:
    branches = Branches()
    position, in_rule, defining, prefix = 0, False, "", "\t"
    while position < len(text) and (line := _LINE.match(text, position)):
        start, position = line.start(), line.end() + 1
        end = start + len(line[0].rstrip())
        if defining and line[0].split()[:1] == ["endef"]:
            defining = ""
        elif defining:
            yield _Text(Span(start, end), branches, defining, "define")
        elif in_rule and line[0].startswith(prefix):
            yield _Text(Span(start + 1, max(end, start + 1)), branches)
        elif (code := _BEFORE_COMMENT.match(text, start, end)) and code[0].strip():
            end = start + len(code[0].rstrip())
            if match := _ASSIGNMENT.match(text, start, end):
                prefix = (text[match.end() : end][:1] or "\t") if match[1] == ".RECIPEPREFIX" else prefix
                in_rule = False
                yield _Text(Span(match.end(), end), branches, match[1], match[2])
            elif match := _CONDITIONAL.match(text, start, end):
                branches = _branched(branches, match[1], start, code[0])
            elif match := _DEFINE.match(text, start, end):
                defining, in_rule = match[1], False
            elif rule := _RULE.match(text, start, end):
                in_rule = True
                if match := _ASSIGNMENT.match(text, rule.end(), end):
                    yield _Text(Span(match.end(), end), branches, match[1], "target")
                elif (semicolon := text.find(";", rule.end(), end)) >= 0:
                    yield _Text(Span(semicolon + 1, end), branches)


def _whole_recipes(text: str, statements: list[_Text]) -> list[_Text]:
    """Under `.ONESHELL`, the lines of a recipe are one script."""
    merged = statements[:1]
    for statement in statements[1:]:
        last = merged[-1]
        if not (statement.name or last.name or text[last.span.end : statement.span.start].strip()):
            statement = statement._replace(span=Span(merged.pop().span.start, statement.span.end))
        merged.append(statement)
    return merged


def _branched(branches: Branches, keyword: str, start: int, test: str) -> Branches:
    if keyword == "endif":
        return branches.left()
    return branches.switched(start, test) if keyword == "else" else branches.entered(start, test)


def _reference_end(text: str, start: int) -> int:
    depth = 0
    for match in _BRACKETS[text[start + 1]].finditer(text, start):
        depth += 1 if match[0] in "({" else -1
        if not depth:
            return match.end()
    return len(text)


class _Makefile:
    def __init__(self, view: View, wrappers: tuple[str, ...]) -> None:
        self.view, self.wrappers = view, wrappers
        self.ledger, self.guards = Ledger(view, _MENTION, self._messages), Guards()
        self.ledger.reread = True
        self.one_shell = bool(_ONE_SHELL.search(view.text))
        self.statements = list(_statements(view.text))
        if self.one_shell:
            self.statements = _whole_recipes(view.text, self.statements)
        self.assignments: dict[str, list[_Text]] = {}
        for statement in self.statements:
            if statement.name:
                self.assignments.setdefault(statement.name, []).append(statement)
                self.guards.define(statement.name, view.text[statement.span.start : statement.span.end])
        if "$(MAKE)" in view.text:
            self.ledger.escaping.update(" ".join(_EXPORTED.findall(view.text)).split())
        self._values: dict[Span, View] = {}
        self._open: list[str] = []  # the variables that are being expanded

    def sites(self) -> list[Site]:
        called = set(_CALLED.findall(self.view.text))
        found = self.ledger.sites
        for statement in self.statements:
            if (
                not statement.name
                or statement.operator == "!="
                or (statement.operator == "define" and statement.name in called)
            ):
                found += self._commands(self._recipe(statement), statement)
            if statement.name and _SHELL_CALL.search(self.view.text, *statement.span):
                for script in self._shell_calls(statement):
                    found += self._commands(self._expanded(script, statement), statement)
        unclaimed: list[Site] = []
        for statement in self.statements:
            if statement.operator not in ("", "define", "!=") and not self.ledger.reaches_site(
                statement.name
            ):
                if statement.name in called:
                    unclaimed += self._commands(self._value(statement), statement)
                elif flag_lists.CARRIER.search(self.view.text, *statement.span):
                    unclaimed += shell.flags(self._value(statement), self._context(statement))
        return sorted(found + unclaimed, key=lambda site: site.place.extent)

    def _messages(self) -> Iterator[Span]:
        for (start, end), _, name, _ in self.statements:
            marks = _RECIPE_START.match(self.view.text, start, end)
            if marks and not name and ECHO.fullmatch(self.view.text, marks.end(), end):
                yield Span(start, end)

    def _context(self, statement: _Text) -> Context:
        gets_flags = statement.name in self._called_with_flags and _PARAMETER.search(
            self.view.text, *statement.span
        )
        return Context(guarded=self.guards.cover(statement.branches), piped=bool(gets_flags))

    @cached_property
    def _called_with_flags(self) -> set[str]:
        return {name for name, arguments in _CALL.findall(self.view.text) if spells_flags(arguments)}

    def _commands(self, script: View, statement: _Text) -> list[Site]:
        return shell.sites(
            script, self.wrappers, self._context(statement), shell.Outside(values=self._written)
        )

    def _written(self, name: str) -> list[str]:
        return [self._value(found).text for found in self.assignments.get(name, [])[:20]]

    def _shell_calls(self, statement: _Text) -> Iterator[View]:
        line, position = self._line(statement), 0
        while match := _SHELL_CALL.search(line.text, position):
            position = _reference_end(line.text, match.start())
            inside = Span(match.end(), max(position - 1, match.end()))
            yield Excerpt([Piece(line.text[inside.start : inside.end], line, inside)])

    def _recipe(self, statement: _Text) -> View:
        text, (start, end) = self.view.text, statement.span
        lines = physical(text, Span(start, end))
        # Make leaves a recipe's continuations to the shell, and takes one tab from the next line.
        lines[1:] = [Span(a + text.startswith("\t", a, b), b) for a, b in lines[1:]]
        for index in range(1, len(lines) if self.one_shell else 0):  # each line may have its `@`
            if not text.endswith("\\", *lines[index - 1]) and text.startswith("@", *lines[index]):
                lines[index] = Span(lines[index].start + 1, lines[index].end)
        script = self._expanded(stacked(self.view, lines), statement)
        marks = _RECIPE_START.match(script.text)
        rest = Span(marks.end() if marks else 0, len(script.text))
        return Excerpt([Piece(script.text[rest.start :], script, rest)])

    def _line(self, statement: _Text) -> View:
        lines = physical(self.view.text, statement.span)
        lines[:-1] = [Span(start, end - 1) for start, end in lines[:-1]]
        return joined(self.view, lines, lambda text: text.replace("#", "\\#"), glue=" ")

    def _value(self, statement: _Text) -> View:
        if statement.span not in self._values:
            self._open.append(statement.name)
            self._values[statement.span] = self._expanded(self._line(statement), statement)
            self._open.pop()
        return self._values[statement.span]

    def _variable(self, name: str, reader: _Text) -> View | None:
        """A variable's value wherever the reader runs: one assignment, and what `+=` adds to it."""
        assignments = self.assignments.get(name, [])
        if not 0 < len(assignments) <= 100 or name in self._open or len(self._open) >= MAX_DEPTH:
            return None
        pieces: list[Piece] = []
        for found in assignments:
            certain = found.branches.hold(reader.branches)
            too_late = reader.operator.startswith(":") and found.span > reader.span
            if too_late or not certain or found.operator in ("!=", "define", "target"):
                return None
            if (found.operator == "+=") != bool(pieces):
                return None
            value = self._value(found)
            pieces += [
                Piece(" ", value, Span(0, 0), _only_removed),
                Piece(value.text, value, Span(0, len(value.text))),
            ]
        value = Excerpt(pieces[1:])
        return value if within_limits(value) else None

    def _expanded(self, line: View, statement: _Text) -> View:
        text, pieces, position = line.text, [], 0
        while match := _REFERENCE.search(text, position):
            start = match.start()
            pieces.append(Piece(text[position:start], line, Span(position, start), _dollars))
            position = _reference_end(text, start) if match[0] in ("$(", "${") else match.end()
            literal = {"$$": "$", "\\#": "#" if statement.name else "\\#"}.get(match[0])
            piece = Piece(literal or HOLE, line, Span(start, position), _dollars)
            name = text[start + 1 : position].strip("(){}")
            if not literal and (value := self._variable(name, statement)):
                piece = Use(name, self.ledger, value, piece).piece()
            pieces.append(piece)
        return Expansion([*pieces, Piece(text[position:], line, Span(position, len(text)), _dollars)])


def sites(view: View, wrappers: tuple[str, ...] = ()) -> list[Site]:
    return _Makefile(view, wrappers).sites()
