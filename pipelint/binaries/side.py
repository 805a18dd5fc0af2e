"""One side of a verification: a command, and the real program that runs it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

from pipelint.binaries.binary import Opt, Run, execute
from pipelint.llvm.catalog.library import Library
from pipelint.model import Command

S = TypeVar("S", bound="Side")

_LOADING = ("load", "load-pass-plugin", "load-dialect-plugin")


@dataclass(frozen=True)
class Side(ABC):
    """Each program has a subclass. The input comes from standard input, and the module is printed as text."""

    PROGRAM: ClassVar[str]
    SAMPLES: ClassVar[tuple[str, ...]]

    binary: Opt
    command: Command
    library: Library
    words: Sequence[str] = ()

    @property
    def title(self) -> str:
        return f"{self.PROGRAM} {self.binary.release}"

    def given(self: S, words: Sequence[str]) -> S:
        return replace(self, words=words)

    def run(self, module: bytes) -> Run:
        done = execute(self.binary.path, self.words, module)
        return done._replace(err=done.err.replace(self.binary.path.encode(), self.PROGRAM.encode()))

    @abstractmethod
    def arguments(self, plugins: Sequence[str], plugin_flag: str) -> list[str]:
        """The words of the command that can be run without harm. Raises `Unverifiable`."""

    @abstractmethod
    def idle(self) -> Side:
        """It reads and prints a module as the command does, and runs no pass."""

    @abstractmethod
    def sample(self, name: str) -> bytes:
        """One of `SAMPLES`, as this release reads it."""

    @abstractmethod
    def respelt(self, new: Side) -> list[str]:
        """The words of the migrated command, in the names of this release."""

    def test_input(self, text: bytes) -> bytes:
        """The module of a lit test. Raises `Unverifiable`."""
        return text

    def portable(self, module: bytes) -> bytes:
        """The module in the form that a later release is most likely to read."""
        return module

    def bridge(self, new: Side, plugins: Sequence[str]) -> Side:
        """The new command for this binary, with the plugins that were built for it."""
        loading = dict.fromkeys(word.partition("=")[0] for word in new.words if loads(word))
        words = self.respelt(new.given([word for word in new.words if not loads(word)]))
        return self.given([*(f"{flag}={plugin}" for flag in loading for plugin in plugins), *words])


def loads(word: str) -> bool:
    return word.lstrip("-").partition("=")[0] in _LOADING
