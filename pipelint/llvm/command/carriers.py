"""Where the words of a program other than `opt` hold a pipeline."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pipelint.dialect.flags import Value, split
from pipelint.model import Command, Tool

_FLAGS: dict[Tool, dict[str, Literal["passes", "aa"]]] = {
    Tool.LLC: {"passes": "passes", "p": "passes"},
    Tool.DOWNSTREAM: {"passes": "passes", "aa-pipeline": "aa"},
    Tool.LTO2: {"opt-pipeline": "passes", "aa-pipeline": "aa"},
}
_LINKER = re.compile(
    r"(?:^|,)(?:--?|/)(?:lto-newpm-(passes)|plugin-opt=opt-(pipeline)|lto-aa-pipeline)(?:[=,]|$)"
)
_RUSTC = re.compile(r"(?:-C|--codegen=)?passes=")


class Carried(NamedTuple):
    kind: Literal["passes", "aa"]
    value: Value
    separator: str = ","  # rustc takes spaces too
    through_driver: bool = False  # in `-Wl,`, which the compiler driver cuts at every comma


def carried(command: Command) -> Iterator[Carried]:
    words = command.words
    if command.tool in (Tool.PIPELINE, Tool.AA_PIPELINE):
        yield Carried("passes" if command.tool is Tool.PIPELINE else "aa", Value(words[0], 0, 0))
    elif command.tool is Tool.LINKER:
        yield from _linker(words)
    elif command.tool is Tool.RUSTC:
        for index, word in enumerate(words):
            match = _RUSTC.match(word)
            if match and (word.startswith("-") or words[index - 1] in ("-C", "--codegen")):
                text = word[match.end() :].strip(" ")
                if text and text != "list" and "  " not in text:
                    yield Carried(
                        "passes", Value(text.replace(" ", ","), index, word.index(text, match.end())), " "
                    )
    else:
        names = _FLAGS.get(command.tool, {})
        for flag in split(words, names.__contains__).flags:
            if flag.name in names and flag.value:
                yield Carried(names[flag.name], flag.value)


def _linker(words: tuple[str, ...]) -> Iterator[Carried]:
    for index, word in enumerate(words):
        match = _LINKER.search(word) if word.startswith("-") else None
        if match is None:
            continue
        kind: Literal["passes", "aa"] = "passes" if match[1] or match[2] else "aa"
        if word.startswith("-Wl,"):
            text = re.split(",(?=-)", word[match.end() :])[0]
            if text:
                yield Carried(kind, Value(text, index, match.end()), through_driver=True)
        elif match[0].endswith("="):
            yield Carried(kind, Value(word[match.end() :], index, match.end()))
        elif index + 1 < len(words) and not words[index + 1].startswith("-"):
            yield Carried(kind, Value(words[index + 1], index + 1, 0))
