"""What `diff` found, as a tree or as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import wrap

from pipelint.compare.changes import KINDS, Place, Row
from pipelint.report.terminal import CYAN, GREEN, RED, YELLOW, counted, paint, visible

WIDTH = 80

_MARKS = {"added": "+", "removed": "-", "moved": ">"}
_COLOURS = {"+": GREEN, "-": RED, ">": CYAN, "~": YELLOW}
_COUNTED = {"parameters": "with other parameters", "nesting": "nested differently"}


def tree(rows: Sequence[Row], everything: bool, colour: bool) -> str:
    """What has changed, under the adaptors that hold it. With `everything`, the rest too."""
    lines = []
    for mark, depth, text in _every_row(rows) if everything else _changed_rows(rows):
        indent = "  " * min(depth, WIDTH // 4)
        for line in _wrapped(visible(text), f"{mark} {indent}", f"  {indent}    "):
            lines.append(paint(line, colour and mark != " ", _COLOURS.get(mark, "")) + "\n")
    return "".join(lines)


def paragraph(text: str) -> str:
    return "".join(f"{line}\n" for line in _wrapped(visible(text), "", ""))


def _wrapped(text: str, first: str, rest: str) -> list[str]:
    return wrap(
        text,
        WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _mark(row: Row) -> str:
    return _MARKS.get(row.kinds[0], "~") if row.kinds else " "


def _every_row(rows: Sequence[Row]) -> Iterator[tuple[str, int, str]]:
    return ((_mark(row), row.depth, _told([row], False)) for row in rows)


def _changed_rows(rows: Sequence[Row]) -> Iterator[tuple[str, int, str]]:
    """Neighbours that came or went together share a line."""
    unshown: list[Row] = []  # the adaptors that are open, and have had no change in them yet

    def together(item: tuple[int, Row]) -> object:
        index, row = item
        return (row.kinds, row.depth) if row.place.entry.inner is None and _mark(row) in "+-" else index

    for _, group in groupby(enumerate(rows), together):
        run = [row for _, row in group]
        first = run[0]
        unshown = [row for row in unshown if row.depth < first.depth]
        if first.kinds:
            yield from ((" ", row.depth, row.place.entry.name) for row in unshown)
            unshown = []
            yield _mark(first), first.depth, _told(run, True)
        elif first.place.entry.inner is not None:
            unshown.append(first)


def _told(run: Sequence[Row], located: bool) -> str:
    """`located` says where it stands, since its neighbours are not shown."""
    row = run[0]
    names = ", ".join(_brief(other.place) for other in run) if _mark(row) in "+-" else row.place.entry.name
    is_pass = row.place.entry.inner is None
    where = [_where(row.place)] * (located and is_pass)
    if row.is_unwrapped:
        return f"{names} (the adaptor alone)"
    if not (row.old and row.new):
        return f"{names} ({where[0]})" if where else names
    remarks = []
    if "moved" in row.kinds:
        where.append(f"was {_where(row.old)}")
    if "renamed" in row.kinds:
        remarks.append(f"renamed from {row.old.entry.name}" + f", and {row.risk}" * bool(row.risk))
    if "nesting" in row.kinds:
        remarks.append(_nesting(row.old, row.new))
    if "parameters" in row.kinds:
        remarks.append(", ".join(_setting(*pair) for pair in row.parameters))
    return names + f" ({'; '.join(where)})" * bool(where) + f": {'; '.join(remarks)}" * bool(remarks)


def _brief(place: Place) -> str:
    """A printed `simplifycfg` is three lines long."""
    return place.entry.text.removesuffix("<>") if len(place.entry.text) <= WIDTH // 2 else place.entry.name


def _where(place: Place) -> str:
    return f"after {place.after}" if place.after else "first"


def _nesting(old: Place, new: Place) -> str:
    if old.entry.key != new.entry.key:
        return f"was {old.entry.name}"
    if not old.path:
        return "was at the top"
    return f"was in {'another ' * (old.path[-1:] == new.path[-1:])}{old.path[-1]}"


def _setting(old: str | None, new: str | None) -> str:
    if old and new:
        return f"now {new}" if old.removeprefix("no-") == new.removeprefix("no-") else f"{old} -> {new}"
    return f"now {new}" if new else f"no longer {old}"


def summary(rows: Sequence[Row], skipped: int) -> str:
    """Passes are counted. An adaptor that came or went counts as a change of nesting."""
    counts = Counter(record["kind"] for record in records(rows))
    told = ", ".join(f"{counts[kind]} {_COUNTED.get(kind, kind)}" for kind in KINDS if counts[kind])
    if not any(row.differs for row in rows):
        told = "both run the same passes" + f", {told}" * bool(told)
    return f"{told}." + f" Not compared: {counted(skipped, 'parameter')} that only one prints." * bool(
        skipped
    )


def records(rows: Sequence[Row]) -> list[dict[str, object]]:
    return [
        {
            "kind": "nesting" if row.place.entry.inner is not None and kind in ("added", "removed") else kind,
            "name": row.place.entry.name,
            "old": _place(row.old),
            "new": _place(row.new),
            "parameters": [{"old": old, "new": new} for old, new in row.parameters] * (kind == "parameters"),
            "note": (kind == "renamed" and row.risk) or None,
        }
        for row in rows
        for kind in row.kinds
    ]


def _place(place: Place | None) -> dict[str, object] | None:
    return place and {"text": place.entry.text, "path": list(place.path), "after": place.after}
