"""A rewrite in the making: edits within words, and what there is to say of them."""

from __future__ import annotations

from pipelint.mlir.catalog.history import Fate
from pipelint.model import (
    HOLE,
    Change,
    Edit,
    Problem,
    Replace,
    Rewrite,
    Span,
    Splice,
    Unwritable,
    apply_edits,
)
from pipelint.pipeline.printer import anchored


class Draft:
    def __init__(self, words: tuple[str, ...]) -> None:
        self.words = words
        self.edits: dict[int, list[Edit]] = {}
        self.whole: dict[int, tuple[str, ...]] = {}  # what stands in the place of whole words
        self.risks: list[str] = []
        self.remarks: list[Problem] = []

    def put(self, word: int, span: Span, text: str) -> None:
        if self.words[word][span.start : span.end] != text:
            self.edits.setdefault(word, []).append(Edit(span, text))

    def insert(self, word: int, at: int, text: str) -> None:
        self.put(word, Span(at, at), text)

    def enclose(self, word: int, span: Span, before: str, after: str) -> None:
        """Insert text around a span, outside of all else that is inserted at its ends."""
        inner = self.edits.get(word, [])
        ends = [Edit(Span(span.start, span.start), before), *inner, Edit(Span(span.end, span.end), after)]
        self.edits[word] = [edit for edit in ends if edit.text or edit.span.start < edit.span.end]

    def follow(self, rule: str, word: int, span: Span, name: str, fate: Fate) -> None:
        """Take on the risks and the remarks of a change that the draft makes."""
        self.risks += fate.risks
        for change in fate.changes:
            if change.to and change.advice:
                self.remarks.append(Problem(rule, "warning", word, span, fate.told(name), help=change.advice))

    def take(self, word: int, span: Span) -> str:
        """A part of a word as the edits leave it, to be written elsewhere. The word's edits go with it."""
        whole = self.words[word]
        if HOLE in whole:
            raise Unwritable("a part of a pass that would have to move is not written out here")
        edits = [edit for edit in self.edits.pop(word, []) if edit.span.start >= span.start]
        edited = apply_edits(whole, edits)
        return edited[span.start : len(edited) - (len(whole) - span.end)]

    def rewrite(self) -> Rewrite | None:
        """Raises `Unwritable`."""
        changes: list[Change] = [splice for word in sorted(self.edits) for splice in self._splices(word)]
        changes += [Replace(word, words) for word, words in sorted(self.whole.items())]
        return Rewrite(tuple(changes), "; ".join(dict.fromkeys(self.risks))) if changes else None

    def _splices(self, word: int) -> list[Splice]:
        whole, edits = self.words[word], sorted(self.edits[word], key=lambda edit: edit.span)
        if any(HOLE in whole[start:end] for (start, end), _ in edits):
            raise Unwritable("a part of what would change is not written out here")
        placed = anchored(whole, edits)
        if placed is None:
            raise Unwritable("the place for the new text is not written out here")
        return [Splice(word, *edit) for edit in placed]
