"""A migrated command in the names of the release that it came from, so that one binary can run both."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from pipelint.llvm.catalog.history import Section, history
from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.resolve.nodes import elements
from pipelint.llvm.resolve.resolver import resolve
from pipelint.pipeline.printer import show

_NAME = re.compile(r"[^,()]+")


def respelt(words: Sequence[str], source: Catalog, target: Catalog) -> list[str]:
    """Undo the renames that change no meaning, and nothing else: order and nesting are what is on trial."""

    def old(section: Section, name: str) -> str:
        return _former_names(section, source, target).get(name, name)

    def element(match: re.Match[str]) -> str:
        text = _unpinned(match[0], source)
        if text == "loop-mssa" and text not in source.adaptors:
            return "loop"
        if utility := re.fullmatch(r"(require|invalidate)<(.*)>", text):
            return f"{utility[1]}<{old('analyses', utility[2])}>"
        name, bracket, parameters = text.partition("<")
        renamed = old("passes", text)
        return renamed if renamed != text else old("passes", name) + bracket + parameters

    def pipeline(text: str, is_whole: bool) -> str:
        spelt = _NAME.sub(element, text)
        if is_whole and any(fault.kind == "level" for fault in resolve(spelt, source).faults):
            # The source infers fewer adaptors than the target.
            return _NAME.sub(element, show(elements(resolve(text, target).nodes)))
        return spelt

    result = []
    for word in words:
        name, equals, value = word[1:].partition("=")
        if name == "aa-pipeline":
            value = ",".join(old("analyses", analysis) for analysis in value.split(","))
        elif name in ("passes", "p") or name in target.extension_points:
            name, value = "passes" if name == "p" else name, pipeline(value, name in ("passes", "p"))
        result.append(f"-{old('flags', old('options', name))}{equals}{value}")
    return result


@cache
def _former_names(section: Section, source: Catalog, target: Catalog) -> dict[str, str]:
    known = {
        "passes": source.passes,
        "analyses": {**source.analyses, **source.alias_analyses},
        "flags": source.flags,
        "options": source.options,
    }[section]
    fates = {
        name: history().fate(section, name, source.release, target.release)
        for name in history().names(section)
        if name in known
    }
    return {
        fate.name: name
        for name, fate in fates.items()
        if fate.name and fate.name not in known and not fate.risk
    }


def _unpinned(text: str, source: Catalog) -> str:
    """Without the parameter that only keeps what the source did by default."""
    name, _, rest = text.partition("<")
    pinned, entry = history().pinned_defaults.get(name), source.find(name)
    if not (pinned and entry) or pinned["parameter"] in (entry.signature.parameters or ()):
        return text
    kept = [item for item in rest.removesuffix(">").split(";") if item not in ("", pinned["parameter"])]
    return f"{name}<{';'.join(kept)}>" if kept else name
