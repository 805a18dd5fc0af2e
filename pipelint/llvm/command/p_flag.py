"""The two meanings of `-p`: once a switch that printed the module after each pass, now `-passes`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from pipelint.llvm.catalog import timeline


def kind_of_p(words: Sequence[str]) -> Literal["flag", "value"] | None:
    """Which one the command was written for, told by what follows. None where that does not tell."""
    for index, word in enumerate(words):
        if word.startswith(("-p=", "--p=")):
            text = word.partition("=")[2]
        elif word in ("-p", "--p"):
            text = words[index + 1] if index + 1 < len(words) else "-"
            if text.startswith("-") or text.endswith((".ll", ".bc")):
                return "flag"
        else:
            continue
        return "value" if timeline.with_pass(re.split("[,(]", text)[0]) else None
    return None
