"""What the help does not say of a pass: where it may run, and which options take lists or pipelines."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.catalog.storage import Document
from pipelint.probe.mlir.tool import NOWHERE, MlirOpt, culprits

_RESTRICTED = re.compile(r"restricted to '([^']+)'")
_UNSCHEDULED = "unable to schedule pass"


def add_anchors(tool: MlirOpt, passes: dict[str, Document]) -> None:
    """`on` is the one operation that a pass runs on. `interface` marks a pass that runs on any operation
    of some kind, such as functions, to which the top module does not belong."""
    plain = [name for name, entry in passes.items() if "pipeline" not in entry]
    for name, log in tool.refusals([(NOWHERE, name) for name in plain]).items():
        if match := _RESTRICTED.search(log):
            passes[name]["on"] = match[1]

    def unscheduled(names: Sequence[str]) -> bool:
        return _UNSCHEDULED in tool.pipeline(f"{tool.top}({','.join(names)})").log

    for name in culprits([name for name in plain if "on" not in passes[name]], unscheduled):
        passes[name]["interface"] = True
    for name in passes.keys() - plain:
        _add_pipeline_anchor(tool, name, passes[name])


def _add_pipeline_anchor(tool: MlirOpt, name: str, entry: Document) -> None:
    """A registered pipeline aborts on adding a pass that belongs elsewhere. One whose passes need
    several anchors, and that does not nest them, works only as a flag."""
    if match := _RESTRICTED.search(tool.pipeline(f"{NOWHERE}({name})").log):
        entry["on"] = match[1]
        if _RESTRICTED.search(tool.pipeline(f"{match[1]}({name})").log):
            entry["flag_only"] = True
    elif _UNSCHEDULED in tool.pipeline(f"{tool.top}({name})").log:
        entry["interface"] = True


def add_option_kinds(tool: MlirOpt, passes: dict[str, Document]) -> None:
    """The help spells a list as it does one item, and a pipeline often as a string."""
    usable = {name: entry for name, entry in passes.items() if "flag_only" not in entry}
    options = [(name, key, kind) for name in usable for key, kind in usable[name].get("options", {}).items()]

    def refused(trials: dict[tuple[str, str], str]) -> dict[tuple[str, str], str]:
        texts = {f"{name}{{{key}={value}}}": (name, key) for (name, key), value in trials.items()}
        logs = tool.refusals([(usable[name].get("on", NOWHERE), text) for text, (name, _) in texts.items()])
        return {texts[text]: log for text, log in logs.items()}

    # A registered pipeline may abort on a string that it does not expect, which would end the batch.
    strings = {
        (n, key): "no-such-pass"
        for n, key, kind in options
        if kind == "string" and "pipeline" not in usable[n]
    }
    held = dict.fromkeys(refused(strings), f"{NOWHERE}(no-such-pass)")
    held = {option: log for option, log in refused(held).items() if "does not refer to" in log}
    for name, key in held:
        anchored = not re.search("does not refer to", refused({(name, key): "no-such-pass"})[name, key])
        usable[name]["options"][key] = "anchored-pipeline" if anchored else "pipeline"

    pairs = {}
    for name, key, _ in options:
        kind = usable[name]["options"][key]
        if kind not in ("bool", "string", "pipeline"):
            item = kind[0] if isinstance(kind, list) else f"{NOWHERE}(cse)" if "pipeline" in kind else "1"
            pairs[name, key] = f"{item},{item}"
    for name, key in sorted(pairs.keys() - refused(pairs).keys()):
        usable[name].setdefault("lists", []).append(key)
