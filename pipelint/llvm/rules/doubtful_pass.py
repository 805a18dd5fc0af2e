from collections.abc import Iterator
from itertools import count

from pipelint.dialect.rule import Example, Report, rule
from pipelint.dialect.spelling import MOST_SEARCHES, nearest
from pipelint.llvm.catalog import timeline
from pipelint.llvm.catalog.release import analysis_in, split_name
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.rules.unknown_pass import explain, guess


@rule(
    "doubtful-pass",
    "warning",
    """A name could be a plugin's, but more likely is a mistake.

    It is nearly the name of a pass that the project registers, or it is one that LLVM had in another release.
    If a plugin does provide it, list it under `extra-passes` in the settings.
    """,
    Example(
        "22",
        "opt -load-pass-plugin ./Greet.so -passes=simplify-cfg,greet in.ll",
        "opt -load-pass-plugin ./Greet.so -passes=simplifycfg,greet in.ll",
    ),
)
def doubtful_pass(reading: Reading) -> Iterator[Report]:
    library, searches = reading.library, count()
    for pipeline in reading.pipelines if reading.extensible and not reading.loads_only("load") else ():
        for kind, node, _ in pipeline.resolution.faults:
            name = analysis_in(node.name) or split_name(node.name)[0]
            if kind != "unknown" or library.is_own(name) or library.is_own(node.name):
                continue
            if next(searches) < MOST_SEARCHES and (meant := nearest(name, library.own, cutoff=0.85)):
                message = f"the project registers `{meant}`, but no `{name}`"
                report = pipeline.report(node.span, message, f"did you mean `{meant}`?")
                yield report._replace(rewrite=guess(pipeline, node, meant))
            elif any(release < reading.catalog.release for release in timeline.with_pass(node.name)):
                message, help, _ = explain(node, reading.catalog)
                yield pipeline.report(node.span, message, help, ("unless a plugin provides it",))
