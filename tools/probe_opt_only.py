"""Rebuilds pipelint/dialect/data/opt-only.json: the options that `opt` has and its library has not.

A catalog that is built from a library takes these from a shipped one. Give a library of each release
from 17 on that has a catalog of `opt`:

    python tools/probe_opt_only.py /usr/lib/x86_64-linux-gnu/libLLVM-{19,22}.so ...
"""

import sys
from pathlib import Path

from pipelint.binaries import options
from pipelint.binaries.library import hosted
from pipelint.binaries.library_host import OWN
from pipelint.dialect import storage

names = set(OWN)
for path in sys.argv[1:]:
    with hosted(path) as library:
        listed, of_opt = options.read_help(library), storage.shipped(f"llvm-{library.release}")["options"]
        names |= (
            of_opt.keys() - listed.options.keys() - options.hidden_options(library, listed, of_opt).keys()
        )
Path(storage.DATA, "opt-only.json").write_text(storage.dumps({"options": sorted(names)}))
