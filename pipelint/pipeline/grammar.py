"""Loading the grammars, and keeping from them the text that they cannot take."""

from __future__ import annotations

import os
import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from pipelint.model import HOLE, Span
from pipelint.pipeline.tree import MAX_DEPTH, MAX_ELEMENTS, MAX_LENGTH, MAX_MALFORMED, Malformed

if TYPE_CHECKING:
    from parsimonious.grammar import Grammar


@cache
def load(name: str) -> Grammar:
    from parsimonious.grammar import Grammar

    # importlib.resources would cost more to import than a whole check of a small file.
    folder = import_module("pipelint.grammars").__path__[0]
    with open(os.path.join(folder, f"{name}.peg"), encoding="utf-8") as file:
        return Grammar(file.read())


def beyond_limits(text: str) -> Malformed | None:
    """Parsimonious recurses on nesting and keeps every node, so both depth and length are bounded."""
    if len(text) > MAX_LENGTH:
        message = f"the pipeline is longer than the {MAX_LENGTH:,} characters that pipelint reads"
        return Malformed(Span(0, 1), message, "split it over several commands")
    if text.count(",") + text.count(")") > MAX_ELEMENTS:
        message = f"the pipeline has more than the {MAX_ELEMENTS:,} elements that pipelint reads"
        return Malformed(Span(0, 1), message, "remove the commas and parentheses that hold no pass")
    if text.count("(") > MAX_DEPTH:
        depth = 0
        for match in re.finditer(r"[()]", text):
            depth = depth + 1 if match[0] == "(" else max(depth - 1, 0)
            if depth > MAX_DEPTH:
                message = f"the pipeline nests deeper than the {MAX_DEPTH} levels that pipelint reads"
                return Malformed(Span(*match.span()), message, "remove the adaptors that repeat a level")
    return None


def first_fault(text: str, faults: str, balanced: bool = True) -> Malformed | None:
    """In a long text, the first match of `faults` or else a parenthesis with no partner.

    Finding every error takes a parse, and that takes seconds where there are tens of thousands of elements.
    """
    if len(text) <= MAX_MALFORMED or HOLE in text:  # the unknown part may hold what seems to be missing
        return None
    help = f"mend it to see the rest: past {MAX_MALFORMED:,} characters, pipelint stops at the first fault"
    if match := re.search(faults, text):
        return Malformed(Span(match.start(), match.start() + 1), "the pipeline does not parse here", help)
    opened: list[int] = []
    for match in re.finditer(r"[()]", text) if balanced else ():
        if match[0] == "(":
            opened.append(match.start())
        elif opened:
            opened.pop()
        else:
            return Malformed(Span(*match.span()), "this bracket closes nothing", help)
    return Malformed(Span(opened[0], opened[0] + 1), "this bracket is never closed", help) if opened else None
