from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.command.reading import LEVEL_FLAGS, Reading


@rule(
    "repeated-passes",
    "error",
    """`-passes` is given twice to a release that takes it once.

    That is every release up to LLVM 14. Later ones run the last: see `overridden-passes`. The same holds
    for `-aa-pipeline`, each extension point and each level.
    """,
    Example("13", "opt -passes=sroa -passes=gvn in.ll", "opt -passes=sroa,gvn in.ll"),
)
def repeated_passes(reading: Reading) -> Iterator[Report]:
    catalog = reading.catalog
    if catalog.habits.repeated_passes:
        return
    for name, flags in reading.arguments.by_name.items():
        if len(flags) > 1 and sets_passes(name, catalog):
            help = "join the pipelines with a comma"
            if name in LEVEL_FLAGS:
                help = f"remove this one, or write `default<{name}>` twice in -passes"
            for flag in flags[1:]:
                yield Report(flag.word, None, f"LLVM {catalog.release} takes `-{name}` only once", help)


def sets_passes(option: str, catalog: Catalog) -> bool:
    return option in ("passes", "aa-pipeline", *LEVEL_FLAGS) or option in catalog.extension_points
