"""What attributes and outer variables may have been given by code that the evaluator did not follow.

This is a mod analysis by name. A call that is not entered may run any function of that name, and all that
these call. A write to an object that is not known may be one to any object.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from itertools import islice

from pipelint.flow.facts import Owner, facts
from pipelint.flow.nodes import Node
from pipelint.flow.scopes import Closure, Kind, Scope, tick
from pipelint.flow.uses import UseIndex

CONSTRUCTOR = "__init__"

Write = tuple[bool, str]
"""Whether it only adds to the value, and where it is, as a message says it."""


class UnseenWrites:
    """A `time` is that of the last write that was seen. Zero stands for one that anything may follow."""

    def __init__(self, uses: UseIndex) -> None:
        self._uses = uses
        self._calls: dict[str, int] = {}  # by name, when the last was passed over
        self._unplaced: dict[str, dict[bool, int]] = {}  # by attribute, when the last of each kind was
        self.doubted: dict[
            Hashable, Node
        ] = {}  # a read that gave a new node each time would be memoized nowhere
        self._having: dict[str, tuple[int, list[Closure]]] = {}

    def call(self, name: str) -> None:
        self._calls[name] = tick()

    def write(self, attribute: str, appends: bool) -> None:
        self._unplaced.setdefault(attribute, {})[appends] = tick()

    def to_variable(self, scope: Scope, name: str, time: int) -> Iterator[Write]:
        """A module's functions may be called from outside, and its variables are also its attributes."""
        yield from self._to_any_object(name, time) if scope.kind is Kind.MODULE else ()
        self._uses.searched.add(name)
        for closure in scope.functions:
            if name in closure.function.source and (not time or self._may_have_run(closure, time, ())):
                yield from self._writes(closure, name, [Owner.NONE])

    def to_attribute(
        self, subject: Scope, classes: Collection[Scope], name: str, time: int
    ) -> Iterator[Write]:
        """On an object that was made elsewhere, any method may have run."""
        yield from self._to_any_object(name, time)
        shadow = subject.shadow if subject.kind is Kind.OBJECT and not time else None
        for closure in self._with_text(f".{name}"):
            is_own = closure.scope in classes
            if shadow and is_own and closure.function.span in shadow.entered:
                continue
            writes = list(self._writes(closure, name, [Owner.OTHER, Owner.SELF] if is_own else [Owner.OTHER]))
            if writes and ((shadow and is_own) or self._may_have_run(closure, time, classes)):
                yield from writes

    def _to_any_object(self, name: str, time: int) -> Iterator[Write]:
        kinds = self._unplaced.get(name, {}).items()
        return (
            (appends, "from outside its object or module") for appends, written in kinds if written > time
        )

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
        self._uses.searched.add(text)
        searched, found = self._having.get(text, (0, []))
        if searched < len(functions := self._uses.functions):
            found += (
                new for new in islice(functions.values(), searched, None) if text in new.function.source
            )
            self._having[text] = len(functions), found
        return found

    def _writes(self, closure: Closure, name: str, owners: Collection[Owner]) -> Iterator[Write]:
        """A function that cannot be read may do anything with a name that it holds."""
        found, where = facts(closure.function), f"in `{closure.function.name}`"
        for appends in (True, False):
            if found.writes is None or any((owner, name, appends) in found.writes for owner in owners):
                yield appends, where
        for callee in (callee for owner, lent, callee in found.lent if lent == name and owner in owners):
            named = (each.function for each in self._with_text(callee) if each.function.name == callee)
            if any(facts(function).extended for function in named):
                yield True, where
