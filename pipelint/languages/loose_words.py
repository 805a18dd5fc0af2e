"""Flags and names of passes in a file of any language, and the signs that they are meant for opt."""

from __future__ import annotations

import re
from collections.abc import Iterator
from heapq import merge

from pipelint.languages import COMPILED
from pipelint.languages.passages import RAW, Passage, Passages, line_at
from pipelint.model import Span

# In `${X:-verify}`, the dash is the shell's.
WORD = re.compile(
    r"(?:(?<=:-)|(?<![\w./$)}-])(?!(?<=:)-))"
    r"(?P<dashes>-{0,2})(?P<name>[a-zA-Z][\w-]*)(?![\w/-]|\.\w)(?P<value>=[01]?)?"
)
_STRING = re.compile(rf'{RAW}|"[^"\n]*"')
# The name of opt, or of a variable for it, where a command's program would stand.
_OPT = re.compile(
    r"(?:opt|OPT)(?:(?<![\w.-]...)|(?<=(?i:llvm_)...)|(?<=(?:env|elf)\....))(?<!-c ...)"
    r"(?P<release>-[0-9.]+)?(?i:_?(?:bin|exe|path|tool|cmd))?"
    r"""(?:["')}]*(?: *[,+] *| +)\s*(?:[\[(]|f?["'] ?)*"""
    r"""(?:--?[a-zO]|\\\r?\n|[$%<{@]|\S+\.(?:ll|bc)\b)|["'],)"""
)
_AFTER_FLAG = re.compile(r"""["']--?[\w-]+["'], *["']\Z""")  # in a list, where `opt` is then a value
ANOTHER_OPT = re.compile(r"[a-z]-opt\b|(?i:mlir)")
# Programs that have flags of the same names.
ANOTHER_TOOL = re.compile(
    r"(?<![\w-])(?:llc|lli|llvm-(?:link|mc|extract|reduce|lto2?|strip|objcopy)|bugpoint|-mllvm|-Xllvm|-?cc1)(?![\w/-])"
    r"|(?i:wasm|(?:spirv|sil)[-_]opt)"
)
HINT = re.compile(r"(?i)llvm|mlir|pass(?:es|_?list)|pipeline|opt_?(?:flags|args)|\.(?:ll|bc)\b")
_TAKES_PASSES = re.compile(r"(?:passes|pipeline)=\S*\Z")
_HOLDS_PASSES = re.compile(
    r"""(?:(?i:passes|pipeline)\b[^\n;]{0,40}["'\[]|\b(?:func|module|function|loop)\()\Z"""
)
BETWEEN_ITEMS = re.compile(r"""[\s"',;()\[\]\\-]*(?:<[^>]*>|\{[^}]*\})?[\s"',;()\[\]\\-]*""")
_OPERAND = re.compile(r"\.(?:ll|bc|mlir)\b|%s|\$")
_WORDS_AFTER = re.compile(r"(?:,? [a-z]{2,}){2}(?![\w./=-])")
_SENTENCE = re.compile(r"(?<![^\s\"'(])[A-Za-z][a-z]+,? [a-z]+,? [a-z]{2,}(?![\w./=-])")


def searched(file: Passages) -> str:
    """Compiled code can have a flag only in a string."""
    return "\n".join(_STRING.findall(file.text)) if file.language in COMPILED else file.text


def tools(text: str) -> Iterator[int]:
    """Where opt may be started. A search for plain text is many times quicker than one for the pattern."""
    found = (map(re.Match.start, re.finditer(name, text)) for name in ("opt(?![a-z])", "OPT(?![A-Z])"))
    return (start for start in merge(*found) if _OPT.match(text, start))


def tool_in(code: str, around: Span) -> re.Match[str] | None:
    """Where a command names opt as its program. The group `release` has what follows the name, as `-14`."""
    found = _OPT.finditer(code, *around)
    return next((tool for tool in found if not _AFTER_FLAG.search(code, around.start, tool.start())), None)


def is_in_pipeline(code: str, start: int, is_telling: bool) -> bool:
    """For a name that only compilers have, it is enough that it starts a text that is named for passes."""
    is_held = is_telling and _HOLDS_PASSES.search(code, max(start - 80, 0), start)
    return bool(is_held or _TAKES_PASSES.search(code, max(start - 300, 0), start))


def is_prose(file: Passages, word: Span, around: Span) -> bool:
    """A document's command counts if it is whole. A string with a sentence in it is a message."""
    passage, (start, end) = file.at(word.start), line_at(file.code, word.start)
    if passage is Passage.STRING:
        start, end = file.run(word.start)
    else:
        start, end = max(start, around.start), min(end, around.end)
    code = file.code
    text = code[start:end] if passage is Passage.STRING else code[around.start : around.end]
    has_tool = _OPT.search(text) or re.search(r"[a-z]-opt\b", text)
    is_whole = has_tool and _OPERAND.search(text)
    if not file.is_document:
        if passage is Passage.CODE:
            return not has_tool and _WORDS_AFTER.match(code, word.end) is not None
        return not is_whole and _SENTENCE.search(code, start, end) is not None
    if _SENTENCE.search(code, start, end):
        return True
    # A `.txt` may be a list of passes that a script reads.
    is_list = passage is Passage.PROSE and file.path.endswith(".txt")
    return not (is_list or is_whole or (has_tool and passage is Passage.CODE))
