"""What a project's source and its build say of its plugins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pipelint.model import Level, Release

FIRST_PORT = Release(15)
"""From here on, opt reads the options of a pass plugin, and clang has no legacy manager."""
SHARED_MANAGER = "legacy"
"""In a ported plugin's pipeline, `legacy(a,b)` runs passes that stay legacy ones in one manager."""
TO_BE_PORTED = "it needs the port of the plugin, which `migrate --fix --unsafe` makes at its registration"


class Offer(NamedTuple):
    """How the new manager gets one of the project's passes."""

    name: str  # in a pipeline
    plugin: str  # the name of its library
    level: Level | None
    printer: str = ""  # the pass that prints what `-analyze` did
    is_made: bool = True  # False where the source has yet to be ported
    is_adapted: bool = False
    asks_aliasing: bool = False
    is_dual: bool = False  # the plugin has a class for each manager


class Loadable(NamedTuple):
    """A library of the project, as it is once it is ported."""

    has_entry: bool  # it has a `llvmGetPassPluginInfo`, without which `-load-pass-plugin` aborts
    has_hooks: bool  # it adds passes to the default pipelines
    is_made: bool


class Plugins:
    """Those of a project with no source."""

    def offers(self, name: str) -> Sequence[Offer]:
        """By the name that a pass has under the legacy manager. Several libraries may have one name."""
        return ()

    def loadable(self, name: str) -> Loadable | None:
        """By the name of the library's file, without its folder, its `lib` and its ending.

        An empty name stands for one that is not known, and finds the library of a project that has only one.
        """
        return None

    def hooking(self) -> Loadable | None:
        """Any library that adds passes to the default pipelines."""
        return None

    def is_option(self, name: str) -> bool:
        """Whether a `cl::opt` of the project has this name."""
        return False
