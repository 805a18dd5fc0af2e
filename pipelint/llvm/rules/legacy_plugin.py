from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.plugins import plugin_flags
from pipelint.llvm.command.reading import Reading


@rule(
    "legacy-plugin",
    "error",
    """A plugin's pass is named by a flag, which the new pass manager cannot run.

    `-load` registers passes with the legacy manager only. The plugin must be ported: it exports
    `llvmGetPassPluginInfo`, and registers its pass with `registerPipelineParsingCallback`. A plugin given to
    `-load-pass-plugin` has its passes named in `-passes`.
    """,
    Example(
        "22", "opt -load ./Greet.so -greet in.ll", "opt -load-pass-plugin ./Greet.so -passes=greet in.ll"
    ),
    Example(
        "22",
        "opt -load-pass-plugin ./Greet.so -greet in.ll",
        "opt -load-pass-plugin ./Greet.so -passes=greet in.ll",
    ),
)
def legacy_plugin(reading: Reading) -> Iterator[Report]:
    if not reading.strangers:
        return
    if reading.named("load-pass-plugin"):
        yield from _of_pass_plugin(reading)
        return
    if reading.manager not in ("new", "none") or not reading.named("load"):
        return
    if "enable-new-pm" in reading.catalog.options and reading.hides_flags:
        return
    for flag in plugin_flags(reading)[:1]:
        message = f"LLVM {reading.catalog.release} cannot run `-{flag.name}` from a plugin given to `-load`"
        help = f"port it to the new pass manager, then write -load-pass-plugin and -passes={flag.name}"
        yield Report(flag.word, None, message, help)


def _of_pass_plugin(reading: Reading) -> Iterator[Report]:
    """Where flags still run passes, one that the plugin registers with both managers does run."""
    unread = reading.loads_only("load-pass-plugin") and not reading.catalog.habits.pass_plugin_options
    if "load-pass-plugin" in reading.catalog.options and (unread or reading.manager == "none"):
        for flag in plugin_flags(reading)[:1]:
            message = f"LLVM {reading.catalog.release} runs no pass of `-load-pass-plugin` by a flag"
            yield Report(flag.word, None, message, f"write -passes={flag.name}")
