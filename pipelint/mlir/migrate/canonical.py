"""Canonical text. MLIR infers no nesting, so all that can differ from it is white space and empty braces."""

from __future__ import annotations

from collections.abc import Iterator

from pipelint.mlir.command import Reading
from pipelint.mlir.syntax import print_pipeline
from pipelint.model import HOLE, Span, Splice


def deletions(reading: Reading) -> Iterator[Splice]:
    """The canonical text is the written one with some characters left out."""
    for part in reading.parts:
        # A hole may open a quote, in which white space counts.
        if part.text is None or HOLE in part.text.text:
            continue
        word, position = reading.command.words[part.word], part.text.start
        for character in print_pipeline(node.element for node in part.nodes):
            found = word.index(character, position)
            if found > position:
                yield Splice(part.word, Span(position, found), "")
            position = found + 1
        if position < len(word):
            yield Splice(part.word, Span(position, len(word)), "")
