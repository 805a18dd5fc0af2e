"""Programs that start another one. A launcher is a program, its options and numbers, and then a command."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile

from pipelint import languages
from pipelint.flow.operations import replaced
from pipelint.flow.values import SOURCE_FILE, Launch, Runner
from pipelint.languages import ASSIGNMENT, converter
from pipelint.model import HOLE, Shape, Unknown
from pipelint.text.views import hole
from pipelint.text.writer import Argument, Words

# These hand their words on as they are, with no shell between. Of any other launcher that is not known.
_DIRECT = re.compile(
    r"!|catchsegv|ccache|command|env|exec|g?time|ionice|nice|nohup|not|setsid|srun|stdbuf|sudo|valgrind|xargs"
    rf"|xcrun|gdb|lldb|{converter.NAME}|(?P<operand>g?timeout|taskset|perf)"
)
_OPTION = re.compile(r"--?[A-Za-z][A-Za-z-]*")  # that may take the next word as its value
_PROGRAM = re.compile(r"(?:\S*/)?[a-z][\w+-]*(?:\.(?:sh|py))?")
_NUMBER = re.compile(r"[0-9][\w.,-]*")
# These start a program only after one of their own words.
_AFTER_OPTION = {"find": ("-exec", "-execdir", "-ok"), "cmake": ("env", "time", "chdir")}
_TAKES_SCRIPT = re.compile(r"-[a-z]*c[a-z]*")

PREFIX_VARIABLE = re.compile(r"Q|V|AT|QUIET|SILENT|SUDO|TIME|TIMEOUT|VALGRIND|\w*LAUNCHER|CCACHE")
"""By custom it is empty, or holds a launcher or Make's `@`."""

ONLY_MENTION = {"echo", "printf", "grep", "egrep", "rg", "sed", "awk", "[", "[[", "test", ":", "for", "ls"}
"""Their arguments are text, whatever flags they seem to hold."""

_NO_LAUNCHERS = re.compile(
    r"g?make|ninja|cmake|bazel|cargo|git|ssh|docker|podman|apt(?:-get)?|brew|pip3?|man|which|whereis|type|hash"
    r"|cd|cp|mv|rm|ln|cat|file|find|ldd|nm|strip|chmod|mkdir|tar|diff|pkill|killall|python[0-9.]*"
    r"|FileCheck|llvm-.*|(?:\w+-)*(?:cc|gcc|[cg]\+\+|clang(?:\+\+)?|ld)(?:-[0-9.]+)?"
)


def _name(word: str) -> str:
    return word.rpartition("/")[2]


def is_launcher(word: str) -> bool:
    return bool(_DIRECT.fullmatch(_name(word)) or _name(word) in _AFTER_OPTION or languages.run_by(word))


def launched(
    words: Sequence[str], is_program: Callable[[int], bool], is_prefix: Callable[[int], bool]
) -> slice:
    """The words of the command that is started in the end, by launchers that change none of them."""
    start, end = 0, len(words)
    while start < end:
        name = (
            "cmake" if words[start] == HOLE and "-E" in words[start + 1 : start + 2] else _name(words[start])
        )
        if ASSIGNMENT.match(words[start]) or is_prefix(start):
            start += 1
        elif name == "command" and words[start + 1 : start + 2] in (("-v",), ("-V",)):
            return slice(end, end)
        elif direct := _DIRECT.fullmatch(name):
            start = _past_options(words, start + 1, is_program, needs_operand=bool(direct["operand"]))
        elif name in _AFTER_OPTION:
            option = next((n for n in range(start, end) if words[n] in _AFTER_OPTION[name]), None)
            if option is None or (name == "cmake" and words[option - 1] != "-E"):
                break
            start = option + 1 + (words[option] == "chdir")
            if name == "find":
                return slice(start, next((n for n in range(start, end) if words[n] in (";", "+")), end))
        else:
            break
    return slice(min(start, end), end)


def _past_options(
    words: Sequence[str], start: int, is_program: Callable[[int], bool], needs_operand: bool
) -> int:
    """A word after an option is its value, unless it is known as a program or has flags of its own."""
    for index in range(start, len(words)):
        word, before = words[index], words[index - 1]
        if word.startswith("-") and word != "-":
            continue
        is_value = before.startswith("-") and before != "--" and "=" not in before
        if _OPTION.fullmatch(before) and is_program(index) and _has_program(words[index:]):
            continue
        if is_program(index) or is_launcher(word) or not _may_launch(word):
            return index
        is_last = not any(is_program(n) or is_launcher(words[n]) for n in range(index + 1, len(words)))
        if needs_operand and not is_value:
            needs_operand = False
        elif not _NUMBER.fullmatch(word) and (is_last or not is_value):
            return index
    return len(words)


def _has_program(words: Sequence[str]) -> bool:
    """Whether a word after the first is neither a tool's input nor the value of an option."""
    pairs = pairwise(takewhile(lambda word: "-passes=" not in word, words))
    return any(_PROGRAM.fullmatch(word) and not _OPTION.fullmatch(before) for before, word in pairs)


def _may_launch(word: str) -> bool:
    return not _NO_LAUNCHERS.fullmatch(_name(word)) and word not in ONLY_MENTION and not word.startswith("-")


def behind_unknown(
    words: Sequence[str], start: int, is_tool: Callable[[int], bool]
) -> tuple[int, Runner] | None:
    """Any program may be a launcher, if a tool and the tool's flags are among its words."""
    found = next(filter(is_tool, range(start + 1, len(words))), None) if _may_launch(words[start]) else None
    if found is None or not any(len(word) > 2 and word.startswith("-") for word in words[found + 1 :]):
        return None
    if found == start + 1:
        return found, Runner.UNKNOWN
    # Further on, the name may as well be the value of an option, or a file.
    before = words[found - 1]
    if _OPTION.fullmatch(before) and (before == "-o" or len(before) > 2 or _has_program(words[found:])):
        return None
    return (found, Runner.DOUBTFUL) if all(map(_is_plain, words[start + 1 : found])) else None


def _is_plain(word: str) -> bool:
    return word.startswith("-") or not (SOURCE_FILE.fullmatch(word) or word in ONLY_MENTION)


def with_input(launch: Launch, part: slice) -> Launch:
    """`xargs` and `find` put words of their own in the place of `{}`; `xargs` otherwise adds them."""
    before = " ".join(map(_name, launch.words[: part.start]))
    if not before or not re.search(r"(?:^| )(?:xargs|find) ", f"{before} "):
        return launch
    given = re.search(r"xargs .*?(?:-I ?|--replace=|-i(?=\S))(\S+)", before)
    mark = given[1] if given else "{}" if re.search(r"find |xargs .*(?:-i|--replace)\b", before) else ""
    shape = Shape.PATH if "find " in before else Shape.WORD if mark else Shape.TEXT
    filled = hole(Unknown("`xargs` takes it from its input", launch.place.extent, (), shape))
    arguments = list(launch.place.arguments)
    for index, argument in list(enumerate(arguments))[part]:
        if mark and mark in argument.value.text:
            arguments[index] = argument._replace(value=replaced(argument.value, mark, filled))
    arguments += [Argument(filled)] * (not mark)
    place = Words(lambda: arguments, launch.place.extent, launch.place.merge)
    return launch._replace(words=tuple(argument.value.text for argument in arguments), place=place)


def script_word(words: Sequence[str]) -> int | None:
    """Which word is the script in `sh -c SCRIPT`."""
    if languages.run_by(words[0]) == languages.PLAIN:
        for index, word in enumerate(words[1:-1], 2):
            if _TAKES_SCRIPT.fullmatch(word):
                return index
    return None
