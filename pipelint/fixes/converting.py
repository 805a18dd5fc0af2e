"""The last resort for flags that no edit can join: a function converts them where they reach opt."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from pipelint.fixes.drafts import Draft, merged
from pipelint.judge.coverage import reaching
from pipelint.languages import converter, language_of
from pipelint.llvm.migrate.table import table
from pipelint.model import FILE_SPACE, HOLE, Release, Site, Span, Tool, Unwritable, local
from pipelint.project.source import Source
from pipelint.project.workspace import Workspace
from pipelint.sites.tools import program
from pipelint.text.views import Document
from pipelint.text.writer import Slot, Words

RISK = (
    f"its flags are put together as it runs, so `{converter.NAME}` converts them there; that stops the "
    "program at a flag which its table lacks; each pass runs on the whole module before the next"
)


class Conversion(NamedTuple):
    """Of one file."""

    sites: frozenset[int]  # all that go through its function, by their index
    draft: Draft


def conversions(source: Source, stuck: Collection[int], origin: Release | None) -> Iterator[Conversion]:
    """`stuck` are the sites whose flags cannot be rewritten where they are spelled."""
    oldest = source.settings.library.catalog(source.settings.releases[0])
    if not source.analysis or oldest.habits.default_manager == "legacy":
        return
    by_start: dict[Span, list[int]] = {}
    for index, site in enumerate(source.sites):
        if start := _start(source.analysis.workspace, site):
            by_start.setdefault(start, []).append(index)
    by_file: dict[int, dict[int, Span]] = {}
    for start, indices in by_start.items():
        own = {index: site for index in indices if (site := source.sites[index]).command.tool is Tool.OPT}
        is_needed = any(index in stuck and not _names_pipeline(site) for index, site in own.items())
        if (
            is_needed
            and source.is_selected(start.start)
            and all(_suits(site, source) for site in own.values())
        ):
            by_file.setdefault(start.start - start.start % FILE_SPACE, {}).update(dict.fromkeys(own, start))
    for base, starts in by_file.items():
        with suppress(Unwritable):
            yield Conversion(frozenset(starts), _draft(source, base, starts, origin))


def _names_pipeline(site: Site) -> bool:
    return any(word.lstrip("-").startswith("passes=") for word in site.command.words)


def _suits(site: Site, source: Source) -> bool:
    """The function knows opt by its name, and leaves the commands of other tools as they are."""
    command = site.command
    is_named = HOLE in command.words[0] or program(command.words[0]) is not None
    is_for_target = command.context.release in (None, *source.settings.releases)
    return is_named and is_for_target and site.direct and not site.converter


def _start(workspace: Workspace, site: Site) -> Span | None:
    """The command of a script, or the call in a program, that starts the tool."""
    if not (site.route and isinstance(site.place, Words)) or site.command.context.test:
        return None
    *callers, last = site.route
    language = workspace.language(workspace.path_at(last.start))
    if language == "shell":  # another shell, which is handed the command as text, would lack the function
        is_inside = callers and callers[-1].start <= last.start < callers[-1].end
        return (
            None
            if is_inside or (callers and converter.READS_SCRIPT.match(workspace.text_at(callers[-1])))
            else last
        )
    if language != "python":
        return None
    if converter.CALL.match(workspace.text_at(last)):
        return last
    # Of a string that a call hands to a shell, only the first command is converted.
    slot = site.place.arguments[0].slot
    is_first = isinstance(slot, Slot) and not slot.view.text[: slot.span.start].strip()
    return callers[-1] if callers and is_first else None


def _draft(source: Source, base: int, starts: Mapping[int, Span], origin: Release | None) -> Draft:
    settings, (path, text) = source.settings, source.file_at(base)
    commands = [source.sites[index].command for index in starts]
    reached = [command for command in commands if reaching(command, settings.releases)]
    found, risks = table(reached, origin, settings.releases[-1], settings.library)
    if any(command.context.releases for command in commands):
        risks.append("its release tests let other releases through, for which the table may be wrong")
    strings = {start for index, start in starts.items() if start != source.sites[index].route[-1]}
    places = {local(start): start in strings for start in starts.values()}
    edits = converter.edits(language_of(path, text), text, places, found)
    return Draft(None, (), merged(Document("", base).write(edits)), "; ".join([RISK, *risks]))
