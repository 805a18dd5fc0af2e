"""The places in a text that may refer to a variable or a function of some name."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipelint.languages import COMPILED, SCRIPTS
from pipelint.languages.passages import Passage, Passages, line_at
from pipelint.model import Span

_IN_FLAG = re.compile(r"(?<![\w-])--?(?:\w+-)*\Z")  # `-DNAME` and `-$(NAME)` are no flags of this name
_IN_PATH, _FILE_ENDING = re.compile(r"/(?:[\w.]+-)*\Z"), re.compile(r"/|\.[a-z]{1,5}\b(?!\()")
_SIGIL_BEFORE = re.compile(r"(?:[$@%{.]|\$[({] ?|\bimport (?:\w+, )*)\Z")
_SIGIL_AFTER = re.compile(r"[=(\[]|\+=|\.\w")
_WORD_BEFORE, _WORD_AFTER = re.compile(r"(?<![^\s\"'(])[A-Za-z]+[,:.]? \Z"), re.compile(r"[,:.]? [A-Za-z]{2}")
_TWO_WORDS_AFTER = re.compile(r",? [a-z]{2,},? [a-z]+\b")
_TYPE_BEFORE = re.compile(r"(?!.*\b(?:return|else|do|throw|define)\b)[\w\s:<>*&]*[\w>][\s*&]+\Z")
_DECLARED = re.compile(r"(?:\[\w*\])?\s*[;(]")  # a declaration in C gives no value and takes none
_OWN_BEFORE, _OWN_AFTER = re.compile(r"\$[({]?\Z"), re.compile(r"[ \t]*[+:?]?=")
_TOOL = (
    r"(?:(?<![\w.+-])|(?<=:-))"
    r"(?:(?:lib)?(?:clang|llvm|mlir)(?:\+\+|(?:-[a-z]+[0-9]?){0,3})|opt|llc|lli|(?:ld\.)?lld|lldb|FileCheck|bugpoint)[-@]"
)
_NAMED = rf"{_TOOL}(?P<number>[0-9]{{1,2}}(?:\.[0-9])?)(?!\w|\.[0-9])"
_LOADS = re.compile(r"-(?:load\b|fpass-plugin|fplugin)")
_DEFINITION = re.compile(r"([A-Za-z_]\w*)(?:\s*[:?]*=\s*|:-|:\s+|\s+)[\"']?$")


class Name(NamedTuple):
    text: str
    language: str  # in which it is defined
    is_of_file: bool  # a file or a folder of the tree has this name too


def numbered_tools(file: Passages) -> Iterator[tuple[Span, bool]]:
    """The number of each tool such as `clang-14`, and whether its line loads a plugin. Comments have none."""
    for match in re.finditer(_NAMED, file.text):
        if file.at(match.start()) is not Passage.COMMENT:
            yield (
                Span(*match.span("number")),
                bool(_LOADS.search(file.text, *line_at(file.text, match.start()))),
            )


def only_numbers_tools(script: str, value: int, scripts: Iterable[str]) -> bool:
    """Whether a value is that of a variable such as `V=7` that has no use but in `clang-$V` and the like."""
    if not (defined := _DEFINITION.search(script, line_at(script, value).start, value)):
        return False
    use = re.compile(rf"(?P<tool>{_TOOL})?(?:\$[{{(]?|\{{){defined[1]}\b(?!:-)")
    uses = [match for text in (script, *scripts) if defined[1] in text for match in use.finditer(text)]
    return bool(uses) and all(match["tool"] for match in uses)


def mentions(name: Name, file: Passages, span: Span | None = None) -> Iterator[int]:
    """The offsets in a file, or in a part of it."""
    text, escaped = file.text, re.escape(name.text)
    pattern = re.compile(rf"{escaped}(?!\w)(?:(?<!\w{escaped})|(?<=-D{escaped}))")
    for match in pattern.finditer(text, *span or ()):
        start, end = line_at(text, match.start())
        before, after = text[max(start, match.start() - 80) : match.start()], text[match.end() : end][:80]
        is_placeholder = before.endswith("@") and after.startswith("@")  # a template fills its comments too
        if is_placeholder or _may_refer(name, file, file.at(match.start()), before, after):
            yield match.start()


def _may_refer(name: Name, file: Passages, passage: Passage, before: str, after: str) -> bool:
    has_sigil = _SIGIL_BEFORE.search(before) is not None
    if passage is Passage.COMMENT:
        return False
    if file.is_document:
        return has_sigil and passage is not Passage.STRING
    is_path = name.is_of_file and (_IN_PATH.search(before) or _FILE_ENDING.match(after))
    if not has_sigil and (is_path or _IN_FLAG.search(before)):
        return False
    if file.language in SCRIPTS and name.language not in SCRIPTS and _OWN_BEFORE.search(before):
        return False  # a script's variable is never a program's
    if passage is Passage.STRING:
        is_in_phrase = _WORD_BEFORE.search(before) or _WORD_AFTER.match(after)
        return has_sigil or _SIGIL_AFTER.match(after) is not None or not is_in_phrase
    if file.language in ("python", *COMPILED) and "RUN:" not in before:
        if file.language != name.language:  # it can name another language's variable only as a member
            return before.endswith(".")
        return not (file.language == "cpp" and _TYPE_BEFORE.match(before) and _DECLARED.match(after))
    if (
        file.language in SCRIPTS
        and name.language not in SCRIPTS
        and not before.strip()
        and _OWN_AFTER.match(after)
    ):
        return False
    return has_sigil or not (_WORD_BEFORE.search(before) and _TWO_WORDS_AFTER.match(after))
