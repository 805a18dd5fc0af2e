"""What a build of MLIR has in common with the shipped catalog of its release, and so need not be probed."""

from __future__ import annotations

from pipelint.binaries.binary import culprits, those
from pipelint.binaries.mlir.listing import read_listing
from pipelint.binaries.mlir.passes import add_anchors, is_unscheduled
from pipelint.binaries.mlir.tool import NOWHERE, MlirOpt
from pipelint.dialect.storage import Document

_PLACEMENT = ("on", "interface", "flag_only")


def unchanged(tool: MlirOpt, passes: dict[str, Document], base: dict[str, Document]) -> dict[str, Document]:
    """The entries of `base` that hold for this tool, whose help lists `passes`."""
    alike = {name: base[name] for name in passes if name in base and _is_listed_as(passes[name], base[name])}
    plain = read_listing(MlirOpt(tool.path)).passes if tool.plugins else passes
    if plain.keys() == base.keys() <= alike.keys():
        return alike  # but for its plugins, it is the build that was probed
    moved = _moved(tool, alike)
    return {name: entry for name, entry in alike.items() if name not in moved}


def _is_listed_as(listed: Document, entry: Document) -> bool:
    """The help shows as a string some options that take a pipeline."""
    options, known = listed.get("options", {}), entry.get("options", {})
    return (
        listed.get("pipeline") == entry.get("pipeline")
        and options.keys() == known.keys()
        and all(
            kind == known[key] or (kind == "string" and str(known[key]).endswith("pipeline"))
            for key, kind in options.items()
        )
    )


def _moved(tool: MlirOpt, entries: dict[str, Document]) -> set[str]:
    """The passes that want another anchor here. Those that took every anchor are tried in one run."""
    free = [name for name, entry in entries.items() if entry.keys().isdisjoint((*_PLACEMENT, "pipeline"))]
    moved = {*tool.refusals([(NOWHERE, name) for name in free])}
    moved.update(
        culprits([name for name in free if name not in moved], lambda some: is_unscheduled(tool, some))
    )

    def differs(name: str) -> bool:
        found: Document = {"pipeline": True} if "pipeline" in entries[name] else {}
        add_anchors(tool, {name: found})
        return any(found.get(key) != entries[name].get(key) for key in _PLACEMENT)

    return moved | set(those(differs, entries.keys() - free))
