"""Turning legacy flags into one `-passes`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from pipelint.dialect.flags import Flag
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import RELEASES
from pipelint.llvm.catalog.timeline import with_flag, with_habit
from pipelint.llvm.command.plugins import plugin_flags, unknown_flags
from pipelint.llvm.command.reading import LEVEL_FLAGS, Reading, is_on, read
from pipelint.llvm.migrate import aliasing
from pipelint.llvm.migrate.batching import batched
from pipelint.llvm.migrate.draft import Draft, Stuck
from pipelint.llvm.migrate.names import Renaming
from pipelint.llvm.migrate.plugins import PluginPasses
from pipelint.llvm.migrate.successors import printer, spellings, successor
from pipelint.llvm.resolve.nodes import Node, leaves
from pipelint.llvm.resolve.resolver import resolve
from pipelint.model import HOLE
from pipelint.pipeline.printer import show

_NO_BASIC = ("disable-basicaa", "disable-basic-aa")
_FOR_BUGPOINT = "bugpoint-enable-legacy-pm"


def pass_flags(draft: Draft) -> list[Flag]:
    """Every flag that asks for a pass, a plugin's among them, in the order written."""
    reading = draft.reading
    options = draft.source.options if draft.source else {}
    known = [flag for flag in reading.legacy if flag.name not in options]
    named = [flag for flag in reading.strangers if flag.name in history().flag_passes]
    return sorted({*known, *named, *plugin_flags(reading)}, key=lambda flag: flag.word)


def _taken_up_later(draft: Draft, flag: Flag) -> bool:
    """Whether a flag beside `-load` is the plugin's, though a later LLVM has a pass of that name."""
    having = with_flag(flag.name)
    source = draft.source.release if draft.source else with_habit("default_manager", "legacy")[-1]
    return bool(having and draft.reading.named("load")) and having[0] > max(source, RELEASES[0])


def distinct_levels(reading: Reading) -> list[Flag]:
    """As the new manager adds them. A level that is given twice runs once."""
    return sorted({flag.name: flag for flag in reading.levels}.values(), key=lambda flag: flag.name)


def kept_flags(draft: Draft, flags: Sequence[Flag]) -> dict[Flag, str] | None:
    """Each flag's name in the target, if the command is to stay with the legacy manager there."""
    reading, target = draft.reading, draft.target
    names = {flag: next((n for n in spellings(flag.name) if n in target.flags), flag.name) for flag in flags}
    asked_for = reading.manager == "legacy" and reading.named(_FOR_BUGPOINT)
    if target.habits.default_manager == "legacy" or asked_for:
        return names
    pinned = any(target.manager(name) == "legacy" for name in names.values())
    whole = all(names.get(flag) in target.flags for flag in reading.legacy if flag in names)
    level_refused = reading.levels and not target.habits.level_beside_legacy_manager
    ported = _ran_under_new_manager(draft, flags) and all(successor(flag.name, target) for flag in flags)
    return names if pinned and whole and not (level_refused or ported or draft.parameters) else None


def _ran_under_new_manager(draft: Draft, flags: Sequence[Flag]) -> bool:
    reading, source = draft.reading, draft.source
    if (
        source is None
        or reading.named("analyze")
        or read(reading.command, source, reading.library).manager != "new"
    ):
        return False
    return all(source.manager(flag.name) in ("new", "legacy") for flag in flags)


class Conversion:
    """The pass flags and levels of one command, as the source ran them."""

    def __init__(self, draft: Draft, flags: Sequence[Flag]) -> None:
        self.draft, self.flags = draft, flags
        self.reading = reading = draft.reading
        self.analyze = [flag for flag in reading.named("analyze") if is_on(flag)]
        self.legacy_manager = not _ran_under_new_manager(draft, flags)
        self.of_plugins = {*plugin_flags(reading), *(flag for flag in flags if _taken_up_later(draft, flag))}
        self.plugins = PluginPasses(draft, bool(self.analyze))
        self.alias_analyses: list[str] = []
        # A flag keeps its name when its pass is renamed, so it is followed from the first release on.
        self.renaming = Renaming(draft, RELEASES[0])

    def write(self) -> None:
        draft, reading = self.draft, self.reading
        if any(flag.value for flag in self.flags):  # no release runs `-dce=false`, or says what it would mean
            raise Stuck
        nodes: list[Node] = []
        for flag in self.order():
            nodes += [*self.required(flag, nodes), *self.nodes(flag)]
        nodes = self.joined(nodes)
        replaced = sorted([*self.flags, *reading.levels], key=lambda flag: flag.word)
        dashes = "-" * replaced[0].dashes
        words = [f"{dashes}aa-pipeline={text}" for text in self.alias_pipeline(nodes)]
        if nodes:
            words.append(f"{dashes}passes={show(draft.written(nodes, None, lambda node: True))}")
        draft.replace(replaced[0].word, *words)
        # Beside flags, opt ignored -aa-pipeline; beside -passes it would take effect.
        for flag in [*replaced[1:], *reading.named("aa-pipeline", "enable-new-pm", *_NO_BASIC)]:
            draft.delete(flag)
        self.printing()
        self.doubts()

    def joined(self, nodes: list[Node]) -> list[Node]:
        """In shared adaptors, after the analyses that they abort without."""
        first = dict.fromkeys(filter(None, (history().prerequisites.get(n.name) for n in leaves(nodes))))
        return [
            *self.resolved(",".join(first)),
            *batched(self.plugins.placed(nodes), self.legacy_manager),
        ]

    def order(self) -> list[Flag]:
        def by_level(flags: Sequence[Flag]) -> list[Flag]:
            return sorted(flags, key=lambda flag: LEVEL_FLAGS.index(flag.name))

        levels = distinct_levels(self.reading)
        if not self.legacy_manager:
            return [*levels, *self.flags]
        written = sorted([*self.flags, *levels], key=lambda flag: flag.word)
        runs = groupby(written, lambda flag: flag.name in LEVEL_FLAGS)
        return [flag for is_level, run in runs for flag in (by_level(list(run)) if is_level else run)]

    def required(self, flag: Flag, before: Sequence[Node]) -> Sequence[Node]:
        """The transforms that the legacy manager ran for a pass unasked, but for those that have just run."""
        entry = history().required_transforms.get(flag.name)
        if not (entry and self.legacy_manager) or flag in self.of_plugins:
            return []
        if "with" in entry and not self.reading.named(entry["with"]):
            return []
        nodes = self.resolved(entry["passes"])
        ran = [leaf.name for leaf in leaves(before[-len(nodes) :])]
        return [] if ran == [leaf.name for leaf in leaves(nodes)] else nodes

    def nodes(self, flag: Flag) -> Sequence[Node]:
        draft, target = self.draft, self.draft.target
        if flag.name in LEVEL_FLAGS:
            return self.resolved(f"default<{flag.name}>")
        if flag in self.of_plugins:
            return self.plugins.nodes(flag)
        found = successor(flag.name, target, self.legacy_manager)
        if self.analyze and (prints := printer(flag.name, target)):
            return self.resolved(prints)
        if found is None:
            if not self.reading.library.is_own(flag.name):
                raise Stuck
            return self.plugins.nodes(flag)
        draft.risk(found.risk)
        if found.analysis in target.alias_analyses:
            self.alias_analyses.append(found.analysis)
            if target.analyses[found.analysis]["levels"] != ["module"]:
                return []
        elif found.analysis and self.analyze:
            draft.risk(f"no pass prints what `-analyze -{flag.name}` printed")
        nodes = self.resolved(found.text)
        if any(leaf.level == "machine-function" for leaf in leaves(nodes)):
            draft.risk(f"`-{flag.name}` works on machine code, which opt does not make: it belongs to llc")
        return nodes

    def resolved(self, text: str) -> Sequence[Node]:
        """Each pass in the adaptors that opt gives it when it stands alone."""
        names = filter(None, map(self.renaming.name, text.split(",")))
        return [node for name in names for node in resolve(name, self.draft.target).nodes]

    def alias_pipeline(self, nodes: Sequence[Node]) -> list[str]:
        reading = self.reading
        basic = not any(is_on(flag) for flag in reading.named(*_NO_BASIC))
        analyses = aliasing.in_effect(self.alias_analyses, basic, self.legacy_manager, bool(reading.levels))
        catalogs = filter(None, [self.draft.source, self.draft.target])
        asks = any(c.flags.get(f.name, {}).get("alias_analysis") for c in catalogs for f in self.flags)
        asks = asks or any(each.asks_aliasing for each in self.plugins.offers)
        return [",".join(analyses)] if not nodes or aliasing.matters(analyses, nodes, asks, reading) else []

    def printing(self) -> None:
        """`-analyze` wrote no module, and printed to standard output; printer passes use standard error."""
        if not self.analyze:
            return
        draft, (first, *others) = self.draft, self.analyze
        silent = [] if self.reading.named("disable-output") else ["-" * first.dashes + "disable-output"]
        draft.replace(first.word, *silent)
        draft.merge_stderr = True
        for flag in others:
            draft.delete(flag)
        if self.reading.named("o"):
            draft.risk(
                "`-analyze` wrote its report to the `-o` file, and printer passes write to standard error"
            )
        message = "printer passes head their output differently from `-analyze`"
        draft.remark(first.word, message, "update whatever matches `Printing analysis`")

    def doubts(self) -> None:
        reading = self.reading
        if reading.hides_flags or reading.command.context.open_ended:
            self.draft.risk(
                "a word whose value is not known may hold more pass flags, which `-passes` excludes"
            )
        if reading.extensions and reading.levels and self.legacy_manager:
            self.draft.risk("the legacy manager ignored `-passes-ep-*`, whose passes will now run")
        if any(flag.value and HOLE in flag.value.text for flag in reading.named("enable-new-pm")):
            self.draft.risk("`-enable-new-pm` may choose either manager, and they batch passes differently")
        converted = set(self.flags)
        for flag in unknown_flags(reading):
            if flag not in converted:
                self.draft.risk(f"no catalog has `-{flag.name}`: if it is a pass, it belongs in the pipeline")
