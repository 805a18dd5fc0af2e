"""Which releases have a name, and how to say so.

Reading every catalog is slow, so `tools/build_timeline.py` gathers the answers in `data/timeline.json`.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import Any

from pipelint.dialect import storage
from pipelint.llvm.catalog.library import NEWEST, RELEASES
from pipelint.llvm.catalog.release import LEVELS, analysis_in, split_name
from pipelint.model import Release

_PLACES = {str(release): place for place, release in enumerate(RELEASES)}


@lru_cache(maxsize=4096)
def _entries(section: str, key: str) -> Mapping[Release, Any]:
    runs = storage.shipped("timeline")[section].get(key, ())
    return {
        release: value
        for first, last, value in zip(runs[::3], runs[1::3], runs[2::3], strict=True)
        for release in RELEASES[_PLACES[first] : _PLACES[last] + 1]
    }


def _adaptors(name: str) -> list[tuple[Release, Any]]:
    return [item for level in LEVELS for item in _entries("adaptors", f"{name} in {level}").items()]


@cache
def with_pass(text: str) -> tuple[Release, ...]:
    """The releases that have this pass, `require<analysis>` or adaptor."""
    if analysis := analysis_in(text):
        return tuple(_entries("analyses", analysis))
    name = split_name(text)[0]
    return tuple(_entries("passes", text) or _entries("passes", name) or sorted(dict(_adaptors(name))))


def with_parameter(name: str, key: str) -> tuple[Release, ...]:
    owners = _entries("passes", name).items() or _adaptors(name)
    return tuple(sorted({release for release, entry in owners if key in entry["parameters"]}))


def with_need(name: str, need: str) -> tuple[Release, ...]:
    return tuple(release for release, entry in _entries("passes", name).items() if entry["needs"] == need)


@cache
def with_habit(name: str, value: object) -> tuple[Release, ...]:
    return tuple(release for release, habit in _entries("habits", name).items() if habit == value)


def option_kinds(name: str) -> Mapping[Release, str | list[str]]:
    return _entries("options", name)


def with_flag(name: str) -> tuple[Release, ...]:
    return tuple(_entries("flags", name))


@lru_cache(maxsize=4096)
def running_flag(name: str) -> tuple[Release, ...]:
    """The releases that run a pass's flag as it stands. Others may know the flag, and refuse it."""
    return tuple(release for release, manager in _entries("flags", name).items() if manager != "none")


@lru_cache(maxsize=4096)
def flag_refused_from(name: str, release: Release) -> Release | None:
    """The first of the releases that refuse a flag, up to this one. None if no earlier one ran it."""
    earlier = [other for other in running_flag(name) if other < release]
    return following(earlier[-1]) if earlier else None


def flag_reprieve(name: str, release: Release) -> str:
    """What to add to that date, where the legacy manager could still be asked to run the flag."""
    since = flag_refused_from(name, release)
    forcing = [r for r in with_flag(name) if since and r >= since and r in with_option("enable-new-pm")]
    early = forcing and since not in with_habit("default_manager", "none")
    return f" (-enable-new-pm=0 runs it up to {forcing[-1]})" if early else ""


def with_option(name: str) -> tuple[Release, ...]:
    return tuple(option_kinds(name))


def is_gap(having: Sequence[Release], release: Release) -> bool:
    """A flag that earlier and later releases have was most likely left out of the probed build."""
    return bool(having) and having[0] < release < having[-1]


def up_to(last: Release) -> tuple[Release, ...]:
    return tuple(release for release in RELEASES if release <= last)


def following(release: Release) -> Release:
    return next((later for later in RELEASES if later > release), Release(max(release, NEWEST).major + 1))


def absence(having: Iterable[Release], release: Release) -> str:
    """Why `release` lacks what these have: `removed in LLVM 12`, `added in LLVM 19`, or nothing."""
    ordered = sorted(having)
    earlier, later = [r for r in ordered if r < release], [r for r in ordered if r > release]
    if earlier:
        return f"removed in LLVM {following(earlier[-1])}" + (f" (it is back in {later[0]})" if later else "")
    return f"added in LLVM {later[0]}" if later else ""


def ranges(releases: Iterable[Release], probed: Sequence[Release] = RELEASES) -> str:
    """`3.9, 12-15`. A run takes in the releases within it that were not probed."""
    chosen = set(releases)
    runs = [list(run) for inside, run in groupby(sorted({*probed, *chosen}), chosen.__contains__) if inside]
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
