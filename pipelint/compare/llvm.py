"""Two LLVM pipelines as the sides of a comparison."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from pipelint.compare.entries import Entry, Side
from pipelint.llvm import expansion
from pipelint.llvm.catalog.history import Fate, history
from pipelint.llvm.catalog.library import NEWEST
from pipelint.llvm.catalog.release import Catalog, Signature, analysis_in, split_name
from pipelint.llvm.resolve.nodes import Node, leaves
from pipelint.llvm.resolve.parameters import integer
from pipelint.llvm.resolve.resolver import resolve
from pipelint.model import Release

_LEVEL = re.compile(r"O[0-9sz]")


def sides(old: tuple[str, Catalog], new: tuple[str, Catalog]) -> tuple[Side, Side, bool]:
    """The last says that an alias is known only from a trace, so both sides are bare lists of names."""
    sampled = any(
        isinstance(expansion.recorded(leaf.name, catalog), list)
        for text, catalog in (old, new)
        for leaf in resolve(text, catalog).passes
    )
    before, after = (_Reader(a[1], b[1], sampled).side(a[0]) for a, b in ((old, new), (new, old)))
    return before, after, sampled


def count(text: str, catalog: Catalog) -> int:
    """About how many passes it runs, found without expanding it."""
    runs = (expansion.recorded(leaf.name, catalog) or "" for leaf in resolve(text, catalog).passes)
    return sum(found.count(",") + 1 if isinstance(found, str) else len(found) for found in runs)


def unnamed(text: str, catalog: Catalog) -> list[str]:
    """The classes that the release prints in its aliases, for want of a name."""
    runs = (expansion.recorded(leaf.name, catalog) for leaf in resolve(text, catalog).passes)
    faults = (fault for found in runs if isinstance(found, str) for fault in resolve(found, catalog).faults)
    return list(dict.fromkeys(fault.node.name for fault in faults))


class _Reader:
    def __init__(self, catalog: Catalog, other: Catalog, sampled: bool) -> None:
        self.catalog = catalog
        self.other = other
        self.sampled = sampled
        self.skipped: set[str] = set()

    def side(self, text: str) -> Side:
        entries = tuple(self.entries(resolve(text, self.catalog).nodes, False))
        return Side(entries, frozenset(self.skipped))

    def entries(self, nodes: Sequence[Node], printed: bool) -> Iterator[Entry]:
        """`printed` says that opt wrote these nodes, and not the user."""
        for node in nodes:
            if node.inner is None and expansion.is_alias(node.name):
                yield from self.alias(node.name)
            elif node.inner is None:
                yield self.entry(node, printed)
            elif self.sampled or node.name == node.level:  # a manager within one of its level changes nothing
                yield from self.entries(node.inner, printed)
            else:
                yield self.entry(node, printed)._replace(inner=tuple(self.entries(node.inner, printed)))

    def alias(self, name: str) -> Iterator[Entry]:
        runs = expansion.required(name, self.catalog)
        nodes = (
            resolve(runs, self.catalog).nodes
            if isinstance(runs, str)
            else expansion.traced(runs, self.catalog)
        )
        if self.sampled:
            nodes = [leaf for leaf in leaves(nodes) if split_name(leaf.name)[0] not in expansion.UNTRACED]
        return self.entries(nodes, True)

    def entry(self, node: Node, printed: bool) -> Entry:
        fate = self.fate(node)
        later, risk = (fate.name, fate.risk) if fate.name else (node.name, "")
        name = _split(node.name, self.catalog)[0]
        key, written = _split(later, self.other if fate.events else self.catalog)
        if self.sampled:  # a class may have two names at once, as that of `simplifycfg` has in LLVM 12
            last = history().fate("passes", name, self.catalog.release, NEWEST, node.level).name
            return Entry(name, name, split_name(last)[0] if last else key, {}, risk=risk)
        items = _in_later(key, written, self.catalog, self.other)
        parameters = self.parameters(node, name, key, items, printed)
        return Entry(node.name, name, key, parameters, risk=risk)

    def fate(self, node: Node) -> Fate:
        """Nothing becomes of a name on the later side."""
        releases = self.catalog.release, self.other.release
        if analysis := analysis_in(node.name):
            fate = history().fate("analyses", analysis, *releases)
            return fate._replace(name=fate.name and node.name.replace(f"<{analysis}>", f"<{fate.name}>"))
        return history().fate("passes", node.name, *releases, node.level)

    def parameters(self, node: Node, name: str, key: str, items: list[str], printed: bool) -> dict[str, str]:
        signature, defaults = _described(name, node, self.catalog)
        counterpart, their_defaults = _described(self.name_in_other(key, node), node, self.other)
        usual = _settings([*_pinned(key, self.catalog), *defaults], signature)
        is_choice = items and signature and signature.one_parameter  # as `sroa<preserve-cfg>` is
        found = ({} if is_choice else usual) | _settings(items, signature)
        if self.catalog is self.other or counterpart is None:
            return found
        words = [*(counterpart.parameters or ()), *their_defaults, *_pinned(key, self.other)]
        words = _in_later(key, words, self.other, self.catalog)
        shared = {*_settings(words, signature), *["times"] * bool(counterpart.times)}
        # What the other release has no word for is a change only where the user has chosen it.
        unshared = {s for s in found.keys() - shared if printed or found[s] == usual.get(s)}
        self.skipped.update(f"{key}<{setting}>" for setting in unshared)
        return {setting: item for setting, item in found.items() if setting not in unshared}

    def name_in_other(self, key: str, node: Node) -> str:
        if self.other.release >= self.catalog.release or key in self.other.passes:
            return key
        releases = self.other.release, self.catalog.release
        names = (name for name in history().names("passes") if name in self.other.passes)
        return next((n for n in names if history().fate("passes", n, *releases, node.level).name == key), key)


def _in_later(name: str, items: Iterable[str], catalog: Catalog, other: Catalog) -> list[str]:
    """The parameters as the other release spells them, if it is the later one."""
    found = []
    for item in items:
        later = history().fate("parameters", f"{name}<{item}>", catalog.release, other.release).name
        found.append(split_name(later or "")[1] or item)
    return found


def _split(text: str, catalog: Catalog) -> tuple[str, list[str]]:
    """`require<aa>` and `print<da>` are names, brackets and all."""
    entry = catalog.find(text)
    if analysis_in(text) or (entry and entry.name == text):
        return text, []
    name, parameters = split_name(text)
    return name, [item for item in (parameters or "").split(";") if item]


def _described(name: str, node: Node, catalog: Catalog) -> tuple[Signature | None, Sequence[str]]:
    """What the pass or the adaptor takes in this release, and its defaults."""
    if node.inner is not None:
        adaptor = catalog.adaptors.get(name, {}).get(node.level or "module")
        return adaptor.signature if adaptor else None, ()
    entry = catalog.find(name)
    return (entry.signature, entry.defaults) if entry else (None, ())


def _pinned(name: str, catalog: Catalog) -> list[str]:
    """The setting that a pass had before a release gave it a parameter with another default."""
    pin = history().pinned_defaults.get(name)
    return [pin["parameter"]] if pin and catalog.release < Release.parse(pin["release"]) else []


def _settings(items: Iterable[str], signature: Signature | None) -> dict[str, str]:
    """Each item under what it sets, so that a later one takes the place of an earlier one."""
    found: dict[str, str] = {}
    for item in items:
        key, equals, value = item.partition("=")
        if (number := integer(item)) is not None:
            found["times"] = str(number)
        elif _LEVEL.fullmatch(item):
            found["level"] = item
        elif equals and (number := integer(value)) is not None:
            found[key] = f"{key}={number}"
        elif equals and key in found and signature and (signature.parameters or {}).get(key) == "text":
            found[key] += f";{item}"  # such as preserve-gv, which adds to a list
        else:
            found[key.removeprefix("no-")] = item
    return found
