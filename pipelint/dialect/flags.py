"""Splitting a command's words into flags, as `llvm::cl` does."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pipelint.model import HOLE


class Value(NamedTuple):
    """The value of a flag, and where in which word it starts."""

    text: str
    word: int
    start: int


class Flag(NamedTuple):
    name: str
    word: int
    dashes: int
    value: Value | None

    @property
    def words(self) -> range:
        return range(self.word, (self.value.word if self.value else self.word) + 1)


class Arguments(NamedTuple):
    flags: tuple[Flag, ...]
    operands: tuple[int, ...]  # words that are no flag and no flag's value
    unknown: tuple[int, ...]  # words that may hold flags which cannot be seen: `$FLAGS`, `-$PASS`, `@file`
    by_name: Mapping[str, Sequence[Flag]]


def split(words: Sequence[str], needs_value: Callable[[str], bool]) -> Arguments:
    """Read the words after the program. A flag that needs a value and has no `=` takes the next word."""
    flags: list[Flag] = []
    operands: list[int] = []
    unknown: list[int] = []
    index = 0
    while (index := index + 1) < len(words):
        word = words[index]
        if word == "--":
            operands += range(index + 1, len(words))
            break
        if not word.startswith("-") or word == "-":
            (unknown if word.startswith("@") or (word and not word.strip(HOLE)) else operands).append(index)
            continue
        dashes = 2 if word.startswith("--") else 1
        name, equals, text = word[dashes:].partition("=")
        if HOLE in name:
            unknown.append(index)
        elif equals:
            flags.append(Flag(name, index, dashes, Value(text, index, len(word) - len(text))))
        elif index + 1 < len(words) and needs_value(name):
            flags.append(Flag(name, index, dashes, Value(words[index + 1], index + 1, 0)))
            index += 1
        else:
            flags.append(Flag(name, index, dashes, None))
    by_name: dict[str, list[Flag]] = {}
    for flag in flags:
        by_name.setdefault(flag.name, []).append(flag)
    return Arguments(tuple(flags), tuple(operands), tuple(unknown), by_name)
