"""From all that the evaluators met to the sites that stand.

One command is met many times: on each way through its branches, for each caller, and by itself.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from pipelint.flow.releases import EVERY, Doubt
from pipelint.flow.uses import SpanIndex
from pipelint.flow.values import spans_of
from pipelint.model import Site, Span, Unknown
from pipelint.sites.collector import Found
from pipelint.text.writer import Words

_Doubts = dict[tuple[str, ...], set[tuple[Doubt, bool]]]
"""By some flags, the answers under which a command has them."""


def settled(found: Sequence[Found], escaped: Collection[Span]) -> list[Site]:
    """In the order of their places. `escaped` are the functions that unknown code may call."""
    standing = _without_used_texts(_without_stand_ins(found, escaped))
    retried = _retried(standing)
    by_route: dict[tuple[Span, ...], list[Found]] = {}
    for entry in standing:
        by_route.setdefault(entry.site.route, []).append(entry)
    groups = [_of_any_release(_merged(group)) for group in by_route.values()]
    searches = _doubts(standing, only_searches=True)
    sites = [site for group in groups for site in _sites(group, searches, retried)]
    return sorted(sites, key=lambda site: site.place.extent)


def _without_stand_ins(found: Sequence[Found], escaped: Collection[Span]) -> list[Found]:
    """A function or an included file is also run by itself, which counts only where nothing leads to it."""
    reached = {
        (entry.site.route[start:], entry.processes)
        for entry in found
        if not entry.site.gaps  # some of its ways were not tried, and the function by itself may show them
        for start in range(1, len(entry.site.route))
    }
    in_process = {route for route, _ in reached}
    # A call for one class says nothing of the flags that a subclass gives to the same method.
    called = [entry.site for entry in found if not entry.inherits] if any(e.inherits for e in found) else []
    flags = {span for site in called for span in spelled(site, only_flags=True)}
    return [
        entry
        for entry in found
        if entry.root in escaped
        or (entry.inherits and not flags.issuperset(spelled(entry.site, only_flags=True)))
        or (
            (entry.site.route, entry.processes) not in reached
            and not (entry.root and entry.site.route in in_process)
        )
    ]


def spelled(site: Site, only_flags: bool = False, shortest: int = 3) -> list[Span]:
    """The runs of the files that the words of a site come from. A flag of two characters is no pass."""
    arguments = site.place.arguments if isinstance(site.place, Words) else ()
    return [
        span
        for word in arguments
        if not only_flags or _is_flag(word.value.text, shortest)
        for span in spans_of(word)
    ]


def followed(sites: Iterable[Site]) -> SpanIndex[None]:
    """The calls that have led to these sites, and the text of their words."""
    index: SpanIndex[None] = SpanIndex()
    for span in {span for site in sites for span in (*site.route[:-1], *spelled(site))}:
        index.add(span, None)
    return index


def _is_flag(word: str, shortest: int) -> bool:
    return word.startswith(("-", "passes=")) and len(word) >= shortest


def _without_used_texts(found: list[Found]) -> list[Found]:
    if not any(entry.stands_in for entry in found):
        return found
    used: SpanIndex[None] = SpanIndex()
    for span in (span for entry in found if not entry.stands_in for span in spelled(entry.site)):
        used.add(span, None)

    def is_used(site: Site) -> bool:
        spans = spelled(site, only_flags=True) or spelled(site)
        return all(any(used.touching(span)) for span in spans)

    return [entry for entry in found if not (entry.stands_in and is_used(entry.site))]


def _flags(entry: Found) -> tuple[str, ...]:
    words = entry.site.command.words
    return tuple(word for word in words if word.startswith(("-", "passes="))) or words[:1]


def _retried(found: Iterable[Found]) -> set[Span]:
    """Where other flags are tried when the first fail, each are there for the releases that take them."""
    tried: dict[Span, dict[int, set[tuple[str, ...]]]] = {}
    for entry in found:
        for span, number in () if _flags(entry) in (("--version",), ("-version",)) else entry.attempts:
            tried.setdefault(span, {}).setdefault(number, set()).add(_flags(entry))
    return {span for span, ways in tried.items() if len(set(map(frozenset, ways.values()))) > 1}


def _merged(group: list[Found]) -> list[Found]:
    """Ways that give the same words, from the same places, are one."""
    if len(group) == 1:
        return group
    merged: dict[object, Found] = {}
    for entry in group:
        site = entry.site
        context = site.command.context
        key = (
            site.command._replace(context=context._replace(releases=None)),
            site.assumes_external_write,
            bool(entry.doubts),
            *spelled(site),
        )
        if earlier := merged.get(key):
            both = (context.releases or EVERY) | (earlier.site.command.context.releases or EVERY)
            command = site.command._replace(
                context=context._replace(releases=None if both == EVERY else both)
            )
            site = site._replace(command=command, gaps=earlier.site.gaps or site.gaps)
            entry = entry._replace(site=site, doubts=earlier.doubts & entry.doubts)
        merged[key] = entry
    return list(merged.values())


def _of_any_release(group: list[Found]) -> list[Found]:
    """Commands that differ only in the release of their program are one, since one text has to suit them."""
    if len({entry.site.command.context.release for entry in group}) == 1:
        return group
    alike: dict[object, list[Found]] = {}
    for entry in group:
        site, (tool, words, context) = entry.site, entry.site.command
        key = tool, words[1:], context._replace(release=None), site.assumes_external_write
        alike.setdefault((*key, *spelled(site, only_flags=True)), []).append(entry)
    return [entry for entries in alike.values() for entry in _with_all_releases(entries)]


def _with_all_releases(entries: list[Found]) -> list[Found]:
    """A search that may end at a program with no release in its name is judged as that program is."""
    named = {release: entry for entry in entries if (release := entry.site.command.context.release)}
    plain = [entry for entry in entries if not entry.site.command.context.release]
    if not named or len(entries) == 1:
        return entries
    is_search, newest = any(entry.is_searched for entry in entries), named[max(named)]
    kept, *others = plain if is_search and plain else [newest, *plain]
    command = kept.site.command
    context = command.context._replace(named=tuple(sorted(named)), is_search=is_search)
    site = kept.site._replace(command=command._replace(context=context))
    doubts = frozenset.intersection(*(entry.doubts for entry in entries))
    return [kept._replace(site=site, doubts=doubts), *(() if is_search else others)]


def _doubts(found: Iterable[Found], only_searches: bool = False) -> _Doubts:
    doubts: _Doubts = {}
    for entry in found:
        for doubt, answer in entry.doubts:
            if doubt.is_search or not only_searches:
                doubts.setdefault(_flags(entry), set()).add((doubt, answer))
    return doubts


def _sites(group: Sequence[Found], searches: _Doubts, retried: Collection[Span]) -> list[Site]:
    """A release test that cannot be worked out does not matter if the flags are the same either way.

    A search for a program only chooses who runs them, so its two arms may each spell the command.
    """
    doubts = {flags: own | searches.get(flags, set()) for flags, own in _doubts(group).items()}
    return [_site(entry, doubts[_flags(entry)] if entry.doubts else (), retried) for entry in group]


def _site(entry: Found, alike: Collection[tuple[Doubt, bool]], retried: Collection[Span]) -> Site:
    site = entry.site
    if not entry.doubts and not entry.attempts:
        return site
    # A program such as `opt-17` is of that release, whatever a search has found.
    doubts = [(d, answer) for d, answer in entry.doubts if not (d.is_search and site.command.context.release)]
    reasons = sorted(
        (d.unknown for d, answer in doubts if (d, not answer) not in alike), key=lambda u: u.span
    )
    reasons += [
        Unknown("it is one of several commands that are tried until one works", span, cause="release test")
        for span, _ in entry.attempts
        if span in retried
    ]
    if not reasons:
        return site
    command = site.command._replace(context=site.command.context._replace(guarded=True))
    return site._replace(command=command, gaps=(reasons[0], *site.gaps))
