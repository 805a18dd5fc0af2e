"""One way through the branches that a value hangs on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping
from enum import Enum
from typing import NamedTuple

from pipelint.flow.conditions import Equals, Exists, truth
from pipelint.flow.limits import LONGEST_PATH
from pipelint.flow.nodes import Assumed, Named, Node, PathCondition, Phi, Postponed, Taint
from pipelint.flow.operations import EXTERNAL_WRITE, Override, Required
from pipelint.flow.releases import EVERY, Doubt
from pipelint.flow.values import Test, Value
from pipelint.model import Release

Arm = tuple[Hashable, bool]
"""A question, and one answer to it."""
ANY = "any"
"""In the place of a question: a value that was worked out earlier, and may hang on any."""
Answers = Mapping[Hashable, bool]


class Depth(Enum):
    """What a way is after. Each has the taints for which a loop that was put off is run."""

    PROGRAM = 0
    PATH = Taint.VERSION
    VALUE = -1


class _Witness(NamedTuple):
    answers: Answers
    opposite: frozenset[Arm]
    forced: set[Hashable]
    tested: set[Override]
    subjects: set[Hashable]
    releases: frozenset[Release]


class Way:
    """One set of answers to the questions that conditions ask, given as they come up."""

    def __init__(
        self,
        preset: Answers,
        releases: frozenset[Release],
        join: Callable[[Node, Value], None],
        defaults: Collection[Hashable] = (),
    ) -> None:
        """It is for some of `releases`. The variables of `defaults` have their default in conditions too."""
        self._preset, self._defaults, self._join = preset, defaults, join
        self.sample = releases  # those of them that answer as it has
        self.tested: set[Override] = set()  # variables with a default, which a condition took to be set
        self.answers: dict[Hashable, bool] = {}
        self.forced: set[Hashable] = set()  # no other answer would let the statement run
        self.used: dict[Hashable, None] = {}
        self.choices: dict[Hashable, list[Arm]] = {}  # for each question, the arms that its answer led to
        self.depth = Depth.PATH
        self.releases = EVERY
        self._asked: list[Hashable] | None = None  # by the condition that is being worked out
        self.steps = 0
        self._guessing = False
        self._subjects: set[Hashable] = set()
        self._consulted = 0
        self._testing = False
        self._values: tuple[dict[Node, Value], ...] = {}, {}  # as text, and as a test
        self._truths: dict[Node, bool] = {}

    def start_on_value(self) -> None:
        self.used, self.choices, self._values, self._truths = {}, {}, ({}, {}), {}

    def force(self, node: Node) -> Value:
        if node.settled:
            return node.value
        values = self._values[self._testing]
        if node in values:
            self._note(ANY)
            return values[node]
        if isinstance(node, Postponed) and not (node.is_resolved or node.taint & self.depth.value):
            self._consulted += 1
            return node.stand_in
        before = self._consulted
        self.steps += 1
        value = node.compute(self)
        if before == self._consulted:
            node.value, node.settled = value, True
        elif node.may_join and self.depth is Depth.VALUE:
            node.may_join = False
            self._join(node, value)
        if node.settled:
            return node.value
        values[node] = value
        return value

    def decide(self, question: Hashable, wanted: bool = True, forced: bool = False) -> bool:
        self._consulted += 1
        if isinstance(question, Required):
            if self._testing or not (forced or question in self.answers or question in self._preset):
                return False
            forced = True
        elif isinstance(question, Exists | Doubt):
            if question.is_assumed and not (self._testing or question in self.answers):
                return True
        elif isinstance(question, Override):
            if self._testing:
                if question is EXTERNAL_WRITE or question in self._defaults:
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
            is_free = not (forced or isinstance(question, frozenset))
            answer = self._answer(question, self._preset.get(question, wanted) if is_free else wanted)
            if forced:
                self.forced.add(question)
        self.used[question] = None
        if self._asked is None:
            self.choices.setdefault(question, []).append((question, answer))
        else:
            self._asked.append(question)
        return answer

    def _answer(self, question: Hashable, answer: bool) -> bool:
        if isinstance(question, frozenset):
            answer = not self.sample.isdisjoint(question) if answer else self.sample <= question
            narrowed = frozenset.intersection if answer else frozenset.difference
            self.releases, self.sample = narrowed(self.releases, question), narrowed(self.sample, question)
        elif isinstance(question, Equals) and answer:
            self._subjects.add(question.subject)
        self.answers[question] = answer
        return answer

    def holds(self, node: Node, wanted: bool = True, forced: bool = False) -> bool:
        """An open question is answered so that the condition comes out as `wanted`."""
        if node.settled and isinstance(node.value, bool):
            return node.value
        if node in self._truths:
            self._note(ANY)
            return self._truths[node]
        before = self._consulted
        self.steps += 1
        result = self._holds(node, wanted, forced)
        if before != self._consulted:
            self._truths[node] = result
        return result

    def _note(self, question: Hashable) -> None:
        self._consulted += 1
        if self._asked is not None:
            self._asked.append(question)

    def chooses(self, phi: Phi) -> bool:
        condition = phi.condition
        if self._asked is not None:
            return self.holds(condition)
        asked = self._asked = []
        try:
            result = self.holds(condition)
        finally:
            self._asked = None
        for question in asked:
            self.choices.setdefault(question, []).append((phi, result))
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
            self.steps += len(node.answers)
            return all(self.decide(q, answer, forced and wanted) == answer for q, answer in node.answers)
        inner = node.held if isinstance(node, Named) else node
        if isinstance(inner, Phi) and inner.depth < LONGEST_PATH:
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

    def follows(self, path: PathCondition | None, lenient: bool) -> bool:
        """With `lenient`, code behind a constant switch such as `DEBUG=0` counts as run."""
        steps: list[PathCondition] = []
        while path and len(steps) < LONGEST_PATH and not self._resume(path):
            steps.append(path)
            path = path.outer
        checked, is_exact = self.steps, not self._defaults
        for step in reversed(steps):
            before, self.steps = self._consulted, self.steps + 1
            if self.holds(step.condition, step.wanted, forced=True) != step.wanted:
                is_constant = before == self._consulted and not step.condition.taint & Taint.VERSION
                if not (lenient and step.is_switch and is_constant):
                    self.start_on_value()
                    self.holds(step.condition, step.wanted)  # so that `used` has just the answers to blame
                    return False
                is_exact = False
            if is_exact and self.steps - checked > len(self.answers) // 8 + 8:
                checked, step.witness = self.steps, self._witness()
        return True

    def _witness(self) -> _Witness:
        opposite = frozenset([(question, not answer) for question, answer in self.answers.items()])
        return _Witness(
            dict(self.answers),
            opposite,
            set(self.forced),
            set(self.tested),
            set(self._subjects),
            self.releases,
        )

    def _resume(self, path: PathCondition) -> bool:
        """Takes over the answers with which an earlier way came this far, unless it is to give others."""
        witness = path.witness
        if not isinstance(witness, _Witness) or self._defaults or self.sample.isdisjoint(witness.releases):
            return False
        if not witness.opposite.isdisjoint(self._preset.items()):
            return False
        self.answers, self.forced, self.tested = (
            dict(witness.answers),
            set(witness.forced),
            set(witness.tested),
        )
        self._subjects, self.releases = set(witness.subjects), witness.releases
        self.sample &= witness.releases
        return True
