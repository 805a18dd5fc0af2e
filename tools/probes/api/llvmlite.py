"""llvmlite's methods. They call its own C++, so each is run to see which pass it adds."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path

from pipelint.binaries.binary import Opt, each, execute, sample
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog.library import RELEASES, shipped
from pipelint.llvm.catalog.timeline import ranges
from pipelint.model import PipelintError, Release

_SCRIPT = Path(__file__).with_name("in_llvmlite.py")


def ask(python: str) -> Document:
    # Run as a file, the script would find this module in the place of the real llvmlite.
    done = execute(python, ["-c", _SCRIPT.read_text()], sample("loop"))
    if done.code:
        raise PipelintError(f"{python} could not run llvmlite:\n{done.log}")
    answer: Document = json.loads(done.out)
    return answer


def sections(answers: Sequence[Document]) -> Document:
    """The oldest llvmlite without the legacy manager says what was lost, and what there is instead."""
    answers = sorted(answers, key=lambda answer: answer["minor"])
    new = next(answer for answer in answers if answer["empty"] is None)
    functions: Document = {}
    for old in answers[: answers.index(new)]:
        names = [name for name in old["names"] if "new" not in name.lower() and "passmanagers" not in name]
        for name in [*names, *old["module"]]:
            method = old["module"].get(name, {"signature": "", "logs": {}})
            entry = functions.setdefault(name, {})
            entry["signatures"] = {method["signature"]: _having(name, answers)}
            for section, value in _flags(method, old["empty"]):
                entry.setdefault(section, {}).setdefault(value, str(old["llvm"]))
    return {
        "llvmlite": functions,
        "llvmlite_methods": _new_methods(new, answers),
        "llvmlite_releases": {str(answer["minor"]): answer["llvm"] for answer in answers},
    }


def _having(name: str, answers: Sequence[Document]) -> str:
    """The releases up to the one in the first llvmlite that has lost the name for good."""
    last = max(
        n for n, each in enumerate(answers) if name in {*each["names"], *each["module"], *each["function"]}
    )
    return ranges(r for r in RELEASES if all(r.major < later["llvm"] for later in answers[last + 1 :]))


def _flags(method: Document, empty: str) -> list[tuple[str, str]]:
    """What a pass requires is listed before it, so the last flag that an empty manager lacks is its own."""

    def listed(log: str) -> list[str]:
        # Further lines are those of the managers in which a module pass computes function analyses.
        return re.findall(r" -(\S+)", log.partition("Pass Arguments:")[2].partition("\n")[0])

    own = {
        s: [flag for flag in listed(log) if flag not in listed(empty)] for s, log in method["logs"].items()
    }
    last = {setting: flags[-1] for setting, flags in own.items() if flags}
    chosen = [("choices", f"{setting} {flag}") for setting, flag in last.items() if flag != last.get("")]
    return [("flags", last[""]), *chosen] if "" in last else []


def _new_methods(new: Document, answers: Sequence[Document]) -> Document:
    """A method adds the pass for which `opt` times the same classes."""
    opt = Opt(f"opt-{new['llvm']}")

    def timed(name: str) -> frozenset[str]:
        return _classes(opt.pipeline(name, "-time-passes", "-disable-verify", module=sample("loop")).log)

    passes = each(timed, shipped(Release(new["llvm"])).passes)
    found: Document = {}
    for level in ("module", "function"):
        for method, entry in new[level].items():
            classes = _classes(entry["logs"][""])
            for name in (name for name in passes if classes and passes[name] == classes):
                found.setdefault(name, {}).update({level: method, "releases": _having(method, answers)})
    return found


def _classes(log: str) -> frozenset[str]:
    report = re.search(r"Pass execution timing report(.*?)  Total\n", log, re.DOTALL)
    return frozenset(re.findall(r"%\)  +([A-Za-z].*)", report[1]) if report else ())
