"""What a pass asks of its surroundings when it runs."""

from __future__ import annotations

import re

from pipelint.binaries.binary import Opt, sample
from pipelint.binaries.passes import NESTS, shortest, triple_for
from pipelint.dialect.storage import Document

_REMARKS = "require<opt-remark-emit>"


def effects(opt: Opt, name: str, entry: Document, has_memoryssa: bool) -> Document:
    text, level, triple = shortest(name, entry), entry["levels"][0], triple_for(entry)
    found: Document = {}
    nested = NESTS[level].format(text)
    if level == "loop":
        log = opt.pipeline(nested, triple=triple, module=sample("loop")).log
        if "requires MemorySSA" in log:
            found["needs"] = "memoryssa"
            nested = f"function(loop-mssa({text}))"
        elif "OptimizationRemarkEmitterAnalysis not cached" in log:
            found["needs"] = "opt-remark-emit"
            nested = f"function({_REMARKS},loop({text}))"
    if "loop" in entry["levels"]:
        found |= _in_loops(opt, text, triple, has_memoryssa)
    traced = opt.pipeline(nested, "-debug-pass-manager", triple=triple, module=sample("memory"))
    if "Running analysis: AAManager" in traced.log:
        found["alias_analysis"] = True
    if not traced.code and "targets" not in entry and opt.pipeline(nested, module=sample("memory")).code:
        found.setdefault("needs", "triple")
    return found


def _in_loops(opt: Opt, text: str, triple: str, has_memoryssa: bool) -> Document:
    found: Document = {}
    if has_memoryssa:
        if "loop-mssa(" in opt.printed(text, triple):
            with_brackets = "loop-mssa(" in opt.printed(f"{text}<>", triple) or not opt.accepts(
                f"{text}<>", triple
            )
            found["leads_memoryssa"] = "always" if with_brackets else "bare"
        log = opt.pipeline(f"function(loop-mssa({text}))", triple=triple, module=sample("nests")).log
        if "does not preserve MemorySSA" in log:
            found["drops_memoryssa"] = True
    words = (f"function(loop(no-op-loop,{text}))", "-debug-pass-manager")
    before = opt.pipeline(*words, triple=triple, module=sample("profiled")).log.partition("NoOpLoopPass")
    if before[1] and (match := re.search("BlockFrequency|BranchProbability", before[0])):
        found["adaptor_computes"] = "block-freq" if match[0] == "BlockFrequency" else "branch-prob"
    return found
