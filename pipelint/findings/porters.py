"""What writes new code for a source, beside the fixes of its commands."""

from __future__ import annotations

from collections.abc import Collection
from typing import Protocol

from pipelint.fixes.drafts import Draft, Key
from pipelint.fixes.plan import Plan
from pipelint.fixes.revision import Revision, Verifier
from pipelint.model import Release, Span
from pipelint.project.source import Source


class Porter(Protocol):
    drafts: dict[Key, Draft]

    def objection(self, verify: Verifier, key: Key) -> str | None:
        """What the binaries have against one of its drafts."""

    def revision(self, plan: Plan) -> Revision:
        """Its edits, and what is to be said, once the planner has decided."""


def porters(source: Source, origin: Release | None, only: Collection[Span] | None = None) -> list[Porter]:
    """With `only`, they mend the findings of `check` that are at these places."""
    found: list[Porter] = []
    if source.sequences:
        from pipelint.findings import porting

        found.append(porting.Ports(source, origin, only))
    if source.plugins:
        from pipelint.findings import plugins

        found.append(plugins.Ports(source, only))
    if source.misnaming:
        from pipelint.findings import declared

        found.append(declared.Renames(source, only))
    return found
