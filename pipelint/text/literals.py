"""String literals: their escapes, and how new text is spelled in them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.model import HOLE, Edit, Span, Unwritable
from pipelint.text.strings import Text
from pipelint.text.views import Document, Piece, Quote, interleaved

HEX = "[0-9a-fA-F]"
UNICODE = rf"u{HEX}{{4}}|U{HEX}{{8}}"
RAW = re.compile(r"\r\n")
"""The escapes of a raw literal. Every one of these languages reads CRLF in a literal as one newline."""

_LETTERS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_CONTINUATION = re.compile(r"\\\r?\n\s*")
_OPEN_ENDED = re.compile(rf"\\(?:[0-7]{{1,2}}|x{HEX}+)")


def escaping(mark: str) -> Quote:
    """For a literal that takes backslash escapes and ends at this quote mark."""
    table = str.maketrans({"\\": "\\\\", mark: "\\" + mark, "\n": "\\n", "\r": "\\r", "\t": "\\t"})
    return lambda text: text.translate(table)


def forbidding(pattern: str, reason: str, error: type[Unwritable] = Unwritable) -> Quote:
    """For a place that has no way to spell what the pattern matches."""

    def quote(text: str) -> str:
        if re.search(pattern, text):
            raise error(reason)
        return text

    return quote


def refusing(characters: str, reason: str = "its string literal cannot hold the new text") -> Quote:
    return forbidding(f"[{re.escape(characters)}]", reason)


def doubling(characters: str, quote: Quote = str) -> Quote:
    """For a template, where `{{` or `%%` is how one writes the character itself."""
    table = str.maketrans({character: character * 2 for character in characters})
    return lambda text: quote(text).translate(table)


def _unescaped(escape: str, is_last: bool) -> str:
    if escape == "\\":  # Python keeps the backslash of an escape that it does not know
        return escape
    if escape in ("\\0", "\\x00") and is_last:  # a terminator for the C API
        return ""
    if escape[0] != "\\":
        return escape[-1]  # CRLF, or a doubled brace
    letter, digits = escape[1], escape[2:].strip("{}")
    if letter in "\r\n":
        return ""
    if letter in "01234567" or (letter in "xuU" and digits):
        code = int(escape[1:], 8) if letter.isdigit() else int(digits, 16)
        return chr(code) if code < 128 else HOLE
    return HOLE if digits else _LETTERS.get(letter, letter)


class Literal(Text):
    """The text between a pair of quote marks."""

    def __init__(self, document: Document, body: Span, escapes: re.Pattern[str], quote: Quote) -> None:
        pieces = []
        self._document = document
        self._fragile = set()  # what is put here could become a part of the escape before it
        for match in escapes.finditer(document.text, *body):
            span = Span(*match.span())
            pieces.append(Piece(_unescaped(match[0], span.end == body.end), document, span, quote))
            if match[0] == "\\" or _OPEN_ENDED.fullmatch(match[0]):
                self._fragile.add(document.locate(span).end)
        super().__init__(interleaved(document, body, pieces, quote))

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        written: list[Edit] = []
        source, base = self._document
        for edit in super().write(edits):
            # A line continuation in the midst of deleted text goes with it.
            if (
                written
                and not edit.text
                and _CONTINUATION.fullmatch(source, written[-1].span.end - base, edit.span.start - base)
            ):
                before = written.pop()
                edit = Edit(Span(before.span.start, edit.span.end), before.text)
            written.append(edit)
        if any(edit.span.start in self._fragile for edit in written):
            raise Unwritable("the new text would run into the escape sequence before it")
        return written
