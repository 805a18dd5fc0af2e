"""What the evaluator would find on a RUN line of the commonest shapes, at a small part of the cost.

Lines differ, but their commands and words repeat, so each of those is worked out once.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from pipelint.languages.signs import MLIR_FLAG
from pipelint.model import HOLE, Command, Context, Tool

_CONTEXTS = {
    (fails, piped): Context(test=True, expects_failure=fails, piped=piped)
    for fails in (False, True)
    for piped in (False, True)
}

_QUOTED = re.compile(r"'[^']*'" r'|"[^"$`\\]*"')
_WORD = re.compile(rf"([0-9]{{0,2}}(?:<|>>?))?((?:[\w=,.+/:@%-]|{_QUOTED.pattern})*)")
_UNUSUAL = re.compile(r"""%(?![sSpT]\b|t[0-9]*\b)|%s['"]|['"]%s|^\w+\+?=""")
_FILE = re.compile(r"%\w+")

# These are left for `re` to compile on first use: a single test seldom needs them all.
_MAY_NAME_TOOL = (
    r"(?i:opt)(?![a-zA-Z]|-?[A-Z0-9,])|opt-|passes|lto-aa|llc|LLC|rustc|lto2|^\||[$`\0]|%(?![sStT])"
    rf"|{MLIR_FLAG}|pass-pipeline"
)
# None of these is a launcher.
_FILTER = (
    r"[ \t]*(?:FileCheck|llvm-dis|llvm-as|sed|cat)[ \t]+(?:< ?%[st][0-9.a-z]*[ \t]+)?"
    r"(?:-[\w=,-]*|'s/\w+/\w*/g?'|%s|%t[0-9]*(?:\.[\w.]*)?)"
    r"(?:[ \t](?:[\w \t=,.+/:-]|%(?!if|else)\w|'[^'%$\0]*')*)?"
)
_CARRIES = rf"passes|-pipeline|{MLIR_FLAG}"


class Found(NamedTuple):
    """A site as far as the text of its RUN line decides it."""

    command: Command
    reads_test: bool
    is_simple: bool = True  # all that there is to know of it is in its command


@lru_cache(maxsize=1 << 15)
def read(line: str) -> tuple[Found, ...] | None:
    """None for a line that takes the evaluator."""
    found: tuple[Found, ...] = ()
    stages = line.split("|")
    for number, stage in enumerate(stages):
        if (own := _stage(stage, number > 0)) is None:
            rest = "|".join(stages[number:])
            return found if found and not re.search(_MAY_NAME_TOOL, rest) else None
        found += own
    return found


@lru_cache(maxsize=1 << 15)
def _stage(text: str, piped: bool) -> tuple[Found, ...] | None:
    """One command between pipes."""
    spelled = text.split()
    fails = spelled[:1] == ["not"]
    if spelled[fails : fails + 1] != ["opt"]:
        return () if re.fullmatch(_FILTER, text) and not re.search(_CARRIES, text) else None
    if not text.replace(
        "\t", " "
    ).isprintable():  # the shell splits at no other white space, and NUL is a hole
        return None
    words, reads_test, redirect = [], False, ""
    for token in map(_token, spelled[fails:]):
        if token is None or (redirect and token[0]):
            return None
        operator, word, is_test = token
        redirect = redirect or operator
        if word is None:
            continue
        reads_test = reads_test or (is_test and ">" not in redirect)
        if not redirect:
            words.append(word)
        piped, redirect = piped or "<" in redirect, ""
    return (
        None if redirect else (Found(Command(Tool.OPT, tuple(words), _CONTEXTS[fails, piped]), reads_test),)
    )


@lru_cache(maxsize=1 << 14)
def _token(text: str) -> tuple[str, str | None, bool] | None:
    """The redirection that it starts with, the word that follows if one does, and whether that is `%s`."""
    if text == "2>&1":
        return ">", "", False
    match = _WORD.fullmatch(text)
    if not match or _UNUSUAL.search(word := match[2]):
        return None
    plain = _QUOTED.sub(lambda quoted: quoted[0][1:-1], _FILE.sub(HOLE, word))
    return match[1] or "", plain if word else None, word == "%s"
