"""Which files git ignores. Git is asked, since only it knows all of its lists and what it tracks."""

from __future__ import annotations

import os
from collections.abc import Iterator


def is_repository(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def upwards(folder: str) -> Iterator[str]:
    """An absolute folder, then each of those around it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def ignored(folder: str) -> frozenset[str]:
    """The paths under a folder, but for those in other repositories. An ignored folder has none."""
    # A repository's own config may name a monitor, which is a program that git would start.
    words = "-c core.fsmonitor= ls-files -z --others --ignored --exclude-standard --directory".split()  # noqa: SIM905
    listed = _ask_git(folder, *words)
    if listed is None:
        from tempfile import TemporaryDirectory

        # A `.gitignore` holds in an unpacked archive too, and in a repository that git does not trust.
        with TemporaryDirectory() as empty:
            _ask_git(empty, "init", "--bare")
            listed = _ask_git(folder, f"--git-dir={empty}", "--work-tree=.", *words) or ""
    names = [name.removesuffix("/") for name in listed.split("\0") if name]
    return frozenset(() if "." in names else (os.path.normpath(os.path.join(folder, name)) for name in names))


def _ask_git(folder: str, *words: str) -> str | None:
    import subprocess

    # In a hook, git's variables name the repository of the commit, which need not be this folder's.
    unset = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    try:
        done = subprocess.run(
            ["git", "-C", folder, *words], stdin=subprocess.DEVNULL, capture_output=True, env=environment
        )
    except OSError:
        return ""
    return None if done.returncode else os.fsdecode(done.stdout)
