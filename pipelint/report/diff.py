"""Edits as a unified diff that `git apply` and `patch -p1` take.

The edits already say what changed, so only the lines round them are compared: difflib can be quadratic.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelint.model import Edit, Span, apply_edits
from pipelint.pipeline.printer import shared
from pipelint.project.files import is_within
from pipelint.report.terminal import BOLD, CYAN, GREEN, RED, paint, visible

_CONTEXT = 3
_MOST_COMPARED = 200  # lines


class _Block(NamedTuple):
    """Whole lines of the old text, with the edits in them."""

    span: Span
    edits: list[Edit]


def unified(path: str, text: str, edits: Sequence[Edit]) -> str:
    """Exact to the byte: `shown` makes it fit for a terminal. The edits are in order."""
    parts = [f"--- {_name('a', path)}\n+++ {_name('b', path)}\n"]
    line, counted_to, growth = 1, 0, 0
    for blocks in _hunks(text, edits):
        start = blocks[0].span.start
        for _ in range(_CONTEXT):
            start = text.rfind("\n", 0, max(start - 1, 0)) + 1
        body, position = [], start
        for span, inner in blocks:
            old = text[span.start : span.end]
            moved = [Edit(Span(a - span.start, b - span.start), new) for (a, b), new in inner]
            body += _marked(" ", text[position : span.start]) + _changed(old, apply_edits(old, moved))
            position = span.end
        body += _marked(" ", text[position : _past_lines(text, position, _CONTEXT)])
        line, counted_to = line + text.count("\n", counted_to, start), start
        if changed := [number for number, row in enumerate(body) if row[0] != " "]:
            # patch takes more context on one side than on the other for the edge of the file.
            spare = max(changed[0] - _CONTEXT, 0)
            body = body[spare : changed[-1] + 1 + _CONTEXT]
            before, after = (sum(row[0] != mark for row in body) for mark in "+-")
            parts += [f"@@ -{line + spare},{before} +{line + spare + growth},{after} @@\n", *body]
            growth += after - before
    return "".join(parts)


def shown(diff: str, colour: bool) -> str:
    """The diff of one file, for a terminal."""
    colours = {"-": RED, "+": GREEN, "@": CYAN}
    rows = []
    for number, row in enumerate(diff.split("\n")[:-1]):
        code = BOLD if number < 2 else colours.get(row[0], "")
        rows.append(paint(visible(row.removesuffix("\r")), colour and bool(code), code) + "\n")
    return "".join(rows)


def _past_lines(text: str, offset: int, count: int) -> int:
    for _ in range(count):
        offset = text.find("\n", offset) + 1 or len(text)
    return offset


def _hunks(text: str, edits: Sequence[Edit]) -> Iterator[list[_Block]]:
    blocks: list[_Block] = []
    end = 0
    for edit in edits:
        inside = bool(blocks) and (edit.span.start < end or end == len(text))
        start = end if inside else max(text.rfind("\n", end, edit.span.start) + 1, end)
        if blocks and start == end:
            block = blocks.pop()
            block.edits.append(edit)
        else:
            if blocks and text.count("\n", end, start) > 2 * _CONTEXT:
                yield blocks
                blocks = []
            block = _Block(Span(start, start), [edit])
        if edit.span.end >= end:
            end = _past_lines(text, edit.span.end, 1)
        blocks.append(block._replace(span=Span(block.span.start, end)))
    if blocks:
        yield blocks


def _changed(old: str, new: str) -> list[str]:
    """An edit that adds or deletes whole lines touches a line beside them, which stays as it is."""
    gone, come = _marked("", old), _marked("", new)
    head, tail = shared(gone, come)
    kept = [" " + row for row in gone]
    between = _compared(gone[head : len(gone) - tail], come[head : len(come) - tail])
    return [*kept[:head], *between, *kept[len(gone) - tail :]]


def _compared(gone: list[str], come: list[str]) -> Iterator[str]:
    """Such a line may also lie between two edits."""
    steps: Sequence[tuple[str, int, int, int, int]] = [("replace", 0, len(gone), 0, len(come))]
    if len(gone) + len(come) <= _MOST_COMPARED and not set(gone).isdisjoint(come):
        from difflib import SequenceMatcher

        steps = SequenceMatcher(None, gone, come, autojunk=False).get_opcodes()
    for action, start, end, new_start, new_end in steps:
        yield from ((" " if action == "equal" else "-") + row for row in gone[start:end])
        yield from ("+" + row for row in come[new_start:new_end] if action != "equal")


def _marked(mark: str, text: str) -> list[str]:
    *lines, unfinished = text.split("\n")
    last = [f"{mark}{unfinished}\n\\ No newline at end of file\n"] if unfinished else []
    return [f"{mark}{line}\n" for line in lines] + last


def _name(side: str, path: str) -> str:
    """From the current folder where the file is under it, and quoted as git quotes."""
    absolute = os.path.realpath(path)  # a patch cannot be applied through a link
    here = is_within(absolute, os.getcwd())
    name = f"{side}/{(os.path.relpath(absolute) if here else absolute).replace(os.sep, '/').lstrip('/')}"
    if visible(name) == name and not re.search(r'["\\]', name):
        return name + "\t" * (" " in name)
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\[' else f"\\{b:03o}" for b in os.fsencode(name))
    return f'"{"".join(plain)}"'
