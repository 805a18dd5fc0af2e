"""What became of each name that a release dropped. The facts are in `data/history.json`.

An entry has the `release`, and may have:

- `becomes`: the successor. Empty where the name can be left out, and absent where there is none.
- `risk`: how the successor differs, which makes the fix unsafe. `note`: the next step for a person.
- `merged`: several passes became one. `level`: it concerns one level only. `back`: the name returns in that
  release. `when`: the setting of an option that became the only one.

`flag_passes` and `printers` give the pass for a flag of another name, and `pinned_defaults` the default that
can abort. `legacy_risk` is how a flag's pass differed under the legacy manager, and `required_transforms` are
the passes that this manager ran before it unasked. Changes of level and of defaults are read from the
catalogs.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from pipelint.dialect import storage
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog.release import split_name
from pipelint.model import Release

Section = Literal["passes", "analyses", "parameters", "flags", "options", "llc"]


class Event(NamedTuple):
    """In `release`, the name was replaced by `becomes`.

    That is None where nothing took its place, and empty where it can simply be left out.
    """

    release: Release
    becomes: str | None = None
    risk: str = ""  # how the successor differs, where it does
    note: str = ""  # the next step for a person
    merged: bool = False  # several passes became this one, which must not run once for each
    when: Literal["", "on", "off"] = ""  # the setting of an option that the release has made the only one
    level: str = ""  # it concerns only the pass of that name at this level
    back: str = ""  # the release that has the name again

    def applies(self, source: Release, target: Release, level: str | None) -> bool:
        undone = self.back and Release.parse(self.back) <= target
        return source < self.release <= target and self.level in ("", level) and not undone


class Fate(NamedTuple):
    """A name after a run of events."""

    name: str | None
    events: tuple[Event, ...] = ()

    @property
    def renamed(self) -> bool:
        return bool(self.name and self.events)

    @property
    def risk(self) -> str:
        return "; ".join(event.risk for event in self.events if event.risk)


class History:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._events: dict[tuple[Section, str], Sequence[Event]] = {}
        self.flag_passes: Mapping[str, Mapping[str, str]] = document["flag_passes"]
        self.required_transforms: Mapping[str, Mapping[str, str]] = document["required_transforms"]
        self.printers: Mapping[str, str] = document["printers"]
        self.pinned_defaults: Mapping[str, Mapping[str, str]] = document["pinned_defaults"]
        facts = document["facts"]
        self.prerequisites: Mapping[str, str] = facts["passes that abort unless a module analysis has run"]
        self.analyze_refused_from = Release.parse(facts["first release whose new manager refuses -analyze"])
        self.clang_switches: Mapping[str, Mapping[str, str]] = facts[
            "switches of clang and lld between the managers"
        ]
        self.optnone_from = Release.parse(facts["first release whose clang writes optnone at -O0"])
        self.sees_optnone = re.compile(facts["names of function passes that run on optnone functions"]).match
        self.clang_plugin_options_from = Release.parse(
            facts["first release whose clang reads a pass plugin's options"]
        )
        self.module_writers: Sequence[str] = facts["function passes that add to the module"]
        self.scope_makers: Sequence[str] = facts["passes that make alias scopes"]
        self.debug_options: Sequence[str] = facts["options of debug builds"]
        self.common_words: Sequence[str] = facts["names that are plain words, or other programs' flags"]
        self.is_optional = re.compile(facts["names of components that a build may lack"]).match
        self.call_arguments: Sequence[Mapping[str, str]] = facts["dropped arguments of parsePassPipeline"]

    def events(self, section: Section, name: str) -> Sequence[Event]:
        entries = self._document[section].get(name, ())
        if entries and (section, name) not in self._events:
            self._events[section, name] = [
                Event(**{**e, "release": Release.parse(e["release"])}) for e in entries
            ]
        return self._events.get((section, name), ())

    def names(self, section: Section) -> Sequence[str]:
        return list(self._document[section])

    def fate(
        self, section: Section, name: str, source: Release, target: Release, level: str | None = None
    ) -> Fate:
        """Follow a name through every release after `source`, up to `target`."""
        events: list[Event] = []
        current: str | None = name
        while current:
            base, parameters = split_name(current) if section == "passes" else (current, None)
            event = next((e for e in self.events(section, base) if e.applies(source, target, level)), None)
            if event is None:
                break
            events.append(event)
            source, current = event.release, event.becomes
            if current and parameters:
                current = with_parameters(current, parameters)
        return Fate(current, tuple(events))


def with_parameters(text: str, more: str) -> str:
    base, parameters = split_name(text)
    return f"{base}<{';'.join(filter(None, [(parameters or '').removesuffix(';'), more]))}>"


@cache
def history() -> History:
    return History(storage.shipped("history") | storage.shipped("llc"))
