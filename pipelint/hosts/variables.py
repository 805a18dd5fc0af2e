"""Values that are defined in one place and used in others, and when a definition may be rewritten."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pipelint.hosts.excerpt import Excerpt, Piece, View, nesting
from pipelint.model import HOLE, Edit, Site, Span, Unwritable
from pipelint.sites.tools import named_by_variable

MAX_DEPTH = 20
"""A variable that is defined through more variables than this counts as unknown."""

MAX_VALUE = 100_000
"""So does one with a longer value: definitions that double each other would otherwise fill the memory."""

ECHO = re.compile(
    r'echo(?: -[en]+)? +"(?![^\s"]*opt\b)(?=[^"$]*[A-Za-z][ :])'
    r'(?:[^"`$\\]|\$[\w@<^*]|\$[{(]\w+[)}])*"(?: ?>&2)?'
)
"""A message: one string in double quotes that starts with words of its own, and is no command."""

_NAME = re.compile(r"(?:[$%@]|\$<TARGET_FILE:|\$ENV|\$\{\{\s*\w+\.)[({]?([\w-]+)")


def within_limits(value: View) -> bool:
    return len(value.text) <= MAX_VALUE and nesting(value) < MAX_DEPTH


class Ledger:
    """Which mentions of a file's variables end up in the words of its sites."""

    def __init__(
        self, view: View, mention: re.Pattern[str], messages: Callable[[], Iterable[Span]] = tuple
    ) -> None:
        """A match of `mention` starts where a use would, and its last group is the variable's name.

        `messages` are the parts of the view that only tell the user something, and so may change.
        """
        self.view, self.mention, self._messages = view, mention, messages
        self.reread = False  # a shell reads a message after the values are put into it
        self.sites: list[Site] = []
        self.escaping: set[str] = set()  # names that something outside the file reads

    @cached_property
    def _mentions(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for match in self.mention.finditer(self.view.text):
            at = self.view.locate(Span(match.start(), match.start() + 1)).start
            found.setdefault(match[match.lastindex or 0], []).append(at)
        return found

    @cached_property
    def _shown(self) -> dict[int, str]:
        """The names that are mentioned in messages, by their place."""
        return {
            self.view.locate(Span(match.start(), match.start() + 1)).start: match[match.lastindex or 0]
            for span in self._messages()
            for match in self.mention.finditer(self.view.text, *span)
        }

    @cached_property
    def unquotable(self) -> set[str]:
        """The variables whose own double quotes would end those of a message."""
        return set(self._shown.values()) if self.reread else set()

    @cached_property
    def _followed(self) -> dict[tuple[str, int], set[str]]:
        """For each mention that reaches a site, the variables that it passes through on the way."""
        found: dict[tuple[str, int], set[str]] = {}
        for site in self.sites:
            for argument in getattr(site.place, "arguments", ()):
                for chain in uses(argument.value, Span(0, len(argument.value.text))):
                    own = [use for use in chain if use.ledger is self]
                    for depth, use in enumerate(own):
                        found.setdefault((use.name, use.at), set()).update(u.name for u in own[:depth])
        return found

    def reaches_site(self, name: str) -> bool:
        return any((name, at) in self._followed for at in self._mentions.get(name, ()))

    @cached_property
    def shared(self) -> set[str]:
        """The variables with a mention that reaches no site, and those that they are defined through."""
        made_of: dict[str, set[str]] = {}
        for (name, _), outer in self._followed.items():
            for user in outer:
                made_of.setdefault(user, set()).add(name)
        shared = self.escaping | {
            name
            for name, places in self._mentions.items()
            for at in places
            if (name, at) not in self._followed and at not in self._shown
        }
        pending = list(shared)
        while pending:
            new = made_of.get(pending.pop(), set()) - shared
            shared |= new
            pending += new
        return shared


class Use(NamedTuple):
    """A variable's value, seen from one place that names it."""

    name: str
    ledger: Ledger
    value: View
    mention: Piece

    @property
    def text(self) -> str:
        return self.value.text

    @property
    def nesting(self) -> int:
        return nesting(self.value) + 1

    @property
    def at(self) -> int:
        start = self.mention.span.start
        return self.mention.below.locate(Span(start, start + 1)).start

    def locate(self, span: Span) -> Span:
        return self.value.locate(span)

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        breaks_message = self.name in self.ledger.unquotable and any(
            '"' in text for text in (self.text, *(edit.text for edit in edits))
        )
        if self.name in self.ledger.shared or breaks_message:
            raise Unwritable(f"it comes from `{self.name}`, which has other uses that would change too")
        return self.value.write(edits)

    def piece(self, quote: Callable[[str], str] = str) -> Piece:
        return Piece(self.text, self, Span(0, len(self.text)), quote)


class Expansion(Excerpt):
    """Text in which the values of variables stand for their names."""

    __slots__ = ()

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        """A word or a quote mark added after a variable goes beside its name, not into its definition."""
        if not self.nesting:
            return super().write(edits)
        inside, written = [], []
        opened = None  # the piece that took the last lone quote mark: its partner belongs with it
        for edit in sorted(edits, key=lambda edit: edit.span):
            piece, _, end = self.parts(edit.span)[0]
            mark = edit.text in ("'", '"')
            added = edit.span.start == edit.span.end and (edit.text[:1] == " " or mark)
            at_end = added and end == len(piece.text) and not (mark and opened is piece)
            if at_end and isinstance(use := piece.below, Use) and piece.span.end == len(use.text):
                after = Span(use.mention.span.end, use.mention.span.end)
                written += Excerpt([use.mention._replace(text="", span=after)]).write(
                    [Edit(Span(0, 0), edit.text)]
                )
            else:
                inside.append(edit)
                opened = piece if mark else opened
        return super().write(inside) + written


def uses(view: View, span: Span) -> Iterator[tuple[Use, ...]]:
    """For each run of a span, the variables that it comes through, outermost first."""
    if isinstance(view, Use):
        yield from ((view, *chain) for chain in uses(view.value, span))
    elif isinstance(view, Excerpt) and view.nesting:
        for piece, start, end in view.parts(span):
            yield from uses(piece.below, piece.spelling(start, end))
    else:
        yield ()


def sources(view: View, span: Span) -> set[tuple[int, ...]]:
    """Tells apart the uses of variables that a span is put together from."""
    if not nesting(view):
        return {()}
    return {tuple(use.at for use in chain) for chain in uses(view, span)}


def is_contiguous(view: View, span: Span) -> bool:
    """Whether the file spells a span in one place, character by character."""
    found = view.locate(span)
    return found.end - found.start == span.end - span.start and len(sources(view, span)) == 1


def outline(view: View, span: Span) -> Span:
    """The characters of the file that spell a span, with variables left where they are named."""
    if isinstance(view, Use):
        return outline(view.mention.below, view.mention.span)
    if not isinstance(view, Excerpt) or not view.nesting:
        return view.locate(span)
    parts = view.parts(span)
    first, last = (outline(piece.below, piece.spelling(a, b)) for piece, a, b in (parts[0], parts[-1]))
    return Span(first.start, last.end) if last.end >= first.start else first


def name_at(view: View, offset: int) -> str | None:
    """The name of the variable that a hole stands for. Of several, one that names a tool is preferred."""
    if isinstance(view, Use):
        return view.name if named_by_variable(view.name) else name_at(view.value, offset)
    own: Callable[[int], str | None] | None = getattr(view, "name_at", None)
    if own or not isinstance(view, Excerpt):
        return own(offset) if own else None
    piece, start, end = view.parts(Span(offset, offset + 1))[0]
    span = piece.spelling(start, end)
    if piece.below.text[span.start : span.end] == HOLE:
        return name_at(piece.below, span.start)
    match = _NAME.match(piece.below.text, span.start, span.end)
    return match[1].replace("-", "_") if match else None
