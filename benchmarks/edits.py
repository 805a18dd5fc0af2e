"""edits.py ROOT FILE AFTER [EDITS]: what typing costs `pipelint lsp` in CPU time and memory. Linux only.

They are typed behind the first AFTER in FILE. After each, this asks what an editor asks: the diagnostics, and
the actions at the cursor.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

from keystroke import receive, send


def _usage(pid: int) -> tuple[float, int]:
    """CPU seconds, and resident megabytes."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") >> 20


def main(root: str, name: str, after: str, edits: str = "10") -> None:
    file = Path(root, name).resolve()
    text, document = file.read_text(), {"uri": file.as_uri()}
    at = text.index(after) + len(after)
    with subprocess.Popen(["pipelint", "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        to, back = server.stdin, server.stdout
        assert to and back
        send(
            to,
            "initialize",
            {"processId": None, "rootUri": Path(root).resolve().as_uri(), "capabilities": {}},
            id=-1,
        )
        send(to, "initialized", {})
        opened = {**document, "languageId": "", "version": 0, "text": text}
        send(to, "textDocument/didOpen", {"textDocument": opened})
        samples = []
        for count in range(int(edits) + 1):
            changes = [{"text": text[:at] + "z" * count + text[at:]}]
            versioned = {**document, "version": count + 1}
            send(to, "textDocument/didChange", {"textDocument": versioned, "contentChanges": changes})
            cursor = {"line": text.count("\n", 0, at), "character": at - text.rfind("\n", 0, at) - 1 + count}
            asked = {"range": {"start": cursor, "end": cursor}, "context": {"diagnostics": []}}
            send(to, "textDocument/codeAction", {"textDocument": document, **asked}, id=count)
            while receive(back).get("id") != count:
                pass
            samples.append(_usage(server.pid))
        server.terminate()
    each = statistics.median(later[0] - earlier[0] for earlier, later in pairwise(samples))
    print(
        f"{samples[0][0]:.2f} s to open, {each:.2f} s an edit; {samples[1][1]} MB, then {samples[-1][1]} MB"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
