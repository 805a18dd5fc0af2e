"""Checking the text between `<` and `>` as opt's parameter parsers do."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from pipelint.llvm.catalog.release import Signature
from pipelint.model import HOLE

_INTEGER = re.compile(
    r"-?(?:0[xX][0-9a-fA-F]{1,30}|0[bB][01]{1,70}|0o[0-7]{1,30}|0[0-7]{0,30}|[1-9][0-9]{0,30})"
)
_RESERVED = re.compile(r"O[0-9sz]")


class Flaw(NamedTuple):
    """`start` counts from the character after the `<`."""

    kind: Literal["takes none", "missing", "unknown", "value", "too many", "empty"]
    start: int = 0
    text: str = ""


def integer(text: str) -> int | None:
    """LLVM reads integers as C does, with `0x`, `0b` and octal."""
    if not _INTEGER.fullmatch(text):
        return None
    return int(text, 8) if re.fullmatch(r"-?0[0-7]+", text) else int(text, 0)


def within(text: str, bounds: Mapping[str, int]) -> bool:
    number = integer(text)
    if number is None or (text.startswith("-") and bounds["min"] >= 0 and text != "-0"):
        return False
    return bounds["min"] <= number <= bounds.get("max", number)


def flaws(signature: Signature, text: str | None) -> Iterator[Flaw]:
    if text is None:
        if signature.needs_parameter or signature.times:
            yield Flaw("missing")
    elif HOLE in text or signature.any_parameter:
        return
    elif signature.times:
        if not within(text, signature.times):
            yield Flaw("value", 0, text)
    elif signature.parameters is None:
        yield Flaw("takes none", 0, text)
    elif not text:
        if signature.no_empty_brackets:
            yield Flaw("missing" if signature.needs_parameter else "empty")
    else:
        yield from _in_list(signature, signature.parameters, text)


def _in_list(signature: Signature, known: Mapping[str, Any], text: str) -> Iterator[Flaw]:
    items = text.split(";")
    if len(items) > 1 and not items[-1] and not signature.no_final_semicolon:
        items.pop()
    start, sound = 0, True
    for index, item in enumerate(items):
        kind = _flaw(known, item) or ("too many" if index and signature.one_parameter else None)
        if kind:
            sound = False
            yield Flaw(kind, start, item)
        start += len(item) + 1
    if sound and _RESERVED.fullmatch(signature.needs_parameter) and not any(map(_RESERVED.fullmatch, items)):
        yield Flaw("missing")


def kind_of(known: Mapping[str, Any], item: str) -> Any:
    key = item.partition("=")[0]
    if "[" in key:  # cutoffs[0|1]=N
        return next(
            (kind for name, kind in known.items() if name.startswith(key[: key.index("[") + 1])), None
        )
    return known.get(key)


def _flaw(known: Mapping[str, Any], item: str) -> Literal["unknown", "value", "empty"] | None:
    _, equals, value = item.partition("=")
    kind = kind_of(known, item)
    if kind is None:
        return "unknown" if item else "empty"
    if (kind == "flag") == bool(equals):
        return "value"
    if isinstance(kind, str):
        return None
    return None if (value in kind if isinstance(kind, list) else within(value, kind)) else "value"


def expected(kind: Any) -> str:
    """What a parameter of this kind takes after its `=`."""
    if isinstance(kind, str):
        return "no value" if kind == "flag" else "a value"
    if isinstance(kind, list):
        return "one of " + ", ".join(kind)
    return f"an integer from {kind['min']} " + (f"to {kind['max']}" if "max" in kind else "up")


def describe(known: Mapping[str, Any]) -> list[str]:
    """The parameters as a manual lists them: `[no-]pre`, `max=N`, `mode=a|b`."""
    forms = []
    for key, kind in known.items():
        if kind != "flag":
            forms.append(
                f"{key}={'|'.join(kind) if isinstance(kind, list) else 'TEXT' if kind == 'text' else 'N'}"
            )
        elif not (key.startswith("no-") and key[3:] in known):
            forms.append(f"[no-]{key}" if f"no-{key}" in known else key)
    return forms
