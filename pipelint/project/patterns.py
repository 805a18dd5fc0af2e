"""Patterns as `.gitignore` writes them, each list tied to the folder that it starts from."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec, Pattern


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

    patterns: list[Pattern] = []
    for line in lines:
        with suppress(ValueError, re.error):  # as git does, it leaves out a line that is no pattern
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
