"""Telling quickly that no line of a `.gitignore` matches a path.

Most paths match none. pathspec is slow to import, and is asked one line at a time.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

_WILDCARD = re.compile(r"(/?\*\*+/?|\*|\?|\[[\w-]+\])")
_INTRICATE = re.compile(r"[\\\[\]]|^\s")


class Sieve:
    """It lets through every path that a line matches, and a few more."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._names: set[str] = set()
        endings, of_names, of_paths = [], [], []
        for line in lines:
            glob = re.sub("/+", "/", line.rstrip().removeprefix("!")).removesuffix("/")
            parts = _WILDCARD.split(glob.removeprefix("/"))
            literals = parts[::2]
            loose = "".join(_loose(part) if n % 2 else re.escape(part) for n, part in enumerate(parts))
            if not glob or line.rstrip().endswith("//") or any(map(_INTRICATE.search, literals)):
                of_names.append(".*")
            elif "/" in glob:
                of_paths.append(loose)
            elif len(literals) == 1:
                self._names.add(glob)
            elif not any(literals[:-1]):
                endings.append(literals[-1])
            else:
                of_names.append(loose)
        self._endings = tuple(endings)
        self._name, self._path = (re.compile("|".join(each), re.DOTALL) for each in (of_names, of_paths))

    def passes(self, path: str) -> bool:
        """The path starts at the folder of the lines, and has forward slashes."""
        name = path.rpartition("/")[2]
        if name in self._names or name.endswith(self._endings):
            return True
        return bool(self._name.fullmatch(name) or self._path.fullmatch(path))


def _loose(wildcard: str) -> str:
    return ".*" if "**" in wildcard else "[^/]*" if wildcard == "*" else "."
