"""The names and headers of today's pass API, in LLVM and MLIR, that differ from release to release.

They are in `data/api-declared.json`, each under its qualified name or its path:

- `kind` is one of `Kind`. A `callback` is a method of `PassBuilder`, and has the parameters of what it takes.
- `signatures`: the parameters of each overload, with its releases. An optional one ends with `=`, and `...`
  stands for any.
- `becomes`: the successor, with the `risk` of taking it. `same` are the numbers of arguments with which a
  call can stay as it is, and is absent where the successor is in another header.
- `retyped`: the successor returns another type.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Literal, NamedTuple

from pipelint.dialect import storage
from pipelint.llvm.catalog import api
from pipelint.model import Release

Kind = Literal["function", "class", "type", "constant", "method", "callback", "header"]
FIRST = Release(13)
"""Nothing is known of the headers before it."""
ANY = "..."


def counts(signature: str) -> range:
    """How many arguments it takes."""
    parameters = signature.split("; ") if signature else []
    needed = sum(not parameter.endswith("=") for parameter in parameters)
    return range(100) if signature == ANY else range(needed, len(parameters) + 1)


class Declared(NamedTuple):
    name: str
    kind: Kind
    signatures: Mapping[str, str]
    header: str = ""
    becomes: str = ""
    same: Sequence[int] | None = None
    retyped: bool = False
    risk: str = ""
    note: str = ""

    @property
    def releases(self) -> list[Release]:
        return sorted({release for text in self.signatures.values() for release in api.releases_in(text)})

    def overloads(self, release: Release) -> list[str]:
        """None where the release lacks the name."""
        return [text for text, having in self.signatures.items() if api.has(api.releases_in(having), release)]

    def takes(self, count: int, release: Release) -> bool:
        return any(count in counts(text) for text in self.overloads(release))

    def successors(self, release: Release) -> list[Declared]:
        """The names that follow it, up to the one that a later release has. Empty if there is none."""
        steps = [self]
        while steps[-1].becomes and steps[-1].releases[-1] < release and not steps[-1].overloads(release):
            steps.append(entry(steps[-1].becomes))
        return steps[1:] if steps[-1].overloads(release) else []


@cache
def entry(name: str) -> Declared:
    return Declared(name, **storage.shipped("api-declared")["names"][name])


@cache
def by_word() -> Mapping[str, Sequence[str]]:
    """The qualified names that end in each word, and each header under its path."""
    found: dict[str, list[str]] = {}
    for name in storage.shipped("api-declared")["names"]:
        found.setdefault(name.rpartition("::")[2], []).append(name)
    return found
