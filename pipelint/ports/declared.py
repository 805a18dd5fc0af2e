"""Where C++ uses today's pass API in a way that a release refuses, and what to write there."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelint.languages.compiled.spellings import CppFile, Spelling
from pipelint.llvm.catalog import declared, timeline
from pipelint.llvm.catalog.declared import ANY, FIRST, Declared
from pipelint.model import Edit, Release, Span

_SIGNS = ("Pass", "OptimizationLevel", "InlineParams")
_INCLUDED = re.compile(r'include[ \t]*["<]((?:llvm|mlir)/[^">\n]+)')
_BLANKS = bytes(byte if re.match(rb"\w", bytes([byte])) else ord(" ") for byte in range(256))
_USED_AS_NAME = re.compile(r"\s*[({>]|\s+\w")


class Mismatch(NamedTuple):
    file: CppFile
    spelling: Spelling
    entry: Declared
    arguments: int | None  # how many it is given, where that is sure
    releases: list[Release]  # that refuse it

    @property
    def project(self) -> str:
        return self.entry.name[:4].upper()


def mismatches(text: str, releases: Sequence[Release]) -> Iterator[Mismatch]:
    """Whether the name is the project's own, or kept away by a release test, is for the caller to say."""
    words = set(_INCLUDED.findall(text))
    if ("llvm" in text or "mlir" in text) and any(sign in text for sign in _SIGNS):
        words.update(text.encode("ascii", "replace").translate(_BLANKS).decode().split())
    known = [release for release in releases if release >= FIRST]
    if not (words and known):
        return
    file, spelt = CppFile(text), sorted(words & declared.by_word().keys())
    every = [declared.entry(name) for word in spelt for name in declared.by_word()[word]]
    # Where an `#if` chooses between a name and its successor, it is a test of the release, whatever it asks.
    paired = {
        name for old in every for new in every if old.becomes == new.name for name in (old.name, new.name)
    }
    for word in spelt:
        entries = [declared.entry(name) for name in declared.by_word()[word]]
        if "/" in word and all(map(entries[0].overloads, known)):
            continue
        for found in filter(None, (_mismatch(file, each, entries, known) for each in file.spellings(word))):
            tests = file.tests(found.spelling)
            if not (tests and found.entry.name in paired) and not any(
                "__has_include" in each for each in tests
            ):
                yield found


def _mismatch(
    file: CppFile, spelling: Spelling, entries: Sequence[Declared], releases: Sequence[Release]
) -> Mismatch | None:
    meant = [entry for entry in entries if _surely_means(file, spelling, entry)]
    if not meant:
        return None
    # A `using` in another file may bring in any of these.
    written, opened = {*spelling.qualifier}, {*spelling.qualifier, *file.opened}
    visible = [e for e in entries if e in meant or _ends_as(e, spelling) or written <= {*_scope(e)} <= opened]
    entry = max(meant, key=lambda each: (bool(each.overloads(releases[-1])), each.releases))
    count = file.count(spelling, entry.kind == "callback") if entry.kind != "header" else None
    # A class can be copied. A count that no release takes is of some overload that the catalog lacks.
    is_counted = (entry.kind, count) != ("class", 1) and any(
        text != ANY and count in declared.counts(text) for text in entry.signatures
    )
    refusing = [
        release
        for release in releases
        if not any(
            each.takes(count or 0, release) if is_counted else each.overloads(release) for each in visible
        )
    ]
    is_real = refusing and (entry.kind == "header" or file.is_code(spelling))
    return Mismatch(file, spelling, entry, count, refusing) if is_real else None


def _scope(entry: Declared) -> tuple[str, ...]:
    return tuple(entry.name.split("::")[:-1])


def _ends_as(entry: Declared, spelling: Spelling) -> bool:
    return not spelling.qualifier or _scope(entry)[-len(spelling.qualifier) :] == spelling.qualifier


def _surely_means(file: CppFile, spelling: Spelling, entry: Declared) -> bool:
    if entry.kind in ("method", "callback"):
        return spelling.is_member and _scope(entry)[-1] in file.text
    if not (
        entry.kind == "header" or spelling.qualifier or _USED_AS_NAME.match(file.text, spelling.span.end)
    ):
        return False  # `GVN` may as well be a constant of an enumeration
    unwritten = _scope(entry)[: len(_scope(entry)) - len(spelling.qualifier)]
    return not spelling.is_member and _ends_as(entry, spelling) and {*unwritten} <= file.opened


def described(found: Mismatch, release: Release) -> tuple[str, tuple[str, ...], str]:
    """The message, the notes and the hint."""
    entry, title = found.entry, f"{found.project} {release}"
    if overloads := entry.overloads(release):
        forms = " or ".join(f"`({_shown(text)})`" for text in overloads)
        what = "a callback with {} parameter{}" if entry.kind == "callback" else "{} argument{}"
        given = what.format(found.arguments, "" if found.arguments == 1 else "s")
        return f"`{entry.name}` does not take {given} in {title}", (), f"write it for {forms}"
    absence = timeline.absence(entry.releases, release).replace("LLVM", found.project)
    message = f"{'the header ' if entry.kind == 'header' else ''}`{entry.name}` was {absence}"
    if not (steps := entry.successors(release)):
        is_early = release < entry.releases[0]
        otherwise = (
            "check the code for a later release"
            if is_early
            else "pipelint knows no successor: remove it, or see LLVM's release notes"
        )
        return message, (), entry.note if entry.note and not is_early else otherwise
    new, notes = steps[-1], list[str]()
    if new.kind != "header" and replacement(found, release) is None:
        forms = " or ".join(f"`({_shown(text)})`" for text in new.overloads(release) if text != ANY)
        notes = [f"its successor is declared in `{new.header}`" + (f", and takes {forms}" if forms else "")]
    return message, tuple(notes), f"write `{new.name}`"


def _shown(signature: str) -> str:
    return ", ".join(f"[{each[:-1]}]" if each.endswith("=") else each for each in signature.split("; "))


def replacement(found: Mismatch, release: Release) -> tuple[Edit, list[str]] | None:
    """The successor in the place of the name, with the risks. None where more than the name must change."""
    entry, spelling, steps = found.entry, found.spelling, found.entry.successors(release)
    renames, is_called = [entry, *steps[:-1]], entry.kind == "function" or found.arguments is not None
    if not steps or any(
        each.same is None or (is_called and found.arguments not in each.same) for each in renames
    ):
        return None
    if found.arguments is not None and not steps[-1].takes(found.arguments, release):
        return None
    risks = [each.risk for each in renames]
    if entry.kind == "class" and not is_called:
        risks.append("its constructor may take other arguments")
    if any(each.retyped for each in renames) and not _is_argument(found):
        risks.append("it returns another type")
    if _scope(steps[-1]) == _scope(entry):
        return Edit(spelling.span, steps[-1].name.rpartition("::")[2]), risks
    is_absolute = found.file.text.startswith("::", spelling.start)
    return Edit(
        Span(spelling.start, spelling.span.end), ("::" if is_absolute else "") + steps[-1].name
    ), risks


def _is_argument(found: Mismatch) -> bool:
    """Whether the pass goes straight to a manager, which takes any type of pass."""
    return found.spelling.before == "(" and bool(
        re.search(r"\badd(?:Nested)?Pass\b[^;(]*\(\s*\Z", found.file.text[: found.spelling.start][-200:])
    )
