"""The legacy pass API of every release, and of its bindings. The facts are in `data/api.json`.

- `functions`: `headers` and `signatures` are read from the headers; a function that no library exports counts
  as absent. `flags` come from compiling a call and asking the pass for its name, and `choices` from the same
  with each boolean default turned round.
- `initializers`: the functions that `InitializePasses.h` has lost, each with the releases that declare it.
- `inkwell`, `go`: the C function behind each method, read from their source.
- `llvmlite`: the flag of each legacy method, from `-debug-pass=Arguments`. `llvmlite_methods`: the new
  manager's method for each pass, matched by the classes that it times, and the releases that have it.

`data/api-history.json` is model-labelled. It has the pipeline parameter for a literal argument (`arguments`,
where `N` is any number and `any` any text), the `parameters` that a factory always sets, the `flags` of
passes that do not name themselves, the `idle` functions that add nothing, and each call's `risks`. It
also has the `classes` that take what a factory took, and the headers that have `moved`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from pipelint.dialect import storage
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.library import NEWEST, RELEASES
from pipelint.llvm.catalog.release import split_name
from pipelint.model import Release

BINDINGS = ("llvmlite", "inkwell", "go")
USUAL_SOURCE = Release(14)
"""What code is taken to be written for where nothing says: LLVM began to delete this API after it."""

Fact = TypeVar("Fact")
Dated = tuple[tuple[Fact, tuple[Release, ...]], ...]  # each value that a fact has had, with its releases


class Parameter(NamedTuple):
    name: str
    default: str = ""  # empty where it must be given


class Function(NamedTuple):
    name: str
    releases: tuple[Release, ...]
    headers: tuple[str, ...]  # that have declared it, the latest last
    flag: str  # the legacy flag of the pass that it adds; empty if none or unknown
    flags: Dated[str] = ()
    signatures: Dated[tuple[Parameter, ...]] = ()  # without the manager that an `LLVMAdd…` fills
    choices: tuple[tuple[str, str], ...] = ()  # a setting such as `UseMemorySSA=true`, and the flag it gives
    back_in: tuple[Release, ...] = ()  # the releases that have it again, in the last of `headers` alone

    def flag_in(self, release: Release) -> str:
        return next(iter(nearest(self.flags, release)), "")


def nearest(facts: Dated[Fact], release: Release) -> list[Fact]:
    """Those that hold in the release, or else in the closest one that has any."""
    distances = [min(abs(_place(each) - _place(release)) for each in releases) for _, releases in facts]
    return [fact for (fact, _), far in zip(facts, distances, strict=True) if far == min(distances)]


def _place(release: Release) -> int:
    return RELEASES.index(min(max(release, RELEASES[0]), NEWEST))


def has(releases: Sequence[Release], release: Release) -> bool:
    return RELEASES[_place(release)] in releases


@cache
def releases_in(ranges: str) -> tuple[Release, ...]:
    """`3.9, 12-15`"""
    ends = [[_place(Release.parse(end)) for end in run.split("-")] for run in ranges.split(", ")]
    return tuple(release for run in ends for release in RELEASES[run[0] : run[-1] + 1])


def _section(name: str) -> Document:
    section: Document = storage.shipped("api")[name]
    return section


@cache
def _function(section: str, name: str) -> Function:
    entry = _section(section)[name]

    def dated(key: str) -> Dated[str]:
        return tuple((value, releases_in(ranges)) for value, ranges in entry.get(key, {}).items())

    def parameters(text: str) -> tuple[Parameter, ...]:
        return tuple(Parameter(*part.split("=", 1)) for part in text.split("; ") if part)

    signatures = tuple((parameters(text), releases) for text, releases in dated("signatures"))
    having = tuple(sorted({release for _, releases in signatures for release in releases}))
    # A few passes are not registered, or take the identity of their base class, so probing cannot name them.
    stated = storage.shipped("api-history")["flags"].get(name)
    found = Function(
        name,
        having,
        tuple(path for path, _ in sorted(dated("headers"), key=lambda item: item[1][-1])),
        "",
        ((stated, having),) if stated else dated("flags"),
        signatures,
        tuple((text.split()[0], text.split()[1]) for text, _ in dated("choices")),
    )
    *earlier, last = sorted((releases for _, releases in dated("headers")), key=max) or [()]
    is_back = earlier and _place(last[0]) > _place(earlier[-1][-1]) + 1
    return found._replace(flag=found.flag_in(USUAL_SOURCE), back_in=last if is_back else ())


def function(name: str) -> Function | None:
    """A C function, a factory or an initializer without its `llvm::`, or `PassManagerBuilder`."""
    if ranges := _section("initializers").get(name):
        return Function(name, releases_in(ranges), (), "")
    return _function("functions", name) if name in _section("functions") else None


def names(binding: str = "") -> Sequence[str]:
    """Those that `function` knows, or those that `bound` knows for a binding."""
    return list(_section(binding or "functions"))


def header(path: str) -> tuple[Release, ...] | None:
    """The releases that ship a header of the legacy API. None for any other header."""
    ranges = _section("headers").get(path)
    return releases_in(ranges) if ranges else None


def bound(binding: str, method: str) -> Function | None:
    """For inkwell and go, the C function that the method calls. llvmlite's methods stand for themselves."""
    if method not in _section(binding):
        return None
    return _function(binding, method) if binding == "llvmlite" else function(_section(binding)[method])


def llvmlite_method(passes: str, on_function_manager: bool, release: Release) -> str | None:
    """The method of llvmlite's new manager that adds the pass of this name."""
    name, parameters = split_name(passes)
    # Only the text of a pipeline has the default that a migration pins. A class has the old one.
    pinned = parameters == history().pinned_defaults.get(name, {}).get("parameter")
    methods: Mapping[str, str] = _section("llvmlite_methods").get(name if pinned else passes, {})
    if not methods or not has(releases_in(methods["releases"]), release):
        return None
    return methods.get("function" if on_function_manager else "module")


class _Held(Mapping[int, Release]):
    """Reads the file on first use, so that importing this module costs nothing."""

    def __getitem__(self, minor: int) -> Release:
        return Release(_section("llvmlite_releases")[str(minor)])

    def __iter__(self) -> Iterator[int]:
        return map(int, _section("llvmlite_releases"))

    def __len__(self) -> int:
        return len(_section("llvmlite_releases"))


LLVMLITE: Mapping[int, Release] = _Held()
"""The release that each minor version of llvmlite holds."""
