"""What each flag of some commands becomes by itself, for a script that converts its flags as it runs."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from pipelint.languages.converter import Table
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.command.plugins import unknown_flags
from pipelint.llvm.command.reading import read
from pipelint.llvm.migrate import aliasing
from pipelint.llvm.migrate.draft import Draft, Stuck
from pipelint.llvm.migrate.legacy import Conversion, pass_flags
from pipelint.llvm.migrate.options import migrate_options
from pipelint.llvm.resolve.nodes import elements, leaves
from pipelint.model import HOLE, Command, Release, Replace, Splice, Unwritable, apply_changes
from pipelint.pipeline.printer import show

_ALWAYS = ("-S", "-o", "-f", "-disable-output")


def table(
    commands: Iterable[Command], source: Release | None, target: Release, library: Library
) -> tuple[Table, list[str]]:
    """With the risks. A pass that has no successor gets no entry. Raises `Unwritable`."""
    entries, risks = {flag: flag for flag in _ALWAYS}, dict[str, None]()
    asks_aliasing = chooses_aliasing = False
    for command in dict.fromkeys(commands):
        draft = Draft(read(command, library.catalog(target), library), source and library.catalog(source))
        reading = draft.reading
        if reading.named("analyze"):
            raise Unwritable("what `-analyze` prints would move to standard error")
        passes = [] if reading.passes else pass_flags(draft)
        chooses_aliasing |= bool(reading.levels or reading.named("aa-pipeline"))
        for flag in (*passes, *reading.levels):
            key = command.words[flag.word]
            if key in entries and flag not in reading.strangers:
                continue
            conversion = Conversion(draft, passes)
            with suppress(Stuck):
                nodes = conversion.joined([*conversion.required(flag, []), *conversion.nodes(flag)])
                entries[key] = show(elements(nodes))
                chooses_aliasing |= bool({*conversion.alias_analyses} - {aliasing.BASIC})
                asks_aliasing |= any(leaf.entry and leaf.entry.alias_analysis for leaf in leaves(nodes))
        with suppress(Stuck):
            migrate_options(draft)
        for flag in reading.named("enable-new-pm"):
            draft.delete(flag)
        _options(draft, {flag.word for flag in (*passes, *reading.levels)}, entries)
        risks |= draft.risks
        unknown = (flag.name for flag in unknown_flags(reading) if flag not in passes)
        risks |= {
            f"no catalog has `-{name}`, so the table hands it on as an option": None for name in unknown
        }
    if asks_aliasing and chooses_aliasing:
        risks["its passes will go by the new pass manager's default alias analyses"] = None
    more = f"-aa-pipeline={aliasing.BASIC}" if asks_aliasing and not chooses_aliasing else ""
    return Table(dict(sorted(entries.items())), more), list(risks)


def _options(draft: Draft, passes: set[int], entries: dict[str, str]) -> None:
    """An option that stays needs an entry only where it has no `=`, which tells it from a pass."""
    words, rewrite = draft.reading.command.words, draft.rewrite()
    own: dict[str, str] = {}
    for flag in (flag for flag in draft.reading.arguments.flags if flag.word not in passes):
        changes = [
            c._replace(word=0)
            for c in (rewrite.changes if rewrite else ())
            if isinstance(c, Splice | Replace) and c.word == flag.word
        ]
        (key, equals, _), after = words[flag.word].partition("="), apply_changes([words[flag.word]], changes)
        new = "".join(after).partition("=")[0]
        if own.setdefault(key, new) != new or (not after and flag.words[1:]):
            raise Unwritable(f"`{key}` cannot be converted by its name alone")
        if HOLE not in key and (new != key or (not equals and key not in entries)):
            entries[key] = new
