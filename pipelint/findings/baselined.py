"""Which findings a baseline has recorded."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from pipelint.judge.passes import passes_of
from pipelint.model import Finding, Site, Span, local, same_file
from pipelint.project.baseline import Baseline, Known, Line
from pipelint.project.source import Source

_REACH = 300  # of a long line, on each side of the finding
_FLAG = re.compile(r"--?[\w-]+")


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
