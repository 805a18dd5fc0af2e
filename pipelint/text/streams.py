"""Where a command's redirections send its output."""

from __future__ import annotations

from collections.abc import Iterable

from pipelint.model import Unwritable


def needs_merging(redirects: Iterable[tuple[str, str]]) -> bool:
    """Whether `2>&1` has to follow these operators and targets. Raises `Unwritable` where it would not do."""
    streams = {"1": "stdout", "2": "stderr"}
    for index, (operator, target) in enumerate(redirects):
        source = operator.rstrip("<>&|") or "1"
        if operator.endswith(">&") and target in streams:
            streams[source] = streams[target]
        elif operator.startswith("&") or operator == ">&":
            streams["1"] = streams["2"] = f"file {index}"
        elif ">" in operator:
            streams[source] = f"file {index}"
    if streams["2"] not in (streams["1"], "stderr"):
        raise Unwritable("the output moves to standard error, which this command sends elsewhere")
    return streams["1"] != streams["2"]
