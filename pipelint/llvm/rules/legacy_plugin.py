from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.migrate.legacy import plugin_flags


@rule(
    "legacy-plugin",
    "error",
    """A plugin's pass is named by a flag, which the new pass manager cannot run.

    `-load` registers passes with the legacy manager only. The plugin must be ported: it exports
    `llvmGetPassPluginInfo`, and registers its pass with `registerPipelineParsingCallback`.
    """,
    Example(
        "17", "opt -load ./Greet.so -greet in.ll", "opt -load-pass-plugin ./Greet.so -passes=greet in.ll"
    ),
)
def legacy_plugin(reading: Reading) -> Iterator[Report]:
    if reading.manager not in ("new", "none") or not reading.named("load"):
        return
    if "enable-new-pm" in reading.catalog.options and reading.hides_flags:
        return
    for flag in plugin_flags(reading)[:1]:
        message = f"LLVM {reading.catalog.release} cannot run `-{flag.name}` from a plugin given to `-load`"
        help = f"port it to the new pass manager, then write -load-pass-plugin and -passes={flag.name}"
        yield Report(flag.word, None, message, help)
