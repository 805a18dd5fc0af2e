"""Which target-specific variables each recipe runs with.

Make hands a target's variables down to its prerequisites, so this walks down from every target as Make would.
Names are taken as they are written. One with a reference that is not plain may be any that fits its two ends.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from pipelint.flow import ir
from pipelint.flow.ir import Body
from pipelint.languages.make.references import FORM, exported
from pipelint.model import HOLE, Span

_MOST_STEPS = 50_000
_MOST_CHAINS = 200  # of one recipe
_DEEPEST_NAME = 3

_REFERENCE = re.compile(r"\$[({]((?:[^(){}]|\([^()]*\)|\{[^{}]*\})*)[)}]|\$(.)")
_WORD = re.compile(r"[\w.-]+")
_COMPUTED = re.compile(r"\$[({][\w.-]*\$")
_OPEN = re.compile(f"[%{HOLE}]")
_SUFFIX_RULE = re.compile(r"(\.\w+)(\.\w+)")


class Rule(NamedTuple):
    targets: str
    prerequisites: str  # behind the pattern of a static pattern rule
    span: Span


class Specific(NamedTuple):
    """An assignment that holds for some targets. With none, it holds for every recipe."""

    targets: str
    name: str
    body: Body
    is_private: bool = False
    appends: bool = False
    exports: bool = False


Chain = tuple[int, ...]
"""The numbers of the specific assignments that hold, with the one that wins last."""


class _Way(NamedTuple):
    """How a rule makes one of its targets."""

    rule: Rule
    pattern: str
    prerequisites: Sequence[str]


def _stem(pattern: str, name: str) -> str:
    """Empty unless the pattern matches, whatever the name stands for."""
    before, percent, after = pattern.partition("%")
    is_match = percent and name.startswith(before) and name[len(before) :].endswith(after)
    return name[len(before) : len(name) - len(after)] if is_match else ""


def _overlap(one: str, other: str) -> bool:
    """Whether two names may stand for the same file."""
    ones, others = _OPEN.split(one), _OPEN.split(other)
    starts, ends = sorted([ones[0], others[0]], key=len), sorted([ones[-1], others[-1]], key=len)
    return starts[1].startswith(starts[0]) and ends[1].endswith(ends[0])


class Rules:
    """Those of one Makefile, or of all that one run of Make reads."""

    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self.with_recipe: set[Rule] = set()
        self.definitions: dict[str, list[str]] = {}  # the text of each assignment to a variable
        self.exported: list[str] = []
        self._specifics: list[Specific] = []
        self._chains, self._guesses = cache(self._walk), cache(self._find_guesses)

    def include(self, other: Rules) -> None:
        self.rules += other.rules
        self.with_recipe |= other.with_recipe
        self.exported += other.exported
        for name, texts in other.definitions.items():
            self.definitions.setdefault(name, []).extend(texts)

    def add(self, specific: Specific) -> None:
        self._specifics.append(specific)
        if specific.exports:
            self.exported.append(specific.name)

    def recipe(self, rule: Rule, source: str, run: ir.Stmt) -> Body:
        """Runs it once with each set of variables that it can have."""
        names = frozenset(self._names & self._read_by(source) if self._specifics else ())
        if not names:
            return [run]
        found, is_complete = self._chains(names)
        chains = [[self._specifics[n] for n in chain] for chain in found.get(rule, [()])]
        # Two lists of targets that are not known may share one, which then has the variables of both.
        vague = [each for chain in chains for each in chain if HOLE in self._expanded(each.targets)]
        may_mix = len({each.targets for each in vague}) > 1 and (
            len({each.name for each in vague}) > 1 or any(each.appends for each in vague)
        )
        doubts = [
            ir.ExternalWrite(
                f"it is not known which targets get `{name}`", rule.span, names=FORM.format(name)
            )
            for name in sorted(names)
            if may_mix or not is_complete or len(chains) > _MOST_CHAINS
        ]
        common = [each for each in self._specifics if not each.targets and each.name in names]
        body: list[ir.Stmt] = []
        for chain in chains[:_MOST_CHAINS]:
            settings = [part for each in (*common, *chain) for part in each.body]
            for name in sorted({each.name for each in chain}.intersection(self.exported)):
                settings += exported(name, rule.span)
            body.append(ir.Do(ir.Block([*settings, *doubts, run], ir.TRUE, isolated=True)))
        return body

    @cached_property
    def _names(self) -> set[str]:
        return {specific.name for specific in self._specifics}

    def _read_by(self, source: str) -> set[str]:
        """The variables that a recipe may read, through others too."""
        read, pending = set[str](), [source, *self.exported]
        while pending:
            if _COMPUTED.search(text := pending.pop()):
                return self._names
            new = set(_WORD.findall(text)) - read
            read |= new
            pending += [text for name in new for text in self.definitions.get(name, ()) if "$" in text]
        return read | {name for name in self._names if "$" in name}

    def _expanded(self, text: str, depth: int = 0) -> str:
        """With the value of each variable that is set once. Any other reference stands between two holes."""

        def value(match: re.Match[str]) -> str:
            texts = self.definitions.get(match[1] or match[2], ())
            if len(texts) == 1 and depth < _DEEPEST_NAME and len(text) * len(texts[0]) < 100_000:
                return self._expanded(texts[0].strip(), depth + 1)
            return HOLE + re.sub(r"[\s%:]", "_", match[0]) + HOLE

        return _REFERENCE.sub(value, re.sub(r"\\\r?\n", " ", text))

    @cached_property
    def _ways(self) -> dict[str, list[_Way]]:
        ways: dict[str, list[_Way]] = {}
        for rule in self.rules:
            targets = self._expanded(rule.targets).removesuffix("&").split()
            static, _, needed = self._expanded(rule.prerequisites).rpartition(":")
            if not needed.strip() and (suffixes := _SUFFIX_RULE.fullmatch(rule.targets.strip())):
                targets, needed = [f"%{suffixes[2]}"], f"%{suffixes[1]}"
            prerequisites = needed.replace("|", " ").split()
            for target in targets:
                ways.setdefault(target, []).append(_Way(rule, static.strip() or target, prerequisites))
        return ways

    @cached_property
    def _set_for(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for number, specific in enumerate(self._specifics):
            for target in self._expanded(specific.targets).split():
                found.setdefault(target, []).append(number)
        return found

    @cached_property
    def _patterns(self) -> list[str]:
        return [name for name in {**self._ways, **self._set_for} if "%" in name]

    def _has_recipe(self, name: str) -> bool:
        return any(way.rule in self.with_recipe for way in self._ways.get(name, ()))

    @cached_property
    def _phony(self) -> set[str]:
        return {name for way in self._ways.get(".PHONY", ()) for name in way.prerequisites}

    @cached_property
    def _files(self) -> list[str]:
        """The names that a recipe is seen to make."""
        return [
            name
            for name in {**self._ways, **self._set_for}
            if name not in self._phony and any(map(self._has_recipe, self._matching(name)))
        ]

    @cached_property
    def _open_files(self) -> list[str]:
        return list(filter(_OPEN.search, self._files))

    def _matching(self, name: str) -> list[str]:
        return [*(pattern for pattern in self._patterns if pattern != name and _stem(pattern, name)), name]

    def _find_guesses(self, name: str) -> list[str]:
        """The other names that may stand for the same file."""
        is_plain = not _OPEN.search(name)
        if name in self._phony or (is_plain and self._has_recipe(name)):
            return []
        others = self._files if HOLE in name else self._open_files
        return [o for o in others if o != name and (HOLE in o or not is_plain) and _overlap(name, o)]

    def _own(self, names: Collection[str], *spellings: str) -> list[int]:
        """The assignments to these variables for one file. Of two patterns, Make lets the longer win."""
        holders = dict.fromkeys(holder for spelling in spellings for holder in self._matching(spelling))
        ordered = sorted(holders, key=lambda holder: ("%" not in holder, len(holder)))
        numbers = dict.fromkeys(number for holder in ordered for number in self._set_for.get(holder, ()))
        return [number for number in numbers if self._specifics[number].name in names]

    def _makers(self, name: str) -> Iterator[_Way]:
        is_explicit = self._has_recipe(name) or name in self._phony
        for target in [name] if is_explicit else self._matching(name):
            yield from self._ways.get(target, ())

    def _walk(self, names: Collection[str]) -> tuple[dict[Rule, dict[Chain, None]], bool]:
        """The chains of each rule as far as these variables go, and whether that is all of them."""
        found: dict[Rule, dict[Chain, None]] = {}
        # Any target may be the goal. A step also has the pattern rules above it, which Make uses only once.
        pending = deque((name, Chain(), frozenset[Rule]()) for name in {**self._ways, **self._set_for})
        seen, left = set(), _MOST_STEPS + 4 * len(pending)
        while pending and left > 0:
            name, inherited, above = pending.popleft()
            if (name, inherited) in seen:
                continue
            seen.add((name, inherited))
            guesses = self._guesses(name) if inherited or self._own(names, name) else ()
            for meaning in (name, *guesses):
                # A pattern's `+=` counts again for a prerequisite that matches too, but not on a guess.
                most = 2 if meaning == name and HOLE not in name else 1
                own = [n for n in self._own(names, name, meaning) if inherited.count(n) < most]
                private = {self._specifics[n].name for n in own if self._specifics[n].is_private}
                handed = (*inherited, *(n for n in own if self._specifics[n].name not in private))
                for rule, pattern, needed in self._makers(meaning):
                    left -= 1
                    if rule not in above:
                        found.setdefault(rule, {})[(*inherited, *own)] = None
                    if rule not in above and handed:
                        stem = _stem(pattern, meaning) or HOLE
                        used = above | {rule} if "%" in pattern else above
                        pending += [(each.replace("%", stem, 1), handed, used) for each in needed]
                        left -= len(needed)
        return found, not pending
