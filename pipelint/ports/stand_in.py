"""The code that stands in for a legacy manager or builder, and where it goes in a file.

Each API has a file in `stand_ins/`. Its first lines say how calls are rewritten:

- `@rename OLD NEW`: a dot before `OLD` marks a method. With no `NEW`, the call does nothing and is deleted.
- `@add`, `@alias`, `@machine`: the call that adds a pass, an alias analysis, or a target machine.
- `@function`: a function that adds one pass, for code that takes the address of LLVM's.

The rest is code. `@if PATTERN`, `@else` and `@end` keep the lines that the new calls need. Besides these
calls, a pattern is matched against the features in use, such as `<functions>`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipelint.languages.pass_api import Api
from pipelint.model import Edit, Span, Unwritable
from pipelint.ports.c import included
from pipelint.ports.layout import code
from pipelint.text.statements import Page

_OWN_NAME = re.compile(r"(?<![\w.:>])(?!LLVM)\w+[pP]ipeline\w*")
# A statement of Python that is in no other, with its comments and decorators.
_TOP = re.compile(
    r"(?m)^(?:#.*\n)*(?:@.*\n(?:[ \t)].*\n)*)*(?:def|class|async|if|for|while|with|try|[\w.]+ ?[=(])"
)


class StandIn(NamedTuple):
    renames: dict[str, str]
    forms: dict[str, str]
    lines: Sequence[str]

    def parts(self, needs: str) -> list[list[str]]:
        """The lines of each outermost `@if` that holds."""
        found, holding = list[list[str]](), list[bool]()
        for line in self.lines:
            if line.startswith("@if "):
                if not holding:
                    found.append([])
                holding.append(re.search(line[4:], needs) is not None)
            elif line == "@else":
                holding[-1] = not holding[-1]
            elif line == "@end":
                holding.pop()
            elif all(holding):
                found[-1].append(line)
        return list(filter(None, found))


@cache
def stand_in(api: Api) -> StandIn:
    head, mark, rest = (Path(__file__).parent / "stand_ins" / f"{api}.txt").read_text().partition("@if ")
    entries = [line[1:].partition(" ")[::2] for line in head.splitlines()]
    renames = dict(value.partition(" ")[::2] for key, value in entries if key == "rename")
    return StandIn(renames, dict(entries), (mark + rest).splitlines())


def insertion(api: Api, page: Page, parts: Sequence[Sequence[str]], places: list[int]) -> list[Edit]:
    """Of the parts that the file lacks, for new calls at these places. Raises `Unwritable`."""
    new = [part for part in parts if part[0] not in page.text]
    if not new:
        return []
    words = set(re.findall(r"\w+", code(page, Span(0, len(page.text)))))
    names = _OWN_NAME.findall("\n".join(line for part in new for line in part))
    if len(new) == len(parts) and (taken := next((name for name in names if name in words), None)):
        raise Unwritable(f"its stand-in needs the name `{taken}`, which the file has already")
    inner = re.search(r"\bmod \w+ ?\{", page.text) if api in ("inkwell", "llvm-sys") else None
    if inner and inner.start() < max(places, default=0) and "use super::*" not in page.text:
        raise Unwritable("it stands in an inner module, which would not see its stand-in")
    gap = [""] if page.braces else ["", ""]
    lines = [line for part in new for line in (*gap, *part)]
    if api == "llvmlite":
        starts = [top.start() for top in _TOP.finditer(page.text, 0, page.text.find("\n", min(places)))]
        if not starts or code(page, Span(0, starts[-1])).count('"""') % 2:
            raise Unwritable("there is no place for its stand-in above it")
        return [Edit(Span(starts[-1], starts[-1]), page.lines([*lines[len(gap) :], *gap], ""))]
    at = _below_includes(page, parts, places) if api in ("c", "cpp") else len(page.text)
    text = page.lines(lines, "")
    if at == len(page.text) and not page.text.endswith("\n"):
        text = page.newline + text.removesuffix(page.newline)
    return [Edit(Span(at, at), text)]


def _below_includes(page: Page, parts: Sequence[Sequence[str]], places: list[int]) -> int:
    """Outside every brace, and after the parts that an earlier port wrote."""
    ends = [directive.end for _, directive in included(page, places)]
    for end in sorted([*ends, *(page.text.find(part[-1]) for part in parts)], reverse=True):
        above = code(page, Span(0, end)) if end >= 0 else "{"
        if above.count("{") == above.count("}"):
            return page.text.find("\n", end) + 1
    raise Unwritable("its file includes no header, below which its stand-in could go")
