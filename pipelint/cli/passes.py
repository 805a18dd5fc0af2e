"""`pipelint passes`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from pipelint.cli import console
from pipelint.cli.inputs import settings_here
from pipelint.dialect.spelling import nearest
from pipelint.model import Command, Tool
from pipelint.project.settings import Settings

if TYPE_CHECKING:
    from pipelint.report.cards import Card


class _Index(NamedTuple):
    names: set[str]
    names_ever: Callable[[], set[str]]
    cards: Callable[[str], list[Card]]
    row: Callable[[str], tuple[str, str, str]]


def passes(
    word: Annotated[
        str | None, typer.Argument(metavar="WORD", help="A name, or a part of one. With none, list them all.")
    ] = None,
    llvm: Annotated[str | None, typer.Option(metavar="N", help="The release to look in.")] = None,
    mlir: Annotated[bool, typer.Option("--mlir", help="Look among MLIR's passes.")] = False,
) -> None:
    """Look up a pass, an option, a class or a function of the legacy API."""
    from pipelint.report import api_cards
    from pipelint.report.cards import as_text
    from pipelint.report.explanation import columns

    settings = settings_here(llvm)
    index = _mlir(settings) if mlir else _llvm(settings)
    name = (word or "").lstrip("-")
    known = index.names | index.names_ever() if name else index.names
    cards = index.cards(name) if name else []
    rows = [index.row(n) for n in sorted(known) if name.lower() in n.lower() and not (cards and n == name)]
    if not (cards or rows):
        if not mlir and name in _mlir(settings).names_ever():
            hint = ": MLIR has one, which --mlir shows"
        else:
            # The long names of the API are close to many words, so they must be closer.
            meant = nearest(name, () if mlir else api_cards.names(), 0.85) or nearest(name, known, 0.6)
            hint = f": did you mean `{meant}`?" if meant else ""
        console.say("error", f"no release has a name with `{name}` in it{hint}")
        raise typer.Exit(1)
    console.out("\n".join(filter(None, [as_text(cards), columns(rows)])))


def _llvm(settings: Settings) -> _Index:
    from pipelint.report import api_cards, descriptions
    from pipelint.report.llvm_cards import cards, every_card, names, names_ever, row

    library = settings.library
    catalog = library.catalog(settings.releases[0])
    upstream = names(catalog)
    own = library.own - upstream

    def every(name: str) -> list[Card]:
        return (
            descriptions.own_cards(name, library)
            + (every_card(name, catalog) + descriptions.option_cards(name.partition("=")[0], catalog))
            or api_cards.cards(name, catalog)
            or [card for each in descriptions.passes_of_class(name) for card in cards(each, catalog)]
            or [
                card
                for each in descriptions.own_passes_of_class(name, library)
                for card in descriptions.own_cards(each, library)
            ]
        )

    def any_row(name: str) -> tuple[str, str, str]:
        return (name, "this project's", "") if name in own else row(name, catalog)

    return _Index(upstream | own, names_ever, every, any_row)


def _mlir(settings: Settings) -> _Index:
    from pipelint.mlir.catalog import for_command
    from pipelint.report.mlir_cards import cards, names_ever, row

    catalog = for_command(Command(Tool.MLIR_PIPELINE, ("",)), settings.releases[0], settings.library)
    return _Index(
        set(catalog.passes), names_ever, partial(cards, catalog=catalog), partial(row, catalog=catalog)
    )
