from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.plugins import may_keep_legacy, offer, plugin_flags, unknown_flags, unported
from pipelint.llvm.command.reading import Reading
from pipelint.model import Registration, Span
from pipelint.sites.tools import program


@rule(
    "legacy-plugin",
    "error",
    """A plugin's pass is named by a flag, or is registered with the legacy pass manager alone.

    `-load` registers passes with the legacy manager only. The plugin must be ported: it exports
    `llvmGetPassPluginInfo`, and registers its pass with `registerPipelineParsingCallback`. A plugin given to
    `-load-pass-plugin` has its passes named in `-passes`.

    Where the project's source has a `RegisterPass<>` or `INITIALIZE_PASS` for the name and nothing else, the
    name fails in `-passes` too. The finding then points at that registration, which has the fix.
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
    found = [*_unported_in_pipelines(reading), *_unported_flags(reading)]
    yield from found
    if found or not reading.strangers:
        return
    if reading.named("load-pass-plugin"):
        yield from _of_pass_plugin(reading)
        return
    if reading.manager not in ("new", "none") or not reading.named("load"):
        return
    if ("enable-new-pm" in reading.catalog.options and reading.hides_flags) or may_keep_legacy(reading):
        return
    for flag in plugin_flags(reading)[:1]:
        message = f"LLVM {reading.catalog.release} cannot run `-{flag.name}` from a plugin given to `-load`"
        name = reading.library.ported_name(flag.name)
        porting = "port it to the new pass manager, then " * (name == flag.name and not offer(name, reading))
        help = f"{porting}write -load-pass-plugin and -passes={name}"
        yield Report(flag.word, None, message, help)


def _of_pass_plugin(reading: Reading) -> Iterator[Report]:
    """Where flags still run passes, one that the plugin registers with both managers does run."""
    unread = reading.loads_only("load-pass-plugin") and not reading.catalog.habits.pass_plugin_options
    if "load-pass-plugin" in reading.catalog.options and (unread or reading.manager == "none"):
        for flag in plugin_flags(reading)[:1]:
            message = f"LLVM {reading.catalog.release} runs no pass of `-load-pass-plugin` by a flag"
            yield Report(flag.word, None, message, f"write -passes={reading.library.ported_name(flag.name)}")


def _unported_in_pipelines(reading: Reading) -> Iterator[Report]:
    for pipeline in reading.pipelines:
        for kind, node, _ in pipeline.resolution.faults:
            if kind == "unknown" and (found := unported(node.name, reading)):
                yield _unported(pipeline.value.word, pipeline.span(node.span), node.name, found, reading)


def _unported_flags(reading: Reading) -> Iterator[Report]:
    if not reading.strangers or reading.manager not in ("new", "none"):
        return
    may_switch = reading.hides_flags or reading.command.context.open_ended
    if may_switch and "enable-new-pm" in reading.catalog.options:
        return
    if reading.passes and reading.catalog.habits.flags_beside_passes:
        return
    # With no plugin, the pass is built in, and a wrapper or a back end may still use the legacy manager.
    loads = reading.named("load", "load-pass-plugin")
    for flag in unknown_flags(reading):
        found = unported(flag.name, reading)
        if found and (loads or (found.level and program(reading.command.words[0]))):
            yield _unported(flag.word, None, flag.name, found, reading)


def _unported(word: int, span: Span | None, name: str, found: Registration, reading: Reading) -> Report:
    message = f"`{name}` is registered only with the legacy pass manager, which this command does not use"
    if (ported := reading.library.ported_name(name)) != name:
        note = f"{found.path}:{found.line} registers it, and the new manager has that pass as `{ported}`"
        return Report(word, span, message, f"write -load-pass-plugin and -passes={ported}", (note,))
    found_offer = offer(name, reading)
    how = "`pipelint migrate --fix --unsafe` gives it" if found_offer else "port it, and give it"
    help = f"{how} an `llvmGetPassPluginInfo`; then write -load-pass-plugin and -passes={name}"
    return Report(word, span, message, help, (f"{found.path}:{found.line} registers it",))
