"""The findings that a project has put off, so that only new ones are reported.

A finding is known by its rule and the text of its line, not by the line's number, so lines may move.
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
FORMAT = 1
_REACH = 300  # of a long line, on each side of the finding


class Known(NamedTuple):
    path: str  # from the baseline's folder, with forward slashes
    rule: str
    text: str  # under the finding
    line: str


def _folded(text: str) -> str:
    return " ".join(text.replace("\ufeff", "").encode(errors="replace").decode().split())


class Baseline:
    """The file need not exist. It is read when a finding is first asked about."""

    def __init__(self, folder: str) -> None:
        self.folder, self.path = folder, os.path.join(folder, FILE)

    def known(self, path: str, rule: str, text: str, span: Span) -> Known:
        """`span` is in the file's own offsets."""
        before = text[max(span.start - _REACH, 0) : span.start].rpartition("\n")[2]
        rest = text[span.start : span.start + _REACH].partition("\n")[0]
        name = os.path.relpath(path, self.folder).replace(os.sep, "/")
        return Known(name, rule, _folded(rest[: span.end - span.start]), _folded(before + rest))

    @cached_property
    def _text(self) -> str:
        try:
            return (files.read(self.path, bool) or "") if os.path.lexists(self.path) else ""
        except PipelintError as error:
            raise PipelintError(f"{self.path} is not read: {error}") from None

    @cached_property
    def counts(self) -> Mapping[Known, int]:
        counts: Counter[Known] = Counter()
        try:
            document = json.loads(self._text.removeprefix("\ufeff") or '{"format": 1, "findings": []}')
            if document["format"] != FORMAT:
                raise PipelintError(
                    f"{self.path} is of format {document['format']!r}, and this pipelint reads only {FORMAT}"
                )
            for entry in document["findings"]:
                counts[Known(*(str(entry[key]) for key in Known._fields))] += int(entry.get("count", 1))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
            raise PipelintError(
                f"{self.path} is damaged ({error!r:.200}): mend it, or delete it and run `pipelint baseline`"
            ) from None
        return counts

    @cached_property
    def lines(self) -> frozenset[tuple[str, str]]:
        """Each path and line that has a finding."""
        return frozenset((known.path, known.line) for known in self.counts)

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
