from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading


@rule(
    "removed-argument",
    "error",
    """A call of `parsePassPipeline` still passes `VerifyEachPass` or `DebugLogging`.

    LLVM 12 dropped both, so `PB.parsePassPipeline(MPM, Text, true, false)` no longer compiles. Write
    `PB.parsePassPipeline(MPM, Text)`. Verifying and logging are now the work of `StandardInstrumentations`,
    whose callbacks the `PassBuilder` is given.
    """,
    Example(
        "12",
        'Error fill(ModulePassManager &MPM) { return PB.parsePassPipeline(MPM, "sroa", true, false); }',
        'Error fill(ModulePassManager &MPM) { return PB.parsePassPipeline(MPM, "sroa"); }',
        suffix="cpp",
    ),
)
def removed_argument(reading: Reading) -> Iterator[Report]:
    for word, argument in reading.dropped_arguments():
        message = f"`parsePassPipeline` lost its `{argument['name']}` argument in LLVM {argument['release']}"
        yield Report(word, None, message, f"remove it; {argument['instead']}")
