"""The variables of a shell script that have one value, and the arguments that words expand to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from typing import NamedTuple

from pipelint.hosts.excerpt import Piece, View
from pipelint.hosts.place import Argument, Slot
from pipelint.hosts.shell_syntax import ASSIGNMENT, Block, Script, Simple
from pipelint.hosts.shell_words import Word, is_plain, is_split, pieces, plain_word, spell, unsplit
from pipelint.hosts.variables import ECHO, MAX_DEPTH, Expansion, Ledger, Use, within_limits
from pipelint.model import HOLE, Span

Environment = Mapping[str, tuple[View, Ledger]]
"""Variables that the file round a script sets for it."""

MENTION = re.compile(r"^[ \t]*#.*|\$(?:\{[#!]?|\{\{\s*env\.|env:)?([A-Za-z_]\w*)", re.MULTILINE)
_DECLARES = {"export", "local", "declare", "typeset", "readonly"}
_WRITES = {"for", "select", "read", "unset", "getopts", "mapfile", "readarray", "printf", "let"}
_DEFAULTS = re.compile(r"\$\{(\w+):?=")
_WHOLE_ARRAY = re.compile(r'"\$\{(\w+)\[@\]\}"|\$\{(\w+)\[[@*]\]\}')
_STARTS_SCRIPT = re.compile(r"(?:^|/)(?:g?make|ninja|cmake|(?:ba|da|z)?sh|python[0-9.]*)$|\.(?:sh|py)\W?$")
_COMMENT = re.compile(r"` *#[^`\n]*`")  # the one way to put a comment on a continued line
_FIELD = re.compile(r"[^ \t\r\n]+|[ \t\r\n]+")


class Assignment(NamedTuple):
    name: str
    word: Span
    value: Span
    block: Block
    is_local: bool
    appends: bool = False  # `name+=(...)`


class Scope:
    def __init__(self, view: View, script: Script, environment: Environment) -> None:
        self.view, self.script, self.environment = view, script, environment
        self.ledger = Ledger(view, MENTION, self._messages)
        self._values: dict[Span, Word] = {}
        self._depth = 0

    def _messages(self) -> Iterator[Span]:
        for command in self.script.commands:
            captured = command.after in ("|", "|&") or any(b.kind == "$(" for b in command.block.chain())
            if not captured and ECHO.fullmatch(self.view.text, *command.span):
                yield command.span

    @cached_property
    def assignments(self) -> dict[str, list[Assignment | None]]:
        """All that sets each variable; None for what does so in any other way than `name=value`."""
        text = self.view.text
        found: dict[str, list[Assignment | None]] = {name: [None] for name in _DEFAULTS.findall(text)}
        exported, starts_script = set(), False
        for command in self.script.commands:
            words = [text[start:end] for start, end in command.words]
            first = next((word for word in words if not ASSIGNMENT.match(word)), None)
            starts_script = starts_script or bool(first and _STARTS_SCRIPT.search(first))
            if first is not None and first not in _DECLARES and first not in _WRITES:
                continue
            for word, span in zip(words[: 2 if first == "for" else None], command.words, strict=False):
                match = ASSIGNMENT.match(word)
                if first == "export":
                    exported.add(match[1] if match else word)
                grows = bool(match) and span.start in self.script.arrays and word.partition("=")[0][-1] == "+"
                if match and (not match[2] or (grows and match[2] == "+")) and first not in _WRITES:
                    value = Span(span.start + match.end(), span.end)
                    found.setdefault(match[1], []).append(
                        Assignment(match[1], span, value, command.block, first == "local", grows)
                    )
                elif match or first in _WRITES:
                    found.setdefault(match[1] if match else word, []).append(None)
        self.ledger.escaping |= exported if starts_script else set()
        return found

    @cached_property
    def _locals(self) -> dict[str, dict[str, list[Assignment]]]:
        """The assignments in each function, of the variables that are `local` wherever they are set."""
        found: dict[str, dict[str, list[Assignment]]] = {}
        for name, assignments in self.assignments.items():
            if all(assignment and assignment.is_local for assignment in assignments):
                for local in filter(None, assignments):
                    found.setdefault(name, {}).setdefault(_function(local.block.chain()), []).append(local)
        return found

    def _only(self, name: str, at: int, block: Block) -> Assignment | None:
        """The assignment that has run, and no other, whenever this place is reached."""
        chain = block.chain()
        assignments = self.assignments.get(name, [])
        if name in self._locals:
            assignments = [*self._locals[name].get(_function(chain), ())]
        only = assignments[0] if len(assignments) == 1 and name not in self.environment else None
        if only is None or only.appends or self._depth >= MAX_DEPTH:
            return None
        # A function's body runs later than it is written.
        earlier = only.word.end <= at or (only.block is chain[-1] and _function(chain))
        return only if earlier and only.block in chain else None

    def _array(self, name: str, at: int, block: Block) -> list[Assignment]:
        """An array's assignment and what `+=` adds to it, if each has run once when this place is reached."""
        if only := self._only(name, at, block):
            return [only] if only.word.start in self.script.arrays else []
        assignments = self.assignments.get(name, [])
        parts = [found for found in assignments[:100] if found and found.word.start in self.script.arrays]
        certain = len(parts) == len(assignments) and all(
            found.appends == bool(index) and found.block is parts[0].block and found.word.end <= at
            for index, found in enumerate(parts)
        )
        return parts if parts and certain and parts[0].block in block.chain() else []

    def _lookup(self, block: Block, name: str, mention: Piece) -> Use | None:
        if name in self.environment and name not in self.assignments:
            outer, ledger = self.environment[name]
            return Use(name, ledger, outer, mention)
        only = self._only(name, mention.span.start, block)
        if only is None or only.word.start in self.script.arrays:
            return None
        value = self.value(only)
        return Use(name, self.ledger, value, mention) if within_limits(value) else None

    def value(self, assignment: Assignment) -> Word:
        if assignment.value not in self._values:
            self._depth += 1
            self._values[assignment.value] = self.word(assignment.value, assignment.block)
            self._depth -= 1
        return self._values[assignment.value]

    def word(self, span: Span, block: Block, mark: str = "") -> Word:
        runs = pieces(self.view, span, self.script.ends, partial(self._lookup, block), mark)
        return Word(list(runs), self.view, span)

    def words(self, command: Simple) -> list[str]:
        """The text of `arguments`, without the cost of making them where a word is spelled as it reads."""
        found = []
        for span in command.words:
            spelled = self.view.text[span.start : span.end]
            if is_plain(spelled):
                found.append(spelled)
            else:
                found += [argument.value.text for argument in self._arguments(span, command.block)]
        return found

    def arguments(self, command: Simple) -> list[Argument]:
        return [found for span in command.words for found in self._arguments(span, command.block)]

    def _arguments(self, span: Span, block: Block) -> Iterator[Argument]:
        slot = Slot(self.view, span, spell)
        if is_plain(slot.text):
            yield Argument(plain_word(self.view, span), slot, slot)
            return
        array = _WHOLE_ARRAY.fullmatch(self.view.text, *span)
        if array and (parts := self._array(array[1] or array[2], span.start, block)):
            mention = Piece(HOLE, self.view, Span(span.start + bool(array[1]), span.end))
            for part in parts:
                yield from self._elements(part, mention, slot, quoted=bool(array[1]))
        elif _COMMENT.fullmatch(self.view.text, *span):
            return
        elif span.start in self.script.arrays:
            yield Argument(Word([Piece(HOLE, self.view, span)], self.view, span), None, None)
        elif ASSIGNMENT.match(self.view.text, *span):
            yield Argument(self.word(span, block), slot, slot)
        else:
            yield from _fields(self.word(span, block), slot)

    def _elements(self, array: Assignment, mention: Piece, slot: Slot, quoted: bool) -> Iterator[Argument]:
        def through(view: View) -> Use:
            return Use(array.name, self.ledger, view, mention)

        spans = self.script.arrays[array.word.start]
        script = through(self.view)
        spelling = spell if quoted else lambda word: spell(unsplit(word))
        for span in spans:
            own = Slot(script, span, spelling)
            for value, inner, _ in _fields(self.word(span, array.block), own):
                if inner and inner is not own:
                    inner = inner._replace(view=through(inner.view))
                value = Expansion([through(value).piece(str if quoted else unsplit)])
                yield Argument(value, inner, inner or own)


def _function(chain: list[Block]) -> str:
    return next((block.function for block in chain if block.function), "")


def _fields(word: Word, slot: Slot) -> Iterator[Argument]:
    """The arguments that a word gives once its unquoted variables are split at blanks."""
    if not any(map(is_split, word.pieces)):
        yield Argument(word, slot, slot)
        return
    fields: list[list[Piece]] = [[]]
    for piece in word.pieces:
        if not is_split(piece):
            fields[-1].append(piece)
            continue
        for match in _FIELD.finditer(piece.text):
            if match[0][0] in " \t\r\n":
                fields.append([])
            else:
                fields[-1].append(piece._replace(text=match[0], span=Span(*match.span())))
    fields = [field for field in fields if field]
    for field in fields:
        alone = len(field) == 1 and is_split(field[0])
        inner = Slot(field[0].below, field[0].span, unsplit) if alone else None
        value = (
            word if not alone and len(fields) == 1 and _length(field) == len(word.text) else Expansion(field)
        )
        yield Argument(value, inner, slot if field is fields[-1] else inner)


def _length(runs: list[Piece]) -> int:
    return sum(len(piece.text) for piece in runs)
