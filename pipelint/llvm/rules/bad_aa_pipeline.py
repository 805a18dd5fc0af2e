from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.dialect.spelling import nearest
from pipelint.llvm.catalog import timeline
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.rules.wording import listed, what_became
from pipelint.model import HOLE, Span


@rule(
    "bad-aa-pipeline",
    "error",
    """`-aa-pipeline` names something that is no alias analysis of the release.

    It is a list of names with commas between them, or `default` alone.
    """,
    Example(
        "22", "opt -aa-pipeline=basicaa -passes=gvn in.ll", "opt -aa-pipeline=basic-aa -passes=gvn in.ll"
    ),
    Example(
        "13", "opt -aa-pipeline=type-based-aa -passes=gvn in.ll", "opt -aa-pipeline=tbaa -passes=gvn in.ll"
    ),
    Example(
        "22",
        "opt -aa-pipeline=default,scev-aa -passes=gvn in.ll",
        "opt -aa-pipeline=basic-aa,scev-aa -passes=gvn in.ll",
    ),
)
def bad_aa_pipeline(reading: Reading) -> Iterator[Report]:
    catalog = reading.catalog
    level_is_flag = catalog.habits.level_beside_level  # later, a level stands for `-passes=default<...>`
    beside_flags = not reading.passes and (reading.legacy or (reading.levels and level_is_flag))
    if reading.manager == "legacy" or (beside_flags and catalog.habits.default_manager != "none"):
        return  # opt does not read it then
    for value in reading.alias_pipelines:
        if value.text == "default" and catalog.habits.default_aa_pipeline:
            continue
        start = value.start
        for name in value.text.removesuffix(",").split(",") if value.text else ():
            if name not in catalog.alias_analyses and HOLE not in name and not reading.may_provide(name):
                span = Span(start, start + len(name)) if name else None
                yield Report(value.word, span, *_explain(name, reading))
            start += len(name) + 1


def _explain(name: str, reading: Reading) -> tuple[str, str]:
    catalog = reading.catalog
    general = [known for known, entry in catalog.alias_analyses.items() if "targets" not in entry]
    choices = f"choose from {listed(general)}"
    if name == "default" and catalog.habits.default_aa_pipeline:
        return "`default` cannot be combined with other alias analyses", choices
    having = () if name in catalog.analyses else timeline.with_pass(f"require<{name}>")
    if told := what_became("analyses", name, having, catalog.release):
        return f"`{name}` {told[0]}", told[1]
    meant = nearest(name, general)
    return (
        f"LLVM {catalog.release} has no alias analysis named `{name}`",
        f"did you mean `{meant}`?" if meant else choices,
    )
