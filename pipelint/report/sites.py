"""The list of sites, for a person and as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipelint.findings.inventory import inventory
from pipelint.findings.location import Position, Region, positions
from pipelint.model import FILE_SPACE, HOLE, Cause
from pipelint.project.source import Source
from pipelint.report.records import array, place
from pipelint.report.terminal import BOLD, GREEN, RED, YELLOW, counted, paint, visible

_LONGEST = 100
_MOST_SHOWN = 3
# One step does for all the sites of such a reason.
_RESOLVED_AT_ONCE = ("older release", "tool", "name", "outside")
_LABELS = {"whole": ("whole", GREEN), "part": ("in part", YELLOW), "none": ("not checked", RED)}


# Each cause as a heading, and what would resolve it.
_CAUSES: dict[Cause, tuple[str, str]] = {
    "older release": (
        "The command names an older release",
        "`pipelint migrate --retarget` moves it, with that release's other tools",
    ),
    "tool": (
        "The tool is not seen to be built on MLIR or LLVM",
        "for MLIR, run `pipelint catalog build --opt TOOL` and add the file to the `catalogs` setting; "
        "for LLVM, add it to `opt-wrappers`; for neither, add its tests to `exclude`",
    ),
    "name": (
        "A name is in no catalog, and the project's source does not define it",
        "add it to the `extra-passes` setting, or run `pipelint catalog build --opt TOOL` "
        "and add the file to `catalogs`",
    ),
    "outside": (
        "A value comes from outside the project",
        "give it a default where it is used, as `${PASSES:-sroa}` does, and check what is set outside "
        "with `pipelint check -p`",
    ),
    "caller": (
        "A caller gives the words",
        "the calls in the project are checked; check any other with `pipelint check -p`",
    ),
    "setting": (
        "Other code may replace the value that was checked",
        "check what that code gives with `pipelint check -p`",
    ),
    "output": (
        "The passes come from a file, or from what a command prints",
        'check them as they are made: `pipelint check -p "$(cat passes.txt)"`',
    ),
    "release test": (
        "It cannot be told which releases run the command",
        "compare the version with a number, as in `[ $LLVM_MAJOR -ge 17 ]`, or delete the old way",
    ),
    "not run": (
        "The command is not seen to be run",
        "if it is, check it with `pipelint check -p`; if a wrapper runs it, add that to `opt-wrappers`",
    ),
    "manager": (
        "A pass manager holds more than is seen",
        "check by hand the passes that are the project's own, or that other code adds",
    ),
    "limit": (
        "A limit was reached",
        "move the flags that depend on branches into a function or a variable of their own",
    ),
    "": (
        "The passes are computed in a way that is not followed",
        "write them out as a string or a list, or check the result with `pipelint check -p`",
    ),
}


class Gap(NamedTuple):
    path: str
    at: Position
    reason: str
    cause: Cause

    @property
    def said(self) -> tuple[str, str]:
        return _CAUSES.get(self.cause, _CAUSES["setting"])  # a default is listed only where something sets it


class Row(NamedTuple):
    path: str
    region: Region
    kind: str
    known: str
    words: str
    unknown: list[Gap]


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
        reasons = [
            Gap(*at(part.span.start), part.reason or "its value is not followed", part.cause)
            for part in unknown
        ]
        found.append(Row(at(start)[0], Region(at(start)[1], at(end)[1]), entry.kind, known, words, reasons))
    return found


def as_text(listed: Iterable[Row], colour: bool) -> Iterator[str]:
    for row in listed:
        yield f"{_site(row, colour)}\n"
        for gap in row.unknown[:_MOST_SHOWN]:
            yield f"  {_place(gap.path, gap.at)}: {visible(gap.reason)}\n"
        yield _more(len(row.unknown) - _MOST_SHOWN, "  ")


def by_cause(listed: Iterable[Row], colour: bool) -> Iterator[str]:
    """A list to work through, the commonest cause first. What is said of many sites is said once."""
    groups: dict[tuple[str, str], dict[str, list[tuple[Row, Gap]]]] = {}
    for row in listed:
        for (said, reason), gap in {(gap.said, gap.reason): gap for gap in reversed(row.unknown)}.items():
            groups.setdefault(said, {}).setdefault(reason, []).append((row, gap))
    sizes = {
        said: len({id(row) for places in reasons.values() for row, _ in places})
        for said, reasons in groups.items()
    }
    for heading, remedy in sorted(groups, key=lambda said: -sizes[said]):
        yield paint(f"{heading} ({counted(sizes[heading, remedy], 'site')})", colour, BOLD) + "\n"
        yield f"  = help: {remedy}\n"
        for reason, places in sorted(groups[heading, remedy].items(), key=lambda item: -len(item[1])):
            yield f"  {visible(reason)}\n"
            shown = places[:_MOST_SHOWN] if places[0][1].cause in _RESOLVED_AT_ONCE else places
            for row, gap in shown:
                is_apart = gap.path != row.path or not row.region.start <= gap.at <= row.region.end
                yield f"    {_site(row, colour)}{f' (see {_place(gap.path, gap.at)})' * is_apart}\n"
            yield _more(len(places) - len(shown), "    ")
        yield "\n"


def _place(path: str, at: Position) -> str:
    return f"{visible(path)}:{at.line}:{at.column}"


def _site(row: Row, colour: bool) -> str:
    label, code = _LABELS[row.known]
    shown = row.words if len(row.words) <= _LONGEST else row.words[: _LONGEST - 3] + "..."
    return f"{_place(row.path, row.region.start)}: {paint(label, colour, BOLD, code)}: {visible(shown)}"


def _more(count: int, indent: str) -> str:
    return f"{indent}and {count} more, which --output-format json lists\n" * (count > 0)


def as_json(listed: Iterable[Row]) -> Iterator[str]:
    return array(
        {
            "path": row.path,
            **place(row.region),
            "kind": row.kind,
            "known": row.known,
            "unknown": [
                {"path": gap.path, **gap.at._asdict(), "reason": gap.reason, "help": gap.said[1]}
                for gap in row.unknown
            ],
        }
        for row in listed
    )
