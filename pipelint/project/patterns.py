"""Patterns as `.gitignore` writes them, each list tied to the folder that it starts from."""

from __future__ import annotations

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Patterns(NamedTuple):
    folder: str
    lines: tuple[str, ...]

    def cover(self, path: str, is_folder: bool) -> bool:
        """Whether they match an absolute path, or a folder around it."""
        prefix = os.path.join(self.folder, "")
        return path.startswith(prefix) and _compiled(self.lines).match_file(
            path[len(prefix) :] + "/" * is_folder
        )


@lru_cache(maxsize=256)
def _compiled(lines: tuple[str, ...]) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    def is_pattern(line: str) -> bool:
        """As git does, it leaves out a line that is none."""
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            return False
        return True

    return GitIgnoreSpec.from_lines(filter(is_pattern, lines))
