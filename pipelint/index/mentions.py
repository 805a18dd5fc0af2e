"""The places in a text that may refer to a variable or a function of some name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pipelint.index.passages import Passage, Passages, line_at
from pipelint.languages import COMPILED
from pipelint.model import Span

# What stands before a word that is a part of a flag or of a path. `-DNAME` and `-$(NAME)` are neither.
_IN_FLAG_OR_PATH = re.compile(r"(?:(?<![\w-])--?(?:\w+-)*|/(?:[\w.]+-)*)\Z")
_FILE_ENDING = re.compile(r"/|\.(?:sh|py|mk|cmake|txt|ll|bc|log|h|c|cpp)\b")
_SIGIL_BEFORE, _SIGIL_AFTER = re.compile(r"(?:[$@%{.]|\$[({] ?)\Z"), re.compile(r"[=(\[]|\+=|\.\w")
_WORD_BEFORE, _WORD_AFTER = re.compile(r"(?<![^\s\"'(])[A-Za-z]+[,:.]? \Z"), re.compile(r"[,:.]? [A-Za-z]{2}")
_TYPE_BEFORE = re.compile(r"(?!.*\b(?:return|else|do|throw|define)\b)[\w\s:<>*&]*[\w>][\s*&]+\Z")
_DECLARED = re.compile(r"(?:\[\w*\])?\s*[;(]")  # a declaration in C gives no value and takes none


def mentions(name: str, file: Passages, language: str | None, home: str, span: Span) -> Iterator[int]:
    """The offsets within `span`. The name is defined in `language`, in a file whose stem is `home`."""
    text = file.text
    escaped = re.escape(name)
    for match in re.compile(rf"{escaped}(?!\w)(?:(?<!\w{escaped})|(?<=-D{escaped}))").finditer(text, *span):
        start, end = line_at(text, match.start())
        before, after = text[max(start, match.start() - 80) : match.start()], text[match.end() : end]
        has_sigil = _SIGIL_BEFORE.search(before) is not None
        if not has_sigil and (_IN_FLAG_OR_PATH.search(before) or _FILE_ENDING.match(after)):
            continue
        passage = file.at(match.start())
        if passage is Passage.COMMENT or (passage is Passage.STRING and file.is_document):
            continue
        names_home = passage is not Passage.PROSE and re.search(
            rf"(?<![\w-]){re.escape(home)}\b", before + after
        )
        if file.is_document:
            may_refer = has_sigil or names_home
        elif passage is Passage.STRING:
            is_in_phrase = _WORD_BEFORE.search(before) or _WORD_AFTER.match(after)
            may_refer = has_sigil or _SIGIL_AFTER.match(after) or names_home or not is_in_phrase
        elif file.language in ("python", *COMPILED) and "RUN:" not in text[start:end]:
            # A program can name another language's variable only in a string, or as a member.
            is_declared = file.language == "cpp" and _TYPE_BEFORE.match(before) and _DECLARED.match(after)
            may_refer = not is_declared if file.language == language else before.endswith(".")
        else:
            may_refer = True
        if may_refer:
            yield match.start()
