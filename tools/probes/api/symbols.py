"""The pass API of a release that has no headers: that of the release before, less what its library has lost.

The two libraries must be of one packager, since builds differ in what they export.
"""

from __future__ import annotations

import re
from functools import cache

from pipelint.dialect import storage
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog import api
from pipelint.llvm.catalog.declared import ANY, Declared, counts
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import RELEASES
from pipelint.llvm.catalog.timeline import ranges
from probes.api.installation import output


@cache
def exported(library: str) -> dict[str, set[str]]:
    """The C functions and those of namespace `llvm`, each with the parameters of its overloads."""
    found: dict[str, set[str]] = {}
    for name, parameters in re.findall(
        r" T (?:llvm::|(?=LLVM))([\w:]+)(?:\[\S*\])?(?:\((.*)\))?", _listing(library)
    ):
        found.setdefault(name, set()).add(parameters)
    return found


@cache
def _listing(library: str) -> str:
    return output("nm", "--dynamic", "--defined-only", "--demangle", library)


def declared(section: Document, older: str, newer: str) -> Document:
    """The newest release is taken out of what its library shows to be gone, and gets its new overloads."""
    newest = RELEASES[-1]
    words = [set(re.findall(r"llvm::(\w+)", _listing(library))) for library in (older, newer)]
    levels = storage.shipped(f"llvm-{newest}")["passes"]["default"]["parameters"]
    for name, entry in section.items():
        each, short = Declared(name, **entry), name.removeprefix("llvm::")
        old, new = (set(map(_count, exported(library).get(short, ()))) for library in (older, newer))
        # The levels are no symbols any more, so the parser of pipelines tells which there are.
        if each.kind == "constant" and (level := name.rpartition("::")[2]) not in levels:
            gone = list(each.signatures)
            entry["note"] = history().events("parameters", f"default<{level}>")[-1].note
        elif each.kind == "class" and short in words[0] - words[1]:
            gone = list(each.signatures)
        else:
            gone = [text for text in each.signatures if text != ANY and counts(text)[-1] in old - new]
        for text in gone:
            entry["signatures"][text] = ranges(
                r for r in api.releases_in(each.signatures[text]) if r < newest
            )
        # A symbol does not tell which parameters have a default, so each may.
        if each.kind != "callback":
            fresh = (text for text in exported(newer).get(short, ()) if _count(text) in new - old)
            entry["signatures"] |= {"; ".join(f"{p}=" for p in _split(text)): str(newest) for text in fresh}
    return section


def _split(parameters: str) -> list[str]:
    while (flat := re.sub(r"<[^<>]*>|\([^()]*\)", "", parameters)) != parameters:
        parameters = flat
    return parameters.replace("llvm::", "").split(", ") if parameters else []


def _count(parameters: str) -> int:
    return len(_split(parameters))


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
