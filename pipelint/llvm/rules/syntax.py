from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading


@rule(
    "syntax",
    "error",
    """The pipeline does not parse.

    opt cuts the text at `,`, `(` and `)` and takes all the rest for names, spaces included. Before LLVM 8 it
    says only "unable to parse pass pipeline description". `migrate` mends what can mean only one thing.
    """,
    Example("22", "opt -passes='sroa, gvn' in.ll", "opt -passes=sroa,gvn in.ll"),
    Example("22", "opt -passes='function(sroa' in.ll", "opt -passes='function(sroa)' in.ll"),
    Example("22", "opt -passes='gvn<pre,memdep>' in.ll", "opt -passes='gvn<pre;memdep>' in.ll"),
    Example("22", "opt -passes='sroa(gvn)' in.ll", "opt -passes='function(sroa,gvn)' in.ll"),
    Example("3.9", "opt -passes= in.ll", "opt -passes=no-op-module in.ll"),
)
def syntax(reading: Reading) -> Iterator[Report]:
    for pipeline in reading.pipelines:
        for error in pipeline.resolution.errors:
            yield pipeline.report(error.span, error.message, error.help)
    for pipeline, (kind, node, _) in reading.faults("empty", "not an adaptor", "bare adaptor"):
        if kind == "empty":
            message, help = f"LLVM {reading.catalog.release} refuses an empty pipeline", "name a pass"
        elif kind == "bare adaptor":
            message, help = (
                f"the adaptor `{node.name}` holds no passes",
                f"write `{node.name}(...)` around them",
            )
        else:
            message, help = (
                f"`{node.name}` is a pass, and cannot hold other passes",
                "list them after a comma",
            )
        yield pipeline.report(node.span, message, help)
