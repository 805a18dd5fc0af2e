"""What the evaluator asks of the parts above it: the project's files, and which commands matter."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, Protocol, TypeVar

from pipelint.flow import releases
from pipelint.flow.cover import Outcome
from pipelint.flow.ir import Function, Module, Watched
from pipelint.flow.nodes import Node, Taint
from pipelint.flow.scopes import Binding, Closure, Scope
from pipelint.flow.values import Launch
from pipelint.model import Span

Host = TypeVar("Host")
"""The evaluator that an observer watches."""


class Loader(Protocol):
    """Each `origin` is the place that asks, and so tells the folder and the language."""

    def included(self, name: str, origin: Span, language: str) -> Module | None:
        """The file that a script includes. Its name may hold holes."""
        return None

    def program(self, word: str, origin: Span) -> Module | None:
        """The script of the project that the first word of a command names."""
        return None

    def imported(self, path: str, origin: Span) -> Module | None:
        return None

    def defining(self, name: str, origin: Span) -> Module | None:
        """The one other file that defines a name which this one can see."""
        return None

    def with_method(self, name: str, origin: Span, most: int) -> Sequence[Module]:
        return ()

    def is_open_to_changes(self, origin: Span) -> bool:
        """Whether another file can change the variables of this module."""
        return False

    def change(self, name: str, origin: Span) -> Span | None:
        """Where another file may do so."""
        return None

    def text_at(self, span: Span) -> str:
        return ""


class NoFiles(Loader):
    """The loader of a text that stands alone."""


class Observer(Generic[Host]):
    """This one takes no interest in anything. Each subclass answers the questions that concern it."""

    follows_commands = False

    def taint(self, text: str) -> int:
        """Those of `nodes` that a literal has."""
        return 0

    def name_taint(self, name: str) -> int:
        return Taint.VERSION * (releases.names_version(name) or releases.chooses_release(name))

    def is_tool(self, text: str) -> bool:
        """Whether a text is the name of a tool, or of a variable that would hold one."""
        return False

    def is_relevant(self, function: Function) -> bool:
        """Whether it may lead to a site whatever its arguments are."""
        return False

    def is_due(self, closure: Closure, subject: Scope | None) -> bool:
        """False for a function that has been run with no caller, and would show nothing new."""
        return False

    def defined(self, function: Function) -> None: ...

    def called(self, name: str, is_entered: bool) -> None:
        """For each call, with whether it goes into the project's code at once."""

    def may_start(self, program: str) -> bool:
        """Whether it may lead to a tool, or start what its arguments name."""
        return False

    def may_matter(self, evaluator: Host, launch: Launch) -> bool:
        """False if no launch of this program is a site, or leads to one."""
        return False

    def started(self, evaluator: Host, launch: Launch, outcome: Outcome) -> bool:
        """False if it is no site and leads to none, and so is another use of its words."""
        return False

    def assigned(self, evaluator: Host, binding: Binding) -> None:
        """For a value that holds a tool, or a flag that carries a pipeline."""

    def lost(self, evaluator: Host, node: Node, span: Span) -> None:
        """For a value of a program that has a tool and a flag, and goes where it is not followed."""

    def returned(self, evaluator: Host, function: Function, result: Node) -> None:
        """For a function that was run with no caller."""

    def watches(self, subject: object) -> bool:
        """Whether it has to see each `ir.Watched` with this subject in its turn."""
        return False

    def watched(self, evaluator: Host, watched: Watched) -> Node | None:
        """Its value, if the observer follows it."""
        return None
