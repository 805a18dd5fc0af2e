import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

START = ("initialize", {"capabilities": {}})
PLACE = {"textDocument": {"uri": "file:///absent.sh"}, "position": {"line": 0, "character": 0}}
HOVER = ("textDocument/hover", PLACE)


def answers(*messages):
    """The error code or None for each request, in order, and the methods that the server sent."""
    data = b""
    for number, (method, params) in enumerate(messages):
        request = {} if "/did" in method else {"id": number}
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **request}).encode()
        data += b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
    done = subprocess.run([sys.executable, "-m", "pipelint", "lsp"], input=data, capture_output=True)
    sent = [json.loads(part.partition(b"\r\n\r\n")[2]) for part in done.stdout.split(b"Content-Length")[1:]]
    return [reply.get("method") or reply.get("error", {}).get("code") for reply in sent]


def test_a_request_out_of_turn_gets_the_error_that_the_protocol_names():
    item = {"uri": "file:///a.sh", "languageId": "shellscript", "version": 1, "text": "opt -dce"}
    opened = ("textDocument/didOpen", {"textDocument": item})
    session = [HOVER, opened, START, START, HOVER, ("shutdown", None), HOVER, opened]
    assert answers(*session) == [-32002, None, -32600, None, None, -32600]


def test_so_does_one_that_cannot_be_read():
    bad = [("textDocument/hover", {}), ("textDocument/hover", None), ("textDocument/rename", {}), ("x", {})]
    expected = [-32602, None, -32602, -32602, -32601, -32601, None]
    assert answers(("initialize", {}), START, *bad, HOVER) == expected


EDITOR = """
const Module = require("module"), [folder] = process.argv.slice(1), load = Module._load;
let opened, starts = 0;
const vscode = {
  commands: { registerCommand() {} },
  StatusBarAlignment: {},
  window: {
    createOutputChannel() {},
    createStatusBarItem: () => ({ hide() {} }),
    onDidChangeActiveTextEditor() {},
  },
  languages: {
    match: (selector, file) =>
      selector.some((s) => s.language === file.language || s.pattern?.includes(file.suffix)),
  },
  workspace: {
    textDocuments: [{ language: "onStartupFinished", suffix: "json" }],
    getConfiguration: () => ({ get: () => process.execPath }),
    onDidGrantWorkspaceTrust() {},
    onDidChangeConfiguration() {},
    onDidOpenTextDocument: (listener) => (opened = listener),
  },
};
class LanguageClient { async start() { starts++; } isRunning() {} onNotification() {} }
Module._load = (name, ...rest) =>
  name === "vscode" ? vscode : name.startsWith("vscode-") ? { LanguageClient } : load(name, ...rest);
(async () => {
  await require(folder + "/extension.js").activate({ subscriptions: [] });
  const before = starts;
  for (const suffix of ["mir", "mlir"]) opened({ language: "another", suffix });
  setImmediate(() => console.log(before, starts));
})();
"""


def test_the_extension_starts_one_server_for_a_selected_file_of_any_language():
    node = shutil.which("node") or pytest.skip("node is not on PATH")
    folder = Path(__file__).parents[2] / "editors/vscode"
    assert "onStartupFinished" in json.loads((folder / "package.json").read_text())["activationEvents"]
    assert subprocess.check_output([node, "-e", EDITOR, folder], text=True) == "0 1\n"
