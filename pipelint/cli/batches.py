"""What the calls of one hook tell each other, when pre-commit cuts a long list of files into batches.

A fix may write a file of an earlier batch, and a finding that concerns two batches is printed by the first.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pipelint.project import commit

_SHORTEST_CUT = 3_000  # characters. pre-commit's limit is 128 KiB, or less where the environment is large.
_LONGEST_PAUSE = 10  # seconds between two batches. An older record is that of a run which has ended.


class Earlier(NamedTuple):
    paths: list[str]
    said: list[str]


@contextmanager
def earlier(hook: str, paths: Sequence[str]) -> Iterator[Earlier]:
    """What the caller adds to `said` is passed on."""
    own, found = list(map(os.path.abspath, paths)), Earlier([], [])
    record = Path(name) if (name := commit.scratch(f"pipelint-{hook}.json")) else None
    if record:
        with suppress(OSError, ValueError, TypeError):
            is_recent = time.time() - record.stat().st_mtime < _LONGEST_PAUSE
            kept = Earlier(*json.loads(record.read_bytes()))
            record.unlink()
            # No file is in two batches, so one that comes again belongs to a new run.
            found = kept if is_recent and set(own).isdisjoint(kept.paths) else found
    yield found
    if record and len(" ".join(paths)) >= _SHORTEST_CUT:
        with suppress(OSError):
            record.write_text(json.dumps(Earlier(found.paths + own, found.said)))
