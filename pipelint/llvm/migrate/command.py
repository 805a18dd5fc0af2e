"""Migrating one whole LLVM command."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from pipelint.dialect.flags import Flag
from pipelint.dialect.outcome import Migration
from pipelint.dialect.spelling import MOST_SEARCHES
from pipelint.llvm.catalog.library import RELEASES, Library
from pipelint.llvm.command.p_flag import kind_of_p
from pipelint.llvm.command.plugins import hooked_loads, idle_hooks, is_foreign, offer
from pipelint.llvm.command.reading import is_on, read
from pipelint.llvm.migrate.draft import Draft, Stuck
from pipelint.llvm.migrate.legacy import Conversion, distinct_levels, kept_flags, pass_flags
from pipelint.llvm.migrate.names import Renaming
from pipelint.llvm.migrate.options import (
    migrate_debug_pass,
    migrate_llc,
    migrate_options,
    migrate_printed_names,
)
from pipelint.llvm.migrate.pipelines import migrate_alias_pipeline, migrate_pipeline
from pipelint.llvm.migrate.plugins import load_for_new_manager, migrate_clang
from pipelint.llvm.resolve.nodes import Node
from pipelint.model import Command, Release, Tool


def propose(command: Command, source: Release | None, target: Release, library: Library) -> Migration:
    """The rewrite that history suggests. Whether the target takes the result is for the rules to say."""
    draft = Draft(read(command, library.catalog(target), library), source and library.catalog(source))
    try:
        appended = _flags(draft) if command.tool is Tool.OPT else _call_arguments(draft)
        for pipeline in draft.reading.pipelines:
            migrate_pipeline(draft, pipeline, appended)
        for pipeline in draft.reading.extensions:
            migrate_pipeline(draft, pipeline)
        migrate_alias_pipeline(draft)
        migrate_clang(draft)
        migrate_llc(draft)
        _check_parameters(draft)
        _check_manager(draft)
    except Stuck as stuck:
        return Migration(None, stuck.problems)
    if command.tool is Tool.DOWNSTREAM and draft.rewrite():
        draft.risk("the program is only taken for an opt: if it is one, add it to `opt-wrappers`")
    rewrite = draft.rewrite()
    if rewrite is None:  # the text stays, and means something else
        for risk in draft.risks:
            draft.remark(0, risk, "check that the command still does what it is there for")
    return Migration(rewrite, tuple(draft.remarks))


def _check_parameters(draft: Draft) -> None:
    """An option that became a parameter also set the copies of its pass in the default pipelines."""
    if draft.parameters.keys() - draft.parameters_used:
        raise Stuck
    if draft.parameters and (draft.reading.levels or draft.reading.runs_default_pipeline):
        for name in draft.parameters:
            draft.risk(f"an option becomes a parameter, and no longer reaches a default pipeline's `{name}`")


def _check_manager(draft: Draft) -> None:
    """Only the legacy manager runs what a plugin given to `-load` adds to a pipeline."""
    reading = draft.reading
    if not any(not is_on(flag) and draft.deletes(flag) for flag in reading.named("enable-new-pm")):
        return
    if reading.named("load") and not (reading.named("load-pass-plugin") or draft.loads_anew):
        draft.risk("without `-enable-new-pm=0`, the passes of a plugin given to `-load` no longer run")
    elif reading.hides_flags or reading.command.context.open_ended:
        draft.risk("a word whose value is not known may need the legacy pass manager")


def _check_meanings(draft: Draft) -> None:
    """Commands that the target takes, or might, as something else."""
    reading, source = draft.reading, draft.source
    if source is None:
        return
    for flag in reading.passes:
        if source.options.get(flag.name) == "flag" and not kind_of_p(reading.command.words):
            message = f"`-p` printed the module on LLVM {source.release}, and now stands for `-passes`"
            raise Stuck(flag.word, message, "write -print-after-all or -passes, whichever is meant")
    loads = [] if reading.named("load-pass-plugin") else reading.named("load")
    moves = loads and reading.levels and reading.manager in ("new", "none") and not idle_hooks(reading)
    if moves and read(reading.command, source, reading.library).manager == "legacy":
        message = "the new pass manager runs no pass of a plugin given to `-load`"
        help = "port the plugin, load it with -load-pass-plugin, and name its passes in -passes"
        raise Stuck(loads[0].word, message, help)


def _load_for_pipeline(draft: Draft) -> None:
    """`-load x.so -passes=mine` names a pass that only `-load-pass-plugin` can bring."""
    reading, target = draft.reading, draft.target
    if not reading.loads_only("load") or "load-pass-plugin" not in target.options:
        return
    if reading.strangers and not target.habits.pass_plugin_options:  # they may need the `-load`
        return
    names = [fault.node.name for _, fault in islice(reading.faults("unknown"), MOST_SEARCHES)]
    offers = {name: offer(name, reading) for name in names if is_foreign(name, target)}
    if others := [name for name, found in offers.items() if not (found and found.name == name)]:
        draft.risk(f"the plugin must register `{others[0]}` with the new pass manager")
    if offers:
        load_for_new_manager(draft, list(filter(None, offers.values())), bool(others))


def _flags(draft: Draft) -> Sequence[Node]:
    """Gives the passes that flags ran after the command's own `-passes`."""
    reading, habits = draft.reading, draft.target.habits
    _check_meanings(draft)
    _load_for_pipeline(draft)
    flags = pass_flags(draft)
    migrate_options(draft)
    names = None if reading.passes else kept_flags(draft, flags)
    if names is not None:
        for flag, name in names.items():
            if name != flag.name:
                draft.rename(flag, name)
        migrate_printed_names(draft, legacy_manager=reading.manager != "new")
        return ()
    if not reading.passes and (
        flags or (len(distinct_levels(reading)) > 1 and not habits.level_beside_level)
    ):
        Conversion(draft, flags).write()
    elif reading.manager == "legacy":
        loses_hooks = not all(found.is_made for found in hooked_loads(reading).values())
        if not reading.levels or (habits.level_beside_legacy_manager and not loses_hooks):
            return ()
        for flag in reading.named("enable-new-pm"):
            draft.delete(flag)
    if hooked_loads(reading):
        draft.risk("the passes that the plugin adds will run in the new pass manager's pipeline")
        load_for_new_manager(draft)
    migrate_debug_pass(draft)
    migrate_printed_names(draft, legacy_manager=False)
    return _beside_passes(draft, flags) if reading.passes else ()


def _beside_passes(draft: Draft, flags: Sequence[Flag]) -> Sequence[Node]:
    reading, target = draft.reading, draft.target.habits
    source = draft.source.habits if draft.source else None
    ignored = list(flags) if source and source.flags_beside_passes and not target.flags_beside_passes else []
    fate = source.level_beside_passes if source else "last"
    appended = []
    if fate != target.level_beside_passes and (source or target.level_beside_passes == "refused"):
        if fate == "dropped":
            ignored += reading.levels
        elif fate == "last":
            for flag in reading.levels:
                draft.delete(flag)
            levels = [Node(f"default<{flag.name}>", "module") for flag in distinct_levels(reading)]
            appended = Renaming(draft, RELEASES[0]).tree(levels)
    for flag in ignored:
        draft.delete(flag)
        message = f"`-{flag.name}` did nothing beside `-passes`, and is removed"
        draft.remark(flag.word, message, "if it was meant to run, add it to the pipeline")
    return appended


def _call_arguments(draft: Draft) -> Sequence[Node]:
    for word, argument in draft.reading.dropped_arguments():
        draft.replace(word)
        draft.risk(f"`{argument['name']}` is dropped: {argument['instead']}")
    return ()
