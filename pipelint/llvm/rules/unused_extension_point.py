from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading


@rule(
    "unused-extension-point",
    "warning",
    """A `-passes-ep-*` flag does nothing, because no default pipeline runs.

    Only `default<O2>`, the `lto` aliases and their like have extension points, and only under the new
    pass manager.
    """,
    Example(
        "22",
        "opt -passes=sroa -passes-ep-peephole=dce in.ll",
        "opt -passes='default<O2>' -passes-ep-peephole=dce in.ll",
    ),
)
def unused_extension_point(reading: Reading) -> Iterator[Report]:
    legacy = reading.manager == "legacy"
    if not reading.extensions or (reading.levels and not legacy) or reading.hides_flags:
        return
    where = "under the legacy pass manager" if legacy else "without a default pipeline"
    passes = [leaf for pipeline in reading.pipelines for leaf in pipeline.resolution.passes]
    if all(leaf.entry and not leaf.entry.runs_extensions for leaf in passes):
        for pipeline in reading.extensions:
            if pipeline.flag:
                message = f"`-{pipeline.flag.name}` does nothing {where}"
                yield Report(
                    pipeline.flag.word, None, message, "add `default<O2>` to -passes, or put the passes there"
                )
