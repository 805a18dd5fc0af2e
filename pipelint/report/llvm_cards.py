"""The cards of LLVM's passes, adaptors, analyses and legacy flags."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache
from itertools import pairwise

from pipelint.llvm import expansion
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.history import Event, Section, history
from pipelint.llvm.catalog.library import RELEASES, shipped
from pipelint.llvm.catalog.release import Catalog, Pass, Signature, analysis_in, split_name
from pipelint.llvm.migrate.successors import successor
from pipelint.llvm.resolve.parameters import describe
from pipelint.model import Release
from pipelint.report import descriptions
from pipelint.report.cards import Card

_NEEDS = {
    "memoryssa": "`loop-mssa` around it",
    "opt-remark-emit": "`require<opt-remark-emit>` before its loop adaptor",
    "triple": "a target triple",
}
_MANAGERS = {"legacy": "the legacy pass manager", "new": "the new pass manager"}


@cache
def names(catalog: Catalog) -> Set[str]:
    flags = (name for name in catalog.flags if catalog.manager(name) in _MANAGERS)
    return {*catalog.passes, *catalog.adaptors, *catalog.analyses, *catalog.alias_analyses, *flags}


def names_ever() -> set[str]:
    return {name for release in RELEASES for name in names(shipped(release))}


def parameter_forms(signature: Signature) -> list[str]:
    return ["N"] if signature.times else describe(signature.parameters or {})


def row(name: str, catalog: Catalog) -> tuple[str, str, str]:
    """The name, what it is, and its parameters or else why the release lacks it."""
    if name in catalog.passes and (entry := catalog.find(name)):
        return name, ", ".join(entry.levels), ";".join(parameter_forms(entry.signature))
    if name in catalog.adaptors:
        return name, "adaptor", ";".join(_adaptor_forms(name, catalog))
    if name in catalog.analyses or name in catalog.alias_analyses:
        return name, "analysis", ""
    if catalog.manager(name) in _MANAGERS:
        return name, "legacy flag", ""
    having = _having(lambda other: name in names(other))
    return name, "", timeline.absence(having, catalog.release)


def cards(text: str, catalog: Catalog) -> list[Card]:
    """Of an element of a pipeline, whatever its parameters, in this release or in any other."""
    if analysis := analysis_in(text):
        return list(_analysis(analysis, catalog))
    whole = text in catalog.passes or _having(lambda other: text in other.passes)
    name = text if whole else split_name(text)[0]
    return [*_pass(name, catalog), *_adaptor(name, catalog)]


def every_card(name: str, catalog: Catalog) -> list[Card]:
    return [*cards(name, catalog), *_analysis(name, catalog), *flag_cards(name, catalog)]


def cards_of_class(name: str, catalog: Catalog) -> list[Card]:
    """Many classes have gained the ending `Pass` over the releases."""
    stem, classes = name.rpartition("::")[2].removesuffix("Pass"), descriptions.described("classes")
    passes = (each for each, found in classes.items() if found.removesuffix("Pass") == stem)
    return [card for each in passes for card in cards(each, catalog)]


def _having(test: Callable[[Catalog], object]) -> list[Release]:
    return [release for release in RELEASES if test(shipped(release))]


def _described_by(test: Callable[[Catalog], object], catalog: Catalog) -> tuple[Catalog | None, str, str]:
    """The catalog to describe a name from, the releases that have it, and where the card stands."""
    having = _having(test)
    if test(catalog):
        return catalog, timeline.ranges(having), f"in LLVM {catalog.release}"
    if not having:
        return None, "", ""
    nearest = max((release for release in having if release < catalog.release), default=having[0])
    absence = timeline.absence(having, catalog.release)
    return shipped(nearest), timeline.ranges(having), f"that LLVM {catalog.release} lacks, {absence}"


def _pass(name: str, catalog: Catalog) -> Iterator[Card]:
    source, releases, where = _described_by(lambda other: name in other.passes, catalog)
    if source and (entry := source.find(name)):
        yield Card.of(
            name,
            f"a pass {where}",
            about=descriptions.of_pass(name, source),
            **{"class": descriptions.described("classes").get(name, "")},
            level=_level(entry),
            parameters=", ".join(f"`{form}`" for form in parameter_forms(entry.signature)),
            defaults=f"`{';'.join(entry.defaults)}`" if entry.defaults else "",
            needs=_NEEDS.get(entry.needs, entry.needs),
            targets=", ".join(entry.targets),
            runs=_runs(name, catalog) if source is catalog else (),
            releases=releases,
            history=[*_history("passes", name), *_changes(name)],
        )


def _runs(name: str, catalog: Catalog) -> list[str]:
    """The levels at which each alias runs the pass. Aliases that agree share a line."""
    by_levels: dict[str, list[str]] = {}
    for alias, levels in expansion.levels_running(name, catalog).items():
        by_levels.setdefault(", ".join(levels), []).append(f"`{alias}`")
    sampled = " (as seen on a sample)" * bool(catalog.pass_classes)
    return [f"at {levels} in {', '.join(aliases)}{sampled}" for levels, aliases in by_levels.items()]


def _level(entry: Pass) -> str:
    wrapped = f" (opt wraps it at these levels: {', '.join(entry.wrapped)})" if entry.wrapped else ""
    return ", ".join(entry.levels) + wrapped


def _adaptor_forms(name: str, catalog: Catalog) -> list[str]:
    signatures = (adaptor.signature for adaptor in catalog.adaptors[name].values())
    return list(dict.fromkeys(form for signature in signatures for form in parameter_forms(signature)))


def _adaptor(name: str, catalog: Catalog) -> Iterator[Card]:
    source, releases, where = _described_by(lambda other: name in other.adaptors, catalog)
    if source:
        yield Card.of(
            name,
            f"an adaptor {where}",
            level=[f"{outer}, holding {a.inner} passes" for outer, a in source.adaptors[name].items()],
            parameters=", ".join(f"`{form}`" for form in _adaptor_forms(name, source)),
            releases=releases,
            history=_history("passes", name),
        )


def _analysis(name: str, catalog: Catalog) -> Iterator[Card]:
    source, releases, where = _described_by(lambda c: name in c.analyses or name in c.alias_analyses, catalog)
    if source:
        entry = source.analyses.get(name) or source.alias_analyses[name]
        forms = [f"`require<{name}>`", f"`invalidate<{name}>`"] * (name in source.analyses)
        yield Card.of(
            name,
            f"an analysis {where}",
            about=descriptions.described("flags").get(name, ""),
            level=", ".join(entry.get("levels", ())),
            written=", ".join(forms + [f"`-aa-pipeline={name}`"] * (name in source.alias_analyses)),
            targets=", ".join(entry.get("targets", ())),
            releases=releases,
            history=_history("analyses", name),
        )


def flag_cards(name: str, catalog: Catalog) -> Iterator[Card]:
    source, releases, where = _described_by(lambda other: other.manager(name) in _MANAGERS, catalog)
    if source:
        where += "" if source is catalog else timeline.flag_reprieve(name, catalog.release)
        found = successor(name, catalog)
        text = found and history().fate("passes", found.text, RELEASES[0], catalog.release).name
        yield Card.of(
            f"-{name}",
            f"a legacy flag {where}",
            about=descriptions.described("flags").get(name, ""),
            manager=_MANAGERS[str(source.manager(name))] if source is catalog else "",
            pipeline=f"`{text}`" if text else "",
            releases=releases,
            history=_history("flags", name),
        )


def _history(section: Section, name: str) -> list[str]:
    """The events that took the name away or brought it, and those of its parameters."""
    sections: Sequence[Section] = (section, "parameters", "options") if section == "passes" else (section,)
    events = [
        (event.release, _told("-" * (part in ("flags", "options")) + old, event, part == "flags"))
        for part in sections
        for old in history().names(part)
        for event in history().events(part, old)
        if _concerns(name, part, old, event.becomes or "")
        # A card's heading dates a flag's removal, from the first release that refuses it.
        and (part != "flags" or event.becomes or event.note)
    ]
    return [text for _, text in sorted(events)]


def _concerns(name: str, section: Section, old: str, new: str) -> bool:
    if section == "options":  # only where it became a parameter
        return new.startswith(f"{name}<")
    return name in (old, new, split_name(old)[0], split_name(new)[0])


def _told(old: str, event: Event, is_flag: bool) -> str:
    new = f"became `{'-' * is_flag}{event.becomes}`" if event.becomes else "was removed"
    level = f" at the {event.level} level" if event.level else ""
    back = f" (it is back in {event.back})" if event.back else ""
    more = "".join(f"; {text}" for text in (event.risk, event.note) if text)
    return f"`{old}`{level} {new} in LLVM {event.release}{back}{more}"


def _changes(name: str) -> Iterator[str]:
    """What the catalogs themselves show: a change of level, and parameters that came and went."""
    entries = [(release, entry) for release in RELEASES if (entry := shipped(release).find(name))]
    for (_, old), (release, new) in pairwise(entries):
        if old.levels != new.levels:
            yield f"its level went from {'/'.join(old.levels)} to {'/'.join(new.levels)} in LLVM {release}"
        before, after = (entry.signature.parameters or {} for entry in (old, new))
        for verb, first, second in (("gained", after, before), ("lost", before, after)):
            if forms := describe({key: kind for key, kind in first.items() if key not in second}):
                yield f"it {verb} {', '.join(f'`{form}`' for form in forms)} in LLVM {release}"
