"""A migration while it is being put together."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pipelint.dialect.flags import Flag, Value
from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.resolve.nodes import Node, elements
from pipelint.llvm.resolve.resolver import resolve
from pipelint.llvm.resolve.shorten import Optional, shorten
from pipelint.model import (
    Change,
    Edit,
    Insert,
    Join,
    Level,
    MergeStderr,
    Problem,
    Replace,
    Rewrite,
    Span,
    Splice,
)
from pipelint.pipeline.printer import anchored, show
from pipelint.pipeline.tree import Element


class Stuck(Exception):
    """The command cannot be migrated. Where `check` already says why, there is no message."""

    def __init__(self, word: int = 0, message: str = "", help: str = "") -> None:
        super().__init__(message)
        self.problems = (
            (Problem("not-rewritten", "error", word, None, message, help=help),) if message else ()
        )


def _outline(nodes: Sequence[Node]) -> str:
    return show(elements(nodes)).replace("loop-mssa(", "loop(")


class Draft:
    def __init__(self, reading: Reading, source: Catalog | None) -> None:
        self.reading = reading  # by the target
        self.source = source
        self.target = reading.catalog
        self.merge_stderr = False
        self.loads_anew = False  # its `-load`s have been looked at for the new manager
        self._replaced: dict[int, Replace] = {}
        self._splices: list[Splice | Insert | Join] = []
        self.risks: dict[str, None] = {}  # a set that keeps its order
        self.remarks: list[Problem] = []
        self.parameters: dict[str, list[str]] = {}  # what options have turned into, by pass
        self.parameters_used: set[str] = set()

    def rewrite(self) -> Rewrite | None:
        splices = [splice for splice in self._splices if splice.word not in self._replaced]
        placed: list[Replace | Splice | Insert | Join] = [*self._replaced.values(), *splices]
        changes: list[Change] = [
            *sorted(placed, key=lambda change: change.word),
            *[MergeStderr()] * self.merge_stderr,
        ]
        return Rewrite(tuple(changes), "; ".join(self.risks)) if changes else None

    def written(self, nodes: Sequence[Node], level: Level | None, optional: Optional) -> list[Element]:
        """The shortest text, unless the source reads that otherwise: a second run would then change it."""
        short = shorten(nodes, self.target, level, optional)
        if self.source and self.source is not self.target:
            read = resolve(show(short), self.source, level)
            if not read.refused and _outline(read.nodes) != _outline(nodes):
                return elements(nodes)
        return short

    def risk(self, reason: str) -> None:
        if reason:
            self.risks[reason] = None

    def remark(self, word: int, message: str, help: str) -> None:
        self.remarks.append(Problem("changed-behaviour", "warning", word, None, message, help=help))

    def delete(self, flag: Flag) -> None:
        """In the place of any change made to it so far."""
        for word in flag.words:
            self.replace(word)

    def deletes(self, flag: Flag) -> bool:
        return flag.word in self._replaced

    def replace(self, word: int, *words: str) -> None:
        self._replaced[word] = Replace(word, words)

    def change(self, change: Splice | Insert | Join) -> None:
        self._splices.append(change)

    def rename(self, flag: Flag, name: str) -> None:
        self._splices.append(Splice(flag.word, Span(flag.dashes, flag.dashes + len(flag.name)), name))

    def rename_items(self, value: Value, renamed: Callable[[str], str | None]) -> None:
        """In a value that is a list with commas."""
        changes, start = [], 0
        for name in value.text.split(","):
            if new := renamed(name):
                changes.append(Edit(Span(start, start + len(name)), new))
            start += len(name) + 1
        self.edit(value, changes)

    def edit(self, value: Value, edits: list[Edit]) -> None:
        """Edits of a flag's value."""
        placed = anchored(value.text, edits)
        if placed is None:
            message = "the change would fall in a part of the pipeline that is not written out here"
            raise Stuck(value.word, message, "migrate it by hand")
        self._splices += [
            Splice(value.word, Span(value.start + start, value.start + end), text)
            for (start, end), text in placed
        ]
