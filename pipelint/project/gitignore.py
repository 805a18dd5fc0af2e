"""Which files git would ignore."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from pipelint.project.patterns import Patterns


class Ignores(NamedTuple):
    """The lists of patterns that hold in one folder, the one that wins first."""

    lists: tuple[Patterns, ...] = ()

    def hide(self, path: str, is_folder: bool) -> bool:
        for patterns in self.lists:
            verdict = patterns.verdict(path, is_folder)
            if verdict is not None:
                return verdict
        return False

    def inside(self, folder: str) -> Ignores:
        """Those that hold one folder further down. A repository of its own starts afresh."""
        files, outer = [os.path.join(folder, ".gitignore")], self.lists
        if is_repository(folder):
            files, outer = files + _exclude_files(folder), ()
        found = (Patterns(folder, _lines(file)) for file in files)
        return Ignores((*(patterns for patterns in found if patterns.lines), *outer))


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
        if ignores.hide(chain[depth - 1], is_folder=True):
            ignores = Ignores()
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
    return os.fsdecode(done.stdout).strip()
