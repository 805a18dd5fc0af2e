"""What decides whether a source file is compiled: a build that lists it, or a file that includes it."""

from __future__ import annotations

import os
import re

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
