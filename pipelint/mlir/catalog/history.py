"""What became of the passes, options, operations and flags that a release no longer has."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from pipelint.dialect import storage
from pipelint.mlir.catalog import RELEASES, shipped
from pipelint.mlir.catalog.entries import Catalog
from pipelint.model import Release

Section = Literal["passes", "options", "operations", "flags", "tools", "narrowed"]


class Change(NamedTuple):
    gone: Release  # the first probed release without the name
    to: str | None = None  # None where nothing took its place
    risk: str = ""  # how the successor differs, where it does
    advice: str = ""  # what a person can do where there is no successor, or should know of the one there is
    implied: str | None = None  # of a removed option: the value that the pass now always has
    values: Mapping[str, str] = {}  # the new spelling of each old value of an option, or option of a pass
    unprobed: bool = False  # some builds lack the pass, and its history is from LLVM's source
    into: Sequence[str] = ()  # the passes that do its work, where that is not one pass under a new name
    neutral: Sequence[str] = ()  # the passes that make no new work for those of `into`
    on_module: bool = False  # they run on the module, wherever it ran
    merges: bool = False  # it is one of a run of passes that one successor replaces
    leads: bool = False  # the passes after it count on its work, so that successor takes its place


class Fate(NamedTuple):
    """The changes that lead from a name to some release."""

    changes: tuple[Change, ...]

    @property
    def name(self) -> str | None:
        return self.changes[-1].to

    @property
    def risks(self) -> list[str]:
        return [change.risk for change in self.changes if change.risk]

    def told(self, name: str) -> str:
        last = self.changes[-1]
        # A release that was not probed may have made the change.
        skipped = Release(last.gone.major - 1) not in RELEASES
        when = f"{'by' if skipped else 'in'} MLIR {last.gone}"
        return f"`{name}` became `{last.to}` {when}" if last.to else f"`{name}` was removed {when}"


@cache
def changes(section: Section) -> dict[str, Change]:
    """An option is listed as `pass{option}`, under the name that its pass had at the time."""
    entries = storage.shipped("mlir-history")[section]
    return {name: Change(**entry | {"gone": Release(entry["gone"])}) for name, entry in entries.items()}


def _follow(
    name: str, find: Callable[[str], Change | None], known: Container[str], to: Release
) -> Fate | None:
    steps: list[Change] = []
    current: str | None = name
    while current is not None and current not in known:
        change = find(current)
        if change is None or change.gone > to or change in steps:
            break
        steps.append(change)
        current = change.to
    return Fate(tuple(steps)) if steps else None


def of_pass(name: str, catalog: Catalog) -> Fate | None:
    return _follow(name, changes("passes").get, catalog.passes, catalog.release)


def last_change(name: str) -> Change | None:
    """How a pass ends, in whichever release."""
    fate = _follow(name, changes("passes").get, (), RELEASES[-1])
    return fate.changes[-1] if fate else None


def in_other_builds(name: str, release: Release) -> bool:
    """Whether the release has the pass, if it is built with the toolkit of some GPU."""
    change = changes("passes").get(name)
    return change is not None and change.unprobed and release < change.gone


def of_flag(name: str, catalog: Catalog) -> Fate | None:
    return _follow(name, changes("flags").get, catalog.flags, catalog.release)


def of_operation(name: str, catalog: Catalog) -> Fate | None:
    if catalog.has_operation(name):
        return None
    return _follow(name, changes("operations").get, (), catalog.release)


def _option_change(pass_name: str, key: str) -> Change | None:
    found = (changes("options").get(f"{name}{{{key}}}") for name in _names_so_far(pass_name))
    return next(filter(None, found), None)


@cache
def _names_so_far(name: str) -> Sequence[str]:
    names = [name]
    for later in names:
        names += [old for old, change in changes("passes").items() if change.to == later and old not in names]
    return names


def of_option(pass_name: str, key: str, catalog: Catalog) -> Fate | None:
    """`pass_name` is what the catalog calls the pass."""
    known = catalog.passes[pass_name].options
    return _follow(key, lambda name: _option_change(pass_name, name), known, catalog.release)


def of_values(pass_name: str, key: str, catalog: Catalog) -> Fate | None:
    """Of an option that has kept its name, the change that gave it other values."""
    change = _option_change(pass_name, key)
    return Fate((change,)) if change and change.to == key and change.gone <= catalog.release else None


def releases_with(has: Callable[[Catalog], object]) -> list[Release]:
    """The probed releases of which something holds. This reads every catalog."""
    return [release for release in RELEASES if has(shipped(release))]
