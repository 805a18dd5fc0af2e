"""What the help does not say of a pass: where it may run, and which options take lists or pipelines."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.binaries.binary import culprits
from pipelint.binaries.mlir.tool import NOWHERE, MlirOpt
from pipelint.dialect.storage import Document

_RESTRICTED = re.compile(r"restricted to '([^']+)'")
_UNSCHEDULED = "unable to schedule pass"
_NO_PASS = "does not refer to a registered pass"

Option = tuple[str, str]  # a pass and one of its options


def add_anchors(tool: MlirOpt, passes: dict[str, Document]) -> None:
    """`on` is the one operation that a pass runs on. `interface` marks a pass that runs on any operation
    of some kind, such as functions, to which the top module does not belong."""
    plain = [name for name, entry in passes.items() if "pipeline" not in entry]
    for name, log in tool.refusals([(NOWHERE, name) for name in plain]).items():
        if match := _RESTRICTED.search(log):
            passes[name]["on"] = match[1]

    free = [name for name in plain if "on" not in passes[name]]
    for name in culprits(free, lambda names: is_unscheduled(tool, names)):
        passes[name]["interface"] = True
    for name in passes.keys() - plain:
        _add_pipeline_anchor(tool, name, passes[name])


def is_unscheduled(tool: MlirOpt, names: Sequence[str]) -> bool:
    """Whether one of these passes refuses the top module."""
    return _UNSCHEDULED in tool.pipeline(f"{tool.top}({','.join(names)})").log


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
    held = _refused(tool, passes, dict.fromkeys(_strings(passes), "no-such-pass"))
    anchored = _refused(tool, passes, dict.fromkeys(held, f"{NOWHERE}(no-such-pass)"))
    for (name, key), log in anchored.items():
        if _NO_PASS in log:
            passes[name]["options"][key] = "pipeline" if _NO_PASS in held[name, key] else "anchored-pipeline"
    add_late_pipelines(tool, passes)
    pairs = {}
    for name, entry in passes.items():
        for key, kind in entry.get("options", {}).items():
            if kind not in ("bool", "string", "pipeline", "late-pipeline") and "flag_only" not in entry:
                item = kind[0] if isinstance(kind, list) else f"{NOWHERE}(cse)" if "pipeline" in kind else "1"
                pairs[name, key] = f"{item},{item}"
    _add_lists(tool, passes, pairs)


def add_late_pipelines(tool: MlirOpt, passes: dict[str, Document]) -> None:
    """The inliner parses its pipeline only once it has a function to run it on, and shrugs off an error."""
    for name, key in _strings(passes):
        for keyword in ("func.func", "func") if key.endswith("pipeline") else ():
            done = tool.pipeline(f"{name}{{{key}=no-such-pass}}", f"{keyword} @f() {{ return }}")
            if done.code == 0 and _NO_PASS in done.log:
                passes[name]["options"][key] = "late-pipeline"


def add_string_lists(tool: MlirOpt, passes: dict[str, Document]) -> None:
    """A list of strings shows itself only in a build that takes no other option twice."""
    _add_lists(tool, passes, {(name, key): f"a {key}=a" for name, key in _strings(passes)})


def _strings(passes: dict[str, Document]) -> list[Option]:
    """A registered pipeline may abort on a string that it does not expect, which would end the batch."""
    return [
        (name, key)
        for name, entry in passes.items()
        for key, kind in entry.get("options", {}).items()
        if kind == "string" and "pipeline" not in entry
    ]


def _add_lists(tool: MlirOpt, passes: dict[str, Document], trials: dict[Option, str]) -> None:
    for name, key in sorted(trials.keys() - _refused(tool, passes, trials).keys()):
        passes[name].setdefault("lists", []).append(key)


def _refused(tool: MlirOpt, passes: dict[str, Document], trials: dict[Option, str]) -> dict[Option, str]:
    """The options that refuse the value tried on them, each with the message."""
    texts = {f"{name}{{{key}={value}}}": (name, key) for (name, key), value in trials.items()}
    logs = tool.refusals([(passes[name].get("on", NOWHERE), text) for text, (name, _) in texts.items()])
    return {texts[text]: log for text, log in logs.items()}
