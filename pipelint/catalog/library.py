"""The catalogs of a run: those that ship, those that the settings name, and the project's own passes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from pipelint.catalog import storage
from pipelint.model import Release

RELEASES = tuple(
    sorted(
        Release.parse(name[len("llvm-") : -len(".json")])
        for name in os.listdir(storage.DATA)
        if name.startswith("llvm-")
    )
) or (Release(3, 8), Release(3, 9), *map(Release, range(4, 23)))
NEWEST = RELEASES[-1]


def between(first: Release, last: Release) -> tuple[Release, ...]:
    return tuple(sorted({first, last, *(release for release in RELEASES if first < release < last)}))


def stand_in(release: Release) -> str | None:
    """What to tell the user of a release that was not probed."""
    if release < RELEASES[0]:
        return f"LLVM {release} has no catalog of its own: using that of {RELEASES[0]}"
    if release > NEWEST:
        return f"LLVM {release} is newer than the newest catalog: using that of {NEWEST}, with the changes known since"
    return None


class Library:
    def __init__(
        self,
        files: Sequence[str | os.PathLike[str]] = (),
        declared: Iterable[str] = (),
        learn: Callable[[], frozenset[str]] = frozenset,
    ) -> None:
        self.documents = tuple(storage.read(file) for file in files)
        self._declared = frozenset(declared)
        self._learn = learn

    @cached_property
    def own(self) -> frozenset[str]:
        """The project's own passes. Learning them reads its source, so it waits for an unknown name."""
        return self._declared | self._learn()

    def is_own(self, name: str) -> bool:
        return name in self._declared or name in self.own
