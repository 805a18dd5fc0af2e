"""Which of the catalog's `Habits` a build has."""

from __future__ import annotations

from pipelint.binaries.mlir.tool import NOWHERE, MlirOpt
from pipelint.dialect.storage import Document

_ACCEPTED = {
    "spaces": f"{NOWHERE}(cse) ,cse",
    "quotes": "canonicalize{disable-patterns='a b'}",
    "unquotes": "canonicalize{max-iterations='2'}",
    "repeats": "canonicalize{top-down top-down}",
    "nests_lists": f"inline{{op-pipelines={NOWHERE}(cse,cse)}}",
}
NEEDED = ("cse", "canonicalize", "inline")


def habits(tool: MlirOpt, passes: dict[str, Document]) -> list[str]:
    found = [name for name, text in _ACCEPTED.items() if tool.accepts(text)]
    if tool.wrapped:
        found.append("wrapped")
    nested = [
        n for n, entry in passes.items() if entry.get("on", tool.top) != tool.top and "pipeline" not in entry
    ]
    for name in nested[:1]:
        if not tool.refusals([("any", name)]):
            found.append("any")
        if tool.wrapped and "unsupported operation" in tool.run(f"--pass-pipeline=any({name})").log:
            found.append("checks_any")
    lists = [
        (entry.get("on", NOWHERE), f"{name}{{{key}=}}")
        for name, entry in passes.items()
        for key in entry.get("lists", ())
        if entry["options"][key] in ("int", "uint", "long") and "pipeline" not in entry
    ]
    if not tool.refusals(lists[:1]):
        found.append("empty_lists")
    return sorted(found)
