from collections.abc import Iterator

from pipelint.dialect.flags import Flag
from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import RELEASES
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.migrate.successors import printer, spellings, successor
from pipelint.llvm.rules.wording import for_shell, listed, what_became


@rule(
    "legacy-flag",
    "error",
    """A pass is named by a flag that the release no longer takes.

    Up to LLVM 12 the legacy pass manager ran `opt -sroa`. From 13 to 15 the new one did, where it had a pass
    of that name. From 16 on, flags are left only for code generator passes.
    """,
    Example("22", "opt -mem2reg -dce in.ll", "opt -passes=mem2reg,dce in.ll"),
    Example("13", "opt -functionattrs in.ll", "opt -passes=function-attrs in.ll"),
    Example("13", "opt -loop-unswitch in.ll", "opt -passes='simple-loop-unswitch<nontrivial>' in.ll"),
)
def legacy_flag(reading: Reading) -> Iterator[Report]:
    if not reading.legacy:
        return
    catalog = reading.catalog
    refused = [flag for flag in reading.legacy if _refused(flag, reading)]
    analyze = bool(reading.named("analyze"))
    ported = []
    for flag in refused:
        portable = successor(flag.name, catalog) or (analyze and printer(flag.name, catalog))
        renamed = any(catalog.manager(name) == "legacy" for name in spellings(flag.name))
        if portable and not renamed and catalog.habits.default_manager == "none" and not reading.passes:
            ported.append(flag)
        else:
            yield _alone(flag, reading)
    if ported:
        distinct = dict.fromkeys(f"-{flag.name}" for flag in ported)
        names = listed(distinct, most=4)
        every_flag = min([catalog.release, *timeline.with_habit("default_manager", "none")])
        since = max(timeline.flag_refused_from(flag.name, catalog.release) or every_flag for flag in ported)
        reprieve = timeline.flag_reprieve(ported[0].name, catalog.release) if len(ported) == 1 else ""
        what = "is a legacy pass flag" if len(distinct) == 1 else "are legacy pass flags"
        yield Report(
            ported[0].word,
            None,
            f"{names} {what}, which opt refuses from LLVM {since} on{reprieve}",
            "name the passes in -passes",
            of_form=True,
        )


def _refused(flag: Flag, reading: Reading) -> bool:
    own = reading.catalog.manager(flag.name)
    if own is None:
        return not (
            reading.named("load")
            or reading.library.is_declared(flag.name)
            or (not successor(flag.name, reading.catalog) and reading.library.is_own(flag.name))
            or timeline.is_gap(timeline.with_flag(flag.name), reading.catalog.release)
        )
    if reading.passes or reading.manager in ("legacy", None):
        return False
    may_switch = "enable-new-pm" in reading.catalog.options and reading.hides_flags
    return own == "none" and not may_switch


def _alone(flag: Flag, reading: Reading) -> Report:
    catalog, name = reading.catalog, flag.name
    having = timeline.running_flag(name) or timeline.with_flag(name)
    told = None if name in catalog.flags else what_became("flags", name, having, catalog.release, form="-{}")
    reprieve = timeline.flag_reprieve(name, catalog.release) if told and "removed" in told[0] else ""
    message = (
        f"`-{name}` {told[0]}{reprieve}"
        if told
        else f"the new pass manager of LLVM {catalog.release} has no pass for `-{name}`"
    )
    found = successor(name, catalog)
    if found and catalog.habits.default_manager != "legacy" and not (told and "renamed" in told[0]):
        return Report(
            flag.word,
            None,
            message,
            f"write {for_shell(f'-passes={found.text}')}",
            (found.risk,) if found.risk else (),
        )
    fate = history().fate("passes", name, RELEASES[0], catalog.release)
    note = fate.events[-1].note if fate.events else ""
    way_out = (
        "add -enable-new-pm=0"
        if "enable-new-pm" in catalog.options
        else "it has no successor: remove it, or stay on a release that runs it"
    )
    return Report(flag.word, None, message, note or (told[1] if told else way_out))
