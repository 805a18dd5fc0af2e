"""The settings of `make FLAGS=...` that were followed to no site.

Such a `make` may run in a folder that is not known, or hand its settings on to another. So they may be meant
for any Makefile of the project. With `-e` the environment is a setting too, so each variable of the file is.
Where a word of the command is not known, each `NAME=value` in the file's lists and strings may be that word.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from pipelint.flow.uses import SpanIndex
from pipelint.languages import SCRIPTS
from pipelint.model import Site, Span, Unknown
from pipelint.project.workspace import Workspace
from pipelint.sites.starting import MAY_HOLD_PASSES
from pipelint.sites.variants import followed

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
_TESTS = (".lit", ".test")


class Setting(NamedTuple):
    name: str
    span: Span
    may_be_flag: bool  # if not, it is a plain word, which matters only as a part of one


def unfollowed(workspace: Workspace, started: Sequence[Site]) -> list[Setting]:
    """`started` are the sites that one process has led to in another."""
    return list(_settings(workspace, followed(started)))


def read_by(makefile: str, settings: Sequence[Setting]) -> dict[str, Unknown]:
    """Those that may give passes to a Makefile, by their names. Its text comes with all that it includes."""
    read = set(_READ.findall(makefile))
    in_flags = {name for flag in _NAMES_PASS.findall(makefile) for name in _READ.findall(flag)}
    found: dict[str, Unknown] = {}
    for name, span, may_be_flag in settings:
        if name not in found and name in (read if may_be_flag else in_flags):
            reason = f"it sets `{name}` for a `make` that is not followed"
            found[name] = Unknown(reason, span, cause="setting", identity=name)
    return found


def _settings(workspace: Workspace, reached: SpanIndex[None]) -> Iterator[Setting]:
    """As a search of the text shows them."""
    tests = ((path, workspace.text(path) or "") for path in workspace.listing.paths if path.endswith(_TESTS))
    for path, text in (*workspace.files(*sorted(SCRIPTS), "python"), *tests):
        if "make" not in text and "MAKE" not in text:
            continue
        spans, base = list(_commands(text, workspace.language(path) or "")), workspace.base(path)
        given = (setting for span in spans for setting in _named(_SETTING.finditer(text, *span), base))
        yield from (setting for setting in given if not any(reached.touching(setting.span)))
        if any(_ENVIRONMENT_WINS.search(text, *span) for span in spans):
            yield from _named(_VARIABLE.finditer(text), base)
        elif any(_UNKNOWN_WORD.search(text, *span) for span in spans):
            yield from _named(_WORD.finditer(text), base)
        if any(_ARGUMENTS.search(text, *span) for span in spans):
            yield from _given_to(workspace, os.path.basename(path))


def _given_to(workspace: Workspace, script: str) -> Iterator[Setting]:
    for path, text in workspace.files(*sorted(SCRIPTS), "python"):
        for call in re.finditer(re.escape(script) + _SHELL_WORDS, text) if script in text else ():
            yield from _named(_SETTING.finditer(text, *call.span()), workspace.base(path))


def _named(matches: Iterator[re.Match[str]], base: int) -> Iterator[Setting]:
    for match in matches:
        may_be_flag = bool(MAY_HOLD_PASSES.match(f"{match[1]}={match[2]}")) or match[2] in _COMPUTED
        yield Setting(match[1], Span(base + match.start(), base + match.end()), may_be_flag)


def _commands(text: str, language: str) -> Iterator[Span]:
    words = _WORDS.get(language, _SHELL_WORDS)
    for command in chain(re.finditer(_MAKE + words, text), re.finditer(_MAKEFLAGS + _SHELL_WORDS, text)):
        line = text[max(command.start() - 200, 0) : command.start()].rpartition("\n")[2]
        is_comment = line.lstrip().startswith("#") and "RUN:" not in line
        if not (is_comment or (language == "markdown" and re.search(r"[a-z,] $", line))):  # or prose
            yield Span(*command.span())
