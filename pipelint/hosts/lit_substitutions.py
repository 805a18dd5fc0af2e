"""lit's `%` substitutions: holes, but for those that the test defines itself."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.hosts.variables import MAX_DEPTH, Expansion, Ledger, Use, within_limits
from pipelint.model import HOLE, Span

_SUBSTITUTION = re.compile(
    r"%(?:%|(?P<condition>(?:if\s[^%]*|else\s*)%\{(?=\s))|(?P<close>\})"
    r"|\{(?P<name>[^{}\s]*)\}|\([^()\s]*\)|[/:]?[A-Za-z_]\w*)"
)
_MENTION = re.compile(r"(?<!DEFINE: )%\{([^{}\s]*)\}(?!\s*=\s)")
_DEFINITION = re.compile(r"\s*%\{([A-Za-z_][\w:-]*)\}\s*=\s*")


def _percent(text: str) -> str:
    return text.replace("%", "%%")


class Substitutions:
    def __init__(self, test: View) -> None:
        self.ledger = Ledger(test, _MENTION)
        self._defined: dict[str, View] = {}
        self._values: dict[str, View | None] = {}  # a definition may name others, which may change later

    def define(self, line: View) -> None:
        if match := _DEFINITION.match(line.text):
            value = Span(match.end(), len(line.text))
            self._defined[match[1]] = Excerpt([Piece(line.text[value.start :], line, value)])
            self._values = {}

    def _value(self, name: str, depth: int) -> View | None:
        if name not in self._values and name in self._defined and depth < MAX_DEPTH:
            self._values[name] = None  # for a definition that names itself
            value = self.applied(self._defined[name], depth + 1)
            self._values[name] = value if within_limits(value) else None
        return self._values.get(name)

    def applied(self, line: View, depth: int = 0) -> View:
        """The line as the shell gets it. What `%if` chooses between is one hole."""
        text, pieces, position = line.text, [], 0
        matches = _SUBSTITUTION.finditer(text)
        for match in matches:
            start, end = match.span()
            pieces.append(Piece(text[position:start], line, Span(position, start), _percent))
            position = _past_branch(matches, len(text)) if match["condition"] else end
            piece = Piece("%" if match[0] == "%%" else HOLE, line, Span(start, position), _percent)
            value = match["name"] and self._value(match["name"], depth)
            pieces.append(Use(match["name"], self.ledger, value, piece).piece() if value else piece)
        return Expansion([*pieces, Piece(text[position:], line, Span(position, len(text)), _percent)])


def _past_branch(matches: Iterator[re.Match[str]], end: int) -> int:
    depth = 1
    for match in matches:
        depth += bool(match["condition"]) - bool(match["close"])
        if not depth:
            return match.end()
    return end
