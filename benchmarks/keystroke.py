"""From a keystroke to its diagnostics: a real server on standard input and output, and a long lit test."""

from __future__ import annotations

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, Any

LINES = 5000
TYPED = "sroa,early-cse<memssa>,loop-mssa(licm,indvars),gvn,simplifycfg"

_HEAD = """\
; RUN: opt -S -passes='function({typed})' %s | FileCheck %s
; RUN: opt -S -passes='default<O2>' %s | FileCheck %s --check-prefix=O2
; RUN: opt -S -aa-pipeline=basic-aa -passes='cgscc(inline),function(dse)' < %s | FileCheck %s
; RUN: opt -S -mem2reg -dce %s | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"
"""
_FUNCTION = """\
; CHECK-LABEL: @f{n}(
; CHECK: ret i32
define i32 @f{n}(ptr %p, i32 %x) {{
  %v = load i32, ptr %p, align 4
  %sum = add nsw i32 %v, %x
  store i32 %sum, ptr %p, align 4
  ret i32 %sum
}}

"""


def send(stream: IO[bytes], method: str, params: object, **more: object) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    headers = dict(line.split(b":", 1) for line in iter(lambda: stream.readline().strip(), b""))
    return json.loads(stream.read(int(headers[b"Content-Length"])))


def measure() -> float:
    """The median over the keystrokes of one pipeline, in seconds."""
    lines = "".join(_FUNCTION.format(n=n) for n in range(LINES // 8)).splitlines(keepends=True)
    body = "".join(lines[: LINES - _HEAD.count("\n")])
    command = [sys.executable, "-m", "pipelint", "lsp"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder) as server,
    ):
        to, back = server.stdin, server.stdout
        assert to and back
        uri = Path(folder, "long.ll").as_uri()
        send(to, "initialize", {"processId": None, "rootUri": None, "capabilities": {}}, id=1)
        receive(back)
        send(to, "initialized", {})
        opened = {"uri": uri, "languageId": "llvm", "version": 0, "text": _HEAD.format(typed="") + body}
        send(to, "textDocument/didOpen", {"textDocument": opened})
        receive(back)
        times, counts = [], set()
        for version in range(1, len(TYPED) + 1):
            changes = [{"text": _HEAD.format(typed=TYPED[:version]) + body}]
            document = {"uri": uri, "version": version}
            started = time.perf_counter()
            send(to, "textDocument/didChange", {"textDocument": document, "contentChanges": changes})
            published = receive(back)["params"]
            times.append(time.perf_counter() - started)
            assert published["version"] == version
            counts.add(len(published["diagnostics"]))
        assert len(counts) > 1, "the diagnostics did not follow the typing"
        send(to, "shutdown", None, id=2)
        receive(back)
        send(to, "exit", None)
    return statistics.median(times)


if __name__ == "__main__":
    print(f"{measure() * 1000:.1f} ms")
