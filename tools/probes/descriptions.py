"""What the binaries say of each option and pass, and the class that each pass is."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.binaries.binary import Opt, each, sample
from pipelint.binaries.options import read_help
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog.library import shipped
from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.catalog.targets import TARGETS
from pipelint.mlir import catalog as mlir

_DESCRIBED = re.compile(r"^( +)--?([\w.+-]+)(?:\[?=<[^\n]*?>\]?| <\S+>)? +- +(\S.*?)\s*$", re.MULTILINE)
_RUNNING = re.compile(r"^ *Running pass: (?:\w+::)*(\w+) on", re.MULTILINE)


def probe(opts: Sequence[Opt], mlir_opts: Sequence[Opt]) -> Document:
    """The newest binary that has a name speaks for it."""
    options: dict[str, str] = {}
    flags: dict[str, str] = {}
    classes: dict[str, str] = {}
    for opt in sorted(opts, key=lambda opt: opt.release, reverse=True):
        listed, catalog = read_help(opt), shipped(opt.release)
        described = {
            name: text for _, name, text in _DESCRIBED.findall(listed.text) if name in listed.options
        }
        options, flags = described | options, listed.flags | flags
        new = [name for name in catalog.passes if name not in classes]
        classes |= _classes(opt, catalog, new)
    of_mlir: dict[str, str] = {}
    for opt in sorted(mlir_opts, key=lambda opt: opt.release, reverse=True):
        rows = _DESCRIBED.findall(opt.run("--help-hidden").log)
        passes = mlir.shipped(opt.release).passes
        # A pass's options are listed under it, further in, and may have the name of another pass.
        of_mlir = {name: text for _, name, text in sorted(rows, reverse=True) if name in passes} | of_mlir
    return {
        "options": options,
        "flags": {name: text for name, text in flags.items() if text},
        "classes": {name: found for name, found in classes.items() if found},
        "mlir": of_mlir,
    }


def _classes(opt: Opt, catalog: Catalog, names: Sequence[str]) -> dict[str, str]:
    """Empty for a name that runs several classes, or none."""

    def running(name: str) -> list[str]:
        entry = catalog.find(name)
        if entry is None or entry.levels[0] == "machine-function" or re.search("view|dot", name):
            return []
        text = f"{name}<{entry.signature.needs_parameter}>" if entry.signature.needs_parameter else name
        text = f"loop-mssa({text})" if entry.needs == "memoryssa" else text
        triple = TARGETS[entry.targets[0] if entry.targets else "X86"].triple
        done = opt.pipeline(
            text, "-debug-pass-manager", "-disable-verify", triple=triple, module=sample("loop")
        )
        found = dict.fromkeys(_RUNNING.findall(done.log))
        around = ("LoopSimplifyPass", "LCSSAPass") if entry.levels[0] == "loop" else ()
        return [each for each in found if each not in around]

    return {name: found[0] if len(found) == 1 else "" for name, found in each(running, names).items()}
