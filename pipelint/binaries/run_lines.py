"""Running the RUN lines of a lit test, in a folder of their own.

No shell is started. A line is run only if it has nothing but `opt`, `FileCheck` and `not`, and names no file
but the test and its `%t`.
"""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pipelint.binaries import harmless
from pipelint.binaries.binary import Opt, Run, execute
from pipelint.binaries.harmless import Unverifiable
from pipelint.languages.lit_directives import directives
from pipelint.languages.shell import syntax
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.command.reading import read
from pipelint.model import HOLE, Command, PipelintError, Span, Tool
from pipelint.project.files import encode
from pipelint.sites.tools import program
from pipelint.text.shell_words import split_quoted
from pipelint.text.views import Document

_SCRATCH = "lit-scratch"  # what `%t` stands for
_NOWHERE, _PIPE = "/dev/null", "|"
_SUBSTITUTION = re.compile(r"%(?:%|s\b|t|[A-Za-z_{/:][\w-]*)")


class Programs(NamedTuple):
    opt: Opt
    file_check: str
    library: Library
    plugins: Sequence[str] = ()


class Failure(NamedTuple):
    line: int
    program: str  # empty for a line that was not run
    reason: str


class _Stage(NamedTuple):
    program: str
    path: str
    words: Sequence[str]
    expected: str  # "" for success, "not" for a failure, or "crash"
    input: str
    outputs: tuple[str, str]


def failures(text: str, path: str, programs: Programs) -> list[Failure]:
    """Of all lines, also of those after the first that fails."""
    name = os.path.basename(path)
    name = name if re.fullmatch(r"\w[\w.+-]*", name, re.ASCII) else "test.ll"
    found: list[Failure] = []
    is_scratch_sound = True  # no line that was left out, or failed, was to write it
    number, position = 1, 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(encode(text))
        for keyword, line, spans in directives(text, path):
            number, position = number + text.count("\n", position, spans[0].start), spans[0].start
            try:
                if "%t" in line and not is_scratch_sound:
                    raise Unverifiable("it needs the `%t` of an earlier line")
                pipelines = list(_Line(line, name, programs).pipelines()) if keyword == "RUN" else []
                failed = next(filter(None, (_run(stages, folder) for stages in pipelines)), None)
            except Unverifiable as error:
                failed = "", str(error)
            if failed:
                found.append(Failure(number, *failed))
                is_scratch_sound &= "%t" not in line
    return found


class _Line:
    def __init__(self, line: str, name: str, programs: Programs) -> None:
        self._name, self._programs = name, programs
        self._text = _SUBSTITUTION.sub(self._value, line)

    def _value(self, match: re.Match[str]) -> str:
        if (value := {"%%": "%", "%s": self._name, "%t": _SCRATCH}.get(match[0])) is None:
            raise Unverifiable(f"it uses the substitution `{match[0]}`")
        return value

    def _is_own(self, name: str) -> bool:
        return name in (self._name, "-", _NOWHERE) or bool(re.fullmatch(rf"{_SCRATCH}[\w.-]*", name))

    def _word(self, span: Span) -> str:
        words = split_quoted(Document(self._text), span) or ()
        if len(words) != 1 or HOLE in words[0].value.text:
            raise Unverifiable("a shell would expand one of its words")
        return words[0].value.text

    def pipelines(self) -> Iterator[list[_Stage]]:
        try:
            commands = syntax.Script(self._text, comments=False).commands
        except PipelintError as error:
            raise Unverifiable(str(error)) from None
        if len(commands) != 1:
            raise Unverifiable("it is not one command, or one chain of `|` and `&&`")
        parts = [commands[0]]
        if isinstance(chain := commands[0], syntax.AndOr) and all(sign == "&&" for sign, _ in chain.rest):
            parts = [chain.first, *(command for _, command in chain.rest)]
        for part in parts:
            if isinstance(part, syntax.Pipeline) and not part.negated:
                yield [self._stage(each, n in part.merged) for n, each in enumerate(part.commands)]
            else:
                yield [self._stage(part, False)]

    def _stage(self, command: syntax.Command, is_merged: bool) -> _Stage:
        if not isinstance(command, syntax.Simple) or not command.words:
            raise Unverifiable("it needs a shell")
        words, expected = list(map(self._word, command.words)), ""
        if words[0] == "not" and words[2:]:
            expected, words = ("crash", words[2:]) if words[1] == "--crash" else ("not", words[1:])
        source, outputs = self._redirected(command.redirects)
        outputs = (outputs[0], outputs[0]) if is_merged else outputs
        if re.fullmatch(r"FileCheck(?:-[0-9.]+)?", words[0]):
            arguments = harmless.of_file_check(words[1:], self._is_own)
            return _Stage("FileCheck", self._programs.file_check, arguments, expected, source, outputs)
        if (found := program(words[0])) is None or found.tool is not Tool.OPT:
            raise Unverifiable(f"it runs `{words[0][:60]}`")
        opt, _, library, plugins = self._programs
        reading = read(Command(Tool.OPT, ("opt", *words[1:])), library.catalog(opt.release), library)
        arguments = harmless.as_written(reading, self._is_own, plugins)
        return _Stage(f"opt {opt.release}", opt.path, arguments, expected, source, outputs)

    def _redirected(self, redirects: Sequence[syntax.Redirect]) -> tuple[str, tuple[str, str]]:
        source, out, err = _PIPE, _PIPE, ""
        for operator, span in redirects:
            target = self._word(span)
            if (operator, target) == ("2>&", "1"):
                err = out
            elif not self._is_own(target) or target == "-" or (target == self._name and operator != "<"):
                raise Unverifiable(f"it names the file `{target[:60]}`")
            elif operator == "<":
                source = target
            elif operator in (">", "1>", "2>", "&>", ">&"):
                out = out if operator == "2>" else target
                err = err if operator in (">", "1>") else target
            else:
                raise Unverifiable(f"it redirects with `{operator}`")
        return source, (out, err)


def _run(stages: Sequence[_Stage], folder: str) -> tuple[str, str] | None:
    """The first program that fails, with what it says. As under lit, any stage fails a pipeline."""
    piped = b""
    for stage in stages:
        file = Path(folder, stage.input)
        if stage.input not in (_PIPE, _NOWHERE) and not file.is_file():
            return stage.program, "its input does not exist"
        given = piped if stage.input == _PIPE else b"" if stage.input == _NOWHERE else file.read_bytes()
        is_merged = stage.outputs[0] == stage.outputs[1]
        done, piped = execute(stage.path, stage.words, given, folder, is_merged), b""
        for target, data in zip(stage.outputs[: 2 - is_merged], (done.out, done.err), strict=False):
            if target == _PIPE:
                piped = data
            elif target not in ("", _NOWHERE):
                Path(folder, target).write_bytes(data)
        if ("crash" if done.code < 0 else "not" if done.code else "") != stage.expected:
            return stage.program, complaint(done, stage.path) if done.code else "it was expected to fail"
    return None


def complaint(done: Run, path: str) -> str:
    lines = (done.err or done.out).decode(errors="replace").replace(f"{path}: ", "").splitlines()
    telling = next((line for line in lines if "error" in line.lower()), lines[0] if lines else "")
    return " ".join(telling.split())[:160] or f"exit status {done.code}"
