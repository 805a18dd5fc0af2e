"""Compare pipelint with a real `opt` on generated pipelines, and stop at the first disagreement.

    python tools/fuzz.py opt-22 --count 20000 --seed 1

They agree when both refuse a pipeline or both take it. From LLVM 14 on they must also nest it alike, and a
pipeline that opt aborts for want of MemorySSA must have that fault.
"""

from __future__ import annotations

import argparse
import random
import sys

from pipelint.binaries.binary import Opt, each, sample
from pipelint.llvm.catalog.library import RELEASES, shipped
from pipelint.llvm.catalog.release import LEVELS, Catalog
from pipelint.llvm.resolve.nodes import elements
from pipelint.llvm.resolve.resolver import resolve
from pipelint.model import Level
from pipelint.pipeline.printer import show

ADAPTORS = [*LEVELS, "loop-mssa", "coro-cond", "devirt<2>", "devirt<0>", "repeat<2>", "repeat<0>", "repeat"]
ADAPTORS += ["function<eager-inv>", "function<no-rerun>", "function<>", "function<eager-inv;no-rerun>"]
VALUES = ["0", "1", "4", "-1", "0x10", "010", "08", "x", "", "4294967296", "99999999999999999999999"]


class Generator:
    """Mostly well-formed pipelines for one release, with names from all releases and slips of the hand."""

    def __init__(self, catalog: Catalog, seed: int) -> None:
        self.random = random.Random(seed)
        self.catalog = catalog
        self.anywhere = sorted({n for r in RELEASES for n in [*shipped(r).passes, *shipped(r).analyses]})
        names = [*catalog.passes, *(f"{u}<{a}>" for a in catalog.analyses for u in ("require", "invalidate"))]
        entries = [entry for entry in map(catalog.find, names) if entry and not entry.targets]
        self.by_level = {level: [e.name for e in entries if level in e.levels] for level in LEVELS}
        self.with_parameters = [entry.name for entry in entries if entry.signature.parameters]

    def pipeline(self) -> str:
        text = self.sequence(self.random.choice(LEVELS[:4]), 0)
        while self.random.random() < 0.15:
            at = self.random.randrange(len(text) + 1)
            text = text[:at] + self.random.choice(["", *"(),<>; "]) + text[at + self.random.randrange(2) :]
        return text

    def sequence(self, level: Level, depth: int) -> str:
        return ",".join(self.element(level, depth) for _ in range(self.random.choice([1, 1, 2, 2, 3])))

    def element(self, level: Level, depth: int) -> str:
        dice = self.random.random()
        if dice < 0.25 and depth < 4:
            fitting = [
                name for name in ADAPTORS if level in self.catalog.adaptors.get(name.split("<")[0], ())
            ]
            name = self.random.choice(fitting if fitting and dice < 0.21 else ADAPTORS)
            adaptor = self.catalog.adaptors.get(name.split("<")[0], {}).get(level)
            return f"{name}({self.sequence(adaptor.inner if adaptor else level, depth + 1)})"
        if dice > 0.97:
            return self.parameters(self.random.choice(self.anywhere))
        if dice > 0.9 and self.with_parameters:
            return self.parameters(self.random.choice(self.with_parameters))
        pool = self.by_level[self.random.choice(LEVELS) if dice > 0.78 else level]
        return self.parameters(self.random.choice(pool or self.anywhere))

    def parameters(self, name: str) -> str:
        entry = self.catalog.find(name)
        known = entry.signature.parameters if entry else None
        if self.random.random() > (0.7 if known else 0.02):
            return name
        items = []
        for _ in range(self.random.choice([0, 1, 1, 1, 2, 3])):
            key = self.random.choice([*(known or ["O2"]), *(known or ()), "O2", "", "no-x"])
            kind = (known or {}).get(key, "flag")
            values = [*kind, "x"] if isinstance(kind, list) else VALUES
            items.append(key if kind == "flag" or "[" in key else f"{key}={self.random.choice(values)}")
        return f"{name}<{';'.join(items)}>"


def disagreement(opt: Opt, catalog: Catalog, text: str) -> str:
    resolution = resolve(text, catalog, triple="")
    aborts = [fault for fault in resolution.faults if fault.kind == "memoryssa"]
    refused = bool(resolution.errors) or len(aborts) < len(resolution.faults)
    refusal = opt.refusal(text)
    if refused != bool(refusal):
        return f"opt: {refusal.strip() or 'takes it'}; pipelint: {resolution.errors or resolution.faults}"
    if refused:
        return ""
    explicit = show(elements(resolution.nodes))
    if (
        explicit != text
        and "print-pipeline-passes" in catalog.options
        and opt.printed(text) != opt.printed(explicit)
    ):
        return f"opt does not nest it as {explicit}"
    may_abort = "icm" in text and not aborts
    if may_abort and "LICM requires MemorySSA" in opt.pipeline(text, module=sample("loop")).log:
        return "opt aborts for want of MemorySSA"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("opt")
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    opt = Opt(arguments.opt)
    catalog = shipped(opt.release)
    generator = Generator(catalog, arguments.seed)
    seen: set[str] = set()
    while len(seen) < arguments.count:
        batch = {generator.pipeline() for _ in range(min(500, arguments.count - len(seen)))} - seen
        found = {
            t: why for t, why in each(lambda text: disagreement(opt, catalog, text), batch).items() if why
        }
        for text in sorted(found, key=len):
            print(f"{text!r}\n    {found[text]}")
        if found:
            print(f"LLVM {opt.release}: a disagreement after {len(seen)} pipelines")
            return 1
        seen |= batch
    taken = sum(not resolve(text, catalog, triple="").refused for text in seen)
    print(f"LLVM {opt.release}: {len(seen)} distinct pipelines in a row agree; {taken} of them are valid")
    return 0


if __name__ == "__main__":
    sys.exit(main())
