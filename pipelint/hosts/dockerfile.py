"""`RUN`, `CMD` and `ENTRYPOINT` in Dockerfiles, with the variables of `ENV` and `ARG`."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pipelint.hosts import flag_lists, launchers, shell
from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.hosts.lines import double_quoted, joined, physical
from pipelint.hosts.place import Argument, Listed, Slot
from pipelint.hosts.shell_scope import MENTION, Scope
from pipelint.hosts.shell_syntax import ASSIGNMENT, Script
from pipelint.hosts.variables import Ledger, outline
from pipelint.model import Context, Site, Span

_INSTRUCTION = re.compile(r"[\s\ufeff]*(?:ONBUILD\s+)?([A-Z]+)\s+(?:--\S+\s+)*", re.IGNORECASE)
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?["']?([A-Za-z_]\w*)["']?""")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_LIST = re.compile(rf"\[\s*{_STRING.pattern}(?:\s*,\s*{_STRING.pattern})*\s*\]\s*")
_OLD_ENV = re.compile(r"""(\w+)\s+([^"'$\\]*)""")
_FOR_WINDOWS = re.compile(r"^\ufeff?#[ \t]*escape[ \t]*=[ \t]*`", re.IGNORECASE | re.MULTILINE)


class _Instruction(NamedTuple):
    keyword: str
    operand: View
    documents: Span | None  # the lines of its here-documents, with their last delimiter


def _instructions(view: View) -> Iterator[_Instruction]:
    text, continued = view.text, []
    lines = iter(physical(text, Span(0, len(text))))
    for start, end in lines:
        line = text[start:end].rstrip()
        if line.lstrip("\ufeff \t")[:1] in ("", "#"):
            continue
        continued.append(Span(start, start + len(line.removesuffix("\\"))))
        if line.endswith("\\"):
            continue
        whole, continued = joined(view, continued), []
        if match := _INSTRUCTION.match(whole.text):
            body = []
            for delimiter in _HERE_DOCUMENT.findall(whole.text):
                for span in lines:
                    body.append(span)
                    if text[span.start : span.end].strip() == delimiter:
                        break
            operand = Excerpt([Piece(whole.text[match.end() :], whole, Span(match.end(), len(whole.text)))])
            yield _Instruction(match[1].upper(), operand, Span(body[0].start, body[-1].end) if body else None)


def _settings(operand: View) -> Iterator[tuple[str, View]]:
    if old := _OLD_ENV.fullmatch(operand.text):
        yield old[1], Excerpt([Piece(old[2], operand, Span(*old.span(2)))])
        return
    scope = Scope(operand, Script(operand.text), {})
    for command in scope.script.commands:
        for start, end in command.words:
            if match := ASSIGNMENT.match(operand.text, start, end):
                yield match[1], scope.word(Span(match.end(), end), command.block)


def _script(view: View, instruction: _Instruction) -> View | None:
    _, operand, documents = instruction
    if documents is None:
        return operand
    body = Piece(view.text[documents.start : documents.end], view, documents)
    if not _HERE_DOCUMENT.fullmatch(operand.text):
        line = Piece(operand.text, operand, Span(0, len(operand.text)))
        return Excerpt([line, Piece("\n", view, Span(documents.start - 1, documents.start), None), body])
    first = body.text.partition("\n")[0]
    return (
        None
        if first.startswith("#!") and not any(map(launchers.is_shell, first.split()))
        else Excerpt([body])
    )


def _listed(operand: View) -> Iterator[Argument]:
    for match in _STRING.finditer(operand.text):
        slot = Slot(operand, Span(*match.span()), json.dumps, ", ")
        yield Argument(double_quoted(operand, Span(match.start() + 1, match.end() - 1)), slot, slot)


def _defaults(instructions: list[_Instruction]) -> dict[int, View]:
    """By the index of a stage's `ENTRYPOINT`, the `CMD` whose words Docker adds to it."""
    stages: list[dict[str, int]] = [{}]
    for index, (keyword, operand, _) in enumerate(instructions):
        if keyword == "FROM":
            stages.append({})
        elif _LIST.fullmatch(operand.text):
            stages[-1][keyword] = index
    return {
        last["ENTRYPOINT"]: instructions[last["CMD"]].operand
        for last in stages
        if "ENTRYPOINT" in last and "CMD" in last
    }


def _exec_form(operand: View, default: View | None, wrappers: tuple[str, ...]) -> list[Site]:
    arguments, extent = list(_listed(operand)), outline(operand, Span(0, len(operand.text)))
    own = shell.started(Listed(arguments, extent), wrappers, Context())
    if default is None or not own:
        return own
    return shell.started(Listed([*arguments, *_listed(default)], extent), wrappers, Context())


def sites(view: View, wrappers: tuple[str, ...] = ()) -> list[Site]:
    if _FOR_WINDOWS.search(view.text):
        return []
    instructions = list(_instructions(view))
    settings = [
        list(_settings(found.operand)) if found.keyword in ("ENV", "ARG") else [] for found in instructions
    ]
    times_set = Counter(name for listed in settings for name, _ in listed)
    ledger = Ledger(view, MENTION)
    environment: dict[str, tuple[View, Ledger]] = {}
    defaults = _defaults(instructions)
    for index, (instruction, listed) in enumerate(zip(instructions, settings, strict=True)):
        environment.update({name: (value, ledger) for name, value in listed if times_set[name] == 1})
        if instruction.keyword not in ("RUN", "CMD", "ENTRYPOINT"):
            continue
        if _LIST.fullmatch(instruction.operand.text):
            ledger.sites += _exec_form(instruction.operand, defaults.get(index), wrappers)
        elif script := _script(view, instruction):
            ledger.sites += shell.sites(script, wrappers, outside=shell.Outside(environment))
    return flag_lists.with_unclaimed(ledger, [setting for listed in settings for setting in listed])
