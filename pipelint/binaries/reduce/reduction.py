"""From a pipeline that fails to a smallest one that fails in the same way."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from pipelint.binaries.reduce import search, trees
from pipelint.binaries.reduce.failure import Failure
from pipelint.binaries.reduce.trees import Tree
from pipelint.binaries.reduce.trials import Outcome, Trials
from pipelint.model import PipelintError

MAX_PASSES = 5_000
_TESTS = 3  # how often the test is asked about the first outputs and the last, to see that it is steady


class NoFailure(PipelintError):
    """There is nothing to reduce."""


class Reduction:
    """`best` is at all times the smallest pipeline that was seen to fail, once there is one."""

    def __init__(self, trials: Trials, pipeline: str, say: Callable[[str, str], object]) -> None:
        self.trials = trials
        self.driver = trials.driver
        self.pipeline = pipeline
        self.best = ""
        self.tree = self.driver.tree
        self.failure: Failure | None = None
        self.baseline: Failure | None = None  # what the test says where no pass has run
        self._own_faults = self.driver.faults(pipeline)
        self._say = say
        self._known: dict[str, bool] = {}

    @property
    def size(self) -> int:
        return len(trees.passes(self.tree))

    def run(self) -> None:
        self._require_short(self.tree)
        self._reproduce()
        self._expand()
        jobs = self.trials.processes.jobs
        names = [leaf.name for leaf in trees.passes(self.tree)]
        suspects = [i for i, name in enumerate(names) if self.failure and self.failure.mentions(name)]
        search.narrow(self.size, partial(self._choices_fail, self.tree), jobs, suspects)
        while True:
            for simplify in self.driver.simplifications():
                self._try(simplify(self.tree))
            if search.without_one(self.size, partial(self._choices_fail, self.tree), jobs) is None:
                break
        self._confirm()

    def accepts(self, tree: Tree) -> bool:
        """Whether the resolver finds no fault that the user's own pipeline is free of."""
        return self.driver.faults(self.driver.show(tree)) <= self._own_faults

    def is_same(self, outcome: Outcome) -> bool:
        found = outcome.failure
        return bool(found and self.failure and found.signature == self.failure.signature)

    def _run(self, texts: Sequence[str], tests: int = 1) -> list[Outcome]:
        return self.trials.processes.each(lambda t: self.trials.run(t, self.trials.job.input, tests), texts)

    def _reproduce(self) -> None:
        job = self.trials.job
        empty, whole = self._run(["", self.pipeline], _TESTS)
        self.failure, self.baseline = whole.failure, empty.failure
        if empty.refusal:
            raise PipelintError(f"{job.tool} refuses the input or an argument: {_brief(empty.refusal)}")
        if whole.refusal:
            raise PipelintError(f"{job.tool} refuses the pipeline: {_brief(whole.refusal)}")
        if whole.failure is None:
            raise NoFailure(f"the input does not fail: {job.tool} runs the pipeline to its end")
        if self.is_same(empty) and whole.failure.kind == "test":
            raise NoFailure(
                f"the input does not fail: {whole.failure} both with the pipeline and with no pass"
            )
        if self.is_same(empty):
            raise PipelintError(
                f"the input fails with no pass at all, so no pass is to blame: {whole.failure}"
            )
        self.best = self.pipeline
        self._known[self.pipeline] = True
        contrast = f"; with no pass, {empty.failure}"
        is_test = whole.failure.kind == "test" and empty.failure and empty.failure.kind == "test"
        self._say("fails", f"{whole.failure}{contrast if is_test else ''}")

    def _expand(self) -> None:
        aliases = dict.fromkeys(p.name for p in trees.passes(self.tree) if self.driver.is_alias(p.name))
        expanded = self.driver.expanded(self.trials.ask) if aliases else self.tree
        self._require_short(expanded)
        if aliases and expanded != self.tree and self._fail([expanded])[0]:
            self._take(expanded)
            self._say("expanded", _passes(self.size))
        elif aliases:
            names = ", ".join(f"`{alias}`" for alias in aliases)
            self._say(
                "warning", f"{names} is kept whole: its passes, as far as they can be written, do not fail so"
            )

    def _require_short(self, tree: Tree) -> None:
        if (size := len(trees.passes(tree))) > MAX_PASSES:
            raise PipelintError(
                f"the pipeline runs {size:,} passes, and `reduce` takes at most {MAX_PASSES:,}"
            )

    def _fail(self, candidates: Sequence[Tree]) -> list[bool]:
        texts = [self.driver.show(tree) for tree in candidates]
        new = {t: tree for t, tree in zip(texts, candidates, strict=True) if t not in self._known}
        self._known |= dict.fromkeys(new, False)
        tried = [text for text, tree in new.items() if text and self.accepts(tree)]
        self._known |= zip(tried, map(self.is_same, self._run(tried)), strict=True)
        return [self._known[text] for text in texts]

    def _choices_fail(self, tree: Tree, choices: list[list[int]]) -> list[bool]:
        candidates = [trees.only(tree, choice) for choice in choices]
        verdicts = self._fail(candidates)
        failing = [candidate for candidate, failed in zip(candidates, verdicts, strict=True) if failed]
        smallest = min(failing, key=lambda candidate: len(trees.passes(candidate)), default=None)
        if smallest and len(trees.passes(smallest)) < self.size:
            self._take(smallest)
            self._say("reduced", f"{_passes(self.size)} after {self.trials.runs} runs")
        return verdicts

    def _try(self, tree: Tree) -> None:
        if self.driver.show(tree) != self.driver.show(self.tree) and self._fail([tree])[0]:
            self._take(tree)

    def _take(self, tree: Tree) -> None:
        self.tree, self.best = tree, self.driver.show(tree)

    def _confirm(self) -> None:
        """The one pipeline that runs twice: a failure that comes and goes would have misled the search."""
        [again] = self._run([self.best], _TESTS)
        if self.is_same(again):
            self.failure = again.failure
            return
        if again.failure is None or again.failure.kind == "test":
            raise PipelintError(f"the failure is flaky: `{self.best}` failed once, and not on a second run")
        self._say("warning", f"the failure is flaky in its form: a second run gave {again.failure}")


def _passes(number: int) -> str:
    return f"{number} pass{'es' * (number != 1)}"


def _brief(log: str) -> str:
    return log.partition("\n")[0][:300]
