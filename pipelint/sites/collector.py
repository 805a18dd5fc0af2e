"""Watches an evaluator, and keeps the launches that are sites. This is the one place that recognises them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from pipelint.flow import ir, nodes, releases
from pipelint.flow.conditions import Exists, subject_of
from pipelint.flow.cover import Outcome
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.frames import within
from pipelint.flow.nodes import Node, Taint
from pipelint.flow.releases import Doubt
from pipelint.flow.scopes import Binding, Kind
from pipelint.flow.uses import touch
from pipelint.flow.values import (
    Items,
    Launch,
    Runner,
    as_arguments,
    is_named_for_flags,
    launch,
    spans_of,
    texts_in,
)
from pipelint.languages import converter
from pipelint.languages.signs import OPT_ONLY
from pipelint.languages.statements import MEANT_TO_FAIL
from pipelint.model import HOLE, Command, Context, Shape, Site, Span, Tool, Unknown
from pipelint.sites import callers, flag_lists, launchers, lookalikes, starting
from pipelint.sites.interest import ToolObserver
from pipelint.sites.tools import Program, named_by_variable, program, recognize
from pipelint.text.shell_words import is_bare
from pipelint.text.views import hole, unknown_at
from pipelint.text.writer import Argument, Words

_MOST_LOST = 8  # values that are searched for commands at one place
_SETTING = re.compile(r"(?:-D)?[A-Za-z_]\w*(?::[A-Z]+)?\+?=")
_COMPILES = re.compile(r"-[So]|--?(?:pass|load).*|.*\.(?:ll|bc|mlir)", re.DOTALL)
_MAY_BE_OWN = re.compile(rf"(?:{HOLE}/)?(?:[\w.-]+/)+[\w.-]+")
_ONLY_FOR_OPT = re.compile(rf"--?(?:passes=[a-z\0].*|(?:{OPT_ONLY})(?:=.*)?)", re.DOTALL)


class Found(NamedTuple):
    """A site, with what decides whether it stands beside the others."""

    site: Site
    doubts: frozenset[tuple[Doubt, bool]]
    attempts: tuple[tuple[Span, int], ...]
    root: Span | None  # of the function that was run with no caller
    inherits: bool  # it was run so for a subclass
    processes: int
    stands_in: bool
    is_open: bool  # whoever starts its script may give it passes
    is_searched: bool  # its words hang on what is installed


class Collector(ToolObserver):
    def __init__(
        self,
        wrappers: Collection[str],
        wanted: Mapping[str, callers.Interest] | None = None,
        scripts: starting.Scripts | None = None,
    ) -> None:
        super().__init__(wrappers, wanted or {}, scripts or starting.Scripts())
        self.found: list[Found] = []
        self._starts = starting.Starts(set(), self._scripts)
        self._listed: set[Node] = set()  # the variables whose flags are sites already
        self._lost: Counter[Span] = Counter()
        self._contexts: dict[Context, Context] = {}
        self._labelled: dict[Hashable, list[int]] = {}  # where in `found` the sites of each test are

    def assigned(self, evaluator: Evaluator, binding: Binding) -> None:
        if binding.taint & Taint.CARRIER and evaluator.is_summarising():
            return
        if self._carries_more(binding) and not evaluator.at.muted and not evaluator.uses.closed:
            before = len(self.found)
            for outcome in evaluator.outcomes(binding, binding.span)[0]:
                self._flags(evaluator, flag_lists.flags_in(outcome.value), outcome)
            if len(self.found) > before:
                self._listed.add(binding)
        is_shared = binding.scope.kind is not Kind.FUNCTION and not binding.scope.is_script
        if is_shared and not named_by_variable(binding.name) and self._holds_tool(evaluator, binding):
            self.callers.offer(binding.name, binding.span)

    def _carries_more(self, node: Node) -> bool:
        """Whether a value has a flag with a pipeline that no earlier variable has shown."""
        if node in self._listed or not node.taint & Taint.CARRIER:
            return False
        carriers = [part for part in nodes.inputs_of(node) if part.taint & Taint.CARRIER]
        if carriers and not any(map(self._carries_more, carriers)):
            self._listed.add(node)
        return node not in self._listed

    def returned(self, evaluator: Evaluator, function: ir.Function, result: Node) -> None:
        """A command that is built here and run elsewhere, perhaps with more flags."""
        if not result.taint & (Taint.TOOL | Taint.NAMED_TOOL) or not self._holds_tool(evaluator, result):
            return
        self.callers.offer(function.name, function.span)
        rest = hole(
            Unknown(
                f"a caller of `{function.name}` may add to the command",
                function.span,
                (),
                Shape.WORDS,
                "not run",
            )
        )
        for outcome in evaluator.outcomes(result, function.span)[0] if result.is_list else ():
            if isinstance(outcome.value, Items) and (words := as_arguments(outcome.value)):
                command = launch([*words, Argument(rest)], words[0].value.locate(words[0].value.whole))
                self.started(evaluator, command._replace(runner=Runner.DOUBTFUL, stands_in=True), outcome)

    def lost(self, evaluator: Evaluator, node: Node, span: Span) -> None:
        """It is listed unless it is seen to be run. It is not judged, since it may be no command."""
        if self._lost[span] >= _MOST_LOST or evaluator.uses.closed:
            return
        self._lost[span] += 1
        doubt = Unknown("it looks like a command, but is not seen to be run", span, cause="not run")
        outcome = _doubted(Outcome(None, (), releases.EVERY, frozenset()), doubt)
        with evaluator.moved(evaluator.at._replace(root=None, route=(), arguments=(), attempts=())):
            for command in (
                c for value in evaluator.values(node, 1) for c in lookalikes.within(value, doubt)
            ):
                is_pipeline = (
                    command.words[1].startswith(lookalikes.PIPELINE_FLAGS) and command.words[0] == HOLE
                )
                if found := self._program(command, 0) or (is_pipeline and Program(Tool.OPT)):
                    self._add(evaluator, command, slice(None), found, outcome, is_guess=True)

    def watches(self, subject: object) -> bool:
        return subject == MEANT_TO_FAIL

    def watched(self, evaluator: Evaluator, watched: ir.Watched) -> None:
        """A test is declared to fail only after its command has been seen."""
        if watched.subject != MEANT_TO_FAIL or not self._labelled or evaluator.is_summarising():
            return
        for outcome in evaluator.outcomes(evaluator.evaluate(watched.operands[0]), evaluator.at.scope.span)[
            0
        ]:
            for name in texts_in(outcome.value):
                for index in self._labelled.pop(subject_of(name), ()):
                    site = self.found[index].site
                    command = site.command._replace(
                        context=site.command.context._replace(expects_failure=True)
                    )
                    self.found[index] = self.found[index]._replace(site=site._replace(command=command))

    def _flags(self, evaluator: Evaluator, flags: Launch | None, outcome: Outcome) -> None:
        if (
            flags
            and (found := recognize(flags.words))
            and found.tool in (Tool.LINKER, Tool.RUSTC, Tool.CLANG)
        ):
            self._add(evaluator, flags, slice(None), found, outcome)

    def started(self, evaluator: Evaluator, launch: Launch, outcome: Outcome) -> bool:
        if launch.tool:
            return self._add(evaluator, launch, slice(None), Program(launch.tool), outcome)
        if launch.script is not None:
            return starting.script(evaluator, launch, launch.script)
        part = launchers.launched(
            launch.words, partial(self._is_program, evaluator, launch), partial(_is_prefix, launch)
        )
        launch = launchers.with_input(launch, part)
        part = slice(part.start, len(launch.words)) if "xargs" in launch.words[: part.start] else part
        words = launch.words[part]
        if words and words[0] in launchers.ONLY_MENTION:
            return False
        for index, word in enumerate(launch.words):
            # In front of a command, or handed to make or cmake.
            if "=" in word and (setting := _SETTING.match(word)) and flag_lists.CARRIER.search(word):
                self._flags(
                    evaluator,
                    flag_lists.flags_in(launch.place.arguments[index].value, setting.end()),
                    outcome,
                )
        if not words:
            return False
        found, before = self._program(launch, part.start), len(self.found)
        # A script of the project's own, such as `./opt`, is whatever its code says.
        is_near = found and words[0] not in self.wrappers and _MAY_BE_OWN.fullmatch(words[0])
        is_own = is_near and evaluator.loader.program(words[0], launch.place.extent)
        followed = bool(is_own or not found) and starting.followed(evaluator, self._starts, launch, part)
        if followed and len(self.found) > before:
            return True
        if found and is_own:
            reason = "it starts a script of the project, which is not seen to hand its words to the tool"
            outcome = _doubted(outcome, Unknown(reason, launch.place.extent, cause="not run"))
            return self._add(evaluator, launch, part, found, outcome, is_guess=True)
        found = found or recognize(
            [word for word in words if word.startswith("passes=") or not _SETTING.match(word)]
        )
        if found and not (followed and found.tool in (Tool.DOWNSTREAM, Tool.MLIR_DOWNSTREAM)):
            return self._add(evaluator, launch, part, found, outcome)
        return self._behind_unknown(evaluator, launch, part, outcome) or followed

    def _behind_unknown(self, evaluator: Evaluator, launch: Launch, part: slice, outcome: Outcome) -> bool:
        """`trace opt -dce`, where nothing shows what `trace` is; or opt's flags after an unknown program."""
        words = launch.words[part]
        behind = launchers.behind_unknown(
            launch.words[: part.stop], part.start, lambda n: bool(self._program(launch, n))
        )
        found = self._program(launch, behind[0]) if behind else None
        if behind and found and found.tool is not Tool.RUSTC:
            launch = launch._replace(runner=max(launch.runner, behind[1]))
            return self._add(evaluator, launch, slice(behind[0], part.stop), found, outcome)
        if words[0].endswith(HOLE) and any(map(_ONLY_FOR_OPT.fullmatch, words)):
            unknown = launch.place.unknown(part.start, len(words[0]) - 1)
            outcome = _doubted(
                outcome, unknown._replace(reason=f"its program is not known: {unknown.reason}")
            )
            self._note_callers(evaluator, [unknown], launch)
            return self._add(evaluator, launch, part, Program(Tool.OPT), outcome, is_guess=True)
        return False

    def _is_program(self, evaluator: Evaluator, launch: Launch, index: int) -> bool:
        """Whether it is a tool, or code of the project that may lead to one."""
        word = launch.words[index]
        is_own = self.taint(word) & Taint.WANTED or evaluator.at.scope.find(ir.COMMAND + word)
        return bool(is_own or self._program(launch, index) or word.endswith(("-opt", "_opt")))

    def _program(self, launch: Launch, index: int) -> Program | None:
        """By its name, or where that is not known by the name of the variable that holds it."""
        word = launch.words[index]
        if set(word.rpartition("/")[2]) != {HOLE}:
            return program(word, self.wrappers)
        names = _names(launch, index)
        return (
            Program(Tool.OPT)
            if any(name in self.wrappers for name in names)
            else next(filter(None, map(named_by_variable, names)), None)
        )

    def _add(
        self,
        evaluator: Evaluator,
        launch: Launch,
        part: slice,
        found: Program,
        outcome: Outcome,
        is_guess: bool = False,
    ) -> bool:
        at, words, place = evaluator.at, launch.words[part], launch.place
        runner = max(at.runner, launch.runner)
        if runner is Runner.DOUBTFUL and not any(map(_COMPILES.fullmatch, words)):
            return False
        if len(words) < 2 and runner is not Runner.KNOWN:
            return False
        if outcome.answers or at.route or launch.tool:  # each site is judged, and shown with its route
            evaluator.work.left -= sum(map(len, words)) // (2 if launch.tool else 8) + len(at.route) ** 2
        if evaluator.work.is_spent and sum(map(len, words)) > 200:
            outcome = _doubted(
                outcome,
                Unknown("its file has used up the work that its length allows", place.extent, cause="limit"),
            )
        first = part.start or 0
        holes = {
            n: place.unknown(first + n, word.index(HOLE)) for n, word in enumerate(words) if HOLE in word
        }
        if 0 in holes and holes[0].cause == "override" and not launch.tool and words[0].strip(HOLE):
            return True  # `opt-${V:-14}` is judged for its default
        if outcome.needs_external_write and (0 in holes and holes[0].cause == "setting"):
            return True  # and so is `$(OPT)`
        loose = callers.may_hold_passes(words, holes, bool(launch.tool))
        context = within(at.context, launch.context)
        worth = callers.without_input(found.tool, words, holes, context, loose)
        self._note_callers(evaluator, worth, launch)
        bare = [u for n, u in holes.items() if words[n] == HOLE]
        reads_test = not {"%s", "%/s"}.isdisjoint([*launch.reads, *(name for u in bare for name in u.names)])
        if context.label:
            self._labelled.setdefault(context.label, []).append(len(self.found))
        context = context._replace(
            label=None,
            release=found.release,
            unquoted=_unquoted(launch, part, context) if runner is Runner.KNOWN else (),
            releases=None if outcome.releases == releases.EVERY else outcome.releases,
            input=context.input if reads_test else None,
            expects_failure=context.expects_failure or "not" in launch.words[:first],
            # The configuration may define a substitution as anything, the loading of a plugin included.
            extensible=context.extensible
            or any(u.shape is not Shape.PATH and "".join(u.names[-1:]).startswith("%") for u in bare),
            open_ended=any(u in bare and (u.shape is Shape.WORDS or is_named_for_flags(u)) for u in loose),
        )
        # A long script repeats its contexts, and every site is kept.
        command = Command(found.tool, words, self._contexts.setdefault(context, context))
        route = (*at.route, place.extent)
        if len(words) < len(launch.words) or at.route:
            arguments = place.arguments[part]
            place = Words(lambda: arguments, _anchor(route, at.arguments, arguments), place.merge)
        assumes_external_write = outcome.needs_external_write or any(
            unknown.cause == "override" for unknown in holes.values()
        )
        site = Site(command, place, route, at.gaps, assumes_external_write, runner is Runner.KNOWN, is_guess)
        if converter.NAME in launch.words[:first]:
            site = site._replace(converter=launch.place.locate(launch.words.index(converter.NAME)))
        self.found.append(
            Found(
                site,
                outcome.doubts,
                at.attempts,
                at.root and at.root.span,
                at.inherits,
                at.processes,
                at.stands_in or launch.stands_in,
                bool(worth) or any(hole.shape is Shape.WORDS for hole in holes.values()),
                any(isinstance(question, Exists | Doubt) for question, _ in outcome.answers),
            )
        )
        return True


def _unquoted(launch: Launch, part: slice, context: Context) -> tuple[int, ...]:
    if not any("(" in word or "<" in word for word in launch.words):
        return ()
    special = "<" if context.test else "(<"
    words = enumerate(launch.place.arguments[part])
    return tuple(n for n, word in words if word.value.text[:1] == "-" and is_bare(word.value, special))


def _doubted(outcome: Outcome, cause: Unknown) -> Outcome:
    return outcome._replace(doubts=frozenset([(Doubt(cause), True)]))


def _is_prefix(launch: Launch, index: int) -> bool:
    return launch.words[index] == HOLE and any(
        map(launchers.PREFIX_VARIABLE.fullmatch, _names(launch, index))
    )


def _names(launch: Launch, index: int) -> tuple[str, ...]:
    return unknown_at(launch.place.arguments[index].value, len(launch.words[index]) - 1).names


def _anchor(route: Sequence[Span], given: Sequence[Sequence[Node]], arguments: Sequence[Argument]) -> Span:
    """A helper runs many commands. Each is shown at the outermost call that gives its program or a flag."""
    if not any(given):
        return route[-1]
    flags = [word for n, word in enumerate(arguments) if not n or word.value.text.startswith("-")][:50]
    spans = [span for word in flags for span in spans_of(word)]
    for call, values in zip(route, given, strict=False):
        for node in values:
            if node.settled or node.taint & (Taint.TOOL | Taint.FLAG):
                held = spans_of(node.value) if node.settled else spans
                if any(touch(one, other) for one in held for other in spans):
                    return call
    return route[-1]
