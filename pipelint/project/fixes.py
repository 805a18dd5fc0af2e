"""Which of the fixes to one text can be made together.

A command's words may be spelt far from it, in a variable that other commands use too. So a fix is right
only if every command, its own and all the others, then has exactly the words that were meant for it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pipelint.model import Edit, PipelintError, Rewrite, Site, Span, apply_changes, apply_edits
from pipelint.project.source import Source, scan

_ROUNDS = 4  # each one scans the whole text again
SHARED = "the text to change is shared with another command, for which the change would be wrong"
MISREAD = "written here, the change would not give the words that are meant"


class Draft(NamedTuple):
    """A command's rewrite, as edits of the file."""

    site: Site
    words: tuple[str, ...]
    edits: tuple[Edit, ...]

    @classmethod
    def of(cls, text: str, site: Site, rewrite: Rewrite) -> Draft:
        """Raises `Unwritable`."""
        edits = sorted(site.place.write(rewrite.changes), key=lambda edit: edit.span)
        draft = cls(site, apply_changes(site.command.words, rewrite.changes), tuple(edits))
        if not draft.reaches_out and text.find("+=", *site.place.extent) < 0:
            return draft
        from pipelint.hosts import emptied

        return draft._replace(edits=tuple(emptied.dropped(text, edits)))

    @property
    def reaches_out(self) -> bool:
        start, end = self.site.place.extent
        return any(edit.span.start < start or edit.span.end > end for edit in self.edits)


def merged(drafts: Iterable[Draft]) -> tuple[Edit, ...]:
    """The edits of them all, in order. One that several commands ask for is made once."""
    edits = dict.fromkeys(edit for draft in drafts for edit in draft.edits)
    return tuple(sorted(edits, key=lambda edit: edit.span))


def refusals(source: Source, drafts: Mapping[int, Draft]) -> dict[int, str]:
    """The drafts to keep back, by the index of their site, each with the reason."""
    refused = dict.fromkeys(_overlapping(drafts), SHARED)
    for remaining in range(_ROUNDS, -1, -1):
        kept = {index: draft for index, draft in drafts.items() if index not in refused}
        # A second scan would double the cost of a tree of lit tests, whose RUN lines share no text.
        if all(draft.site.command.context.test and not draft.reaches_out for draft in kept.values()):
            break
        wrong = _misread(source, kept)
        if not wrong:
            break
        touching = _touching(kept, [source.sites[index] for index in wrong]) if remaining else set()
        for index in touching | (wrong & kept.keys()) if touching else kept:
            refused[index] = SHARED if kept[index].reaches_out or index not in wrong else MISREAD
    return refused


def _overlapping(drafts: Mapping[int, Draft]) -> set[int]:
    """Both sides of a clash lose, so that the outcome does not hang on their order, nor on a second run."""
    if len(drafts) < 2:
        return set()
    owners: dict[Edit, set[int]] = {}
    for index, draft in drafts.items():
        for edit in draft.edits:
            owners.setdefault(edit, set()).add(index)
    clashing: set[Edit] = set()
    furthest = None
    for edit in sorted(owners):
        overlaps = furthest and (edit.span.start < furthest.span.end or edit.span == furthest.span)
        if furthest and overlaps and owners[edit] != owners[furthest]:
            clashing |= {edit, furthest}
        if furthest is None or edit.span.end >= furthest.span.end:
            furthest = edit
    return {index for edit in clashing for index in owners[edit]}


def _misread(source: Source, drafts: Mapping[int, Draft]) -> set[int]:
    """The sites that would not have the words meant for them. All, where they can no longer be told apart."""
    everything = set(range(len(source.sites)))
    try:
        after = scan(source.path, apply_edits(source.text, merged(drafts.values())), source.settings).sites
    except PipelintError:
        return everything
    if len(after) != len(source.sites):
        return everything
    meant = [drafts[i].words if i in drafts else site.command.words for i, site in enumerate(source.sites)]
    return {index for index, site in enumerate(after) if site.command.words != meant[index]}


def _touching(drafts: Mapping[int, Draft], sites: Iterable[Site]) -> set[int]:
    """The drafts that edit any character of these commands, wherever it is spelt."""
    spelt = {
        site.place.locate(word, Span(at, at + 1)).start
        for site in sites
        for word, text in enumerate(site.command.words)
        for at in range(len(text))
    }
    return {
        index
        for index, draft in drafts.items()
        if any(not spelt.isdisjoint(range(edit.span.start - 1, edit.span.end + 1)) for edit in draft.edits)
    }
