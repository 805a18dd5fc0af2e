"""What an MLIR rule looks at: a command as one release reads it, and the migration that would mend it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from pipelint.dialect.rule import Report
from pipelint.llvm.catalog.library import Library
from pipelint.mlir.catalog import history
from pipelint.mlir.command import read
from pipelint.mlir.migrate import migrate
from pipelint.mlir.migrate.advice import Advice, advise
from pipelint.mlir.resolve.tree import Fault
from pipelint.model import HOLE, Command, Release, Rewrite, Splice

_MOST_FIXES = 100  # each fault carries the whole migration, so a report could grow with their square


class Subject:
    def __init__(self, command: Command, release: Release, library: Library) -> None:
        self.reading = read(command, release, library)
        self._library = library

    @cached_property
    def _migration(self) -> Rewrite | None:
        return migrate(self.reading.command, None, self.reading.catalog.release, self._library).rewrite

    def reports(self, rule: str) -> Iterator[Report]:
        for fault in self.reading.faults:
            if fault.rule == rule:
                advice = advise(fault, self.reading.catalog)
                yield Report(
                    fault.word, fault.span, fault.message, advice.help, advice.notes, self._fix(fault, advice)
                )

    def _fix(self, fault: Fault, advice: Advice) -> Rewrite | None:
        written = self.reading.command.words[fault.word][fault.span.start : fault.span.end]
        text = advice.guess or fault.repair
        if text is None:
            return self._migration if self._migration_mends(fault) else None
        risk = "" if written.isspace() or fault.kind == "unknown-tool" else "it is a guess at what was meant"
        return None if HOLE in text else Rewrite((Splice(fault.word, fault.span, text),), risk)

    def _migration_mends(self, fault: Fault) -> bool:
        if len(self.reading.faults) > _MOST_FIXES:
            return False
        if fault.kind == "unknown-anchor":
            return history.of_operation(fault.name, self.reading.catalog) is not None
        return fault.refuses or fault.kind == "ignored-pipeline"
