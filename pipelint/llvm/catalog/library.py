"""The catalogs of a run: those that ship, those that the settings name, and the project's own passes."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, cached_property

from pipelint.dialect import storage
from pipelint.llvm.catalog.plugins import Plugins
from pipelint.llvm.catalog.release import Catalog
from pipelint.model import PipelintError, Registration, Release

RELEASES = (Release(3, 8), Release(3, 9), *map(Release, range(4, 24)))
NEWEST = RELEASES[-1]
DEFAULT = Release(22)
"""For a project that names no release: the newest whose `opt`, `mlir-opt` and headers were all probed."""


def between(first: Release, last: Release) -> tuple[Release, ...]:
    return tuple(sorted({first, last, *(release for release in RELEASES if first < release < last)}))


@cache
def shipped(release: Release) -> Catalog:
    if release < RELEASES[0]:
        return shipped(RELEASES[0])
    return Catalog(storage.shipped(f"llvm-{min(release, NEWEST)}"), release)


def _built(document: storage.Document, file: str | os.PathLike[str]) -> Catalog:
    try:
        catalog = Catalog(document, Release.parse(document["release"]))
        catalog.validate()
    except (KeyError, TypeError, AttributeError, ValueError, PipelintError) as error:
        raise PipelintError(
            f"the catalog {file} is damaged ({error}): run `pipelint catalog build` again"
        ) from None
    return catalog


def no_sources(endings: tuple[str, ...], matters: Callable[[bytes], bool]) -> dict[str, str]:
    return {}


_Legacy = tuple[Mapping[str, Registration], Mapping[str, str]]  # the unported passes, and the new names


def _no_legacy() -> _Legacy:
    return {}, {}


class Library:
    """One a run, hashed by identity."""

    def __init__(
        self,
        files: Sequence[str | os.PathLike[str]] = (),
        declared: Iterable[str] = (),
        learn: Callable[[], frozenset[str]] = frozenset,
    ) -> None:
        self.documents = tuple(storage.read(file) for file in files)
        built = [_built(d, file) for d, file in zip(self.documents, files, strict=True) if d["tool"] == "opt"]
        self._built = {catalog.release: catalog for catalog in built}
        self._declared = frozenset(declared)
        self._learn = learn
        self.sources = no_sources  # gives the texts of some of the project's files, by their paths
        self.find_legacy: Callable[[], _Legacy] = _no_legacy
        self.renames: Mapping[str, str] = {}  # of the settings
        self.plugins = Plugins()
        self.counts_on_ports = False

    @cached_property
    def after_ports(self) -> Library:
        """The same, with each pass that pipelint can port taken for ported."""
        other = copy.copy(self)
        other.counts_on_ports = True
        return other

    @property
    def default_release(self) -> Release:
        """For a project that names no release: that of the catalog it built, or else `DEFAULT`."""
        return max((Release.parse(document["release"]) for document in self.documents), default=DEFAULT)

    def catalog(self, release: Release) -> Catalog:
        return self._built.get(release) or shipped(release)

    def stand_in(self, release: Release) -> str:
        """What to tell the user of a release that has no catalog. Empty for one that has."""
        if release in RELEASES or release in self._built:
            return ""
        return f"LLVM {release} has no catalog, so that of {min(max(release, RELEASES[0]), NEWEST)} stands in"

    @cached_property
    def own(self) -> frozenset[str]:
        """The project's own passes. Learning them reads its source, so it waits for an unknown name."""
        return self._declared | self._learn()

    @cached_property
    def _legacy(self) -> _Legacy:
        return self.find_legacy()

    def _is_learnt(self, name: str) -> bool:
        """Whether only the project's source speaks of the pass, and no catalog or setting."""
        return not self._built and name not in self._declared and name in self.own

    def unported(self, name: str) -> Registration | None:
        """Where the project registers this pass, if the legacy manager alone can know it."""
        return self._legacy[0].get(name) if self._is_learnt(name) else None

    def ported_name(self, name: str) -> str:
        """What the new manager calls a pass of the project's that the legacy one has under this name."""
        return self.renames.get(name) or (name in self.own and self._legacy[1].get(name)) or name

    def seems_unported(self, name: str) -> bool:
        """Whether only the legacy manager is seen to get this pass. A callback may yet give it to the new."""
        return self._is_learnt(name) and self._legacy[1].get(name) == ""

    def is_declared(self, name: str) -> bool:
        return name in self._declared

    def is_own(self, name: str) -> bool:
        return name in self._declared or name in self.own
