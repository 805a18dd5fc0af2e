"""The words of a command that belong to a plugin.

`-load` serves the legacy manager, whose passes are flags, and `-load-pass-plugin` serves `-passes`.
"""

from __future__ import annotations

from pipelint.dialect.flags import Flag
from pipelint.dialect.spelling import nearest
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.release import Catalog, analysis_in, split_name
from pipelint.llvm.catalog.targets import TARGETS
from pipelint.llvm.catalog.timeline import with_flag, with_option, with_pass
from pipelint.llvm.command.reading import Pipeline, Reading
from pipelint.llvm.resolve.nodes import Node
from pipelint.model import Registration, Tool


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
    return [flag for flag in flags if not with_option(flag.name)]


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
    # Other rules speak of a name that LLVM has had. A back end's passes keep the legacy manager.
    of_back_end = any(name.startswith(target.prefixes) for target in TARGETS.values())
    return found if found and not (of_back_end or with_pass(name) or with_flag(name)) else None
