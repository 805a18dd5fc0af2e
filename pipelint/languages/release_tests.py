"""Tests of the release, as far as the text of a command or a condition shows them."""

from __future__ import annotations

import re

from pipelint.flow.releases import chooses_release, is_version
from pipelint.model import Shape, Span, Unknown

_ASKS = r"(?i)(?<![a-z])(?:llvm[-_]config|clang|opt|llc)(?![a-z])[^|;&\n]{0,200}?"
_PROBE = rf"""{_ASKS}(?:[\s"']--?(?:help|print-passes)|(?<![>\s])(?<!-o)\s{{1,4}}/dev/null|< ?/dev/null)"""


def tells_release(name: str, test: str) -> bool:
    """Whether a name in the text of a test stands for the release. `version` does beside a fitting number."""
    number = re.search(r"(?<![\w.])[0-9]+", test)
    if re.search(r"(?i)llvm.*_(?!32|64)[0-9]", name):
        return True
    return chooses_release(name) or is_version(Unknown("", Span(0, 0), (name,)), number and number[0])


def numbers_release(text: str) -> bool:
    """`/usr/lib/llvm-14`, `opt-14`."""
    return re.search(r"(?i)(?:llvm|clang|(?<![a-z])opt)[-@_]?(?!32|64)[0-9]", text) is not None


def result_of(source: str, span: Span, reason: str) -> Unknown:
    """What a command with this source text gives: the version, the outcome of a probe, or anything."""
    if "-version" in source and re.search(rf"""{_ASKS}[\s"']--?version""", source):
        return Unknown(reason, span, ("llvm_version",), Shape.RELEASE)
    if ("/dev/null" in source or "-help" in source or "-print-" in source) and re.search(_PROBE, source):
        return Unknown(reason, span, shape=Shape.RELEASE)
    return Unknown(reason, span, cause="output")
