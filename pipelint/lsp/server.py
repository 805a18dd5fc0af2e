"""The requests and notifications that the server answers."""

from __future__ import annotations

import asyncio
import os
import time
from functools import cached_property

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from pipelint import __version__, hosts
from pipelint.hosts import registrations
from pipelint.lsp import actions, unclosed
from pipelint.lsp.completion import completions
from pipelint.lsp.configuration import Configuration
from pipelint.lsp.hints import hints
from pipelint.lsp.hover import hover
from pipelint.lsp.positions import Positions
from pipelint.lsp.protocol import Protocol
from pipelint.model import Finding, PipelintError
from pipelint.project import checking
from pipelint.project.settings import Settings
from pipelint.project.source import Source, scan

_POLL = 1.0  # seconds between looks at the settings files
_SLOW = 0.05  # a file whose check takes longer is checked only at pauses in the typing
_PAUSE = 0.15
# The host of a buffer that has no file yet.
_SUFFIXES = {
    "shellscript": "sh",
    "makefile": "mk",
    "make": "mk",
    "python": "py",
    "rust": "rs",
    "llvm": "ll",
}


class Buffer:
    """One version of an open file. `settings` is None where it is not to be checked."""

    def __init__(self, path: str, text: str, settings: Settings | None, encoding: str) -> None:
        self.path, self.text, self.settings = path, text, settings
        self.positions = Positions(text, encoding)

    @cached_property
    def source(self) -> Source | None:
        settings = self.settings
        if not settings or not hosts.may_hold_sites(self.text.encode(errors="replace"), settings.wrappers):
            return None
        try:
            return scan(self.path, self.text, settings)
        except PipelintError:  # code that is being typed does not parse, and its own server says so
            return None

    @cached_property
    def findings(self) -> list[Finding]:
        return checking.check(self.source) + unclosed.findings(self.source) if self.source else []


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts: pygls would apply a partial change by its own idea of a line.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("pipelint", __version__, text_document_sync_kind=whole, protocol_cls=Protocol)
        self.configuration = Configuration()
        self.buffers: dict[str, Buffer] = {}
        self.costs: dict[str, float] = {}  # seconds that the last check of each open file took
        self.watcher: asyncio.Task[None] | None = None
        self._complaints: set[str] = set()

    def buffer(self, uri: str) -> Buffer:
        if uri not in self.buffers:
            document = self.workspace.get_text_document(uri)
            is_open = document.version is not None  # for any other URI, pygls stands in the file on disk
            language = document.language_id or ""
            unsaved = f"untitled.{_SUFFIXES.get(language, language)}"
            path = to_fs_path(uri) or os.path.join(self.workspace.root_path or os.getcwd(), unsaved)
            encoding = self.workspace.position_encoding or "utf-16"
            buffer = Buffer(
                path,
                document.source if is_open else "",
                self._settings(path) if is_open else None,
                getattr(encoding, "value", encoding),
            )
            self.buffers[uri] = buffer
        return self.buffers[uri]

    def _settings(self, path: str) -> Settings | None:
        try:
            return self.configuration.settings(path)
        except PipelintError as error:
            self._complain(error)
            return None

    def _complain(self, error: PipelintError) -> None:
        if str(error) not in self._complaints:
            self._complaints.add(str(error))
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"pipelint: {error}"))

    def publish(self, uri: str) -> None:
        started, buffer = time.monotonic(), self.buffer(uri)
        try:
            found = [actions.diagnostic(finding, buffer.positions) for finding in buffer.findings]
        except PipelintError as error:  # a catalog is read when it is first needed
            self._complain(error)
            buffer.source, found = None, []
        self.costs[uri] = time.monotonic() - started
        version = self.workspace.get_text_document(uri).version
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))

    def reload(self) -> None:
        self.configuration.forget()
        self.buffers.clear()
        self._complaints.clear()
        for uri in list(self.costs):
            self.publish(uri)
        workspace = self.client_capabilities.workspace
        if workspace and workspace.inlay_hint and workspace.inlay_hint.refresh_support:
            self.workspace_inlay_hint_refresh(None)

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_POLL)
            if self.configuration.is_stale():
                self.reload()


server = Server()


@server.feature(types.INITIALIZED)
def _initialized(params: types.InitializedParams) -> None:
    server.watcher = asyncio.create_task(server.watch())


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.buffers.pop(uri, None)
    if server.configuration.is_stale():
        server.reload()
    server.publish(uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    uri, version = params.text_document.uri, params.text_document.version
    server.buffers.pop(uri, None)

    def publish_if_latest() -> None:
        if uri in server.costs and server.workspace.get_text_document(uri).version == version:
            server.publish(uri)

    if server.costs.get(uri, 0) > _SLOW:
        asyncio.get_running_loop().call_later(_PAUSE, publish_if_latest)
    else:
        publish_if_latest()


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    buffer = server.buffer(params.text_document.uri)
    is_code = buffer.path.endswith(tuple(registrations.SUFFIXES))
    registers = is_code and registrations.may_register(buffer.text.encode(errors="replace"))
    if registers or server.configuration.is_stale():
        server.reload()


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(params: types.DidChangeWatchedFilesParams) -> None:
    server.reload()


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.buffers.pop(uri, None)
    server.costs.pop(uri, None)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(["quickfix", actions.FIX_ALL]))
def _code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    buffer = server.buffer(params.text_document.uri)
    if buffer.source is None:
        return []
    return list(actions.code_actions(buffer.source, buffer.findings, buffer.positions, params))


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=list("=,(<;{")))
def _completion(params: types.CompletionParams) -> types.CompletionList:
    buffer = server.buffer(params.text_document.uri)
    if buffer.settings is None:
        return types.CompletionList(is_incomplete=False, items=[])
    cursor = buffer.positions.offset(params.position)
    items = completions(buffer.path, buffer.text, buffer.settings, cursor, buffer.positions)
    return types.CompletionList(is_incomplete=False, items=list(items))


@server.feature(types.TEXT_DOCUMENT_HOVER)
def _hover(params: types.HoverParams) -> types.Hover | None:
    buffer = server.buffer(params.text_document.uri)
    found = hover(buffer.source, buffer.positions.offset(params.position)) if buffer.source else None
    if found is None:
        return None
    return types.Hover(
        types.MarkupContent(types.MarkupKind.Markdown, found[1]), buffer.positions.range(found[0])
    )


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
def _inlay_hints(params: types.InlayHintParams) -> list[types.InlayHint]:
    buffer = server.buffer(params.text_document.uri)
    found = hints(buffer.source, buffer.positions.span(params.range)) if buffer.source else []
    return [types.InlayHint(buffer.positions.at(at), label, tooltip=why) for at, label, why in found]
