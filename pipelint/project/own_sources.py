"""The files in which a project may define passes, for a dialect to read when it meets an unknown name."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from pipelint.model import PipelintError
from pipelint.project import files, progress
from pipelint.project.walk import listing

_IN_MLIR = os.path.join("include", "mlir", "Pass", "PassBase.td")


class OwnSources:
    """Excluded files count too, as a vendored dialect does."""

    def __init__(self, root: str) -> None:
        self._root = root

    @cached_property
    def _paths(self) -> list[str]:
        return listing(self._root, self._is_own).paths

    def _is_own(self, folder: str) -> bool:
        """A copy of MLIR is the release that the project is leaving, and has the very passes that go.

        Only in a fork, where it stands at the top, is it the project.
        """
        if folder == os.path.join(self._root, "mlir"):
            return True
        return not any(os.path.isfile(os.path.join(folder, inner, _IN_MLIR)) for inner in ("", "mlir"))

    @progress.doing(progress.OWN_PASSES)
    def __call__(self, endings: tuple[str, ...], matters: Callable[[bytes], bool]) -> dict[str, str]:
        texts = {}
        for path in self._paths:
            with suppress(PipelintError):
                if path.endswith(endings) and (text := files.read(path, matters)):
                    texts[path] = text
        return texts
