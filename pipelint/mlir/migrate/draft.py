"""A rewrite in the making: edits within words, and what there is to say of them."""

from __future__ import annotations

from collections.abc import Iterator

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

    def _splices(self, word: int) -> Iterator[Splice]:
        """A splice is never empty, so an insertion takes in a character beside it."""
        whole = self.words[word]
        runs: list[list[Edit]] = []
        for edit in sorted(self.edits[word], key=lambda edit: edit.span):
            if runs and edit.span.start == runs[-1][-1].span.end:
                runs[-1].append(edit)
            else:
                runs.append([edit])
        taken = 0
        for run in runs:
            start, end = run[0].span.start, run[-1].span.end
            text = "".join(edit.text for edit in run)
            if start == end:
                after = whole[end : end + 1].strip(HOLE)
                before = whole[max(start - 1, taken) : start].strip(HOLE)
                # Towards the inside of the pipeline, so that the text lands within its quotes.
                if after and (text.endswith(("(", ",")) or not before):
                    end, text = end + 1, text + after
                elif before:
                    start, text = start - 1, before + text
                else:
                    raise Unwritable("the place for the new text is not written out here")
            if HOLE in whole[start:end]:
                raise Unwritable("a part of what would change is not written out here")
            taken = end
            yield Splice(word, Span(start, end), text)
