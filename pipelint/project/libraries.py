"""Which library a project builds a source file into."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import takewhile

from pipelint.languages import builds
from pipelint.languages.cmake.targets import Kind, Target, targets
from pipelint.languages.linking import LISTFILE, stem
from pipelint.project import files
from pipelint.project.gitignore import upwards
from pipelint.project.workspace import Workspace

_KINDS = ("module", "shared", "linked")

Membership = tuple[str, str, Kind, bool]
"""The name, the folder and the kind of a library, and whether it surely has the file."""


class Builds:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @cached_property
    def targets(self) -> list[Target]:
        paths = self.workspace.named(LISTFILE) if self.workspace.root else ()
        return sorted(
            targets({path: self.workspace.text(path) or "" for path in paths}),
            key=lambda each: _KINDS.index(each.kind),
        )

    def library_of(self, path: str, sources: Collection[str]) -> Membership:
        """`sources` are all the files that register something."""
        return next(self._built_into(path), None) or self._guessed(path, sources)

    def _built_into(self, path: str) -> Iterator[Membership]:
        name = os.path.basename(path)
        for target in self.targets:
            likely = (
                each for each in target.sources if each.pattern.endswith(name) or "*" in each.pattern[-6:]
            )
            if depths := [
                each.depth for each in likely if fnmatchcase(path, each.pattern.replace("[", "[[]"))
            ]:
                yield target.name, target.folder, target.kind, min(depths) <= 0

    def _guessed(self, path: str, sources: Collection[str]) -> Membership:
        """With no CMake target, a line that names a file and one `.so` tells its library.

        A file is a library by itself if the tree names one after it. Otherwise the files below the nearest
        Makefile, or those of a folder, are taken for one.
        """
        folder, workspace = self._built_from(path), self.workspace
        near = (each for each in workspace.holding(".so") if files.is_within(path, os.path.dirname(each)))
        if (
            len(
                linked := {
                    name for each in near for name in builds.linked_into(path, workspace.index.text(each))
                }
            )
            == 1
        ):
            return linked.pop(), folder, "shared", True
        makefile = self.workspace.text(os.path.join(folder, "Makefile")) or ""
        names = builds.shared_objects(makefile)
        beside = [other for other in sources if self._built_from(other) == folder]
        if len(names) == 1 and "%" not in names:
            return names.pop(), folder, "shared", folder == os.path.dirname(path)
        if (
            not beside[1:]
            or "%" in names
            or all(self.workspace.holding(f"{stem(each)}.so") for each in beside)
        ):
            return stem(path), os.path.dirname(path), "shared", True
        return os.path.basename(folder), folder, "shared", False

    def _built_from(self, path: str) -> str:
        """A Makefile at the top of a project seldom builds a library by itself."""
        own, root = os.path.dirname(path), self.workspace.root
        folders = takewhile(lambda folder: folder != root, upwards(own)) if root else ()
        return next((each for each in folders if os.path.isfile(os.path.join(each, "Makefile"))), own)
