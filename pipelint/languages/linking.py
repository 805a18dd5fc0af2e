"""The words by which files name each other. They say which files to evaluate, and never what these do."""

from __future__ import annotations

import os
import re

from pipelint.languages import COMPILED, PROGRAMS, language_of

LISTFILE = "CMakeLists.txt"

MAKEFILE = "Makefile"
_MODULE = "module "
_WORD = re.compile(r"[\w.+-]+")
# A bare word is a program on the path, and no file of the project.
_STARTED = re.compile(r"(?<![\w.+-])(?:(?<=/)[\w.+-]+|\w+[-_.][\w.+-]+|(?P<make>g?make|MAKE)(?![\w.+/-]))")
_SETS_MAKE_VARIABLE = re.compile(
    r"(?:make(?:(?<!\wmake)|(?<=\bgmake))|MAKE(?<=[({]MAKE)[)}])[ \t][^\n;&|]*\b[A-Za-z_]\w*="
)
_SOURCES = re.compile(r"(?<![\w./-])(?:source|\.)[ \t]")
_NEEDS_OTHERS = re.compile(
    r"(?:^|[;&(\s])(?:\w+\+?=|source\s|\.\s|function\s)|\(\)|\$\{?(?:[@*]|[1-9](?!\"))|\.(?:sh|py)\b"
)
_IMPORTS = re.compile(
    r"^[ \t\ufeff]*(?:(?:from|import|use|(?:pub )?mod|#[ \t]*include)\b.*|\"[\w./-]+\"\r?)$", re.MULTILINE
)
_LOADS = re.compile(r"""(?i)\b(?:include|find_package)\s*\(\s*"?(?:[^\s")]*/)?([^\s")]+)""")


def stem(path: str) -> str:
    """The word by which other files name one."""
    folder, name = os.path.split(path)
    return (
        os.path.basename(folder)
        if name in ("__init__.py", "mod.rs") or name.endswith(".go")
        else name.partition(".")[0]
    )


def known_as(path: str) -> list[str]:
    """The keys under which `links` has a file. No file leads to a document or to a job of CI."""
    folder, name = os.path.split(path.removesuffix(".in"))
    if name == LISTFILE:
        return [os.path.dirname(folder), os.path.dirname(os.path.dirname(folder))]
    language = language_of(path)
    if language in ("markdown", "yaml", "dockerfile"):
        return []
    if language in PROGRAMS:
        return [_MODULE + stem(path), *([] if language in COMPILED else [name])]
    return [MAKEFILE if name.lower().endswith("makefile") else name]


def links(path: str, text: str, language: str | None) -> set[str]:
    """The keys of the files that one may include, import or start."""
    imported = re.findall(r"\w+", " ".join(_IMPORTS.findall(text))) if language in PROGRAMS else []
    found = {_MODULE + word for word in (*imported, *([stem(path)] if language == "go" else []))}
    if language in COMPILED:
        return found
    words = set(_WORD.findall(text))
    if "=" in text and _SETS_MAKE_VARIABLE.search(text):
        words.add(MAKEFILE)
    elif "include" not in words:
        words.discard(MAKEFILE)
    if language == "cmake":
        loaded = _LOADS.findall(text)
        modules = words if any("$" in name for name in loaded) else loaded
        found |= {f"{prefix}{module}.cmake" for module in modules for prefix in ("", "Find")}
    return found | words | ({os.path.dirname(path)} if path.endswith(LISTFILE) else set())


def started(text: str) -> set[str]:
    """The keys of the files that some words of a command may start."""
    return {MAKEFILE if match["make"] else match[0] for match in _STARTED.finditer(text)}


def may_include(text: str, language: str | None) -> bool:
    """Whether code may run a file of this language as a part of itself, and not only start it."""
    return language not in PROGRAMS and (language != "shell" or _SOURCES.search(text) is not None)


def stands_alone(text: str, language: str | None) -> bool:
    """Whether no other file can take a value from it, or give it one."""
    if language in PROGRAMS:
        return not re.search("[\"'`]", text)
    return language == "shell" and not _NEEDS_OTHERS.search(text)


def is_in_any_folder(name: str) -> bool:
    return name.endswith((f"/{LISTFILE}", "akefile"))
