"""`pipelint passes`."""

from __future__ import annotations

from collections.abc import Callable, Set
from functools import partial
from typing import Annotated, NamedTuple

import typer

from pipelint.cli import console
from pipelint.cli.inputs import settings_here
from pipelint.dialect.spelling import nearest
from pipelint.mlir.catalog import for_command
from pipelint.model import Command, Tool
from pipelint.project.settings import Settings
from pipelint.report import api_cards, descriptions, llvm_cards, mlir_cards
from pipelint.report.cards import Card, as_text
from pipelint.report.explanation import columns


class _Index(NamedTuple):
    names: Set[str]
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
    library = settings.library
    catalog = library.catalog(settings.releases[0])
    upstream = llvm_cards.names(catalog)
    own = library.own - upstream

    def every(name: str) -> list[Card]:
        found = descriptions.own_cards(name, library) + llvm_cards.every_card(name, catalog)
        found += descriptions.option_cards(name.partition("=")[0], catalog)
        return (
            found
            or api_cards.cards(name, catalog)
            or llvm_cards.cards_of_class(name, catalog)
            or descriptions.cards_of_own_class(name, library)
        )

    def any_row(name: str) -> tuple[str, str, str]:
        return (name, "this project's", "") if name in own else llvm_cards.row(name, catalog)

    return _Index(upstream | own, llvm_cards.names_ever, every, any_row)


def _mlir(settings: Settings) -> _Index:
    catalog = for_command(Command(Tool.MLIR_PIPELINE, ("",)), settings.releases[0], settings.library)
    cards, row = partial(mlir_cards.cards, catalog=catalog), partial(mlir_cards.row, catalog=catalog)
    return _Index(set(catalog.passes), mlir_cards.names_ever, cards, row)
