"""Edits that change nothing which an analysis read: comments, blanks, and functions that never ran.

Two tests must agree. Without its comments, the text has the same words. And it is lowered to the same code,
which shows that a `#` in a here-document is no comment, and that an indentation is no mere blank.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from enum import Enum

from pipelint.flow import ir
from pipelint.flow.facts import facts
from pipelint.languages import signs
from pipelint.languages.passages import line_at
from pipelint.lsp.moves import Moves
from pipelint.model import FILE_SPACE, PipelintError, Span, local
from pipelint.project import source as sources
from pipelint.project.analysis import Outdated
from pipelint.project.source import Sources
from pipelint.project.workspace import Workspace
from pipelint.text.searching import blanked
from pipelint.text.views import Document, Excerpt

# What is searched for in the plain text of a file, its comments too.
_HEEDED = re.compile(rf"{signs.TRIES_FLAGS}|clang|\b(?:RUN|DEFINE|XFAIL|REQUIRES|UNSUPPORTED):|\bEND\.")
_NUMBERED = re.compile(r"\A(#\D*)\d+\Z")  # a variable that a lowering makes up


class Comparison:
    """Of one file, as two workspaces have it."""

    def __init__(self, path: str, moves: Moves, old: Workspace, new: Workspace) -> None:
        self.path, self.moves, self._workspaces = path, moves, (old, new)
        self._codes = old.passages(path).code, new.passages(path).code
        self.functions: list[tuple[ir.Function, ir.Function]] = []  # those whose code has changed
        self._entered: Collection[Span] = ()
        self.is_inside_code = False  # an expression has gained or lost a comment, which a fix may mind

    def is_same(self, languages: Collection[str], entered: Collection[Span] = ()) -> bool:
        """But for the bodies of `functions`. Those that were `entered` may turn on any of these."""
        self._entered, self.functions = entered, []
        if not self.is_lowered_alike(languages):
            return False
        old_words, new_words = (
            blanked(code, sorted(local(pair[side].span) for pair in self.functions)).split()
            for side, code in enumerate(self._codes)
        )
        return old_words == new_words

    def is_lowered_alike(self, languages: Collection[str]) -> bool:
        modules = (
            [files.module(self.path, language) for files in self._workspaces] for language in languages
        )
        return all(old and new and self._is_same(old.body, new.body) for old, new in modules)

    def _is_same(self, old: object, new: object) -> bool:
        """Operations cannot be compared, but only other words would give others."""
        match old, new:
            case _ if type(old) is not type(new):
                return False
            case ir.Function(), ir.Function():
                return self._is_same_function(old, new)
            case Span(), Span():
                self.is_inside_code |= old.end - old.start != new.end - new.start
                return self._has_moved(old.start, new.start) and self._has_moved(old.end, new.end)
            case Document(), _:
                return True
            case Excerpt(), Excerpt():
                return old.text == new.text and self._is_same(old.origins, new.origins)
            case list() | tuple(), list() | tuple():
                return len(old) == len(new) and all(map(self._is_same, old, new))
            case str(), str():
                return old == new or _NUMBERED.sub(r"\1", old) == _NUMBERED.sub(r"\1", new)
        return old == new or not isinstance(old, int | Enum | frozenset)

    def _has_moved(self, old: int, new: int) -> bool:
        """The start of a file stays where it is, and an end stays in front of what is typed at it."""
        old, new = old % FILE_SPACE, new % FILE_SPACE
        return new in (self.moves.forward(old), self.moves.forward(old - 1) + 1) or old == new == 0

    def _is_same_function(self, old: ir.Function, new: ir.Function) -> bool:
        if old.name != new.name or not self._is_same(old.parameters, new.parameters):
            return False
        if not self.moves.touches(local(old.span)) and old.span not in self._entered:
            return self._has_moved(old.span.end, new.span.end)
        before, known = self._codes[0][slice(*local(old.span))], len(self.functions)
        try:
            is_same = before.split() == self._codes[1][slice(*local(new.span))].split()
            is_same = is_same and self._is_same(old.body(), new.body())
        except PipelintError:
            is_same = False
        if not is_same:
            self.functions[known:] = [(old, new)]
        return (old.binds, old.scoping) == (new.binds, new.scoping)

    def looks_same(self, old: ir.Function, new: ir.Function, searched: Collection[str]) -> bool:
        """Whether the evaluator would learn the same of a function that it does not run."""
        was, now = facts(old), facts(new)
        hits = {text for text in searched if text in old.source}
        return (
            hits == {text for text in searched if text in new.source}
            and (not hits or was._replace(attributes={}, texts=[]) == now._replace(attributes={}, texts=[]))
            and (old.name not in searched or was.texts == now.texts)
            and self._is_same(list(was.attributes.items()), list(now.attributes.items()))
        )


def comparisons(source: Sources, workspace: Workspace, moved: Mapping[str, Moves]) -> list[Comparison] | None:
    """None unless the source has the same findings with the new texts, which `workspace` has."""
    found = [Comparison(path, moves, source.workspace, workspace) for path, moves in moved.items()]
    if not all(_is_inert(source, workspace, each) for each in found):
        return None
    return found if not any(each.functions for each in found) or _has_same_units(source, workspace) else None


def _is_inert(source: Sources, workspace: Workspace, file: Comparison) -> bool:
    path, moves, settings, earlier = file.path, file.moves, source.settings, source.workspace
    lines = "\n".join(_lines(moves, 0))
    # A comment that silences a rule also speaks for the line below it.
    if _HEEDED.search(lines) or any("pipelint:" in text for text in _lines(moves, 1)):
        return False
    if earlier.language(path) != workspace.language(path) or not file.is_same(earlier.lowered(path)):
        return False
    was, now = (sources.alone(path, path, text, settings, earlier.root) for text in (moves.old, moves.new))
    if isinstance(was, sources.Waiting) | isinstance(now, sources.Waiting) and was != now:
        return False
    if not file.functions:
        return True
    # These are read by other evaluators, and by searches of their own.
    if source.sequences or source.plugins or source.misnaming or any(w in lines for w in earlier.searched):
        return False
    units = [
        unit for unit in source.analysis.runs.values() if earlier.base(path) // FILE_SPACE in unit.numbers
    ]
    entered = {span for unit in units for span in unit.evaluator.uses.entered}
    searched = {text for unit in units for text in unit.evaluator.uses.searched}
    for old, new in file.functions:
        if old.span in entered or not file.looks_same(old, new, searched):
            return False
        for function, files in ((old, earlier), (new, workspace)):
            if any(unit.collector.is_relevant(function) for unit in units) or sources.spells_lost_name(
                files.passages(path), settings, function.source
            ):
                return False
    # An import or an option in one function changes how the others are lowered.
    return file.is_same(earlier.lowered(path), entered) and not any(
        old.span in entered for old, _ in file.functions
    )


def _lines(moves: Moves, reach: int) -> Iterator[str]:
    """The changed ones of both texts. With a `reach` of 1, the line above each is a part of them."""
    for hunk in moves.lines:
        for text, (start, end) in zip((moves.old, moves.new), hunk, strict=True):
            yield text[line_at(text, max(start - reach, 0)).start : end]


def _has_same_units(source: Sources, workspace: Workspace) -> bool:
    """Whether the new words lead to no other files, as the searches of the project show."""
    trial = source.workspace.changed(workspace.given, is_trial=True)
    try:
        again = sources.scan(source.path, workspace.given[source.path], source.settings, trial)
    except Outdated:
        return False
    # The plan of a fix adds units of its own.
    units = [unit for unit in source.analysis.units if unit in source.analysis.runs.values()]
    return again.analysis is not None and again.analysis.units == units
