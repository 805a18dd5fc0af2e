from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog.history import history, with_parameters
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.migrate.names import leaves_default
from pipelint.model import HOLE, Release, Rewrite, Splice


@rule(
    "instcombine-fixpoint",
    "warning",
    """A bare `instcombine` can abort on valid input.

    From LLVM 18 on, `instcombine` in a textual pipeline runs once and aborts if a second run would change
    anything. That is wanted in a lit test, where nothing is reported, and a trap anywhere else. The default
    pipelines do not verify. `migrate` writes the fix when it crosses 18.
    """,
    Example(
        "22", "opt -passes=sroa,instcombine in.ll", "opt -passes='sroa,instcombine<no-verify-fixpoint>' in.ll"
    ),
)
def instcombine_fixpoint(reading: Reading) -> Iterator[Report]:
    if reading.command.context.test:
        return
    for pipeline in [*reading.pipelines, *reading.extensions]:
        for leaf in pipeline.resolution.passes:
            pin = leaf.entry and HOLE not in leaf.name and history().pinned_defaults.get(leaf.entry.name)
            span = pipeline.span(leaf.span)
            if (
                pin
                and span
                and Release.parse(pin["release"]) <= reading.catalog.release
                and leaves_default(leaf.name, pin["parameter"])
            ):
                fixed = with_parameters(leaf.name, pin["parameter"])
                message = f"from LLVM {pin['release']} on, `{leaf.name}` aborts if one run finds no fixpoint"
                rewrite = Rewrite((Splice(pipeline.value.word, span, fixed),))
                yield Report(pipeline.value.word, span, message, f"write `{fixed}`", rewrite=rewrite)
