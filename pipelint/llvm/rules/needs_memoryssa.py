from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog import timeline
from pipelint.llvm.command.reading import Pipeline, Reading
from pipelint.llvm.resolve.nodes import Node
from pipelint.llvm.rules.wrong_level import inference


@rule(
    "needs-memoryssa",
    "error",
    """A pass that needs MemorySSA runs outside `loop-mssa`.

    The pipeline parses, and opt aborts on the first loop. It chooses `loop-mssa` itself only when such a pass
    is the very first of the text. The loop adaptors around the loop extension points never keep MemorySSA.
    """,
    Example("22", "opt -passes=indvars,licm in.ll", "opt -passes='loop-mssa(indvars,licm)' in.ll"),
    Example(
        "17", "opt -passes='function(sroa,licm)' in.ll", "opt -passes='function(sroa,loop-mssa(licm))' in.ll"
    ),
)
def needs_memoryssa(reading: Reading) -> Iterator[Report]:
    for pipeline, node in _without_memoryssa(reading):
        name = node.entry.name if node.entry else node.name
        since = min([reading.catalog.release, *timeline.with_need(name, "memoryssa")])
        message = f"`{name}` aborts outside `loop-mssa` from LLVM {since} on"
        help = f"write `loop-mssa({node.name})`"
        if pipeline.level == "loop":
            help = f"move it to -passes-ep-scalar-optimizer-late, as `loop-mssa({node.name})`"
        yield pipeline.report(node.span, message, help, inference(pipeline))


def _without_memoryssa(reading: Reading) -> Iterator[tuple[Pipeline, Node]]:
    for pipeline, fault in reading.faults("memoryssa"):
        yield pipeline, fault.node
    for pipeline in reading.extensions if reading.runs_default_pipeline else ():
        resolution = pipeline.resolution
        if pipeline.level == "loop":
            nodes = [leaf for leaf in resolution.passes if leaf.entry and leaf.entry.needs == "memoryssa"]
        else:
            nodes = [fault.node for fault in resolution.faults if fault.kind == "memoryssa"]
        yield from ((pipeline, node) for node in nodes)
