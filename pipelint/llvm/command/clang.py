"""The words by which clang chooses a pass manager, and loads a plugin."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pipelint.llvm.catalog.history import history
from pipelint.llvm.command.plugins import loadable
from pipelint.llvm.command.reading import Reading
from pipelint.model import Release, Tool

PASS_PLUGIN = "-fpass-plugin="
_PLUGIN = "-fplugin="


class Load(NamedTuple):
    first: int
    last: int  # the word with the path
    path: str


def lost_switches(reading: Reading) -> Iterator[tuple[int, Release]]:
    """Each word that chooses a manager and that the release refuses, with the first release that does."""
    for index, word in enumerate(reading.command.words if reading.command.tool is Tool.CLANG else ()):
        if (switch := history().clang_switches.get(word)) and Release.parse(
            switch["gone"]
        ) <= reading.catalog.release:
            yield index, Release.parse(switch["gone"])


def asks_for_legacy(reading: Reading) -> bool:
    switches = filter(None, map(history().clang_switches.get, reading.command.words))
    return [reading.catalog.habits.default_manager, *(each["manager"] for each in switches)][-1] == "legacy"


def idle_loads(reading: Reading) -> list[Load]:
    """The plugins that only the legacy manager would ask for passes, in a command that will not use it."""
    words, is_legacy = reading.command.words, asks_for_legacy(reading)
    if reading.command.tool is not Tool.CLANG or (is_legacy and not any(lost_switches(reading))):
        return []
    loads = [
        Load(n, n, word.removeprefix(_PLUGIN)) for n, word in enumerate(words) if word.startswith(_PLUGIN)
    ]
    starts = (n for n in range(len(words) - 3) if words[n : n + 3] == ("-Xclang", "-load", "-Xclang"))
    loads += [Load(n, n + 3, words[n + 3]) for n in starts]
    # A library that the project does not build may be a plugin of the front end.
    known = ((load, loadable(load.path, reading)) for load in loads if PASS_PLUGIN + load.path not in words)
    return [load for load, found in known if (found.has_hooks if found else is_legacy)]
