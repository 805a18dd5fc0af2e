"""Rebuilds pipelint/dialect/data/timeline.json from the catalogs beside it."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pipelint.dialect import storage
from pipelint.llvm.catalog.library import RELEASES
from pipelint.model import Release

KEPT: Mapping[str, Callable[[Any], object]] = {
    "habits": lambda habit: habit,
    "adaptors": lambda entry: {"parameters": sorted(entry.get("parameters", ()))},
    "passes": lambda entry: {"parameters": sorted(entry.get("parameters", ())), "needs": entry.get("needs")},
    "analyses": lambda entry: None,
    "flags": lambda entry: entry["manager"],
    "options": lambda kind: kind,
}
"""What is asked of an entry across releases."""


def runs(values: Mapping[Release, object]) -> list[object]:
    """For each run of releases with one value: its first, its last and that value."""
    found: list[Any] = []
    for before, release in zip((None, *RELEASES), RELEASES, strict=False):
        if before in values and release in values and values[before] == values[release]:
            found[-2] = str(release)
        elif release in values:
            found += [str(release), str(release), values[release]]
    return found


def timeline() -> storage.Document:
    document = {}
    for section, kept in KEPT.items():
        by_name: dict[str, dict[Release, object]] = {}
        for release in RELEASES:
            for name, entry in storage.shipped(f"llvm-{release}")[section].items():
                by_name.setdefault(name, {})[release] = kept(entry)
        document[section] = {name: runs(values) for name, values in by_name.items()}
    return document


if __name__ == "__main__":
    Path(storage.DATA, "timeline.json").write_text(storage.dumps(timeline()))
