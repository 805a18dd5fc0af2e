"""Comments that silence rules: `pipelint: ignore[rule, ...]` and `pipelint: ignore-file[rule, ...]`."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import TYPE_CHECKING

from pipelint.model import FILE_SPACE, Site, Span

if TYPE_CHECKING:
    from pipelint.project.source import Source

EVERY_RULE = "all"

_COMMENT = re.compile(
    r"pipelint:[ \t]{0,8}ignore(?P<file>-file)?(?![\w-])"
    r"(?:[ \t]{0,8}\[(?P<rules>[^\[\]\n]{0,2000})\]|(?![ \t]{0,8}\[))"
)
_COMMENT_LINE = re.compile(r"\ufeff?[ \t]*(?:[#;%!*]|/[/*]|--|<!--|(?i:rem|dnl)\b|pipelint:)")
_FENCE = re.compile(r"\s{0,16}(`{3,20}|~{3,20})")


class Suppressions:
    def __init__(self, text: str) -> None:
        self._text = text
        self._whole_file: set[str] = set()
        self._spans: list[Span] = []  # whole lines, in order
        self._rules: list[set[str]] = []
        line = Span(0, 0)
        for comment in _COMMENT.finditer(text):
            if text[comment.start() - 1 : comment.start()] in ("`", "'", '"'):
                continue  # prose or a string that speaks of such a comment
            names = set((comment["rules"] or "").replace(",", " ").split())
            rules = {EVERY_RULE} if comment["rules"] is None else names
            if comment["file"]:
                self._whole_file |= rules
            elif comment.start() < line.end:
                self._rules[-1] |= rules
            else:
                line = Span(text.rfind("\n", 0, comment.start()) + 1, self._line_end(comment.start()))
                self._add(line, rules)

    def __bool__(self) -> bool:
        return bool(self._whole_file or self._spans)

    def _line_end(self, offset: int) -> int:
        return self._text.find("\n", offset) + 1 or len(self._text) + 1

    def _add(self, line: Span, rules: set[str]) -> None:
        end = line.end
        run_line = self._text.find("RUN:", *line) >= 0
        if _COMMENT_LINE.match(self._text, line.start) and not run_line:
            # Markdown would show a comment inside a fenced block, so one above it speaks for the block.
            html = self._text.find("<!--", *line) >= 0
            fence = _FENCE.match(self._text, end) if html else None
            end = self._line_end(max(self._text.find(fence[1], fence.end()), end) if fence else end)
        if self._spans and self._spans[-1].end > line.start:  # one comment stacked on another
            rules = rules | self._rules[-1]
            end = max(end, self._spans[-1].end)
        self._spans.append(Span(line.start, end))
        self._rules.append(rules)

    def at(self, span: Span) -> set[str]:
        """The rules that are silenced on any line of this span."""
        rules = set(self._whole_file)
        index = bisect_right(self._spans, (max(span.start, span.end - 1), len(self._text) + 2))
        while (index := index - 1) >= 0 and self._spans[index].end > span.start:
            rules |= self._rules[index]
        return rules

    def silence(self, rule: str, *spans: Span) -> bool:
        return bool(self) and any(not self.at(span).isdisjoint((rule, EVERY_RULE)) for span in spans)


class Comments:
    """Those of a source's files. One counts at a finding, at its command, and at each call on the way."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._files: dict[int, Suppressions] = {}

    def _of(self, offset: int) -> Suppressions:
        if (number := offset // FILE_SPACE) not in self._files:
            self._files[number] = Suppressions(self._source.file_at(offset)[1])
        return self._files[number]

    def __bool__(self) -> bool:
        return self._source.analysis is not None or bool(self._of(0))

    def silence(self, rule: str, site: Site | None, span: Span) -> bool:
        spans = [span, *((site.place.extent, *site.route) if site else ())] if self else []
        return any(
            self._of(start).silence(rule, Span(start % FILE_SPACE, end % FILE_SPACE)) for start, end in spans
        )
