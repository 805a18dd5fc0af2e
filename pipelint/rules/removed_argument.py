from collections.abc import Iterator

from pipelint.catalog.history import history
from pipelint.command.reading import Reading
from pipelint.model import Release, Tool
from pipelint.rules.rule import Report, rule


@rule(
    "removed-argument",
    "error",
    """A call of `parsePassPipeline` still passes `VerifyEachPass` or `DebugLogging`.

    LLVM 12 dropped both, so `PB.parsePassPipeline(MPM, Text, true, false)` no longer compiles. Write
    `PB.parsePassPipeline(MPM, Text)`. Verifying and logging are now the work of `StandardInstrumentations`,
    whose callbacks the `PassBuilder` is given.
    """,
)
def removed_argument(reading: Reading) -> Iterator[Report]:
    if reading.command.tool is Tool.PIPELINE:
        for word, argument in zip(
            range(1, len(reading.command.words)), history().call_arguments, strict=False
        ):
            if Release.parse(argument["release"]) <= reading.catalog.release:
                name, release = argument["name"], argument["release"]
                message = f"`parsePassPipeline` lost its `{name}` argument in LLVM {release}"
                yield Report(word, None, message, f"remove it; {argument['instead']}")
