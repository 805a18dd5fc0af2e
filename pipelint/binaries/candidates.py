"""Names worth trying on a binary. Nothing here reaches a catalog until the binary has taken it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pipelint.binaries.binary import Opt, linked_libraries
from pipelint.binaries.image import data_of
from pipelint.dialect.storage import Document
from pipelint.llvm.catalog.history import history
from pipelint.llvm.catalog.release import split_name

_STRING = re.compile(rb"(?<![ -~])[ -~]{2,200}(?=\0)")
_NAME = re.compile(r"[a-z][a-z0-9_-]{2,60}(?:<[a-z0-9-]+>)?")
_PLUGIN_NAME = re.compile(r"[A-Za-z][\w-]{1,60}(?:<[\w-]+>)?")
_LISTED = re.compile(r"((?:print|verify|require|invalidate)<[\w-]+>|[^<]+)(?:<(.*)>)?")
_UTILITY = re.compile(r"(?:require|invalidate)<(.+)>")
_REACH = 40  # strings of one object file lie together, unless the linker has shuffled them


class Candidates(NamedTuple):
    passes: set[str]
    analyses: set[str]
    parameters: dict[str, set[str]]
    options: set[str]
    strings: set[str]  # every string of the binary that could be a name


def gather(opt: Opt, flags: Iterable[str], others: Iterable[Document], libraries: bool = True) -> Candidates:
    """From the binary's own lists and strings, and from the catalogs of other releases."""
    found = Candidates(set(flags), set(flags), {}, set(), set())
    for other in others:
        found.passes.update(other["passes"])
        found.analyses.update(other["analyses"], other["alias_analyses"])
        found.options.update(other["options"])
        for name, entry in other["passes"].items():
            for key, kind in entry.get("parameters", {}).items():
                values = [f"{key}={value}" for value in kind] if isinstance(kind, list) else []
                found.parameters.setdefault(name, set()).update([key, *values])
    for file in [opt.program, *(_libraries(opt.program) if libraries else ())]:
        _add_strings(Path(file), found, whole=False)
    return _with_named(opt, found)


def named(opt: Opt) -> Candidates:
    """Only what the binary lists, and the strings of its plugins."""
    return _with_named(opt, Candidates(set(), set(), {}, set(), set()))


def _with_named(opt: Opt, found: Candidates) -> Candidates:
    _add_listed(opt, found)
    for file in opt.plugins:
        _add_strings(Path(file), found, whole=True)
    found.analyses.update(match[1] for name in found.strings if (match := _UTILITY.fullmatch(name)))
    found.analyses.update(name for name in found.strings if name.endswith("-aa"))
    found.passes.update(name for name in found.strings if re.match(r"print<|verify<|.*-callbacks$", name))
    for name in list(found.passes):
        base, parameter = split_name(name)
        if parameter is not None:
            found.passes.remove(name)
            found.parameters.setdefault(base, set()).add(parameter)
    found.passes.add("invalidate<all>")
    for names in (found.passes, found.analyses):
        names.difference_update([name for name in names if history().is_optional(name)])
    return found


def _add_listed(opt: Opt, found: Candidates) -> None:
    heading = ""
    for line in opt.run("-print-passes").out.decode(errors="replace").splitlines():
        if not line.startswith(" "):
            heading = line
        elif "analyses" in heading:
            found.analyses.add(line.strip())
        elif match := _LISTED.fullmatch(line.strip()):
            name, hints = (match[1], match[2]) if "params" in heading else (match[0], None)
            found.passes.add(name)
            if hints:
                keys = (hint.partition("=")[0] for hint in hints.split(";") if hint)
                found.parameters.setdefault(name, set()).update(keys)


def _libraries(path: str) -> list[str]:
    return [library for library in linked_libraries(path) if "libLLVM" in library]


def _add_strings(file: Path, found: Candidates, whole: bool) -> None:
    strings = [match.decode() for match in _STRING.findall(data_of(file))]
    names = {
        index: text
        for index, text in enumerate(strings)
        if (_PLUGIN_NAME if whole else _NAME).fullmatch(text)
    }
    found.strings.update(names.values())
    anchors = [index for index, text in names.items() if text.startswith("no-op-") or "<" in text]
    near = names if whole else {i for anchor in anchors for i in range(anchor - _REACH, anchor + _REACH)}
    found.passes.update(names[index] for index in near if index in names)
