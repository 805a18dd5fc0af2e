"""Patterns as `.gitignore` writes them, each list tied to the folder that it starts from."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Patterns(NamedTuple):
    folder: str
    lines: tuple[str, ...]

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether they match an absolute path: False where a `!` line decides, None where no line does."""
        prefix = os.path.join(self.folder, "")
        if not self.lines or not path.startswith(prefix):
            return None
        return _compiled(self.lines).check_file(path[len(prefix) :] + "/" * is_folder).include


@lru_cache(maxsize=256)
def _compiled(lines: tuple[str, ...]) -> GitIgnoreSpec:
    import re
    import warnings

    from pathspec import GitIgnoreSpec

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # `re` has opinions on sets such as [[:alpha:]]
        valid: list[Any] = []
        for line in lines:
            try:
                valid += GitIgnoreSpec.from_lines([line]).patterns
            except (ValueError, re.error):
                continue  # as git does, with a line that ends in a backslash
        return GitIgnoreSpec(valid)
