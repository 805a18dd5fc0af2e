"""Building the catalog of one `mlir-opt` binary, or of a downstream tool."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.binaries.mlir import habits
from pipelint.binaries.mlir.differences import unchanged
from pipelint.binaries.mlir.listing import read_listing
from pipelint.binaries.mlir.operations import functions, operations
from pipelint.binaries.mlir.passes import add_anchors, add_option_kinds, add_string_lists
from pipelint.binaries.mlir.tool import MlirOpt
from pipelint.dialect import storage
from pipelint.dialect.storage import Document
from pipelint.mlir import catalog as mlir
from pipelint.mlir.catalog.entries import TOOL
from pipelint.model import PipelintError, Release


def is_mlir_tool(path: str) -> bool:
    """Whether the program takes `--pass-pipeline`. One that cannot be run is none."""
    try:
        return re.search(r"^ +--pass-pipeline[= ]", MlirOpt(path).run("--help").log, re.MULTILINE) is not None
    except PipelintError:
        return False


def build(path: str, plugins: Sequence[str] = (), full: bool = False) -> Document:
    """Unless `full` is set, what the shipped catalog of its release says is only confirmed."""
    tool = MlirOpt(path, plugins)
    dialects, passes, flags = read_listing(tool)
    if not passes:
        raise PipelintError(
            f"`{path} --help-hidden` lists no MLIR passes: name an `mlir-opt` or a tool like it"
        )
    version = re.search(r"LLVM version ([0-9]+)", tool.run("--version").log)
    release = Release.parse(version[1]) if version else mlir.RELEASES[-1]
    base = storage.shipped(f"mlir-{release}") if release in mlir.RELEASES and not full else {}
    kept = unchanged(tool, passes, base["passes"]) if base else {}
    fresh = {name: entry for name, entry in passes.items() if name not in kept}
    add_anchors(tool, fresh)
    add_option_kinds(tool, fresh)
    passes |= kept
    if passes.keys() >= set(habits.NEEDED):
        found = habits.habits(tool, passes)
    else:
        found = [name for name, holds in mlir.shipped(release).habits._asdict().items() if holds]
    if "repeats" not in found:
        add_string_lists(tool, fresh)
    known = {name: listed for name, listed in base.get("operations", {}).items() if name in ("", *dialects)}
    added = operations(
        tool,
        [name for name in dialects if name not in known],
        (e["on"] for e in passes.values() if "on" in e),
    )
    named = added | known
    kinds = functions(tool, passes, {name: added[name] for name in added.keys() - known.keys()})
    if kinds is not None:
        kinds = sorted([*kinds, *(op for op in base.get("functions", ()) if op.partition(".")[0] in known)])
    return {
        "format": storage.FORMAT,
        "tool": TOOL,
        "release": str(release),
        "program": mlir.program_name(path),
        "top": tool.top,
        "habits": found,
        "passes": passes,
        "operations": named,
        "flags": flags,
    } | ({"functions": kinds} if kinds else {})
