"""Walking a folder as git users expect."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pipelint.index.tree import is_environment, is_too_wide, own_names
from pipelint.project import files, gitignore

Ignored = frozenset[str] | None
"""The paths that git ignores in and below a folder. None where no repository or `.gitignore` was met yet."""


class _Contents(NamedTuple):
    files: list[os.DirEntry[str]]
    folders: list[tuple[str, Ignored]]


_remembered: dict[tuple[str, str], _Contents | None] | None = None  # by the top of the walk and the folder


@contextmanager
def remembering() -> Iterator[None]:
    """List each folder once. A run walks a project to find its files, its callers and its own passes."""
    global _remembered
    _remembered = {}
    try:
        yield
    finally:
        _remembered = None


def walk(
    top: str,
    wanted: Callable[[str], bool] = lambda folder: True,
    trouble: Callable[[str, str], object] = lambda folder, reason: None,
) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
    """Each folder under an absolute path, with all in it that is no folder, sorted. No link is followed."""
    known = {} if _remembered is None else _remembered
    stack: list[tuple[str, Ignored]] = [(top, None)]
    while stack:
        folder, ignored = stack.pop()
        if (top, folder) not in known:
            try:
                known[top, folder] = _contents(folder, ignored, folder == top)
            except OSError as error:
                trouble(folder, f"cannot be listed: {error.strerror}")
                continue
        if contents := known[top, folder]:
            folders = [inner for inner in contents.folders if wanted(inner[0])]
            yield folder, contents.files
            stack += reversed(folders)


def _contents(folder: str, ignored: Ignored, is_top: bool) -> _Contents | None:
    """None for a virtual environment below the top of a walk."""
    with os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing}
    if not is_top and is_environment(entries):
        return None
    is_inside = is_top and any(map(gitignore.is_repository, gitignore.upwards(folder)))
    if is_inside or ".git" in entries or (ignored is None and ".gitignore" in entries):
        ignored = gitignore.ignored(folder)
    contents = _Contents([], [])
    for entry in (entries[name] for name in own_names(entries)):
        if ignored and entry.path in ignored:
            continue
        if entry.is_dir(follow_symlinks=False):
            contents.folders.append((entry.path, ignored))
        else:
            contents.files.append(entry)
    return contents


MOST_LISTED = 50_000


class Listing(NamedTuple):
    paths: list[str]
    is_whole: bool


def listing(root: str, wanted: Callable[[str], bool] = lambda folder: True) -> Listing:
    """The files of a project, for a search of it. The home folder and `/` are no project."""
    if not root or is_too_wide(root):
        return Listing([], not root)
    paths = [path for path in files.stand_ins if files.is_within(path, root) and not os.path.lexists(path)]
    for count, (_, entries) in enumerate(walk(root, wanted)):
        paths += [entry.path for entry in entries if entry.is_file(follow_symlinks=False)]
        if len(paths) + count > MOST_LISTED:
            return Listing(paths, False)
    return Listing(paths, True)
