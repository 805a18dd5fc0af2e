"""One side of a comparison, in terms that the two releases share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class Entry(NamedTuple):
    """A pass, an adaptor or an anchor."""

    text: str  # as its release writes it, with its parameters
    name: str  # without them
    key: str  # its name in the later of the two releases
    # Those that can be compared, defaults included: from what is set, to how that setting is written.
    parameters: Mapping[str, str]
    inner: tuple[Entry, ...] | None = None
    risk: str = ""  # how the pass that took its place differs from it


class Side(NamedTuple):
    entries: tuple[Entry, ...]
    skipped: frozenset[str] = frozenset()  # parameters that the other release does not print
