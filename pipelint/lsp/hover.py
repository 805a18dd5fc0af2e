"""What there is to say of the name under the cursor."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pipelint.findings import porting
from pipelint.llvm.command.reading import read
from pipelint.lsp.placing import is_here
from pipelint.mlir.catalog import for_command
from pipelint.model import HOLE, Site, Span
from pipelint.pipeline.printer import NOWHERE
from pipelint.ports import verdict
from pipelint.ports.contents import is_legacy
from pipelint.project.settings import Settings
from pipelint.project.source import Source
from pipelint.report import api_cards, llvm_cards, mlir_cards
from pipelint.report.cards import Card
from pipelint.report.explanation import tree
from pipelint.report.outline import Step, outlines, paths, release_of

_MOST_LINES = 60


def hover(source: Source, offset: int) -> tuple[Span, str] | None:
    """The name's place in the file, and Markdown."""
    # A name may be spelt far from its command, in a variable, so every command is asked.
    found = (entry for site in source.sites for entry in _at(site, source.settings, offset))
    return next(found, None) or (_in_sequence(source, offset) if source.sequences else None)


def _in_sequence(source: Source, offset: int) -> tuple[Span, str] | None:
    """The pipeline of the sequence that a call belongs to, under the card of that call."""
    library = source.settings.library
    for sequence in filter(is_legacy, source.sequences):
        for call in (step.call for step in sequence.every_step):
            statement = call.around.statement or call.span
            if statement.start <= offset < statement.end:
                release = porting.releases_of(source, sequence)[-1]
                cards = _markdown(api_cards.cards(call.name, library.catalog(release)), "")
                notes = [
                    f"{note[0].upper()}{note[1:]}." for note in verdict.notes(sequence, release, library)
                ]
                if text := "\n\n".join(filter(None, [*notes, cards])):
                    return statement, text
    return None


def _at(site: Site, settings: Settings, offset: int) -> Iterator[tuple[Span, str]]:
    command, library = site.command, settings.library
    release = release_of(command, settings)

    def under(word: int, part: Span | None) -> Span | None:
        span = site.place.locate(word, part)
        return span if span.start <= offset < span.end and is_here(span) else None

    for outline in outlines(command, settings):
        for path in paths(outline.steps):
            step = path[-1]
            if step.span != NOWHERE and step.name.strip(HOLE) and (span := under(outline.word, step.span)):
                if command.tool.is_mlir:
                    catalog = for_command(command, release, library)
                    cards = mlir_cards.cards(step.name.partition("{")[0], catalog)
                else:
                    cards = llvm_cards.cards(step.name, library.catalog(release))
                yield span, _markdown(cards, _nesting(path))
    if not command.tool.is_mlir:
        reading = read(command, library.catalog(release), library)
        for flag in reading.legacy:
            if span := under(flag.word, None):
                yield span, _markdown(llvm_cards.every_card(flag.name, reading.catalog), "")


def _nesting(path: Sequence[Step]) -> str:
    """The step inside all that holds it, without their other passes."""
    step = path[-1]
    for outer in reversed(path[:-1]):
        step = outer._replace(inner=(step,), expansion=None)
    lines = tree([step]).replace("\\x00", "...").splitlines()
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"... {len(lines) - _MOST_LINES} more: `pipelint explain` shows them all"]
    return "\n".join(lines)


def _markdown(cards: Sequence[Card], nesting: str) -> str:
    parts = [
        f"`{card.name}`: {card.kind}\n\n" + "\n".join(f"- {label}: {text}" for label, text in card.facts)
        for card in cards
    ]
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", nesting))])
    return "\n\n".join(parts + [f"{fence}text\n{nesting}\n{fence}"] * bool(nesting))
