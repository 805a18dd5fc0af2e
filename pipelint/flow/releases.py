"""Tests of the LLVM version: telling them from other conditions, and the releases that pass them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from pipelint.flow.values import Test
from pipelint.model import Cause, Release, Shape, Span, Unknown

EVERY = frozenset([Release(3, 7), Release(3, 8), Release(3, 9), *map(Release, range(4, 37))])
"""A question that is a subset of this asks whether the release is in it."""

COMPARISONS: dict[str, Callable[[tuple[int, ...], tuple[int, ...]], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
SPELLED = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNTOLD = "it is under a test of the LLVM version that pipelint cannot work out"

# These are left for `re` to compile on first use: most files have no condition.
_OWNER = r"(?:llvm|clang|mlir|(?<![a-z])opt(?![a-z]))"
_VERSION = (
    rf"(?i){_OWNER}[\w.:-]{{0,16}}?(?:(?<!con)version|major|(?:(?<![a-z])|(?<=llvm))ver)"
    r"(?:[_.]?(?:major|string|str|code|num|number|info|int|short|full|tuple))?_*$"
    r"|(?:version|major|ver)[_.]?(?:of_)?llvm$|llvm[_.]?(?:release|v)$"
)
_BOUND = r"(?i)(?<![a-z])(?:min|max|minimum|maximum|required|supported|oldest|newest|check|is|has)(?![a-z])"
_PERHAPS_VERSION = r"(?i)(?:\w+\.)?_*(?:llvm|clang|(?:major_?)?(?:version|ver)(?:_?major)?|major|release)_*"
_OF_OTHERS = r"(?i)^(?:sys|python|py|cuda|gcc|gnuc|node|bash|cmake|os|torch|numpy)(?![a-z])|_H(?:PP)?_*$"
_NUMBERED = (
    r"(?i)(?:llvm|clang|mlir)[-_]?(?:version[-_]?)?(?:(?P<before>[gl][et]|eq)[-_]?)?(?P<major>[0-9]{1,2})"
    r"(?:[-_.](?P<minor>[0-9]))?(?:[-_]?(?:(?P<after>plus|\+|or[-_]?(?:later|newer|greater|higher|above)|and[-_]up)"
    r"|(?P<upto>or[-_]?(?:earlier|older|lower|less))))?$"
)
_CHOOSES_RELEASE = (
    rf"(?i){_OWNER}[\w.:-]{{0,16}}?(?:(?<!con)version|major|minor|revision)|(?:llvm|clang|mlir)[-_]?(?:(?!32|64)[0-9]"
    r"|(?:[gl][et]|new|old|newer|older|at_?least)(?![a-z]))|(?:new|legacy|old)_?(?:llvm|pm(?![a-z])|pass_?manager)"
    r"|__has_include\W{1,4}llvm"
)


class Doubt(NamedTuple):
    """A question that chooses between releases, in a way that cannot be worked out."""

    unknown: Unknown
    is_search: bool = False  # it asks whether a program such as `opt-12` is installed
    is_assumed: bool = False  # unless a condition asks


def doubt(span: Span, reason: str = "", cause: Cause = "release test") -> Test:
    return Test(Doubt(Unknown(reason or _UNTOLD, span, cause=cause)))


def search(span: Span, is_assumed: bool = False) -> Doubt:
    return Doubt(Unknown(_UNTOLD, span, cause="release test"), is_search=True, is_assumed=is_assumed)


@lru_cache(maxsize=4096)
def names_version(name: str) -> bool:
    """`LLVM_VERSION_MAJOR`, `get_llvm_version`; but not `MIN_LLVM_VERSION`, nor a header's guard."""
    return _may_choose(name) and bool(re.search(_VERSION, name)) and not re.search(_BOUND, name)


@lru_cache(maxsize=4096)
def chooses_release(name: str) -> bool:
    """Whether a flag of this name, such as `use_new_pm`, is there to tell releases apart."""
    return _may_choose(name) and bool(re.search(_CHOOSES_RELEASE, name)) and not re.search(_OF_OTHERS, name)


def _may_choose(name: str) -> bool:
    lower = name.lower()
    return any(part in lower for part in ("llvm", "clang", "mlir", "opt", "pm", "manager"))


def is_version(unknown: Unknown, other: str | None) -> bool:
    """A name such as `major` counts only where it is compared with a number that could be a release."""
    if unknown.shape is Shape.RELEASE or any(map(names_version, unknown.names)):
        return True
    if any(re.search(_OF_OTHERS, name) for name in unknown.names):
        return False
    weak = any(re.fullmatch(_PERHAPS_VERSION, name) for name in unknown.names)
    return weak and other is not None and re.match(r"\^?(?:[4-9]|[12][0-9]|3)(?![0-9])", other) is not None


def of_flag(unknown: Unknown) -> Test | None:
    """What it means that an unknown value is set, if that has to do with the release."""
    if unknown.cause == "limit":  # it may be any test
        return doubt(unknown.span, unknown.reason, "limit")
    if unknown.names and names_version(unknown.names[0]):
        return None  # only that a version is given
    for name in filter(chooses_release, unknown.names):
        if match := re.search(_NUMBERED, name):
            sign = SPELLED.get((match["before"] or "").lower(), "<=" if match["upto"] else "")
            sign = sign or (">=" if match["after"] else "==" if name.islower() else "")
            if sign and (
                test := compared(sign, f"{match['major']}.{match['minor'] or 0}"[:4].rstrip("."), True)
            ):
                return test
    if unknown.shape is Shape.RELEASE or any(map(chooses_release, unknown.names)):
        return doubt(unknown.span)
    return None


def _numbers(text: str) -> tuple[int, ...] | None:
    """`17`, `3.9`, `17.0.6`, and the codes that projects make of them: 170, 1700, 170000."""
    match = re.fullmatch(r"([0-9]{1,6})(?:\.([0-9]{1,3}))?(?:\.([0-9]{1,3}))?", text)
    numbers = tuple(int(part) for part in match.groups() if part) if match else (0,)
    if len(numbers) == 1 and numbers[0] > 36:
        numbers = divmod(numbers[0], 10 if numbers[0] < 300 else 100 if numbers[0] < 10_000 else 10_000)
        numbers = numbers[:1] if numbers[0] > 3 else numbers
    return numbers if 3 <= numbers[0] <= 36 else None


def is_number(text: str) -> bool:
    return _numbers(text) is not None


def _spelled(release: Release) -> tuple[int, int, int]:
    """As its last point release reports itself. From 18 on, that is x.1."""
    return release.major, release.minor or int(release.major >= 18), 99


def compared(sign: str, number: str, by_major: bool = False) -> Test | None:
    """The test `version SIGN number`."""
    numbers = _numbers(number)
    if numbers is None:
        return None
    if numbers[0] > 3 and (by_major or (sign in ("==", "!=") and not any(numbers[1:]))):
        numbers = numbers[:1]
    passes = COMPARISONS[sign]
    return Test(frozenset(r for r in EVERY if passes(_spelled(r)[: len(numbers)], numbers)))


def matching(matches: Callable[[str], object]) -> Test:
    """The test that a pattern makes of the version, which may be spelled `17`, `17.0` or `17.0.6`."""

    def passes(release: Release) -> bool:
        major, minor, _ = _spelled(release)
        return any(map(matches, (f"{major}", f"{major}.{minor}", f"{major}.{minor}.1")))

    return Test(frozenset(filter(passes, EVERY)))
