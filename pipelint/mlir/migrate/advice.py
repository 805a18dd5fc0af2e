"""What a person can do about a fault, from the history of its name or from the name nearest to it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pipelint.dialect.spelling import nearest
from pipelint.mlir.catalog import history
from pipelint.mlir.catalog.entries import Catalog
from pipelint.mlir.resolve.tree import Fault
from pipelint.model import Release


class Advice(NamedTuple):
    help: str
    notes: tuple[str, ...] = ()
    guess: str | None = None  # the name that a misspelt one most likely was


def advise(fault: Fault, catalog: Catalog) -> Advice:
    name, key = fault.name, fault.key
    if fault.cause:
        advice = advise(fault._replace(kind=fault.cause, cause=None), catalog)
        note = "the pass prints this error, and goes on without the rest of that pipeline"
        return advice._replace(notes=(note, *advice.notes))
    if fault.kind == "unknown-pass":
        return _unknown_pass(name, catalog)
    if fault.kind == "unknown-option":
        options = catalog.passes[name].options
        listing = ", ".join(f"`{option}`" for option in options)
        fate = history.of_option(name, key, catalog)
        if fate and fate.name and (values := fate.changes[0].values):
            pairs = ", and ".join(f"`{fate.name}={new}` for `{key}={old}`" for old, new in values.items())
            return Advice(f"write {pairs}", (fate.told(key), *fate.risks))
        return (
            _from_fate(key, fate, "remove it")
            or _elsewhere(
                key, catalog, lambda other: name in other.passes and key in other.passes[name].options
            )
            or _badly_separated(key, options)
            or _misspelt(key, options)
            or Advice(f"its options are {listing}" if options else f"remove it: `{name}` takes no options")
        )
    if fault.kind == "option-value" and (fate := history.of_values(name, key, catalog)):
        pairs = ", ".join(f"`{old}` became `{new}`" for old, new in fate.changes[0].values.items())
        return Advice(fault.help, (f"by MLIR {fate.changes[0].gone}, {pairs}",))
    if fault.kind in ("unknown-anchor", "outer-anchor") and name:
        return _anchor(fault, catalog)
    if fault.kind == "unknown-flag" and not fault.help:
        return (
            _from_fate(name, history.of_flag(name, catalog), "remove it")
            or _elsewhere(name, catalog, lambda other: name in other.flags)
            or Advice("remove it")
        )
    return Advice(fault.help)


def _unknown_pass(name: str, catalog: Catalog) -> Advice:
    if any(word in catalog.passes for word in name.split()[:1]):
        return Advice("put commas between passes, and the options of a pass in braces")
    if catalog.has_operation(name):
        return Advice(f"`{name}` is an anchor: put the passes to run on it in parentheses")
    return (
        _from_fate(
            name,
            history.of_pass(name, catalog),
            "it has no successor: remove it, or keep to an older release",
        )
        or _elsewhere(name, catalog, lambda other: name in other.passes)
        or _misspelt(name, catalog.passes)
        or Advice("if it is the project's own, name a catalog from `pipelint catalog build` in the settings")
    )


def _anchor(fault: Fault, catalog: Catalog) -> Advice:
    name = fault.name
    if fault.kind == "outer-anchor":
        fate = history.of_operation(name, catalog)
        if fate and fate.name == catalog.top:
            return Advice(f"write `{catalog.top}`", (fate.told(name),))
        before = "up to MLIR 15, the text was what runs inside the top module"
        return Advice(fault.help, (before, fate.told(name)) if fate else (before,))
    if name in catalog.passes:
        return Advice(f"`{name}` is a pass: its options go in braces, and the next pass after a comma")
    return (
        _from_fate(name, history.of_operation(name, catalog), "remove it")
        or _elsewhere(
            name, catalog, lambda other: other.has_operation(name) or (name == "any" and other.habits.any)
        )
        or _misspelt(name, catalog.operation_names())
        or Advice("name the operation that the passes are to run on, such as a function or a module")
    )


def _from_fate(name: str, fate: history.Fate | None, otherwise: str) -> Advice | None:
    if fate is None:
        return None
    help = f"write `{fate.name}`" if fate.name else fate.changes[-1].advice or otherwise
    risks = fate.risks if fate.name else ()
    source = ["not probed: only some builds had this pass, and its history is from LLVM's source"]
    return Advice(help, (fate.told(name), *risks, *source * fate.changes[-1].unprobed))


def _elsewhere(name: str, catalog: Catalog, has: Callable[[Catalog], object]) -> Advice | None:
    releases: list[Release] = history.releases_with(has)
    later = [release for release in releases if release > catalog.release]
    if not releases or catalog.release in releases:
        return None
    note = f"MLIR {later[0]} has `{name}`" if later else f"`{name}` was last seen in MLIR {releases[-1]}"
    return Advice(
        f"if this is for that release, check it with `--llvm {later[0] if later else releases[-1]}`", (note,)
    )


def _misspelt(name: str, names: Iterable[str]) -> Advice | None:
    guess = nearest(name, names)
    return Advice(f"did you mean `{guess}`?", (), guess) if guess else None


def _badly_separated(key: str, options: Iterable[str]) -> Advice | None:
    if key.replace(",", " ").strip("{-").split()[:1] in ([option] for option in options):
        return Advice("write options as `name=value`, with a space, and nothing but a space, between two")
    return None
