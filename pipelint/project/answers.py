"""All that one evaluator asked about the files, with the answers.

An evaluator knows nothing else of the project. So where an edit changes no answer, its run need not be made
again. Build systems call this a verifying trace.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from pipelint.flow.ir import Module


class Answers:
    """Stands in for its `sources`: each method is that of the first which has one of that name."""

    def __init__(self, sources: Sequence[object]) -> None:
        self.sources = sources
        self.is_claimed = False  # by the plan of a fix, which runs more code in the evaluator
        self._given: dict[tuple[str, tuple[Hashable, ...]], object] = {}

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def ask(*arguments: Hashable) -> object:
            if (name, arguments) not in self._given:
                self._given[name, arguments] = _answer(self.sources, name, arguments)
            return self._given[name, arguments]

        setattr(self, name, ask)  # it is asked of every literal
        return ask

    def hold_for(self, sources: Sequence[object]) -> bool:
        """They are asked in their order, so nothing is asked that a new run would not ask."""
        return all(_is_same(_answer(sources, *asked), given) for asked, given in list(self._given.items()))


def _answer(sources: Sequence[object], name: str, arguments: Sequence[Hashable]) -> object:
    return next(getattr(source, name) for source in sources if hasattr(source, name))(*arguments)


def _is_same(one: object, other: object) -> bool:
    """A workspace keeps the module of a file until its text changes."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return one is other if isinstance(one, Module) else one == other
