"""What a lit test says: its `RUN:` and `DEFINE:` lines, when it runs, and the module that it holds.

Tests reach tens of megabytes, nearly all of it IR, so the text is searched and never split into lines.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipelint.model import Input, Span

_PROSE = {".md", ".markdown", ".mdx", ".rst", ".adoc", ".html", ".tex", ".diff", ".patch", ".log", ".json"}
_TEST_ENDINGS = (".ll", ".mlir", ".mir", ".test")  # of the files that can be nothing else
_C_LIKE = {".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".m", ".mm", ".cu", ".cl", ".rs", ".go", ".swift"}
_MARKS = r"""[^\w'"`]*"""
# lit takes a keyword anywhere. Only where a file can be nothing but a test is a word allowed in front.
_IN_TEST = re.compile(rf"{_MARKS}(?:[\w-]+:?\s*)?")
_IN_C = re.compile(r"[\s\ufeff]*(?://|/?\*)[/*!\s]*")
_IN_PYTHON = re.compile(r"[\s\ufeff]*#[#\s]*")
_IN_OTHER = re.compile(rf"{_MARKS}(?:(?:REM|C|dnl)\s+)?")
_PYTHON_STRING = r'""".*?(?:"""|\Z)' + r"|'''.*?(?:'''|\Z)"
_DOCSTRING = rf"(?:#[^\n]*\n|[\s\ufeff])*r?(?:{_PYTHON_STRING})"
_LONGEST_COMMENT = 4000  # that is searched for a keyword with no mark of its own
_RAW_STRING = r'R"(\w{0,16})\(.*?(?:\)\1"|\Z)'
_HERE_DOCUMENT = r"(?m)^[^#\n]{0,200}?(?<!<)<<-?[ \t]*[\\'\"]?([A-Z_]\w*)[^\n]*\n.*?(?:^\t*\1\r?$|\Z)"
_RUN, _DEFINE, _END = (re.compile(f"{keyword}(.*)") for keyword in ("(RUN):", "(DEFINE):", r"(END)\."))
_TRIPLE = re.compile(r'target triple\s*=\s*"([^"\n]*)"')
TO_FILECHECK = re.compile(r"(?:[^|\n\\]|\\\s*\n)*\|\s*(?:\\\s*\n.*?RUN:\s*)?%?FileCheck\b")
"""Matches after a command whose output goes to FileCheck."""


class Directive(NamedTuple):
    keyword: str
    text: str  # its lines joined, as lit joins those of RUN
    lines: tuple[Span, ...]  # each without the keyword and the backslash


class Facts(NamedTuple):
    failing: bool
    release_tests: tuple[tuple[Span, bool], ...]  # each with whether the test runs where it holds


def _leads(text: str, suffix: str, start: int) -> bool:
    """Whether what stands before a keyword on its line lets it count."""
    line = text.rfind("\n", 0, start) + 1
    if suffix in _TEST_ENDINGS:
        return text[line:start] in ("; ", "// ") or _IN_TEST.fullmatch(text, line, start) is not None
    leader = _IN_C if suffix in _C_LIKE else _IN_PYTHON if suffix == ".py" else _IN_OTHER
    if leader.fullmatch(text, line, start):
        return True
    if text[line:start].strip():
        return False
    if suffix == ".py":
        return start < _docstring_end(text)
    before = max(start - _LONGEST_COMMENT, 0)
    return suffix in _C_LIKE and text.rfind("/*", before, start) > text.rfind("*/", before, start)


def _docstring_end(python: str) -> int:
    match = re.compile(_DOCSTRING, re.DOTALL).match(python, 0, _LONGEST_COMMENT)
    return match.end() if match else 0


def names_passes(text: str, path: str) -> bool:
    """Whether it is MLIR's IR, and may name passes outside its `RUN:` lines."""
    return path.endswith(".mlir") and ("apply_registered_pass" in text or "mlir_reproducer" in text)


def directives(text: str, path: str) -> list[Directive]:
    suffix = path[path.rfind(".") :].lower()
    last = -1 if suffix in _PROSE else text.rfind("RUN:")  # backwards is twice as quick
    if last < 0:
        return []
    head = text[: text.find("\n", last) + 1 or None]
    if "END." in head:
        ends = (
            m.start() for m in _END.finditer(head) if not m[2].strip() and _leads(head, suffix, m.start())
        )
        head = head[: next(ends, None)]
    found = [match for match in _RUN.finditer(head) if _leads(head, suffix, match.start())]
    if "DEFINE:" in head:
        found += (
            match
            for match in _DEFINE.finditer(head)
            if _leads(head, suffix, match.start() - 2 * head.endswith("RE", 0, match.start()))
        )
        found.sort(key=re.Match.start)
    if suffix not in _TEST_ENDINGS and (suffix == ".py" or suffix in _C_LIKE or "<<" in text):
        found = list(_outside_strings(text, found, suffix))
    return _continued(found)


def _outside_strings(text: str, found: list[re.Match[str]], suffix: str) -> Iterator[re.Match[str]]:
    """Leave out what lies in a literal of several lines, as in a program that writes tests."""
    literal = _PYTHON_STRING if suffix == ".py" else _RAW_STRING if suffix in _C_LIKE else _HERE_DOCUMENT
    literals = re.finditer(literal, text, re.DOTALL)
    current = next(literals, None)
    for entry in found:
        while current and current.end() <= entry.start():
            current = next(literals, None)
        is_bare = suffix == ".py" and not text[text.rfind("\n", 0, entry.start()) + 1 : entry.start()].strip()
        if not current or entry.start() < current.start() or is_bare:
            yield entry


def _continued(found: list[re.Match[str]]) -> list[Directive]:
    listed: list[Directive] = []
    parts: list[str] = []
    lines: list[Span] = []
    for match in found:
        start, line = match.start(2), match[2].rstrip()
        part = line.removesuffix("\\")
        parts.append(part)
        lines.append(Span(start, start + len(part)))
        if part == line:
            listed.append(Directive(match[1], "".join(parts), tuple(lines)))
            parts, lines = [], []
    return listed


def facts(text: str) -> Facts:
    failing = _conditions(text, "XFAIL:")
    required = _conditions(text, "REQUIRES:") if "Q" in text else []  # a letter is found faster than a word
    limits = [(span, False) for span in failing + _conditions(text, "UNSUPPORTED:")]
    limits += [(span, True) for span in required]
    if not limits:
        return Facts(False, ())
    from pipelint.flow import releases

    always = any(part.strip() == "*" for span in failing for part in text[slice(*span)].split(","))
    return Facts(always, tuple(limit for limit in limits if releases.chooses_release(text[slice(*limit[0])])))


def _conditions(text: str, keyword: str) -> list[Span]:
    return [Span(*match.span(1)) for match in re.finditer(f"{keyword}(.*)", text)] if keyword in text else []


def module_in(text: str) -> Input:
    start = text.find("target triple")  # several times quicker than the pattern
    match = _TRIPLE.search(text, start) if start >= 0 else None
    while match and text[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2].strip("\ufeff \t"):
        match = _TRIPLE.search(text, match.end())  # that one was in a comment
    metadata = text.find("!")
    scoped = metadata >= 0 and (text.find("!tbaa", metadata) >= 0 or text.find("!alias.scope", metadata) >= 0)
    return Input(match[1] if match else "", scoped or "noalias" in text, "; RUN:" in text)
