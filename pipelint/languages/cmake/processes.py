"""The processes that a CMake command starts, and the linker flags that it sets."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from pipelint.flow.conditions import IS_ON, subject_of
from pipelint.flow.values import Item, Items, Launch, Runner, Value, as_arguments, launch
from pipelint.languages.cmake.syntax import elements
from pipelint.model import HOLE, Context, Edit, Span, Unwritable
from pipelint.text import shell_words
from pipelint.text.literals import forbidding
from pipelint.text.streams import needs_merging
from pipelint.text.views import Excerpt, Piece, covering, fixed, outline, verbatim
from pipelint.text.writer import Argument, Slot

THROUGH_SHELL = ("add_custom_command", "add_custom_target")
STARTS = (*THROUGH_SHELL, "execute_process", "add_test")
LINK_OPTIONS = ("target_link_options", "add_link_options", "target_compile_options", "add_compile_options")

_KEYWORD = re.compile(
    r"(?:[A-Z]+_)+[A-Z]+|COMMAND|DEPENDS|VERBATIM|COMMENT|OUTPUT|BYPRODUCTS|SOURCES|TARGET|APPEND|DEPFILE"
    r"|TIMEOUT|ENCODING|NAME|CONFIGURATIONS|CODEGEN|ALL|URL|PREFIX"
)
_REDIRECT = re.compile(r"([12&]?(?:>&|>>?|<))(.*)")


class _Stage(NamedTuple):
    """A command between the shell operators of a custom command."""

    words: list[Argument]
    redirects: list[tuple[str, str]]
    last: Argument
    after_pipe: bool

    def merge_stderr(self) -> list[Edit]:
        if not needs_merging(self.redirects):
            return []
        slot = self.last.before_next
        if not isinstance(slot, Slot) or slot.separator != " ":
            raise Unwritable("there is no place for `2>&1`")
        return slot.view.write([Edit(Span(slot.span.end, slot.span.end), " 2>&1")])


def _stages(arguments: Sequence[Argument], others: list[Item]) -> Iterator[_Stage]:
    operator = ""
    for is_operator, group in groupby(arguments, lambda found: found.value.text in ("|", "||", "&&", ";")):
        listed = list(group)
        if is_operator:
            operator = listed[-1].value.text
            continue
        stage, rest = _Stage([], [], listed[-1], operator == "|"), iter(listed)
        for argument in rest:
            if match := _REDIRECT.fullmatch(argument.value.text):
                others.append(target := argument if match[2] else next(rest, argument))
                stage.redirects.append((match[1], match[2] or target.value.text))
            else:
                stage.words.append(argument)
        yield stage


def _command_lines(name: str, arguments: Sequence[Argument], others: list[Item]) -> list[list[Argument]]:
    """The arguments after each COMMAND, up to the next keyword. A COMMENT is a message, and may change."""
    lines: list[list[Argument]] = [[]]
    # add_custom_target(name ALL opt ...) and add_test(name opt ...) need no keyword.
    running = name in ("add_custom_target", "add_test") and [a.value.text for a in arguments[:1]] != ["NAME"]
    keyword = ""
    for index, argument in enumerate(arguments):
        word = argument.value.text
        if word == "COMMAND" or (word.endswith("_COMMAND") and word.isupper()):
            lines.append([])
            running = True
        elif _KEYWORD.fullmatch(word):
            running, keyword = running and word == "ALL", word
        elif running and index:
            lines[-1] += [argument] * (word != "ARGS")
        elif keyword != "COMMENT":
            others.append(argument)
    return [line for line in lines if line]


_no_blanks = forbidding(
    r"[\s$]", "without VERBATIM, no quoting keeps a blank or a `$` as it is; add VERBATIM"
)
_no_specials = forbidding("[()<>;'\"]", "without VERBATIM, the shell would read the new text; add VERBATIM")


def _read_by_shell(argument: Argument) -> Argument:
    """Without VERBATIM, CMake escapes blanks and hands all else to the shell as it stands."""
    value = Excerpt([argument.value.piece(_no_specials if " " in argument.value.text else _no_blanks)])
    if " " not in value.text:
        value = shell_words.Word(list(shell_words.pieces(value, value.whole, {})), value, value.whole)
    return argument.through(lambda word: shell_words.spell(_no_blanks(word)))._replace(value=value)


def _launch(words: Sequence[Argument], span: Span, context: Context) -> Launch:
    """Its extent is its own words, if they are written in the call."""
    ends = [outline(word.value, word.value.whole) for word in (words[0], words[-1])]
    inside = all(span.start <= end.start <= span.end for end in ends)
    return launch(words, covering(*ends) if inside else span, context)


def launches(name: str, span: Span, value: Value) -> Value:
    arguments, found = as_arguments(value)[1:], list[Item]()
    keywords = {argument.value.text for argument in arguments}
    for index, line in enumerate(_command_lines(name, arguments, found)):
        # A function that is not in view passes its arguments on as a list.
        if "COMMAND_EXPAND_LISTS" in keywords or name not in STARTS:
            line = [part for argument in line for part in elements(argument)]
        if name not in THROUGH_SHELL and line:
            piped = name == "execute_process" and (index > 0 or "INPUT_FILE" in keywords)
            runner = Runner.KNOWN if name in STARTS else Runner.UNKNOWN
            test = arguments[arguments[0].value.text == "NAME"].value if name == "add_test" else None
            context = Context(piped=piped, label=test and subject_of(test))
            found.append(_launch(line, span, context)._replace(runner=runner))
        for stage in _stages(line, found) if name in THROUGH_SHELL else ():
            if words := stage.words if "VERBATIM" in keywords else list(map(_read_by_shell, stage.words)):
                piped = stage.after_pipe or any(sign == "<" for sign, _ in stage.redirects)
                started = _launch(words, span, Context(piped=piped))
                started.place.merge = stage.merge_stderr
                found.append(started)
    return Items(found)


def failing_tests(value: Value) -> Value:
    """Of the arguments that set the properties of tests, the names of these if they are meant to fail."""
    words = as_arguments(value)
    names = list(takewhile(lambda word: not word.value.text.startswith("PROPERT"), words))
    fails = any(key.value.text == "WILL_FAIL" and IS_ON.function(on.value) for key, on in pairwise(words))
    return Items(names if fails else [])


def _as_option(argument: Argument) -> Argument:
    """`LINKER:` is CMake's portable spelling of `-Wl,`."""
    value, prefix = argument.value, "LINKER:"
    if not value.text.startswith(prefix):
        return argument
    option = Piece("-Wl,", value, Span(0, len(prefix)), None)
    rest = verbatim(value, Span(len(prefix), len(value.text)))
    return Argument(Excerpt([option, rest]), None, argument.before_next)


def link_options(span: Span, value: Value) -> Value:
    listed = [part for argument in as_arguments(value)[1:] for part in elements(argument)]
    options = [_as_option(found) for found in listed if found.value.text.startswith(("-", "LINKER:"))]
    return launch([Argument(fixed(HOLE, span)), *options], span)
