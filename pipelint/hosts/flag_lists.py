"""Lists of flags that no command in the file is given: `LDFLAGS=...`, `RUSTFLAGS: ...`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from pipelint.command.tools import recognize
from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.hosts.place import Argument, Slot, Words
from pipelint.hosts.variables import outline
from pipelint.model import HOLE, Command, Context, Edit, Site, Span, Tool, Unwritable

CARRIER = re.compile(r"lto-newpm-passes|lto-aa-pipeline|opt-pipeline=|(?:-C|--codegen)[ =]?passes=")
_WORD = re.compile(r"""(?:[^\s'"]|'[^']*'|"[^"]*")+""")
_RUN = re.compile(r"""[^'"]+""")


class Flags(Words):
    """The place of flags without a program. The first word, a hole, is spelled nowhere."""

    def __init__(self, arguments: Sequence[Argument], extent: Span) -> None:
        first = arguments[0].value
        nowhere = Argument(Excerpt([Piece(HOLE, first, Span(0, 0), None)]), None, None)
        self._arguments, self.extent = [nowhere, *arguments], extent

    @property
    def arguments(self) -> Sequence[Argument]:
        return self._arguments

    def merge_stderr(self) -> list[Edit]:
        raise Unwritable("the command that takes these flags is not written here")


def site(arguments: Sequence[Argument], extent: Span, context: Context) -> list[Site]:
    """The site of these flags, if they hand a pipeline to a linker or to rustc."""
    words = (HOLE, *(argument.value.text for argument in arguments))
    found = recognize(words)
    if found is None or found.tool not in (Tool.LINKER, Tool.RUSTC):
        return []
    return [Site(Command(found.tool, words, context), Flags(arguments, extent))]


class _Unread(NamedTuple):
    """Whether a shell reads the flags again is not known, so only what they already hold may be added."""

    known: str

    def __call__(self, text: str) -> str:
        if any(char not in self.known for char in re.findall(r"[^\w=,.:/+-]", text)):
            raise Unwritable("whether these flags need quotes depends on what reads them")
        return text


def sites(view: View, span: Span, context: Context) -> list[Site]:
    """The site in text that will be split at blanks."""
    arguments = []
    for word in _WORD.finditer(view.text, *span) if CARRIER.search(view.text, *span) else ():
        quote = _Unread("()<>;" if re.search(r"""[(<'"]""", word[0]) else "")
        runs = [
            Piece(run[0], view, Span(*run.span()), quote) for run in _RUN.finditer(view.text, *word.span())
        ]
        slot = Slot(view, Span(*word.span()), _Unread(""))
        arguments += [Argument(Excerpt(runs), slot, slot)] if runs else []
    return site(arguments, outline(view, span), context) if arguments else []
