"""What one file defines, uses and sets, by name. No comment is a part of it."""

from __future__ import annotations

from functools import cached_property

from pipelint.languages import definitions
from pipelint.languages.passages import Passages


class Facts:
    def __init__(self, file: Passages) -> None:
        self._file = file

    @property
    def code(self) -> str:
        return self._file.code

    @cached_property
    def words(self) -> frozenset[str]:
        return definitions.words(self.code)

    @cached_property
    def methods(self) -> set[str]:
        return definitions.methods(self._file.language, self.code)

    @cached_property
    def called_methods(self) -> set[str]:
        return definitions.called_methods(self._file.language, self.code)

    @cached_property
    def own_names(self) -> set[str]:
        return definitions.own_names(self._file)
