"""The words of a command that belong to a plugin.

`-load` serves the legacy manager, whose passes are flags, and `-load-pass-plugin` serves `-passes`.
"""

from __future__ import annotations

import re

from pipelint.dialect.flags import Flag
from pipelint.dialect.spelling import nearest
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.plugins import FIRST_PORT, Loadable, Offer
from pipelint.llvm.catalog.release import Catalog, analysis_in, split_name
from pipelint.llvm.catalog.targets import TARGETS
from pipelint.llvm.catalog.timeline import with_flag, with_option, with_pass
from pipelint.llvm.command.reading import Pipeline, Reading
from pipelint.llvm.resolve.nodes import Node
from pipelint.model import HOLE, Registration, Tool


def plugin_flags(reading: Reading) -> list[Flag]:
    """The flags that can only be passes of a plugin, or of the project's own fork."""
    if reading.passes:
        return []
    unknown = unknown_flags(reading)
    own = [flag for flag in unknown if reading.library.is_own(flag.name)]
    if reading.named("load-pass-plugin"):  # beside anything else to run, they may be the plugin's switches
        return [] if reading.runs_passes or reading.hides_flags else own or unknown
    return own or (unknown if reading.named("load") and not reading.levels else [])


def unknown_flags(reading: Reading, valued: bool = False) -> list[Flag]:
    """Flags that no release has: a pass or a switch of a plugin or a fork. `valued` adds their options."""
    known = {*history().debug_options, *history().flag_passes}
    flags = [flag for flag in reading.strangers if (valued or flag.value is None) and flag.name not in known]
    flags = [flag for flag in flags if not with_option(flag.name)]
    library = reading.library
    return [
        flag
        for flag in flags
        if valued or library.is_own(flag.name) or not library.plugins.is_option(flag.name)
    ]


def _library_name(path: str) -> str:
    """Empty where it is not known."""
    name = re.split(r"[/\\]", path)[-1].removeprefix("lib").partition(".")[0].rstrip(HOLE)
    return "" if HOLE in name else name


def loadable(path: str, reading: Reading) -> Loadable | None:
    """None for a library that the project is not seen to build, or to be able to port."""
    name, plugins = _library_name(path), reading.library.plugins
    # clang loads a library for its hooks, unless the command names a plugin of the front end.
    is_for_hooks = reading.command.tool is Tool.CLANG and {"-plugin", "-add-plugin"}.isdisjoint(
        reading.command.words
    )
    found = plugins.hooking() if is_for_hooks and not name else plugins.loadable(name)
    return found if found and (found.is_made or reading.catalog.release >= FIRST_PORT) else None


def offer(name: str, reading: Reading) -> Offer | None:
    """Of several libraries that have a pass of this name, that of the one which the command loads."""
    offers = [
        o for o in reading.library.plugins.offers(name) if o.is_made or reading.catalog.release >= FIRST_PORT
    ]
    loaded = {
        _library_name(flag.value.text) for flag in reading.named("load", "load-pass-plugin") if flag.value
    }
    offers = [each for each in offers if each.plugin.removeprefix("lib") in loaded] or offers
    return offers[0] if len({each._replace(plugin="") for each in offers}) == 1 else None


def may_keep_legacy(reading: Reading) -> bool:
    """Whether the plugin serves both managers, and a word that is not known may choose the legacy one."""
    if not (reading.command.context.open_ended and reading.named("load")):
        return False
    offers = [offer(flag.name, reading) for flag in plugin_flags(reading)]
    return bool(offers) and all(each and each.is_dual for each in offers)


def hooked_loads(reading: Reading) -> dict[Flag, Loadable]:
    """The `-load`s of plugins that add passes to a default pipeline which the command runs."""
    if not (reading.loads_only("load") and (reading.levels or reading.runs_default_pipeline)):
        return {}
    known = ((flag, loadable(flag.value.text, reading)) for flag in reading.named("load") if flag.value)
    return {flag: found for flag, found in known if found and found.has_hooks}


def idle_hooks(reading: Reading) -> list[Flag]:
    """Those that the command's manager will not ask for their passes."""
    return list(hooked_loads(reading)) if reading.manager in ("new", "none") else []


def is_foreign(text: str, catalog: Catalog) -> bool:
    """Whether an unknown element is a plugin's, rather than one of LLVM's that is old or misspelt."""
    name = analysis_in(text) or split_name(text)[0]
    return not (with_pass(text) or with_flag(name) or nearest(name, catalog.passes, cutoff=0.85))


def unloaded_passes(reading: Reading) -> list[tuple[Pipeline, Node]]:
    """The project's own passes in `-passes`, where `-load` alone names a plugin."""
    return [
        (pipeline, node)
        for pipeline in reading.pipelines
        for kind, node, _ in pipeline.resolution.faults
        if kind == "unknown" and reading.library.is_own(node.name) and not unported(node.name, reading)
    ]


def unported(name: str, reading: Reading) -> Registration | None:
    """The registration of a pass that this command can know only by way of the legacy manager."""
    applies = (
        reading.command.tool in (Tool.OPT, Tool.PIPELINE) and "load-pass-plugin" in reading.catalog.options
    )
    found = reading.library.unported(name) if applies else None
    if found and reading.library.counts_on_ports and offer(name, reading):
        return None
    # Other rules speak of a name that LLVM has had. A back end's passes keep the legacy manager.
    of_back_end = any(name.startswith(target.prefixes) for target in TARGETS.values())
    return found if found and not (of_back_end or with_pass(name) or with_flag(name)) else None
