"""Which C function each method of inkwell and go-llvm calls, read from their source."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from pathlib import Path

_DEFINITIONS = {
    "inkwell": ("*.rs", re.compile(r"^\s*(?:pub(?:\(\w+\))? )?(?:unsafe )?fn (\w+)", re.MULTILINE)),
    "go": ("*.go", re.compile(r"^func (?:\([^)]*\) )?(\w+)", re.MULTILINE)),
}


def methods(binding: str, checkouts: Sequence[Path], known: Container[str]) -> dict[str, str]:
    """A name that several types give to different functions, as they do `Dispose`, is left out."""
    pattern, definition = _DEFINITIONS[binding]
    calls: dict[str, set[str]] = defaultdict(set)
    for file in (file for checkout in checkouts for file in checkout.rglob(pattern)):
        if file.name.endswith("_test.go"):
            continue
        _, *parts = definition.split(re.sub(r"//.*", "", file.read_text()))
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            calls[name] |= {called for called in re.findall(r"\b(LLVM\w+)\(", body) if called in known}
    return {name: called.pop() for name, called in calls.items() if len(called) == 1}
