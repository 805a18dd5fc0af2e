"""Findings for a person: in full with the source line, or one a line."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from pipelint.findings.location import Diagnostic
from pipelint.model import Finding
from pipelint.report.terminal import BLUE, BOLD, RED, YELLOW, paint, visible, width

_LINE = 140  # characters of a source line; a longer one is cut around the finding
_MESSAGE = 2000
_CUT = "..."
_COLOURS = {"error": RED, "warning": YELLOW}


def full(diagnostics: Iterable[Diagnostic], colour: bool) -> Iterator[str]:
    for diagnostic in diagnostics:
        finding = diagnostic.finding
        number = str(diagnostic.region.start.line)
        margin = " " * len(number)
        bar, arrow, equals = (margin + paint(mark, colour, BOLD, BLUE) for mark in (" |", "-->", " ="))
        before, marked, after = (visible(f"|{part}")[1:] for part in _window(*diagnostic.line))
        carets = paint("^" * max(width(marked), 1), colour, BOLD, _COLOURS[finding.severity])
        lines = [
            f"{_label(diagnostic, colour)}: {paint(_prose(finding.message), colour, BOLD)}",
            f"{arrow} {_where(diagnostic)}",
            bar,
            f"{paint(number + ' |', colour, BOLD, BLUE)} {visible(before + marked + after)}".rstrip(),
            f"{bar} {' ' * width(before)}{carets}",
        ]
        for first, *code in (remark.split("\n") for remark in remarks(finding)):
            lines += [f"{equals} {_prose(first)}", *(f"{bar}   {_prose(line)}".rstrip() for line in code)]
        yield "\n".join(lines) + "\n\n"


def concise(diagnostics: Iterable[Diagnostic], colour: bool) -> Iterator[str]:
    for diagnostic in diagnostics:
        yield f"{_where(diagnostic)}: {_label(diagnostic, colour)}: {_prose(diagnostic.finding.message)}\n"


def statistics(diagnostics: Iterable[Diagnostic], colour: bool) -> Iterator[str]:
    rows = tally(diagnostics)
    for rule, severity, count, fixable, unsafe in rows:
        label = paint(f"{severity:7}", colour, BOLD, _COLOURS[severity])
        fixes = f"  ({fixable} with a fix{f', {unsafe} of them unsafe' * bool(unsafe)})" if fixable else ""
        yield f"{count:{len(str(rows[0][2]))}}  {label}  {rule}{fixes}\n"


def tally(diagnostics: Iterable[Diagnostic]) -> list[tuple[str, str, int, int, int]]:
    """Rule, severity, findings, those with a fix and those with an unsafe one, the most frequent first."""
    counts: Counter[tuple[str, str]] = Counter()
    fixable: Counter[tuple[str, str]] = Counter()
    unsafe: Counter[tuple[str, str]] = Counter()
    for diagnostic in diagnostics:
        key = diagnostic.finding.rule, diagnostic.finding.severity
        counts[key] += 1
        fixable[key] += diagnostic.finding.fix is not None
        unsafe[key] += diagnostic.finding.fix is not None and not diagnostic.finding.fix.safe
    order = sorted(counts, key=lambda key: (-counts[key], key))
    return [(*key, counts[key], fixable[key], unsafe[key]) for key in order]


def remarks(finding: Finding) -> list[str]:
    return [f"note: {note}" for note in finding.notes] + [f"help: {finding.help}"] * bool(finding.help)


def _label(diagnostic: Diagnostic, colour: bool) -> str:
    finding = diagnostic.finding
    return paint(f"{finding.severity}[{finding.rule}]", colour, BOLD, _COLOURS[finding.severity])


def _where(diagnostic: Diagnostic) -> str:
    line, column = diagnostic.region.start
    return visible(f"{diagnostic.path}:{line}:{column}")


def _prose(text: str) -> str:
    return visible(text if len(text) <= _MESSAGE else text[: _MESSAGE // 2] + _CUT + text[-_MESSAGE // 2 :])


def _window(before: str, marked: str, after: str) -> tuple[str, str, str]:
    if len(before) + len(marked) + len(after) <= _LINE:
        return before, marked, after
    if len(marked) > _LINE // 2:
        marked, after = marked[: _LINE // 2] + _CUT, ""
    room = _LINE - len(marked)
    left = max(room // 2, room - len(after))
    right = room - min(left, len(before))
    return (
        _CUT + before[len(_CUT) - left :] if len(before) > left else before,
        marked,
        after[: right - len(_CUT)] + _CUT if len(after) > right else after,
    )
