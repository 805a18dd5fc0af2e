from collections.abc import Iterator, Sequence
from itertools import groupby

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog.history import history
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.resolve.nodes import Node, descend, leaves
from pipelint.model import Span


@rule(
    "separate-walks",
    "warning",
    """Neighbouring function passes each make a walk of their own over the module.

    In a module pipeline, opt wraps each lone function pass by itself: `globaldce,sroa,gvn` runs `sroa` on
    every function before any `gvn`. One `function(...)` takes each function through both, as the default
    pipelines do. Lit tests are not reported, since they are written so on purpose.
    """,
    Example("22", "opt -passes=globaldce,sroa,gvn in.ll", "opt -passes='globaldce,function(sroa,gvn)' in.ll"),
)
def separate_walks(reading: Reading) -> Iterator[Report]:
    if reading.command.context.test:
        return
    for pipeline in reading.pipelines:
        top = pipeline.resolution.nodes
        lists: list[Sequence[Node]] = [
            top,
            *(n.inner for n, _ in descend(top) if n.inner and n.name == "module"),
        ]
        for nodes in lists:
            for alone, run in groupby(nodes, _walks_alone):
                passes = leaves(list(run))
                if alone and len(passes) > 1:
                    span = Span(passes[0].span.start, passes[-1].span.end)
                    message = (
                        f"these {len(passes)} passes make {len(passes)} separate walks over the functions"
                    )
                    names = ",".join(leaf.name for leaf in passes) if len(passes) < 6 else "..."
                    yield pipeline.report(span, message, f"for one walk, write `function({names})`")


def _walks_alone(node: Node) -> bool:
    lone = node.inferred == "lone pass" and node.name == "function" and node.level == "module"
    return lone and leaves([node])[0].name not in history().module_writers
