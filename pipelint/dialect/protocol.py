"""All that the judge asks of LLVM and of MLIR. A dialect is a module with these names."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeVar

from pipelint.dialect.outcome import Gaps, Migration, Style
from pipelint.dialect.rule import Rule
from pipelint.model import Command, Problem, Release

Catalogs = TypeVar("Catalogs", contravariant=True)


class Dialect(Protocol[Catalogs]):
    @property
    def RULES(self) -> Sequence[Rule[Any]]: ...

    def problems(self, command: Command, release: Release, library: Catalogs) -> Iterable[Problem]: ...

    def migrate(
        self, command: Command, source: Release | None, target: Release, library: Catalogs
    ) -> Migration:
        """The rewrite that history suggests. Whether the target takes the result is for the judge to say."""

    def reformat(self, command: Command, release: Release, style: Style, library: Catalogs) -> Migration: ...

    def gaps(self, command: Command, release: Release, library: Catalogs) -> Gaps: ...
