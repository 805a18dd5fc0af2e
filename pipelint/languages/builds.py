"""What decides whether a source file is compiled: a build that lists it, or a file that includes it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from pipelint.languages.linking import stem
from pipelint.model import HOLE

LANGUAGE = "cmake"

_MAY_TEST = re.compile(r"(?i)(?:if ?\(|\$<)[^)]{0,200}(?:llvm|clang|pm|manager)")
_INCLUDES = {"cpp": r'#\s*include\s*["<](?:[^">\n]*/)?{}[">]', "rust": r"\bmod {};"}


def is_listed(path: str) -> bool:
    return path.endswith((".c", ".cc", ".cpp", ".cxx"))


def may_test_release(build: str) -> bool:
    return _MAY_TEST.search(build) is not None


def with_holes(name: str) -> str:
    """The name of a file as a build spells it, with a hole for each variable."""
    return re.sub(r"\$\{[^{}]*\}", HOLE, name)


def included_as(path: str, language: str | None) -> str | None:
    return None if language not in _INCLUDES else os.path.basename(path) if language == "cpp" else stem(path)


def includes(name: str, text: str, language: str) -> bool:
    return name in text and re.search(_INCLUDES[language].format(re.escape(name)), text) is not None


def may_be_guarded(name: str, text: str, language: str) -> bool:
    """Most files have their includes before any `#if`, and need not be parsed."""
    last = max(text.rfind(name + mark) for mark in '">')
    return language != "cpp" or re.search(r"#\s*if", text[:last]) is not None


def shared_objects(text: str) -> set[str]:
    """Without `lib`. The name of Make's pattern is `%`."""
    return {name.removeprefix("lib") for name in re.findall(r"([\w%-]+)\.so\b", text)}


def linked_into(source: str, build: str) -> Iterator[str]:
    """The libraries that a script or a Makefile names on one line with a source file, or with its object."""
    named = re.compile(rf"(?<![\w-]){re.escape(stem(source))}\.(?:o|c[cpx+]*)\b")
    for line in filter(named.search, re.sub(r"\\\r?\n", " ", build).splitlines()):
        if len(names := shared_objects(line)) == 1:
            yield names.pop()


def loads(text: str, library: str, passes: Sequence[str]) -> bool:
    """Whether a file has opt's option to load a plugin, and names this library or one of its passes."""
    names = rf"[-=,('\"](?:{'|'.join(map(re.escape, passes))})(?![\w.-])|{re.escape(library)}\.(?:so|dylib)"
    return bool(re.search(r"(?<![\w-])--?load(?:-pass-plugin)?[\s='\"]", text) and re.search(names, text))


def export_lists(listfile: str) -> list[str]:
    """The files with the only symbols that a library exports."""
    return re.findall(r"[\w.-]+\.exports\b", listfile)
