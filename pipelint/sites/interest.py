"""Which text, functions and callers may lead to a tool."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from pipelint import languages
from pipelint.flow import ir, releases
from pipelint.flow.cover import flags_and_names
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.nodes import Node, Taint
from pipelint.flow.protocols import Observer
from pipelint.flow.scopes import Closure, Scope
from pipelint.flow.values import Items, Launch, Table, spans_of, texts_in, unknown_of
from pipelint.languages import signs
from pipelint.languages.signs import CLANG, MLIR_FLAG, OPT_ONLY
from pipelint.model import Span, Unknown
from pipelint.sites import callers, flag_lists, launchers, starting
from pipelint.sites.tools import named_by_variable, program, recognize

# `a.opt.bc` names no tool. Taking it for one would have every branch that chooses a file tried.
_TOOL = (
    r"(?:(?<![a-zA-Z_])|(?<=\\n))(?<![-\s]-)(?:opt|OPT|llc|llvm-lto2|mlir-cpu-runner)(?![\w/]|\.(?:bc|ll|mlir|[os])\b)"
    r"|passes(?<!disable-llvm-passes)|pass-pipeline|lto-aa-pipeline"
)
_FLAG = re.compile(r"-(?<!\S-)-?[A-Za-z]")


class _Calls(NamedTuple):
    """By their names. A function need not run again for a callee that it has entered already."""

    entered: set[str]
    passed_over: set[str]


@cache
def _tool_pattern(wrappers: tuple[str, ...]) -> re.Pattern[str]:
    # The pattern is tried at every offset, and the first letter rules out most of them at once.
    first = "".join(re.escape(name[:1]) for name in wrappers)
    either = "|".join(
        [_TOOL, MLIR_FLAG, CLANG, r"\A-load\Z", f"-(?:{OPT_ONLY})", r"_opt(?!\S)", *map(re.escape, wrappers)]
    )
    return re.compile(f"(?=[oOlmp_{first}-])(?:{either})")


@lru_cache(maxsize=4096)
def _words(text: str) -> list[str]:
    return re.findall(r"[\w.:+-]+", text)


@lru_cache(maxsize=4096)
def _taint(text: str, tool: re.Pattern[str]) -> int:
    found = Taint.FLAG if "-" in text and _FLAG.search(text) else 0
    if len(text) < 40 and named_by_variable(text):  # as the key of a table, or of the environment
        found |= Taint.NAMED_TOOL
    if tool.search(text):
        carries = flag_lists.CARRIER.search(text) or re.search(r"(?<!\S)passes=", text)
        found |= Taint.TOOL | Taint.CARRIER * bool(carries)
    return found


@lru_cache(maxsize=4096)
def _name_taint(name: str) -> int:
    tool = Taint.NAMED_TOOL * (named_by_variable(name) is not None)
    return tool | Taint.VERSION * (releases.names_version(name) or releases.chooses_release(name))


class ToolObserver(Observer[Evaluator]):
    """`wanted` are the functions, classes and variables that are known to lead to a tool."""

    follows_commands = True

    def __init__(
        self, wrappers: Collection[str], wanted: Mapping[str, callers.Interest], scripts: starting.Scripts
    ) -> None:
        self.wrappers, self.callers = wrappers, callers.Callers(wanted)
        # In order. A function with none of these offsets is not run by itself.
        self.only_at: Sequence[int] | None = None
        self._scripts, self._tool = scripts, _tool_pattern(tuple(wrappers))
        self._commands: set[str] = set()  # the functions of scripts, which any word may name
        self._roots: dict[tuple[Span, str], _Calls] = {}
        self._calls = _Calls(set(), set())  # of the root that is running

    def is_due(self, closure: Closure, subject: Scope | None) -> bool:
        function = closure.function
        if self.only_at is not None:
            index = bisect_left(self.only_at, function.span.start)
            if index == len(self.only_at) or self.only_at[index] > function.span.end:
                return False
        key = function.span, subject.name if subject else ""
        if not closure.scope.is_script and (earlier := self._roots.get(key)):
            new = set(self.callers.used_in(function.source)).intersection(self.callers.new)
            if not new or (new <= earlier.entered and earlier.passed_over.isdisjoint(self.callers.wanted)):
                return False
        self._calls = self._roots[key] = _Calls(set(), set())
        return True

    def called(self, name: str, is_entered: bool) -> None:
        if is_entered:
            self._calls.entered.add(name)
        elif name not in self.callers.wanted:
            self._calls.passed_over.add(name)

    def taint(self, text: str) -> int:
        is_wanted = not self._commands.isdisjoint(_words(text)) or self._scripts.leads_on(text)
        return _taint(text, self._tool) | Taint.WANTED * is_wanted

    def defined(self, function: ir.Function) -> None:
        if function.is_command and self.is_relevant(function):
            self._commands.add(function.name)

    def name_taint(self, name: str) -> int:
        return (
            _name_taint(name)
            | Taint.WANTED * (name in self.callers.wanted)
            | Taint.NAMED_TOOL * (name in self.wrappers)
        )

    def is_tool(self, text: str) -> bool:
        return len(text) < 40 and bool(program(text) or named_by_variable(text))

    def is_relevant(self, function: ir.Function) -> bool:
        source = function.source
        return (
            signs.names_tool(source)
            or any(name in source for name in self.wrappers)
            or bool(self.callers.used_in(source))
        )

    def may_start(self, program: str) -> bool:
        return launchers.is_launcher(program) or bool(self.taint(program) & Taint.WANTED)

    def may_matter(self, evaluator: Evaluator, launch: Launch) -> bool:
        if launch.tool or recognize(launch.words):
            return True
        words = launch.words if launch.script is None else _words(launch.script.text)
        texts = [launch.script] if launch.script else [word.value for word in launch.place.arguments]
        return (
            any(self.taint(text.text) & (Taint.TOOL | Taint.WANTED) for text in (*texts, *launch.documents))
            or any(evaluator.taint_of(text) & Taint.NAMED_TOOL for text in texts)
            or languages.PLAIN in map(languages.run_by, words)
            or evaluator.may_lead_on(0)
        )

    def _holds_tool(self, evaluator: Evaluator, node: Node) -> bool:
        """Whether a value has a tool or a tool's own flag, and not just the word in a key or a message."""
        for value in evaluator.values(node, 4):
            parts = [entry[1] for entry in value.entries] if isinstance(value, Table) else [value]
            for text in (text for part in parts for text in texts_in(part)):
                unknown = unknown_of(text)
                if unknown and not isinstance(value, Table) and any(map(self.is_tool, unknown.names)):
                    return True
                words = text.text.split()
                if any(recognize(words[n : n + 50], self.wrappers) for n in range(min(len(words), 3))):
                    return True
                if any(word[0] == "-" and self._tool.search(word) for word in words):
                    return True
            if isinstance(value, Scope | Closure):
                return True
        return False

    def _note_callers(self, evaluator: Evaluator, unknowns: Sequence[Unknown], launch: Launch) -> None:
        """Asks for the code that may fill in these unknowns of a function that runs with no caller."""
        if not (root := evaluator.at.root):
            return
        given = {unknown.span for unknown in unknowns if unknown.cause == "caller"}
        closure = evaluator.uses.functions.get(root.span) if root.binds else None
        if root.span in given or (given and not closure):
            self.callers.offer(root.name, root.span)
        if not closure:
            return
        owner = closure.scope
        if evaluator.at.gaps:
            self.callers.crowded.add(owner.name)
        if owner.fields or given - {root.span}:
            self.callers.offer_class(owner.name, root.name, root.span)
        # A subclass may override anything, and other code may set an attribute by its name.
        words = Items([word for word in launch.place.arguments if flags_and_names(word.value)])
        named = evaluator.uses.members_in(spans_of(words)).union(*(unknown.names for unknown in unknowns))
        self.callers.offer(owner.name, root.span, named)
