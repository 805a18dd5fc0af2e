"""Showing text from a checked file so that it stays text."""

from __future__ import annotations

import re

TAB = "    "

# Control characters, those that reorder or break a line, bytes that are not UTF-8, and the openings that
# CI services take for a command: `::` at the start of a line, `##[` and `##vso[` anywhere in it.
_ACTIVE = (
    r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
    r"|(?<=##)\[|(?<=##vso)\["
)

RED, GREEN, YELLOW, BLUE, CYAN, BOLD = "31", "32", "33", "34", "36", "1"


def visible(text: str) -> str:
    """On one line, with an escape in the place of whatever a terminal or a log would act on."""
    if not text.isprintable() or "##" in text:
        text = re.sub(_ACTIVE, _escape, text.replace("\t", TAB))
    return text.replace("::", r":\x3a", 1) if text.lstrip().startswith("::") else text


def inert(report: str) -> str:
    """For a terminal: of all control characters, only line breaks, tabs and the codes of `paint` are left."""
    code = "|".join(["0?", RED, GREEN, YELLOW, BLUE, CYAN, BOLD])
    kept = rf"(\n|\t|\x1b\[(?:{code})(?:;(?:{code}))*m)"
    return re.sub(f"{kept}|{_ACTIVE}", lambda match: match[1] or _escape(match), report)


def well_formed(text: str) -> str:
    """With an escape in the place of each byte that was not UTF-8."""
    return re.sub(r"[\ud800-\udfff]", _escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    if 0xDC80 <= code <= 0xDCFF:  # how a stray byte was decoded
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def width(text: str) -> int:
    """The cells that visible text takes up."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    return sum(0 if category(c) in ("Mn", "Me", "Cf") else 1 + (east_asian_width(c) in "WF") for c in text)


def paint(text: str, colour: bool, *codes: str) -> str:
    return f"\x1b[{';'.join(codes)}m{text}\x1b[0m" if colour and text else text


def counted(number: int, noun: str) -> str:
    ending = "es" if noun.endswith(("s", "x")) else "s"
    return f"{number} {noun}{ending * (number != 1)}"
