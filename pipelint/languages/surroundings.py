"""What stands around a word, in a file of any language: its command or list, and the tests that guard it.

The text has blanks in the place of its comments.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pipelint.flow import releases
from pipelint.languages import release_tests
from pipelint.languages.passages import line_at
from pipelint.model import Release, Span

_MOST_LINES = 12  # of one list, on each side of a word
_FARTHEST_TEST = 300  # lines
# A line goes on if it ends with a separator, is one item of a list, or was a comment.
_GOES_ON = re.compile(r"(?:[\\,(\[+]|^[\s*+-]*[^\s;]+|^  )\s*\Z")
_BETWEEN_COMMANDS = re.compile(r"&&|\|\|?|;\s")

_NAME = re.compile(r"[\w.:-]+")
_TESTS = re.compile(
    r"(?i)\b(?:(?:el(?:se?)?)?if\w*|unless|when|case|switch|match|cfg|build|requires)\b|&&|\?"
)
_HEADING = 5  # lines, in which a test may speak for its whole file
_FOR_FILE = re.compile(r"(?i)skip|go:build|#!\[cfg|requires")
_ELSE = re.compile(r"[\s{}#%]*(?:else|elif|elsif|elseif)\b")
_IF = re.compile(r"[\s{}#%@]*(?:static )?(?:else ?|els?)?(?:ifn?(?:def|eq)?)\b")
_FLAT = re.compile(r"\s*(?:[#%]\s*(?P<opens>if)|(?P<make>ifn?(?:eq|def)\b)|[#%]?\s*(?P<closes>endif)\b)")
_NEVER = re.compile(r"\s*#\s*if\s+0\b")
_LEAVES = re.compile(r"\s*(?:return|exit|continue)\b")
_COMPARISON = re.compile(r"""(?:([<>=!]=|[<>])|-(lt|le|gt|ge|eq|ne))\s*[v"'(\[]{0,2}([0-9]+(?:\.[0-9]+)*)""")
_EITHER = re.compile(r"!(?!=)|\b(?:not|unless|or|NOT|OR)\b|\|\||\?")
_BOTH = re.compile(r"\b(?:and|AND)\b|&&")
_VERSION = re.compile(r"(?i)(?:version|major|ver)\W*$")
_DECIDES = re.compile(
    r"(?i)[<>=] |[<>=]=|-[gl][te]\b|-eq\b|\b(?:case|switch|match(?:es)?|when|less|greater|in)\b"
    r"|(?<![\w.-])[0-9]"
)


def statement(text: str, offset: int) -> Span:
    """The command or the list that a word is in, over as many lines as it goes on."""
    first = last = line_at(text, offset)
    for _ in range(_MOST_LINES):
        above = line_at(text, max(first.start - 1, 0))
        if above != first and _GOES_ON.search(_end_of(text, above)):
            first = above
        if last.end < len(text) and _GOES_ON.search(_end_of(text, last)):
            last = line_at(text, last.end + 1)
    cuts = [match.span() for match in _BETWEEN_COMMANDS.finditer(text, first.start, last.end)]
    start = max((end for _, end in cuts if end <= offset), default=first.start)
    return Span(start, min((start for start, _ in cuts if start > offset), default=last.end))


def _end_of(text: str, line: Span) -> str:
    """Without the blanks of a comment at its end, so that the length of one does not matter."""
    whole = text[line.start : line.end]
    return (whole.rstrip() or whole)[-200:]


def reaching(text: str, offset: int) -> frozenset[Release]:
    """The releases that surely get to a place. A test of the release that is not a plain one lets none."""
    found = releases.EVERY
    for line, holds in _conditions(text, offset):
        words = _NAME.findall(line) if _TESTS.search(line) else ()
        names = [name for name in words if release_tests.tells_release(name, line)]
        comparisons = _COMPARISON.findall(line) if names else []
        # Where two tests are joined by `and`, each holds in their arm, and neither need fail in the other.
        is_plain = not _EITHER.search(line) and (holds or not _BOTH.search(line))
        if len(comparisons) == 1 and is_plain and holds is not None:
            sign, spelled, number = comparisons[0]
            test = releases.compared(sign or releases.SPELLED[spelled], number)
            passing = test.question if test and isinstance(test.question, frozenset) else found
            found = found & passing if holds or not test else found - passing
        elif (holds and _NEVER.match(line)) or (names and _chooses(line, names)):
            return frozenset()
    return found


def _chooses(line: str, names: Sequence[str]) -> bool:
    """Whether a line tells releases apart, rather than only use the version or ask if it is set."""
    return _DECIDES.search(line) is not None or not all(map(_VERSION.search, names))


def _conditions(text: str, offset: int) -> Iterator[tuple[str, bool | None]]:
    """The lines that head the blocks around a place, each with whether its test holds there.

    Blocks are told by their indentation, and those of a preprocessor or of Make by their keywords.
    """
    own, heading = line_at(text, offset), text[: min(offset, 1000)].split("\n")[:_HEADING]
    yield from ((line, None) for line in heading if _FOR_FILE.search(line))
    if re.search(r"\bif\b|\?|&&", line := text[own.start : own.end]):
        yield line, None
    depth, flat, is_other_arm, leaves = _indent(line), 0, False, False
    in_else = _ELSE.match(line) is not None
    for line in reversed(
        text[max(own.start - 100 * _FARTHEST_TEST, 0) : own.start].split("\n")[-_FARTHEST_TEST:]
    ):
        if marker := _FLAT.match(line):
            flat += 1 if marker["closes"] else -1
            if flat < 0:
                yield line, not is_other_arm
                flat, is_other_arm = 0, False
        elif not flat and re.match(r"\s*[#%]\s*el", line):
            yield line, not is_other_arm
            is_other_arm = True
        elif line.strip(" \t\r{}") and not line.lstrip().startswith("#"):
            is_other_arm |= not flat and line.rstrip() == "else"
            indent = _indent(line)
            if indent < depth:
                yield line, True
                depth, in_else = indent, _ELSE.match(line) is not None
            elif indent == depth and _IF.match(line) and (in_else or leaves):
                yield line, False
                in_else = in_else and _ELSE.match(line) is not None
            leaves = indent > depth and (leaves or _LEAVES.match(line) is not None)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
