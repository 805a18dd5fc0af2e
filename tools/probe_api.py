"""Rebuilds pipelint/dialect/data/api.json and api-declared.json. What no option is given for stays as it is.

It needs g++, nm and opt-20 on PATH, and for --includes each release's opt-N and `pip install libclang`.
A release that --llvm-config leaves out takes the facts of the nearest.
Give old checkouts of the bindings too, since they drop a method some time after LLVM does.

    tools/install-llvm llvm llvm-config-{3.8,3.9} llvm-config-{4..22} opt-20
    python tools/probe_api.py --llvm-config llvm/bin/llvm-config-*
    python tools/probe_api.py --includes llvm-{13..22}/include --libraries libLLVM-22.so libLLVM-23.so
    python tools/probe_api.py --llvmlite venv-0.4{0..9}/bin/python venv-0.50/bin/python
    python tools/probe_api.py --inkwell inkwell-0.2.0 inkwell --go go-llvm-for-{7,14,16} go-llvm
"""

import argparse
import sys
from pathlib import Path

from probes.api import bindings, changes, declared, initializers, llvmlite, merged, probe, symbols
from probes.api.installation import Installation

from pipelint.binaries.binary import Opt
from pipelint.dialect import storage

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("--llvm-config", nargs="+", default=[], help="one for each release")
parser.add_argument("--includes", nargs="+", default=[], help="for each release, FOLDER or LLVM's:MLIR's")
parser.add_argument("--libraries", nargs=2, help="of the newest two releases, if the last has no headers")
parser.add_argument("--llvmlite", nargs="+", default=[], help="a Python for each version of llvmlite")
parser.add_argument("--inkwell", nargs="+", default=[], type=Path, help="checkouts of inkwell")
parser.add_argument("--go", nargs="+", default=[], type=Path, help="checkouts of go-llvm")
given = parser.parse_args()

file = Path(storage.DATA, "api.json")
document = storage.shipped("api")  # a part for which nothing is given stays as it is
probes, includes = {}, {}
for llvm in map(Installation, given.llvm_config):
    probes[llvm.release], includes[llvm.release] = probe(llvm), llvm.include
    print(
        f"LLVM {llvm.release} declares and does not export:",
        *sorted({each.name for each in probes[llvm.release].unexported}),
        file=sys.stderr,
    )
if probes:
    document |= merged(probes) | initializers(includes)
if given.llvmlite:
    document |= llvmlite.sections([llvmlite.ask(python) for python in given.llvmlite])
for binding in ("inkwell", "go"):
    if checkouts := getattr(given, binding):
        document[binding] = bindings.methods(binding, checkouts, document["functions"])
if given.includes:
    folders = ([Path(folder) for folder in each.split(":")] for each in given.includes)
    read = {declared.release_of(each): declared.read(each) for each in folders}
    projects = (
        changes.Changes(name, read, lambda release: Opt(f"opt-{release}")) for name in ("llvm", "mlir")
    )
    section = {name: entry for project in projects for name, entry in project.declared().items()}
    names = changes.changing(symbols.declared(section, *given.libraries) if given.libraries else section)
    Path(storage.DATA, "api-declared.json").write_text(storage.dumps({"names": names}))
if given.libraries:
    document = symbols.extended(document, *given.libraries)
file.write_text(storage.dumps(document))
