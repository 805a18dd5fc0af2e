"""What an alias such as `default<O2>` runs, as the catalog records it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pipelint.llvm.catalog.release import Catalog, split_name
from pipelint.llvm.resolve.nodes import Node
from pipelint.llvm.resolve.resolver import resolve
from pipelint.model import PipelintError

POINT_PREFIX = "passes-ep-"
TYPICAL = "default<O2>"
"""The alias on which each back end is tried."""

_REBUILD = "make it again with `pipelint catalog build`"
_ALIAS = re.compile(r"(default|(thin|fat)?lto(-pre-link)?)<.*>")
_PLACE = re.compile(r"([\w-]+)@([0-9]{1,6})/([0-9]{1,2})")
# A trace names no analysis, and it shows the two passes that every loop adaptor runs by itself.
UNTRACED = ("require", "invalidate", "loop-simplify", "lcssa")


class Point(NamedTuple):
    """One place at which the passes of an extension point run."""

    name: str  # without `passes-ep-`
    position: int  # how many passes and adaptors of the expansion come before it
    depth: int  # how many of those adaptors hold it


def write_points(points: Iterable[Point]) -> str:
    """One string is read far sooner than a list of lists, and `check` reads it without needing it."""
    return " ".join(f"{name}@{position}/{depth}" for name, position, depth in points)


def is_alias(text: str) -> bool:
    return _ALIAS.fullmatch(text) is not None


def _key(alias: str) -> str:
    """The level first, then the other parameters in order. Of two levels, opt takes the last."""
    name, parameters = split_name(alias)
    words = [word for word in (parameters or "").split(";") if word]
    levels = [word for word in words if word.startswith("O")]
    return f"{name}<{';'.join([*levels[-1:], *sorted({*words} - {*levels})])}>"


def recorded(alias: str, catalog: Catalog) -> str | list[str] | None:
    """A pipeline, or the classes that ran on a sample where the release cannot print one."""
    return catalog.expansions.get(_key(alias)) if is_alias(alias) else None


def required(alias: str, catalog: Catalog) -> str | list[str]:
    found = recorded(alias, catalog)
    if found is None:
        raise PipelintError(
            f"the catalog of LLVM {catalog.release} does not hold what `{alias}` expands to: {_REBUILD}"
        )
    return found


def points(alias: str, catalog: Catalog) -> list[Point]:
    found = _PLACE.findall(catalog.extension_places.get(_key(alias), ""))
    return [Point(name, int(position), int(depth)) for name, position, depth in found]


def traced(classes: Sequence[str], catalog: Catalog) -> list[Node]:
    """The passes of a trace, each alone in its adaptors. Those that ask for an analysis are left out."""
    if not catalog.pass_classes:
        raise PipelintError(
            f"the catalog of LLVM {catalog.release} does not name the passes that its aliases run: {_REBUILD}"
        )
    texts = (catalog.pass_classes.get(name, name) for name in classes if not name.endswith("AnalysisPass"))
    resolutions = (resolve(text, catalog) for text in texts)
    return [node for r in resolutions if all(p.name not in UNTRACED for p in r.passes) for node in r.nodes]


def levels_running(name: str, catalog: Catalog) -> dict[str, list[str]]:
    """For each alias that runs the pass, the optimization levels at which it does."""
    # A search takes far less time than parsing every expansion.
    stands = re.compile(rf"(?<![^,(]){re.escape(name)}(?![^,)<])").search
    found: dict[str, list[str]] = {}
    for key, runs in sorted(catalog.expansions.items()):
        alias, level = split_name(key)
        text = runs if isinstance(runs, str) else ",".join(catalog.pass_classes.get(c, "") for c in runs)
        if level and ";" not in level and stands(text):
            found.setdefault(alias, []).append(level)
    return found


def substitute(nodes: Sequence[Node], expand: Callable[[Node], Sequence[Node]]) -> list[Node]:
    """The tree with what `expand` gives in the place of each pass."""
    found: list[Node] = []
    for node in nodes:
        if node.inner is None:
            found += expand(node)
        else:
            found.append(node._replace(inner=tuple(substitute(node.inner, expand))))
    return found


def why_unwritable(alias: str, catalog: Catalog) -> str:
    """Why no text that the release takes back can stand for the alias, if that is so."""
    text = required(alias, catalog)
    if not isinstance(text, str):
        return f"LLVM {catalog.release} cannot print an alias"
    resolution = resolve(text, catalog)
    if not resolution.refused:
        return ""
    what = f"`{resolution.faults[0].node.name}`" if resolution.faults else "a text"
    return f"LLVM {catalog.release} prints {what} for it, and does not take that back"


def written_out(nodes: Sequence[Node], catalog: Catalog) -> list[Node]:
    """With each alias expanded that can be written as text."""

    def expand(node: Node) -> Sequence[Node]:
        if not is_alias(node.name) or why_unwritable(node.name, catalog):
            return [node]
        return resolve(str(required(node.name, catalog)), catalog).nodes

    return substitute(nodes, expand)
