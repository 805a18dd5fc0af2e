"""Sites in a program's source, and the checks that a fix must pass before it is written there."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipelint.hosts.code.guards import Regions
from pipelint.hosts.code.rows import overlap, rewrite_items, without_empty_literals
from pipelint.hosts.code.values import Item, Slot
from pipelint.hosts.code.variables import Variable, Write, holds
from pipelint.hosts.excerpt import View
from pipelint.model import (
    HOLE,
    Change,
    Command,
    Context,
    Edit,
    Insert,
    MergeStderr,
    Place,
    Replace,
    Site,
    Span,
    Splice,
    Tool,
    Unwritable,
)
from pipelint.sites.tools import OUTPUT_FLAG

_TAKES_VALUE = re.compile(r"--?(?:o|p|passes|load|load-pass-plugin|mtriple|aa-pipeline)")
_FLAG_LITERAL = re.compile(r"""["'\s](-[-\w{]+)""")
_NAMES_FILES = re.compile(r"file|path|input|output|src|source|\.ll\b|\.bc\b|_(?:ll|bc|ir)\b", re.IGNORECASE)
_NAMES_FLAGS = re.compile(
    r"(?:pass(?:es)?|flags?|opts|options?|args|arguments|extra|level|optimi[sz]ations?|seq(?:uence)?)"
    r"(?![a-z]|\.\w+\b(?!\()|\[\d+\])",
    re.IGNORECASE,
)

Definition = tuple[Write, Variable]


class Words(NamedTuple):
    """A command that is a list of strings."""

    items: Sequence[Item]
    extent: Span
    surroundings: str = ""

    def site(self, tool: Tool, context: Context) -> Site:
        return Site(Command(tool, tuple(item.value.text for item in self.items), context), self)

    def locate(self, word: int, span: Span | None = None) -> Span:
        text = self.items[word].value
        return text.locate(span or text.whole)

    def write(self, changes: Sequence[Change]) -> list[Edit]:
        spliced: dict[int, list[Edit]] = {}
        slots: dict[int, Slot] = {}
        for change in changes:
            if isinstance(change, MergeStderr):
                raise Unwritable("its output moves to standard error, and no shell runs it to redirect that")
            text = self.items[change.word].value
            if isinstance(change, Splice):
                spliced.setdefault(change.word, []).append(Edit(change.span, change.text))
            elif isinstance(change, Insert):
                slots[change.word] = Slot(True, slots.get(change.word, Slot(True)).added + change.words)
            elif change.words and HOLE not in text.text:
                spliced[change.word] = [text.become(change.words[0])]
                slots[change.word] = Slot(True, change.words[1:], changed=True)
            else:
                slots[change.word] = Slot(False, change.words)
        edits = [edit for word, parts in spliced.items() for edit in self.items[word].value.write(parts)]
        return edits + rewrite_items(
            [(self.items[i], slot) for i, slot in slots.items() if slot.added or not slot.kept]
        )


class Reading:
    """All that was read to work out the arguments of one call."""

    def __init__(self) -> None:
        self.guarded = False
        self.writes: Counter[Definition] = Counter()
        self.uses: list[Span] = []  # of variables whose values went into the words
        self.runs: set[Span] = set()  # holes that stand for several words, or for flags
        self.adjacent: list[tuple[Span, Span]] = []  # literals that are written side by side
        self.mixed = False  # a script, which may run other programs with what was read


class Ledger:
    """Which calls of a file read which uses of a variable."""

    def __init__(self, document: View) -> None:
        self.document = document
        self._readers: dict[Span, set[Reading]] = {}
        self._objections: dict[Definition, str | None] = {}

    def enter(self, reading: Reading, sites: Sequence[Site]) -> list[Site]:
        """The sites that a reading gave, with their fixes vetted."""
        for use in reading.uses if sites else ():
            self._readers.setdefault(use, set()).add(reading)
        return [Site(command, _Vetted(place, command, reading, self)) for command, place in sites]

    def line(self, span: Span) -> int:
        return self.document.text.count("\n", 0, span.start) + 1

    def objection(self, reading: Reading, spans: Iterable[Span]) -> str | None:
        """Why the definitions that hold these parts of the file must stay as they are.

        Every use of one has to end in a site. Whether those sites want the change, the engine sees.
        """
        places = Regions(Span(span.start, max(span.end, span.start + 1)) for span in spans)
        for definition in reading.writes:
            if places.touch(definition[0].spot.span):
                if definition not in self._objections:
                    self._objections[definition] = None  # a loop may lead back to it
                    self._objections[definition] = self._other_use(definition)
                if found := self._objections[definition]:
                    return found
        return None

    def _other_use(self, definition: Definition) -> str | None:
        write, variable = definition
        uses = [use.span for use in variable.reached[write]]
        shared = len({reading for use in uses for reading in self._readers.get(use, ())}) > 1
        for use in uses:
            readers = self._readers.get(use, ())
            if not readers or any(
                other.writes[definition] > 1 or (shared and other.mixed) for other in readers
            ):
                return f"`{variable.name}` is also used on line {self.line(use)}, which would change too"
            for other in readers:
                if found := self.objection(other, [use]):
                    return found
        return None


class _Vetted(NamedTuple):
    place: Place
    command: Command
    reading: Reading
    ledger: Ledger

    @property
    def extent(self) -> Span:
        return self.place.extent

    @property
    def surroundings(self) -> str:
        return self.place.surroundings

    def locate(self, word: int, span: Span | None = None) -> Span:
        return self.place.locate(word, span)

    def write(self, changes: Sequence[Change]) -> list[Edit]:
        new_words = [
            word for change in changes if isinstance(change, Replace | Insert) for word in change.words
        ]
        if any(word.lstrip("-").startswith("passes") for word in new_words):
            self._refuse_hidden_flags()
        edits = sorted(self.place.write(changes), key=lambda edit: edit.span)
        if overlap(edits):
            raise Unwritable("two of its parts are written in the same place")
        if objection := self.ledger.objection(self.reading, [edit.span for edit in edits]):
            raise Unwritable(objection)
        return without_empty_literals(self.ledger.document.text, edits, self.reading.adjacent)

    def _refuse_hidden_flags(self) -> None:
        """opt takes no legacy flag beside `-passes`, so one that is left behind would break the command."""
        words = self.command.words
        for index, word in enumerate(words[1:], 1):
            if not re.fullmatch(f"-*{HOLE}+", word) or _TAKES_VALUE.fullmatch(words[index - 1]):
                continue
            span = self.locate(index)
            source = self.ledger.document.text[slice(*span)]
            flags = _FLAG_LITERAL.findall(source)
            if flags:
                hides = not all(map(OUTPUT_FLAG.fullmatch, flags))
            else:
                is_run = any(holds(run, span) or holds(span, run) for run in self.reading.runs)
                suspect = is_run or word[0] == "-" or _NAMES_FLAGS.search(source) is not None
                hides = suspect and not _NAMES_FILES.search(source)
            if hides:
                raise Unwritable(
                    f"line {self.ledger.line(span)} may add more pass flags, which must move with these"
                )
