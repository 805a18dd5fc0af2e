from collections.abc import Iterator
from itertools import count

from pipelint.dialect.rule import Example, Report, rule
from pipelint.dialect.spelling import MOST_SEARCHES, nearest
from pipelint.llvm.command.reading import Reading
from pipelint.model import HOLE, Span


@rule(
    "unknown-print-pass",
    "warning",
    """`-print-after` or `-print-before` names no pass, so nothing is printed.

    They take the name that a pass has in a pipeline, without parameters, and not its class.
    """,
    Example("22", "opt -passes=gvn -print-after=GVNPass in.ll", "opt -passes=gvn -print-after=gvn in.ll"),
)
def unknown_print_pass(reading: Reading) -> Iterator[Report]:
    catalog = reading.catalog
    names = catalog.flags if reading.manager == "legacy" else catalog.passes
    searches = count()
    for flag in reading.named("print-after", "print-before"):
        if flag.value is None or reading.manager is None:
            continue
        start = flag.value.start
        for name in flag.value.text.split(","):
            known = name in names or name in catalog.analyses
            if name and not known and HOLE not in name and not reading.may_provide(name):
                meant = next(searches) < MOST_SEARCHES and nearest(name.removesuffix("Pass"), names)
                help = f"did you mean `{meant}`?" if meant else "`pipelint passes` lists the names"
                message = f"`-{flag.name}` names no pass of LLVM {catalog.release}: `{name}`"
                yield Report(flag.value.word, Span(start, start + len(name)), message, help)
            start += len(name) + 1
