"""The values that a node can have, found on a few ways through its branches and not on all.

This is combinatorial testing. For each class of releases, a greedy cover takes every arm once, and changes
as many answers at a time as it can. All combinations follow if they are few, and else every pair of arms.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from pipelint.flow.limits import FEW_COMBINATIONS, MOST_COMBINATIONS, MOST_WAYS, Work
from pipelint.flow.nodes import Infeasible, Named, Node, PathCondition, Phi, Taint, inputs_of, is_never
from pipelint.flow.operations import EXTERNAL_WRITE, Override, Required
from pipelint.flow.releases import EVERY, Doubt
from pipelint.flow.values import (
    SOURCE_FILE,
    Items,
    Launch,
    Value,
    element,
    is_many,
    is_named_for_flags,
    texts_in,
    unknown_of,
)
from pipelint.flow.ways import ANY, Answers, Arm, Depth, Way
from pipelint.model import HOLE, Release, Shape, Unknown
from pipelint.text.views import Excerpt, hole, unknown_at
from pipelint.text.writer import Argument

_UNNAMED_FILE = re.compile(rf"[\w/{HOLE}]*{HOLE}[\w-]*\.[\w.]+")
_FLAG_OR_NAME = re.compile(r"(?<!\S)(?:-\S*|[^\s\0./]+(?!\S))")


class Outcome(NamedTuple):
    value: Value
    answers: tuple[tuple[Hashable, bool], ...]  # that the value hangs on
    releases: frozenset[Release]
    doubts: frozenset[tuple[Doubt, bool]]
    needs_external_write: bool = False


def flags_and_names(value: Value) -> tuple[str, ...]:
    """Its words without the names of files. Ways that differ only in those need not all be tried."""
    if isinstance(value, Launch) and value.script is None and not value.documents:
        return tuple(_FLAG_OR_NAME.findall(" ".join(value.words)))
    return tuple(_FLAG_OR_NAME.findall(" ".join([text.text for text in texts_in(value)])))


def outcomes(
    node: Node, path: PathCondition | None, work: Work, most: int = MOST_WAYS, depth: Depth = Depth.VALUE
) -> tuple[list[Outcome], bool]:
    """The values that a node can have where a path leads, and whether no other has other flags or names."""
    if node.settled and path is None:
        return [Outcome(node.value, (), EVERY, frozenset())], True
    found: dict[Hashable, Outcome] = {}
    remaining, is_complete = EVERY, True
    while remaining and most > 0:
        cover = _Cover(node, path, work, remaining, most, depth)
        is_complete &= cover.search()
        for outcome in cover.found:
            key = outcome.answers, bool(outcome.doubts)  # or a doubt would be lost for its releases
            if earlier := found.get(key):
                outcome = earlier._replace(
                    releases=earlier.releases | outcome.releases,
                    doubts=earlier.doubts & outcome.doubts,
                    needs_external_write=earlier.needs_external_write and outcome.needs_external_write,
                )
            found[key] = outcome
        remaining -= cover.releases
        most -= len(cover.tried) if most < MOST_WAYS else 0
    return list(found.values()), is_complete and not remaining


class _Tried(NamedTuple):
    answers: Answers
    others: list[Arm]  # that it has not taken, and that could give another value
    choices: Mapping[Hashable, Sequence[Arm]] | None  # None if it came to no value


class _Cover:
    """The ways for one class of releases, which narrows as tests of the release are met."""

    def __init__(
        self,
        node: Node,
        path: PathCondition | None,
        work: Work,
        releases: frozenset[Release],
        most: int,
        depth: Depth = Depth.VALUE,
    ) -> None:
        self._depth = depth
        self._node, self._path, self._work, self._most = node, path, work, most
        self.releases = releases
        self.found: list[Outcome] = []
        self.tried: list[_Tried] = []
        self._blocked: set[Arm] = set()  # those of the ways that came to no value
        self._taken: set[Arm] = set()

    def search(self) -> bool:
        self._try({})
        if not self.tried[0].others:
            return True
        if not self._each_arm():
            return False
        # Where no arm changes a flag or a name, no combination of them will.
        is_plain = self._kinds() == 1 and not self._blocked and not any(way.doubts for way in self.found)
        if is_plain and self._is_two_sided():
            self._combine(FEW_COMBINATIONS)
            return self._each_arm()
        if self._combine(MOST_COMBINATIONS):
            return True
        if self._kinds() > 2 and len(self.tried) > MOST_COMBINATIONS:  # so many have mixed their arms already
            return False
        return self._each_pair() and self._each_arm() and self._is_two_sided() and 0 < self._kinds() <= 2

    def _kinds(self) -> int:
        return len({flags_and_names(outcome.value) for outcome in self.found})

    def _is_two_sided(self) -> bool:
        """Whether every arm with a flag has been taken. The one under `a and not b` may not have been."""
        questions = (
            (way, question) for way in self.tried if way.others for question in (ANY, *dict(way.others))
        )
        return not any(
            isinstance(phi, Phi) and (phi.then if arm else phi.otherwise).taint & (Taint.FLAG | Taint.TOOL)
            for way, question in questions
            for phi, arm in self._open(way, question)
        )

    def _open(self, way: _Tried, question: Hashable) -> list[Arm]:
        """The arms that no way has taken, and that another answer to a question might lead to."""
        others = ((phi, not result) for phi, result in (way.choices or {}).get(question, ()))
        return [arm for arm in others if arm not in self._taken]

    def _is_spent(self) -> bool:
        return len(self.tried) >= self._most or self._work.is_spent

    def _each_arm(self, is_fit: Callable[[Value], object] = lambda value: True) -> bool:
        """False if it stops short: at a limit, or at a value that is not fit."""
        for base in self.tried:  # it grows
            while arms := self._untaken(base):
                if self._is_spent() or not all(is_fit(outcome.value) for outcome in self.found[-1:]):
                    return False
                # A command that takes a variable to be set outside is not judged, so it covers no other arm.
                arms = [arm for arm in arms if not isinstance(arm[0], Override)] or arms[:1]
                if not self._try({**base.answers, **dict(arms)}) and arms[1:]:
                    # The way ended at the last arm that it took, which may go with the earlier answers.
                    reached = self.tried.pop().answers
                    arms = [arm for arm in arms if arm[0] in reached][-1:] or arms[:1]
                    self._try({**base.answers, **dict(arms)})
                self._taken.add(arms[0])
        return all(is_fit(outcome.value) for outcome in self.found[-1:])

    def _untaken(self, base: _Tried) -> list[Arm]:
        """A condition may ask many questions. They no longer matter once it has come out both ways."""
        arms = [arm for arm in base.others if arm not in self._taken]
        if base.choices is None:
            return [arm for arm in arms if arm not in self._blocked][-1:]
        if not arms or self._open(base, ANY):
            return arms
        return [
            (q, answer)
            for q, answer in arms
            if q not in base.choices or isinstance(q, Doubt) or self._open(base, q)
        ]

    def _combine(self, most: int) -> bool:
        """Whether all ways have been tried. That is given up once it shows that they are too many."""
        tree: dict[Arm, Any] = {}  # of the answers that were given, in their order
        entered = 0
        for base in self.tried:  # it grows
            others, branch = set(base.others), tree
            for question, answer in base.answers.items():
                for way in self.tried[entered:]:
                    reduce(lambda level, arm: level.setdefault(arm, {}), way.answers.items(), tree)
                entered = len(self.tried)
                if (other := (question, not answer)) in others and other not in branch:
                    if self._is_spent() or entered >= most:
                        return False
                    branch[other] = {}
                    self._try({**base.answers, question: not answer})
                branch = branch[question, answer]
        return True

    def _each_pair(self) -> bool:
        """Any two questions differ in some bit of their numbers, so some way changes each alone."""
        base = next((way for way in self.tried if way.others), self.tried[0])
        arms = [arm for arm in base.others if not isinstance(arm[0], Override)]
        for bit in range((len(arms) - 1).bit_length() if arms else 0):
            for value in (0, 1):
                if self._is_spent():
                    return False
                self._try(
                    {**base.answers, **dict(arm for n, arm in enumerate(arms) if n >> bit & 1 == value)}
                )
        return True

    def _try(self, preset: Answers) -> bool:
        way = Way(preset, self.releases, self._join)
        outcome = self._follow(way)
        self.releases = way.sample
        if outcome and way.tested:
            outcome = self._with_possible_defaults(way, outcome)
        # An answer that an earlier condition has forced can change only with those before it.
        is_blocked = not outcome and not way.forced.isdisjoint(way.used)
        others = [
            (question, not answer)
            for question, answer in way.answers.items()
            if question not in way.forced
            and not isinstance(question, frozenset)
            and (is_blocked or question in way.used or isinstance(question, Doubt))
        ]
        self.tried.append(_Tried(way.answers, others, way.choices if outcome else None))
        if outcome:
            self.found.append(outcome)
            self._taken.update(way.answers.items(), *way.choices.values())
        else:
            self._blocked.update(way.answers.items())
        return outcome is not None

    def _join(self, node: Node, first: Value) -> None:
        """Settles a node that names no pass on any way, so that no command is tried for each of those.

        A compiler's driver renames its file at each step, and most of a command's ways differ only in that.
        """
        if node.taint & (Taint.LEADS | Taint.VERSION) or not _names_no_pass(first):
            return
        varying = [part for part in inputs_of(node) if not (part.settled or part.may_join)]
        if any(isinstance(node, Named) or part.taint & Taint.FLAG for part in varying):
            return
        values = self._of_arms(node) if isinstance(node, Phi) else self._of_ways(node)
        if not all(map(_names_no_pass, values)):
            return
        unknowns = list(filter(None, map(_as_unknown, values)))
        unknowns = [unknown for unknown in unknowns if unknown.shape is not Shape.PATH] or unknowns
        if len({unknown.shape for unknown in unknowns}) == 1:
            # A caller may fill in what it gives, and so that must not be lost.
            unknown = max(unknowns, key=lambda unknown: unknown.cause == "caller")
            joined = hole(unknown._replace(identity=node))
            is_list = any(isinstance(value, Items) for value in values)
            node.value, node.settled = Items([Argument(joined)]) if is_list else joined, True

    def _of_arms(self, phi: Phi) -> list[Value]:
        """Those of a choice, whatever its condition. Empty unless each arm settles."""
        values = []
        for arm in (phi.then, phi.otherwise):
            if not arm.settled and arm.may_join:
                _Cover(arm, None, self._work, EVERY, 1)._try({})
            if arm.settled:
                values.append(arm.value)
            elif not is_never(arm):
                return []
        return values

    def _of_ways(self, node: Node) -> list[Value]:
        """Those of an operation. Empty once one of them may name a pass."""
        values, remaining = list[Value](), EVERY
        while remaining:
            cover = _Cover(node, None, self._work, remaining, MOST_WAYS)
            cover._try({})
            if not (cover._each_arm(_names_no_pass) and cover._is_two_sided()):
                return []
            values += (outcome.value for outcome in cover.found)
            remaining -= cover.releases
        return values

    def _follow(self, way: Way) -> Outcome | None:
        try:
            if not way.follows(self._path, lenient=not self._node.taint & Taint.BRANCHES):
                return None
            way.start_on_value()
            way.depth = self._depth
            value = way.force(self._node)
        except Infeasible:
            return None
        finally:
            self._work.left -= way.steps + len(way.answers) // 8
        answers = way.answers
        doubts = frozenset([(q, answer) for q, answer in answers.items() if isinstance(q, Doubt)])
        used = tuple([(question, answers[question]) for question in way.used])
        return Outcome(value, used, way.releases, doubts, answers.get(EXTERNAL_WRITE, False))

    def _with_possible_defaults(self, way: Way, outcome: Outcome) -> Outcome | None:
        """A condition may keep a default, such as `none`, from the command. The value is then unknown."""
        if not (defaults := [question for question in way.tested if way.answers.get(question) is False]):
            return outcome
        again = self._follow(Way(way.answers, self.releases, self._join, defaults))
        if again and flags_and_names(again.value) == flags_and_names(outcome.value):
            return outcome
        return self._follow(
            Way(way.answers | {Required(question): True for question in defaults}, self.releases, self._join)
        )


def _names_no_pass(value: Value) -> bool:
    return value is None or _as_unknown(value) is not None


def _as_unknown(value: Value) -> Unknown | None:
    """For a value that is unknown, or the name of a file that is not known in full."""
    if isinstance(value, Items) and len(value.items) == 1 and is_many(value.items[0]):
        value = element(value.items[0])
    if not isinstance(value, Excerpt) or HOLE not in value.text:
        return None
    unknown = unknown_at(value, value.text.index(HOLE))
    if (
        unknown.cause in ("override", "setting")
        or unknown.shape is Shape.RELEASE
        or is_named_for_flags(unknown)
    ):
        return None
    is_file = SOURCE_FILE.fullmatch(value.text) or _UNNAMED_FILE.fullmatch(value.text)
    return unknown._replace(shape=Shape.PATH) if is_file else unknown_of(value)
