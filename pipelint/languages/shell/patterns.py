"""Words that the shell turns into other words before a command sees them: braces and globs."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import islice, product

from pipelint.flow.values import Items
from pipelint.model import Shape, Span, Unknown
from pipelint.text.shell_words import is_plain
from pipelint.text.views import fixed, hole
from pipelint.text.writer import Argument

_MOST_WORDS = 32  # each may be a turn of a loop
_BRACES = re.compile(r"\{([^{},]*,[^{}]*|[^{}.]+\.\.[^{}]+)\}")
_RANGE = re.compile(r"(0|[1-9][0-9]{0,8})\.\.(0|[1-9][0-9]{0,8})")
_GLOB = re.compile(r"\*|\?|\[[^\[\]]+\]")


def _choices(inside: str) -> Iterable[str] | None:
    if counted := _RANGE.fullmatch(inside):
        first, last = map(int, counted.groups())
        step = 1 if first <= last else -1
        return map(str, range(first, last + step, step)[: _MOST_WORDS + 1])
    return inside.split(",") if "," in inside else None


def braced(word: str, at: Span) -> Items | None:
    """The words of `-{dce,gvn}` or `O{0..3}`, which no fix can edit. None for any other kind of word."""
    parts = _BRACES.split(word)
    if len(parts) == 1 or not is_plain("".join(parts)):
        return None
    choices = [_choices(part) if number % 2 else [part] for number, part in enumerate(parts)]
    words = list(islice(product(*(choice or () for choice in choices)), _MOST_WORDS + 1))
    if not 0 < len(words) <= _MOST_WORDS:
        return Items([Argument(hole(Unknown("its braces are not followed", at, shape=Shape.WORDS)))])
    return Items([Argument(fixed(text, at)) for text in map("".join, words) if text])


def globbed(word: str, at: Span) -> Items | None:
    """For `*` or `loop-*`. With an ending or a folder, a pattern is no pass, and can stand for its files."""
    if not _GLOB.search(word) or not re.fullmatch(r"[\w-]*", _GLOB.sub("", word)):
        return None
    return Items([Argument(hole(Unknown("it is the name of a file", at, shape=Shape.WORDS)))])
