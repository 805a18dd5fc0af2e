"""The other tools of a release that `--retarget` moves: an old `llc` cannot read what a new `opt` writes."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from pipelint import languages
from pipelint.languages.mentions import numbered_tools, only_numbers_tools
from pipelint.languages.passages import IR_ENDINGS, Passages
from pipelint.model import FILE_SPACE, Edit, Release, Span, in_file
from pipelint.project.source import Source


class Mention(NamedTuple):
    span: Span  # of the number
    release: Release
    loads_plugin: bool
    is_among_others: bool  # its file also names tools of a release that stays


def mentions(source: Source, releases: Collection[Release]) -> Iterator[Mention]:
    """Where the selected scripts and tests name a tool of one of these releases, comments aside."""
    numbers = {text: release for release in releases for text in (str(release), f"{release}.0")}
    for base, file in _files(source):
        found = [(numbers.get(file.text[slice(*span)]), span, loads) for span, loads in numbered_tools(file)]
        is_mixed = not all(release for release, _, _ in found)
        yield from (
            Mention(in_file(span, base), release, loads, is_mixed)
            for release, span, loads in found
            if release
        )


def _files(source: Source) -> Iterator[tuple[int, Passages]]:
    """Of any file but a script, only lit's directives count, as they do in IR."""
    if not source.analysis:
        yield 0, Passages(IR_ENDINGS[0], source.text, None)
        return
    workspace = source.analysis.workspace
    for path in source.selected:
        language = workspace.language(path)
        is_script = language in (*languages.SCRIPTS, "python")
        if (is_script or path in workspace.paths) and language != "markdown":
            file = (
                workspace.passages(path)
                if is_script
                else Passages(IR_ENDINGS[0], workspace.text(path) or "", None)
            )
            if any(numbered_tools(file)):
                yield workspace.base(path), file


def only_names_tools(source: Source, edit: Edit) -> bool:
    if not (source.analysis and edit.text.isdecimal()):
        return False
    workspace, (path, text) = source.analysis.workspace, source.file_at(edit.span.start)
    scripts = (script for _, script in workspace.files(*sorted(languages.SCRIPTS)))
    is_script = languages.language_of(path, text) != "python"
    return is_script and only_numbers_tools(text, edit.span.start % FILE_SPACE, scripts)
