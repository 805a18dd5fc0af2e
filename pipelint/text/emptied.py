"""Statements that add to a variable, and add nothing once a fix has moved their words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pipelint.model import Edit, Span, apply_edits

_ADDS_NOTHING = re.compile(
    r"""(?P<indent>[ \t]*)(?:[\w.-]+[ \t]*\+=(?:[ \t]*(?:\(\s*\)|(?P<string>f?""|f?'')))?"""
    r"|(?i:list)\(APPEND \w+\s*\))[ \t]*(?P<comment>#[^\r\n]*)?(?:\r?\n)?"
)
_OPENS_BLOCK = re.compile(r"(?:\b(?:then|do|else)|[{(])(?:\s*#[^\n]*\n)*\s*\Z")
_EMPTY_DEFINITION = re.compile(r"\W*(?:RE)?DEFINE:\s*")
_CONTINUES = re.compile(r"(?<![ \t])[ \t]*\\[ \t]*\r?\n\Z")


def dropped(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """The edits, in order, so that they leave no `F +=`, `a+=()` or `list(APPEND F)`. A comment stays."""
    tidy: list[Edit] = []
    for (start, end), group in _by_lines(text, edits):
        left = apply_edits(text[start:end], [Edit(Span(a - start, b - start), new) for (a, b), new in group])
        if _EMPTY_DEFINITION.fullmatch(left) and (
            above := _CONTINUES.search(text, max(start - 200, 0), start)
        ):
            # lit refuses a continuation that is empty, so the line goes with the backslash before it.
            tidy.append(Edit(Span(above.start(), start + len(text[start:end].rstrip("\r\n"))), ""))
            continue
        match = _ADDS_NOTHING.fullmatch(left)
        if not match or not _can_go(text, start, match):
            tidy += group
        elif match["comment"]:
            tidy.append(Edit(Span(start + match.end("indent"), end - len(left) + match.start("comment")), ""))
        else:
            tidy.append(Edit(Span(start, end), ""))
    return tidy


def _can_go(text: str, start: int, statement: re.Match[str]) -> bool:
    """Not from the middle of a continued line, nor as the only statement of a block."""
    above = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start].rstrip()
    if not re.search(r"\s\+=", statement[0]) and _OPENS_BLOCK.search(text, max(start - 2000, 0), start):
        return False
    follows_another = re.match(rf"{statement['indent']}\w", above) is not None
    return not above.endswith("\\") and (follows_another or not (statement["string"] and statement["indent"]))


def _by_lines(text: str, edits: Sequence[Edit]) -> Iterator[tuple[Span, list[Edit]]]:
    start, end, group = 0, 0, list[Edit]()
    for edit in edits:
        if not group or edit.span.start >= end:
            if group:
                yield Span(start, end), group
            start, group = text.rfind("\n", 0, edit.span.start) + 1, []
        if edit.span.end >= end:
            end = text.find("\n", edit.span.end) + 1 or len(text)
        group.append(edit)
    if group:
        yield Span(start, end), group
