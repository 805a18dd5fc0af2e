from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.rules.analysis_misuse import analysis_misuse
from pipelint.llvm.rules.bad_parameter import bad_parameter
from pipelint.llvm.rules.syntax import syntax
from pipelint.llvm.rules.unknown_pass import unknown_pass
from pipelint.llvm.rules.wrong_level import wrong_level


@rule(
    "bad-extension-point",
    "error",
    """A `-passes-ep-*` pipeline does not parse at the level of its extension point.

    opt prints one line, ignores the pipeline, and exits with 0.
    """,
    Example(
        "22",
        "opt -passes='default<O2>' -passes-ep-peephole=globaldce in.ll",
        "opt -passes='default<O2>' -passes-ep-optimizer-last=globaldce in.ll",
    ),
)
def bad_extension_point(reading: Reading) -> Iterator[Report]:
    if reading.manager == "legacy":
        return  # opt does not read them then
    for pipeline in reading.extensions:
        note = f"opt ignores all of `-{pipeline.flag.name if pipeline.flag else ''}`, and exits with 0"
        for fault in (syntax, unknown_pass, analysis_misuse, wrong_level, bad_parameter):
            for report in fault.visit(reading._replace(pipelines=(pipeline,))):
                yield report._replace(notes=(*report.notes, note))
