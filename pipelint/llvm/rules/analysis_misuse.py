from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.catalog.release import Catalog, analysis_in
from pipelint.llvm.command.reading import Reading


def is_misuse(name: str, catalog: Catalog) -> bool:
    return name in catalog.analyses or analysis_in(name) in catalog.passes


@rule(
    "analysis-misuse",
    "error",
    """An analysis is used as a pass, or a pass as an analysis.

    An analysis runs through `require<name>`, is dropped by `invalidate<name>`, and is shown by its printer
    pass. An alias analysis is chosen with `-aa-pipeline`.
    """,
    Example("22", "opt -passes=domtree in.ll", "opt -passes='require<domtree>' in.ll"),
    Example("22", "opt -passes='require<sroa>' in.ll", "opt -passes=sroa in.ll"),
    Example("22", "opt -passes=tbaa,gvn in.ll", "opt -aa-pipeline=basic-aa,tbaa -passes=gvn in.ll"),
)
def analysis_misuse(reading: Reading) -> Iterator[Report]:
    catalog = reading.catalog
    for pipeline, (_, node, _) in reading.faults("unknown"):
        name = node.name
        if not is_misuse(name, catalog):
            continue
        if name in catalog.alias_analyses:
            message, help = f"`{name}` is an alias analysis, not a pass", "name it in -aa-pipeline"
        elif name in catalog.analyses:
            printer = f", or `print<{name}>` to see it" if f"print<{name}>" in catalog.passes else ""
            message, help = (
                f"`{name}` is an analysis, not a pass",
                f"write `require<{name}>` to compute it{printer}",
            )
        else:
            message, help = (
                f"`{analysis_in(name)}` is a pass, not an analysis",
                f"write `{analysis_in(name)}` alone",
            )
        yield pipeline.report(node.span, message, help)
