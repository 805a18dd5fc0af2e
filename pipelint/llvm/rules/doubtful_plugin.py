from collections.abc import Iterator

from pipelint.dialect.rule import Example, Report, rule
from pipelint.llvm.command.clang import PASS_PLUGIN, idle_loads, lost_switches, pass_plugins
from pipelint.llvm.command.plugins import (
    idle_hooks,
    loadable,
    may_keep_legacy,
    plugin_flags,
    unknown_flags,
    unloaded_passes,
)
from pipelint.llvm.command.reading import Reading
from pipelint.model import HOLE

_IDLE = "the new pass manager's pipelines run no pass of a plugin given to {}"


@rule(
    "doubtful-plugin",
    "warning",
    """A plugin is most likely loaded with the wrong option.

    The new pass manager runs no pass of a plugin given to `-load` alone. So opt refuses the plugin's flag if
    it names a pass, and a switch has no pass to act on. A name in `-passes` is refused too, unless it is
    built into this opt. Up to LLVM 14, a plugin's options exist only if `-load` names it as well.

    Nor does a default pipeline, in opt or in clang, run the passes that such a plugin adds to it. And
    clang runs no pass of a plugin that only gives its passes names.
    """,
    Example(
        "22",
        "opt -load ./Greet.so -O2 -greet in.ll",
        "opt -load-pass-plugin ./Greet.so -passes='default<O2>,greet' in.ll",
    ),
    Example(
        "14",
        "opt -load-pass-plugin ./Greet.so -passes=greet -greet-loudly in.ll",
        "opt -load ./Greet.so -load-pass-plugin ./Greet.so -passes=greet -greet-loudly in.ll",
    ),
)
def doubtful_plugin(reading: Reading) -> Iterator[Report]:
    for load in idle_loads(reading)[:1] if not any(lost_switches(reading)) else ():
        yield Report(
            load.first, None, _IDLE.format("`-Xclang -load` or `-fplugin`"), f"load it with {PASS_PLUGIN}"
        )
    for load in pass_plugins(reading):
        if (
            HOLE not in load.path.rpartition("/")[2]
            and (found := loadable(load.path, reading))
            and not found.has_hooks
        ):
            message = "this plugin has no callback of an extension point, so clang runs none of its passes"
            yield Report(load.first, None, message, "register one, such as `registerOptimizerLastEPCallback`")
    if hooked := idle_hooks(reading):
        yield Report(hooked[0].word, None, _IDLE.format("`-load`"), "load it with -load-pass-plugin")
    elif reading.manager == "none" and may_keep_legacy(reading):
        flag = plugin_flags(reading)[0]
        message = f"opt runs `-{flag.name}` only beside the flag of a pass that keeps the legacy manager"
        yield Report(flag.word, None, message, f"write -load-pass-plugin and -passes={flag.name}")
    if hooked or not (reading.strangers or reading.pipelines) or reading.hides_flags:
        return
    release = reading.catalog.release
    if reading.loads_only("load"):
        for pipeline, node in unloaded_passes(reading)[:1]:
            message = f"a plugin given to `-load` cannot add `{node.name}` to `-passes`"
            notes = ("unless the pass is built into this opt",)
            help = "load it with -load-pass-plugin"
            yield pipeline.report(node.span, message, help, notes)
        if reading.levels and reading.manager in ("new", "none") and not plugin_flags(reading):
            for flag in unknown_flags(reading)[:1]:
                message = f"LLVM {release} runs no pass of a plugin given to `-load`"
                notes = (f"opt refuses `-{flag.name}` if it names a pass",)
                help = "port the plugin, load it with -load-pass-plugin, and name its passes in -passes"
                yield Report(flag.word, None, message, help, notes)
    elif reading.loads_only("load-pass-plugin") and not reading.catalog.habits.pass_plugin_options:
        for flag in [] if plugin_flags(reading) else unknown_flags(reading, valued=True)[:1]:
            message = f"LLVM {release} reads `-{flag.name}` before `-load-pass-plugin` loads the plugin"
            notes = ("unless the option is built into this opt",)
            yield Report(flag.word, None, message, "name the plugin with -load as well", notes)
