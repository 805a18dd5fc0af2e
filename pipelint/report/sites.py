"""The list of sites, for a person and as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipelint.findings.inventory import inventory
from pipelint.findings.location import Position, Region, positions
from pipelint.model import FILE_SPACE, HOLE
from pipelint.project.source import Source
from pipelint.report.records import array, place
from pipelint.report.terminal import BOLD, GREEN, RED, YELLOW, paint, visible

_LONGEST = 100
_MOST_REASONS = 3
_LABELS = {"whole": ("whole", GREEN), "part": ("in part", YELLOW), "none": ("not checked", RED)}


class Row(NamedTuple):
    path: str
    region: Region
    kind: str
    known: str
    words: str
    unknown: list[tuple[str, Position, str]]


def rows(source: Source, root: str) -> list[Row]:
    listed = inventory(source)
    offsets: dict[int, list[int]] = {}
    for entry in listed:
        for offset in (*entry.extent, *(unknown.span.start for unknown in entry.coverage.unknown)):
            offsets.setdefault(offset // FILE_SPACE, []).append(offset % FILE_SPACE)
    by_file = {n: positions(source.file_at(n * FILE_SPACE)[1], own) for n, own in offsets.items()}

    def at(offset: int) -> tuple[str, Position]:
        return source.file_at(offset)[0], by_file[offset // FILE_SPACE][offset % FILE_SPACE]

    found = []
    for entry in listed:
        (start, end), (known, unknown) = entry.extent, entry.coverage
        words = entry.words.replace(HOLE, "...")
        reasons = [(*at(part.span.start), part.reason or "its value is not followed") for part in unknown]
        found.append(Row(at(start)[0], Region(at(start)[1], at(end)[1]), entry.kind, known, words, reasons))
    return found


def as_text(listed: Iterable[Row], colour: bool) -> Iterator[str]:
    for path, (start, _), _, known, words, unknown in listed:
        label, code = _LABELS[known]
        shown = words if len(words) <= _LONGEST else words[: _LONGEST - 3] + "..."
        place = f"{visible(path)}:{start.line}:{start.column}"
        yield f"{place}: {paint(label, colour, BOLD, code)}: {visible(shown)}\n"
        for other, (line, column), reason in unknown[:_MOST_REASONS]:
            yield f"  {visible(other)}:{line}:{column}: {visible(reason)}\n"
        if len(unknown) > _MOST_REASONS:
            yield f"  and {len(unknown) - _MOST_REASONS} more, which --output-format json lists\n"


def as_json(listed: Iterable[Row]) -> Iterator[str]:
    yield from array(
        {
            "path": row.path,
            **place(row.region),
            "kind": row.kind,
            "known": row.known,
            "unknown": [
                {"path": path, "line": at.line, "column": at.column, "reason": reason}
                for path, at, reason in row.unknown
            ],
        }
        for row in listed
    )
    yield "\n"
