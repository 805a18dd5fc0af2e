"""Lists of flags that no command in the file is given: `LDFLAGS=...`, `RUSTFLAGS: ...`."""

from __future__ import annotations

import re
from functools import partial

from pipelint.flow.values import Items, Launch, Value, as_arguments, launch
from pipelint.languages.signs import CLANG
from pipelint.model import HOLE, Span, Unwritable
from pipelint.text.shell_words import split_quoted
from pipelint.text.views import Excerpt, fixed, outline
from pipelint.text.writer import Argument

CARRIER = re.compile(rf"lto-newpm-passes|lto-aa-pipeline|opt-pipeline=|(?:-C|--codegen)[ =]?passes=|{CLANG}")


def _among(known: str, text: str) -> str:
    """Whether a shell reads the flags again is not known, so they get no special character that is new."""
    if any(char not in known for char in re.findall(r"[^\w=,.:/+-]", text)):
        raise Unwritable("whether these flags need quotes depends on what reads them")
    return text


def flags_in(value: Value, start: int = 0) -> Launch | None:
    """The flags of a list, or of a text that will be split at blanks, with a hole for their program."""
    texts = [argument.value for argument in as_arguments(value)] if isinstance(value, Items) else [value]
    arguments: list[Argument] = []
    for text in texts:
        if isinstance(text, Excerpt):
            check = partial(_among, "()<>;" if re.search(r"""[(<'"]""", text.text) else "")
            arguments += split_quoted(text, Span(start, len(text.text)), check) or ()
    if not arguments:
        return None
    last = arguments[-1].value
    extent = outline(last, last.whole)
    return launch([Argument(fixed(HOLE, extent)), *arguments], extent)._replace(stands_in=True)
