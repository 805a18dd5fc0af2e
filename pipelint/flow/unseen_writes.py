"""Which attributes may have been written where the evaluator did not look.

This is a mod analysis by name. A call that is not entered may run any function of that name, and all that
these call. A write to an object that is not known may be one to any object.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from pipelint.flow.facts import facts
from pipelint.flow.scopes import Closure, Scope, tick
from pipelint.flow.uses import UseIndex

CONSTRUCTOR = "__init__"


class Write(NamedTuple):
    where: str  # as a message says it
    appends: bool


class UnseenWrites:
    def __init__(self, uses: UseIndex) -> None:
        self._uses = uses
        self._calls: dict[str, int] = {}  # by name, when the last was passed over
        self._unplaced: dict[str, dict[bool, int]] = {}  # by attribute, when the last of each kind was
        self._having: dict[str, tuple[int, list[Closure]]] = {}

    def call(self, name: str) -> None:
        self._calls[name] = tick()

    def write(self, attribute: str, appends: bool) -> None:
        self._unplaced.setdefault(attribute, {})[appends] = tick()

    def since(self, time: int, attribute: str, classes: Collection[Scope]) -> Iterator[Write]:
        """For an object of these classes."""
        for appends, written in self._unplaced.get(attribute, {}).items():
            if written > time:
                yield Write("on an object that is not known", appends)
        for closure in self._with_text(f".{attribute}"):
            function = closure.function
            if self._may_have_run(closure, time, classes):
                for name, is_own, appends in facts(function).writes:
                    if name == attribute and (closure.scope in classes or not (is_own and function.binds)):
                        yield Write(f"in `{function.name}`", appends)

    def _may_have_run(self, first: Closure, time: int, classes: Collection[Scope]) -> bool:
        """An object's own constructor is always entered. Python calls other special methods unasked."""
        callers, seen = [first], set()
        for closure in callers:  # it grows
            function = closure.function
            constructs = function.name == CONSTRUCTOR
            name = closure.scope.name if constructs else function.name
            if not name or name in seen or (constructs and closure.scope in classes):
                continue
            seen.add(name)
            is_implicit = function.binds == "setter" or (closure.scope in classes and name.endswith("__"))
            if is_implicit or function.span in self._uses.escaped or self._calls.get(name, 0) > time:
                return True
            callers += self._with_text(f".{name}(" if function.binds and not constructs else f"{name}(")
        return False

    def _with_text(self, text: str) -> list[Closure]:
        """More functions come into view with each module, and each is searched once."""
        searched, found = self._having.get(text, (0, []))
        if searched < len(functions := self._uses.functions):
            found += (
                new for new in islice(functions.values(), searched, None) if text in new.function.source
            )
            self._having[text] = len(functions), found
        return found
