"""Working a value out: once for each way that the branches on the way to it can go."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Mapping
from heapq import heappop, heappush
from itertools import count, islice
from typing import NamedTuple

from pipelint.flow.conditions import Equals, truth
from pipelint.flow.nodes import BRANCHES, VERSION, Assumed, Binding, Chosen, Infeasible, Node
from pipelint.flow.operations import SETTING, Override, Required
from pipelint.flow.releases import EVERY, Doubt
from pipelint.flow.values import Launch, Test, Value, texts_in
from pipelint.model import Release

MOST_COMBINATIONS = 32
"""Past this many ways, a further one is tried only if it takes an arm that no other has."""
MOST_WAYS = 128
_MOST_IN_VAIN = 1500  # work on ways that give no new words
_LONGEST_PATH = 200
_LEAST_FLOOR, _MOST_FLOOR = 2_000, 50_000
_MOST_SAVED = 500_000  # of what earlier files have left over, so that no one loop can use a whole project's
_TELLING_WORD = re.compile(r"(?<!\S)(?:-\S*|[^\s\0./]+(?!\S))")
_TELLING, _OTHER, _COMBINED = range(3)

Answers = Mapping[Hashable, bool]


class Path(NamedTuple):
    """The conditions under which a statement runs, the innermost first."""

    condition: Node
    wanted: bool
    outer: Path | None
    is_switch: bool = False  # if it is constant, it is one that a user flips by hand


def release_tests(path: Path | None) -> Path | None:
    """The path without its other conditions. It is taken where no way through these was found in time."""
    steps = []
    while path:
        steps += [path] * bool(path.condition.marks & VERSION)
        path = path.outer
    for step in reversed(steps):
        path = step._replace(outer=path)
    return path


class World:
    """One set of answers to the questions that conditions ask, given as they come up."""

    def __init__(self, preset: Answers, defaults: Collection[Hashable] = ()) -> None:
        """The variables of `defaults` have their default in conditions too."""
        self._preset, self._defaults = preset, defaults
        self.tested: set[Override] = set()  # variables with a default, which a condition took to be set
        self.answers: dict[Hashable, bool] = {}
        self.forced: set[Hashable] = set()  # no other answer would let the statement run
        self.used: dict[Hashable, None] = {}
        self.telling: set[Hashable] = set()  # they choose between flags
        self.releases = EVERY
        self.work = 0
        self._guessing = False
        self._subjects: set[Hashable] = set()
        self._consulted = 0
        self._testing = False
        self._values: tuple[dict[Node, Value], ...] = {}, {}  # as text, and as a test
        self._truths: dict[Node, bool] = {}

    def start_on_value(self) -> None:
        self.used, self._values, self._truths = {}, ({}, {}), {}

    def force(self, node: Node) -> Value:
        if node.settled:
            return node.value
        values = self._values[self._testing]
        if node in values:
            self._consulted += 1
            return values[node]
        before = self._consulted
        self.work += 1
        value = node.compute(self)
        if before == self._consulted:
            node.value, node.settled = value, True
        else:
            values[node] = value
        return value

    def decide(self, question: Hashable, wanted: bool = True, forced: bool = False) -> bool:
        self._consulted += 1
        if isinstance(question, Required):
            if self._testing or not (forced or question in self.answers or question in self._preset):
                return False
            forced = True
        elif isinstance(question, Override):
            if self._testing:
                if question is SETTING or question in self._defaults:
                    return False
                self.tested.add(question)
                return True  # a switch with a default can be set to anything
            wanted = forced and wanted
        answer = self.answers.get(question)
        if answer is None:
            if isinstance(question, frozenset):
                if self.releases <= question or not self.releases & question:
                    return self.releases <= question
            elif isinstance(question, Equals) and question.subject in self._subjects:
                return False
            elif self._guessing:
                return wanted
            answer = self._preset.get(question, wanted) if self._preset else wanted
            self._answer(question, answer)
            if forced:
                self.forced.add(question)
        self.used[question] = None
        return answer

    def _answer(self, question: Hashable, answer: bool) -> None:
        self.answers[question] = answer
        if isinstance(question, frozenset):
            self.releases = self.releases & question if answer else self.releases - question
        elif isinstance(question, Equals) and answer:
            self._subjects.add(question.subject)

    def holds(self, node: Node, wanted: bool = True, forced: bool = False) -> bool:
        """An open question is answered so that the condition comes out as `wanted`."""
        if node.settled and isinstance(node.value, bool):
            return node.value
        if node in self._truths:
            self._consulted += 1
            return self._truths[node]
        before = self._consulted
        self.work += 1
        result = self._holds(node, wanted, forced)
        if before != self._consulted:
            self._truths[node] = result
        return result

    def chooses_flags(self, condition: Node) -> bool:
        before = len(self.answers)
        result = self.holds(condition)
        if new := len(self.answers) - before:
            self.telling.update(islice(reversed(self.answers), new))
        return result

    def may_hold(self, node: Node) -> bool:
        """Only the release is asked about, so that a filter does not double the ways for each item."""
        guessing, self._guessing = self._guessing, True
        try:
            return self.holds(node)
        finally:
            self._guessing = guessing

    def _holds(self, node: Node, wanted: bool, forced: bool) -> bool:
        if isinstance(node, Assumed):
            self.work += len(node.answers)
            return all(self.decide(q, answer, forced and wanted) == answer for q, answer in node.answers)
        inner = node.held if isinstance(node, Binding) else node
        if isinstance(inner, Chosen) and inner.depth < _LONGEST_PATH:
            then = True if inner.then is inner.condition else inner.then.value
            otherwise = False if inner.otherwise is inner.condition else inner.otherwise.value
            hoped = then is not (not wanted)
            only_way = not hoped or otherwise is (not wanted)
            taken = inner.then if self.holds(inner.condition, hoped, forced and only_way) else inner.otherwise
            return self.holds(taken, wanted, forced)
        testing, self._testing = self._testing, True
        try:
            value = node.value if node.settled else self.force(node)
        finally:
            self._testing = testing
        if node.truth is None or node.truth[0] is not value:
            node.truth = value, truth(value)
        if isinstance(test := node.truth[1], Test):
            return self.decide(test.question, wanted != test.negated, forced) != test.negated
        return test

    def follows(self, path: Path | None, lenient: bool) -> bool:
        """With `lenient`, code behind a constant switch such as `DEBUG=0` counts as run."""
        steps: list[Path] = []
        while path and len(steps) < _LONGEST_PATH:
            steps.append(path)
            path = path.outer
        self.work += len(steps)
        for condition, wanted, _, is_switch in reversed(steps):
            before = self._consulted
            holds = self.holds(condition, wanted, forced=True)
            is_flipped = lenient and is_switch and before == self._consulted and not condition.marks & VERSION
            if holds != wanted and not is_flipped:
                return False
        return True


class Outcome(NamedTuple):
    value: Value
    answers: tuple[tuple[Hashable, bool], ...]  # that the value hangs on
    releases: frozenset[Release]
    doubts: frozenset[tuple[Doubt, bool]]
    needs_setting: bool = False


class Budget:
    """Work that is left. Each file adds to it by its length, so that time grows no faster than the input."""

    def __init__(self) -> None:
        self.left, self._floor = 150_000, _MOST_FLOOR
        self._has_run_out = False

    @property
    def has_run_out(self) -> bool:
        """At any time, so that some work may have been left undone."""
        return self._has_run_out or self.left <= 0

    def grant(self, characters: int) -> None:
        """Even a short function gets a floor of work, which sinks while the work finds nothing."""
        self._has_run_out = self.has_run_out
        if self.left < self._floor:
            self._floor = max((self._floor + max(self.left, 0)) // 2, _LEAST_FLOOR)
        self.left = min(max(self.left, self._floor), _MOST_SAVED) + 5 * characters

    def reward(self) -> None:
        self._floor = _MOST_FLOOR


def outcomes(
    node: Node, path: Path | None, budget: Budget, most: int = MOST_WAYS
) -> tuple[list[Outcome], bool]:
    """The values that a node can have where a path leads, and whether they are all of them."""
    if node.settled and path is None:
        return [Outcome(node.value, (), EVERY, frozenset())], True
    found: dict[Hashable, Outcome] = {}
    seen: set[tuple[Hashable, bool]] = set()
    # First the arms that choose flags or releases, then the other arms, and last their combinations.
    pending: list[tuple[int, int, list[tuple[Hashable, bool]], int]] = [(_TELLING, 0, [], 0)]
    order, kinds = count(1), set[tuple[str, ...]]()
    tried = in_vain = 0
    while pending:
        rank, _, answers, length = heappop(pending)
        preset = dict(answers[:length])
        if length:
            question, answer = answers[length - 1]
            preset[question] = not answer
            if rank != _COMBINED and (question, not answer) in seen:
                heappush(pending, (_COMBINED, next(order), answers, length))
                continue
        if rank != _TELLING and in_vain > _MOST_IN_VAIN:
            return list(found.values()), 0 < len(kinds) <= 2
        if tried >= (1 if budget.left <= 0 else min(most, MOST_COMBINATIONS) if rank == _COMBINED else most):
            return list(found.values()), rank == _COMBINED and 0 < len(kinds) <= 2
        tried += 1
        world = World(preset)
        outcome = _attempt(world, node, path)
        if outcome and world.tested:
            outcome = _with_possible_defaults(world, node, path, outcome)
        budget.left -= world.work + len(world.answers)
        in_vain += world.work
        answers = list(world.answers.items())
        if not answers and tried == 1:  # there is one way only
            return [outcome] if outcome else [], True
        if outcome:
            seen.update(answers)
            if (kind := telling_words(outcome.value)) not in kinds:
                kinds.add(kind)
                in_vain = 0
            if earlier := found.get(outcome.answers):
                releases, doubts = earlier.releases | outcome.releases, earlier.doubts & outcome.doubts
                needs_setting = earlier.needs_setting and outcome.needs_setting
                outcome = earlier._replace(releases=releases, doubts=doubts, needs_setting=needs_setting)
            found[outcome.answers] = outcome
        for position, (question, _) in enumerate(answers[length:], length + 1):
            of_release = isinstance(question, (frozenset, Doubt))
            if (of_release or not outcome or question in world.used) and question not in world.forced:
                tells = of_release or question in world.telling
                heappush(pending, (_TELLING if tells else _OTHER, next(order), answers, position))
    return list(found.values()), True


def _with_possible_defaults(world: World, node: Node, path: Path | None, outcome: Outcome) -> Outcome | None:
    """A condition may keep a default, such as `none`, from the command. The value is then unknown."""
    if not (defaults := [question for question in world.tested if world.answers.get(question) is False]):
        return outcome
    strict = World(world.answers, defaults)
    again = _attempt(strict, node, path)
    world.work += strict.work
    if again and telling_words(again.value) == telling_words(outcome.value):
        return outcome
    return _attempt(World(world.answers | {Required(question): True for question in defaults}), node, path)


def telling_words(value: Value) -> tuple[str, ...]:
    """Its words without the names of files. Ways that differ only in those need not all be tried."""
    if isinstance(value, Launch) and value.script is None and not value.documents:
        return tuple(_TELLING_WORD.findall(" ".join(value.words)))
    return tuple(_TELLING_WORD.findall(" ".join([text.text for text in texts_in(value)])))


def _attempt(world: World, node: Node, path: Path | None) -> Outcome | None:
    try:
        if not world.follows(path, lenient=not node.marks & BRANCHES):
            return None
        world.start_on_value()
        value = world.force(node)
    except Infeasible:
        return None
    answers = world.answers
    doubts = frozenset([(q, answer) for q, answer in answers.items() if isinstance(q, Doubt)])
    used = tuple([(question, answers[question]) for question in world.used])
    return Outcome(value, used, world.releases, doubts, answers.get(SETTING, False))
