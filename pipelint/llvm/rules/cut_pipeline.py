from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading
from pipelint.model import Span


@rule(
    "cut-pipeline",
    "error",
    """A pipeline given to the linker through `-Wl,` holds a comma.

    The compiler driver cuts `-Wl,--lto-newpm-passes=sroa,gvn` at every comma, so the linker takes `gvn` for
    an input file. Write `-Xlinker --lto-newpm-passes=sroa,gvn`.
    """,
    Example(
        "22",
        "clang -flto -fuse-ld=lld -Wl,--lto-newpm-passes=sroa,gvn main.c",
        "clang -flto -fuse-ld=lld -Xlinker --lto-newpm-passes=sroa,gvn main.c",
    ),
)
def cut_pipeline(reading: Reading) -> Iterator[Report]:
    for pipeline in reading.pipelines:
        before, comma, _ = pipeline.value.text.partition(",")
        if comma and pipeline.carrier and pipeline.carrier.through_driver:
            span = Span(len(before), len(before) + 1)
            message = "`-Wl,` cuts the pipeline at this comma, and the linker takes the rest for files"
            yield pipeline.report(span, message, "pass the flag with -Xlinker")
