"""The values that `llvm::cl` takes for each kind of option."""

from __future__ import annotations

import re

from pipelint.mlir.catalog.entries import OptionKind

TRUE = ("", "true", "True", "TRUE", "1")
FALSE = ("false", "False", "FALSE", "0")

_RANGES = {
    "int": range(-(2**31), 2**31),
    "uint": range(2**32),
    "long": range(-(2**63), 2**63),
    "ulong": range(2**64),
}
_INTEGER = re.compile(
    r"(-?)(?:0[xX](?P<r16>[0-9a-fA-F]+)|0[bB](?P<r2>[01]+)|0o?(?P<r8>[0-7]+)|(?P<r10>0|[1-9][0-9]*))"
)
# strtod reads nothing from the empty string, and llvm::cl calls that success.
_NUMBER = re.compile(
    r"|[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]+)?|0x[0-9a-f.]+(?:p[+-]?[0-9]+)?|inf(?:inity)?|nan)",
    re.IGNORECASE,
)


def takes(kind: OptionKind, value: str) -> bool:
    if kind.kind == "bool":
        return value in TRUE + FALSE
    if kind.kind == "choice":
        return value in kind.choices
    if kind.kind == "number":
        return _NUMBER.fullmatch(value) is not None
    if kind.kind not in _RANGES:
        return True
    match = _INTEGER.fullmatch(value)
    if match is None or match.lastgroup is None or (match[1] and kind.kind.startswith("u")):
        return False
    digits = match[match.lastgroup].lstrip("0") or "0"
    return len(digits) <= 64 and int(match[1] + digits, int(match.lastgroup[1:])) in _RANGES[kind.kind]


def expected(kind: OptionKind) -> str:
    """What an option takes, in words."""
    one = {
        "bool": "`true` or `false`",
        "choice": "one of " + ", ".join(f"`{choice}`" for choice in kind.choices),
        "int": "a 32-bit integer",
        "long": "a 64-bit integer",
        "uint": "a 32-bit integer that is not negative",
        "ulong": "a 64-bit integer that is not negative",
        "number": "a number",
        "pipeline": "a pipeline",
        "late-pipeline": "a pipeline",
        "anchored-pipeline": "a pipeline in its anchor",
    }.get(kind.kind, "any text")
    return f"a list with commas, each item {one}" if kind.is_list else one
