"""What comes of migrating, formatting or fixing some texts."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from typing import NamedTuple

from pipelint.fixes.drafts import Draft, merged
from pipelint.model import Command, Edit, Finding

Verifier = Callable[[Command, Command, str], str | None]
"""Given a command before and after, and the path of its file: why to keep the fix back, or None."""


class Verdict(Enum):
    PASSES = "passes"
    STALE = "stale"  # the rewrite is right, and the CHECK lines do not match what the target prints
    FAILS = "fails"  # with no old build of its plugin, whether it passed before is not known
    FAILED_BEFORE = "failed-before"
    UNTRIED = "untried"


class Tried(NamedTuple):
    """What came of running a lit test."""

    path: str
    verdict: Verdict
    reason: str
    line: int = 0
    regenerating: str = ""  # the opt with which update_test_checks.py can write its CHECK lines again


class Made(NamedTuple):
    """One fix. Its files, by their numbers, are written together or not at all."""

    files: frozenset[int]
    is_risky: bool = False


class Revision(NamedTuple):
    """The edits to the files, in order, with what there is to say. The counts are of commands."""

    edits: tuple[Edit, ...] = ()
    findings: tuple[Finding, ...] = ()
    made: tuple[Made, ...] = ()
    unsafe: int = 0
    left: int = 0
    tests: tuple[Tried, ...] = ()

    @property
    def fixed(self) -> int:
        return len(self.made)

    def beside(self, other: Revision) -> Revision:
        """With one that edits other text."""
        findings = sorted([*self.findings, *other.findings], key=lambda finding: finding.span.start)
        counts = self.made + other.made, self.unsafe + other.unsafe, self.left + other.left
        return Revision(merged([*self.edits, *other.edits]), tuple(findings), *counts)


def made(drafts: Iterable[Draft]) -> tuple[Made, ...]:
    """One for each command, however many values it has."""
    found: dict[Hashable, Made] = {}
    for draft in drafts:
        files = found[draft.subject].files if draft.subject in found else frozenset()
        found[draft.subject] = Made(files | draft.files, bool(draft.risk))
    return tuple(found.values())
