import asyncio
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest_asyncio
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

CURSOR = "\N{SECTION SIGN}"


def units(text):
    return len(text.encode("utf-16-le")) // 2


async def until(holds):
    deadline = time.monotonic() + 20
    while not holds():
        assert time.monotonic() < deadline
        await asyncio.sleep(0.002)


class Document:
    """An open file, as an editor that counts in UTF-16 holds it. A section sign in its text is the cursor."""

    def __init__(self, client, path):
        self.client, self.uri, self.version = client, path.as_uri() if isinstance(path, Path) else path, 0
        self.id = types.TextDocumentIdentifier(self.uri)

    async def hold(self, marked, language="plaintext"):
        before = marked.partition(CURSOR)[0]
        self.cursor = types.Position(before.count("\n"), units(before.rpartition("\n")[2]))
        self.text, self.version = marked.replace(CURSOR, ""), self.version + 1
        if self.version == 1:
            item = types.TextDocumentItem(self.uri, language, 1, self.text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
            change = types.TextDocumentContentChangeWholeDocument(self.text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return await self.published()

    async def published(self):
        """The next diagnostics of this file."""
        self.client.diagnostics.pop(self.uri, None)
        await until(lambda: self.uri in self.client.diagnostics)
        return self.shown

    @property
    def diagnostics(self):
        return self.client.diagnostics[self.uri]

    @property
    def shown(self):
        return [(d.code, self.under(d.range)) for d in self.diagnostics]

    async def comes_to_show(self, *expected):
        with suppress(AssertionError):
            await until(lambda: self.shown == list(expected))
        assert self.shown == list(expected)

    async def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))
        await self.comes_to_show()

    def offset(self, position):
        *above, line = self.text.split("\n")[: position.line + 1]
        head = line.encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return sum(len(text) + 1 for text in above) + len(head)

    def under(self, range):
        return self.text[self.offset(range.start) : self.offset(range.end)]

    def edited(self, edits):
        text = self.text
        for edit in sorted(edits, key=lambda edit: self.offset(edit.range.start), reverse=True):
            text = text[: self.offset(edit.range.start)] + edit.new_text + text[self.offset(edit.range.end) :]
        return text

    async def actions(self, only=None, ignoring=False):
        """Each with the text after it: the fixes, or else those that silence a rule."""
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(self.id, types.Range(self.cursor, self.cursor), context)
        found = await self.client.text_document_code_action_async(params)
        found = [action for action in found if action.title.startswith("Ignore ") == ignoring]
        return [(action, self.edited(action.edit.changes.get(self.uri, ()))) for action in found]

    async def completions(self):
        """Each label, with the text after it is chosen."""
        found = await self.client.text_document_completion_async(types.CompletionParams(self.id, self.cursor))
        return {i.label: self.edited([i.text_edit, *(i.additional_text_edits or ())]) for i in found.items}

    async def hover(self):
        return await self.client.text_document_hover_async(types.HoverParams(self.id, self.cursor))

    async def with_hints(self):
        whole = types.Range(types.Position(0, 0), types.Position(10**6, 0))
        hints = await self.client.text_document_inlay_hint_async(types.InlayHintParams(self.id, whole))
        return self.edited(types.TextEdit(types.Range(h.position, h.position), f"[{h.label}]") for h in hints)


@pytest_lsp.fixture(
    scope="module", config=ClientServerConfig(server_command=[sys.executable, "-m", "pipelint", "lsp"])
)
async def client(lsp_client: LanguageClient):
    capabilities = client_capabilities("visual-studio-code")
    capabilities.workspace.inlay_hint = None  # the test client does not answer a refresh
    await lsp_client.initialize_session(types.InitializeParams(capabilities))
    yield
    await lsp_client.shutdown_session()


@pytest_asyncio.fixture(loop_scope="module")
async def edit(client, tmp_path):
    """Open a file in an empty folder. The document's `found` is its first diagnostics."""
    opened = []

    async def open_file(name, text, language="plaintext"):
        opened.append(document := Document(client, name if ":" in name else tmp_path / name))
        document.found = await document.hold(text, language)
        return document

    yield open_file
    for document in opened:
        await document.close()
