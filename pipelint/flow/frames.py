"""Where evaluation stands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pipelint.flow import nodes
from pipelint.flow.ir import Function
from pipelint.flow.nodes import Constant, Node, PathCondition
from pipelint.flow.scopes import Kind, Scope
from pipelint.flow.values import Runner
from pipelint.model import Context, Span, Unknown

OUTPUT, RESULT = "output", "result"
STOPPED, RETURNED, BROKEN = "stopped", "returned", "broken"


class LoopSummary:
    """What one turn of a loop with an unknown item has shown."""

    def __init__(self) -> None:
        self.needs_items = False
        self.reads: list[Node] = []  # the variables that a name with the item in it may be


class Frame(NamedTuple):
    scope: Scope
    control: Scope  # whether the function has returned, and what
    path: PathCondition | None = None
    route: tuple[Span, ...] = ()
    arguments: tuple[Sequence[Node], ...] = ()  # of each call on the route
    active: tuple[Span, ...] = ()  # the functions and files that are running
    context: Context = Context()
    attempts: tuple[tuple[Span, int], ...] = ()
    gaps: tuple[Unknown, ...] = ()
    output: Scope | None = None  # what captures the output
    turns: int = 1  # how often the loops round it repeat it
    root: Function | None = None  # the function that is run with no caller
    inherits: bool = False  # the root is run for a subclass of its own class
    defines_roots: bool = True
    is_guessed: bool = False  # a method on the route was chosen by its name alone
    is_late: bool = False  # a call that was passed over is entered after all, out of its turn
    muted: bool = False
    summary: LoopSummary | None = None
    runner: Runner = Runner.KNOWN
    stands_in: bool = False
    is_second_turn: bool = False  # of a loop of unknown length
    processes: int = 0  # how many of the calls on the route start one


def new_control() -> Scope:
    control = Scope(Kind.FUNCTION)
    no = Constant(False)
    control.slots = {STOPPED: no, RETURNED: no, BROKEN: no, RESULT: nodes.never()}
    return control


def within(outer: Context, inner: Context) -> Context:
    if outer == inner or not any(outer):
        return inner
    return Context(*(mine or theirs for mine, theirs in zip(inner, outer, strict=True)))  # type: ignore[arg-type]
