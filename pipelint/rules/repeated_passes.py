from collections.abc import Iterator

from pipelint.command.reading import Reading
from pipelint.rules.rule import Example, Report, rule


@rule(
    "repeated-passes",
    "error",
    """`-passes` is given twice to a release that takes it once.

    That is every release up to LLVM 14. Later ones run the last: see `overridden-passes`.
    """,
    Example("13", "opt -passes=sroa -passes=gvn in.ll", "opt -passes=sroa,gvn in.ll"),
)
def repeated_passes(reading: Reading) -> Iterator[Report]:
    if not reading.catalog.habits.repeated_passes:
        for flag in reading.passes[1:]:
            message = f"LLVM {reading.catalog.release} takes `-passes` only once"
            yield Report(flag.word, None, message, "join the pipelines with a comma")
