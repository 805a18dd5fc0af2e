from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.rules.repeated_passes import sets_passes


@rule(
    "repeated-option",
    "error",
    """An option is given twice to a release that takes it once.

    Up to LLVM 14 that is most options, even with the same value both times. Later releases use the last.
    """,
    Example("14", "opt -verify-each -passes=gvn -verify-each in.ll", "opt -verify-each -passes=gvn in.ll"),
)
def repeated_option(reading: Reading) -> Iterator[Report]:
    catalog = reading.catalog
    if catalog.repeatable_options is None:
        return
    for name, flags in reading.arguments.by_name.items():
        once = len(flags) > 1 and name in catalog.options and name not in catalog.repeatable_options
        if once and not sets_passes(name, catalog):
            for flag in flags[1:]:
                message = f"LLVM {catalog.release} takes `-{name}` only once"
                yield Report(flag.word, None, message, "remove one of the two")
