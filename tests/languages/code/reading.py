"""What the tests of the hosts for programming languages have in common."""

from pipelint import hosts
from pipelint.model import HOLE, Span, Splice, apply_changes, apply_edits


def shown(path, text):
    """Each site's words with spaces between them, and `?` for a hole."""
    return [" ".join(site.command.words).replace(HOLE, "?") for site in hosts.sites(path, text)]


def only(path, text):
    (site,) = hosts.sites(path, text)
    return site


def splice(site, old, new):
    """The change that puts `new` for the first `old` in a command."""
    word, text = next((word, text) for word, text in enumerate(site.command.words) if old in text)
    return Splice(word, Span(text.index(old), text.index(old) + len(old)), new)


def fixed(path, text, site, changes):
    """The file after the changes, in which the site must then have the words that were meant."""
    after = apply_edits(text, site.place.write(changes))
    meant = apply_changes(site.command.words, changes)
    assert meant in [found.command.words for found in hosts.sites(path, after)], after
    return after


def respelled(path, text, old, new):
    site = next(site for site in hosts.sites(path, text) if any(old in word for word in site.command.words))
    return fixed(path, text, site, [splice(site, old, new)])
