"""Which names a binary takes as passes and analyses, and at which levels."""

from __future__ import annotations

import re
from collections.abc import Iterable, Set

from pipelint.binaries.binary import Opt, each, sample, those
from pipelint.binaries.candidates import Candidates
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog.targets import TARGETS

NESTS = {
    "module": "module({})",
    "cgscc": "cgscc({})",
    "function": "function({})",
    "loop": "function(loop({}))",
    "machine-function": "function(machine-function({}))",
}


def spelling(opt: Opt, name: str, triple: str = "") -> str | None:
    """The shortest form in which the name runs alone. Aliases, and a few passes, need a parameter."""
    why = opt.refusal(name, triple=triple)
    if not why:
        return name
    if re.search("default|lto", name) or not re.search("unknown pass name|unable to parse", why):
        return next(
            (f"{name}<{p}>" for p in ("O2", "all") if opt.accepts(f"{name}<{p}>", triple=triple)), None
        )
    return None


def placement(opt: Opt, text: str, triple: str = "") -> Document:
    """Where it is a pass of that level (`levels`), and where opt takes it by wrapping it (`wrapped`)."""
    taken = [level for level, nest in NESTS.items() if opt.accepts(nest.format(text), triple=triple)]
    native = taken[-1:]
    if len(taken) > 1:
        # The first pass picks its highest level for the whole list, and no level takes a higher one's pass.
        top = next((lv for lv in taken[:-1] if opt.accepts(f"{text},no-op-{lv}", triple=triple)), taken[-1])
        between = [lv for lv in taken[taken.index(top) + 1 : -1] if _runs_at(opt, text, lv, triple)]
        native = list(dict.fromkeys([top, *between, taken[-1]]))
    wrapped = [level for level in taken if level not in native]
    return {"levels": native, **({"wrapped": wrapped} if wrapped else {})}


def _runs_at(opt: Opt, text: str, level: str, triple: str) -> bool:
    """Whether the pass is one of that level, rather than a lower one that opt wraps."""
    nest = NESTS[level].format
    if printed := opt.printed(nest(text), triple):
        return printed.count("(") == nest("").count("(")
    words = ("-debug-pass-manager", "-disable-verify")
    log = opt.pipeline(nest(text), *words, triple=triple, module=sample("loop")).log
    units = re.findall(r"Running pass: .* on (\S+)", log)
    return not units or units[-1] == {"cgscc": "(f)", "function": "f"}.get(level, units[-1])


def _entries(
    opt: Opt, passes: Iterable[str], analyses: Iterable[str], triple: str = ""
) -> tuple[Document, Document]:
    def of_pass(name: str) -> Document | None:
        text = spelling(opt, name, triple)
        if text is None or not (entry := placement(opt, text, triple))["levels"]:
            return None
        return entry if text == name else {**entry, "needs_parameter": text[len(name) + 1 : -1]}

    def of_analysis(name: str) -> Document | None:
        text = f"require<{name}>"
        return placement(opt, text, triple) if opt.accepts(text, triple=triple) else None

    found = each(of_pass, sorted(passes)), each(of_analysis, sorted(analyses))
    return {k: v for k, v in found[0].items() if v}, {k: v for k, v in found[1].items() if v and v["levels"]}


def built_targets(flags: Iterable[str]) -> list[str]:
    """A back end that is built in has flags of its own."""
    names = list(flags)
    return [name for name, target in TARGETS.items() if sum(n.startswith(target.prefixes) for n in names) > 1]


def registry(
    opt: Opt, candidates: Candidates, targets: Iterable[str], settled: Set[str] = frozenset()
) -> tuple[Document, Document, Document]:
    """Passes, analyses and alias analyses, with the back ends that add them where one has to.

    The `settled` names are not tried, even where a back end's default pipeline has them.
    """
    passes, analyses = _entries(opt, candidates.passes, candidates.analyses)
    aliasing = {name for name in candidates.analyses if name.endswith("aa")}

    def alias_analyses(names: Iterable[str], triple: str = "") -> Document:
        taken = those(
            lambda n: opt.pipeline("no-op-module", f"-aa-pipeline={n}", triple=triple).code == 0, names
        )
        return {name: {} for name in taken}

    general = passes, analyses, alias_analyses(aliasing)
    known = [{*section, *settled} for section in general]
    for target in targets:
        triple, prefixes = TARGETS[target].triple, TARGETS[target].prefixes
        used = set(re.findall(r"[a-z][\w-]+", opt.printed("default<O2>", triple)))
        own = {
            n for n in candidates.passes | candidates.analyses if any(p in n[: len(p) + 6] for p in prefixes)
        }
        own |= {name for name in candidates.strings - candidates.options if name.startswith(prefixes)}
        added = (
            *_entries(opt, (own | used) - known[0], own - known[1], triple),
            alias_analyses(aliasing - known[2], triple),
        )
        for section, entries in zip(general, added, strict=True):
            for name, entry in entries.items():
                section[name] = {**entry, "targets": [*section.get(name, {}).get("targets", ()), target]}
    return general


def triple_for(entry: Document) -> str:
    """A triple under which the pass parses and runs."""
    return TARGETS[entry.get("targets", ["X86"])[0]].triple


def shortest(name: str, entry: Document) -> str:
    return f"{name}<{entry['needs_parameter']}>" if "needs_parameter" in entry else name
