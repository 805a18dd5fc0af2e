"""The text files of a tree, searched for a word on demand.

Ignored files and nested repositories are a part of it, since they run as well as any other.
"""

from __future__ import annotations

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

MOST_FILES = 200_000
MOST_BYTES = 2**30
_MOST_KEPT = 48 * 2**20  # bytes that stay in memory from one search to the next
_HEAD = 8000  # where git looks for a NUL to tell a binary
_SKIPPED = frozenset({".git", ".hg", ".svn", "node_modules", "__pycache__"})
_ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})


def own_names(entries: Iterable[str]) -> list[str]:
    """Those of a folder's entries that are no store of a tool, in order."""
    return sorted(set(entries) - _SKIPPED)


def is_environment(entries: Iterable[str]) -> bool:
    """Whether a folder with these entries holds installed packages, or a tool's cache."""
    return not _ENVIRONMENT_MARKS.isdisjoint(entries)


def is_too_wide(folder: str) -> bool:
    """The home folder, and those around it, hold many projects and are none."""
    return os.path.join(os.path.expanduser("~"), "").startswith(os.path.join(folder, ""))


class Index:
    """With no `top`, it has no files. `gap` says why some of the tree could not be searched."""

    def __init__(self, top: str) -> None:
        self.top, self.gap = top, ""
        self._kept: dict[str, bytes] = {}
        self._size = 0
        self._holding: dict[str, list[str]] = {}

    def holding(self, word: str) -> Sequence[str]:
        """The files that have these characters anywhere."""
        if word not in self._holding:
            wanted = word.encode(errors="surrogateescape")
            self._holding[word] = [path for path in self._text_files if wanted in self._data(path)]
        return self._holding[word]

    @cached_property
    def stems(self) -> set[str]:
        """The names of its folders and text files, and the words in these."""
        return set(re.findall(r"\w+", " ".join(path[len(self.top) :] for path in self._text_files)))

    def text(self, path: str) -> str:
        return self._data(path).decode(errors="surrogateescape")

    @cached_property
    def _text_files(self) -> list[str]:
        found = []
        for count, path in enumerate(self._walk()):
            if count >= MOST_FILES or self._size > MOST_BYTES:
                self.gap = f"it has more than {MOST_FILES:,} files, or {MOST_BYTES // 2**30} GiB of text"
                return []
            if data := self._data(path):
                found.append(path)
                self._size += len(data)
                if self._size <= _MOST_KEPT:
                    self._kept[path] = data
        return found

    def _walk(self) -> Iterator[str]:
        if self.top and is_too_wide(self.top):
            self.gap = f"{self.top} is no project's folder"
        pending = [self.top] if self.top and not self.gap else []
        while pending:
            folder = pending.pop()
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                self.gap = f"{folder} cannot be listed: {error.strerror}"
                continue
            for name in own_names(entries) if folder == self.top or not is_environment(entries) else ():
                if entries[name].is_dir(follow_symlinks=False):
                    pending.append(entries[name].path)
                elif os.path.isfile(entries[name]) and not self._is_alias(entries[name]):
                    yield entries[name].path

    def _is_alias(self, entry: os.DirEntry[str]) -> bool:
        """A link to a file of the tree, which is searched under its own name."""
        inside = entry.is_symlink() and os.path.join(os.path.realpath(self.top), "")
        return bool(inside and os.path.realpath(entry).startswith(inside))

    def _data(self, path: str) -> bytes:
        """Nothing for a binary."""
        if path in self._kept:
            return self._kept[path]
        try:
            with open(path, "rb", buffering=0) as file:
                head = file.read(_HEAD)
                is_wide = head.startswith((BOM_UTF16_LE, BOM_UTF16_BE))  # as PowerShell saves its scripts
                if 0 in head and not is_wide:
                    return b""
                data = head + file.read(min(os.fstat(file.fileno()).st_size, MOST_BYTES))
        except OSError as error:
            self.gap = f"{path} cannot be read: {error.strerror}"
            return b""
        return data.replace(b"\0", b"") if is_wide else data
