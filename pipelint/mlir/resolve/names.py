"""When a name that the catalog lacks is a fault, and when the program may know more than the catalog."""

from __future__ import annotations

import re
from collections.abc import Iterable
from os.path import commonprefix

from pipelint.dialect.spelling import nearest
from pipelint.mlir.catalog import RELEASES, history
from pipelint.mlir.catalog.entries import TOOL, Catalog
from pipelint.mlir.resolve.tree import Surroundings
from pipelint.model import HOLE

SLIP = 0.88
"""So like a known name that it is a slip of the hand, and no new name."""


def lacks_pass(name: str, catalog: Catalog, around: Surroundings) -> bool:
    if name in catalog.passes or HOLE in name or not catalog.passes or around.is_declared(name):
        return False
    if around.unseen or history.in_other_builds(name, catalog.release):
        return False
    is_test = "test" in name.split("-")
    if around.more_passes:
        return (is_upstream(name) and not is_test) or slip_of(name, catalog.passes) is not None
    # MLIR's test passes are in some builds of a release and not in others.
    tests_unseen = "test" not in catalog.operations or catalog.release not in RELEASES
    if tests_unseen and catalog.program == TOOL and is_test:
        return False
    return catalog.probed or resembles_pass(name, catalog)


def doubt(name: str, catalog: Catalog) -> str:
    """Why a name that is no fault goes unchecked."""
    if history.in_other_builds(name, catalog.release):
        return f"only some builds of {catalog.title} have `{name}`, and none of those was probed"
    return f"neither {catalog.title} nor the project's sources are known to define `{name}`"


def is_upstream(name: str) -> bool:
    """Whether it is a pass of some release."""
    return name in history.changes("passes") or bool(
        history.releases_with(lambda other: name in other.passes)
    )


def resembles_pass(name: str, catalog: Catalog) -> bool:
    """Whether it is a pass of some release, or all but one of this."""
    return is_upstream(name) or nearest(name, catalog.passes, SLIP) is not None


def slip_of(name: str, names: Iterable[str]) -> str | None:
    """The name of which this is a misspelling, beyond doubt.

    Among passes that are not in view, being alike is too little: `convert-torch-to-linalg` is very like
    `convert-tensor-to-linalg`, and `convert-tpu-to-llvm` is one letter from `convert-gpu-to-llvm`.
    """
    words = name.lower().replace("_", "-").split("-")
    for known in names:
        if abs(len(known) - len(name)) <= 1 and known[:1] == name[:1].lower():
            others = known.split("-")
            pairs = [pair for pair in zip(words, others, strict=False) if pair[0] != pair[1]]
            if "".join(words) == "".join(others):
                return known
            if len(words) == len(others) and len(pairs) == 1 and _is_typo(*pairs[0]):
                return known
    return None


def _is_typo(word: str, meant: str) -> bool:
    """Two letters are swapped, or in a longer word one letter is wrong, missing or extra."""
    if not (word + meant).isalpha() or word[:1] != meant[:1]:
        return False
    at = len(commonprefix([word, meant]))  # noqa: RUF071 (these are no paths)
    one, two = word[at:], meant[at:]
    if len(meant) >= 4 and one == two[1:2] + two[:1] + two[2:]:
        return True
    return max(len(word), len(meant)) >= 5 and (one[1:] in (two, two[1:]) or one == two[1:])


def lacks_option(name: str, key: str, catalog: Catalog, around: Surroundings) -> bool:
    entry = catalog.passes[name]
    if key in entry.options or HOLE in key or (entry.own and key in catalog.own_options):
        return False
    if entry.own and not entry.partial:
        return True
    # A downstream project is often between two releases, or has patched one.
    if entry.partial or (around.patched and catalog.program == TOOL):
        has = history.releases_with(lambda other: name in other.passes and key in other.passes[name].options)
        is_malformed = re.fullmatch(r"\w[\w.+-]*", key) is None
        return bool(
            has or is_malformed or history.of_option(name, key, catalog) or slip_of(key, entry.options)
        )
    return catalog.probed or bool(history.of_option(name, key, catalog) or nearest(key, entry.options, SLIP))


def lacks_operation(name: str, catalog: Catalog, around: Surroundings) -> bool:
    if HOLE in name or not catalog.operations or (name == "any" and catalog.habits.any):
        return False
    if (found := catalog.has_operation(name)) or history.of_operation(name, catalog):
        return not found
    if around.more_dialects:  # one of which may have the name of one of upstream's
        return found is False and ("." not in name or slip_of(name, catalog.operation_names()) is not None)
    return catalog.probed and (found is False or name.partition(".")[0] not in (*catalog.operations, "test"))
