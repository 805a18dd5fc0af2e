"""Completion, in any language: a mark is typed at the cursor, and found again in a site's words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lsprotocol import types

from pipelint.languages import PROGRAMS
from pipelint.languages.passages import DIRECTIVE, Passage, line_at
from pipelint.lsp import llvm_choices, mlir_choices
from pipelint.lsp.checked import Checked
from pipelint.lsp.choices import MARK
from pipelint.lsp.placing import is_here
from pipelint.model import Edit, PipelintError, Site, Span, Splice, Unwritable
from pipelint.project.source import scan

TRIGGERS = "=,(<;{'\""
_CLOSINGS = ("", "'", '"', '")', "')", '"]', "']", '"])', "'])", '");')  # that may not be typed yet
_REST_OF_NAME = re.compile(r"[\w.-]{0,100}")
_NEEDS_NO_QUOTES = re.compile(r"[\w.=-]*")


class _Spot(NamedTuple):
    site: Site
    word: int
    added: int  # characters, at the cursor


def completions(checked: Checked, cursor: int) -> Iterator[types.CompletionItem]:
    text, settings, positions = checked.text, checked.settings, checked.positions
    spot = _find(checked, cursor)
    if spot is None:
        return
    command = spot.site.command
    at = command.words[spot.word].index(MARK)
    offer = mlir_choices if command.tool.is_mlir else llvm_choices
    rest = _REST_OF_NAME.match(text, cursor)
    end = rest.end() if rest else cursor
    for choice in offer.choices(command, spot.word, at, settings):
        if text.endswith(choice.typed, 0, cursor):
            # An editor may have closed the bracket that the choice closes too.
            closed = "<" in choice.typed and choice.text.endswith(">") and text.startswith(">", end)
            plain = Edit(Span(cursor - len(choice.typed), end + closed), choice.text)
            edits = [plain] if _NEEDS_NO_QUOTES.fullmatch(choice.text) else _quoted(spot, at, cursor, plain)
            main = next((edit for edit in edits if edit.span.start <= cursor <= edit.span.end), None)
            if main:
                yield types.CompletionItem(
                    label=choice.text,
                    kind=choice.kind,
                    detail=choice.detail or None,
                    sort_text=f"{choice.rank}{choice.text}",
                    filter_text=text[main.span.start : plain.span.start] + choice.text,
                    text_edit=positions.edit(main),
                    additional_text_edits=[positions.edit(edit) for edit in edits if edit != main] or None,
                )


def _find(checked: Checked, cursor: int) -> _Spot | None:
    text = checked.text
    # Editors ask at each word that is typed, and a program can name a pass only in a string.
    file = checked.workspace.passages(checked.path)
    is_code = file.at(max(cursor - 1, 0)) is not Passage.STRING and file.language in PROGRAMS
    if is_code and not DIRECTIVE.search(text, line_at(text, cursor).start, cursor):
        return None
    for closing in _CLOSINGS:
        with suppress(PipelintError):
            marked = text[:cursor] + MARK + closing + text[cursor:]
            if checked.moved(workspace := checked.workspace.changed({checked.path: marked})):
                return None
            for site in scan(checked.path, marked, checked.settings, workspace).sites:
                for index, word in enumerate(site.command.words):
                    if MARK in word:
                        return _Spot(site, index, len(MARK + closing))
        # Only what ends a line is likely to be open, and each try reads the whole file.
        line = text[text.rfind("\n", 0, cursor) + 1 : cursor]
        if text[cursor : cursor + 1] not in ("", "\r", "\n") or not (line.count("'") | line.count('"')) & 1:
            break
    return None


def _quoted(spot: _Spot, at: int, cursor: int, plain: Edit) -> list[Edit]:
    """The site's place writes the choice, since `<` may need quotes that the word does not have yet."""
    span = Span(at - (cursor - plain.span.start), at + len(MARK) + plain.span.end - cursor)
    try:
        edits = spot.site.place.write([Splice(spot.word, span, plain.text)])
    except Unwritable:
        return []
    if not all(is_here(edit.span) for edit in edits):
        return []

    def unmarked(offset: int) -> int:
        return offset if offset <= cursor else max(offset - spot.added, cursor)

    return [Edit(Span(*map(unmarked, edit.span)), edit.text.replace(MARK, "")) for edit in edits]
