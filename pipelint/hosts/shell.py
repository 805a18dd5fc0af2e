"""Commands in shell scripts, and in the scripts that other kinds of file hold."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from types import MappingProxyType

from pipelint.command.tools import MARKERS, Program, named_by_variable, program, recognize
from pipelint.hosts import flag_lists, launchers
from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.hosts.guards import Guards
from pipelint.hosts.place import Argument, Words
from pipelint.hosts.shell_scope import Environment, Scope
from pipelint.hosts.shell_syntax import Block, Script, Simple
from pipelint.hosts.shell_words import HERE_DOCUMENT
from pipelint.hosts.variables import name_at, outline
from pipelint.model import HOLE, Command, Context, Edit, Site, Span, Tool, Unwritable

MAX_INNER_SCRIPTS = 8
"""How deep `sh -c`, `eval` and here-documents are followed into each other."""

_SETTING = re.compile(r"(?:-D)?[A-Za-z_]\w*(?::[A-Z]+)?\+?=")


class CommandPlace(Words):
    def __init__(self, view: View, command: Simple, arguments: Sequence[Argument]) -> None:
        self.view, self.command, self._arguments = view, command, arguments

    @property
    def arguments(self) -> Sequence[Argument]:
        return self._arguments

    @property
    def extent(self) -> Span:
        return outline(self.view, self.command.span)

    def merge_stderr(self) -> list[Edit]:
        streams = {"1": "stdout", "2": "stderr"}
        for operator, (start, end) in self.command.redirects:
            target, source = self.view.text[start:end], operator.rstrip("<>&|") or "1"
            if operator.endswith(">&") and target in streams:
                streams[source] = streams[target]
            elif operator.startswith("&") or operator == ">&":
                streams["1"] = streams["2"] = f"file {start}"
            elif ">" in operator:
                streams[source] = f"file {start}"
        if streams["1"] == streams["2"] or self.command.after == "|&":
            return []
        if streams["2"] != "stderr":
            raise Unwritable("the output moves to standard error, which this command sends elsewhere")
        end = self.command.span.end
        return self.view.write([Edit(Span(end, end), " 2>&1")])


def sites(
    view: View,
    wrappers: tuple[str, ...] = (),
    context: Context = Context(),  # noqa: B008 (a tuple)
    environment: Environment = MappingProxyType({}),
    depth: int = 0,
) -> list[Site]:
    """The sites of a script, whose text may hold holes. `context` is what its place says of them all."""
    if depth > MAX_INNER_SCRIPTS:
        return []
    return _Reader(Scope(view, Script(view.text), environment), wrappers, context, depth).sites()


def tool_of(words: Sequence[str], first: View, wrappers: tuple[str, ...]) -> Program | None:
    """The tool that a command runs, also where only the name of a variable tells it."""
    found = None
    if words[0].rpartition("/")[2] == HOLE and (name := name_at(first, len(words[0]) - 1)):
        found = Program(Tool.OPT) if name in wrappers else named_by_variable(name)
    return found or recognize(words, wrappers)


class _Reader:
    def __init__(self, scope: Scope, wrappers: tuple[str, ...], context: Context, depth: int) -> None:
        self.scope, self.wrappers, self.context, self.depth = scope, wrappers, context, depth
        self.view, self.script = scope.view, scope.script
        self._tested: dict[int, bool] = {}
        self._unclaimed: list[tuple[str, Site]] = []

    def sites(self) -> list[Site]:
        text, commands = self.view.text, self.script.commands
        promising = re.compile("|".join(map(re.escape, (*MARKERS, *self.wrappers, "$", HOLE, "<<"))))
        found: list[Site] = []
        previous = None  # the command that gave the last site
        for index, command in enumerate(commands):
            if not command.words or not promising.search(text, *command.span):
                continue
            new = list(self._sites(command, commands[index + 1 : index + 2]))
            if new and command.before == "||" and index and commands[index - 1] is previous:
                # Two spellings tried in turn: each is there for the releases that take it.
                found[-1], new[0] = _guarded(found[-1]), _guarded(new[0])
            previous = command if new else previous
            found += new
        ledger = self.scope.ledger
        ledger.sites = list(found)
        found += [site for name, site in self._unclaimed if not ledger.reaches_site(name)]
        return sorted(found, key=lambda site: site.place.extent) if len(found) > 1 else found

    def _sites(self, command: Simple, following: list[Simple]) -> Iterator[Site]:
        arguments = self.scope.arguments(command)
        spelled = [argument.value.text for argument in arguments]
        part = launchers.launched(spelled)
        words, context = tuple(spelled[part]), self._context(command, spelled[: part.start])
        if words and words[0] in launchers.ONLY_MENTION:
            return
        for argument in arguments:
            self._setting(argument.value, context)
        if not words:
            return
        for inner in self._inner_scripts(command, words, arguments[part], following):
            yield from sites(inner, self.wrappers, context, depth=self.depth + 1)
        first = arguments[part.start].value
        found = tool_of(words, first, self.wrappers)
        if found is None or (words[0] in self.script.functions and words[0] not in self.wrappers):
            return
        if found.tool in (Tool.LINKER, Tool.RUSTC) and not program(words[0]):
            if not recognize([word for word in words if not _SETTING.match(word)]):
                return
        elif words[0].endswith(HOLE) and (others := self._programs(name_at(first, len(words[0]) - 1))):
            if not any(others):
                return
            context = context._replace(guarded=context.guarded or any(p and p.release for p in others))
        context = context._replace(release=found.release or context.release)
        yield Site(Command(found.tool, words, context), CommandPlace(self.view, command, arguments[part]))

    def _programs(self, name: str | None) -> list[Program | None]:
        """What a variable is set to, in the places where that is written out."""
        assignments = self.scope.assignments.get(name or "", ())
        values = [self.scope.value(found).text.partition(" ")[0] for found in assignments[:20] if found]
        return [program(value, self.wrappers) for value in values if value and not value.endswith(HOLE)]

    def _context(self, command: Simple, prefix: Sequence[str]) -> Context:
        # `if ! opt` and `! opt || die` handle a failure; they do not expect one.
        negated = "!" in prefix and command.before not in ("if", "elif", "while", "until")
        fails = "not" in prefix or (negated and command.after != "&&")
        piped = command.before in ("|", "|&") or any("<" in found.operator for found in command.redirects)
        return self.context._replace(
            expects_failure=self.context.expects_failure or fails,
            guarded=self.context.guarded or any(map(self._tests_version, command.block.chain())),
            piped=piped,
        )

    @cached_property
    def _guards(self) -> Guards:
        guards = Guards()
        for name, assignments in self.scope.assignments.items():
            for found in filter(None, assignments):
                guards.define(name, self._written(found.value))
        return guards

    def _written(self, span: Span) -> str:
        """The script's text with its holes named, since it is by names that a test is told."""
        text = self.view.text[span.start : span.end]
        return re.sub(HOLE, lambda hole: name_at(self.view, span.start + hole.start()) or "", text)

    def _tests_version(self, block: Block) -> bool:
        if block.tests and id(block.tests) not in self._tested:
            tests = (self._guards.tests_version(self._written(test)) for test in block.tests)
            self._tested[id(block.tests)] = any(tests)
        return self._tested.get(id(block.tests), False)

    def _setting(self, word: View, context: Context) -> None:
        """`LDFLAGS=...` by itself, in front of a command, or handed to make or cmake."""
        if setting := _SETTING.match(word.text):
            for site in flag_lists.sites(word, Span(setting.end(), len(word.text)), context):
                self._unclaimed.append((setting[0].rstrip("+="), site))

    def _inner_scripts(
        self, command: Simple, words: Sequence[str], arguments: Sequence[Argument], following: list[Simple]
    ) -> Iterator[View]:
        text = self.view.text
        if (index := launchers.script_word(words)) is not None:
            yield arguments[index].value
        elif words[0] == "eval" and len(command.words) == 2:
            yield self.scope.word(command.words[1], command.block)
        elif launchers.is_shell(words[0]):
            if "-s" in words or all(word.startswith("-") for word in words[1:]):
                yield from self._documents(command)
        elif words == ("cat",) and command.after == "|" and following:
            if launchers.is_shell(text[following[0].span.start : following[0].span.end]):
                yield from self._documents(command)

    def _documents(self, command: Simple) -> Iterator[View]:
        text = self.view.text
        for operator, target in command.redirects:
            body = self.script.documents.get(target)
            if operator == "<<<":
                yield self.scope.word(target, command.block)
            elif body and re.search(r"""['"\\]""", text[target.start : target.end]):
                yield Excerpt([Piece(text[body.start : body.end], self.view, body)])
            elif body:
                yield self.scope.word(body, command.block, HERE_DOCUMENT)


def _guarded(site: Site) -> Site:
    command = site.command
    return site._replace(command=command._replace(context=command.context._replace(guarded=True)))
