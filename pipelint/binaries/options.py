"""The flags of a binary: its options, and the legacy flag of each pass."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from pipelint.binaries.binary import Opt, each
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.targets import TARGETS

_ENTRY = re.compile(r"( +)--?([\w.+-]+)(\[?=<| <)?")
_BATCH = 25  # opt spends up to half a second looking for the nearest name to each unknown one


class Help(NamedTuple):
    options: dict[str, str | list[str]]  # "flag", "value" where it needs one, or the choices of that value
    flags: dict[str, str]  # a pass's legacy flag -> its description
    text: str


def read_help(opt: Opt) -> Help:
    found = Help({}, {}, opt.run("-help-hidden").log)
    in_passes, last = False, ""
    for line in found.text.splitlines():
        match = _ENTRY.match(line)
        if match and history().is_optional(match[2]):
            last = ""
        elif match is None:
            in_passes = line.strip().startswith("Optimizations available")
            choice = re.match(r" +=(\S+)", line)
            if choice and last and choice[1] == "<empty>":
                found.options[last], last = "flag", ""
            elif choice and last:
                kind = found.options[last]
                found.options[last] = [*(kind if isinstance(kind, list) else ()), choice[1]]
            elif not line.startswith(" " * 8):  # a description may go on over several lines
                last = ""
        elif in_passes and len(match[1]) > 2:
            found.flags[match[2]] = line[match.end() :].strip().removeprefix("- ")
        else:
            in_passes, last = False, "" if match[2] in found.options else match[2]
            found.options.setdefault(match[2], "value" if match[3] in ("=<", " <") else "flag")
    for name, kind in found.options.items():
        if isinstance(kind, list) and found.flags and {*found.flags} <= {*kind}:
            found.options[name] = "value"  # -print-after lists every pass again
    for alias, name in re.findall(r"^ +--?(\S+) +- [Aa]lias for --?(\S+)$", found.text, re.MULTILINE):
        if alias in found.options and name in found.options:
            found.options[alias] = found.options[name]
    return found


def hidden_options(opt: Opt, listed: Help, candidates: Iterable[str]) -> dict[str, str]:
    """Options that the binary takes and does not list. It names each unknown one, so they go in batches."""
    names = sorted({*candidates} - {*listed.options, *listed.flags})
    names = [
        name
        for name in names
        if not re.match(r".$|help|version|.*<", name) and not history().is_optional(name)
    ]

    def unknown_among(start: int) -> list[str]:
        log = opt.run(*(f"-{name}=0" for name in names[start : start + _BATCH])).log
        return re.findall(r"Unknown command line argument '-+([^=']+)=0'", log)

    unknown = {name for batch in each(unknown_among, range(0, len(names), _BATCH)).values() for name in batch}

    def kind(name: str) -> str | None:
        alone = opt.run("-disable-output", f"-{name}").log
        if re.search(
            rf"Unknown command line argument|for the -+(?!{re.escape(name)} )\w[\w-]* option", alone
        ):
            return None  # nor is it one where it was read as a one-letter option and a value
        return "value" if "requires a value" in alone else "flag"

    doubtful = [name for name in names if name not in unknown]
    return {name: found for name, found in each(kind, doubtful).items() if found}


def legacy_flags(opt: Opt, listed: Help) -> Document:
    """For each flag, the manager that runs it, and whether it requires alias analysis."""
    force = ["-enable-new-pm=0"] if "enable-new-pm" in listed.options else []

    def describe(name: str) -> Document:
        target = next((t for t in TARGETS.values() if name.startswith(t.prefixes)), TARGETS["X86"])
        words = ["-disable-output", "-disable-verify", f"-mtriple={target.triple}", f"-{name}"]
        log = opt.run(*words, "-debug-pass=Structure").log
        if "-debug-pass does not work" in log or ("syntax for the new pass manager" in log):
            taken = not re.search("unknown pass name|is not supported", opt.run(*words).log)
            entry: Document = {"manager": "new" if taken else "none"}
            log = opt.run(*words, *force, "-debug-pass=Structure").log if force else ""
        else:
            entry = {"manager": "legacy"}
        if re.search(r"Pass Arguments:.* -aa ", log):
            entry["alias_analysis"] = True
        return entry

    return each(describe, listed.flags)
