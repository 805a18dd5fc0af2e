"""When a name that the catalog lacks is a fault, and when the program may know more than the catalog."""

from __future__ import annotations

from pipelint.dialect.spelling import nearest
from pipelint.mlir.catalog import RELEASES, history
from pipelint.mlir.catalog.entries import TOOL, Catalog
from pipelint.mlir.resolve.tree import Surroundings
from pipelint.model import HOLE

SLIP = 0.88
"""So like a known name that it is a slip of the hand, and no new name."""


def lacks_pass(name: str, catalog: Catalog, around: Surroundings) -> bool:
    if name in catalog.passes or HOLE in name or around.more_passes or not catalog.passes:
        return False
    # MLIR's test passes are in some builds of a release and not in others.
    tests_unseen = "test" not in catalog.operations or catalog.release not in RELEASES
    if tests_unseen and catalog.program == TOOL and "test" in name.split("-"):
        return False
    return (catalog.probed or resembles_pass(name, catalog)) and not around.is_own(name)


def resembles_pass(name: str, catalog: Catalog) -> bool:
    """Whether it is a pass of some release, or all but one of this."""
    if name in history.changes("passes") or history.releases_with(lambda other: name in other.passes):
        return True
    return nearest(name, catalog.passes, SLIP) is not None


def lacks_option(name: str, key: str, catalog: Catalog) -> bool:
    options = catalog.passes[name].options
    if key in options or HOLE in key:
        return False
    return catalog.probed or bool(history.of_option(name, key, catalog) or nearest(key, options, SLIP))


def lacks_operation(name: str, catalog: Catalog, around: Surroundings) -> bool:
    if HOLE in name or not catalog.operations or (name == "any" and catalog.habits.any):
        return False
    if (found := catalog.has_operation(name)) is not None:
        return not found and (catalog.probed or history.of_operation(name, catalog) is not None)
    dialect = name.partition(".")[0]
    if history.of_operation(name, catalog):
        return True
    return catalog.probed and not around.more_dialects and dialect not in (*catalog.operations, "test")
