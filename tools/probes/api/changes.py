"""The catalog of today's pass API: what differs between the headers of the releases."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from pipelint.binaries import expansions
from pipelint.binaries.binary import Opt
from pipelint.dialect import storage
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog import api
from pipelint.llvm.catalog.declared import ANY, FIRST, Declared, counts
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import RELEASES
from pipelint.llvm.catalog.timeline import ranges
from pipelint.mlir import catalog as mlir
from pipelint.mlir.catalog import history as mlir_history
from pipelint.model import Release
from probes.api.declared import Entity, Headers


def _last(name: str) -> str:
    return name.rpartition("::")[2]


class Changes:
    """Of one project, `llvm` or `mlir`. `opt` gives the program of a release."""

    def __init__(self, project: str, read: Mapping[Release, Headers], opt: Callable[[Release], Opt]) -> None:
        self._project, self._opt = project, opt
        self._read = {r: read[r] for r in sorted(read) if any(p.startswith(project) for p in read[r].paths)}
        self._next = dict(zip(self._read, list(self._read)[1:], strict=False))
        self._drop_undefined()
        self._identifiers = {r: {*map(_last, found.entities)} for r, found in self._read.items()}
        self._classes = cache(self._passes_of_classes)

    def _drop_undefined(self) -> None:
        """A header may go on declaring a factory that the library has lost, and a call then does not link."""
        for release, found in self._read.items():
            earlier, later = set[str](), set[str]()
            for other, each in self._read.items():
                (earlier if other < release else later).update(each.exported)
            for name in (earlier - later) & found.entities.keys() if found.exported else ():
                if not found.entities[name].is_inline:
                    print(f"MLIR {release} declares and does not export {name}", file=sys.stderr)
                    del found.entities[name]
                    found.words.discard(_last(name))

    def _dated(self, having: Iterable[Release]) -> str:
        """A release that was not read has all that its neighbours have."""
        chosen, read = set(having), list(self._read)
        for release in (r for r in RELEASES if r > read[0] and r not in read):
            around = [r for r in read if r < release][-1:] + [r for r in read if r > release][:1]
            chosen |= {release} if chosen.intersection(around) else set()
        return ranges(chosen)

    def _signatures(self, name: str, release: Release) -> list[str]:
        found = self._read[release]
        if entity := found.entities.get(name):
            return ["; ".join(parameters) for parameters in entity.signatures] or [ANY]
        # It may be an alias, or stand in a header that did not parse. Only a name that is nowhere is absent.
        word = _last(name)
        if word.isalpha() and word.isupper():  # `GVN` is a word of much other code
            return [ANY] if any(name in names for names in found.contents.values()) else []
        return [ANY] if word in found.words and word not in self._identifiers[release] else []

    def declared(self) -> Document:
        names = {
            n for found in self._read.values() for n in found.entities if n.startswith(f"{self._project}::")
        }
        return {name: self._entry(name) for name in names} | dict(self._includes())

    def _entry(self, name: str) -> Document:
        having: dict[str, list[Release]] = {}
        for release in self._read:
            for text in self._signatures(name, release):
                having.setdefault(text, []).append(release)
        last = max(release for release, found in self._read.items() if name in found.entities)
        entity = self._read[last].entities[name]
        entry = {"kind": entity.kind, "signatures": {text: self._dated(rs) for text, rs in having.items()}}
        is_lost = last in self._next and not self._signatures(name, self._next[last])
        return entry | {"header": entity.header} | (self._fate(name, entity, last) if is_lost else {})

    def _fate(self, name: str, old: Entity, last: Release) -> Document:
        before, after = self._read[last], self._read[self._next[last]]
        moved = [n for n in after.entities.keys() - before.entities.keys() if _last(n) == _last(name)]
        fate = self._by_class(name, last) if old.kind == "class" else self._by_flag(name, last)
        if "becomes" not in fate and len(moved) == 1:
            fate = {"becomes": moved[0]}
        if not (new := after.entities.get(fate.get("becomes", ""))):
            return fate
        # The call stays as it is only if the file's includes declare the successor, and it takes the same.
        header = self._successor(old.header, last) if old.header not in after.paths else old.header
        if fate["becomes"] in after.contents.get(header or "", ()):
            shared = {n for each in {*old.signatures} & {*new.signatures} for n in counts("; ".join(each))}
            is_bare = all(any(0 in counts("; ".join(s)) for s in each.signatures) for each in (old, new))
            fate["same"] = sorted(shared | {0} if is_bare else shared)
        return fate | ({"retyped": True} if old.result != new.result else {})

    def _by_flag(self, name: str, last: Release) -> Document:
        """Two factories make the same pass if the releases register them under the same flag."""
        release = self._next[last]
        calls = self._read[last].factories.items()
        flags = [
            flag for flag, call in calls if _last(call) == _last(name) and self._factory(flag, last) == name
        ]
        if len(flags) != 1:
            return {}
        old, new = mlir.shipped(last), mlir.shipped(release)
        fate = mlir_history.of_pass(flags[0], new)
        flag = fate.name if fate else flags[0]
        if not (flag and (successor := self._factory(flag, release))):
            advice = fate and fate.changes[-1].advice
            return {"note": f"it made the pass `{flags[0]}`" + (f": {advice}" if advice else "")}
        risks = fate.risks if fate else []
        was, now = (c.passes[f].on if f in c.passes else None for c, f in ((old, flags[0]), (new, flag)))
        renamed = was and mlir_history.of_operation(was, new)
        if now not in (None, renamed.name if renamed else was):
            risks.append(f"the pass now runs on `{now}`")
        return {"becomes": successor} | ({"risk": "; ".join(risks)} if risks else {})

    def _factory(self, flag: str, release: Release) -> str | None:
        found = self._read[release]
        call = f"::{found.factories.get(flag)}"
        names = [name for name in found.entities if f"::{name}".endswith(call)]
        return names[0] if len(names) == 1 else None

    def _passes_of_classes(self, release: Release) -> dict[str, str]:
        classes = {_last(n) for n, entity in self._read[release].entities.items() if entity.kind == "class"}
        return expansions.passes_of_classes(
            self._opt(release), classes, storage.shipped(f"llvm-{release}")["passes"]
        )

    def _by_class(self, name: str, last: Release) -> Document:
        """A class is renamed if the pass that ran it now runs a new one."""
        release = self._next[last]
        if not (text := self._classes(last).get(_last(name))):
            return {}
        nest = re.fullmatch(r"((?:[\w-]+\()+)([^()]+)(\)+)", text)
        assert nest
        fate = history().fate("passes", nest[2], last, release)
        ran = fate.name and expansions.trace(self._opt(release), f"{nest[1]}{fate.name}{nest[3]}")[-1:]
        successor = f"llvm::{ran[0]}" if ran else ""
        if successor not in self._read[release].entities:
            return {"note": f"it was the pass `{nest[2]}`"}
        is_old = successor in self._read[last].entities
        risk = fate.risk or (f"`{_last(successor)}` was there before, and may need other options" * is_old)
        return {"becomes": successor} | ({"risk": risk} if risk else {})

    def _includes(self) -> Iterator[tuple[str, Document]]:
        """Those of the legacy API have a section of their own."""
        paths = {
            path
            for found in self._read.values()
            for path, names in found.contents.items()
            if path.startswith(self._project) and not names.isdisjoint(found.entities)
        }
        paths = {path for path in paths if not api.header(path)}
        lasts = {path: max(r for r, found in self._read.items() if path in found.paths) for path in paths}
        successors = (self._successor(path, last) for path, last in lasts.items() if last in self._next)
        for path in paths.union(filter(None, successors)):
            having = [release for release, found in self._read.items() if path in found.paths]
            entry: Document = {"kind": "header", "signatures": {ANY: self._dated(having)}}
            if having[-1] in self._next and (successor := self._successor(path, having[-1])):
                entry |= {"becomes": successor, "same": []}
            yield path, entry

    def _successor(self, path: str, last: Release) -> str | None:
        """The one header that declares all that is left of this one."""
        fates = {name: self._by_flag(name, last) for name in self._read[last].contents.get(path, ())}
        lost = fates.keys() - self._read[self._next[last]].entities.keys()
        old = {
            _last(fate.get("becomes", name) if name in lost and "risk" not in fate else name)
            for name, fate in fates.items()
        }
        after = self._read[self._next[last]].contents
        shares = {other: old.intersection(map(_last, names)) for other, names in after.items()}
        left = set[str]().union(*shares.values())
        holders = [other for other, share in shares.items() if left and share == left]
        return holders[0] if len(holders) == 1 else None


def changing(section: Document) -> Document:
    """Those that differ in some release, their successors, and all others that end in the same word."""

    def differs(each: Declared) -> bool:
        overloads = [each.overloads(release) for release in RELEASES if release >= FIRST]
        taken = {
            frozenset(n for text in texts for n in counts(text)) for texts in overloads if ANY not in texts
        }
        return not all(overloads) or len(taken) > 1

    names = {name for name, entry in section.items() if differs(Declared(name, **entry))}
    words = {_last(name) for name in (*names, *(section[name].get("becomes", "") for name in names))}
    return {name: entry for name, entry in section.items() if _last(name) in words}
