"""The calls of MLIR's Python bindings that take passes."""

from __future__ import annotations

import re
from functools import lru_cache

from pipelint.model import Context

_MADE = re.compile(
    r"(?<![\w.])(?P<name>[\w.]{1,80})\s*(?::\s*[\w.]{1,80}\s*)?[=:]\s*(?P<class>(?a:[A-Za-z_]\w{0,40}\.){0,8}PassManager)\b"
    r"""(?:(?P<parse>\.parse)?\(\s*(?:\w+\s*=\s*)?(?:f?["']\s*(?P<anchor>[\w.]+)\s*(?P<end>["'(]))?)?"""
)


def is_downstream(qualified: str) -> bool:
    """A downstream project ships the bindings inside its own package, with passes of its own."""
    return qualified.removesuffix(".parse").count(".") > 1 and not qualified.startswith("mlir.")


def added_to(receiver: str, source: str) -> tuple[str, Context] | None:
    """For `receiver.add(...)` on a pass manager: its class as the file spells it, and where the passes go."""
    made = _managers(source).get(receiver)
    if not made:
        return None
    anchors = {m["anchor"] if (m["end"] == "(") == bool(m["parse"]) else None for m in made}
    return made[0]["class"], Context(form="list", anchor=(len(anchors) == 1 and anchors.pop()) or "")


@lru_cache(maxsize=4)
def _managers(source: str) -> dict[str, list[re.Match[str]]]:
    """Other compilers have a `PassManager` too, so the file must show that it is MLIR's."""
    found: dict[str, list[re.Match[str]]] = {}
    if "PassManager" in source and re.search(r"mlir|\.passmanager\b|builtin\.module", source):
        for match in _MADE.finditer(source):
            found.setdefault(match["name"], []).append(match)
    return found
