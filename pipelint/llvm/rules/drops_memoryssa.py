from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.resolve.nodes import descend, leaves


@rule(
    "drops-memoryssa",
    "warning",
    """A loop pass that does not preserve MemorySSA runs inside `loop-mssa`.

    opt aborts as soon as the pass changes a loop.
    """,
    Example(
        "17",
        "opt -passes='loop-mssa(licm,loop-unroll-full)' in.ll",
        "opt -passes='loop-mssa(licm),loop(loop-unroll-full)' in.ll",
    ),
)
def drops_memoryssa(reading: Reading) -> Iterator[Report]:
    for pipeline in reading.pipelines:
        if not any(leaf.entry and leaf.entry.drops_memoryssa for leaf in pipeline.resolution.passes):
            continue
        for adaptor, _ in descend(pipeline.resolution.nodes):
            for leaf in leaves([adaptor]) if adaptor.name == "loop-mssa" else ():
                if leaf.entry and leaf.entry.drops_memoryssa:
                    message = f"`{leaf.name}` does not preserve MemorySSA, so opt aborts once it acts"
                    help = f"give it an adaptor of its own: `loop({leaf.name})`"
                    yield pipeline.report(leaf.span, message, help)
