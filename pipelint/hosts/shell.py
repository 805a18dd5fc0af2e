"""Commands in shell scripts, and in the scripts that other kinds of file hold."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property
from sys import intern
from types import MappingProxyType
from typing import NamedTuple

from pipelint.hosts import flag_lists, launchers
from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.hosts.guards import Guards
from pipelint.hosts.place import Argument, Listed, Words
from pipelint.hosts.shell_scope import Environment, Scope
from pipelint.hosts.shell_syntax import Block, Script, Simple
from pipelint.hosts.shell_words import HERE_DOCUMENT
from pipelint.hosts.streams import needs_merging
from pipelint.hosts.variables import name_at, outline
from pipelint.model import HOLE, Command, Context, Edit, Site, Span, Tool
from pipelint.sites.tools import MARKERS, Program, named_by_variable, program, recognize, spells_flags

MAX_INNER_SCRIPTS = 8
"""How deep `sh -c`, `eval` and here-documents are followed into each other."""

_WHOLE_VARIABLE = re.compile(r'"?\$\{?(?:[@*1-9]|(?P<name>[A-Za-z_]\w*)(?:\[[@*]\])?)\}?"?')
_SETTING = re.compile(r"(?:-D)?[A-Za-z_]\w*(?::[A-Z]+)?\+?=")


class Outside(NamedTuple):
    """What the file round a script says of its variables."""

    environment: Environment = MappingProxyType({})
    shared: Collection[str] = ()  # the names that other scripts in the file use too
    values: Callable[[str], list[str]] = lambda _: []  # all that the variable behind a hole is set to
    depth: int = 0  # how many scripts lie round this one


_NO_CONTEXT, _ALONE = Context(), Outside()


def sites(
    view: View, wrappers: tuple[str, ...] = (), context: Context = _NO_CONTEXT, outside: Outside = _ALONE
) -> list[Site]:
    """The sites of a script, whose text may hold holes. `context` is what its place says of them all."""
    if outside.depth > MAX_INNER_SCRIPTS:
        return []
    return _Reader(Scope(view, Script(view.text), outside.environment), wrappers, context, outside).sites()


def flags(view: View, context: Context) -> list[Site]:
    """The site in a list of flags that a shell will read."""
    scope = Scope(view, Script(view.text), {})
    return [
        site
        for command in scope.script.commands
        for site in flag_lists.site(scope.arguments(command), outline(view, command.span), context)
    ]


def started(place: Listed, wrappers: tuple[str, ...], context: Context) -> list[Site]:
    """The sites of a command whose words another language has already split."""
    spelled = [argument.value.text for argument in place.arguments]
    part = launchers.launched(spelled)
    words, arguments = tuple(spelled[part]), place.arguments[part]
    if not words or words[0] in launchers.ONLY_MENTION:
        return []
    if (index := launchers.script_word(words)) is not None:
        return sites(arguments[index].value, wrappers, context)
    place = Listed(arguments, place.extent, place.merge)
    found = _tool(words, _variable(words[0], place), wrappers)
    if found is None:
        return []
    context = context._replace(release=found.release, expects_failure="not" in spelled[: part.start])
    return [Site(Command(found.tool, words, context), place)]


class _Place(Words):
    """A command in a script. Its arguments are made when they are asked for: most never are."""

    def __init__(self, scope: Scope, command: Simple, part: slice) -> None:
        self._scope, self._command, self._part = scope, command, part

    @cached_property
    def arguments(self) -> Sequence[Argument]:
        return self._scope.arguments(self._command)[self._part]

    @property
    def extent(self) -> Span:
        return outline(self._scope.view, self._command.span)

    def merge_stderr(self) -> list[Edit]:
        view, command = self._scope.view, self._command
        redirects = [(operator, view.text[start:end]) for operator, (start, end) in command.redirects]
        if command.after == "|&" or not needs_merging(redirects):
            return []
        return view.write([Edit(Span(command.span.end, command.span.end), " 2>&1")])


def _variable(word: str, place: Words) -> str | None:
    """The name of the variable that stands for a command's program."""
    if word.startswith("@") and word.endswith("@"):  # in a template, for CMake or autoconf to fill
        return word[1:-1]
    is_hole = set(word.rpartition("/")[2]) == {HOLE}
    return name_at(place.arguments[0].value, len(word) - 1) if is_hole else None


def _tool(words: Sequence[str], name: str | None, wrappers: tuple[str, ...]) -> Program | None:
    """The tool that a command runs, also where only the name of a variable tells it."""
    if name and name in wrappers:
        return Program(Tool.OPT)
    found = named_by_variable(name) if name else program(words[0], wrappers)
    # The flags in `make LDFLAGS=...` are a list of their own.
    return found or recognize(
        [word for word in words if word.startswith("passes=") or not _SETTING.match(word)]
    )


@cache
def _promising(wrappers: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, (*MARKERS, *wrappers, "$", "<<"))))


class _Reader:
    def __init__(self, scope: Scope, wrappers: tuple[str, ...], context: Context, outside: Outside) -> None:
        self.scope, self.wrappers, self.context, self.outside = scope, wrappers, context, outside
        scope.ledger.escaping.update(outside.shared)
        self.view, self.script = scope.view, scope.script
        self._contexts: dict[Context, Context] = {}
        self._tested: dict[int, bool] = {}
        self._unclaimed: list[tuple[str, Site]] = []

    def sites(self) -> list[Site]:
        text, commands = self.view.text, self.script.commands
        promising = _promising(self.wrappers)
        found: list[Site] = []
        previous = None  # the command that gave the last site
        for index, command in enumerate(commands):
            if not command.words or not (promising.search(text, *command.span) or self._runs_hole(command)):
                continue
            following = "".join(text[slice(*other.span)] for other in commands[index + 1 : index + 2])
            new = list(self._sites(command, following))
            if new and command.before == "||" and index and commands[index - 1] is previous:
                # Two spellings tried in turn: each is there for the releases that take it.
                found[-1], new[0] = amended(found[-1], guarded=True), amended(new[0], guarded=True)
            previous = command if new else previous
            found += new
        ledger = self.scope.ledger
        ledger.sites = list(found)
        found += [site for name, site in self._unclaimed if not ledger.reaches_site(name)]
        return sorted(found, key=lambda site: site.place.extent) if len(found) > 1 else found

    def _runs_hole(self, command: Simple) -> bool:
        text = self.view.text
        if text.find(HOLE, *command.span) < 0:
            return False
        words = [text[start:end] for start, end in command.words]
        return any(HOLE in word or launchers.is_shell(word) for word in words[launchers.launched(words)][:1])

    def _sites(self, command: Simple, following: str) -> Iterator[Site]:
        spelled, whole = self.scope.words(command), _Place(self.scope, command, slice(None))
        prefixed = spelled[:1] == [HOLE] and _variable(HOLE, whole) in launchers.PREFIX_VARIABLES
        part = launchers.launched(["env", *spelled[1:]] if prefixed else spelled, self._launchers)
        words, context = tuple(spelled[part]), self._context(command, spelled[: part.start])
        if words and words[0] in launchers.ONLY_MENTION:
            return
        for index, word in enumerate(spelled):
            # By itself, in front of a command, or handed to make or cmake.
            if (setting := _SETTING.match(word)) and flag_lists.CARRIER.search(word):
                listed = flag_lists.sites(
                    whole.arguments[index].value, Span(setting.end(), len(word)), context
                )
                self._unclaimed += [(setting[0].rstrip("+="), site) for site in listed]
        if not words:
            return
        place = _Place(self.scope, command, part)
        for inner in self._inner_scripts(command, words, place, following):
            yield from sites(inner, self.wrappers, context, Outside(depth=self.outside.depth + 1))
        name = _variable(words[0], place)
        found = _tool(words, name, self.wrappers)
        if found is None or (words[0] in self.script.functions and words[0] not in self.wrappers):
            return
        if name and (others := self._programs(name)):
            if not any(others) and found.tool is Tool.OPT:
                return
            # The script picks one of several releases, and has no other to fall back on.
            context = context._replace(guarded=context.guarded or all(p and p.release for p in others))
        context = context._replace(release=found.release or context.release)
        # A long script repeats its flags and its contexts, and every site is kept.
        context = self._contexts.setdefault(context, context)
        yield Site(Command(found.tool, tuple(map(intern, words)), context), place)

    def _programs(self, name: str) -> list[Program | None]:
        """What a variable is set to, in the places where that is written out."""
        assignments = self.scope.assignments.get(name, [])
        values = [self.scope.value(found).text for found in assignments[:20] if found]
        programs = [value.partition(" ")[0] for value in values or self.outside.values(name)]
        return [program(word, self.wrappers) for word in programs if word and not word.endswith(HOLE)]

    def _context(self, command: Simple, prefix: Sequence[str]) -> Context:
        # `if ! opt` and `! opt || die` handle a failure; they do not expect one.
        negated = "!" in prefix and command.before not in ("if", "elif", "while", "until")
        fails = "not" in prefix or (negated and command.after != "&&")
        piped = command.before in ("|", "|&") or any("<" in found.operator for found in command.redirects)
        return self.context._replace(
            expects_failure=self.context.expects_failure or fails,
            guarded=self.context.guarded or any(map(self._tests_version, command.block.chain())),
            piped=self.context.piped or piped or self._gets_flags(command),
        )

    def _gets_flags(self, command: Simple) -> bool:
        """Whether a word of unknown value is seen to hold flags somewhere, and so is more than the input."""
        for span in command.words[1:] if self.view.text.find("$", *command.span) >= 0 else ():
            match = _WHOLE_VARIABLE.fullmatch(self.view.text, *span)
            if match is None:
                continue
            if match["name"]:
                holds = match["name"] in self._holding_flags
            else:
                holds = any(block.function in self._called_with_flags for block in command.block.chain())
            if holds and self.scope.words(command._replace(words=(span,))) == [HOLE]:
                return True
        return False

    @cached_property
    def _called_with_flags(self) -> set[str]:
        text, called = self.view.text, set()
        for command in self.script.commands if self.script.functions else ():
            if spells_flags(text[slice(*command.span)]):
                called |= self.script.functions.intersection(text[a:b] for a, b in command.words)
        return called

    @cached_property
    def _holding_flags(self) -> set[str]:
        """The variables that are set to flags, outside any command substitution."""
        text = self.view.text
        return {
            name
            for name, assignments in self.scope.assignments.items()
            for found in filter(None, assignments)
            if spells_flags(re.split(r"\$\(|`", text[slice(*found.value)], maxsplit=1)[0])
        }

    @cached_property
    def _launchers(self) -> set[str]:
        """The functions that run their arguments: `run() { echo "$*"; "$@"; }`."""
        if not self.script.functions:
            return set()
        commands = (
            found for found in self.script.commands if self.view.text.startswith('"$@"', found.span.start)
        )
        return {block.function for command in commands for block in command.block.chain() if block.function}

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

    def _inner_scripts(
        self, command: Simple, words: Sequence[str], place: Words, following: str
    ) -> Iterator[View]:
        if (index := launchers.script_word(words)) is not None:
            yield place.arguments[index].value
        elif words[0] == "eval" and len(command.words) == 2:
            yield self.scope.word(command.words[1], command.block)
        elif launchers.is_shell(words[0]):
            if "-s" in words or all(word.startswith("-") for word in words[1:]):
                yield from self._documents(command)
        elif words == ("cat",) and command.after == "|" and launchers.is_shell(following):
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


def amended(site: Site, guarded: bool = False, piped: bool = False) -> Site:
    """The site with more of its context known."""
    context = site.command.context
    context = context._replace(guarded=context.guarded or guarded, piped=context.piped or piped)
    return site._replace(command=site.command._replace(context=context))
