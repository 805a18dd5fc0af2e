"""The passes that a project registers with the legacy manager, and in no way with the new one."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from pipelint.languages.compiled import registrations
from pipelint.languages.compiled.registrations import Source
from pipelint.model import Level, Registration

# A callback may also stand in a template that the build fills in, or in a plugin written in Rust.
SUFFIXES = (*registrations.SUFFIXES, ".in", ".ipp", ".inl", ".cu", ".mm", ".rs")

_LEVELS: Mapping[str, Level] = {
    "ModulePass": "module",
    "CallGraphSCCPass": "cgscc",
    "FunctionPass": "function",
    "LoopPass": "loop",
}
_OF_NEW_MANAGER = re.compile(r"P(?:(?<!\wP)assBuilder\b|assInfoMixin|reservedAnalyses|assPlugin)")


def may_matter(data: bytes) -> bool:
    return b"Pass" in data or b"_parsing_callback" in data or registrations.may_register(data)


def passes(by_path: Mapping[str, Source]) -> dict[str, Registration]:
    """None at all, if the new manager may be given names that cannot be read."""
    if any(path.endswith("Registry.def") for path in by_path):
        return {}
    sources = {path: by_path[path] for path in sorted(by_path)}
    if any(source.may_hide_passes() for source in sources.values()):
        return {}
    ported = {name for source in sources.values() for name in _given_to_new_manager(source)}
    found: dict[str, Registration] = {}
    for path, source in sources.items():
        for name, match in source.legacy_passes:
            if name not in ported and name not in found:
                of_class = " ".join(match["class"].split())
                level = _level(of_class, [source, *sources.values()])
                found[name] = Registration(path, source.line(match.start()), of_class, level)
    return found


def counterparts(sources: Collection[Source]) -> dict[str, str]:
    """The new manager's name for each pass that the legacy one knows by another. Empty where none shows.

    Two passes are one if their classes, or their names, differ only by a word such as `Legacy`.
    """
    new = {name for source in sources for name in source.new_passes}
    by_class: dict[str, set[str]] = {}
    for name, of_class in (pair for source in sources for pair in source.new_classes()):
        by_class.setdefault(_stem(of_class), set()).add(name)
    found: dict[str, set[str]] = {}
    for source in sources:
        own = source.new_passes
        for name, match in source.legacy_passes:
            named = {re.sub(r"^legacy-|-legacy$", "", name)} & new
            same = by_class.get(_stem(match["class"]) or match["class"], set())
            found.setdefault(name, set()).update(same & own or same or named)
    ported = {name for source in sources for name in _given_to_new_manager(source)}
    return {name: "".join(names) * (len(names) == 1) for name, names in found.items() if name not in ported}


def _stem(of_class: str) -> str:
    return re.sub(r"Legacy|Wrapper|Pass|(?:Old|New)PM|^Old|^New|_|\s", "", of_class.rpartition("::")[2])


def _given_to_new_manager(source: Source) -> set[str]:
    """Beside the new manager's types, any text may reach a callback that is in a library."""
    if not (_OF_NEW_MANAGER.search(source.text) and _OF_NEW_MANAGER.search(source.code)):
        return source.new_passes
    legacy = {match.start("value") for _, match in source.legacy_passes}
    literals = re.finditer(r'"([\w.:-]+)"', source.code)
    return source.new_passes | {literal[1] for literal in literals if literal.start() not in legacy}


def _level(of_class: str, sources: Sequence[Source]) -> Level | None:
    """By the first definition of the class: many files may have a class of one name."""
    name = of_class.partition("<")[0].rpartition("::")[2].strip()
    bases = next((s.bases[name] for s in sources if name in s.text and name in s.bases), "")
    return next((_LEVELS[base] for base in re.findall(r"\w+", bases) if base in _LEVELS), None)
