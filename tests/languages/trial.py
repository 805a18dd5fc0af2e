"""A stand-in for migration, so that the scripts are tested apart from catalogs and rules."""

from pipelint.model import Replace, Span, Splice
from tests.scanning import sites, written

LEGACY = {"-mem2reg": "mem2reg", "-dce": "dce", "-licm": "loop(licm)", "-cfg": "cfg<a;b>"}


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
    """The text after its first site is changed."""
    return written(path, text, changes or changes_for(sites(path, text)[0].command.words))
