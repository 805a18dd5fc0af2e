"""An open file, checked with its project around it or without."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from lsprotocol import types

from pipelint.findings import checking
from pipelint.lsp import unclosed
from pipelint.lsp.diagnostics import Shown, shown
from pipelint.lsp.positions import Positions
from pipelint.model import PipelintError
from pipelint.project.settings import Settings
from pipelint.project.source import Source, Sources, scan
from pipelint.project.workspace import Workspace


class Checked(NamedTuple):
    """One version of a file, which is the first of its workspace."""

    path: str
    text: str
    settings: Settings
    workspace: Workspace
    positions: Positions
    source: Source | None  # None where it does not parse
    shown: list[Shown]


class View:
    """What lasts from one version of a file to the next: the files around it, read and lowered."""

    def __init__(self, path: str, settings: Settings, root: str, encoding: str) -> None:
        self.path, self.settings, self.encoding = path, settings, encoding
        self.workspace = Workspace(root, settings.tree)
        self.workspace.base(path)
        self.cost = 0.0  # seconds that the last check took
        self._last: tuple[Mapping[str, str], Checked] | None = None

    def checked(self, texts: Mapping[str, str]) -> Checked:
        """`texts` are those of the open files, this one among them."""
        if self._last and self._last[0] == texts:
            return self._last[1]
        started, text, source = time.monotonic(), texts[self.path], None
        self.workspace = self.workspace.changed(texts)
        with suppress(PipelintError):  # code that is being typed does not parse, and its own server says so
            source = scan(self.path, text, self.settings, self.workspace)
        if isinstance(source, Sources):
            self.workspace = source.workspace
        positions = Positions(text, self.encoding)
        found = shown(source, checking.check(source) + unclosed.findings(source), positions) if source else []
        self._last = texts, Checked(self.path, text, self.settings, self.workspace, positions, source, found)
        self.cost = time.monotonic() - started
        return self._last[1]


class Buffer:
    def __init__(self, uri: str, path: str, is_file: bool, text: str, version: int) -> None:
        self.uri, self.path, self.is_file, self.text, self.version = uri, path, is_file, text, version
        self.root = ""
        # Both are None where the file is not to be checked.
        self.whole: View | None = None  # only the worker checks this one
        self.alone: View | None = None  # it reads no file, so the event loop may
        self.task: asyncio.Task[None] | None = None
        self.published: tuple[int, str, list[types.Diagnostic]] | None = None  # with its version and text

    def still_placed(self) -> list[types.Diagnostic]:
        """The published diagnostics whose lines have neither changed nor moved."""
        _, text, diagnostics = self.published or (0, "", [])
        was, now = text.split("\n"), self.text.split("\n")
        rows = (slice(d.range.start.line, d.range.end.line + 1) for d in diagnostics)
        return [d for d, lines in zip(diagnostics, rows, strict=True) if was[lines] == now[lines]]
