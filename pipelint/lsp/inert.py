"""Edits that change nothing which an analysis read: comments, blanks, and functions that never ran.

Two tests must agree. Without its comments, the text has the same words. And it is lowered to the same code,
which shows that a `#` in a here-document is no comment, and that an indentation is no mere blank.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from enum import Enum
from itertools import starmap

from pipelint.flow import ir
from pipelint.flow.facts import facts
from pipelint.judge.lost_names import LostNames
from pipelint.languages import signs
from pipelint.languages.passages import Passage, Passages, line_at
from pipelint.lsp.moves import Moves
from pipelint.model import FILE_SPACE, Finding, PipelintError, Span, local
from pipelint.project import source as sources
from pipelint.project.analysis import Outdated
from pipelint.project.source import Sources
from pipelint.project.workspace import Workspace
from pipelint.text.searching import blanked
from pipelint.text.views import Document, Excerpt

# What is searched for in the plain text of a file, its comments too.
_HEEDED = (*signs.CHOOSES.values(), r"(?i)clang|\b(?:RUN|DEFINE|XFAIL|REQUIRES|UNSUPPORTED):|\bEND\.")
_NUMBERED = re.compile(r"\A(#\D*)\d+\Z")  # a variable that a lowering makes up


class Comparison:
    """Of one file, as two workspaces have it."""

    def __init__(self, path: str, moves: Moves, old: Workspace, new: Workspace) -> None:
        self.path, self.moves, self._workspaces = path, moves, (old, new)
        self.passages = old.passages(path), new.passages(path)
        self.functions: list[tuple[ir.Function, ir.Function]] = []  # those whose code has changed
        self._entered: Collection[Span] = ()

    def is_same(self, languages: Collection[str], entered: Collection[Span] = ()) -> bool:
        """But for the bodies of `functions`. Those that were `entered` may turn on any of these."""
        self._entered, self.functions = entered, []
        if not self.is_lowered_alike(languages):
            return False
        old_words, new_words = (
            blanked(each.code, sorted(local(pair[side].span) for pair in self.functions)).split()
            for side, each in enumerate(self.passages)
        )
        return old_words == new_words

    def is_lowered_alike(self, languages: Collection[str]) -> bool:
        modules = (
            [files.module(self.path, language) for files in self._workspaces] for language in languages
        )
        try:
            return all(old and new and self.has_only_moved(old.body, new.body) for old, new in modules)
        except (PipelintError, RecursionError):
            return False

    def has_only_moved(self, old: object, new: object) -> bool:
        """Operations cannot be compared, but only other words would give others."""
        match old, new:
            case _ if type(old) is not type(new):
                return False
            case ir.Function(), ir.Function():
                return self._is_same_function(old, new)
            case ir.Interpret(ir.Literal(Excerpt() as was)), ir.Interpret(ir.Literal(Excerpt() as now)):
                return self.has_only_moved(old.lower(was, ()), new.lower(now, ()))
            case Span(), Span():
                return self._is_same_place(old.start, new.start) and self._is_same_place(old.end, new.end)
            case Document(), _:
                return True
            case Excerpt(), Excerpt():
                return old.text == new.text and self.has_only_moved(old.origins, new.origins)
            case list() | tuple(), list() | tuple():
                return len(old) == len(new) and all(map(self.has_only_moved, old, new))
            case str(), str():
                return old == new or _NUMBERED.sub(r"\1", old) == _NUMBERED.sub(r"\1", new)
        return old == new or not isinstance(old, int | Enum | frozenset)

    def _is_same_place(self, old: int, new: int) -> bool:
        """The start of a file stays where it is, and an end stays in front of what is typed at it."""
        old, new = old % FILE_SPACE, new % FILE_SPACE
        return new in (self.moves.forward(old), self.moves.forward(old - 1) + 1) or old == new == 0

    def _is_same_function(self, old: ir.Function, new: ir.Function) -> bool:
        if old.name != new.name or not self.has_only_moved(old.parameters, new.parameters):
            return False
        if not self.moves.touches(local(old.span)) and old.span not in self._entered:
            return self._is_same_place(old.span.end, new.span.end)
        before, known = self.passages[0].code[slice(*local(old.span))], len(self.functions)
        try:
            is_same = before.split() == self.passages[1].code[slice(*local(new.span))].split()
            is_same = is_same and self.has_only_moved(old.body(), new.body())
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
            and self.has_only_moved(list(was.attributes.items()), list(now.attributes.items()))
        )


def is_inert(source: Sources, workspace: Workspace, moved: Mapping[str, Moves]) -> bool:
    """Whether the source has the same findings with the new texts, which `workspace` has."""
    files = [Comparison(path, moves, source.workspace, workspace) for path, moves in moved.items()]
    if not all(_reads_alike(source, file) for file in files):
        return False
    changed = [file for file in files if file.functions]
    return not changed or (
        all(_runs_alike(source, file) for file in changed) and _has_same_units(source, workspace)
    )


def is_inside_comments(moves: Moves, old: Passages) -> bool:
    """Whether inert edits have left the layout too, which fixes follow."""
    return all(
        was.start > 0
        and old.at(was.start - 1) is Passage.COMMENT
        and "\n" not in moves.old[slice(*was)] + moves.new[slice(*now)]
        for was, now in moves.hunks
    )


def _reads_alike(source: Sources, file: Comparison) -> bool:
    path, settings, (old, new) = file.path, source.settings, file.passages
    # A comment that silences a rule also speaks for the line below it.
    lines = _lines(file.moves, 0)
    if any(re.search(pattern, lines) for pattern in _HEEDED) or "pipelint:" in _lines(file.moves, 1):
        return False
    if old.language != new.language or not file.is_same(source.workspace.lowered(path)):
        return False
    was, now = (sources.alone(path, path, each.text, settings, source.workspace.root) for each in (old, new))
    if was != now and any(isinstance(each, sources.Waiting) for each in (was, now)):
        return False

    def lost(passages: Passages) -> list[tuple[str, Finding]]:
        return list(LostNames(passages, settings.releases, settings.library, lambda at: False).findings())

    return file.has_only_moved(source.workspace.derived(path, LostNames, lambda: lost(old)), lost(new))


def _runs_alike(source: Sources, file: Comparison) -> bool:
    """For a file in which the code of some functions has changed."""
    earlier, lines = source.workspace, _lines(file.moves, 0)
    # These are read by other evaluators, and by searches of their own.
    if source.sequences or source.plugins or source.misnaming or any(w in lines for w in earlier.searched):
        return False
    number = earlier.base(file.path) // FILE_SPACE
    units = [unit for unit in source.analysis.runs.values() if number in unit.numbers]
    entered = {span for unit in units for span in unit.evaluator.uses.entered}
    searched = {text for unit in units for text in unit.evaluator.uses.searched}

    def is_idle(old: ir.Function, new: ir.Function) -> bool:
        is_relevant = any(unit.collector.is_relevant(each) for unit in units for each in (old, new))
        return not is_relevant and old.span not in entered and file.looks_same(old, new, searched)

    # An import in one function changes how the others are lowered, so those that ran are compared too.
    return (
        all(starmap(is_idle, file.functions))
        and file.is_same(earlier.lowered(file.path), entered)
        and all(old.span not in entered for old, _ in file.functions)
    )


def _lines(moves: Moves, reach: int) -> str:
    """The changed ones of both texts. With a `reach` of 1, the line above each is a part of them."""
    return "\n".join(
        text[line_at(text, max(start - reach, 0)).start : end]
        for hunk in moves.lines
        for text, (start, end) in zip((moves.old, moves.new), hunk, strict=True)
    )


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
