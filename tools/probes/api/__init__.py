"""Probing the legacy pass API: what each release's headers declare, and which pass each function makes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pipelint.dialect.storage import Document
from pipelint.llvm.catalog.library import RELEASES
from pipelint.llvm.catalog.timeline import ranges
from pipelint.model import Release
from probes.api.flags import flags
from probes.api.headers import Declaration, declarations, shipped_headers
from probes.api.installation import Installation


class Probe(NamedTuple):
    """The API of one release."""

    headers: list[str]  # every one that it ships
    declarations: list[Declaration]
    flags: dict[tuple[str, str], str]
    unexported: list[Declaration]  # declared, and in no library


def probe(llvm: Installation) -> Probe:
    declared = list(declarations(llvm.include))
    usable = [each for each in declared if each.inline or llvm.exports(each.name)]
    unexported = [each for each in declared if each not in usable]
    return Probe(shipped_headers(llvm.include), usable, flags(llvm, usable), unexported)


def merged(probes: Mapping[Release, Probe]) -> Document:
    """The `headers` and `functions` of the catalog. A release that was not probed takes the nearest."""
    probes = {release: _with_hidden(release, probes) for release in probes}
    nearest = {
        release: probes[min(probes, key=lambda other: abs(RELEASES.index(other) - RELEASES.index(release)))]
        for release in RELEASES
    }
    legacy = {each.header for found in probes.values() for each in found.declarations}
    headers: dict[str, list[Release]] = defaultdict(list)
    facts: dict[str, dict[str, dict[str, list[Release]]]] = defaultdict(lambda: defaultdict(dict))
    for release, found in nearest.items():
        for header in found.headers:
            if header in legacy or header.startswith(("llvm-c/Transforms/", "llvm-c/Initialization.h")):
                headers[header].append(release)
        for name, section, value in _facts(found):
            facts[name][section].setdefault(value, []).append(release)
    functions = {
        name: {section: {k: ranges(v) for k, v in values.items()} for section, values in sections.items()}
        for name, sections in facts.items()
    }
    return {
        "probed": ranges(probes),
        "headers": {header: ranges(releases) for header, releases in headers.items()},
        "functions": functions,
    }


def initializers(includes: Mapping[Release, Path]) -> Document:
    """Those that the newest release lacks. Each is taken to go back to the oldest release."""
    last = {
        name: release
        for release, include in sorted(includes.items())
        for name in re.findall(
            r"void\s+(initialize\w+)\s*\(", (include / "llvm/InitializePasses.h").read_text()
        )
    }
    lost = {name: release for name, release in last.items() if release < max(includes)}
    return {"initializers": {name: ranges([r for r in RELEASES if r <= end]) for name, end in lost.items()}}


def _with_hidden(release: Release, probes: Mapping[Release, Probe]) -> Probe:
    """A shared library may hide a function. It is there all the same if a later release exports it."""
    later = {each.name for other in probes if other > release for each in probes[other].declarations}
    found = probes[release]
    return found._replace(declarations=found.declarations + [d for d in found.unexported if d.name in later])


def _facts(found: Probe) -> list[tuple[str, str, str]]:
    facts = []
    for name, header, parameters, _ in found.declarations:
        # A call's arguments are matched without the manager that it fills.
        given = [p for p in parameters if not (p.type == "LLVMPassManagerRef" and name.startswith("LLVMAdd"))]
        signature = "; ".join(f"{p.name or p.type}={p.default}".removesuffix("=") for p in given)
        facts += [(name, "headers", header), (name, "signatures", signature)]
    for (name, setting), flag in found.flags.items():
        if not setting:
            facts.append((name, "flags", flag))
        elif flag != found.flags.get((name, "")):
            facts.append((name, "choices", f"{setting} {flag}"))
    return facts
