"""The `make` command, whose settings win over those of a Makefile.

With `-e` the environment is a setting too, so each variable of the file that runs it is. Where a word of the
command is not known, each `NAME=value` in that file's lists and strings may be that word.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from pipelint.languages.passages import Passage, Passages
from pipelint.model import Span

SIGNS = "make", "MAKE"

# `make`, `gmake`, `/usr/bin/make`, `$(MAKE)` or CMake's variable. It starts with plain text, to be quick.
_MAKE = r"""(?:make(?:(?<![\w./-]make)|(?<=\bgmake)|(?<=bin/make))|MAKE(?:_PROGRAM)?[)}])(?=[\s"'])"""
_MAKEFLAGS = r"""MAKEFLAGS["'\]]*[ \t]*[+:?]?[=:]"""  # it holds more words for every `make`
_SHELL_WORDS = r"(?:\\\r?\n|[^\n;&|]){0,2000}"
# Here a command goes on over several lines, up to a bracket.
_WORDS = {"python": r"[^\])]{0,2000}", "cmake": r"[^)]{0,2000}"}
_SETTING = re.compile(r"""(?:(?<=[\s"'(])|(?<=MAKEFLAGS=))([A-Za-z_]\w*)=["']?(\S?)""")
_ENVIRONMENT_WINS = re.compile(
    rf"""(?:[\s"'=]-|{_MAKEFLAGS}\s*["']?)[BikrRsw]*e[BikrRsw]*(?![\w=-])|--environment-overrides"""
)
# In a shell, YAML, a Dockerfile, a Makefile or a Python table.
_VARIABLE = re.compile(r"""(?<![\w$.-])([A-Za-z_]\w*)["'\]]*[ \t]*[+:?]?[=:][ \t]*["']?(\S?)""")
_UNKNOWN_WORD = re.compile(r"""(?<!-[Cfj])[ \t]["']?\$(?![({]?\w+[)}]?/)""")  # but for a folder or a count
_ARGUMENTS = re.compile(r"\$\{?[@*1-9]")
# A setting that is data, in a list or a string, and no statement.
_WORD = re.compile(rf"""(?:["'(]|(?<=\S)[ \t]+){_SETTING.pattern}""")
_COMPUTED = ("$", "{", "%", "+", "")  # how a value starts that is filled in, or is added after the quotes
_READ = re.compile(r"\$[({](\w+)")
# `-$(X)`, `-passes=sroa,$(X)`, `$(addprefix -,$(X))` or `PASSES += $(X)`.
_NAMES_PASS = re.compile(
    r"""(?<![^\s"'=])-(?:-?passes=\S*|-?\$\S*|,.*)|(?i:pass(?:es)?|pipeline)[ \t]*[+:?]?=.*"""
)


class Setting(NamedTuple):
    name: str
    span: Span
    may_be_flag: bool  # if not, it is a plain word, which matters only as a part of one
    is_given: bool  # it is a word of the command


def makefiles(words: Sequence[str], folders: Sequence[str]) -> list[str]:
    """Where the file that a command reads may be, if it runs in one of these folders."""
    options = dict(pairwise(words))
    names = [options["-f"]] if "-f" in options else ["GNUmakefile", "makefile", "Makefile"]
    inner = options.get("-C", ".")
    return [f"{at}/{name}" for at in (*(f"{folder}/{inner}" for folder in folders), inner) for name in names]


def may_read(makefile: str, names: Iterable[str]) -> bool:
    """Running a Makefile again is slow, and shows nothing new unless it reads one of the settings."""
    elsewhere = r"(?m)^[ \t\ufeff]*-?s?include\s|\$[({][\w.-]*\$|\$[({]eval\s"
    reads = (rf"\b{re.escape(name)}\b(?!=)" for name in names)
    return any(re.search(read, makefile) for read in (*reads, elsewhere))


def reads(makefile: str) -> tuple[set[str], set[str]]:
    """The variables that it reads, and those among them that it makes a part of a flag."""
    in_flags = {name for flag in _NAMES_PASS.findall(makefile) for name in _READ.findall(flag)}
    return set(_READ.findall(makefile)), in_flags


def settings(file: Passages) -> tuple[list[Setting], bool]:
    """Those of each `make` in a file, and whether it also hands on the file's own arguments."""
    code, words = file.code, _WORDS.get(file.language or "", _SHELL_WORDS)
    commands = chain(re.finditer(_MAKE + words, code), re.finditer(_MAKEFLAGS + _SHELL_WORDS, code))
    spans = [command.span() for command in commands if file.at(command.start()) is not Passage.PROSE]
    found = [setting for span in spans for setting in _named(_SETTING.finditer(code, *span), True)]
    if any(_ENVIRONMENT_WINS.search(code, *span) for span in spans):
        found += _named(_VARIABLE.finditer(code))
    elif any(_UNKNOWN_WORD.search(code, *span) for span in spans):
        found += _named(_WORD.finditer(code))
    return found, any(_ARGUMENTS.search(code, *span) for span in spans)


def given_to(script: str, code: str) -> Iterator[Setting]:
    for call in re.finditer(re.escape(script) + _SHELL_WORDS, code):
        yield from _named(_SETTING.finditer(code, *call.span()))


def _named(matches: Iterable[re.Match[str]], is_given: bool = False) -> Iterator[Setting]:
    return (
        Setting(match[1], Span(*match.span()), match[2] in ("-", *_COMPUTED), is_given) for match in matches
    )
