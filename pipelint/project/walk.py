"""Walking a folder as git users expect."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from pipelint.project import gitignore

_SKIPPED = frozenset({".git", ".hg", ".svn", "node_modules", "__pycache__"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


def walk(
    top: str,
    wanted: Callable[[str], bool] = lambda folder: True,
    trouble: Callable[[str, str], object] = lambda folder, reason: None,
) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
    """Each folder under an absolute path, with all in it that is no folder, sorted. No link is followed."""
    stack = [(top, gitignore.around(top))]
    while stack:
        folder, ignores = stack.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            trouble(folder, f"cannot be listed: {error.strerror}")
            continue
        names = {entry.name for entry in entries}
        if folder != top and not names.isdisjoint(_ENVIRONMENT_MARKS):
            continue
        if ".git" in names or ".gitignore" in names:
            ignores = ignores.inside(folder)
        files, folders = [], []
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            if entry.name in _SKIPPED:
                continue
            ignored = ignores.match(entry.path, is_folder)
            if ignored and not ignores.tracks(entry.path):
                continue
            if not is_folder:
                files.append(entry)
            elif wanted(entry.path):
                folders.append((entry.path, ignores._replace(everything=True) if ignored else ignores))
        yield folder, files
        stack += reversed(folders)


MOST_LISTED = 50_000


class Listing(NamedTuple):
    paths: list[str]
    is_whole: bool


def listing(root: str, wanted: Callable[[str], bool] = lambda folder: True) -> Listing:
    """The files of a project, for a search of it. The home folder and `/` are no project."""
    if not root or root in (os.path.expanduser("~"), os.path.dirname(root)):
        return Listing([], not root)
    paths: list[str] = []
    for count, (_, entries) in enumerate(walk(root, wanted)):
        paths += [entry.path for entry in entries if entry.is_file(follow_symlinks=False)]
        if len(paths) + count > MOST_LISTED:
            return Listing(paths, False)
    return Listing(paths, True)
