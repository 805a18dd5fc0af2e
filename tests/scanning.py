"""The sites of a text or of a small project, apart from catalogs and rules."""

from pipelint.fixes.plan import Planner
from pipelint.llvm.catalog.library import Library
from pipelint.model import HOLE, Release, Rewrite, Unwritable, apply_changes, apply_edits
from pipelint.project.settings import Settings
from pipelint.project.source import scan

LIBRARY = Library()


def source_of(path, text, wrappers=()):
    return scan(path, text, Settings(LIBRARY, wrappers=tuple(wrappers)))


def sites(path, text, wrappers=()):
    """Those that are judged: one for each value of each command."""
    return [site for site in source_of(path, text, wrappers).sites if not site.assumes_external_write]


def commands(path, text, wrappers=()):
    """Each site's words in one string, with `?` for a hole."""
    return [" ".join(site.command.words).replace(HOLE, "?") for site in sites(path, text, wrappers)]


def contexts(path, text, field):
    return [getattr(site.command.context, field) for site in sites(path, text)]


def reach(path, text):
    """For each site, those of LLVM 8, 13, 17 and 22 that run it; `?` where that cannot be told."""
    return [
        "?"
        if context.guarded
        else [n for n in (8, 13, 17, 22) if context.releases is None or Release(n) in context.releases]
        for context in (site.command.context for site in sites(path, text))
    ]


def drafted(path, text, changes, index=0):
    """The plan for one site alone. Raises `Unwritable` where its place or another use forbids it."""
    source = source_of(path, text)
    site = [site for site in source.sites if not site.assumes_external_write][index]
    return Planner(source).draft(site, Rewrite(tuple(changes)))


def written(path, text, changes, index=0):
    """The text after a site is changed. Scanning it again has to give the words that were meant."""
    draft = drafted(path, text, changes, index)
    if draft.risk:
        raise Unwritable(draft.risk)
    after = apply_edits(text, draft.edits)
    meant = apply_changes(draft.site.command.words, changes)
    assert meant in [site.command.words for site in sites(path, after)], after
    return after
