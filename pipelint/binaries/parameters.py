"""What a pass or an adaptor takes between `<` and `>`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from pipelint.dialect.storage import Document

_LEVELS = ("O0", "O1", "O2", "O3", "Os", "Oz")
_LOWEST = (-(2**63), -(2**31), -128, 0, 1)
_HIGHEST = (2**64 - 1, 2**63 - 1, 2**32 - 1, 2**31 - 1, 255, 127, 3)


def integer_range(takes: Callable[[str], bool]) -> Document:
    """There is no `max` for one that is read into an integer of any width."""
    lowest = {"min": next((n for n in _LOWEST if takes(str(n))), 1)}
    return lowest if takes(str(2**100)) else lowest | {"max": next((n for n in _HIGHEST if takes(str(n))), 1)}


def parameters(takes: Callable[[str], bool], candidates: Iterable[str], base: str = "") -> Document:
    """`takes` tries the text between the brackets. `base` is a parameter that has to be there."""
    hints = {*candidates, *_LEVELS}
    keys = {hint.partition("=")[0].removeprefix("no-") for hint in hints}
    if takes("not-a-parameter"):
        return {"parameters": {}, "any_parameter": True}

    def takes_one(text: str) -> bool:
        return takes(text) or (bool(base) and text not in _LEVELS and takes(f"{base};{text}"))

    found: Document = {}
    for key in sorted(keys):
        found |= {name: "flag" for name in (key, f"no-{key}") if takes_one(name)}
        if key not in _LEVELS and (kind := _kind_of_value(takes_one, key, hints)):
            found[key] = kind
    if not found:
        return {}
    flags = [key for key, kind in found.items() if kind == "flag"]
    first = flags[0] if flags else None
    entry: Document = {"parameters": dict(sorted(found.items()))}
    if first and not takes(f"{base or first};{flags[-1]}"):
        entry["one_parameter"] = True
    if first and not takes(f"{base or first};"):
        entry["no_final_semicolon"] = True
    return entry


def _kind_of_value(takes: Callable[[str], bool], key: str, hints: Iterable[str]) -> object:
    """`"text"`, a range of integers, a list of words, or nothing where the key takes no value."""
    if "[" in key:  # cutoffs[0|1]=N
        return "text" if takes(re.sub(r"\[.*", "[0]=1", key)) else None
    if takes(f"{key}=some-text"):
        return "text"
    if takes(f"{key}=1"):
        return integer_range(lambda number: takes(f"{key}={number}"))
    return [hint.partition("=")[2] for hint in sorted(hints) if hint.startswith(f"{key}=") and takes(hint)]
