"""Strings that a program puts together from several literals."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from os.path import commonprefix

from pipelint.model import HOLE, Edit, Span
from pipelint.text.views import Excerpt, View

_TOKEN = re.compile(r"[\w-]+|.", re.DOTALL)
_LONGEST_DIFF = 600  # tokens: matching is quadratic


def shortest(view: View, edit: Edit) -> Edit:
    """The edit without what it leaves as it is, at either end."""
    (start, end), new = edit
    old = view.text[start:end]
    head = len(commonprefix([old, new]))  # noqa: RUF071 (these are no paths)
    tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))  # noqa: RUF071
    return Edit(Span(start + head, end - tail), new[head : len(new) - tail])


class Text(Excerpt):
    """A change to it leaves each part of the text in the literal that holds it."""

    __slots__ = ()

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        return super().write(self.narrowed(edits))

    def narrowed(self, edits: Sequence[Edit]) -> list[Edit]:
        small: list[Edit] = []
        for edit in sorted(edits, key=lambda edit: edit.span):
            if small and small[-1].span.end == edit.span.start and not small[-1].text and not edit.text:
                edit = Edit(Span(small.pop().span.start, edit.span.end), "")
            small += self._differences(edit) if edit.text and len(self.parts(edit.span)) > 1 else [edit]
        ends = [edit.span.start for edit in small[1:]] + [len(self.text)]
        return [self._attached(edit, end) for edit, end in zip(small, ends, strict=False)]

    def _differences(self, edit: Edit) -> Iterator[Edit]:
        from difflib import SequenceMatcher

        old = list(_TOKEN.finditer(self.text, *edit.span))
        new = _TOKEN.findall(edit.text)
        if len(old) + len(new) > _LONGEST_DIFF:
            yield edit
            return
        starts = [token.start() for token in old] + [edit.span.end]
        matcher = SequenceMatcher(None, [token[0] for token in old], new, autojunk=False)
        for action, first, last, new_first, new_last in matcher.get_opcodes():
            if action != "equal":
                yield Edit(Span(starts[first], starts[last]), "".join(new[new_first:new_last]))

    def _attached(self, edit: Edit, next_edit: int) -> Edit:
        """Settles which literal takes an edit at the border of two.

        A deleted word takes the separator after it rather than the last character of another literal. An
        insertion joins what is before it, unless it opens an adaptor or a hole is there.
        """
        start, end = edit.span
        if end >= next_edit or self.text[end] == HOLE:
            return edit
        if start != end:
            (piece, first, last), *others = self.parts(edit.span)
            straddles = last - first == 1 and any(other.below is not piece.below for other, _, _ in others)
            slides = not edit.text and straddles and self.text[start] == self.text[end]
            return Edit(Span(start + 1, end + 1), "") if slides else edit
        if edit.text.endswith("(") or self.text[start - 1 : start] == HOLE:
            return Edit(Span(start, end + 1), edit.text + self.text[end])
        return edit


def concatenated(texts: Sequence[Excerpt]) -> Excerpt:
    return texts[0] if len(texts) == 1 else Text([text.piece() for text in texts])
