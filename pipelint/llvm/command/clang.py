"""The words by which clang and lld choose a pass manager, load a plugin, and hand LLVM its options."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from pipelint.llvm.catalog.history import history
from pipelint.llvm.command.plugins import loadable
from pipelint.llvm.command.reading import Reading
from pipelint.model import HOLE, Release, Tool

PASS_PLUGIN = "-fpass-plugin="
PLUGIN = "-fplugin="
_HANDED_ON = re.compile(r"(?:--?mllvm |.* -Wl,--?mllvm[,=])--?([\w.-]+)(?:=.*)?")


class Load(NamedTuple):
    first: int
    last: int  # the word with the path
    path: str


def _words(reading: Reading) -> Sequence[str]:
    return reading.command.words if reading.command.tool is Tool.CLANG else ()


def _switch(word: str) -> Mapping[str, str] | None:
    """lld takes its own with one dash too, and gets them from clang behind `-Wl,`."""
    switches, plain = history().clang_switches, word.removeprefix("-Wl,")
    return switches.get(plain) or switches.get(f"-{plain}")


def lost_switches(reading: Reading) -> Iterator[tuple[int, Release]]:
    """Each word that chooses a manager and that the release refuses, with the first release that does."""
    for index, word in enumerate(_words(reading)):
        if (switch := _switch(word)) and (gone := Release.parse(switch["gone"])) <= reading.catalog.release:
            yield index, gone


def asks_for_legacy(reading: Reading) -> bool:
    switches = filter(None, map(_switch, reading.command.words))
    return [reading.catalog.habits.default_manager, *(each["manager"] for each in switches)][-1] == "legacy"


def handed_on(reading: Reading) -> Iterator[tuple[int, str]]:
    """Each word with an option for LLVM, and the name of that."""
    for index, (before, word) in enumerate(pairwise(_words(reading)), 1):
        if found := _HANDED_ON.fullmatch(f"{before} {word}"):
            yield index, found[1]


def pass_plugins(reading: Reading) -> Iterator[Load]:
    words = enumerate(_words(reading))
    return (Load(n, n, word.removeprefix(PASS_PLUGIN)) for n, word in words if word.startswith(PASS_PLUGIN))


def unread_options(reading: Reading) -> list[tuple[int, str]]:
    """The project's own options, where clang loads its plugin too late for them."""
    words = _words(reading)
    is_loaded = any(word == "-load" or word.startswith(PLUGIN) or word == HOLE for word in words[1:])
    if (
        is_loaded
        or reading.catalog.release >= history().clang_plugin_options_from
        or not any(pass_plugins(reading))
    ):
        return []
    own = (each for each in handed_on(reading) if each[1] not in reading.catalog.options)
    return [(word, name) for word, name in own if reading.library.plugins.is_option(name)]


def idle_loads(reading: Reading) -> list[Load]:
    """The plugins that only the legacy manager would ask for passes, in a command that will not use it."""
    words, is_legacy = reading.command.words, asks_for_legacy(reading)
    if reading.command.tool is not Tool.CLANG or (is_legacy and not any(lost_switches(reading))):
        return []
    loads = [Load(n, n, word.removeprefix(PLUGIN)) for n, word in enumerate(words) if word.startswith(PLUGIN)]
    starts = (n for n in range(len(words) - 3) if words[n : n + 3] == ("-Xclang", "-load", "-Xclang"))
    loads += [Load(n, n + 3, words[n + 3]) for n in starts]
    # A library that the project does not build may be a plugin of the front end.
    known = ((load, loadable(load.path, reading)) for load in loads if PASS_PLUGIN + load.path not in words)
    return [load for load, found in known if (found.has_hooks if found else is_legacy)]
