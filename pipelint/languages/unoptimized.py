"""The commands of a script in which clang writes a module at `-O0`, which marks each function `optnone`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pipelint.model import Span

_COMMAND = re.compile(
    r"""(?m)^(?![ \t]*#)[^\n|]*?(?<![\w-])(?P<program>clang(?:\+\+)?(?:-\d+)?|\$[({]?CLANG\w*[)}]?)"?[ \t]"""
    r"(?P<words>(?:\\\r?\n|[^\n|;&])*)(?P<pipe>\|(?!\|))?"
)
_OPTIMIZES = re.compile(r"-O(?:[1-4sgz]|fast)?|-disable-O0-optnone|-cc1|@.*")
_SOURCE = re.compile(r"(.*)\.(?:c|cc|cpp|cxx)")


class Unoptimized(NamedTuple):
    span: Span  # of the program
    end: int
    output: str  # as it is spelled; empty for a pipe


def unoptimized(text: str) -> Iterator[Unoptimized]:
    """Only where no variable can hold a flag that prevents it."""
    for command in _COMMAND.finditer(text) if "-emit-llvm" in text else ():
        words = [word.strip("'\"") for word in command["words"].split() if word != "\\"]
        named = next((after for before, after in pairwise(words) if before == "-o"), None)
        sources = [found[1] for word in words if (found := _SOURCE.fullmatch(word))]
        is_open = any(
            re.search("[$%`]", word) and word != named and not _SOURCE.fullmatch(word) for word in words
        )
        if "-emit-llvm" not in words or is_open or len(sources) != 1 or any(map(_OPTIMIZES.fullmatch, words)):
            continue
        output = named or os.path.basename(sources[0]) + (".ll" if "-S" in words else ".bc")
        if output != "-" or command["pipe"]:
            yield Unoptimized(Span(*command.span("program")), command.end(), "" if output == "-" else output)


def reads(command: str, written: str) -> bool:
    """Whether a command of opt, as it is spelled, has this file for its input."""
    return (
        re.search(rf"""(?<!-o)(?<!>)[\s<]["']?(?:\./)?{re.escape(written)}["']?(?!\S)""", command) is not None
    )
