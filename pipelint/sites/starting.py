"""Commands that start more commands: `sh -c`, a script of the project, `make` with settings."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

from pipelint import languages
from pipelint.flow import functions, ir, programs
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.frames import within
from pipelint.flow.nodes import Taint
from pipelint.flow.values import Items, Launch, Value, unknown_of
from pipelint.languages import ASSIGNMENT, make_command
from pipelint.model import HOLE, Span
from pipelint.sites import launchers
from pipelint.text.views import Excerpt, part_of
from pipelint.text.writer import Argument


class Scripts:
    """What is known of the project's scripts before one is started. This one knows of none."""

    def has_sites(self, module: Span) -> bool:
        """Whether it has any when it is run by itself."""
        return True

    def has_open_sites(self, module: Span) -> bool:
        """Whether it has any that its caller may fill in."""
        return True

    def leads(self, module: Span) -> bool:
        """Whether it names a tool, or a file that may come to one."""
        return True

    def leads_on(self, script: str) -> bool:
        """Whether a text names a script that may come to a tool."""
        return False


class Starts(NamedTuple):
    made: set[object]  # the runs of `make` that were followed
    scripts: Scripts


def script(
    evaluator: Evaluator,
    launch: Launch,
    text: Excerpt,
    arguments: Sequence[Argument] = (),
    given: Sequence[Argument] = (),
) -> bool:
    if not text.text.strip(HOLE + " "):
        return False
    return _start(
        evaluator,
        launch,
        ir.Module(languages.lower_commands(text), _inside(launch.place.extent)),
        arguments,
        _settings(given),
    )


def _inside(command: Span) -> Span:
    """A script that a command holds is told by its span from a file that is that one command."""
    return Span(min(command.start + 1, command.end), command.end)


def _start(
    evaluator: Evaluator,
    launch: Launch,
    module: ir.Module,
    arguments: Sequence[Argument],
    settings: dict[str, Value],
    lock: bool = False,
) -> bool:
    at = evaluator.at
    context = within(at.context, launch.context)._replace(input=None)
    context = context._replace(expects_failure=context.expects_failure or launch.words[:1] == ("not",))
    with evaluator.moved(
        at._replace(
            context=context, runner=max(at.runner, launch.runner), stands_in=at.stands_in or launch.stands_in
        )
    ):
        return programs.start(evaluator, module, launch.place.extent, arguments, settings, lock)


def _settings(arguments: Sequence[Argument], form: str = "{}") -> dict[str, Value]:
    matches = ((ASSIGNMENT.match(argument.value.text), argument.value) for argument in arguments)
    return {form.format(m[1]): part_of(value, Span(m.end(), len(value.text))) for m, value in matches if m}


def followed(evaluator: Evaluator, starts: Starts, launch: Launch, part: slice) -> bool:
    """Whether the command is one of these, and all of its words went into what it starts."""
    words, extent = launch.words[part], launch.place.extent
    language = languages.run_by(words[0])
    is_shell = language == languages.PLAIN
    if (index := launchers.script_word(words)) is not None:
        arguments = launch.place.arguments[part]
        return script(
            evaluator,
            launch,
            arguments[index].value,
            arguments[index + 2 :],
            launch.place.arguments[: part.start],
        )
    if is_shell and ("-s" in words or all(word.startswith("-") for word in words[1:])):
        return all([script(evaluator, launch, document) for document in launch.documents] or [False])
    if language and languages.record(language).set_by_command:
        return _build(evaluator, starts, launch, part, language)
    if closures := functions.commands_named(evaluator, words[0]):
        with evaluator.apart(evaluator.at) if part.start else nullcontext():
            for name, value in _settings(launch.place.arguments[: part.start]).items():
                evaluator.bind(evaluator.at.scope, name, evaluator.constant(value), extent)
            functions.call_command(
                evaluator, closures, evaluator.constant(Items(launch.place.arguments[part][1:])), extent
            )
        return True
    is_interpreted = language or (words[0] == HOLE and words[1:] and languages.language_of(words[1]))
    first = (
        next((n for n, word in enumerate(words) if n and not word.startswith("-")), 0)
        if is_interpreted
        else 0
    )
    module = evaluator.loader.program(words[first], extent)
    # Hundreds of tests may start one long script, and each would get only the first few steps into it.
    if module is None or evaluator.work.has_run_out:
        return False
    if not (_hands_over(evaluator, launch) or starts.scripts.has_open_sites(module.span)):
        return False
    arguments = launch.place.arguments
    return _start(evaluator, launch, module, arguments[part][first + 1 :], _settings(arguments[: part.start]))


def _hands_over(evaluator: Evaluator, launch: Launch) -> bool:
    """Whether a script may be given a tool, in its arguments or its environment."""
    observer = evaluator.observer
    unknowns = (unknown_of(argument.value) for argument in launch.place.arguments)
    return bool(
        any(observer.is_tool(word.rpartition("/")[2].rpartition("=")[2]) for word in launch.words)
        or any(observer.taint(word) & Taint.TOOL for word in launch.words if " " in word)
        or any(observer.is_tool(name) for unknown in unknowns if unknown for name in unknown.names)
        or evaluator.may_lead_on(0)
    )


def _build(evaluator: Evaluator, starts: Starts, launch: Launch, part: slice, language: str) -> bool:
    """A setting on its command line wins over the file's own."""
    words, extent = launch.words[part], launch.place.extent
    given = [word for word in launch.place.arguments[part] if ASSIGNMENT.match(word.value.text)]
    if not given:
        return False
    entered = evaluator.at.scope.find(ir.FOLDER)
    folders = [
        value.text
        for value in (evaluator.values(entered, 1) if entered else ())
        if isinstance(value, Excerpt)
    ]
    names = make_command.makefiles(words, folders)
    if (run := (extent, *names, *(word.value.text for word in given))) in starts.made:
        return True
    starts.made.add(run)
    module = next(filter(None, (evaluator.loader.included(name, extent, language) for name in names)), None)
    if module and make_command.may_read(evaluator.loader.text_at(module.span), _settings(given)):
        # Many a setting is a folder or a size. That can matter only to a site that is there without it.
        has_flag = any(word.value.text.partition("=")[2].lstrip().startswith("-") for word in given)
        if (
            (has_flag and starts.scripts.leads(module.span))
            or _hands_over(evaluator, launch)
            or starts.scripts.has_sites(module.span)
        ):
            settings = _settings(given, languages.record(language).set_by_command)
            return _start(evaluator, launch, module, (), settings, lock=True)
    return False
