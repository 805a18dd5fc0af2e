"""Where the project overrides a default in a way that is not followed, as with `cmake -DPASSES=...`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache

from pipelint.languages import SCRIPTS
from pipelint.model import HOLE, Site, Span, Unknown
from pipelint.project.workspace import Workspace
from pipelint.sites.variants import followed
from pipelint.text.searching import occurrences

# What stands before and after the name on its line. An assignment by itself reaches no other process.
_FORMS = (
    (r"(?:-D|\b(?:export|ENV) +|\S +[\"']?)", r"(?::[A-Z]+)?="),  # a word of a command
    (r"\bexport +", r" *[:+]?="),  # Make
    (r"^\s*", r"""=(?:"[^"]*"|'[^']*'|[^\s"'(`])* +[^\s#;&|]|: +\S"""),  # before a command; in YAML
    (r"[\"']", r"""["'](?::|\] *=(?!=))"""),  # in a table
)
_LONGEST_LINE = 400


def with_setters(workspace: Workspace, sites: Sequence[Site]) -> list[Site]:
    """Each site that takes a default to be overridden, with the places that do so."""
    reached = cache(lambda: followed(sites))

    @cache
    def setter(name: str) -> Unknown | None:
        spans = (span for span in _settings(workspace, name) if not any(reached().touching(span)))
        reason = f"it overrides `{name}` in a way that is not followed"
        return next((Unknown(reason, span, (name,), cause="setting") for span in spans), None)

    return [
        site._replace(setters=tuple(filter(None, map(setter, _overridden(site)))))
        if site.assumes_external_write
        else site
        for site in sites
    ]


def _overridden(site: Site) -> list[str]:
    """The variables of the environment or of a build, which have capitals for a name."""
    words = enumerate(site.command.words)
    holes = (site.place.unknown(n, hole.start()) for n, word in words for hole in re.finditer(HOLE, word))
    names = (hole.names[-1] for hole in holes if hole.cause == "override" and hole.names)
    return [name for name in dict.fromkeys(names) if name.isupper()]


def _settings(workspace: Workspace, name: str) -> Iterator[Span]:
    for path in (path for path in workspace.listing.paths if path.endswith(".env")):
        if match := re.search(rf"(?<![\w$#]){re.escape(name)}=", workspace.text(path) or ""):
            yield Span(workspace.base(path) + match.start(), workspace.base(path) + match.end() + 1)
    for path, text in workspace.files(*sorted(SCRIPTS), "python"):
        found = (*occurrences(name, text), *occurrences(f"D{name}", text)) if name in text else ()
        for _, end in found:
            start = end - len(name)
            before = text[max(start - _LONGEST_LINE, 0) : start].rpartition("\n")[2].lstrip("\ufeff")
            after = text[end : end + _LONGEST_LINE].partition("\n")[0]
            is_own = before.lstrip().startswith("#") or re.match(rf"""=["']?\$\{{{name}:?[-=]""", after)
            if not is_own and any(re.search(f"{a}$", before) and re.match(b, after) for a, b in _FORMS):
                yield Span(workspace.base(path) + start, workspace.base(path) + end + 2)
