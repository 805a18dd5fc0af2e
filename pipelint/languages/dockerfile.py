"""`RUN`, `CMD` and `ENTRYPOINT` in Dockerfiles, with the variables of `ENV` and `ARG`."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from pipelint.flow import ir, operations
from pipelint.flow.ir import Apply, Body, Name, Stmt
from pipelint.languages import shell
from pipelint.languages.shell.syntax import Script
from pipelint.languages.shell.words import Words
from pipelint.languages.statements import started
from pipelint.model import Span
from pipelint.text.lines import double_quoted, joined, physical
from pipelint.text.views import Excerpt, Piece, View, outline, part_of, verbatim
from pipelint.text.writer import Argument, Slot

_INSTRUCTION = re.compile(r"[\s\ufeff]*(?:ONBUILD\s+)?([A-Z]+)\s+(?:--\S+\s+)*", re.IGNORECASE)
# BuildKit parts words at blanks alone, and a here-document is a word that starts with `<<`.
_WORD = re.compile(r"""(?:[0-9]*<<-?[ \t]*)?(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+""")
_HERE_DOCUMENT = re.compile(r"[0-9]*<<(-?)[ \t]*([^<]+)")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_LIST = re.compile(rf"\[\s*{_STRING.pattern}(?:\s*,\s*{_STRING.pattern})*\s*\]\s*")
_FOR_WINDOWS = re.compile(r"^\ufeff?#[ \t]*escape[ \t]*=[ \t]*`", re.IGNORECASE | re.MULTILINE)


class _Instruction(NamedTuple):
    keyword: str
    operand: View
    documents: Span | None  # the lines of its here-documents, with their last delimiter


def _delimiters(keyword: str, operand: str) -> Iterator[tuple[str, str]]:
    """Of each here-document: what may stand in front of its last line, and that line."""
    for word in _WORD.findall(operand) if keyword in ("RUN", "COPY", "ADD") else ():
        if match := _HERE_DOCUMENT.fullmatch(word):
            yield "\t" if match[1] else "", re.sub(r"""["'\\]""", "", match[2])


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
            for indent, delimiter in _delimiters(match[1].upper(), whole.text[match.end() :]):
                for span in lines:
                    body.append(span)
                    if text[span.start : span.end].lstrip(indent) == delimiter:
                        break
            operand = part_of(whole, Span(match.end(), len(whole.text)))
            yield _Instruction(match[1].upper(), operand, Span(body[0].start, body[-1].end) if body else None)


def _settings(instruction: _Instruction) -> Iterator[Stmt]:
    keyword, operand, _ = instruction
    words, found = _words(operand), list(_WORD.finditer(operand.text))
    spans = {
        word[0].partition("=")[0]: Span(word.start() + word[0].index("=") + 1, word.end())
        for word in found
        if "=" in word[0]
    }
    if keyword == "ENV" and found[1:] and "=" not in found[0][0]:  # the value is the rest of the line
        spans = {found[0][0]: Span(found[1].start(), len(operand.text))}
    at = words.at(Span(0, len(operand.text)))
    # Each value sees the variables as they were before the instruction.
    for name, span in spans.items():
        value = words.scalar(span)
        if keyword == "ARG":
            value = Apply(operations.defaulting(name, at), [ir.opaque("", at), value], at)
        yield ir.Assign(Name(f"{name}#new", at), value)
    for name in spans:
        yield from (ir.Assign(Name(name, at), Name(f"{name}#new", at)), ir.Export(name, beyond_project=False))


def _words(view: View) -> Words:
    """Docker knows the shell's quotes and variables, and none of its commands."""
    return Words(view, Script(""), lambda commands: ())


class _Stages:
    """A stage starts with the variables of its base, which are known only if that is an earlier stage."""

    def __init__(self) -> None:
        # Each variable, with another that keeps the value which it was given.
        self._own: dict[str, Name] = {}
        self._shared = self._own  # those before the first stage
        self._named: dict[str, dict[str, Name]] = {}

    def kept(self, settings: Iterable[Stmt], at: Span) -> Iterator[Stmt]:
        for setting in settings:
            yield setting
            if isinstance(setting, ir.Export):
                self._own[setting.name] = copy = Name(f"{setting.name}#{at.start}", at)
                yield ir.Assign(copy, Name(setting.name, at))

    def start(self, operand: str, at: Span) -> Iterator[Stmt]:
        base, *rest = operand.lower().split() or [""]
        # A base that a variable names may be the stage before.
        before, inherited = self._own, self._own if "$" in base else self._named.get(base, self._shared)
        self._own = self._named[rest[-1] if rest else ""] = dict(inherited)
        for name in {**before, **inherited} if inherited is not before else ():
            if before.get(name) is not inherited.get(name):
                unknown = ir.opaque(f"`{name}` is set only in another stage", at)
                yield ir.Assign(Name(name, at), inherited.get(name) or unknown)


def _script(view: View, instruction: _Instruction) -> View | None:
    _, operand, documents = instruction
    if documents is None:
        return operand
    body = verbatim(view, documents)
    if not _WORD.fullmatch(operand.text):
        line = Piece(operand.text, operand, Span(0, len(operand.text)))
        return Excerpt([line, Piece("\n", view, Span(documents.start - 1, documents.start), None), body])
    first = body.text.partition("\n")[0].lstrip("\t")
    is_other_language = first.startswith("#!") and not re.search(r"\b(?:ba|da|z|k|a)?sh\b", first)
    return None if is_other_language else Excerpt([body])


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


def lower(view: View, names: Collection[str] = ()) -> Body:
    instructions = [] if _FOR_WINDOWS.search(view.text) else list(_instructions(view))
    defaults = _defaults(instructions)
    body: list[Stmt] = []
    stages = _Stages()
    for index, instruction in enumerate(instructions):
        keyword, operand, documents = instruction
        whole = Span(0, len(operand.text))
        at = outline(operand, whole)
        if keyword in ("ENV", "ARG"):
            body += stages.kept(_settings(instruction), at)
        elif keyword not in ("RUN", "CMD", "ENTRYPOINT"):
            body.append(ir.Do(_words(operand).mentions(whole)))
            body += [ir.Do(_words(view).mentions(documents))] if documents else []
            body += stages.start(operand.text, at) if keyword == "FROM" else ()
        elif not _LIST.fullmatch(operand.text):
            script = _script(view, instruction)
            body += [ir.Do(ir.Block(shell.lower(script), ir.TRUE, isolated=True))] if script else []
        elif not any(operand is default for default in defaults.values()):
            arguments = [*_listed(operand), *(_listed(defaults[index]) if index in defaults else ())]
            body.append(started(arguments, at))
    return body
