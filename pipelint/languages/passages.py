"""Whether a place in a file is code, a string, a comment or prose.

It goes by the marks that most languages share, so that it can be asked of a file in any of them.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property

from pipelint.languages import CHANGELOG, COMPILED
from pipelint.model import Edit, Span, apply_edits

_REACH = 1000  # of a long line, on each side of a place
_DOCUMENT = re.compile(
    r".*\.(?:rst|txt|adoc|asciidoc|org|tex|html?|textile|wiki|pod|dox|rdoc|bib)"
    r"|readme|notes|news|change(?:s|log)|history|todo|licen[cs]e|faq|pkg-info|tags"
)
IR_ENDINGS = (".ll", ".mlir", ".mir", ".s")
"""Files of which only lit's directives can run anything."""
DIRECTIVE = re.compile(r"(?:RUN|DEFINE):")
# Files that tell of the past, or are pipelint's own.
_RECORD = re.compile(rf"(?:\.(?:log|diff|patch|sarif|bak|orig|rej)|~|pipelint\.toml)\Z|{CHANGELOG}")
_OWN_DATA = re.compile(r'[\s\ufeff]*\{\s*"format": *[0-9]+,\s*"(?:findings|tool)"')  # a baseline or a catalog

# Each closer is optional, so that a mark which is never closed costs one pass and no more.
_DOUBLE, _SINGLE = r'"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?', r"'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?"
_TRIPLE = r'"""[\s\S]*?(?:"""|\Z)' + r"|'''[\s\S]*?(?:'''|\Z)"
_HASH = r"(?<![^\s\ufeff])#(?!define|cmakedefine|include|if|el|SBATCH|PBS)[^\n]*"
RAW = r"""R"\w*\([\s\S]*?(?:\)\w*"|\Z)|`[^`]*`"""
_C_LIKE = rf"(?P<comment>//[^\n]*|/\*[\s\S]*?(?:\*/|\Z))|(?P<string>{RAW}|{_DOUBLE})|'\\?.'"
_SCRIPT = rf"(?P<comment>{_HASH})|(?P<string>{_DOUBLE}|(?<!\w){_SINGLE})"
# A docstring stands at the top of a file, or under the head of a function or a class.
_HEAD = r"(?:\A\ufeff?|\):|->[^\n:#]*:|\bclass \w+:)(?=[ \t]*[#\r\n]|(?<![:]))"
_PYTHON = rf"{_HEAD}(?P<docstring>(?:\s*#[^\n]*\n)*\s*[rR]?(?:{_TRIPLE}))|(?P<comment>#[^\n]*)"
_TOKENS: dict[str | None, str] = {
    "python": rf"{_PYTHON}|(?P<string>{_TRIPLE}|{_DOUBLE}|{_SINGLE})",
    **dict[str | None, str].fromkeys(COMPILED, _C_LIKE),
    # It is tried at every offset, and the first character rules out most of them at once.
    None: rf"""(?m)(?:^|(?=[#/(<"'-]))(?:(?P<comment>{_HASH}|"""
    rf"(?<!\S)//[/!]?\s[^\n]*|^[ \t]*(?://|;|::|(?:--|%+|(?i:rem|dnl))\s)[^\n]*"
    r"|(?<!\S)(?<![a-z] )(?:/\*|\(\*|<!--|--\[\[)[\s*][\s\S]*?(?:(?P<closed>\*/|\*\)|-->|\]\])|\Z))"
    rf"|(?P<string>{_DOUBLE}|(?<!\w){_SINGLE}))",
}
_FENCED = r"(?m)^[ \t>]*(```|~~~(?!~))[^`\n]*\n(?P<code>[\s\S]*?)(?:^[ \t>]*\1|\Z)|(?P<string>`[^`\n]+`)"


class Passage(Enum):
    CODE = auto()
    STRING = auto()  # in a document, what stands between backticks
    COMMENT = auto()  # or other text that never runs: a docstring, IR, or a record
    PROSE = auto()


def line_at(text: str, offset: int) -> Span:
    start = max(text.rfind("\n", max(offset - _REACH, 0), offset) + 1, offset - _REACH)
    end = text.find("\n", offset, offset + _REACH)
    return Span(start, min(offset + _REACH, len(text)) if end < 0 else end)


def _runs(text: str, pattern: str) -> Iterator[tuple[int, int, Passage]]:
    kinds = {"string": Passage.STRING, "comment": Passage.COMMENT, "docstring": Passage.COMMENT}
    for match in re.finditer(pattern, text):
        # In an unknown language, a mark that is never closed was no comment.
        is_open = match[0][:2] in ("/*", "(*", "<!") and match.groupdict().get("closed", "") is None
        if (kind := match.lastgroup) and not is_open:
            yield *match.span(kind), kinds.get(kind, Passage.CODE)


def _blanked(comment: str) -> str:
    lines = ((line, DIRECTIVE.search(line)) for line in comment.split("\n"))
    return "\n".join((line[found.start() :] if found else "").rjust(len(line)) for line, found in lines)


class Passages:
    """`language` is None for one that pipelint does not read."""

    def __init__(self, path: str, text: str, language: str | None) -> None:
        self.path, self.text, self.language = path, text, language
        is_named_so = _DOCUMENT.fullmatch(os.path.basename(path).lower()) is not None
        self.is_document = language == "markdown" or (language is None and is_named_so)
        self.is_record = bool(_RECORD.search(path[-100:]) or _OWN_DATA.match(text))
        self._runs: list[tuple[int, int, Passage]] = []
        self._unread = _runs(text, _FENCED if self.is_document else _TOKENS.get(language, _SCRIPT))

    @cached_property
    def code(self) -> str:
        """The text with blanks in the place of its comments, but for lit's directives in them."""
        if self.path.endswith(IR_ENDINGS):
            return _blanked(self.text)
        self._run_at(len(self.text))
        spans = [run[:2] for run in self._runs if run[2] is Passage.COMMENT]
        edits = [Edit(Span(start, end), _blanked(self.text[start:end])) for start, end in spans]
        return apply_edits(self.text, edits)

    def at(self, offset: int) -> Passage:
        if self.is_record:
            return Passage.COMMENT
        if not self.is_document and DIRECTIVE.search(self.text, line_at(self.text, offset).start, offset):
            return Passage.CODE
        return Passage.COMMENT if self.path.endswith(IR_ENDINGS) else self._run_at(offset)[2]

    def run(self, offset: int) -> Span:
        """The string or the comment that a place is in."""
        return Span(*self._run_at(offset)[:2])

    def _run_at(self, offset: int) -> tuple[int, int, Passage]:
        while not (self._runs and self._runs[-1][1] > offset) and (run := next(self._unread, None)):
            self._runs.append(run)
        index = bisect_right(self._runs, offset, key=lambda run: run[0])
        if index and offset < self._runs[index - 1][1]:
            return self._runs[index - 1]
        return offset, offset, Passage.PROSE if self.is_document else Passage.CODE
