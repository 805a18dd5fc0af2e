"""The projects of the open files, kept in step with the disk."""

from __future__ import annotations

import copy
import os
from collections.abc import Collection, Iterable

from pipelint.index.tree import is_too_wide
from pipelint.languages import language_of
from pipelint.llvm.catalog.library import Library, no_sources
from pipelint.project import files
from pipelint.project.gitignore import upwards
from pipelint.project.projects import Project, Projects
from pipelint.project.settings import FILES, Settings, read_table
from pipelint.project.walk import listing

Stamp = tuple[int, int, int] | None


class Configuration:
    """Not every editor watches files for its server, so this looks at them itself."""

    def __init__(self) -> None:
        self._projects = Projects()
        self._stamps: dict[str, Stamp] = {}
        self._settings: set[str] = set()  # which count as they are on disk, even where they are open
        self._trees: dict[str, dict[str, Stamp]] = {}
        self._unlearnt: dict[Library, Library] = {}

    def project(self, path: str, opened: str | None) -> Project | None:
        """None for a file that the settings leave out. Raises `PipelintError` where they are at fault.

        Where nothing marks a root, it is the folder that is `opened` in the editor.
        """
        folder = os.path.dirname(path)
        self._watch_settings(folder)
        if not opened or is_too_wide(opened):
            opened = folder
        project = self._projects.of_folder(folder, opened if files.is_within(folder, opened) else folder)
        self._watch_on_disk([project.settings.baseline.path] if project.settings.baseline else [])
        return None if project.leaves_out(path) else project

    def without_search(self, settings: Settings) -> Settings:
        """They know the passes that the project registers only if those have been learnt already."""
        library = settings.library
        if "own" in vars(library):
            return settings
        if library not in self._unlearnt:
            self._unlearnt[library] = copy.copy(library)
            self._unlearnt[library].own = frozenset()
            self._unlearnt[library].sources = no_sources
        return settings._replace(library=self._unlearnt[library])

    def watch(self, paths: Iterable[str]) -> None:
        self._stamps |= {path: _stamp(path) for path in paths if path not in self._stamps}

    def _watch_on_disk(self, paths: Collection[str]) -> None:
        self._settings.update(paths)
        self.watch(paths)

    def is_stale(self, open_files: Collection[str]) -> bool:
        """Whether a file that was used has changed. Saving one changes nothing that was read of it."""
        changed = (path for path, stamp in self._stamps.copy().items() if _stamp(path) != stamp)
        return any(path in self._settings or path not in open_files for path in changed)

    def watch_tree(self, root: str) -> None:
        if root not in self._trees:
            self._trees[root] = _tree(root)

    def is_tree_stale(self, open_files: Collection[str]) -> bool:
        """Whether any other source has come, gone or changed, which may now lead to an open file."""
        for root, was in self._trees.copy().items():
            now = self._trees[root] = _tree(root)
            if any(path not in open_files for path, _ in was.items() ^ now.items()):
                return True
        return False

    def _watch_settings(self, folder: str) -> None:
        """Each place where settings could appear, up to those that hold, and the catalogs that they name."""
        for path in (os.path.join(parent, name) for parent in upwards(folder) for name in FILES):
            self._watch_on_disk([path])
            if os.path.isfile(path) and (table := read_table(path)) is not None:
                names = table.get("catalogs")
                if isinstance(names, list):
                    self._watch_on_disk([os.path.join(os.path.dirname(path), str(name)) for name in names])
                return


def _tree(root: str) -> dict[str, Stamp]:
    def is_source(path: str) -> bool:
        return bool(language_of(path)) or path.endswith(".td") or "." not in os.path.basename(path)

    return {path: _stamp(path) for path in listing(root).paths if is_source(path)}


def _stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
