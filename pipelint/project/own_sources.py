"""The files in which a project may define passes, which are read only when a name is unknown."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from pipelint.llvm.catalog.library import Library
from pipelint.llvm.catalog.plugins import Loadable, Offer, Plugins
from pipelint.model import PipelintError, Registration
from pipelint.project import files, progress
from pipelint.project.walk import listing
from pipelint.project.workspace import Workspace

if TYPE_CHECKING:
    from pipelint.languages.compiled.registrations import Source

_IN_MLIR = os.path.join("include", "mlir", "Pass", "PassBase.td")

Matters = Callable[[bytes], bool]


class OwnSources:
    """Excluded files count too: a vendored plugin that is not to be checked still has passes."""

    def __init__(self, root: str) -> None:
        self._root = root

    def __reduce__(self) -> tuple[type[OwnSources], tuple[str]]:
        """A worker gets it without what it has read, since matches do not pickle."""
        return OwnSources, (self._root,)

    @cached_property
    def _paths(self) -> list[str]:
        return listing(self._root).paths

    @cached_property
    def _paths_outside_mlir(self) -> list[str]:
        return listing(self._root, self._is_own).paths

    def _is_own(self, folder: str) -> bool:
        """A copy of MLIR is the release that the project is leaving, and has the very passes that go.

        Only in a fork, where it stands at the top, is it the project.
        """
        if folder == os.path.join(self._root, "mlir"):
            return True
        return not any(os.path.isfile(os.path.join(folder, inner, _IN_MLIR)) for inner in ("", "mlir"))

    @progress.doing(progress.OWN_PASSES)
    def texts(self, endings: tuple[str, ...], matters: Matters) -> dict[str, str]:
        return dict(_read(self._paths_outside_mlir, endings, matters))

    @cached_property
    def _registering(self) -> dict[str, Source]:
        from pipelint.languages.compiled.registrations import SUFFIXES, Source, may_register

        return {path: Source(text) for path, text in _read(self._paths, SUFFIXES, may_register)}

    @progress.doing(progress.OWN_PASSES)
    def registered_passes(self) -> frozenset[str]:
        return frozenset(name for source in self._registering.values() for name in source.passes())

    @progress.doing(progress.OWN_PASSES)
    def legacy_passes(self) -> tuple[dict[str, Registration], dict[str, str]]:
        """Those that only the legacy manager knows, and the new manager's name for each that has one."""
        from pipelint.languages.compiled import registrations, unported

        unread = (path for path in self._paths if path not in self._registering)
        others = _read(unread, unported.SUFFIXES, unported.may_matter)
        found = self._registering | {path: registrations.Source(text) for path, text in others}
        sources = {os.path.relpath(path, self._root): source for path, source in found.items()}
        return unported.passes(sources), unported.counterparts(sources.values())


class Deferred(Plugins):
    """The plugins of a project. Most runs never ask, and are spared the imports."""

    def __init__(self, root: str, library: Library) -> None:
        self._root, self._library = root, library

    def __getstate__(self) -> dict[str, object]:
        """A worker gets it without what it has read, since syntax trees do not pickle."""
        return {"_root": self._root, "_library": self._library}

    @cached_property
    def _read(self) -> Plugins:
        from pipelint.project.plugins import OwnPlugins

        return OwnPlugins(Workspace(self._root), self._library)

    def offers(self, name: str) -> Sequence[Offer]:
        return self._read.offers(name) if self._library.is_own(name) else ()

    def loadable(self, name: str) -> Loadable | None:
        return self._read.loadable(name)

    def hooking(self) -> Loadable | None:
        return self._read.hooking()

    def is_option(self, name: str) -> bool:
        return self._read.is_option(name)


def _read(paths: Iterable[str], endings: tuple[str, ...], matters: Matters) -> Iterator[tuple[str, str]]:
    for path in paths:
        if path.endswith(endings):
            with suppress(PipelintError):
                if text := files.read(path, matters):
                    yield path, text
