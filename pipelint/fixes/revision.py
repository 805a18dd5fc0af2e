"""What comes of migrating, formatting or fixing some texts."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from pipelint.model import Command, Edit, Finding

Verifier = Callable[[Command, Command, str], str | None]
"""Given a command before and after, and the path of its file: why to keep the fix back, or None."""


class Verdict(Enum):
    PASSES = "passes"
    STALE = "stale"  # the rewrite is right, and the CHECK lines do not match what the target prints
    FAILED_BEFORE = "failed-before"
    UNTRIED = "untried"


class Tried(NamedTuple):
    """What came of running a lit test."""

    path: str
    verdict: Verdict
    reason: str
    line: int = 0
    regenerating: str = ""  # the opt with which update_test_checks.py can write its CHECK lines again


class Revision(NamedTuple):
    """The edits to the files, in order, with what there is to say. The counts are of commands."""

    edits: tuple[Edit, ...] = ()
    findings: tuple[Finding, ...] = ()
    fixed: int = 0
    unsafe: int = 0
    left: int = 0
    linked: tuple[frozenset[int], ...] = ()  # the numbers of files that are written together or not at all
    risky: int = 0  # those of the fixed that needed --unsafe
    tests: tuple[Tried, ...] = ()
