"""What an MLIR rule looks at: a command as one release reads it, and the migration that would mend it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from pipelint.catalog.library import Library
from pipelint.command.mlir import read
from pipelint.migrate.mlir import migrate
from pipelint.migrate.mlir.advice import Advice, advise
from pipelint.model import HOLE, Command, Release, Rewrite, Splice
from pipelint.resolve.mlir.tree import Fault, Kind
from pipelint.rules.rule import Report


class Subject:
    def __init__(self, command: Command, release: Release, library: Library) -> None:
        self.reading = read(command, release, library)
        self._library = library

    @cached_property
    def migration(self) -> Rewrite | None:
        return migrate(self.reading.command, None, self.reading.catalog.release, self._library).rewrite

    def fix(self, fault: Fault, advice: Advice) -> Rewrite | None:
        written = self.reading.command.words[fault.word][fault.span.start : fault.span.end]
        text = advice.guess or fault.repair
        if text is None:
            return None if fault.kind in ("syntax", "overridden-pipeline") else self.migration
        risk = "" if written.isspace() else "it is a guess at what was meant"
        return None if HOLE in text else Rewrite((Splice(fault.word, fault.span, text),), risk)


def faults_of(kind: Kind) -> Callable[[Subject], Iterator[Report]]:
    """The visitor that reports one kind of the resolver's faults."""

    def visit(subject: Subject) -> Iterator[Report]:
        for fault in subject.reading.faults:
            if fault.kind == kind:
                advice = advise(fault, subject.reading.catalog)
                yield Report(
                    fault.word,
                    fault.span,
                    fault.message,
                    advice.help,
                    advice.notes,
                    subject.fix(fault, advice),
                )

    return visit
