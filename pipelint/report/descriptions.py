"""What a name is, in the binaries' own words, and the cards of options, classes and a project's passes."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from pipelint.dialect import storage
from pipelint.languages.compiled import registrations
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.catalog.release import Catalog, split_name
from pipelint.llvm.migrate.successors import successor
from pipelint.report.cards import Card

_KINDS = {"flag": "no value", "value": "a value"}


def described(section: str) -> Mapping[str, str]:
    found: Mapping[str, str] = storage.shipped("descriptions")[section]
    return found


def of_pass(name: str, catalog: Catalog) -> str:
    """The new manager describes no pass, so this is what `opt -help` says of the flag that became it."""
    flags = described("flags")
    heirs = ((flag, successor(flag, catalog)) for flag in flags)
    earlier = (flags[flag] for flag, heir in heirs if heir and split_name(heir.text)[0] == name)
    return flags.get(name) or next(earlier, "")


def cards_of_own_class(name: str, library: Library) -> list[Card]:
    texts = library.sources(registrations.SUFFIXES, registrations.may_register).values()
    sources = [registrations.Source(text) for text in texts if name in text]
    pairs = [(found, match["class"]) for source in sources for found, match in source.legacy_passes]
    pairs += [pair for source in sources for pair in source.new_classes()]
    passes = (found for found, of_class in pairs if of_class.rpartition("::")[2].strip() == name)
    return [card for found in dict.fromkeys(passes) for card in own_cards(found, library)]


def option_cards(name: str, catalog: Catalog) -> list[Card]:
    kinds = timeline.option_kinds(name)
    kind = catalog.options.get(name) or next(reversed(list(kinds.values())), None)
    if kind is None:
        return []
    where = f"in LLVM {catalog.release}"
    if name not in catalog.options:
        where = f"that LLVM {catalog.release} lacks, {timeline.absence(kinds, catalog.release)}"
    events = history().events("options", name)
    card = Card.of(
        f"-{name}",
        f"an option {where}",
        about=described("options").get(name, ""),
        takes=_KINDS[kind] if isinstance(kind, str) else ", ".join(f"`{choice}`" for choice in kind),
        releases=timeline.ranges(kinds),
        history=[f"it became `{event.becomes}` in LLVM {event.release}" for event in events if event.becomes],
    )
    return [card]


def own_cards(name: str, library: Library) -> list[Card]:
    if not library.is_own(name):
        return []
    places, about = [], ""
    for path, text in library.sources(registrations.SUFFIXES, registrations.may_register).items():
        source = registrations.Source(text) if name in text else None
        if source is None:
            continue
        shown = os.path.relpath(path)
        legacy = next((match for found, match in source.legacy_passes if found == name), None)
        if legacy:
            about = "".join(
                re.findall(r'^\s*,\s*"([^"\n]*)"', source.code[legacy.end() : legacy.end() + 500])
            )
            places.append(f"{shown}:{source.line(legacy.start())}, with the legacy pass manager")
        if name in source.new_passes:
            places.append(f"{shown}, with the new pass manager")
    ported = library.ported_name(name)
    card = Card.of(
        name,
        "a pass of this project",
        about=about,
        registered=places or "by the settings",
        pipeline=f"`{ported}`" * (ported != name),
    )
    return [card]
