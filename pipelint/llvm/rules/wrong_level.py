from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Pipeline, Reading
from pipelint.llvm.resolve.nodes import elements
from pipelint.llvm.resolve.resolver import below, own_levels, wrap
from pipelint.pipeline.printer import show


@rule(
    "wrong-level",
    "error",
    """A pass or an adaptor stands in a list of a level where it cannot run.

    The first pass picks the level of the whole list: after `instcombine`, only function passes and those
    below them may follow. From LLVM 12 on, opt wraps a lone pass of a lower level itself, but never an
    adaptor, an analysis or a target's pass.
    """,
    Example("22", "opt -passes=sroa,globaldce in.ll", "opt -passes='function(sroa),globaldce' in.ll"),
    Example(
        "22",
        "opt -passes='globaldce,loop(indvars)' in.ll",
        "opt -passes='globaldce,function(loop(indvars))' in.ll",
    ),
    Example("11", "opt -passes=globaldce,sroa in.ll", "opt -passes='globaldce,function(sroa)' in.ll"),
)
def wrong_level(reading: Reading) -> Iterator[Report]:
    for pipeline, (_, node, _) in reading.faults("level"):
        levels, outer = own_levels(node.name, node.inner is not None, reading.catalog), node.level
        if outer is None:
            continue
        lower = next((level for level in levels if below(level, outer)), None)
        if node.inner is None:
            message = f"`{node.name}` is a {lower or levels[-1]} pass, and cannot stand in a {outer} pipeline"
        else:
            message = f"`{node.name}(...)` belongs in a {lower or levels[-1]} pipeline, not a {outer} one"
        if lower:
            named = node._replace(name=node.name if node.inner is None else f"{node.name}(...)", inner=None)
            help = f"write `{show(elements(wrap([named], lower, outer, '')))}`"
        else:
            help = f"move it out of the {outer} pipeline"
        yield pipeline.report(node.span, message, help, inference(pipeline))


def inference(pipeline: Pipeline) -> tuple[str, ...]:
    """How the list came by its level, where that is not written."""
    nodes = pipeline.resolution.nodes
    if pipeline.level:
        return (f"this pipeline fills a {pipeline.level} pass manager",)
    if len(nodes) != 1 or nodes[0].inferred != "first pass":
        return ()
    first, names = nodes[0], []
    while first.inferred == "first pass" and first.inner:
        names.append(first.name)
        first = first.inner[0]
    nest = "".join(f"{name}(" for name in names) + "..." + ")" * len(names)
    return (f"the first pass, `{first.name}`, made opt wrap the list in `{nest}`",)
