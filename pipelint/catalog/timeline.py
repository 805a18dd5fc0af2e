"""Which releases have a name, and how to say so."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import groupby

from pipelint.catalog import storage
from pipelint.catalog.release import LEVELS, analysis_in, split_name
from pipelint.catalog.library import NEWEST, RELEASES, shipped
from pipelint.model import Release


def _where(test: Callable[[Release], object]) -> tuple[Release, ...]:
    return tuple(release for release in RELEASES if test(release))


@cache
def _holding(section: str, key: str) -> tuple[Release, ...]:
    return _where(lambda release: storage.holds(f"llvm-{release}", section, key))


@cache
def with_pass(text: str) -> tuple[Release, ...]:
    """The releases that have this pass, `require<analysis>` or adaptor."""
    if analysis := analysis_in(text):
        return _holding("analyses", analysis)
    name = split_name(text)[0]
    adaptors = [release for level in LEVELS for release in _holding("adaptors", f"{name} in {level}")]
    return tuple(sorted({*_holding("passes", text), *_holding("passes", name), *adaptors}))


@cache
def with_parameter(name: str, key: str) -> tuple[Release, ...]:
    def has(release: Release) -> bool:
        catalog = shipped(release)
        entry = catalog.find(name)
        owners = [entry] if entry else catalog.adaptors.get(name, {}).values()
        return any(key in (owner.signature.parameters or ()) for owner in owners)

    return _where(has)


@cache
def with_need(name: str, need: str) -> tuple[Release, ...]:
    return _where(lambda release: shipped(release).passes.get(name, {}).get("needs") == need)


def with_flag(name: str) -> tuple[Release, ...]:
    return _holding("flags", name)


def with_option(name: str) -> tuple[Release, ...]:
    return _holding("options", name)


def is_gap(having: Sequence[Release], release: Release) -> bool:
    """A flag that earlier and later releases have was most likely left out of the probed build."""
    return bool(having) and having[0] < release < having[-1]


def following(release: Release) -> Release:
    return next((later for later in RELEASES if later > release), Release(max(release, NEWEST).major + 1))


def absence(having: Iterable[Release], release: Release) -> str:
    """Why `release` lacks what these have: `removed in LLVM 12`, `added in LLVM 19`, or nothing."""
    ordered = sorted(having)
    earlier, later = [r for r in ordered if r < release], [r for r in ordered if r > release]
    if earlier:
        return f"removed in LLVM {following(earlier[-1])}" + (f" (it is back in {later[0]})" if later else "")
    return f"added in LLVM {later[0]}" if later else ""


def ranges(releases: Iterable[Release]) -> str:
    """`3.9, 12-15`"""
    chosen = set(releases)
    runs = [list(run) for inside, run in groupby(sorted({*RELEASES, *chosen}), chosen.__contains__) if inside]
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
