"""Commands that CMake files run, and the linker flags that they set."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from pipelint.hosts import flag_lists, shell, shell_words
from pipelint.hosts.cmake_scope import ONLY_READ, Scope, Statement
from pipelint.hosts.cmake_syntax import Quoting, Value
from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.hosts.place import Argument, Listed, Slot
from pipelint.hosts.streams import needs_merging
from pipelint.model import Context, Edit, Site, Span, Unwritable
from pipelint.sites.tools import may_name_tool

_KEYWORD = re.compile(
    r"(?:[A-Z]+_)+[A-Z]+|COMMAND|DEPENDS|VERBATIM|COMMENT|OUTPUT|BYPRODUCTS|SOURCES|TARGET|APPEND|DEPFILE"
    r"|TIMEOUT|ENCODING|NAME|CONFIGURATIONS|CODEGEN|ALL|URL|PREFIX"
)
_REDIRECT = re.compile(r"([12&]?(?:>&|>>?|<))(.*)")
_THROUGH_SHELL = ("add_custom_command", "add_custom_target")
_LINK_OPTIONS = ("target_link_options", "add_link_options")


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
        if slot is None or slot.separator != " ":
            raise Unwritable("there is no place for `2>&1`")
        return slot.view.write([Edit(Span(slot.span.end, slot.span.end), " 2>&1")])


def _stages(arguments: list[Argument]) -> Iterator[_Stage]:
    operator = ""
    for is_operator, group in groupby(arguments, lambda found: found.value.text in ("|", "||", "&&", ";")):
        listed = list(group)
        if is_operator:
            operator = listed[-1].value.text
            continue
        stage, rest = _Stage([], [], listed[-1], operator == "|"), iter(listed)
        for argument in rest:
            if match := _REDIRECT.fullmatch(argument.value.text):
                stage.redirects.append((match[1], match[2] or next(rest, argument).value.text))
            else:
                stage.words.append(argument)
        yield stage


def _command_lines(statement: Statement) -> list[list[Span]]:
    """The arguments after each COMMAND, up to the next keyword."""
    call, words, _ = statement
    if call.name in ("if", "elseif", "while"):  # there COMMAND asks whether a function exists
        return []
    lines: list[list[Span]] = [[]]
    # add_custom_target(name ALL opt ...) and add_test(name opt ...) need no keyword.
    running = call.name in ("add_custom_target", "add_test") and words[:1] != ["NAME"]
    for index, (word, span) in enumerate(zip(words, call.arguments, strict=True)):
        if word == "COMMAND" or (word.endswith("_COMMAND") and word.isupper()):
            lines.append([])
            running = True
        elif _KEYWORD.fullmatch(word):
            running = running and word == "ALL"
        elif running and index and word != "ARGS":
            lines[-1].append(span)
    return [line for line in lines if line]


def _no_blanks(text: str) -> str:
    if re.search(r"[\s$]", text):
        raise Unwritable("without VERBATIM, no quoting keeps a blank or a `$` as it is; add VERBATIM")
    return text


def _no_specials(text: str) -> str:
    if re.search(r"""[()<>;'"]""", text):
        raise Unwritable("without VERBATIM, the shell would read the new text; add VERBATIM")
    return text


def _read_by_shell(argument: Argument) -> Argument:
    """Without VERBATIM, CMake escapes blanks and hands all else to the shell as it stands."""
    value, whole = argument.value, Span(0, len(argument.value.text))
    if " " in value.text:
        value = Excerpt([Piece(value.text, value, whole, _no_specials)])
    else:
        value = Excerpt([Piece(value.text, value, whole, _no_blanks)])
        value = shell_words.Word(list(shell_words.pieces(value, whole, {}, lambda *_: None)), value, whole)

    def quoted_twice(slot: Slot | None) -> Slot | None:
        return slot and slot._replace(spell=lambda word: slot.spell(shell_words.spell(_no_blanks(word))))

    return Argument(value, quoted_twice(argument.slot), quoted_twice(argument.before_next))


def _as_option(argument: Argument) -> Argument:
    """`LINKER:` is CMake's portable spelling of `-Wl,`."""
    value, prefix = argument.value, "LINKER:"
    if not value.text.startswith(prefix):
        return argument
    rest = Piece(value.text[len(prefix) :], value, Span(len(prefix), len(value.text)))
    return Argument(
        Excerpt([Piece("-Wl,", value, Span(0, len(prefix)), None), rest]), None, argument.before_next
    )


class _Listfile:
    def __init__(self, view: View, wrappers: tuple[str, ...]) -> None:
        self.view, self.wrappers = view, wrappers
        self.scope = Scope(view)
        self.ledger = self.scope.ledger

    def sites(self) -> list[Site]:
        others = []
        for statement in self.scope.statements:
            found = list(self._commands(statement))
            if statement.call.name in _LINK_OPTIONS:
                found += self._link_options(statement)
            self.ledger.sites += found
            others += [] if found or statement.call.name in ONLY_READ else [statement]
        unclaimed = [site for statement in others for site in self._flags(statement)]
        return sorted(self.ledger.sites + unclaimed, key=lambda site: site.place.extent)

    def _context(self, statement: Statement) -> Context:
        return Context(guarded=self.scope.guards.cover(statement.branches))

    def _commands(self, statement: Statement) -> Iterator[Site]:
        name, keywords = statement.call.name, set(statement.words)
        expands = "COMMAND_EXPAND_LISTS" in keywords
        # A function of the project's own passes its arguments on as a list.
        direct = name in (*_THROUGH_SHELL, "execute_process", "add_test") and not expands
        quoting, context = Quoting(";" if direct else None), self._context(statement)
        for index, spans in enumerate(_command_lines(statement)):
            arguments = [
                found for span in spans for found in self.scope.arguments(span, statement, quoting, expands)
            ]
            extent = self.view.locate(Span(spans[0].start, spans[-1].end))
            # A function's spare arguments are likelier flags than the input alone.
            gets_flags = any(self.view.text[start:end] in ("${ARGN}", "${ARGV}") for start, end in spans)
            if name not in _THROUGH_SHELL:
                piped = gets_flags or (name == "execute_process" and (index > 0 or "INPUT_FILE" in keywords))
                yield from shell.started(
                    Listed(arguments, extent), self.wrappers, context._replace(piped=piped)
                )
                continue
            for stage in _stages(arguments):
                words = stage.words if "VERBATIM" in keywords else list(map(_read_by_shell, stage.words))
                piped = (
                    gets_flags or stage.after_pipe or any(operator == "<" for operator, _ in stage.redirects)
                )
                place = Listed(words, extent, stage.merge_stderr)
                yield from shell.started(place, self.wrappers, context._replace(piped=piped))

    def _link_options(self, statement: Statement) -> list[Site]:
        spans = statement.call.arguments
        listed = [
            found for span in spans for found in self.scope.arguments(span, statement, Quoting(None), True)
        ]
        options = [_as_option(found) for found in listed if found.value.text.startswith(("-", "LINKER:"))]
        extent = Span(statement.call.start, spans[-1].end if spans else statement.call.start)
        return flag_lists.site(options, self.view.locate(extent), self._context(statement))

    def _flags(self, statement: Statement) -> Iterator[Site]:
        call, words, _ = statement
        if call.name == "string" and words[:1] not in (["APPEND"], ["PREPEND"]):
            return
        for span in call.arguments:
            if flag_lists.CARRIER.search(self.view.text, *span) and not any(
                map(self.ledger.reaches_site, words[:2])
            ):
                value = Value(self.view, span, Quoting(None), lambda *_: None)
                yield from flag_lists.sites(value, Span(0, len(value.text)), self._context(statement))


def sites(view: View, wrappers: tuple[str, ...] = ()) -> list[Site]:
    return _Listfile(view, wrappers).sites() if may_name_tool(view.text, wrappers) else []
