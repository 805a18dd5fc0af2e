"""A fix as edits of the files, before it is known whether it can be made."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from itertools import groupby
from typing import NamedTuple, TypeVar

from pipelint.model import FILE_SPACE, Edit, Site, Span
from pipelint.text.views import Document

Member = TypeVar("Member", bound=Hashable)
Part = TypeVar("Part", bound=Hashable)

Key = int | Span
"""The index of a site among those of its source, or the place of a sequence of pass API calls."""


class Draft(NamedTuple):
    """With a site, `words` are those that it is to have. Without one, it is a port of pass API calls."""

    site: Site | None
    words: tuple[str, ...]
    edits: tuple[Edit, ...]
    risk: str = ""

    @property
    def subject(self) -> Hashable:
        """A command has a site for each value of its words, and is fixed and counted once."""
        return subject(self.site) if self.site else self.edits

    @property
    def files(self) -> frozenset[int]:
        return frozenset(edit.span.start // FILE_SPACE for edit in self.edits)


Drafts = Mapping[Key, Draft]


def subject(site: Site) -> Hashable:
    return site.place.extent if site.route else id(site)


def reaches_out(site: Site, edits: Iterable[Edit]) -> bool:
    """Whether any of the edits lies outside the command's own text."""
    start, end = site.route[-1] if site.route else site.place.extent
    return any(edit.span.start < start or edit.span.end > end for edit in edits)


def by_file(edits: Iterable[Edit]) -> Iterable[tuple[int, list[Edit]]]:
    """Edits in order, as where each file starts and those of its own text."""
    for number, group in groupby(edits, lambda edit: edit.span.start // FILE_SPACE):
        yield number * FILE_SPACE, Document("", -number * FILE_SPACE).write(list(group))


def merged(edits: Iterable[Edit]) -> tuple[Edit, ...]:
    """In order. One that several commands ask for is made once."""
    return tuple(sorted(dict.fromkeys(edits), key=lambda edit: edit.span))


def connected(parts: Mapping[Member, Iterable[Part]]) -> list[list[Member]]:
    """The groups of members that share a part, directly or through other members."""
    having: dict[Part, list[Member]] = {}
    for member, own in parts.items():
        for part in own:
            having.setdefault(part, []).append(member)
    groups, seen = [], set[Member]()
    for first in (member for member in parts if member not in seen):
        groups.append(group := [first])
        seen.add(first)
        for member in group:
            new = dict.fromkeys(m for part in parts[member] for m in having.pop(part, ()) if m not in seen)
            seen.update(new)
            group += new
    return groups
