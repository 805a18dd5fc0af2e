"""Replacing and deleting whole statements of source code, in the indentation of their file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from pipelint.model import Edit, Span, Unwritable

INDENT = "\t"
"""Stands at the start of a new line for one step of the file's own indentation."""

_SAMPLE = 100_000
_BLANKS = re.compile(r"[ \t]*")
_REST = re.compile(r"[ \t]*(?P<comment>(?P<mark>//+!?|#|/\*)[^\r\n]*?)?[ \t]*(?:\r?\n|\Z)")


class Page:
    """Offsets are those of the text. `braces` is false for Python."""

    def __init__(self, text: str, braces: bool = True) -> None:
        self.text, self.braces = text, braces
        self.newline = "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"

    @cached_property
    def _unit(self) -> str:
        """The commonest step from a line that opens a block to the next."""
        opener = "{" if self.braces else ":"
        opening = rf"(?m)^([ \t]*)(?:\S.*)?[{opener}]\r?\n(?=\1([ \t]+)[A-Za-z])"
        steps = Counter(match[2] for match in re.finditer(opening, self.text[:_SAMPLE]))
        return steps.most_common(1)[0][0] if steps else "    "

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1 or int(self.text.startswith("\ufeff"))

    def indent(self, offset: int) -> str:
        match = _BLANKS.match(self.text, self.line_start(offset))
        return match[0] if match else ""

    def lines(self, lines: Sequence[str], indent: str) -> str:
        """Each with its indentation and its line end."""
        steps = (len(line) - len(line.lstrip(INDENT)) for line in lines)
        return "".join(
            indent + self._unit * n + line[n:] + self.newline for n, line in zip(steps, lines, strict=True)
        )

    def replace(self, span: Span, lines: Sequence[str], is_bare: bool = False, label: str = "") -> Edit:
        """A statement that `is_bare` is the body of another, with no braces round it.

        A comment at the end of its line stays. With a `label`, which says what it spoke of, it moves above.
        """
        start, indent = self.line_start(span.start), self.indent(span.start)
        rest = _REST.match(self.text, span.end)
        is_first = start + len(indent) == span.start
        if is_bare and len(lines) != 1:
            return self._braced(span, lines, is_first)
        if is_bare or not (is_first and rest) or (lines and not label) or _is_open(rest["comment"]):
            new = self.lines(lines, indent).strip()
            return Edit(span, new or ("" if self.braces else "pass"))
        comment = rest["comment"] or ""
        if comment and label:
            comment = f"{rest['mark']} {label}: {comment[len(rest['mark']) :].lstrip()}"
        new = self.lines([*filter(None, [comment]), *lines], indent)
        return Edit(
            Span(start, rest.end()), new if rest[0].endswith("\n") else new.removesuffix(self.newline)
        )

    def _braced(self, span: Span, lines: Sequence[str], is_first: bool) -> Edit:
        if not self.braces:
            if lines:
                raise Unwritable("a statement of it shares its line with another")
            return Edit(span, "pass")
        start = len(self.text[max(span.start - 200, 0) : span.start].rstrip()) + max(span.start - 200, 0)
        indent = self.indent(span.start).removesuffix(self._unit * is_first)
        body = self.newline + self.lines([INDENT + line for line in lines], indent) + indent if lines else ""
        if re.search("//|#", self.text[self.line_start(start) : start]):
            return Edit(span, f"{{{body}}}")
        return Edit(Span(start, span.end), f" {{{body}}}")

    def tidied(self, edits: Sequence[Edit]) -> list[Edit]:
        """In order, and so that deleted lines leave no blank one after another, or at an end of a block."""
        merged: list[Edit] = []
        for edit in sorted(dict.fromkeys(edits), key=lambda edit: edit.span):
            last = merged[-1] if merged else None
            gap = self.text[last.span.end : edit.span.start] if last else "."
            if last and last.span == edit.span == (edit.span.end, edit.span.end):
                merged[-1] = Edit(edit.span, last.text + edit.text)
            elif last and not last.text and not gap.strip() and self._is_lines(last) and self._is_lines(edit):
                merged[-1] = Edit(Span(last.span.start, edit.span.end), edit.text)
            else:
                merged.append(edit)
        return [
            self._without_blank(edit) if not edit.text and self._is_lines(edit) else edit for edit in merged
        ]

    def _is_lines(self, edit: Edit) -> bool:
        return all(self.line_start(offset) == offset for offset in edit.span)

    def _without_blank(self, edit: Edit) -> Edit:
        start, end = edit.span
        above = self.text[self.line_start(max(start - 1, 0)) : start]
        below = self.text[end : self.text.find("\n", end) + 1]
        if below and not below.strip() and (not above.strip() or above.rstrip().endswith(("{", ":"))):
            return Edit(Span(start, end + len(below)), "")
        if not above.strip() and below.lstrip().startswith("}"):
            return Edit(Span(start - len(above), end), "")
        return edit


def _is_open(comment: str | None) -> bool:
    """Whether a comment goes on past its line, or has code after it."""
    return bool(comment and comment.startswith("/*") and comment.find("*/") != len(comment) - 2)
