"""The requests and notifications that the server answers."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from pipelint import __version__
from pipelint.languages import LIT_CONFIGURATIONS, linking
from pipelint.languages.compiled import registrations
from pipelint.lsp import actions
from pipelint.lsp.buffers import Buffer, View
from pipelint.lsp.checked import Checked
from pipelint.lsp.completion import TRIGGERS, completions
from pipelint.lsp.configuration import Configuration
from pipelint.lsp.diagnostics import diagnostics
from pipelint.lsp.hints import hints
from pipelint.lsp.hover import hover
from pipelint.lsp.protocol import Protocol
from pipelint.lsp.worker import Worker
from pipelint.model import PipelintError, Span
from pipelint.project import files, source
from pipelint.project.analysis import Outdated
from pipelint.project.projects import Project
from pipelint.project.settings import Settings

Result = TypeVar("Result")

_POLL = 1.0  # seconds between looks at the files that were used
_REST = 30  # after a look at whole projects, wait this many times as long as it took
_SLOW = 0.05  # a file whose check takes longer is checked only at pauses in the typing
_PAUSE = 0.15
_PATIENCE = 0.25  # with a search of the project, before answering from the open files alone
# The language of a buffer that has no file yet.
_SUFFIXES = {
    "shellscript": "sh",
    "makefile": "mk",
    "make": "mk",
    "python": "py",
    "rust": "rs",
    "llvm": "ll",
}


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts: pygls would apply a partial change by its own idea of a line.
        whole = types.TextDocumentSyncKind.Full
        super().__init__("pipelint", __version__, text_document_sync_kind=whole, protocol_cls=Protocol)
        self.configuration, self.worker = Configuration(), Worker(collects=True)
        self.buffers: dict[str, Buffer] = {}
        self.watchers: list[asyncio.Task[None]] = []
        self.tells_release = False
        self._complaints: set[str] = set()
        self._turn = asyncio.Lock()

    def configure(self, buffer: Buffer) -> None:
        """Forgets all that was read for it."""
        buffer.root, buffer.whole, buffer.alone = "", None, None
        try:
            project = self.configuration.project(buffer.path, self.workspace.root_path)
        except PipelintError as error:
            return self._complain(error)
        if project:
            encoding = self.workspace.position_encoding or "utf-16"
            view = partial(View, buffer.path, encoding=getattr(encoding, "value", encoding))
            buffer.root, buffer.whole = project.root, view(project)
            buffer.alone = view(project._replace(root=""))
            self._tell_release(buffer, project.settings)
        return None

    def _tell_release(self, buffer: Buffer, settings: Settings) -> None:
        """The protocol has no status item, so only a client that asks for this is told."""
        if self.tells_release:
            releases = "..".join(dict.fromkeys(map(str, (settings.releases[0], settings.releases[-1]))))
            status = {"uri": buffer.uri, "release": releases, "isDefault": not settings.names_release}
            self.protocol.notify("pipelint/release", status)

    def _complain(self, error: PipelintError) -> None:
        if str(error) not in self._complaints:
            self._complaints.add(str(error))
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"pipelint: {error}"))

    def around(self, buffer: Buffer) -> list[Buffer]:
        """The other open files of its project."""
        others = (other for other in self.buffers.values() if other is not buffer)
        return [other for other in others if other.root and files.is_within(buffer.path, other.root)]

    def _texts(self, buffer: Buffer) -> dict[str, str]:
        others = (b for b in [*self.buffers.values()] if b.is_file and files.is_within(b.path, buffer.root))
        return {other.path: other.text for other in (*others, buffer)}

    def with_project(self, buffer: Buffer, work: Callable[[Checked], Result]) -> asyncio.Future[Result]:
        view, root, configuration = buffer.whole, buffer.root, self.configuration

        def job() -> Result:
            assert view
            configuration.watch_tree(root)
            texts = self._texts(buffer)  # the latest, or each key that was typed meanwhile would be evaluated
            result = work(view.checked(texts))
            configuration.watch(path for path in view.workspace.paths if path not in texts)
            return result

        return self.worker.run(job)

    async def _is_late(self, buffer: Buffer, answer: asyncio.Future[Result]) -> bool:
        # A file that is slow by itself gains nothing from being checked twice.
        await asyncio.wait([answer], timeout=max(_PATIENCE, 3 * buffer.alone.cost if buffer.alone else 0))
        return not answer.done()

    def _without_project(self, buffer: Buffer) -> Callable[[], Checked]:
        assert buffer.alone and buffer.whole
        buffer.alone.project = Project("", self.configuration.without_search(buffer.whole.project.settings))
        return partial(buffer.alone.checked, self._texts(buffer))

    async def answer(self, uri: str, work: Callable[[Checked], Result]) -> Result | None:
        """None for a file that is not open or not checked."""
        buffer = self.buffers.get(uri)
        if not buffer or not buffer.whole:
            return None
        answer, alone = self.with_project(buffer, work), self._without_project(buffer)
        try:
            return work(alone()) if await self._is_late(buffer, answer) else answer.result()
        finally:
            answer.cancel()

    def check(self, buffer: Buffer, pause: float = 0.0) -> None:
        if buffer.task:
            buffer.task.cancel()
        buffer.task = asyncio.create_task(self._check(buffer, pause))

    async def _check(self, buffer: Buffer, pause: float) -> None:
        if pause:
            await asyncio.sleep(pause)
        try:
            if not buffer.whole:
                self._publish(buffer, [])
            elif buffer.published and buffer.published[0] == buffer.version:
                async with self._turn:  # one at a time, so that the file being typed in can come between
                    self._publish(buffer, await self.with_project(buffer, diagnostics))
            else:
                await self._check_new_text(buffer)
        except PipelintError as error:  # a catalog is read when it is first needed
            self._complain(error)
            self._publish(buffer, [])

    async def _check_new_text(self, buffer: Buffer) -> None:
        answer, alone = self.with_project(buffer, diagnostics), self._without_project(buffer)
        try:
            if await self._is_late(buffer, answer):
                known = diagnostics(alone())
                places = [(d.code, d.range) for d in known]
                self._publish(
                    buffer, known + [d for d in buffer.still_placed() if (d.code, d.range) not in places]
                )
            self._publish(buffer, await answer)
        finally:
            answer.cancel()

    def _publish(self, buffer: Buffer, found: list[types.Diagnostic]) -> None:
        if buffer.published != (buffer.version, buffer.text, found):
            buffer.published = buffer.version, buffer.text, found
            params = types.PublishDiagnosticsParams(buffer.uri, found, buffer.version)
            self.text_document_publish_diagnostics(params)

    def check_dependents(self, buffer: Buffer) -> None:
        """Those that its text has reached, and those that it names, which it may reach now."""
        for other in self.around(buffer) if buffer.is_file else ():
            if other.whole and (
                buffer.path in other.whole.workspace.paths or linking.stem(other.path) in buffer.text
            ):
                self.check(other, _PAUSE)

    def reread(self, buffers: Iterable[Buffer]) -> None:
        source.forget_configurations()
        for buffer in buffers:
            self.configure(buffer)
            self.check(buffer)

    def reload(self) -> None:
        self.configuration = Configuration()
        self._complaints.clear()
        self.reread(self.buffers.values())
        workspace = self.client_capabilities.workspace
        if workspace and workspace.inlay_hint and workspace.inlay_hint.refresh_support:
            self.workspace_inlay_hint_refresh(None)

    def is_stale(self) -> bool:
        return self.configuration.is_stale({buffer.path for buffer in self.buffers.values()})

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_POLL)
            if self.is_stale():
                self.reload()

    async def watch_trees(self) -> None:
        worker, took = Worker(), 0.0
        while True:
            await asyncio.sleep(max(_POLL, _REST * took))
            started, configuration = time.monotonic(), self.configuration
            open_files = {buffer.path for buffer in self.buffers.values()}
            is_stale = await worker.run(partial(configuration.is_tree_stale, open_files))
            took = time.monotonic() - started
            if is_stale and configuration is self.configuration:
                self.reload()


server = Server()


@server.feature(types.INITIALIZE)
def _initialize(params: types.InitializeParams) -> None:
    options = params.initialization_options
    server.tells_release = isinstance(options, dict) and bool(options.get("tellsRelease"))


@server.feature(types.INITIALIZED)
def _initialized(params: types.InitializedParams) -> None:
    server.watchers = [asyncio.create_task(watch) for watch in (server.watch(), server.watch_trees())]


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    item = params.text_document
    if server.is_stale():
        server.reload()
    file = to_fs_path(item.uri)
    unsaved = f"untitled.{_SUFFIXES.get(item.language_id, item.language_id)}"
    path = os.path.abspath(file or os.path.join(server.workspace.root_path or "", unsaved))
    buffer = server.buffers[item.uri] = Buffer(item.uri, path, bool(file), item.text, item.version)
    server.configure(buffer)
    server.check(buffer)
    if file and not os.path.exists(path):  # the others remember that there is no such file
        server.reread(server.around(buffer))
    else:
        server.check_dependents(buffer)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    if buffer := server.buffers.get(params.text_document.uri):
        buffer.text = server.workspace.get_text_document(buffer.uri).source
        buffer.version = params.text_document.version
        server.check(buffer, _PAUSE if buffer.whole and buffer.whole.cost > _SLOW else 0)
        server.check_dependents(buffer)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    if buffer := server.buffers.get(params.text_document.uri):
        is_code = buffer.path.endswith(registrations.SUFFIXES)
        registers = is_code and registrations.may_register(buffer.text.encode(errors="replace"))
        if registers or server.is_stale():
            server.reload()
        elif os.path.basename(buffer.path) in LIT_CONFIGURATIONS:  # tests read these from the disk
            server.reread([buffer, *server.around(buffer)])


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def _files_changed(params: types.DidChangeWatchedFilesParams) -> None:
    server.reload()


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    if buffer := server.buffers.pop(params.text_document.uri, None):
        if buffer.task:
            buffer.task.cancel()
        server.reread(server.around(buffer))  # for them, its text is that on disk again
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(["quickfix", actions.FIX_ALL]))
async def _code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
    if server.is_stale():  # a fix may edit any file that was read
        server.reload()
    buffer = server.buffers.get(params.text_document.uri)
    if not buffer or not buffer.whole:
        return []
    view = buffer.whole

    def work(checked: Checked) -> list[types.CodeAction]:
        try:
            return list(actions.code_actions(checked, params))
        except Outdated:
            return list(actions.code_actions(view.evaluated(), params))

    # Only the whole project shows that a fix is safe, so this waits for any search.
    return await server.with_project(buffer, work)


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=list(TRIGGERS)))
async def _completion(params: types.CompletionParams) -> types.CompletionList:
    def work(checked: Checked) -> list[types.CompletionItem]:
        return list(completions(checked, checked.positions.offset(params.position)))

    items = await server.answer(params.text_document.uri, work)
    return types.CompletionList(is_incomplete=False, items=items or [])


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def _hover(params: types.HoverParams) -> types.Hover | None:
    def work(checked: Checked) -> types.Hover | None:
        found = hover(checked.source, checked.then(params.position)) if checked.source else None
        if found is None:
            return None
        content = types.MarkupContent(types.MarkupKind.Markdown, found[1])
        return types.Hover(content, checked.range(found[0]))

    return await server.answer(params.text_document.uri, work)


@server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
async def _inlay_hints(params: types.InlayHintParams) -> list[types.InlayHint]:
    def work(checked: Checked) -> list[types.InlayHint]:
        within = Span(checked.then(params.range.start), checked.then(params.range.end))
        found = hints(checked.source, within) if checked.source else []
        return [
            types.InlayHint(checked.range(Span(at, at)).end, text, tooltip=why) for at, text, why in found
        ]

    return await server.answer(params.text_document.uri, work) or []
