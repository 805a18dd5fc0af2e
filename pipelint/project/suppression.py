"""Comments that silence rules: `pipelint: ignore[rule, ...]` and `pipelint: ignore-file[rule, ...]`."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import TYPE_CHECKING, NamedTuple

from pipelint.model import FILE_SPACE, Site, Span, local

if TYPE_CHECKING:
    from pipelint.project.source import Source

EVERY_RULE = "all"

_COMMENT = re.compile(
    r"pipelint:[ \t]{0,8}ignore(?P<file>-file)?(?![\w-])"
    r"(?:[ \t]{0,8}\[(?P<rules>[^\[\]\n]{0,2000})\]|(?![ \t]{0,8}\[))"
)
_COMMENT_LINE = re.compile(r"\ufeff?[ \t]*(?:[#;%!*]|/[/*]|--|<!--|(?i:rem|dnl)\b|pipelint:)")
_FENCE = re.compile(r"\s{0,16}(`{3,20}|~{3,20})")


class Comment(NamedTuple):
    span: Span
    rules: frozenset[str]


_ByRule = dict[str, Comment]


class Suppressions:
    """`used` gathers each comment that has silenced a rule, with that rule."""

    def __init__(self, text: str, ignored: frozenset[str] = frozenset()) -> None:
        self._text, self._ignored = text, ignored
        self.comments: list[Comment] = []
        self.used: set[tuple[Comment, str]] = set()
        self._whole_file: _ByRule = {}
        self._spans: list[Span] = []  # whole lines, in order
        self._rules: list[_ByRule] = []
        line = Span(0, 0)
        for match in _COMMENT.finditer(text):
            if text[match.start() - 1 : match.start()] in ("`", "'", '"'):
                continue  # prose or a string that speaks of such a comment
            names = [EVERY_RULE] if match["rules"] is None else match["rules"].replace(",", " ").split()
            self.comments.append(comment := Comment(Span(*match.span()), frozenset(names)))
            rules = dict.fromkeys(names, comment)
            if match["file"]:
                self._whole_file = rules | self._whole_file
            elif match.start() < line.end:
                self._rules[-1] |= rules
            else:
                line = Span(text.rfind("\n", 0, match.start()) + 1, self._line_end(match.start()))
                self._add(line, rules)

    def __bool__(self) -> bool:
        return bool(self.comments or self._ignored)

    def _line_end(self, offset: int) -> int:
        return self._text.find("\n", offset) + 1 or len(self._text) + 1

    def _add(self, line: Span, rules: _ByRule) -> None:
        end = line.end
        run_line = self._text.find("RUN:", *line) >= 0
        if _COMMENT_LINE.match(self._text, line.start) and not run_line:
            # Markdown would show a comment inside a fenced block, so one above it speaks for the block.
            html = self._text.find("<!--", *line) >= 0
            fence = _FENCE.match(self._text, end) if html else None
            end = self._line_end(max(self._text.find(fence[1], fence.end()), end) if fence else end)
        if self._spans and self._spans[-1].end > line.start:  # one comment stacked on another
            rules = self._rules[-1] | rules
            end = max(end, self._spans[-1].end)
        self._spans.append(Span(line.start, end))
        self._rules.append(rules)

    def at(self, span: Span) -> _ByRule:
        """The rules that are silenced on any line of this span."""
        rules = dict(self._whole_file)
        index = bisect_right(self._spans, (max(span.start, span.end - 1), len(self._text) + 2))
        while (index := index - 1) >= 0 and self._spans[index].end > span.start:
            rules |= self._rules[index]
        return rules

    def silence(self, rule: str, *spans: Span) -> bool:
        found = [self.at(span) for span in spans] if self.comments else []
        used = {(rules[name], name) for rules in found for name in (rule, EVERY_RULE) if name in rules}
        self.used |= used
        return bool(used) or rule in self._ignored


class Comments:
    """Those of a source's files. One counts at a finding, at its command, and at each call on the way."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._files: dict[int, Suppressions] = {}

    def of(self, offset: int) -> Suppressions:
        if (number := offset // FILE_SPACE) not in self._files:
            (path, text), settings = self._source.file_at(offset), self._source.settings
            ignored = settings.ignored_in(path) if settings.per_file_ignores else frozenset()
            self._files[number] = Suppressions(text, ignored)
        return self._files[number]

    def __bool__(self) -> bool:
        return self._source.analysis is not None or bool(self.of(0))

    def silence(self, rule: str, site: Site | None, span: Span) -> bool:
        spans = [span, *((site.place.extent, *site.route) if site else ())] if self else []
        silenced = [self.of(each.start).silence(rule, local(each)) for each in spans]
        return any(silenced)  # each is asked, so that each comment counts as used
