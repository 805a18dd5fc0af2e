"""What may be typed at a place in a pipeline."""

from __future__ import annotations

from typing import NamedTuple

from lsprotocol.types import CompletionItemKind

MARK = "zqcursorqz"
"""Stands at the cursor. Every language takes it as a part of the word around it, and no catalog has it."""

PASS, NESTING = CompletionItemKind.Function, CompletionItemKind.Module
PARAMETER, VALUE = CompletionItemKind.Property, CompletionItemKind.EnumMember


class Choice(NamedTuple):
    text: str
    typed: str  # what it takes the place of, before the cursor
    kind: CompletionItemKind
    detail: str = ""
    rank: int = 0  # the lowest is listed first
