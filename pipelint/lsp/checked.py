"""One version of an open file with its findings, which may be those of an earlier version, moved."""

from __future__ import annotations

import copy
import os
import re
from functools import cache, partial
from pathlib import Path

from lsprotocol import types

from pipelint.lsp import inert
from pipelint.lsp.moves import Moves
from pipelint.lsp.offers import Offers
from pipelint.lsp.placing import placed
from pipelint.lsp.positions import Positions
from pipelint.model import Span, local
from pipelint.project.projects import Project
from pipelint.project.source import Source, Sources
from pipelint.project.workspace import Workspace

_NAMES_LINE = re.compile(r"\bline [0-9]")


class Checked:
    """The file is the first of its workspace. Spans are those of `source`, and positions the editor's."""

    def __init__(
        self, path: str, project: Project, workspace: Workspace, encoding: str, source: Source | None
    ) -> None:
        self.path, self.settings, self.workspace = path, project.settings, workspace
        self.source = source  # None where it does not parse
        self.shown = placed(source) if source else []
        self.offers = Offers(source, project, self.shown) if source else None
        self.keeps_fixes = True  # no edit since `source` can have changed what they are
        self._moves: dict[str, Moves] = {}
        self._positions = cache(partial(Positions, encoding=encoding))

    def moved(self, workspace: Workspace) -> Checked | None:
        """For the texts that this workspace has. None if they may have other findings."""
        if not isinstance(source := self.source, Sources):
            return None
        other = copy.copy(self)
        texts = ((path, source.workspace.text(path), text) for path, text in workspace.given.items())
        other._moves = {path: Moves(old or "", new) for path, old, new in texts if old != new}
        other.workspace, other._positions = workspace, cache(self._positions.__wrapped__)
        for finding, related, _ in self.shown if other._moves else ():
            ends = (Span(end, end) for span in (finding.span, *dict(related)) for end in span)
            if any(map(other.has_changed, ends)) or any(map(_NAMES_LINE.search, finding.notes)):
                return None
        is_ported = bool(source.sequences or source.plugins)  # a port copies code with its comments
        other.keeps_fixes = all(
            not is_ported and inert.is_inside_comments(moves, source.workspace.passages(path))
            for path, moves in other._moves.items()
        )
        return other if inert.is_inert(source, workspace, other._moves) else None

    @property
    def text(self) -> str:
        return self.workspace.given[self.path]

    @property
    def positions(self) -> Positions:
        """Of `text`."""
        return self._positions(self.text)

    def path_at(self, span: Span) -> str:
        return self.workspace.path_at(span.start)

    def has_changed(self, span: Span) -> bool:
        moves = self._moves.get(self.path_at(span))
        return moves is not None and moves.touches(local(span))

    def now(self, span: Span) -> Span:
        """In the latest text of its own file."""
        moves = self._moves.get(self.path_at(span))
        return Span(*map(moves.forward, local(span))) if moves else local(span)

    def then(self, position: types.Position) -> int:
        """The offset that a place of the open file has in `source`."""
        offset, moves = self.positions.offset(position), self._moves.get(self.path)
        return moves.backward(offset) if moves else offset

    def range(self, span: Span) -> types.Range:
        return self._positions(self.workspace.text(self.path_at(span)) or "").range(self.now(span))

    def name(self, span: Span) -> str:
        """Of its file, as seen from the open one."""
        return os.path.relpath(self.path_at(span), os.path.dirname(self.path))

    def uri(self, span: Span) -> str:
        return Path(self.path_at(span)).as_uri()
