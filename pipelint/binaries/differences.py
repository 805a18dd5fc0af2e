"""Building the catalog of a fork, or of `opt` with plugins, from the shipped catalog of its release.

One run of `opt` confirms hundreds of names at once, but refutes only one. So what the shipped catalog has is
confirmed in batches, and only the names that it lacks are tried one by one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from pipelint.binaries import driver, expansions, occurrences, options, passes
from pipelint.binaries.binary import Opt, culprits, each
from pipelint.binaries.candidates import Candidates, gather, named
from pipelint.binaries.catalog import checked_release, detailed
from pipelint.dialect.storage import Document

_NAMED = ("passes", "analyses", "alias_analyses")


def build(
    opt: Opt, base: Document, others: Sequence[Document], progress: Callable[[str], object] = str
) -> Document:
    """`base` is the shipped catalog of the binary's release, and `others` are those of all releases."""
    checked_release(opt)
    progress("what differs from the shipped catalog")
    listed, own = options.read_help(opt), named(opt)
    targets = passes.built_targets([*listed.options, *listed.flags])
    kept = _confirmed(opt, base, targets, own)
    is_fork = _is_fork(Opt(opt.path), base) or any(kept[key].keys() != base[key].keys() for key in _NAMED)
    candidates = gather(opt, listed.flags, others, libraries=is_fork)
    # The prober of the shipped catalog tried all of these.
    tried = {*base["flags"], *base["options"], *(n for other in others for key in _NAMED for n in other[key])}
    tried.update(re.findall(r"[\w-]+", " ".join(map(str, base["expansions"].values()))))
    doubtful = {name for key in _NAMED for name in base[key].keys() - kept[key].keys()}
    doubtful |= (own.passes - base["passes"].keys()) | (own.analyses - _analyses(base)) | own.strings
    if is_fork:  # it may have a back end's pass from another release, and no flag lists those
        doubtful |= _of_targets(others, {*targets}) - {name for key in _NAMED for name in kept[key]}
        tried.update(name for name in candidates.strings if "_" in name)  # intrinsics and attributes
    settled = tried - doubtful

    progress("options")
    hidden = {name: kind for name, kind in base["options"].items() if name not in listed.options}
    if is_fork:
        hidden = options.hidden_options(opt, listed, hidden.keys() & candidates.strings)
    known_options = listed.options | hidden
    candidates.options.update(known_options)
    new_flags = {name: text for name, text in listed.flags.items() if name not in base["flags"]}
    flags = {name: entry for name, entry in base["flags"].items() if name in listed.flags}
    flags |= options.legacy_flags(opt, listed._replace(flags=new_flags))

    progress("passes and analyses")
    for names in (candidates.passes, candidates.analyses, candidates.strings):
        names -= settled
    found, analyses, alias_analyses = passes.registry(opt, candidates, targets, settled)
    found, analyses = detailed(opt, found, analyses, candidates, base["adaptors"])
    document = base | {
        "targets": targets,
        "passes": kept["passes"] | found,
        "analyses": kept["analyses"] | analyses,
        "alias_analyses": kept["alias_analyses"] | alias_analyses,
        "flags": flags,
        "options": known_options,
    }
    if is_fork:
        document["habits"] = driver.habits(opt, flags)
        document["extension_points"] = driver.extension_points(opt, known_options)
    document |= _occurrences(opt, base, document, listed.text)
    if is_fork or not expansions.are_as_in(opt, document):
        document |= expansions.sections(opt, document)
    return document


def _analyses(catalog: Document) -> set[str]:
    return {*catalog["analyses"], *catalog["alias_analyses"]}


def _is_fork(plain: Opt, base: Document) -> bool:
    """Whether, with no plugin, it lists a flag or an option that the shipped catalog has not."""
    listed = options.read_help(plain)
    changed = any(base["options"].get(name) != kind for name, kind in listed.options.items())
    return changed or listed.flags.keys() != base["flags"].keys()


def _of_targets(catalogs: Iterable[Document], targets: set[str]) -> set[str]:
    """The names that any release has for these back ends."""
    entries = (item for catalog in catalogs for key in _NAMED for item in catalog[key].items())
    return {name for name, entry in entries if targets.intersection(entry.get("targets", ()))}


def _confirmed(opt: Opt, base: Document, targets: Sequence[str], own: Candidates) -> dict[str, Document]:
    """The entries that the binary takes at each of their levels, and with each of their switches."""
    batches: dict[tuple[str, str], list[tuple[str, str, str]]] = {}
    for key in ("passes", "analyses"):
        for name, entry in base[key].items():
            triple = passes.triple_for(entry)
            for level in entry["levels"]:
                texts = _spellings(name, entry, level) if key == "passes" else [f"require<{name}>"]
                batches.setdefault((level, triple), []).extend((key, name, text) for text in texts)

    def refused(batch: tuple[str, str]) -> list[tuple[str, str, str]]:
        nest = passes.NESTS[batch[0]].format
        return culprits(
            batches[batch], lambda some: not opt.accepts(nest(",".join(item[2] for item in some)), batch[1])
        )

    lost = {item[:2] for items in each(refused, batches).values() for item in items}
    lost |= {("passes", name) for name, entry in base["passes"].items() if _has_more(opt, name, entry, own)}

    def lacks(names: Sequence[str]) -> bool:
        return opt.pipeline("no-op-module", f"-aa-pipeline={','.join(names)}").code != 0

    general = [name for name, entry in base["alias_analyses"].items() if "targets" not in entry]
    lost |= {("alias_analyses", name) for name in culprits(general, lacks)}
    return {
        key: {
            name: entry
            for name, entry in base[key].items()
            if (key, name) not in lost and {*entry.get("targets", ())} <= {*targets}
        }
        for key in _NAMED
    }


def _spellings(name: str, entry: Document, level: str) -> Iterator[str]:
    yield passes.shortest(name, entry)
    if "needs_parameter" not in entry and level not in entry.get("plain", ()):
        yield from (f"{name}<{key}>" for key, kind in entry.get("parameters", {}).items() if kind == "flag")


def _has_more(opt: Opt, name: str, entry: Document, own: Candidates) -> bool:
    """Whether it takes a parameter that the binary lists and the entry lacks. The list has mistakes."""
    hints = sorted(own.parameters.get(name, set()) - entry.get("parameters", {}).keys())
    nest, triple = passes.NESTS[entry["levels"][-1]].format, passes.triple_for(entry)
    return not entry.get("any_parameter") and any(
        opt.accepts(nest(f"{name}<{hint}{value}>"), triple) for hint in hints for value in ("", "=1")
    )


def _occurrences(opt: Opt, base: Document, document: Document, help_text: str) -> Document:
    """How the new options may be written, beside what is known of the others."""
    same = {name for name, kind in document["options"].items() if base["options"].get(name) == kind}
    new = {name: kind for name, kind in document["options"].items() if name not in same}
    optional = {name: kind for name, kind in base["optional_values"].items() if name in same}
    repeatable = None
    if not document["habits"]["repeated_passes"]:
        known = same.intersection(base["repeatable_options"] or same)
        repeatable = sorted([*known, *occurrences.repeatable_options(opt, new)])
    return {
        "optional_values": optional | occurrences.optional_values(opt, new, help_text),
        "repeatable_options": repeatable,
    }
