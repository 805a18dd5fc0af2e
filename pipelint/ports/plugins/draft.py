"""The edits of a library's files while they are being put together."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

from tree_sitter import Node

from pipelint.dialect import storage
from pipelint.languages.compiled.classes import Unit, statement_span
from pipelint.languages.syntax_trees import span_of
from pipelint.model import Edit, Span, Unwritable, apply_edits
from pipelint.ports.c import including
from pipelint.text.statements import INDENT

_OWN_MACRO = re.compile(r"(?m)^\ufeff?[ \t]*#[ \t]*define[ \t]+[A-Za-z]\w*[ \t]+\S")
_OWN_TYPE = re.compile(r"\b(?:(?:class|struct|enum|namespace) (\w+)(?: final)?\s*[:{]|using (\w+) ?=)")
_BLANKS = re.compile(r"[ \t]*")


class Unsure(Exception):
    """A pass is to stay a legacy one, and to run through the adaptor. The message says why."""


class Draft:
    """New code is given with every `llvm::`, and with two blanks for each step of indentation."""

    def __init__(self) -> None:
        self.edits: dict[Unit, list[Edit]] = {}
        self.includes: dict[Unit, list[str]] = {}
        self.risks: list[str] = []

    def join(self, other: Draft) -> None:
        for unit, edits in other.edits.items():
            self.edits.setdefault(unit, []).extend(edits)
        for unit, headers in other.includes.items():
            self.include(unit, *headers)
        self.risks += other.risks

    def include(self, unit: Unit, *headers: str) -> None:
        self.includes.setdefault(unit, []).extend(headers)

    def replace(self, unit: Unit, at: Node | Span, code: str) -> None:
        span = at if isinstance(at, Span) else span_of(at)
        self._add(unit, Edit(span, code.replace("llvm::", unit.llvm(span.start))))

    def insert(self, unit: Unit, offset: int, code: str) -> None:
        self.replace(unit, Span(offset, offset), code)

    def drop_word(self, unit: Unit, word: Node) -> None:
        """With the blanks on the side that faces the rest of its declaration."""
        start, end = span_of(word)
        if word.prev_sibling:
            self._add(unit, Edit(Span(len(unit.text[:start].rstrip(" \t")), end), ""))
        else:
            blanks = _BLANKS.match(unit.text, end)
            self._add(unit, Edit(Span(start, blanks.end() if blanks else end), ""))

    def statement(self, unit: Unit, at: Node | Span, code: str = "") -> None:
        """Puts lines in the place of a statement or a member, or deletes it."""
        span = at if isinstance(at, Span) else statement_span(at)
        self._add(unit, unit.page.replace(span, _lines(code.replace("llvm::", unit.llvm(span.start)))))

    def lines(self, unit: Unit, offset: int, code: str, indent: str = "") -> None:
        """Adds whole lines: at the offset if it starts a line, and otherwise below its line."""
        if unit.page.line_start(offset) != offset:
            offset = unit.text.index("\n", offset) + 1
        self._add(unit, Edit(Span(offset, offset), _spelled(unit, offset, code, indent)))

    def append(self, unit: Unit, code: str) -> None:
        """After one blank line. A file with no final newline gets none."""
        end, so_far = len(unit.text), apply_edits(unit.text, unit.page.tidied(self.edits.get(unit, ())))
        breaks = so_far.count("\n", len(so_far.rstrip()))
        new = _spelled(unit, end, "\n" * (2 - breaks) + code)
        self._add(unit, Edit(Span(end, end), new if unit.text.endswith("\n") else new.rstrip()))

    def finished(self, unit: Unit) -> list[Edit]:
        """The edits of a file in order, with its includes. Raises `Unwritable`."""
        page = unit.page
        edits = [edit for edit in self.edits[unit] if edit.text or edit.span.start < edit.span.end]
        places = [edit.span.start for edit in edits if edit.text]
        includes = including(page, self.includes.get(unit, ()), edits, places) if places else []
        # A macro above the includes may spoil a header, and some headers undefine `DEBUG_TYPE`.
        if (defined := _OWN_MACRO.search(unit.text)) and not unit.conditions(defined.start()):
            above = Span(start := page.line_start(defined.end()), start)
            includes = [edit._replace(span=min(edit.span, above)) for edit in includes]
        edits = page.tidied([*includes, *edits])
        if any(first.span.end > second.span.start for first, second in pairwise(edits)):
            raise Unwritable(f"two changes in {os.path.basename(unit.path)} fall on the same text")
        return edits

    def _add(self, unit: Unit, edit: Edit) -> None:
        self.edits.setdefault(unit, []).append(edit)


def _spelled(unit: Unit, offset: int, code: str, indent: str = "") -> str:
    new = unit.page.lines(_lines(code.replace("llvm::", unit.llvm(offset))), indent)
    return re.sub(r"(?m)^[ \t]+(?=\r?$)", "", new)


def _lines(code: str) -> list[str]:
    return [
        re.sub(r"^(?:  )+", lambda steps: INDENT * (len(steps[0]) // 2), line) for line in code.splitlines()
    ]


def indented(code: str, steps: int = 1) -> str:
    return textwrap.indent(code, "  " * steps)


@lru_cache(maxsize=16)
def clashes(unit: Unit) -> list[str]:
    """The file's own types that `PassBuilder.h` would make ambiguous."""
    if unit.llvm(len(unit.text)) or "llvm/Passes/" in unit.text:
        return []
    brought = storage.shipped("analyses")["of PassBuilder.h"]
    return [
        name
        for name in map("".join, _OWN_TYPE.findall(unit.text))
        if name != "llvm" and f" {name} " in brought
    ]


def fresh(name: str, units: Iterable[Unit]) -> str:
    """A name that none of these files has."""
    units = list(units)
    names = (name + str(number or "") for number in range(1000) if number != 1)
    return next(each for each in names if not any(any(unit.named(each)) for unit in units))
