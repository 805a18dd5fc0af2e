"""From the paths on a command line to the files that a run reads."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelint.model import PipelintError
from pipelint.project.files import is_within
from pipelint.project.projects import Project, Projects
from pipelint.project.walk import walk


class Entry(NamedTuple):
    path: str  # as the user would write it
    absolute: str
    project: Project
    named: bool  # rather than met in a folder


class Discovery:
    def __init__(self, paths: Sequence[str], projects: Projects) -> None:
        self._projects = projects
        self.unlisted: list[tuple[str, str]] = []  # folders, each with the reason
        self.excluded: list[str] = []  # paths that were named
        for path in paths:
            if not os.path.lexists(path):
                raise PipelintError(f"{path}: no such file or folder")
        # A file that is reached twice would be reported twice, and written by two processes at once.
        unique: dict[str, Entry] = {}
        for path in paths:
            for identity, entry in self._under(path) if os.path.isdir(path) else self._file(path):
                unique.setdefault(identity, entry)
        self.entries = list(unique.values())

    def _admit(self, path: str, is_folder: bool) -> Project | None:
        """The project of a named path. The current folder's excludes hold for projects inside it too."""
        absolute, here = os.path.abspath(path), os.getcwd()
        outer = self._projects.of_folder(here, here) if is_within(absolute, here) else None
        if not (outer and outer.leaves_out(os.path.dirname(absolute), is_folder=True)):
            own = self._projects.of_folder(absolute, absolute) if is_folder else self._projects.of_file(path)
            if not own.leaves_out(absolute, is_folder):
                return own
        self.excluded.append(path)
        return None

    def _file(self, path: str) -> Iterator[tuple[str, Entry]]:
        if project := self._admit(path, is_folder=False):
            shown = path.removeprefix("./") or path
            yield os.path.realpath(path), Entry(shown, os.path.abspath(path), project, named=True)

    def _under(self, path: str) -> Iterator[tuple[str, Entry]]:
        if not self._admit(path, is_folder=True):
            return
        real = os.path.realpath(path)
        top = real if os.pardir in path.split(os.sep) else os.path.abspath(path)  # `link/..` is not `.`
        cut, base = len(os.path.join(top, "")), os.path.join(os.path.abspath(path), "")
        shown = os.path.join(path, "").removeprefix("./").lstrip("" if os.path.isabs(path) else "/")

        def wanted(folder: str) -> bool:
            return not self._projects.of_folder(os.path.dirname(folder), top).leaves_out(folder, True)

        def trouble(folder: str, reason: str) -> None:
            self.unlisted.append((shown + folder[cut:] or path, reason))

        for folder, entries in walk(top, wanted, trouble):
            project = self._projects.of_folder(folder, top)
            for entry in entries:
                # What a sound link leads to is either met under its own name, or no part of the tree.
                if not (entry.is_symlink() and os.path.exists(entry.path)) and not project.leaves_out(
                    entry.path
                ):
                    inner = entry.path[cut:]
                    yield real + os.sep + inner, Entry(shown + inner, base + inner, project, named=False)
