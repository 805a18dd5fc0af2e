"""Text that is given in the place of a pipeline, and is a list of flags or a whole command."""

from __future__ import annotations

import re

from pipelint import languages
from pipelint.model import Command, Site, Span, Tool
from pipelint.sites.tools import recognize
from pipelint.text.shell_words import is_plain, plain_argument, split_quoted
from pipelint.text.views import Document, Excerpt, Piece
from pipelint.text.writer import Argument, Slot, Words

_FLAGS = re.compile(r"\s*--?[A-Za-z]")
_COMMAND = re.compile(
    r"[^(){}]*?(?<![\w-])(?:[\w-]*opt|llc|llvm-lto2|rustc|ld\S*|clang\S*)\S*\s(?:.*\s)?--?\w", re.S
)


def file_name(text: str) -> str | None:
    """A name under which to read a whole command. None for anything else."""
    if _FLAGS.match(text) or not _COMMAND.match(text[:2000]):
        return None
    return languages.name_for(text)


def flags(text: str) -> Site | None:
    """`-mem2reg -licm`, as a command of the tool that they are for. Its program is written nowhere."""
    document, whole = Document(text), Span(0, len(text))
    given = split_quoted(document, whole) if _FLAGS.match(text) else None
    if not given:
        return None
    # Where it can be, new text is quoted for the shell that it will be pasted into.
    given = [
        plain_argument(document, word.slot.span)
        if isinstance(word.slot, Slot) and is_plain(word.slot.text)
        else word
        for word in given
    ]
    words = [argument.value.text for argument in given]
    found = recognize(["tool", *words])
    tool = Tool.MLIR_OPT if found and found.tool.is_mlir else found.tool if found else Tool.OPT
    name = "tool" if tool is Tool.LINKER else tool.value
    program = Argument(Excerpt([Piece(name, document, Span(0, 0), None)]))
    return Site(Command(tool, (name, *words)), Words(lambda: [program, *given], whole))
