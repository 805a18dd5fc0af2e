"""Which of the project's functions, classes and variables lead to a tool, so that their users matter too."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from pipelint.languages import definitions, writes
from pipelint.model import HOLE, Context, Shape, Span, Tool, Unknown

_OPTIONS = re.compile(r"\{[^{}]*\}")  # of one of MLIR's passes
_TAKES_VALUE = re.compile(r"--?(?:o|load|load-pass-plugin|mtriple)")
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
        self._constructed: dict[str, dict[str, Span]] = {}
        self.crowded: set[str] = set()  # classes with a command of too many ways, to which callers would add
        self.homes: dict[str, set[Span]] = {}
        self.want(wanted)

    def offer(self, name: str, span: Span, interest: Interest = None) -> None:
        if name not in _EVERYWHERE and re.fullmatch(r"(?!__)\w+", name):
            earlier = self._offered.get(name, interest)
            self._offered[name] = None if interest is None or earlier is None else interest | earlier
            self.homes.setdefault(name, set()).add(span)

    def offer_class(self, owner: str, method: str, span: Span) -> None:
        """For a method whose command has words that the constructor was given."""
        self._constructed.setdefault(owner, {})[method] = span

    def pending(self) -> dict[str, Interest]:
        """The names that were offered since the last were wanted."""
        for owner in [owner for owner in self._constructed if owner not in self.crowded]:
            for method, span in self._constructed[owner].items():
                self.offer(owner, span)
                self.offer(method, span)
        return dict(pair for pair in self._offered.items() if pair not in self.wanted.items())

    def want(self, names: Mapping[str, Interest]) -> None:
        if names:
            self.wanted |= names
            self.new = set(names)

    def interests_in(self, source: str) -> set[tuple[str, Interest]]:
        """The wanted names that code has, each with the attributes of interest that it has too."""
        named = frozenset(writes.attributes(source))
        interests = ((name, self.wanted[name]) for name in self.used_in(source))
        return {(name, interest & named if interest else interest) for name, interest in interests}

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


def without_input(
    tool: Tool, words: Sequence[str], holes: Mapping[int, Unknown], context: Context, loose: Sequence[Unknown]
) -> list[Unknown]:
    """With an output and nothing piped in, opt's only operand that is one word has to be its input."""
    operands = [
        n for n in range(1, len(words)) if words[n][:1] != "-" and not _TAKES_VALUE.fullmatch(words[n - 1])
    ]
    single = [n for n in operands if n not in holes or words[n] != HOLE or holes[n].shape is Shape.WORD]
    has_output = any(word == "-o" or word.startswith("-o=") for word in words)
    is_input = tool is Tool.OPT and len(single) == 1 and has_output and "-" not in words and not context.piped
    given = holes.get(single[0]) if is_input else None
    return [unknown for unknown in loose if unknown is not given and unknown.shape is not Shape.PATH]
