"""The findings that a project has put off, so that only new ones are reported.

A finding is known by its rule and by the passes of each command that it concerns, so lines may move. The file
is committed, and a line may hold a secret. So it has no text of a line, nor a hash, which can be guessed.
"""

from __future__ import annotations

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from pipelint.judge.passes import passes_of
from pipelint.model import Edit, Finding, PipelintError, Site, Span, local, same_file
from pipelint.project import files

if TYPE_CHECKING:
    from pipelint.project.source import Source

FILE = "pipelint-baseline.json"
FORMAT = 2
_REACH = 300  # of a long line, on each side of the finding
_FLAG = re.compile(r"--?[\w-]+")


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


class Match(NamedTuple):
    """A finding of today, held against the baseline."""

    finding: Finding
    site: Site | None
    known: Known
    occurrence: object  # equal for the values of one command that say the same
    entry: tuple[Known | Line, int] | None  # the key that puts it off, and which of that key's count it takes


def new(source: Source, found: Sequence[tuple[Finding, Site | None]]) -> list[Finding]:
    baseline = source.settings.baseline
    if not (found and baseline and source.settings.puts_off):
        return [finding for finding, _ in found]
    return [match.finding for match in matches(source, baseline, found) if not match.entry]


def put_off(source: Source, found: Sequence[tuple[Finding, Site | None]]) -> set[Site | Span]:
    """The sites of the recorded findings, and the places of those that have none."""
    baseline = source.settings.baseline
    recorded = (match for match in matches(source, baseline, found) if match.entry) if baseline else ()
    return {match.site or match.finding.span for match in recorded}


def matches(
    source: Source, baseline: Baseline, found: Iterable[tuple[Finding, Site | None]]
) -> Iterator[Match]:
    """Of several findings that are alike, the last are the new ones."""
    calls = {
        step.call.span: names
        for sequence in source.sequences
        for names in [" ".join(step.call.name for step in sequence.every_step)]
        for step in sequence.every_step
    }
    ranks: dict[Known | Line, dict[object, int]] = {}
    for finding, site in sorted(found, key=lambda pair: pair[0].span.start):
        command = site.place.extent if site else finding.span
        path, text = source.file_at(finding.span.start)
        span = local(finding.span)
        passes = _passes(source, site, text, span) if site else calls.get(finding.span) or _lost(finding)
        known = Known(
            baseline.name(path), finding.rule, baseline.name(source.file_at(command.start)[0]), passes
        )
        said = finding.span, finding.rule != "legacy-flag" and finding.message
        use = command, _calls(site, finding.span)
        key = _line(known, text, span) if baseline.is_old else known
        alike = ranks.setdefault(key, {})
        rank = alike.setdefault(said if baseline.is_old else (said, use), len(alike))
        entry = (key, rank) if rank < baseline.counts.get(key, 0) else None
        yield Match(finding, site, known, (known, said, use), entry)


def _calls(site: Site | None, span: Span) -> tuple[Span, ...]:
    """Those that take a variable to its command. A run on a few files may miss those in other files."""
    calls = takewhile(
        lambda call: not call.start <= span.start < call.end, reversed(site.route if site else ())
    )
    return tuple(call for call in calls if same_file(call.start, span.start))


def _passes(source: Source, site: Site, text: str, span: Span) -> str:
    """With the name of the flag that the finding is at, which tells one wrong option from another."""
    passes = passes_of(site.command, source.settings.releases[-1], source.settings.library)
    flag = _FLAG.match(text, *span)
    if flag and flag[0] in _names(site.command.words):
        name = "-" + flag[0].lstrip("-")
        passes = passes if name in _names(passes) else (*passes, name)
    return _folded(" ".join(passes))


def _lost(finding: Finding) -> str:
    """A lost name has no command, and its message has the names that it is about."""
    return " ".join(re.findall(r"`[\w./-]+`|[0-9]+ more", finding.message)) * (finding.rule == "lost-name")


def _names(words: Sequence[str]) -> Iterator[str]:
    return (word.partition("=")[0] for word in words)


def _line(known: Known, text: str, span: Span) -> Line:
    before = text[max(span.start - _REACH, 0) : span.start].rpartition("\n")[2]
    rest = text[span.start : span.start + _REACH].partition("\n")[0]
    return Line(known.path, known.rule, _folded(rest[: span.end - span.start]), _folded(before + rest))


def _folded(text: str) -> str:
    return " ".join(text.replace("\ufeff", "").encode(errors="replace").decode().split())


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
