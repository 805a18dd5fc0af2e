"""Which of the project's functions, classes and variables lead to a tool, so that their users matter too."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from pipelint.languages import definitions, writes
from pipelint.model import HOLE, Context, Shape, Span, Tool, Unknown

NAMES_PASSES = re.compile(r"(?i:pass|flag|opt(?!ions\.)|arg(?!e)|pipeline|level)")
"""Finds a sign, in the name of a variable, that it holds passes. `target` and `large` have none."""

_OPTIONS = re.compile(r"\{[^{}]*\}")  # of one of MLIR's passes
_TAKES_VALUE = re.compile(r"--?(?:o|load|load-pass-plugin|mtriple)")
_NAMES_FILE = re.compile(
    r"(?i)(?:files?|(?<!opt_)path|dir|(?:in|out)put|src|source|dst|bitcode|(?<![a-z])(?:bc|ir|ll))$"
)
_NAMES_NUMBER = re.compile(r"(?i)(?:count|size|limit|threshold)$")
_EVERYWHERE = frozenset(["main", "lambda", "closure", "recipe", "function"])

Interest = frozenset[str] | None
"""None where any use of a name matters. For a class whose commands are known, the attributes they read."""


def matters(name: str, source: str, interest: Interest) -> bool:
    """For code that has the name. To change a known command, it must derive a class or name an attribute."""
    return (
        interest is None
        or definitions.derives(name, source)
        or not interest.isdisjoint(writes.attributes(source))
    )


class Callers:
    def __init__(self, wanted: Mapping[str, Interest]) -> None:
        self.wanted: dict[str, Interest] = {}
        self.new: Collection[str] = ()  # the names that were wanted last
        self._offered: dict[str, Interest] = {}
        self.homes: dict[str, set[Span]] = {}
        self.want(wanted)

    def offer(self, name: str, span: Span, interest: Interest = None) -> None:
        if name not in _EVERYWHERE and re.fullmatch(r"(?!__)\w+", name):
            earlier = self._offered.get(name, interest)
            self._offered[name] = None if interest is None or earlier is None else interest | earlier
            self.homes.setdefault(name, set()).add(span)

    def pending(self) -> dict[str, Interest]:
        """The names that were offered since the last were wanted."""
        return dict(pair for pair in self._offered.items() if pair not in self.wanted.items())

    def want(self, names: Mapping[str, Interest]) -> None:
        if names:
            self.wanted |= names
            self.new = set(names)

    def used_in(self, source: str) -> list[str]:
        names = definitions.words(source).intersection(self.wanted) if self.wanted else ()
        return [name for name in names if matters(name, source, self.wanted[name])]


def may_hold_passes(words: Sequence[str], holes: Mapping[int, Unknown], is_pipeline: bool) -> list[Unknown]:
    """Those of a command's unknowns that may be flags, or a part of one."""
    return [
        unknown
        for n, unknown in holes.items()
        if (n or is_pipeline)
        and not _TAKES_VALUE.fullmatch(words[n - 1])
        and (is_pipeline or words[n][0] == "-" or not words[n].strip(HOLE))
        and HOLE in _OPTIONS.sub("", words[n])
    ]


def worth_following(
    tool: Tool, words: Sequence[str], holes: Mapping[int, Unknown], context: Context, loose: Sequence[Unknown]
) -> list[Unknown]:
    """Without the words of opt that are its one input or a number, whose callers could show no pass."""
    found = named_as_passes(loose)
    if tool is not Tool.OPT:
        return found
    operands = [
        n for n in range(1, len(words)) if words[n][:1] != "-" and not _TAKES_VALUE.fullmatch(words[n - 1])
    ]
    # With an output and nothing piped in, a lone operand has to be the input.
    is_input = len(operands) == 1 and "-o" in words and "-" not in words and not context.piped
    passless = [
        unknown
        for unknown in (holes[n] for n in operands if n in holes and holes[n].shape is Shape.WORD)
        if (is_input or _NAMES_NUMBER.search("".join(unknown.names[:1])))
        and not any(map(NAMES_PASSES.search, unknown.names))
    ]
    return [unknown for unknown in found if unknown not in passless]


def named_as_passes(unknowns: Sequence[Unknown]) -> list[Unknown]:
    """Without those whose variable is named after a file."""
    return [u for u in unknowns if not (u.names and _NAMES_FILE.search(u.names[0]))]
