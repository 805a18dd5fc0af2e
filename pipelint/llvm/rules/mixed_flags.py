from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog.history import history
from pipelint.llvm.command.reading import Reading, is_on


@rule(
    "mixed-flags",
    "error",
    """Flags that the release does not take together.

    Legacy flags are refused beside `-passes` from LLVM 11 on. `-O2` is refused beside `-passes` or another
    level from 14, and beside a legacy flag from 15. `-debug-pass` needs the legacy manager from 13, and
    `-analyze` from 12. `-analyze` is never taken beside `-disable-output`.
    """,
    Example("13", "opt -sroa -passes=gvn in.ll", "opt -passes=sroa,gvn in.ll"),
    Example("22", "opt -O2 -passes=gvn in.ll", "opt -passes='default<O2>,gvn' in.ll"),
    Example("13", "opt -analyze -loops in.ll", "opt -disable-output -passes='print<loops>' in.ll"),
    Example("22", "opt -debug-pass=Structure -passes=gvn in.ll", "opt -debug-pass-manager -passes=gvn in.ll"),
)
def mixed_flags(reading: Reading) -> Iterator[Report]:
    catalog, habits = reading.catalog, reading.catalog.habits
    refuses = f"LLVM {catalog.release} refuses"
    flags = [flag for flag in reading.legacy if flag.name in catalog.flags]
    if reading.passes and not habits.flags_beside_passes:
        for flag in flags:
            alias = flag.name in catalog.alias_analyses
            help = "name it in -aa-pipeline" if alias else "name the pass in the pipeline"
            yield Report(flag.word, None, f"{refuses} the legacy flag `-{flag.name}` beside `-passes`", help)
    for index, level in enumerate(reading.levels):
        if other := _beside_level(reading, index, bool(flags)):
            help = f"write one pipeline, with `default<{level.name}>` in it"
            yield Report(level.word, None, f"{refuses} `-{level.name}` beside {other}", help)
    for flag in reading.named("debug-pass"):
        wanted = flag.value and flag.value.text.isalpha() and flag.value.text != "Disabled"
        certain = reading.passes or not reading.arguments.unknown
        if (
            wanted
            and certain
            and reading.manager in ("new", "none")
            and not habits.debug_pass_beside_new_manager
        ):
            yield Report(
                flag.word,
                None,
                f"{refuses} `-debug-pass` under the new pass manager",
                "write -debug-pass-manager",
            )
    for flag in filter(is_on, reading.named("analyze") if "analyze" in catalog.options else ()):
        if _analyzes_under_new_manager(reading):
            help = "run the analysis as a printer pass, as in -passes='print<loops>' -disable-output"
            yield Report(flag.word, None, f"{refuses} `-analyze` under the new pass manager", help)
        elif any(map(is_on, reading.named("disable-output"))):
            help = "remove -disable-output: `-analyze` writes no module"
            yield Report(flag.word, None, f"{refuses} `-analyze` beside `-disable-output`", help)


def _analyzes_under_new_manager(reading: Reading) -> bool:
    """A flag that cannot be seen, or that the catalog lacks, may bring the legacy manager back."""
    catalog = reading.catalog
    foreign = reading.strangers or any(flag.name not in catalog.flags for flag in reading.legacy)
    certain = reading.passes or not (reading.hides_flags or foreign)
    return bool(certain) and reading.manager == "new" and catalog.release >= history().analyze_refused_from


def _beside_level(reading: Reading, index: int, has_flags: bool) -> str:
    habits = reading.catalog.habits
    if reading.manager == "legacy":
        return "" if habits.level_beside_legacy_manager else "the legacy pass manager"
    if reading.passes and habits.level_beside_passes == "refused":
        return "`-passes`"
    if has_flags and reading.manager == "new" and habits.level_beside_flags == "refused":
        return "a legacy flag"
    another = reading.levels[index].name != reading.levels[0].name
    return "another level" if another and reading.manager and not habits.level_beside_level else ""
