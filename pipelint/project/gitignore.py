"""Which files git would ignore."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pipelint.project.patterns import Patterns


class Index:
    """The files that a repository tracks. Git is asked only once a pattern has matched something."""

    def __init__(self, repository: str) -> None:
        self._repository = repository

    @cached_property
    def _paths(self) -> list[str]:
        # A repository's own config may name a monitor, which is a program that git would start.
        return sorted(_ask_git(self._repository, "-c", "core.fsmonitor=", "ls-files", "-z").split("\0"))

    def holds(self, path: str) -> bool:
        """Whether it tracks this file or submodule, or something in this folder."""
        name = path[len(os.path.join(self._repository, "")) :].replace(os.sep, "/")
        return self._first_from(name) == name or self._first_from(f"{name}/").startswith(f"{name}/")

    def _first_from(self, name: str) -> str:
        at = bisect_left(self._paths, name)
        return self._paths[at] if at < len(self._paths) else ""


class Ignores(NamedTuple):
    """The lists of patterns that hold in one folder, the one that wins first."""

    lists: tuple[Patterns, ...] = ()
    tracked: Index | None = None
    everything: bool = False  # the folder is ignored, and is entered only for the tracked files in it

    def tracks(self, path: str) -> bool:
        return self.tracked is not None and self.tracked.holds(path)

    def match(self, path: str, is_folder: bool) -> bool:
        """Whether git ignores the path, unless it is tracked."""
        if self.everything:
            return True
        for patterns in self.lists:
            verdict = patterns.verdict(path, is_folder)
            if verdict is not None:
                return verdict
        return False

    def inside(self, folder: str) -> Ignores:
        """Those that hold one folder further down. A repository of its own starts afresh."""
        files, outer = [os.path.join(folder, ".gitignore")], self
        if is_repository(folder):
            files, outer = files + _exclude_files(folder), Ignores(tracked=Index(folder))
        found = (Patterns(folder, _lines(file)) for file in files)
        return outer._replace(lists=(*(patterns for patterns in found if patterns.lines), *outer.lists))


def is_repository(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def upwards(folder: str) -> Iterator[str]:
    """An absolute folder, then each of those around it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def around(folder: str) -> Ignores:
    """What the folders above this one say. Whoever names an ignored folder wants it read, so then nothing."""
    chain = list(upwards(folder))
    top = next((depth for depth, parent in enumerate(chain) if is_repository(parent)), 0)
    ignores = Ignores()
    for depth in range(top, 0, -1):
        ignores = ignores.inside(chain[depth])
        if ignores.match(chain[depth - 1], is_folder=True):
            ignores = Ignores(tracked=ignores.tracked)
    return ignores


def _lines(path: str) -> tuple[str, ...]:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ()
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
        return tuple(line for line in file.read().split("\n") if line.strip() and not line.startswith("#"))


def _exclude_files(repository: str) -> list[str]:
    """The repository's own list, then the user's. Only git knows where a worktree or a config puts them."""
    config = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    own = _ask_git(repository, "rev-parse", "--git-path", "info/exclude") or ".git/info/exclude"
    users = _ask_git(repository, "config", "--path", "core.excludesFile") or f"{config}/git/ignore"
    return [os.path.join(repository, own), os.path.join(repository, users)]


def _ask_git(repository: str, *words: str) -> str:
    import subprocess

    try:
        done = subprocess.run(
            ["git", "-C", repository, *words], stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError:
        return ""
    return os.fsdecode(done.stdout).rstrip("\r\n")
