"""A text with the commands that are in it. What the engine concludes is a pure function of one of these."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from pipelint import hosts, judge
from pipelint.llvm.catalog.library import Library
from pipelint.model import Change, Command, Context, Edit, Site, Span, Splice, Tool, Unwritable, apply_changes
from pipelint.project.settings import Settings, parse_releases

PIPELINE = "<pipeline>"
"""The path of a text that is one pipeline and nothing else."""

STDIN = "-"
"""The path of a text that has no name."""


class Source(NamedTuple):
    path: str
    text: str
    settings: Settings
    sites: Sequence[Site]


def scan(path: str, text: str, settings: Settings, for_findings: bool = False) -> Source:
    """Raises `PipelintError` for a file that may hold commands and does not parse.

    `for_findings` lets it leave out sites of which the rules have nothing to say.
    """
    if path == PIPELINE:
        return Source(path, text, settings, [Site(_pipeline(text), _Whole(text))])
    name = path
    if path == STDIN and not text.startswith(("#!", "\ufeff#!")):
        name = "stdin.ll" if "RUN:" in text else "stdin.sh"
    is_clean = partial(judge.is_clean, settings.releases, settings.library) if for_findings else None
    return Source(path, text, settings, hosts.sites(name, text, settings.wrappers, is_clean))


def of_pipeline(text: str, llvm: int | str | None) -> Source:
    """One pipeline under the default settings."""
    return scan(PIPELINE, text, _defaults(llvm))


@cache
def _defaults(llvm: int | str | None) -> Settings:
    return (
        Settings(Library()) if llvm is None else _defaults(None)._replace(releases=parse_releases(str(llvm)))
    )


def _pipeline(text: str) -> Command:
    from pipelint.mlir.syntax import looks_like_mlir

    if looks_like_mlir(text):  # as mlir-opt would run it: on the top module
        return Command(Tool.MLIR_PIPELINE, (text,), Context(level="module"))
    return Command(Tool.PIPELINE, (text,))


class _Whole:
    """The place of a pipeline that stands alone, where nothing needs quoting."""

    surroundings = ""

    def __init__(self, text: str) -> None:
        self._text = text
        self.extent = Span(0, len(text))

    def locate(self, word: int, span: Span | None = None) -> Span:
        return span or self.extent

    def write(self, changes: Sequence[Change]) -> list[Edit]:
        splices = [Edit(change.span, change.text) for change in changes if isinstance(change, Splice)]
        if len(splices) == len(changes):
            return splices
        words = apply_changes([self._text], changes)
        if len(words) != 1:
            raise Unwritable("it takes more flags than a pipeline alone can hold")
        return [Edit(self.extent, words[0])]
