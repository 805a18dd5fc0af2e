"""Keeping one pass a line, where a script had that and its language lets a word go on in the next line."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from pipelint.fixes.drafts import Draft, Drafts, Key
from pipelint.languages import language_of
from pipelint.model import FILE_SPACE, Edit, Span
from pipelint.project.source import Source
from pipelint.text.statements import Page

_FEWEST_LINES = 3
_SHORT = 40  # a pipeline of this length reads well on one line
_WIDTH = 70  # where the old lines held several passes each
_PIPELINE_FLAG = re.compile(r"--?(?:passes|pass-pipeline)=(.*)")
_COMMENT = re.compile(r"""["']?,?([ \t]+#[^\r\n]*)""")
_WAYS = 3


def wrapped(
    source: Source, drafts: Drafts, refusals: Callable[[Drafts], Mapping[Key, str]]
) -> dict[Key, Draft]:
    """Each way to break the line is evaluated, and the first that gives the same words is taken."""
    done = dict(drafts)
    ways = {index: found for index, draft in drafts.items() if (found := list(_ways(source, draft)))}
    for turn in range(_WAYS):
        tried = {index: found[turn] for index, found in ways.items() if turn < len(found)}
        refused = refusals(done | tried) if tried else {}
        good = {index: draft for index, draft in tried.items() if index not in refused}
        if good and refused and refusals(done | good):
            continue
        done |= good
        ways = {index: found for index, found in ways.items() if index not in good}
    return done


def _ways(source: Source, draft: Draft) -> Iterator[Draft]:
    if not ((site := draft.site) and source.analysis):
        return
    new = (_PIPELINE_FLAG.fullmatch(word) for word in draft.words if word not in site.command.words)
    pipeline = next((match[1] for match in new if match), "")
    if site.command.context.test or len(pipeline) <= _SHORT:
        return
    edit = next((edit for edit in draft.edits if edit.text.count(pipeline) == 1), None)
    if edit is None or re.search(r"""[\\"'$`!]""", pipeline):
        return
    path, text = source.file_at(edit.span.start)
    page, words = Page(text), site.command.words
    gone = [site.place.locate(n).start for n, word in enumerate(words) if word not in draft.words]
    lines = {
        page.line_start(at % FILE_SPACE) for at in gone if at // FILE_SPACE == edit.span.start // FILE_SPACE
    }
    if len(lines) < _FEWEST_LINES:
        return
    pieces = _pieces(pipeline, 0 if len(gone) <= len(lines) + 1 else _WIDTH)
    before, _, after = edit.text.partition(pipeline)
    language, base = language_of(path, text), edit.span.start - edit.span.start % FILE_SPACE
    others = [other for other in draft.edits if other is not edit]
    comment = _COMMENT.match(text, edit.span.end - base) if language == "python" else None
    if comment:  # it speaks of the first pass, and stays beside that
        others.append(Edit(Span(base + comment.start(1), base + comment.end(1)), ""))
    for spelled in _spellings(page, language, edit.span.start - base, before, pieces, after):
        if comment:
            cut = spelled.index(pieces[0], len(before)) + len(pieces[0]) + 1
            spelled = spelled[:cut] + comment[1] + spelled[cut:]
        yield draft._replace(edits=tuple(sorted([*others, Edit(edit.span, spelled)])))


def _pieces(pipeline: str, width: int) -> list[str]:
    pieces: list[str] = []
    for part in re.findall(r"[^,]+,?", pipeline):
        if pieces and len(pieces[-1] + part) <= width:
            pieces[-1] += part
        else:
            pieces.append(part)
    return pieces


def _spellings(
    page: Page, language: str | None, at: int, before: str, pieces: list[str], after: str
) -> Iterator[str]:
    head, rest = page.text[page.line_start(at) : at], page.text[at : at + 1000].partition("\n")[0]
    if language == "python":  # literals that stand side by side are one
        line = (head + before).rpartition("\n")[2]
        if (opening := max(line.rfind('"'), line.rfind("'"))) >= 0:
            mark, indent = line[opening], re.sub(r"\S", " ", line[:opening])
            yield before + f"{mark}{page.newline}{indent}{mark}".join(pieces) + after
        return
    if not head.strip():  # a flag that comes with the pipeline gets a line too
        before = before.replace(" ", " \\" * rest.rstrip().endswith("\\") + page.newline + head)
    if before.endswith("'") and after.startswith("'"):  # a backslash is itself between single quotes
        before, after = f'{before[:-1]}"', f'"{after[1:]}'
    elif language == "cmake" and not head.count('"') % 2 and '"' not in before:
        lead, flag = re.split(r"(?=\S*$)", before, maxsplit=1)
        before, after = f'{lead}"{flag}', f'"{after}'
    # Blanks would be a part of the word, but for those that Make, YAML or Markdown takes off each line.
    start = page.line_start(at)
    while page.text.endswith(("\\\n", "\\\r\n"), 0, start):
        start = page.line_start(start - 1)
    glues = [f"\\{page.newline}{page.indent(start)}", f"\\{page.newline}"]
    glues += [f"$\\{page.newline}{page.indent(at) or '  '}"] * (language == "make")
    yield from (before + glue.join(pieces) + after for glue in dict.fromkeys(glues))
