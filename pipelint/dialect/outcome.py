"""What comes of migrating or formatting one command."""

from __future__ import annotations

from typing import Literal, NamedTuple

from pipelint.model import HOLE, Problem, Rewrite, Span

Style = Literal["explicit", "short"]


class Migration(NamedTuple):
    """An error among the problems is left for a person; a warning is a remark on the command."""

    rewrite: Rewrite | None = None
    problems: tuple[Problem, ...] = ()


class Gaps(NamedTuple):
    """What is not known of the passes of a command."""

    holes: tuple[tuple[int, int], ...]  # each a word, and an offset in it
    has_passes: bool  # some are known
    reason: str = ""  # why its names are not looked up
    names: tuple[tuple[int, Span, str], ...] = ()  # that nobody is known to define: a word, a span and why
    foreign: bool = False  # its program turns out to be no tool that takes passes


def holes_in(word: int, start: int, text: str) -> list[tuple[int, int]]:
    return [(word, start + offset) for offset, character in enumerate(text) if character == HOLE][:20]
