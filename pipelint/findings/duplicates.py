"""RUN lines that a migration makes alike. Tests often ran a pass once under each pass manager."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelint.findings.location import positions
from pipelint.fixes.drafts import by_file
from pipelint.languages.lit_directives import Directive, directives
from pipelint.model import Edit, Finding, Span, apply_edits
from pipelint.project.source import Source
from pipelint.text.shell_words import split_quoted
from pipelint.text.statements import Page
from pipelint.text.views import Document

_TAKES_NEXT = re.compile(r"-(?:passes|aa-pipeline|load|load-pass-plugin|o|mtriple)|[0-9]?[<>]+")


class Copy(NamedTuple):
    finding: Finding
    lines: Span | None  # its whole RUN line, if that can go


def duplicates(source: Source, edits: Sequence[Edit]) -> Iterator[Copy]:
    for base, own in by_file(edits):
        path, text = source.file_at(base)
        old = directives(text, path) if text.count("RUN:") > 1 else []
        new = directives(apply_edits(text, own), path) if old else []
        if len(old) != len(new):
            continue
        page, pairs = Page(text), list(_pairs(old, new))
        at = positions(text, [original.lines[0].start for _, original in pairs])
        for copy, original in pairs:
            start = copy.lines[0].start + len(copy.text) - len(copy.text.lstrip())
            first = Span(base + start, base + start + len(copy.text.split()[0]))
            lines = _whole_lines(page, copy)
            number = at[original.lines[0].start].line
            message = f"once migrated, this RUN line is a copy of the one on line {number}"
            advice = "delete one, unless a line needs what it writes"
            if lines:
                advice = "`--drop-duplicates` deletes it"
            finding = Finding("duplicate-run-line", "warning", first, message, help=advice)
            yield Copy(finding, lines and Span(base + lines.start, base + lines.end))


def _pairs(old: Sequence[Directive], new: Sequence[Directive]) -> Iterator[tuple[Directive, Directive]]:
    """Each line that has become a copy, with its original: where there is one, a line that is as it was."""
    groups: dict[object, list[tuple[bool, Directive]]] = {}
    for before, after in zip(old, new, strict=True):
        if after.keyword == "RUN":
            groups.setdefault(_meaning(after.text), []).append((before.text != after.text, before))
    for group in groups.values():
        original = min(group, key=lambda entry: entry[0])[1]
        yield from ((line, original) for changed, line in group if changed and line.text != original.text)


def _meaning(line: str) -> object:
    """The same whatever the quotes, the dashes, and the order of the flags beside `-passes`."""
    arguments = split_quoted(Document(line), Span(0, len(line)))
    if arguments is None or re.search(r"[$`]", line):
        return line
    commands: list[list[str]] = [[]]
    for word in (re.sub(r"^--", "-", argument.value.text) for argument in arguments):
        if word in ("|", "&&", "||", ";"):
            commands += [[word], []]
        elif commands[-1] and _TAKES_NEXT.fullmatch(commands[-1][-1]):
            commands[-1][-1] += f"={word}"
        else:
            commands[-1].append(word)
    return tuple(
        tuple(sorted(words) if any(word.startswith("-passes=") for word in words) else words)
        for words in commands
    )


def _whole_lines(page: Page, line: Directive) -> Span | None:
    """A line with `%t` may restore what another has overwritten, and a `DEFINE:` may lie between the two."""
    start, end = page.line_start(line.lines[0].start), page.text.find("\n", line.lines[-1].end) + 1
    is_alone = end and page.text.count("\n", start, end) == len(line.lines)
    return Span(start, end) if is_alone and not re.search(r"%/?[tT]|%\{", line.text) else None
