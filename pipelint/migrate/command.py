"""Migrating one whole LLVM command."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.catalog.history import history
from pipelint.catalog.library import Library
from pipelint.command.flags import Flag
from pipelint.command.reading import read
from pipelint.migrate.draft import Draft, Stuck
from pipelint.migrate.legacy import Conversion, kept_flags, pass_flags
from pipelint.migrate.options import migrate_debug_pass, migrate_options
from pipelint.migrate.outcome import Migration
from pipelint.migrate.pipelines import migrate_alias_pipeline, migrate_pipeline
from pipelint.model import Command, Release, Tool
from pipelint.resolve.nodes import Node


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
        if draft.parameters.keys() - draft.parameters_used:
            raise Stuck  # the option set a pass that only a default pipeline runs
    except Stuck as stuck:
        return Migration(None, stuck.problems)
    return Migration(draft.rewrite(), tuple(draft.remarks))


def _flags(draft: Draft) -> Sequence[Node]:
    """Gives the passes that flags ran after the command's own `-passes`."""
    reading, habits = draft.reading, draft.target.habits
    flags = pass_flags(draft)
    migrate_options(draft)
    names = None if reading.passes else kept_flags(draft, flags)
    if names is not None:
        for flag, name in names.items():
            if name != flag.name:
                draft.rename(flag, name)
        return ()
    if not reading.passes and (flags or (len(reading.levels) > 1 and not habits.level_beside_level)):
        Conversion(draft, flags).write()
    elif reading.manager == "legacy":
        if not reading.levels or habits.level_beside_legacy_manager:
            return ()
        for flag in reading.named("enable-new-pm"):
            draft.delete(flag)
    migrate_debug_pass(draft)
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
            for flag in sorted(reading.levels, key=lambda flag: flag.name):
                draft.delete(flag)
                appended.append(Node(f"default<{flag.name}>", "module"))
    for flag in ignored:
        draft.delete(flag)
        message = f"`-{flag.name}` did nothing beside `-passes`, and is removed"
        draft.remark(flag.word, message, "if it was meant to run, add it to the pipeline")
    return appended


def _call_arguments(draft: Draft) -> Sequence[Node]:
    command = draft.reading.command
    if command.tool is Tool.PIPELINE:
        for word, argument in zip(range(1, len(command.words)), history().call_arguments, strict=False):
            if Release.parse(argument["release"]) <= draft.target.release:
                draft.replace(word)
                draft.risk(f"`{argument['name']}` is dropped: {argument['instead']}")
    return ()
