from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading


@rule(
    "overridden-passes",
    "warning",
    """A pipeline never runs, because a later `-passes` takes its place.

    From LLVM 15 on the last one silently wins.
    """,
    Example("22", "opt -passes=sroa -passes=gvn in.ll", "opt -passes=sroa,gvn in.ll"),
)
def overridden_passes(reading: Reading) -> Iterator[Report]:
    if reading.catalog.habits.repeated_passes:
        for flag in reading.passes[:-1]:
            message = "this pipeline never runs: the last `-passes` takes its place"
            yield Report(flag.word, None, message, "join the pipelines with a comma, or remove this one")
