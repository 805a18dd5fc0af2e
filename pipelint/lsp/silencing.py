"""The comment that silences a finding, where its language has a place for one."""

from __future__ import annotations

import re
from itertools import takewhile

from pipelint import languages
from pipelint.lsp.checked import Checked
from pipelint.lsp.inert import Comparison
from pipelint.lsp.moves import Moves
from pipelint.lsp.placing import Shown, is_here
from pipelint.model import Edit, Span, apply_edits
from pipelint.project.suppression import Suppressions

_DIRECTIVE = re.compile(r"([ \t]*(?:[;#]+|//+))[ \t]*(?:RUN|(?:RE)?DEFINE):")
_FENCE = re.compile(r"(?m)^([ \t]*)(?:```|~~~)")


def silencing(checked: Checked, shown: Shown) -> Edit | None:
    """In the latest text. It must silence every command that has the finding, and change no code."""
    text, path, rule, workspace = checked.text, checked.path, shown.finding.rule, checked.workspace
    routes = [(site.place.extent, *reversed(site.route)) for site in shown.sites] or [()]
    places = [[checked.now(at) for at in (shown.finding.span, *route) if is_here(at)] for route in routes]
    language = workspace.language(path)
    for start in dict.fromkeys(start for span in places[0] for start in _line_starts(text, span.start)):
        if not (edit := _comment(text, start, language, f"pipelint: ignore[{rule}]")):
            continue
        moves = Moves(text, new := apply_edits(text, [edit]))
        moved = ([Span(*map(moves.forward, span)) for span in spans] for spans in places)
        if all(Suppressions(new).silence(rule, *spans) for spans in moved):
            file = Comparison(path, moves, workspace, workspace.changed({path: new}))
            if file.is_lowered_alike([language or languages.TESTS]) and not file.functions:
                return edit
    return None


def _line_starts(text: str, offset: int) -> tuple[int, int]:
    """That of the first of some continued lines, and that of the line itself."""
    first = own = text.rfind("\n", 0, offset) + 1
    while text.endswith(("\\\n", "\\\r\n"), 0, first):
        first = text.rfind("\n", 0, first - 1) + 1
    return first, own


def _comment(text: str, start: int, language: str | None, words: str) -> Edit | None:
    """On a line of its own, since a comment at the end of one is a part of a value in Make and in lit."""
    start += text.startswith("\ufeff", start)
    margin = "".join(takewhile(" \t".__contains__, text[start:]))
    if directive := _DIRECTIVE.match(text, start):
        line = f"{directive[1]} {words}"
    elif language == "markdown" and len(fences := list(_FENCE.finditer(text, 0, start))) % 2:
        start, line = fences[-1].start(), f"{fences[-1][1]}<!-- {words} -->"
    elif language == "make":  # behind a tab, Make would print it
        line = f"# {words}"
    elif language not in (None, "markdown"):
        line = f"{margin}{'//' if language in languages.COMPILED else '#'} {words}"
    else:
        return None
    return Edit(Span(start, start), line + ("\r\n" if "\r\n" in text else "\n"))
