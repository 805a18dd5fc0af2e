"""Building the catalog of one `opt` binary.

Names to try come from `-print-passes`, `-help-hidden`, the strings of the binary and its plugins, and the
other catalogs. None is stored until the binary has taken it. The sections, and how each is found:

- `passes`, `analyses`: levels, by trying each inside every adaptor and as the first pass; `targets`, under a
  triple of each back end; parameters, by trying candidates, and their defaults from `-print-pipeline-passes`;
  what a pass needs or drops, by running it on `samples/`.
- `alias_analyses`, `extension_points`, `adaptors`: names and levels, by trying each.
- `flags`: the manager that runs each legacy flag, from `-debug-pass=Structure`.
- `options`, `optional_values`, `repeatable_options`: from `-help-hidden`, and by giving each a wrong value,
  none, and two. A catalog may lack the last two, and their mistakes then go unreported.
- `habits`: what the driver takes, such as a repeated `-passes`.
- `expansions`: what each alias runs, from `-print-pipeline-passes`. Before 14 it is a trace on a sample, with
  `pass_classes` to name the passes; on 4 it shows no loop pass.
- `extension_places`: each alias's extension points as `name@position/depth`, by filling them with no-ops.
- `expansion_targets`: the back ends that change `default<O2>`.

Builds differ in their optional parts. So Polly, M68k and Xtensa are left out and never reported, and neither
is an option that both an earlier and a later catalog have.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from pipelint.binaries import driver, expansions, occurrences, options, passes
from pipelint.binaries.binary import Opt, each
from pipelint.binaries.candidates import Candidates, gather
from pipelint.binaries.effects import effects
from pipelint.binaries.parameters import parameters
from pipelint.dialect import storage
from pipelint.dialect.storage import Document
from pipelint.model import PipelintError, Release


def build(opt: Opt, others: Iterable[Document], progress: Callable[[str], object] = str) -> Document:
    """`others` are catalogs whose names are worth trying on this binary."""
    release = checked_release(opt)
    progress("options")
    listed = options.read_help(opt)
    candidates = gather(opt, listed.flags, others)
    unlisted = candidates.options & candidates.strings
    known_options = listed.options | options.hidden_options(opt, listed, unlisted)
    candidates.options.update(known_options)
    progress("legacy flags")
    flags = options.legacy_flags(opt, listed)
    progress("passes and analyses")
    adaptors, targets = driver.adaptors(opt), passes.built_targets([*listed.options, *flags])
    found, analyses, alias_analyses = passes.registry(opt, candidates, targets)
    progress("parameters and effects")
    found, analyses = detailed(opt, found, analyses, candidates, adaptors)
    habits = driver.habits(opt, flags)
    repeatable = None if habits["repeated_passes"] else occurrences.repeatable_options(opt, known_options)
    document: Document = {
        "format": storage.FORMAT,
        "tool": "opt",
        "release": str(release),
        "targets": targets,
        "habits": habits,
        "adaptors": adaptors,
        "extension_points": driver.extension_points(opt, known_options),
        "passes": found,
        "analyses": analyses,
        "alias_analyses": alias_analyses,
        "flags": flags,
        "options": known_options,
        "optional_values": occurrences.optional_values(opt, known_options, listed.text),
        "repeatable_options": repeatable,
    }
    return document | expansions.sections(opt, document)


def checked_release(opt: Opt) -> Release:
    """Raises where the binary is no `opt`, or a plugin does not load."""
    release = opt.release
    if (trial := opt.pipeline("no-op-module")).code or b"Failed to load" in trial.err:
        raise PipelintError(f"{opt.path} does not run `-passes=no-op-module`: {trial.log.strip()[:300]}")
    return release


def detailed(
    opt: Opt, found: Document, analyses: Document, candidates: Candidates, adaptors: Document
) -> tuple[Document, Document]:
    """The passes with their parameters and effects, and the analyses with theirs."""

    def of_pass(name: str) -> Document:
        entry: Document = found[name] | _parameters(opt, name, found[name], candidates)
        return entry | effects(opt, name, entry, "loop-mssa in function" in adaptors)

    def of_analysis(name: str) -> Document:
        entry: Document = analyses[name]
        asks = "alias_analysis" in effects(opt, f"require<{name}>", entry, False)
        return entry | ({"alias_analysis": True} if asks else {})

    return each(of_pass, found), each(of_analysis, analyses)


def _parameters(opt: Opt, name: str, entry: Document, candidates: Candidates) -> Document:
    triple, base = passes.triple_for(entry), entry.get("needs_parameter", "")

    def taking(text: str) -> list[str]:
        return [
            lv for lv in entry["levels"] if opt.accepts(passes.NESTS[lv].format(f"{name}<{text}>"), triple)
        ]

    def takes(text: str) -> bool:
        return bool(taking(text))

    empty = taking("")
    if not empty and not base and name not in candidates.parameters:
        return {}
    printed = re.search(rf"{re.escape(name)}<(.*)>", opt.printed(passes.shortest(name, entry), triple))
    defaults = [] if base or not printed or "(" in printed[1] else [p for p in printed[1].split(";") if p]
    found = parameters(takes, {*candidates.parameters.get(name, ()), *defaults}, base)
    if empty:
        found.setdefault("parameters", {})
        if plain := [level for level in entry["levels"] if level not in empty]:
            found["plain"] = plain
    elif found:
        found["no_empty_brackets"] = True
    return found | ({"defaults": defaults} if found and defaults else {})
