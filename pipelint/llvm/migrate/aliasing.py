"""Whether alias analysis flags have to become `-aa-pipeline`, or the default does as well."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.targets import target_of
from pipelint.llvm.command.reading import Reading
from pipelint.llvm.resolve.nodes import Node, leaves

BASIC = "basic-aa"
OF_METADATA = ("scoped-noalias-aa", "tbaa")
OF_MODULE = "globals-aa"  # answers only once a module pass has computed it


def in_effect(named: Sequence[str], basic: bool, legacy_manager: bool, has_level: bool) -> list[str]:
    """In the order in which they are asked. The first that is sure of an answer wins, so it matters."""
    of_level = [*OF_METADATA, OF_MODULE] if has_level and legacy_manager else []
    return list(dict.fromkeys([*([BASIC] if basic else []), *of_level, *named]))


def matters(analyses: Sequence[str], nodes: Sequence[Node], asks_by_flag: bool, reading: Reading) -> bool:
    passes = leaves(nodes)
    asking = [i for i, leaf in enumerate(passes) if leaf.entry and leaf.entry.alias_analysis]
    if not asking and not asks_by_flag:
        return False
    if BASIC not in analyses or not {*analyses} <= {BASIC, *OF_METADATA, OF_MODULE}:
        return True
    target = target_of(reading.triple or "")
    if any(target in entry.get("targets", ()) for entry in reading.catalog.alias_analyses.values()):
        return True  # the back end adds its own to the default
    names = [leaf.entry.name if leaf.entry else "" for leaf in passes]
    whole = any(leaf.entry and leaf.entry.signature.needs_parameter for leaf in passes)
    if whole and OF_MODULE not in analyses:
        return True
    if analyses[0] == BASIC and {*OF_METADATA} <= {*analyses}:
        return False
    module = reading.command.context.input
    made = whole or any(name in history().scope_makers for name in names[: max(asking, default=0)])
    return module is None or module.alias_metadata or made
