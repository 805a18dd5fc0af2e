"""Changing a part of a word, for the tests of the programming languages."""

from pipelint.model import Span, Splice
from tests.scanning import sites, written


def only(path, text):
    (site,) = sites(path, text)
    return site


def splice(site, old, new):
    """The change that puts `new` for the first `old` in a command."""
    word, text = next((word, text) for word, text in enumerate(site.command.words) if old in text)
    return Splice(word, Span(text.index(old), text.index(old) + len(old)), new)


def fixed(path, text, site, changes):
    return written(path, text, changes, [found.command for found in sites(path, text)].index(site.command))


def respelled(path, text, old, new):
    site = next(site for site in sites(path, text) if any(old in word for word in site.command.words))
    return fixed(path, text, site, [splice(site, old, new)])
