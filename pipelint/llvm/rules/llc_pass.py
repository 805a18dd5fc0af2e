from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.llc import lost_passes
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.rules.wording import what_became


@rule(
    "llc-pass",
    "error",
    """llc is told to start at, stop at or run a pass that the release does not register.

    `-stop-after`, `-stop-before`, `-start-after`, `-start-before` and `-run-pass` take the legacy manager's
    names. Back ends and forks add their own, so only a name that LLVM has lost, or its successor, is judged.
    """,
    Example("22", "llc -stop-after=expandmemcmp in.ll", "llc -stop-after=expand-memcmp in.ll"),
)
def llc_pass(reading: Reading) -> Iterator[Report]:
    for value, span, name, having in lost_passes(reading):
        if told := what_became("llc", name, having, reading.catalog.release):
            yield Report(value.word, span, f"llc's pass `{name}` {told[0]}", told[1])
