"""What a lit test says: its `RUN:` and `DEFINE:` lines, when it runs, and the module that it holds.

Tests reach tens of megabytes, nearly all of it IR, so the text is searched and never split into lines.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipelint.model import Input, Span

_PROSE = {".md", ".markdown", ".mdx", ".rst", ".adoc", ".html", ".tex", ".diff", ".patch", ".log", ".json"}
_ONLY_TESTS = {".ll", ".mlir", ".mir", ".test"}
_C_LIKE = {".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".m", ".mm", ".cu", ".cl", ".rs", ".go", ".swift"}
_MARKS = r"""[^\w'"`]*"""
# lit takes a keyword anywhere. Only where a file can be nothing but a test is a word allowed in front.
_IN_TEST = re.compile(rf"{_MARKS}(?:[\w-]+:?\s*)?")
_IN_C = re.compile(r"[\s\ufeff]*(?://|/?\*)[/*!\s]*")
_IN_PYTHON = re.compile(r"[\s\ufeff]*#[#\s]*")
_IN_OTHER = re.compile(rf"{_MARKS}(?:(?:REM|C|dnl)\s+)?")
_PYTHON_STRING = r'""".*?(?:"""|\Z)' + r"|'''.*?(?:'''|\Z)"
_RAW_STRING = r'R"(\w{0,16})\(.*?(?:\)\1"|\Z)'
_HERE_DOCUMENT = r"(?m)^[^#\n]{0,200}?(?<!<)<<-?[ \t]*[\\'\"]?([A-Z_]\w*)[^\n]*\n.*?(?:^\t*\1\r?$|\Z)"
_TRIPLE = re.compile(r'target triple\s*=\s*"([^"\n]*)"')


class Directive(NamedTuple):
    keyword: str
    text: str  # its lines joined, as lit joins those of RUN
    lines: tuple[Span, ...]  # each without the keyword and the backslash


class Facts(NamedTuple):
    failing: bool
    release_tests: tuple[tuple[Span, bool], ...]  # each with whether the test runs where it holds


def _occurrences(text: str, keyword: str, limit: int) -> list[tuple[int, int]]:
    """Where a keyword first starts on each line that has it, and where that line ends."""
    found = []
    start = text.find(keyword, 0, limit)
    while start >= 0:
        end = text.find("\n", start)
        found.append((start, len(text) if end < 0 else end))
        start = text.find(keyword, found[-1][1], limit)
    return found


def _leader(suffix: str) -> re.Pattern[str]:
    if suffix in _ONLY_TESTS:
        return _IN_TEST
    return _IN_C if suffix in _C_LIKE else _IN_PYTHON if suffix == ".py" else _IN_OTHER


def names_passes(text: str, path: str) -> bool:
    """Whether it is MLIR's IR, and may name passes outside its `RUN:` lines."""
    return path.endswith(".mlir") and ("apply_registered_pass" in text or "mlir_reproducer" in text)


def directives(text: str, path: str) -> list[Directive]:
    suffix = path[path.rfind(".") :].lower()
    last = -1 if suffix in _PROSE else text.rfind("RUN:")  # backwards is twice as quick
    if last < 0:
        return []
    runs = _occurrences(text, "RUN:", last + 4)
    leader, limit = _leader(suffix), runs[-1][0]

    def leads(start: int) -> bool:
        return leader.fullmatch(text, text.rfind("\n", 0, start) + 1, start) is not None

    for start, end in _occurrences(text, "END.", limit):
        if not text[start + 4 : end].strip() and leads(start):
            limit = start
            break
    found = [(start, start + 4, end, "RUN") for start, end in runs if start <= limit and leads(start)]
    for start, end in _occurrences(text, "DEFINE:", limit):
        if leads(start - 2 if text.endswith("RE", 0, start) else start):
            found.append((start, start + 7, end, "DEFINE"))
    if suffix == ".py" or suffix in _C_LIKE or (suffix not in _ONLY_TESTS and "<<" in text):
        found = list(_outside_strings(text, sorted(found), suffix))
    return _continued(text, sorted(found))


def _outside_strings(
    text: str, found: list[tuple[int, int, int, str]], suffix: str
) -> Iterator[tuple[int, int, int, str]]:
    """Leave out what lies in a literal of several lines, as in a program that writes tests."""
    literal = _PYTHON_STRING if suffix == ".py" else _RAW_STRING if suffix in _C_LIKE else _HERE_DOCUMENT
    literals = re.finditer(literal, text, re.DOTALL)
    current = next(literals, None)
    for entry in found:
        while current and current.end() <= entry[0]:
            current = next(literals, None)
        if not current or entry[0] < current.start():
            yield entry


def _continued(text: str, found: list[tuple[int, int, int, str]]) -> list[Directive]:
    listed: list[Directive] = []
    parts: list[str] = []
    lines: list[Span] = []
    for _, start, end, keyword in found:
        line = text[start:end].rstrip()
        parts.append(line.removesuffix("\\"))
        lines.append(Span(start, start + len(parts[-1])))
        if not line.endswith("\\"):
            listed.append(Directive(keyword, "".join(parts), tuple(lines)))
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
    return [Span(start + len(keyword), end) for start, end in _occurrences(text, keyword, len(text))]


def module_in(text: str) -> Input:
    start = text.find("target triple")  # several times quicker than the pattern
    match = _TRIPLE.search(text, start) if start >= 0 else None
    while match and text[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2].strip("\ufeff \t"):
        match = _TRIPLE.search(text, match.end())  # that one was in a comment
    metadata = text.find("!")
    scoped = metadata >= 0 and (text.find("!tbaa", metadata) >= 0 or text.find("!alias.scope", metadata) >= 0)
    return Input(match[1] if match else "", scoped or "noalias" in text)
