"""The pass API of a release that has no headers: that of the release before, less what its library has lost.

The two libraries must be of one packager, since builds differ in what they export.
"""

from __future__ import annotations

import re
from functools import cache

from pipelint.dialect.storage import Document
from pipelint.llvm.catalog import api
from pipelint.llvm.catalog.library import RELEASES
from pipelint.llvm.catalog.timeline import ranges
from probes.api.installation import output


@cache
def exported(library: str) -> dict[str, set[str]]:
    """The C functions and those of namespace `llvm`, each with the parameters of its overloads."""
    found: dict[str, set[str]] = {}
    listing = output("nm", "--dynamic", "--defined-only", "--demangle", library)
    for name, parameters in re.findall(r" T (?:llvm::|(?=LLVM))([\w:]+)(?:\[\S*\])?(?:\((.*)\))?", listing):
        found.setdefault(name, set()).add(parameters)
    return found


def extended(document: Document, older: str, newer: str) -> Document:
    before, newest = RELEASES[-2:]
    lost = exported(older).keys() - exported(newer).keys()

    def dated(text: str, is_kept: bool = True) -> str:
        having = [release for release in api.releases_in(text) if release != newest]
        return ranges([*having, newest] if is_kept and before in having else having)

    def function(name: str, entry: Document) -> Document:
        return {
            key: {fact: dated(text, name not in lost) for fact, text in entry[key].items()} for key in entry
        }

    methods = document["llvmlite_methods"]
    return document | {
        "headers": {name: dated(text) for name, text in document["headers"].items()},
        "functions": {name: function(name, entry) for name, entry in document["functions"].items()},
        "llvmlite": {name: function(name, entry) for name, entry in document["llvmlite"].items()},
        "llvmlite_methods": {
            name: each | {"releases": dated(each["releases"])} for name, each in methods.items()
        },
        "initializers": {
            name: ranges(RELEASES[:-1]) for name in lost if re.fullmatch(r"initialize\w+Pass", name)
        }
        | document["initializers"],
    }
