"""Which source files a CMake project builds into which library or program.

No listfile is run: a variable stands for all that its file, and those above it, ever put into it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from pipelint.languages.cmake.syntax import calls

_DEFINES = re.compile(r"add_\w*(?:library|module|plugin|pass|executable|tool)\w*")
_REFERENCE = re.compile(r"\$\{(\w+)\}|\$<TARGET_OBJECTS:([\w-]+)>")
_DEEPEST = 5  # variables that hold variables


Kind = Literal["module", "shared", "linked"]
"""A module can only be loaded at run time, and a shared library may be. A static one or a program cannot."""


class Source(NamedTuple):
    pattern: str  # an absolute path, in which `*` stands for any text
    depth: int  # how many `if`s stand round it


class Target(NamedTuple):
    name: str
    folder: str
    kind: Kind
    sources: list[Source]  # a depth above 0 makes one optional


def targets(listfiles: Mapping[str, str]) -> list[Target]:
    """`listfiles` has the text of each by its absolute path."""
    found: list[Target] = []
    scopes: dict[str, dict[str, list[Source]]] = {}
    for path in sorted(listfiles, key=lambda path: path.count(os.sep)):
        folder, text, depth = os.path.dirname(path), listfiles[path], 0
        outer = max((each for each in scopes if folder.startswith(each + os.sep)), key=len, default="")
        variables = scopes[folder] = dict(scopes.get(outer, {}))
        variables |= {f"CMAKE_CURRENT_{name}_DIR": [Source(folder, 0)] for name in ("SOURCE", "LIST")}
        for call in calls(text):
            words = [text[slice(*span)].strip('"') for span in call.arguments]
            depth += {"if": 1, "endif": -1}.get(call.name, 0)
            if call.name in ("list", "file") and words[:1] in (["APPEND"], ["GLOB"], ["GLOB_RECURSE"]):
                words = words[1:]
            elif call.name == "aux_source_directory":
                words = [words[-1], f"{words[0]}/*"]
            elif call.name == "project":
                words = ["PROJECT_NAME", *words[:1]]
                variables |= {"PROJECT_NAME": [], "PROJECT_SOURCE_DIR": [Source(folder, 0)]}
            elif not (call.name in ("set", "target_sources") or _DEFINES.fullmatch(call.name)):
                continue
            if not words:
                continue
            name = next(_expanded(Source(words[0], 0), variables)).pattern
            values = [each for word in words[1:] for each in _expanded(Source(word, depth), variables)]
            paths = [
                each._replace(pattern=os.path.normpath(os.path.join(folder, each.pattern))) for each in values
            ]
            if call.name == "target_sources":
                if target := _nearest(found, name, folder):
                    target.sources.extend(paths)
            elif _DEFINES.fullmatch(call.name):
                own = [Source(each.pattern, each.depth - depth) for each in paths]
                found.append(Target(name, folder, _kind(call.name, words), own))
                variables[name] = paths if "OBJECT" in words else variables.get(name, [])
            else:
                is_added = call.name == "list" or depth or any(f"${{{name}}}" in word for word in words)
                variables[name] = list(
                    dict.fromkeys([*(variables.get(name, ()) if is_added else ()), *values])
                )
    return found


def _kind(command: str, words: Sequence[str]) -> Kind:
    if "MODULE" in words or re.search("module|plugin", command):
        return "module"
    return "linked" if {"STATIC", "OBJECT"} & {*words} or re.search("executable|tool", command) else "shared"


def _expanded(
    word: Source, variables: Mapping[str, Sequence[Source]], room: int = _DEEPEST
) -> Iterator[Source]:
    reference = _REFERENCE.search(word.pattern)
    if not (reference and room):
        yield word
        return
    before, after = word.pattern[: reference.start()], word.pattern[reference.end() :]
    # A variable that is not known is taken for a folder, where a path goes on after it.
    unknown = [Source("/*" if after.startswith("/") else "?", 0)]
    for value in variables.get(reference[1] or reference[2]) or unknown:
        yield from _expanded(
            Source(before + value.pattern + after, max(word.depth, value.depth)), variables, room - 1
        )


def _nearest(found: Sequence[Target], name: str, folder: str) -> Target | None:
    named = (target for target in found if target.name == name)
    return max(named, key=lambda target: len(os.path.commonpath([target.folder, folder])), default=None)
