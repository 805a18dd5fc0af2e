"""`pipelint-hook`: the `pipelint` command as pre-commit calls it."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from pipelint import cli


def with_plain_paths(words: Sequence[str]) -> list[str]:
    """pre-commit puts the files after the user's `args` with no `--`, so `-x.sh` would pass for an option."""
    start = len(words)
    while start and os.path.lexists(words[start - 1]):
        start -= 1
    paths = [os.path.join(os.curdir, word) if word.startswith("-") else word for word in words[start:]]
    return [*words[:start], *paths]


def main() -> None:
    os.environ.setdefault("PRE_COMMIT", "1")  # for another runner of hooks
    sys.argv[1:] = with_plain_paths(sys.argv[1:])
    cli.main()
