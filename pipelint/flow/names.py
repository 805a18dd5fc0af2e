"""Which mentions of a name the evaluator has made sense of. A fix is safe only if that is all of them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pipelint.flow.ir import COMMAND
from pipelint.model import Span

ANY = "*"
"""The name of a read whose variable is computed, and so may be any."""


def label(name: str) -> str:
    """A variable as its file spells it. After the `#` stands what keeps it apart from others of that name."""
    return name.partition("#")[0].removeprefix(COMMAND)


def plain_words(texts: Iterable[str]) -> set[str]:
    """Those that could be the name of a variable, and are not there to read it."""
    return set(re.findall(r"(?<![\w{])\w[\w.-]*", " ".join(texts)))


class Names:
    """Each span is that of the expression or the statement, and may be wider than the name."""

    def __init__(self) -> None:
        self.read: defaultdict[str, set[Span]] = defaultdict(set)  # and found to mean some definition
        self.lost: defaultdict[str, set[Span]] = defaultdict(set)  # looked up in vain
        self.defined: defaultdict[str, set[Span]] = defaultdict(set)
        self.changed: dict[str, str] = {}  # each by a function of which no call is in view
        self.messages: set[Span] = set()


def any_within(offsets: Sequence[int], span: Span) -> bool:
    return bisect_left(offsets, span.start) < bisect_left(offsets, span.end)


def outside(offsets: Sequence[int], spans: Iterable[Span]) -> list[int]:
    """Those of the offsets, which are in order, that lie in none of the spans."""
    covered: set[int] = set()
    for start, end in spans:
        covered.update(offsets[bisect_left(offsets, start) : bisect_left(offsets, end)])
    return [offset for offset in offsets if offset not in covered]


def undefined(offsets: Sequence[int], definitions: Iterable[Span]) -> list[int]:
    """A definition spells its name once, before anything else in it does."""
    left = list(offsets)
    for start, end in sorted(definitions, key=lambda span: span.end - span.start):
        if (index := bisect_left(left, start)) < len(left) and left[index] < end:
            del left[index]
    return left
