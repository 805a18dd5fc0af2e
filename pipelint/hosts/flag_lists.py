"""Lists of flags that no command in the file is given: `LDFLAGS=...`, `RUSTFLAGS: ...`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial

from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.hosts.place import Argument, Listed, Slot
from pipelint.hosts.variables import Ledger, outline
from pipelint.model import HOLE, Command, Context, Site, Span, Tool, Unwritable
from pipelint.sites.tools import recognize

CARRIER = re.compile(r"lto-newpm-passes|lto-aa-pipeline|opt-pipeline=|(?:-C|--codegen)[ =]?passes=")
_WORD = re.compile(r"""(?:[^\s'"]|'[^']*'|"[^"]*")+""")
_RUN = re.compile(r"""[^'"]+""")


def site(arguments: Sequence[Argument], extent: Span, context: Context) -> list[Site]:
    """The site of these flags, if they hand a pipeline to a linker or to rustc."""
    words = (HOLE, *(argument.value.text for argument in arguments))
    found = recognize(words)
    if found is None or found.tool not in (Tool.LINKER, Tool.RUSTC):
        return []
    # The first word, a hole for the program, is spelled nowhere.
    nowhere = Argument(Excerpt([Piece(HOLE, arguments[0].value, Span(0, 0), None)]), None, None)
    return [Site(Command(found.tool, words, context), Listed([nowhere, *arguments], extent))]


def _among(known: str, text: str) -> str:
    """Whether a shell reads the flags again is not known, so they get no special character that is new."""
    if any(char not in known for char in re.findall(r"[^\w=,.:/+-]", text)):
        raise Unwritable("whether these flags need quotes depends on what reads them")
    return text


def sites(view: View, span: Span, context: Context) -> list[Site]:
    """The site in text that will be split at blanks."""
    arguments = []
    for word in _WORD.finditer(view.text, *span) if CARRIER.search(view.text, *span) else ():
        quote = partial(_among, "()<>;" if re.search(r"""[(<'"]""", word[0]) else "")
        runs = [
            Piece(run[0], view, Span(*run.span()), quote) for run in _RUN.finditer(view.text, *word.span())
        ]
        slot = Slot(view, Span(*word.span()), partial(_among, ""))
        arguments += [Argument(Excerpt(runs), slot, slot)] if runs else []
    return site(arguments, outline(view, span), context) if arguments else []


def with_unclaimed(ledger: Ledger, variables: Iterable[tuple[str, View]]) -> list[Site]:
    """The ledger's sites, and those in the variables that none of them uses."""
    unclaimed = [
        found
        for name, value in variables
        for found in sites(value, Span(0, len(value.text)), Context())
        if not ledger.reaches_site(name)
    ]
    return sorted(ledger.sites + unclaimed, key=lambda found: found.place.extent)
