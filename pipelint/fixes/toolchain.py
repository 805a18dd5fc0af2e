"""The other tools of a release that `--retarget` moves: an old `llc` cannot read what a new `opt` writes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pipelint import languages
from pipelint.model import FILE_SPACE, Edit, Release, Span
from pipelint.project.source import Source

_TOOL = (
    r"(?:(?<![\w.+-])|(?<=:-))"
    r"(?:(?:lib)?(?:clang|llvm|mlir)(?:\+\+|(?:-[a-z]+[0-9]?){0,3})|opt|llc|lli|(?:ld\.)?lld|lldb|FileCheck|bugpoint)[-@]"
)
_NAMED = rf"{_TOOL}(?P<number>[0-9]{{1,2}}(?:\.[0-9])?)(?!\w|\.[0-9])"
_LOADS = re.compile(r"-(?:load\b|fpass-plugin|fplugin)")
_COMMENT = re.compile(r"[ \t\ufeff]*#")
_DEFINITION = re.compile(r"([A-Za-z_]\w*)(?:\s*[:?]*=\s*|:-|:\s+|\s+)[\"']?$")


class Mention(NamedTuple):
    span: Span  # of the number
    release: Release
    loads_plugin: bool
    is_among_others: bool  # its file also names tools of a release that stays


def mentions(source: Source, releases: Collection[Release]) -> Iterator[Mention]:
    """Where the selected scripts and tests name a tool of one of these releases, comments aside."""
    numbers = {text: release for release in releases for text in (str(release), f"{release}.0")}
    for base, text, is_test in _texts(source):
        found = []
        for match in re.finditer(_NAMED, text):
            before = text[max(match.start() - 500, 0) : match.start()].rpartition("\n")[2]
            line = before + text[match.start() : match.start() + 500].partition("\n")[0]
            if "RUN:" in before or not (is_test or _COMMENT.match(line)):
                found.append((match, _LOADS.search(line) is not None))
        is_mixed = any(match["number"] not in numbers for match, _ in found)
        for match, loads in found:
            if release := numbers.get(match["number"]):
                span = Span(base + match.start("number"), base + match.end("number"))
                yield Mention(span, release, loads, is_mixed)


def _texts(source: Source) -> Iterator[tuple[int, str, bool]]:
    if not source.analysis:
        yield 0, source.text, True
        return
    workspace = source.analysis.workspace
    for path in source.selected:
        language = workspace.language(path)
        is_script = language in (*languages.SCRIPTS, "python") and language != "markdown"
        if (is_script or path in workspace.paths) and language != "markdown":
            text = workspace.text(path) or ""
            if re.search(_NAMED, text):
                yield workspace.base(path), text, not is_script


def only_names_tools(source: Source, edit: Edit) -> bool:
    """Whether an edit changes a variable such as `V=7` that has no use but in `clang-$V` and the like."""
    text, start = source.file_at(edit.span.start)[1], edit.span.start % FILE_SPACE
    defined = _DEFINITION.search(text[max(start - 100, 0) : start].rpartition("\n")[2])
    if not (defined and source.analysis and edit.text.isdecimal()):
        return False
    use = re.compile(rf"(?P<tool>{_TOOL})?(?:\$[{{(]?|\{{){defined[1]}\b(?!:-)")
    texts: Sequence[str] = [
        text,
        *(t for _, t in source.analysis.workspace.files(*sorted(languages.SCRIPTS))),
    ]
    uses = [match for each in texts if defined[1] in each for match in use.finditer(each)]
    is_script = (
        source.analysis.workspace.language(source.analysis.workspace.path_at(edit.span.start)) != "python"
    )
    return is_script and bool(uses) and all(match["tool"] for match in uses)
