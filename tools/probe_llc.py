"""Rebuilds pipelint/dialect/data/llc.json: the names that llc takes in `-stop-after` and its kin.

    python tools/probe_llc.py llc-3.8 llc-3.9 ... llc-22 /path/to/libLLVM.so.23.1

Give every release, oldest first. llc looks such a name up in the legacy pass registry, which
`probes/registry.c` lists from inside the process. A library is set up as the llc before it sets itself up.
`llc` in the file has events as `history.json` has them, and `llc_releases` the releases that take each name.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pipelint.binaries.binary import execute
from pipelint.dialect import storage
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import RELEASES
from pipelint.llvm.catalog.targets import TARGETS
from pipelint.llvm.catalog.timeline import ranges
from pipelint.model import Release

_IN_LIBRARY = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
registry = library._ZN4llvm12PassRegistry15getPassRegistryEv
registry.restype = ctypes.c_void_p
for name in sys.argv[3:]:
    if hasattr(library, name):
        library[name](ctypes.c_void_p(registry()))
ctypes.CDLL(sys.argv[2])
"""


class Probe(NamedTuple):
    titles: dict[str, str]  # of the passes, by their names
    targets: set[str]
    pipelines: dict[str, list[str]]  # what runs for each triple
    program: str = ""


def _titles(listing: bytes) -> dict[str, str]:
    return dict(line.split("\t") for line in listing.decode().splitlines())


def _of_program(program: str, lister: str) -> Probe:
    def pipeline(triple: str) -> list[str]:
        log = execute(program, [f"-mtriple={triple}", "-debug-pass=Arguments", "-o=-"]).log
        return re.findall(r" -(\S+)", log.partition("Pass Arguments:")[2].partition("\n")[0])

    targets = set(re.findall(r"(?m)^ +(\S+) +- ", execute(program, ["-version"]).out.decode()))
    pipelines = {target.triple: pipeline(target.triple) for target in TARGETS.values()}
    return Probe(_titles(execute(program, [f"-load={lister}"]).out), targets, pipelines, program)


def _of_library(library: str, lister: str, before: Probe) -> Probe:
    def symbols(file: str, pattern: str) -> list[str]:
        return re.findall(pattern, subprocess.check_output(["nm", "-D", file], text=True))

    targets = symbols(library, r"LLVMInitialize(\w+)TargetInfo")
    calls = [f"LLVMInitialize{name}{part}" for part in ("TargetInfo", "Target") for name in targets]
    calls += symbols(shutil.which(before.program) or "", r"_ZN4llvm\d+initialize\w+")
    listing = subprocess.check_output([sys.executable, "-c", _IN_LIBRARY, library, lister, *calls])
    return Probe(_titles(listing), set(), {})


def _successors(old: Probe, new: Probe) -> Iterator[tuple[str, dict[str, str]]]:
    """A new name with the title of a lost one is a rename. One that only runs in its place may do more."""
    lost, added = old.titles.keys() - new.titles.keys(), new.titles.keys() - old.titles.keys()
    for triple, after in new.pipelines.items():
        before = old.pipelines[triple]
        for _, start, end, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
            if end - start == last - first == 1 and before[start] in lost and after[first] in added:
                risk = f"`{after[first]}` runs where `{before[start]}` did, and may do other work"
                yield before[start], {"becomes": after[first], "risk": risk}
    for name in lost:
        same = [other for other in added if new.titles[other] == old.titles[name]]
        if len(same) == 1 == sum(old.titles[other] == old.titles[name] for other in lost):
            yield name, {"becomes": same[0]}


def _confirm(probe: Probe, name: str) -> None:
    """A pass could be registered only once the back end is set up, so each loss is put to llc itself."""
    if probe.program and "not registered" not in execute(probe.program, [f"-stop-after={name}", "-o=-"]).log:
        sys.exit(f"{probe.program} takes `{name}`, which its registry did not list")


def document(probes: Mapping[Release, Probe]) -> storage.Document:
    """Only names that were lost, and their successors. A new name may only be new to the probed builds."""
    steps = list(pairwise(probes.items()))
    experimental = tuple(
        name for (_, old), (_, new) in steps if new.program for name in old.targets - new.targets
    )
    events: storage.Document = {}
    names = set()
    for (_, old), (release, new) in steps:
        for name in old.titles.keys() - new.titles.keys():
            if not (history().is_optional(name) or name.startswith(experimental)):
                _confirm(new, name)
                names.add(name)
        for name, event in dict(_successors(old, new)).items():
            events.setdefault(name, []).append({"release": str(release), **event})
            names.add(event["becomes"])
    having = {name: ranges(r for r, probe in probes.items() if name in probe.titles) for name in names}
    return {"llc": events, "llc_releases": having}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        lister, source = f"{scratch}/registry.so", Path(__file__).with_name("probes") / "registry.c"
        subprocess.run(["cc", "-shared", "-fPIC", source, "-o", lister], check=True)
        found: list[Probe] = []
        for path in sys.argv[1:]:
            found.append(_of_library(path, lister, found[-1]) if ".so" in path else _of_program(path, lister))
    Path(storage.DATA, "llc.json").write_text(
        storage.dumps(document(dict(zip(RELEASES, found, strict=True))))
    )
