"""A migration while it is being put together."""

from __future__ import annotations

from pipelint.catalog.release import Catalog
from pipelint.command.flags import Flag, Value
from pipelint.command.reading import Reading
from pipelint.model import Change, Edit, Problem, Replace, Span, Splice
from pipelint.syntax.printer import anchored


class Stuck(Exception):
    """The command cannot be migrated. Where `check` already says why, there is no message."""

    def __init__(self, word: int = 0, message: str = "", help: str = "") -> None:
        super().__init__(message)
        self.problems = (
            (Problem("not-rewritten", "error", word, None, message, help=help),) if message else ()
        )


class Draft:
    def __init__(self, reading: Reading, source: Catalog | None) -> None:
        self.reading = reading  # by the target
        self.source = source
        self.target = reading.catalog
        self.changes: list[Change] = []
        self.risks: list[str] = []
        self.remarks: list[Problem] = []
        self.parameters: dict[str, list[str]] = {}  # what options have turned into, by pass
        self.parameters_used: set[str] = set()

    def risk(self, reason: str) -> None:
        if reason and reason not in self.risks:
            self.risks.append(reason)

    def remark(self, word: int, message: str, help: str) -> None:
        self.remarks.append(Problem("changed-behaviour", "warning", word, None, message, help=help))

    def delete(self, flag: Flag) -> None:
        self.changes += [Replace(word, ()) for word in flag.words]

    def rename(self, flag: Flag, name: str) -> None:
        self.changes.append(Splice(flag.word, Span(flag.dashes, flag.dashes + len(flag.name)), name))

    def edit(self, value: Value, edits: list[Edit]) -> None:
        """Edits of a flag's value."""
        placed = anchored(value.text, edits)
        if placed is None:
            message = "the change would fall in a part of the pipeline that is not written out here"
            raise Stuck(value.word, message, "migrate it by hand")
        self.changes += [
            Splice(value.word, Span(value.start + start, value.start + end), text)
            for (start, end), text in placed
        ]
