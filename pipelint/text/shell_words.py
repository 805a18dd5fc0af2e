"""The value of a shell word, and how new text is quoted in it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from pipelint.model import HOLE, Edit, Span, Unwritable, apply_edits
from pipelint.text.literals import forbidding
from pipelint.text.views import Excerpt, Expansion, Piece, Quote, Use, View, is_contiguous
from pipelint.text.writer import Argument, Slot

HERE_DOCUMENT = "<<"

FLAG = re.compile(r"(?:--?|(?=[A-Za-z_]))[\w.,:-]*=")
_SPECIAL = re.compile(r"[^\w@%+=:,./\0-]")
_EXPANSION = r"(?P<expansion>\$(?:[A-Za-z_]\w*|[0-9@*#?$!({-])|`)"
_JOIN = r"(?P<join>\\\r?\n)"
_SEGMENT = {
    "": re.compile(
        rf"""{_JOIN}|\\(?P<escape>.)|(?P<mark>\$?['"])|{_EXPANSION}|(?P<process>[<>]\()|[^\\'"$`]+|.""", re.S
    ),
    "'": re.compile(r"(?P<mark>')|[^']+"),
    "$'": re.compile(r"(?P<mark>')|\\(?P<escape>['\"\\])|(?P<code>\\.)|[^'\\]+|.", re.S),
    '"': re.compile(rf'{_JOIN}|\\(?P<escape>["\\$`])|(?P<mark>")|{_EXPANSION}|[^\\"$`]+|.', re.S),
    HERE_DOCUMENT: re.compile(rf"\\(?P<escape>[\\$`])|{_EXPANSION}|[^\\$`]+|.", re.S),
}
_QUOTED_WORD = re.compile(r"""((?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)|\S""", re.DOTALL)
_CONTINUATION = re.compile(r"\\\r?\n|(\$?['\"])")


class _NeedsQuotes(Unwritable):
    """The text is special where it would land."""


_bare = forbidding(_SPECIAL.pattern, "it would need quotes, and there is no place for them", _NeedsQuotes)


def _escaping(special: str) -> Quote:
    table = str.maketrans({char: f"\\{char}" for char in special})
    return lambda text: text.translate(table)


_QUOTE: dict[str, Quote] = {
    "": _bare,
    "'": lambda text: text.replace("'", "'\\''"),
    "$'": _escaping("\\'"),
    '"': _escaping('\\"$`'),
    HERE_DOCUMENT: _escaping("\\$`"),
}


unsplit = forbidding(r"[\s*?[]", "the variable is used without quotes, so the shell would split or expand it")
"""For a variable that is used without quotes. The shell splits and globs it, and that is all."""


def spell(word: str) -> str:
    """A whole word as people write it: bare if it can be, else with quotes round a flag's value."""
    if word and not _SPECIAL.search(word):
        return word
    flag = FLAG.match(word) if word.startswith("-") else None
    cut = flag.end() if flag else 0
    return word[:cut] + "'" + _QUOTE["'"](word[cut:]) + "'"


def pieces(view: View, span: Span, ends: Mapping[int, int], mark: str = "") -> Iterator[Piece]:
    """The runs of a word, with a hole for each expansion. `ends` says where each substitution ends."""
    text, position = view.text, span.start
    while match := _SEGMENT[mark].match(text, position, span.end):
        start, position, kind = match.start(), match.end(), match.lastgroup
        if kind == "mark":
            if not mark and text[position : position + 1] == match[0][-1]:  # "" is a word
                yield Piece("", view, Span(position, position), _QUOTE[match[0][-1]])
            mark = "" if mark else match[0].replace('$"', '"')
        elif kind in ("expansion", "process", "code"):
            position = ends.get(start) or _end_in_document(text, match, span.end)
            yield Piece(HOLE, view, Span(start, position), _QUOTE[mark])
        elif kind != "join":
            yield Piece(match[kind or 0], view, Span(start, position), _QUOTE[mark])


def _end_in_document(text: str, match: re.Match[str], limit: int) -> int:
    """The scanner does not look into here-documents, so their substitutions end at the first closer."""
    closer = {"${": "}", "$(": ")", "`": "`"}.get(match[0])
    return (text.find(closer, match.end(), limit) + 1 or limit) if closer else match.end()


def is_unquoted(piece: Piece) -> bool:
    return piece.quote is _bare


def split_quoted(view: View, span: Span, check: Quote = str) -> list[Argument] | None:
    """The words of a text in which only blanks and quotes are special, as `shlex` reads it.

    None where a quote is never closed. `check` may refuse new text.
    """

    def quoted(text: str) -> str:
        return spell(check(text)) if re.search(r"""[\s'"\\]""", text) else check(text)

    found = []
    for match in _QUOTED_WORD.finditer(view.text, *span):
        if not match[1]:
            return None
        slot = Slot(view, Span(*match.span()), quoted)
        runs = [
            run._replace(quote=quoted) if is_unquoted(run) else run for run in pieces(view, slot.span, {})
        ]
        found.append(Argument(Excerpt(runs or [Piece("", view, slot.span, None)]), slot, slot))
    return found


class Word(Expansion):
    """The value of a word, or of the right side of an assignment, that is spelled at `span` of `view`."""

    __slots__ = ("span", "view")

    def __init__(self, runs: Sequence[Piece], view: View, span: Span) -> None:
        super().__init__(runs or [Piece("", view, span, _bare)])
        self.view, self.span = view, span

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        self._keep_names_apart(edits)
        try:
            written = super().write(edits)
        except _NeedsQuotes:
            return self._requoted(edits)
        joins = [Edit(span, "") for edit in edits if not edit.text for span in self._continuations(edit.span)]
        return written + self.view.write(joins) if joins else written

    def _continuations(self, span: Span) -> Iterator[Span]:
        """The backslashes and line breaks inside a span. They go with the text round them."""
        for (before, _, _), (after, _, _) in pairwise(self.parts(span)):
            gap = Span(before.span.end, after.span.start)
            if before.below is after.below is self.view and re.fullmatch(_JOIN, self.view.text[slice(*gap)]):
                yield gap

    def _keep_names_apart(self, edits: Sequence[Edit]) -> None:
        for span, text in edits:
            piece, _, end = self.parts(Span(span.start, span.start))[0]
            mention = piece.below.mention if isinstance(piece.below, Use) else piece
            spelled = mention.below.text[mention.span.start : mention.span.end]
            after_name = mention.text == HOLE and end == len(piece.text) and re.fullmatch(r"\$\w+", spelled)
            if after_name and re.match(r"\w", text or self.text[span.end : span.end + 1]):
                raise Unwritable(f"the new text would run into the name of `{spelled}`")

    def _requoted(self, edits: Sequence[Edit]) -> list[Edit]:
        """Make the edits, and put one pair of quotes round the whole value."""
        text, (start, end) = self.view.text, self.span
        flag = FLAG.match(text, start, end) if text.startswith("-", start) else None
        cut = len(flag[0]) if flag and all(edit.span.start >= len(flag[0]) for edit in edits) else 0
        start += cut
        value = Span(start, end)
        # A variable or a continuation would be mere text between single quotes.
        alive = re.search(r"[$`\0]|\\\r?\n", text[start:end])
        if not alive and is_contiguous(self.view, value):
            new = apply_edits(self.text, edits)[cut:]
            return self.view.write([Edit(value, "'" + _QUOTE["'"](new) + "'")])
        if "$@" in text[start:end] or "[@]" in text[start:end]:
            raise Unwritable("it would need quotes, which change what an array gives")
        mark = '"' if alive else "'"
        below = _Collector(text)
        marks, runs, position = [Edit(Span(start, start), mark)], [], start
        for piece in self.pieces:
            own = piece.below.mention if isinstance(piece.below, Use) else piece
            if own.below is self.view and own.span.end > start:
                marks += _quote_marks(text, position, own.span.start)
                position = own.span.end
                spelled = text[max(own.span.start, start) : position]
                if own.text != HOLE and (spelled.startswith("\\") or _QUOTE[mark](spelled) != spelled):
                    raise Unwritable("it would need quotes, and its escapes would change meaning in them")
            runs.append(piece._replace(below=below, quote=_QUOTE[mark]) if own is piece else piece)
        elsewhere = Excerpt(runs).write(edits)
        closing = [*_quote_marks(text, position, end), Edit(Span(end, end), mark)]
        return elsewhere + self.view.write(marks + below.edits + closing)


def is_bare(value: View, special: str) -> bool:
    """Whether a word of a shell has one of these characters outside quotes."""
    pieces = value.pieces if isinstance(value, Word) else ()
    unescaped = (piece for piece in pieces if piece.span.end - piece.span.start == len(piece.text))
    return any(piece.quote is _bare and char in piece.text for piece in unescaped for char in special)


def is_plain(spelled: str) -> bool:
    """Whether a word is spelled as it reads, as most are."""
    return not _SPECIAL.search(spelled)


def plain_argument(view: View, span: Span) -> Argument:
    slot = Slot(view, span, spell)
    return Argument(Word([Piece(slot.text, view, span, _bare)], view, span), slot, slot)


def plain_arguments(view: View, spans: Sequence[Span]) -> list[Argument]:
    return [plain_argument(view, span) for span in spans]


def _quote_marks(text: str, start: int, end: int) -> list[Edit]:
    return [Edit(Span(*match.span()), "") for match in _CONTINUATION.finditer(text, start, end) if match[1]]


class _Collector:
    """Holds edits back, so that they reach the script together with the quote marks round them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.edits: list[Edit] = []

    def locate(self, span: Span) -> Span:
        return span

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        self.edits += edits
        return []
