"""The variables of a CMake file that have one value, and the words that arguments expand to."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from pipelint.hosts.cmake_syntax import Call, Quoting, Value, calls
from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.hosts.guards import Branches, Guards
from pipelint.hosts.place import Argument, Slot
from pipelint.hosts.variables import MAX_DEPTH, Expansion, Ledger, Use, within_limits
from pipelint.model import HOLE, Span, Unwritable
from pipelint.sites.tools import program

_MAX_ELEMENTS = 10_000
_MENTION = re.compile(r"^[ \t]*#.*|[$@]\{?([\w.+-]+)", re.MULTILINE)
_OPENS = {"if", "foreach", "while", "function", "macro", "block"}
ONLY_READ = {
    "if",
    "elseif",
    "message",
    "mark_as_advanced",
    "add_custom_target",
    "add_dependencies",
    "project",
}
_IN_LIST = Quoting("\\;")


class Statement(NamedTuple):
    call: Call
    words: list[str]  # as they are spelled
    branches: Branches


def _statements(text: str) -> Iterator[Statement]:
    branches = Branches()
    for call in calls(text):
        words = [text[start:end] for start, end in call.arguments]
        if call.name in _OPENS:
            branches = branches.entered(call.start, " ".join(words) if call.name == "if" else "")
        elif call.name in ("else", "elseif"):
            branches = branches.switched(call.start, " ".join(words))
        elif call.name.removeprefix("end") in _OPENS:
            branches = branches.left()
        yield Statement(call, words, branches)


class Scope:
    def __init__(self, view: View) -> None:
        self.view = view
        self.ledger, self.guards = Ledger(view, _MENTION, self._messages), Guards()
        self.statements = list(_statements(view.text))
        self.writers: dict[str, list[Statement]] = {}
        for statement in self.statements:
            name, words = statement.call.name, statement.words
            if name == "set" and words:
                self.guards.define(words[0], " ".join(words[1:]))
            # Any command that is handed a variable's bare name may set it.
            for word in words[:1] if name in ("set", "find_program") else () if name in ONLY_READ else words:
                self.writers.setdefault(word, []).append(statement)
        self._elements: dict[str, list[Argument]] = {}
        self._depth = 0

    def _messages(self) -> Iterator[Span]:
        """The quoted text of `message(STATUS ...)` and of a custom command's `COMMENT`."""
        for call, words, _ in self.statements:
            for before, word, span in zip(["", *words], words, call.arguments, strict=False):
                if word.startswith('"') and (call.name == "message" or before == "COMMENT"):
                    yield span

    def _variable(self, name: str, reader: Statement) -> list[Argument] | None:
        """The elements of a variable that is set once, and perhaps appended to, before the reader runs."""
        writers = self.writers.get(name, [])
        if not 0 < len(writers) <= 100 or self._depth >= MAX_DEPTH:
            return None
        for index, (call, words, branches) in enumerate(writers):
            sets = call.name in ("set", "find_program") and "PARENT_SCOPE" not in words
            appends = call.name == "list" and words[:2] == ["APPEND", name]
            if call.start >= reader.call.start or not branches.hold(reader.branches):
                return None
            if not (appends if index else sets):
                return None
        if name not in self._elements:
            self._depth += 1
            self._elements[name] = [element for writer in writers for element in self._assigned(writer)]
            self._depth -= 1
        elements = self._elements[name]
        fits = len(elements) <= _MAX_ELEMENTS and all(within_limits(found.value) for found in elements)
        return elements if fits else None

    def _assigned(self, writer: Statement) -> list[Argument]:
        call, words, _ = writer
        if call.name == "find_program":
            named = [
                (found, span)
                for word, span in zip(words, call.arguments, strict=True)
                if (found := program(word.strip('"')))
            ]
            if not named:
                value = self._value(
                    call.arguments[min(1 + ("NAMES" in words), len(words) - 1)], writer, _IN_LIST
                )
                return [Argument(value, None, None)]
            span = next((span for found, span in named if not found.release), named[0][1])
            return [Argument(self._value(span, writer, _IN_LIST), None, None)]
        spans = call.arguments[1 + (call.name == "list") : words.index("CACHE") if "CACHE" in words else None]
        return [found for span in spans for found in self.arguments(span, writer, _IN_LIST, is_list=True)]

    def _value(self, span: Span, statement: Statement, quoting: Quoting) -> Value:
        return Value(self.view, span, quoting, partial(self._scalar, statement))

    def _scalar(self, reader: Statement, name: str, mention: Piece) -> Use | None:
        elements = self._variable(name, reader)
        if not elements or len(elements) > 1:
            return None
        # Here the variable is not split as a list, so `\;` would stay as it is.
        value = elements[0].value
        whole = Piece(value.text, value, Span(0, len(value.text)), _without_semicolon)
        return Use(name, self.ledger, Excerpt([whole]), mention)

    def arguments(self, span: Span, reader: Statement, quoting: Quoting, is_list: bool) -> Iterator[Argument]:
        """What one argument gives. With `is_list`, it is split at `;` even if it is quoted."""
        slot = Slot(self.view, span, quoting.word)
        whole = re.fullmatch(r"\$\{([^${}]+)\}", slot.text.strip('"') if is_list else slot.text)
        elements = self._variable(whole[1], reader) if whole else None
        if whole and elements is not None:
            mention = Piece(HOLE, self.view, Span(span.start + slot.text.startswith('"'), span.end))
            # An escaped `;` lasts through one splitting, and no more.
            check = str if quoting.semicolon == ";" else _without_semicolon
            through = partial(Use, whole[1], self.ledger, mention=mention)
            # Words of one list share a view, so that their deletions are made together.
            lists = {id(found.slot.view): through(found.slot.view) for found in elements if found.slot}
            for element in elements:
                own = element.slot and _checked(
                    element.slot._replace(view=lists[id(element.slot.view)]), check
                )
                value = Expansion([through(element.value).piece(check)])
                yield Argument(value, own, slot if element is elements[-1] else own)
            return
        value = self._value(span, reader, quoting)
        if not value.separators or (value.is_quoted and not is_list):
            yield Argument(value, slot, slot)
            return
        value = self._value(span, reader, Quoting(";"))
        for start, end in zip([-1, *value.separators], [*value.separators, len(value.text)], strict=True):
            if end > start + 1:
                own = Slot(value, Span(start + 1, end), _without_semicolon, ";")
                yield Argument(Excerpt([Piece(own.text, value, own.span, _without_semicolon)]), own, own)


def _checked(slot: Slot, check: Callable[[str], str]) -> Slot:
    return slot._replace(spell=lambda word: slot.spell(check(word)))


def _without_semicolon(text: str) -> str:
    if ";" in text:
        raise Unwritable("CMake would split the argument at its `;`")
    return text
