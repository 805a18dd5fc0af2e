"""The passes and anchors that MLIR takes at one place in a pipeline, and a pass's options."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pipelint.lsp.choices import NESTING, PARAMETER, PASS, VALUE, Choice
from pipelint.mlir.catalog import for_command
from pipelint.mlir.catalog.entries import Catalog
from pipelint.mlir.command import read
from pipelint.mlir.resolve import fits
from pipelint.mlir.resolve.scalars import expected
from pipelint.model import Command, Tool
from pipelint.project.settings import Settings
from pipelint.report.mlir_cards import anchor_of
from pipelint.report.outline import release_of

_TOKEN = re.compile(r"[)}]|([\w.-]*)\s*([({]?)")
_NAME_BREAK = re.compile(r"[^\w.-]")


def choices(command: Command, word: int, at: int, settings: Settings) -> Iterator[Choice]:
    release = release_of(command, settings)
    reading = read(command, release, settings.library)
    catalog, before = reading.catalog, command.words[word][:at]
    # A reading has only the passes that it needs.
    if reading.extensible or command.tool is Tool.MLIR_PIPELINE:
        whole = for_command(command, release, settings.library)
        catalog = whole if whole.has_own else catalog
    text = next((part.text for part in reading.parts if part.text and part.word == word), None)
    if text and text.start <= at:
        yield from _in_pipeline(before[text.start :], catalog, reading.on_top)
    elif command.tool is not Tool.MLIR_PIPELINE and before.startswith("-"):
        name, equals, options = before.lstrip("-").partition("=")
        if equals:
            yield from _options(name, options, catalog)
        else:
            passes = catalog.passes.items()
            yield from (Choice(n, name, PASS, f"on {anchor_of(e)}") for n, e in passes if not e.interface)


def _in_pipeline(before: str, catalog: Catalog, on_top: bool) -> Iterator[Choice]:
    opened: list[re.Match[str]] = []
    for token in _TOKEN.finditer(before):
        if token[2]:
            opened.append(token)
        elif token[0] in (")", "}") and opened:
            opened.pop()
    if opened and opened[-1][2] == "{":
        yield from _options(opened[-1][1], before[opened[-1].end() :], catalog)
        return
    typed = _NAME_BREAK.split(before)[-1]
    if before.removesuffix(typed).rstrip().endswith((")", "}")):
        return
    outermost = not opened and catalog.habits.wrapped
    anchors = [catalog.top] if outermost and on_top else catalog.operation_names()
    yield from (Choice(name, typed, NESTING, "anchor", 1) for name in anchors + ["any"] * catalog.habits.any)
    if not outermost:
        anchor = opened[-1][1] if opened else catalog.top
        for name, entry in catalog.passes.items():
            if fits(entry, anchor, catalog):
                yield Choice(name, typed, PASS, f"on {anchor_of(entry)}")


def _options(name: str, before: str, catalog: Catalog) -> Iterator[Choice]:
    known = catalog.passes[name].options if name in catalog.passes else {}
    *given, typed = re.split(r"\s", before)
    key, equals, value = typed.partition("=")
    if not equals:
        taken = {item.partition("=")[0] for item in given}
        yield from (
            Choice(f"{k}=", typed, PARAMETER, expected(v)) for k, v in known.items() if k not in taken
        )
    elif kind := known.get(key):
        words = ("true", "false") if kind.kind == "bool" else kind.choices
        yield from (Choice(word, value.rpartition(",")[2], VALUE) for word in words if word)
