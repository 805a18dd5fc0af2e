"""Patterns as `.gitignore` writes them, each list tied to the folder that it starts from."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pathspec import RegexPattern

    from pipelint.project.sieve import Sieve


class Patterns(NamedTuple):
    folder: str
    lines: tuple[str, ...]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """What the last line that matches an absolute path says: False for a `!` line, None for none."""
        prefix, sieve = _prepared(self)
        inner = path[len(prefix) :].replace(os.sep, "/")
        if not path.startswith(prefix) or (inner and not sieve.passes(inner)) or not self.lines:
            return None
        return sieve.names(inner, is_folder) or _by_pathspec(self.lines, inner, is_folder)

    def cover(self, path: str, is_folder: bool) -> bool:
        """Whether they match a path, or else the nearest folder around it that they speak of."""
        while (verdict := self.verdict(path, is_folder)) is None and len(path) > len(self.folder):
            path, is_folder = os.path.dirname(path), True
        return bool(verdict)


@lru_cache(maxsize=256)
def _prepared(patterns: Patterns) -> tuple[str, Sieve]:
    from pipelint.project.sieve import Sieve

    return os.path.join(patterns.folder, ""), Sieve(patterns.lines)


def _by_pathspec(lines: tuple[str, ...], path: str, is_folder: bool) -> bool | None:
    """As in git, a line must match the path itself.

    pathspec also matches all that is in a folder, which would let `!src/` in one file undo what another says
    of `src/a.o`.
    """
    slash = "/" * is_folder
    whole, name = path + slash, path.rpartition("/")[2] + slash
    for pattern, anchored in _compiled(lines):
        result = pattern.match_file(whole if anchored else name)
        if result and not (anchored and result.match.lastgroup and result.match.end() < len(whole)):
            return pattern.include
    return None


@lru_cache(maxsize=256)
def _compiled(lines: tuple[str, ...]) -> list[tuple[RegexPattern, bool]]:
    """The last line first, each with whether it matches a path rather than a name."""
    import warnings

    from pathspec import GitIgnoreSpec

    compiled: list[tuple[RegexPattern, bool]] = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # `re` has opinions on sets such as [[:alpha:]]
        for line in reversed(lines):
            # To pathspec `a/**` matches the folder `a` too, and then no `!` line could reach into it.
            line = re.sub(r"(?<=/\*\*)(?=/?$)", "/*", line)
            try:
                patterns = GitIgnoreSpec.from_lines([line]).patterns
            except (ValueError, re.error):
                continue  # as git does, with a line that ends in a backslash
            anchored = "/" in re.sub(r"^!?/?(?:\*\*/)+", "", line.rstrip().removesuffix("/"))
            compiled += [(pattern, anchored) for pattern in patterns if pattern.include is not None]
    return compiled
