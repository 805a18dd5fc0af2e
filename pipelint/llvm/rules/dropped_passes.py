from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading


@rule(
    "dropped-passes",
    "warning",
    """An old release takes the command, and silently leaves some of its passes out.

    Up to LLVM 10, legacy flags and `-O2` do nothing beside `-passes`. Up to 3.9, the passes in an adaptor
    that is never closed are forgotten when a pass of another level follows.
    """,
    Example("3.9", "opt -sroa -passes=gvn in.ll", "opt -passes=sroa,gvn in.ll"),
    Example("3.9", "opt -passes='module(globaldce,gvn' in.ll", "opt -passes='globaldce,function(gvn)' in.ll"),
)
def dropped_passes(reading: Reading) -> Iterator[Report]:
    habits = reading.catalog.habits
    if reading.passes:
        flags = [
            flag
            for flag in reading.legacy
            if habits.flags_beside_passes and flag.name in reading.catalog.flags
        ]
        for flag in [*flags, *(reading.levels if habits.level_beside_passes == "dropped" else ())]:
            message = f"LLVM {reading.catalog.release} ignores `-{flag.name}` beside `-passes`"
            yield Report(flag.word, None, message, "name it in the pipeline, or remove it")
    for pipeline in reading.pipelines:
        for span in pipeline.resolution.abandoned:
            message = "this adaptor is never closed, and opt drops it with the passes that it holds"
            yield pipeline.report(span, message, "add its `)`")
