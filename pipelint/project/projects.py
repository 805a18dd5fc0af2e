"""The project that a folder belongs to: its settings, and the passes that its source registers."""

from __future__ import annotations

import os
from functools import cache
from typing import NamedTuple

from pipelint.index.tree import is_too_wide
from pipelint.llvm.catalog.library import Library
from pipelint.model import PipelintError
from pipelint.project import baseline, files, gitignore
from pipelint.project.baseline import Baseline
from pipelint.project.own_sources import Deferred, OwnSources
from pipelint.project.patterns import Patterns
from pipelint.project.settings import FILES, Overrides, Settings, from_table, read_table


class Project(NamedTuple):
    root: str
    settings: Settings

    def leaves_out(self, path: str, is_folder: bool = False) -> bool:
        """Whether `exclude` and `include` keep an absolute path from being read."""
        settings = self.settings
        if settings.exclude and Patterns(settings.folder, settings.exclude).cover(path, is_folder):
            return True
        if settings.also_exclude and settings.also_exclude.cover(path, is_folder):
            return True
        if is_folder or not settings.include:
            return False
        return not Patterns(settings.folder, settings.include).cover(path, is_folder)


class Projects:
    """Remembers what it has read, so a caller that outlives a change to the settings makes a new one."""

    def __init__(self, overrides: Overrides | None = None) -> None:
        self._overrides = overrides or Overrides()
        self._files: dict[str, tuple[str, dict[str, object]] | None] = {}
        self._is_repository = cache(gitignore.is_repository)
        self.of_folder = cache(self._of_folder)
        self._projects: dict[tuple[str, str], Project] = {}
        self._named: tuple[str, dict[str, object]] | None = None
        if path := self._overrides.config:
            if (table := read_table(path)) is None:
                raise PipelintError(f"{path} has no `[tool.pipelint]`")
            self._named = os.path.abspath(path), table

    def of_file(self, path: str) -> Project:
        """Where nothing marks a root, `test/a.ll` belongs to a project in the current folder."""
        folder = os.path.dirname(os.path.abspath(path))
        here = os.getcwd()
        below = not os.path.isabs(path) and files.is_within(folder, here)
        return self.of_folder(folder, here if below and not is_too_wide(here) else folder)

    def of_pipeline(self) -> Project:
        """That of the current folder. With no root marked, there is no source to learn passes from."""
        return self.of_folder(os.getcwd(), "")

    def _of_folder(self, folder: str, unmarked_root: str) -> Project:
        """The nearest settings file holds. The root is its folder, or a repository's if that is nearer."""
        root, found = None, None
        for parent in gitignore.upwards(folder):
            found = None if self._named else self._file_in(parent)
            if root is None and (found or self._is_repository(parent)):
                root = parent
            if found:
                break
        root, found = root or unmarked_root, self._named or found
        key = (root, found[0] if found else "")
        if key not in self._projects:
            sources = OwnSources(root)
            learn = sources.registered_passes
            settings = from_table(found[1], found[0], learn) if found else Settings(Library(learn=learn))
            settings.library.sources, settings.library.find_legacy = sources.texts, sources.legacy_passes
            if root:
                settings.library.plugins = Deferred(root, settings.library)
                settings = settings._replace(
                    baseline=self._baseline(root), tree=self._tree(root, unmarked_root)
                )
            self._projects[key] = Project(root, self._overrides.over(settings))
        return self._projects[key]

    def _tree(self, root: str, given: str) -> str:
        """The outermost project around a root. With no repository, the current and the given folder count."""
        around = [folder for folder in gitignore.upwards(root) if not is_too_wide(folder)]
        marked = list(filter(self._is_repository, around))
        marked = marked or [folder for folder in around if folder in (given, os.getcwd())]
        marked += [folder for folder in around if os.path.isfile(os.path.join(folder, FILES[0]))]
        return min([root, *marked], key=len)

    def _baseline(self, root: str) -> Baseline:
        """The nearest in the repository, or else one that is yet to be written at the root."""
        for folder in gitignore.upwards(root):
            if os.path.lexists(os.path.join(folder, baseline.FILE)):
                return Baseline(folder)
            if self._is_repository(folder):
                break
        return Baseline(root)

    def _file_in(self, folder: str) -> tuple[str, dict[str, object]] | None:
        if folder not in self._files:
            paths = filter(os.path.isfile, (os.path.join(folder, name) for name in FILES))
            tables = ((path, table) for path in paths if (table := read_table(path)) is not None)
            self._files[folder] = next(tables, None)
        return self._files[folder]
