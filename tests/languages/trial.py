"""A stand-in for migration, so that the script hosts are tested apart from catalogs and rules."""

from pipelint import hosts
from pipelint.model import HOLE, Replace, Span, Splice, apply_changes, apply_edits

LEGACY = {"-mem2reg": "mem2reg", "-dce": "dce", "-licm": "loop(licm)", "-cfg": "cfg<a;b>"}


def commands(path, text, wrappers=()):
    """Each site's words in one string, with `?` for a hole."""
    return [" ".join(site.command.words).replace(HOLE, "?") for site in hosts.sites(path, text, wrappers)]


def contexts(path, text, field):
    return [getattr(site.command.context, field) for site in hosts.sites(path, text)]


def changes_for(words):
    """Join the flags of LEGACY into one -passes; without any, put a `licm` in `loop(...)`."""
    flags = [index for index, word in enumerate(words) if word in LEGACY]
    if flags:
        joined = "-passes=" + ",".join(LEGACY[words[index]] for index in flags)
        return [Replace(flags[0], (joined,)), *(Replace(index, ()) for index in flags[1:])]
    return [
        Splice(index, Span(word.index("licm"), word.index("licm") + 4), "loop(licm)")
        for index, word in enumerate(words)
        if "licm" in word
    ]


def fixed(path, text, changes=None):
    """The text after its first site is changed. Scanning it again has to give the words that were meant."""
    site = hosts.sites(path, text)[0]
    changes = changes or changes_for(site.command.words)
    after = apply_edits(text, site.place.write(changes))
    assert hosts.sites(path, after)[0].command.words == apply_changes(site.command.words, changes)
    return after
