"""What comes of migrating or formatting one command."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pipelint.model import Problem, Rewrite

Style = Literal["explicit", "short"]


class Migration(NamedTuple):
    """An error among the problems is left for a person; a warning is a remark on the command."""

    rewrite: Rewrite | None = None
    problems: tuple[Problem, ...] = ()
