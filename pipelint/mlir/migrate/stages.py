"""Rewrites that follow one another, as one rewrite of the command that is written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, count

from pipelint.mlir.migrate.draft import Draft
from pipelint.model import HOLE, Change, Command, MergeStderr, Span, Unwritable, apply_changes

_TOKEN = re.compile(r"[\w.-]+|.", re.DOTALL)
_LONGEST_DIFF = 3000  # tokens: matching is quadratic


class Stages:
    def __init__(self, command: Command) -> None:
        self._first = command
        self._slots = [[word] for word in command.words]  # what each word has become

    @property
    def command(self) -> Command:
        return self._first._replace(words=tuple(word for slot in self._slots for word in slot))

    def apply(self, changes: Sequence[Change]) -> None:
        by_word: dict[int, list[Change]] = {}
        for change in changes:
            if not isinstance(change, MergeStderr):
                by_word.setdefault(change.word, []).append(change._replace(word=0))
        numbers = count()
        self._slots = [
            [new for word in slot for new in apply_changes([word], by_word.get(next(numbers), ()))]
            for slot in self._slots
        ]

    def draft(self, pipelines: set[int]) -> Draft:
        """Only what differs is changed in the words that are `pipelines`. Raises `Unwritable`."""
        draft = Draft(self._first.words)
        for index, (word, slot) in enumerate(zip(self._first.words, self._slots, strict=True)):
            if len(slot) == 1 and (index in pipelines or HOLE in word or slot == [word]):
                _differences(draft, index, slot[0])
            elif HOLE in word or HOLE in "".join(slot):
                raise Unwritable("a part of what would change is not written out here")
            else:
                draft.whole[index] = tuple(slot)
        return draft


def _differences(draft: Draft, word: int, text: str) -> None:
    if draft.words[word] == text:
        return
    old, new = _TOKEN.findall(draft.words[word]), _TOKEN.findall(text)
    if len(old) + len(new) > _LONGEST_DIFF:
        raise Unwritable("the pipeline is too long for a change of its shape")
    starts = list(accumulate(map(len, old), initial=0))
    for action, first, last, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if action != "equal":
            if HOLE in new[start:end]:
                raise Unwritable("a part of a pass that would have to move is not written out here")
            draft.put(word, Span(starts[first], starts[last]), "".join(new[start:end]))
