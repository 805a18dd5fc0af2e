"""Migrating the options of `opt` that are not passes."""

from __future__ import annotations

from pipelint.dialect.flags import Flag
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import RELEASES
from pipelint.llvm.catalog.release import split_name
from pipelint.llvm.command.llc import lost_passes
from pipelint.llvm.command.reading import is_on
from pipelint.llvm.migrate.draft import Draft, Stuck
from pipelint.llvm.migrate.successors import spellings, successor
from pipelint.model import HOLE, Splice


def migrate_options(draft: Draft) -> None:
    """An option with no successor is left where it is, and the check of the result finds it."""
    for flag in draft.reading.strangers:
        if flag.name == "p" and flag.value:
            draft.rename(flag, "passes")
            continue
        fate = history().fate("options", flag.name, RELEASES[0], draft.target.release)
        if fate.name is None or not fate.events:
            continue
        when = fate.events[-1].when
        if when and ((flag.value and HOLE in flag.value.text) or is_on(flag) != (when == "on")):
            draft.risk(f"`-{flag.name}` is always {when} from LLVM {fate.events[-1].release}")
        draft.risk(fate.risk)
        if not fate.name:
            draft.delete(flag)
        elif fate.name.endswith(">"):
            _into_parameter(draft, flag, fate.name)
        else:
            draft.rename(flag, fate.name)


def _into_parameter(draft: Draft, flag: Flag, becomes: str) -> None:
    name, key = split_name(becomes)
    entry = draft.target.find(name)
    kind = (entry.signature.parameters or {}).get(key or "") if entry else None
    if kind == "flag" and (flag.value is None or HOLE not in flag.value.text):
        parameter = f"{key}" if is_on(flag) else f"no-{key}"
    elif kind and flag.value and flag.value.text.isalnum():
        parameter = f"{key}={flag.value.text}"
    else:
        raise Stuck
    draft.parameters.setdefault(name, []).append(parameter)
    draft.delete(flag)


def migrate_printed_names(draft: Draft, legacy_manager: bool) -> None:
    """`-print-after` names passes too, and prints nothing for a name that is gone."""
    target = draft.target
    names = target.flags if legacy_manager else target.passes

    def renamed(name: str) -> str | None:
        if name in names or draft.reading.may_provide(name):
            return None
        found = None if legacy_manager else successor(name, target)
        fates = [history().fate("passes", found.text, RELEASES[0], target.release).name] if found else []
        later = [split_name(fate or "")[0] for fate in fates] or spellings(name)
        return next((new for new in later if new in names), None)

    for flag in draft.reading.named("print-after", "print-before"):
        if flag.value:
            draft.rename_items(flag.value, renamed)


def migrate_llc(draft: Draft) -> None:
    for value, span, name, having in lost_passes(draft.reading):
        fate = history().fate("llc", name, having[0], draft.target.release)
        if fate.name and fate.events:
            draft.risk(fate.risk)
            draft.change(Splice(value.word, span, fate.name))


def migrate_debug_pass(draft: Draft) -> None:
    """For a command that ends up under the new manager."""
    if draft.target.habits.debug_pass_beside_new_manager:
        return
    for index, flag in enumerate(draft.reading.named("debug-pass")):
        if flag.value and flag.value.text != "Disabled":
            draft.risk("`-debug-pass-manager` logs passes as they run, in another format than `-debug-pass`")
            draft.delete(flag)
            if not index and not draft.reading.named("debug-pass-manager"):
                draft.replace(flag.word, "-" * flag.dashes + "debug-pass-manager")
