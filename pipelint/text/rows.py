"""Adding and deleting the items of a list or the arguments of a call, in the layout that they have."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from pipelint.model import Edit, Span, Unwritable
from pipelint.text.literals import escaping
from pipelint.text.searching import united
from pipelint.text.strings import Text
from pipelint.text.views import Document, Excerpt, View

_BLANKS = re.compile(r"[ \t]*")
_QUOTE_MARK = re.compile("[\"']")
_COMMENT = r"#[^\r\n]*|//[^\r\n]*|/\*.*?\*/"
_COMMA = re.compile(rf"(?:{_COMMENT})|(,)|[)\]}}]", re.DOTALL)
_REST_OF_LINE = re.compile(r"[ \t]*((?:#|//)[^\r\n]*)?(\r?\n|\Z)")
_STRING = re.compile(r"""r#+".*?"#+|"[^"]*"|'[^']*'""")
_ONLY_SEPARATORS = re.compile(r"[\s,\\]*")


class Fate(NamedTuple):
    """What becomes of one item of a list."""

    kept: bool
    added: tuple[str, ...] = ()  # after it, or in its place
    changed: bool = False  # it and those added are one new thing, so a comment on it goes after them all


def _before_blanks(text: str, position: int) -> int:
    while position and text[position - 1] in " \t":
        position -= 1
    return position


def _line_break(text: str, position: int) -> str | None:
    """The newline and indentation before something that starts its line."""
    start = _before_blanks(text, position)
    if text[start - 1 : start] != "\n":
        return None
    return ("\r\n" if text[start - 2 : start] == "\r\n" else "\n") + text[start:position]


def _with_its_space(text: str, span: Span) -> Span:
    """What to delete with a span so that no gap or empty line is left. A comment after it stays."""
    rest = _REST_OF_LINE.match(text, span.end)
    if rest is None or (rest[1] and _line_break(text, span.start)):
        blanks = _BLANKS.match(text, span.end)
        return Span(span.start, blanks.end() if blanks else span.end)
    end = rest.end() if _line_break(text, span.start) else span.end
    return Span(_before_blanks(text, span.start), end)


def _spelled(words: Sequence[str], text: str, neighbours: Span) -> list[str]:
    found = _QUOTE_MARK.search(text, *neighbours)
    mark = found[0] if found else '"'
    return [mark + escaping(mark)(word) + mark for word in words]


class Adjacent(Text):
    """Literals that are written side by side, at `spans`. One that a change empties goes."""

    def __init__(self, texts: Sequence[Excerpt], document: Document, spans: Sequence[Span]) -> None:
        super().__init__([text.piece() for text in texts])
        self._document, self._spans = document, spans

    def write(self, edits: Sequence[Edit]) -> list[Edit]:
        text, base = self._document
        local = Document("", -base).write(super().write(edits))
        return self._document.write(_without_empty_literals(text, local, self._spans))


def _without_empty_literals(text: str, edits: list[Edit], literals: Sequence[Span]) -> list[Edit]:
    emptying = {edit.span: index for index, edit in enumerate(edits) if not edit.text}
    tidy = list(edits)
    for before, literal in pairwise(literals):
        plain = re.compile(r"""\w*["'](.*)["']""").fullmatch(text, *literal)
        index = emptying.get(Span(*plain.span(1))) if plain else None
        if index is None:
            continue
        if _ONLY_SEPARATORS.fullmatch(text, before.end, literal.start):
            tidy[index] = Edit(Span(before.end, literal.end), "")
        elif _line_break(text, literal.start):
            tidy[index] = Edit(_with_its_space(text, literal), "")
    return edits if _overlap(tidy) else tidy


def _overlap(edits: Sequence[Edit]) -> bool:
    return any(first.end > second.start for first, second in pairwise(sorted(edit.span for edit in edits)))


class Push(NamedTuple):
    """A statement that adds one item to a list: `command.append("-S")`."""

    document: View
    statement: Span
    argument: Span

    def rewrite(self, fates: Mapping[int, Fate]) -> list[Edit]:
        text, (kept, added, _) = self.document.text, fates[0]
        before = text[self.statement.start : self.argument.start]
        after = text[self.argument.end : self.statement.end]
        line_break = _line_break(text, self.statement.start)
        rest = _REST_OF_LINE.match(text, self.statement.end)
        if not line_break or not rest or re.search(_COMMENT, before + after):
            raise Unwritable("the statement that adds it does not stand on a line of its own")
        words = _spelled(added, text, self.argument)
        if not kept and not words:
            return self.document.write([Edit(_with_its_space(text, self.statement), "")])
        edits = [] if kept else [Edit(self.argument, words.pop(0))]
        if words:
            lines = "".join(line_break + before + word + after for word in words)
            edits.append(Edit(Span(rest.start(2), rest.start(2)), lines))
        return self.document.write(edits)


class Link(NamedTuple):
    """A call in a chain that adds one item to a list: `.arg("-S")`."""

    document: View
    call: Span  # from its dot
    argument: Span
    is_first: bool  # without it, a bare variable may be left as a statement

    def rewrite(self, fates: Mapping[int, Fate]) -> list[Edit]:
        text, (kept, added, _), (start, end) = self.document.text, fates[0], self.call
        before, after = text[start : self.argument.start], text[self.argument.end : end]
        words, line_break = _spelled(added, text, self.argument), _line_break(text, start) or ""
        if re.search(_COMMENT, before + after):
            raise Unwritable("a comment would be lost")
        if not kept and not words:
            if self.is_first:
                raise Unwritable("the first call of a chain would have to go")
            above = text[text.rfind("\n", 0, start - len(line_break)) + 1 : start]
            gone = Span(start - len(line_break) * ("//" not in above), end)
            return self.document.write([Edit(gone, "")])
        edits = [] if kept else [Edit(self.argument, words.pop(0))]
        more = "".join(line_break + before + word + after for word in words)
        return self.document.write([*edits, *[Edit(Span(end, end), more)] * bool(more)])


class Display(NamedTuple):
    """Expressions with commas between them, in brackets."""

    document: View
    elements: Sequence[Span]
    is_tuple: bool = False  # Python's, which is no tuple once it has lost its last comma
    closed: bool = False  # the language allows no comma after the last
    statement: Span | None = None  # one that only adds these to a list, and so goes when they all do

    def rewrite(self, fates: Mapping[int, Fate]) -> list[Edit]:
        text = self.document.text
        deleted = {index for index, fate in fates.items() if fate == Fate(kept=False)}
        if len(deleted) == len(self.elements):
            statement = self.statement
            if statement and _line_break(text, statement.start) and "#" not in text[slice(*statement)]:
                return self.document.write([Edit(_with_its_space(text, statement), "")])
        edits = [self._addition(index, fate) for index, fate in fates.items() if fate.added]
        last = len(self.elements) - 1
        if self.is_tuple and deleted == set(range(last)) and not edits and self._comma(last) is None:
            edits.append(Edit(Span(self.elements[last].end, self.elements[last].end), ","))
        gone = united(self._deletions(deleted))
        return self.document.write([*edits, *(Edit(span, "") for span in gone)])

    def _comma(self, index: int) -> int | None:
        """The end of the comma after an element."""
        text, end = self.document.text, self.elements[index].end
        for match in _COMMA.finditer(text, end):
            if match[0] in ",)]}":
                return match.end() if match[1] else None
        return None

    def _addition(self, index: int, fate: Fate) -> Edit:
        text, element = self.document.text, self.elements[index]
        words = _spelled(fate.added, text, Span(self.elements[0].start, self.elements[-1].end))
        comma = self._comma(index)
        rest = _REST_OF_LINE.match(text, comma or element.end)
        line_break = _line_break(text, element.start) if rest and len(self.elements) > 1 else None
        if fate.kept and not fate.changed and line_break and comma and rest and rest[1]:
            return Edit(Span(rest.start(2), rest.start(2)), "".join(f"{line_break}{word}," for word in words))
        separator = "," + (line_break or " ")
        if fate.kept:
            return Edit(Span(element.end, element.end), separator + separator.join(words))
        return Edit(element, separator.join(words))

    def _adjoin(self, index: int) -> bool:
        """Whether no comment stands between an element and the next."""
        gap = self.elements[index].end, self.elements[index + 1].start
        return _ONLY_SEPARATORS.fullmatch(self.document.text, *gap) is not None

    def _deletions(self, deleted: set[int]) -> Iterator[Span]:
        text, elements = self.document.text, self.elements
        last = len(elements) - 1
        first = 0
        for index in sorted(deleted):
            if "#" in _STRING.sub("", text[slice(*elements[index])]):
                raise Unwritable("a comment would be lost")
            if index - 1 not in deleted or not self._adjoin(index - 1):
                first = index
            if index + 1 in deleted and self._adjoin(index):
                continue
            start, end, comma = elements[first].start, elements[index].end, self._comma(index)
            if comma and not text[end : comma - 1].strip():
                end = comma
            elif comma:
                yield Span(comma - 1, comma)
            if index == last and self._comma(last) is None:
                yield from self._tail(Span(start, end), first, deleted)
            else:
                yield _with_its_space(text, Span(start, end))

    def _tail(self, run: Span, first: int, deleted: set[int]) -> Iterator[Span]:
        """Delete the last elements of a list that has no trailing comma, and leave it without one."""
        text = self.document.text
        survivor = max(set(range(first)) - deleted, default=None)
        keeps_comma = self.is_tuple and len(self.elements) - len(deleted) == 1
        comma = None if survivor is None else self._comma(survivor)
        if survivor == first - 1 and comma and self._adjoin(survivor):
            yield Span(comma if keeps_comma else self.elements[survivor].end, run.end)
            return
        yield _with_its_space(text, run)
        if survivor is not None and comma and self.closed:
            yield Span(comma - 1, comma)


Row = Display | Push | Link
