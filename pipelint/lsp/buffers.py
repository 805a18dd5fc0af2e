"""An open file, checked with its project around it or without."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress

from lsprotocol import types

from pipelint.lsp.checked import Checked
from pipelint.model import PipelintError
from pipelint.project.projects import Project
from pipelint.project.source import scan
from pipelint.project.workspace import Workspace


class View:
    """What lasts from one version of a file to the next: the files around it, and its last evaluation."""

    def __init__(self, path: str, project: Project, encoding: str) -> None:
        self.path, self.project, self.encoding = path, project, encoding
        self.workspace = Workspace(project.root, project.settings.tree)
        self.workspace.base(path)
        self.workspace.runs = {}
        self.cost = 0.0  # seconds that the last check took
        self._last_parsed: Checked | None = None
        self._last: Checked | None = None

    def checked(self, texts: Mapping[str, str]) -> Checked:
        """`texts` are those of the open files, this one among them."""
        if not self._last or self._last.workspace.given != {**self.workspace.given, **texts}:
            started = time.monotonic()
            self.workspace = self.workspace.changed(texts)
            moved = self._last_parsed and self._last_parsed.moved(self.workspace)
            self._last = moved or self.evaluated()
            self.cost = time.monotonic() - started
        return self._last

    def evaluated(self) -> Checked:
        """The latest texts, with nothing moved."""
        source, workspace = None, self.workspace
        with suppress(PipelintError):  # code that is being typed does not parse, and its own server says so
            source = scan(self.path, workspace.given[self.path], self.project.settings, workspace)
        if source and source.analysis:
            self.workspace = source.analysis.workspace
        self._last = Checked(self.path, self.project, self.workspace, self.encoding, source)
        if source:
            self._last_parsed = self._last
        return self._last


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
