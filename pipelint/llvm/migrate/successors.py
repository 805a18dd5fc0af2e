"""What stands for one legacy flag in a release."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import RELEASES
from pipelint.llvm.catalog.release import Catalog
from pipelint.llvm.resolve.resolver import resolve


class Successor(NamedTuple):
    text: str  # passes, as the oldest release that has them spells them
    analysis: str = ""  # the name in the target, where the flag is an analysis's
    risk: str = ""


@lru_cache(maxsize=4096)
def spellings(flag: str) -> Sequence[str]:
    """The flag, and then each name that it was given later."""
    fate = history().fate("flags", flag, RELEASES[0], RELEASES[-1])
    return [flag, *(event.becomes for event in fate.events if event.becomes)]


def _runs(text: str, target: Catalog) -> bool:
    names = [history().fate("passes", name, RELEASES[0], target.release).name for name in text.split(",")]
    return all(name and all(f.kind == "target" for f in resolve(name, target).faults) for name in names)


@lru_cache(maxsize=4096)
def successor(flag: str, target: Catalog, legacy_manager: bool = True) -> Successor | None:
    for name in spellings(flag):
        entry = history().flag_passes.get(name, {})
        risk = entry.get("risk") or (entry.get("legacy_risk", "") if legacy_manager else "")
        for text in filter(None, [entry.get("legacy") if legacy_manager else None, entry.get("pass"), name]):
            if _runs(text, target):
                return Successor(text, risk=risk)
            analysis = history().fate("analyses", text, RELEASES[0], target.release).name
            if analysis in target.analyses or analysis == "":
                return Successor(f"require<{text}>", analysis or "", risk)
    return None


def printer(flag: str, target: Catalog) -> str | None:
    """The pass that prints what `-analyze` printed for this flag."""
    texts = (history().printers.get(name, f"print<{name}>") for name in spellings(flag))
    return next((text for text in texts if _runs(text, target)), None)
