"""Which of the project's functions, classes and variables lead to a tool, so that their users matter too."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from pipelint.model import HOLE, Context, Shape, Span, Tool, Unknown

_TAKES_VALUE = re.compile(r"--?(?:o|load|load-pass-plugin|mtriple)")
_SETS_OPTION = re.compile(r"--?(?!p=|[\w-]*(?:pass|pipeline|new-pm|triple))[\w-]+=")
_NAMES_NO_PASS = re.compile(
    r"(?i)(?:files?|(?<!opt_)path|dir|(?:in|out)put|src|source|dst|bitcode|count|size|limit|threshold"
    r"|(?<![a-z])(?:bc|ir|ll))$"
)
_EVERYWHERE = frozenset(["main", "lambda", "closure", "recipe", "function"])
_SETS_ATTRIBUTE = r"\.(?<!self\.)\w+(?:\[[^\]\n]*\])?(?: ?\+?=(?!=)|\.(?:append|extend|insert|remove)\()"


@lru_cache(maxsize=1024)
def words_of(source: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", source))


def alters(source: str, name: str) -> bool:
    """Whether code derives from a class, or may set an attribute of one of its objects."""
    derives = rf"\bclass \w+\([^:]{{0,200}}?\b{name}\b"
    return re.search(_SETS_ATTRIBUTE, source) is not None or re.search(derives, source) is not None


class Callers:
    """Each name comes with whether any use of it matters. If not, it is a class, and only what alters it."""

    def __init__(self, wanted: Mapping[str, bool]) -> None:
        self.wanted: dict[str, bool] = {}
        self.new: Collection[str] = ()  # the names that were wanted last
        self._offered: dict[str, bool] = {}
        self.homes: dict[str, set[Span]] = {}
        self.want(wanted)

    def offer(self, name: str, span: Span, any_use: bool = True) -> None:
        if name not in _EVERYWHERE and re.fullmatch(r"(?!__)\w+", name):
            self._offered[name] = any_use or self._offered.get(name, False)
            self.homes.setdefault(name, set()).add(span)

    def pending(self) -> dict[str, bool]:
        return {name: any_use for name, any_use in self._offered.items() if self.wanted.get(name) != any_use}

    def want(self, names: Mapping[str, bool]) -> None:
        if names:
            self.wanted |= names
            self._offered |= names
            self.new = set(names)

    def used_in(self, source: str) -> list[str]:
        names = words_of(source).intersection(self.wanted) if self.wanted else ()
        return [name for name in names if self.wanted[name] or alters(source, name)]


def may_hold_passes(words: Sequence[str], holes: Mapping[int, Unknown], is_pipeline: bool) -> list[Unknown]:
    """Those of a command's unknowns that may be flags, or a part of one."""
    return [
        unknown
        for n, unknown in holes.items()
        if (n or is_pipeline)
        and not _TAKES_VALUE.fullmatch(words[n - 1])
        and (is_pipeline or words[n][0] == "-" or not words[n].strip(HOLE))
    ]


def worth_following(
    tool: Tool, words: Sequence[str], holes: Mapping[int, Unknown], context: Context, loose: Sequence[Unknown]
) -> list[Unknown]:
    """Without opt's one input and the values of its options, whose callers could show no pass."""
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
        for n, unknown in holes.items()
        if (_SETS_OPTION.match(words[n]) or (is_input and n in operands)) and unknown.shape is not Shape.WORDS
    ]
    return [unknown for unknown in found if unknown not in passless]


def named_as_passes(unknowns: Sequence[Unknown]) -> list[Unknown]:
    """Without those whose variable is named after a file or a number."""
    return [u for u in unknowns if not (u.names and _NAMES_NO_PASS.search(u.names[0]))]
