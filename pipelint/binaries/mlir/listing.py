"""What `--help-hidden` lists: dialects, passes, registered pipelines, their options, and the other flags."""

from __future__ import annotations

import re
from typing import NamedTuple

from pipelint.binaries.mlir.tool import MlirOpt
from pipelint.dialect.storage import Document

_FLAG = re.compile(r"^ {2,4}--?([\w.+-]+)(=<| <)?", re.MULTILINE)
_ALIAS = re.compile(r"^  --?(\S+) +- Alias for --pass-pipeline$", re.MULTILINE)
_PASS = re.compile(r" {6}--(\S+)")
_OPTION = re.compile(r" {8}--?([\w.+-]+)(?:[= ]<([^>]*)>)?")
_VALUE = re.compile(r" {4}=(\S+)")
_KINDS = {None: "bool", "pass-manager": "anchored-pipeline"} | {
    kind: kind for kind in ("int", "uint", "long", "ulong", "number")
}


class Listing(NamedTuple):
    dialects: list[str]
    passes: dict[str, Document]
    flags: dict[str, str]  # name -> "value" where it needs one, else "flag"


def read_listing(tool: MlirOpt) -> Listing:
    text = tool.run("--help-hidden").log
    dialects = re.search(r"Available Dialects:(.*)", text)
    # Most hidden flags are LLVM's, thousands of them, and differ from build to build.
    shown = {name for name, _ in _FLAG.findall(tool.run("--help").log)}
    flags = {
        name: "value" if value else "flag"
        for name, value in _FLAG.findall(text)
        if name in shown or name.startswith("mlir-")
    }
    flags |= dict.fromkeys(_ALIAS.findall(text), "value")
    return Listing(re.findall(r"\w+", dialects[1]) if dialects else [], _passes(text), flags)


def _passes(text: str) -> dict[str, Document]:
    passes: dict[str, Document] = {}
    entry: Document = {}
    key, pipelines = "", False
    for line in text.partition("\n    Passes:\n")[2].splitlines():
        if re.match(r"  -|\S.*[Oo]ptions:$", line):
            break
        if line == "    Pass Pipelines:":
            pipelines = True
        elif match := _PASS.match(line):
            entry = passes[match[1]] = {"pipeline": True} if pipelines else {}
        elif match := _OPTION.match(line):
            key = match[1]
            entry.setdefault("options", {})[key] = _KINDS.get(match[2], "string")
        elif match := _VALUE.match(line):
            known = entry["options"][key]
            value = "" if match[1] == "<empty>" else match[1]
            entry["options"][key] = [*(known if isinstance(known, list) else []), value]
    return passes
