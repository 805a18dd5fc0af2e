"""What a long run is busy with, for whoever wants to show it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

OWN_PASSES = "searching for the project's own passes"

_activities: list[str] = []


@contextmanager
def doing(activity: str) -> Iterator[None]:
    _activities.append(activity)
    try:
        yield
    finally:
        _activities.remove(activity)


def current() -> str:
    """The innermost activity, if there is one."""
    return "".join(_activities[-1:])
