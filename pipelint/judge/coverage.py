"""How much of a site could be judged."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from pipelint.dialect.outcome import Gaps
from pipelint.judge.registry import dialect_of
from pipelint.llvm.catalog.library import Library
from pipelint.model import HOLE, Command, Release, Shape, Site, Span, Unknown

Known = Literal["whole", "part", "none"]


class Coverage(NamedTuple):
    known: Known
    unknown: tuple[Unknown, ...] = ()


_WHOLE = Coverage("whole")


def reaching(command: Command, releases: Sequence[Release]) -> tuple[Release, ...]:
    """Those that a command is judged for: its own if it names any, as far as its tests let them through."""
    context = command.context
    found = context.named
    if context.is_search:
        found = tuple(release for release in releases if release in context.named or not context.release)
    chosen = found or ((context.release,) if context.release else tuple(releases))
    if context.releases is None:
        return chosen
    return tuple(release for release in chosen if min(release, Release(36)) in context.releases)


@lru_cache(maxsize=16384)
def gaps(command: Command, release: Release, library: Library) -> Gaps:
    return dialect_of(command.tool).gaps(command, release, library)


def coverage(site: Site, releases: Sequence[Release], library: Library) -> Coverage | None:
    """None for a site that none of these releases reaches, or that is none after all."""
    found, named = _coverage(site, releases, library), site.command.context.release
    if found and site.assumes_external_write:
        settings = tuple(unknown for unknown in found.unknown if unknown.cause == "setting")
        overridden = {unknown.names[-1:] for unknown in found.unknown if unknown.cause == "override"}
        settings += tuple(setter for setter in site.setters if setter.names in overridden)
        return found._replace(unknown=settings) if settings else None
    if found and named and named < releases[0]:
        reason = f"it names LLVM {named}, so it is judged for that release and not for {releases[0]}"
        older = Unknown(reason, site.place.locate(0), cause="older release")
        return Coverage("none" if found.known == "none" else "part", (older, *found.unknown))
    return found


def _coverage(site: Site, releases: Sequence[Release], library: Library) -> Coverage | None:
    command = site.command
    if not (reached := reaching(command, releases)):
        return None
    if command.context.guarded:
        return Coverage("none", site.gaps)
    if command.context.expects_failure or not (
        site.gaps or command.tool.may_be_foreign or HOLE in "".join(command.words)
    ):
        return _WHOLE
    holes, has_passes, reason, names, foreign = gaps(command, reached[-1], library)
    if foreign:
        return None
    unknown = [site.place.unknown(word, offset) for word, offset in holes]
    unknown = [
        found._replace(span=site.place.extent) if found.span == Span(0, 0) else found  # it has no place
        for found in unknown
        if found.shape is not Shape.PATH
    ]
    unknown += site.gaps
    if reason:
        unknown.append(
            Unknown(reason, site.place.locate(0), cause="tool" if command.tool.may_be_foreign else "output")
        )
    unknown += [Unknown(why, site.place.locate(word, span), cause="name") for word, span, why in names]
    return combined([Coverage("part" if has_passes else "none", tuple(unknown))]) if unknown else _WHOLE


def combined(variants: Sequence[Coverage]) -> Coverage:
    """Of one command, from those of the values that it can have."""
    kinds = {variant.known for variant in variants}
    unknown = {(found.span, found.reason): found for variant in variants for found in variant.unknown}
    return Coverage(kinds.pop() if len(kinds) == 1 else "part", tuple(unknown.values()))
