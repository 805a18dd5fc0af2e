"""Telling quickly what the lines of a `.gitignore` say of most paths: nothing, or plainly that it is ignored.

pathspec is slow to import, and is asked one line at a time.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

_WILDCARD = re.compile(r"(/?\*\*+/?|\*|\?|\[[\w-]+\])")
_PLAIN = re.compile(r"[\w./+-]+")
_INTRICATE = re.compile(r"[\\\[\]]|^\s")


class Sieve:
    """A path starts at the folder of the lines, and has forward slashes."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._final = set(takewhile(lambda line: not line.startswith("!"), reversed(lines)))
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
        """True for every path that a line matches, and for a few more."""
        name = path.rpartition("/")[2]
        if name in self._names or name.endswith(self._endings):
            return True
        return bool(self._name.fullmatch(name) or self._path.fullmatch(path))

    def names(self, path: str, is_folder: bool) -> bool:
        """Whether a line that no `!` line follows spells the path, its name or its ending."""
        name = path.rpartition("/")[2]
        spellings = [name, path, f"/{path}", "*" + name[max(name.rfind("."), 0) :]]
        spellings += [f"{spelling}/" for spelling in spellings] * is_folder
        return bool(_PLAIN.fullmatch(path)) and not self._final.isdisjoint(spellings)


def _loose(wildcard: str) -> str:
    return ".*" if "**" in wildcard else "[^/]*" if wildcard == "*" else "."
