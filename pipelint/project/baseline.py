"""The findings that a project has put off, so that only new ones are reported.

A finding is known by its rule and by the passes of each command that it concerns, so lines may move. The file
is committed, and a line may hold a secret. So it has no text of a line, nor a hash, which can be guessed.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from pipelint.model import Edit, PipelintError, Span
from pipelint.project import files

FILE = "pipelint-baseline.json"
FORMAT = 2


class Known(NamedTuple):
    """A finding on one command. The paths are from the baseline's folder, with forward slashes."""

    path: str
    rule: str
    command_in: str
    passes: str


class Line(NamedTuple):
    """How format 1 knew a finding. It is read, and never written."""

    path: str
    rule: str
    text: str  # under the finding
    line: str


_KEYS: dict[object, type[Known | Line]] = {1: Line, FORMAT: Known}


class Baseline:
    """The file need not exist. It is read when a finding is first asked about."""

    def __init__(self, folder: str) -> None:
        self.folder, self.path = folder, os.path.join(folder, FILE)

    def name(self, path: str) -> str:
        return os.path.relpath(path, self.folder).replace(os.sep, "/")

    @cached_property
    def _text(self) -> str:
        try:
            return (files.read(self.path, bool) or "") if os.path.lexists(self.path) else ""
        except PipelintError as error:
            raise PipelintError(f"{self.path} is not read: {error}") from None

    @cached_property
    def counts(self) -> Mapping[Known | Line, int]:
        counts: Counter[Known | Line] = Counter()
        try:
            document = json.loads(self._text.removeprefix("\ufeff") or '{"format": 2, "findings": []}')
            if (key := _KEYS.get(document["format"])) is None:
                raise PipelintError(
                    f"{self.path} is of format {document['format']!r}, and this pipelint reads 1 and {FORMAT}"
                )
            for entry in document["findings"]:
                counts[key._make(str(entry[field]) for field in key._fields)] += int(entry.get("count", 1))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
            raise PipelintError(
                f"{self.path} is damaged ({error!r:.200}): mend it, or delete it and run `pipelint baseline`"
            ) from None
        return counts

    @cached_property
    def is_old(self) -> bool:
        return any(isinstance(key, Line) for key in self.counts)

    def write(self, findings: Iterable[Known]) -> None:
        """Sorted and one a line, so that two branches seldom change the same line."""
        rows = (
            json.dumps({**known._asdict(), **({"count": count} if count > 1 else {})})
            for known, count in sorted(Counter(findings).items())
        )
        body = ",".join(f"\n    {row}" for row in rows)
        text = f'{{\n  "format": {FORMAT},\n  "findings": [{body}\n  ]\n}}\n'
        old = self._text
        try:
            if not os.path.lexists(self.path):
                open(self.path, "x").close()
            files.write(self.path, old, [Edit(Span(0, len(old)), text)], self.folder)
        except (OSError, PipelintError) as error:
            raise PipelintError(f"{self.path} is not written: {error}") from None
