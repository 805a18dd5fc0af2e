"""Shell scripts, and the scripts that other kinds of file hold."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cache, partial
from sys import intern
from typing import NamedTuple

from pipelint.flow import conditions, ir, operations
from pipelint.flow.ir import Apply, Block, Body, Expr, Literal, Name, Operation, Stmt
from pipelint.flow.values import Launch, Value, as_arguments, as_text
from pipelint.languages import ASSIGNMENT, converter, release_tests
from pipelint.languages.shell import builtins, later, syntax
from pipelint.languages.shell.syntax import Command, Script, Simple
from pipelint.languages.shell.words import Words
from pipelint.languages.statements import used
from pipelint.model import HOLE, Context, Edit, Shape, Span, Unknown
from pipelint.text import shell_words, writer
from pipelint.text.streams import needs_merging
from pipelint.text.views import View, nesting, part_of, unknown_at

_LONGEST_CHAIN = 200  # of `&&` and `||`: each link is one more level of nesting
_ONLY_TESTS, _GIVES_UP = re.compile(r"\[|test |\(\("), re.compile(r"(?:exit|return) +[1-9]")
_PLAIN, _PIPED = Context(), Context(piped=True)


def lower(view: View, names: Collection[str] = (), exits: bool = True, comments: bool = True) -> Body:
    """Without `exits`, as in a tutorial, the script goes on after an `exit`. lit has no `comments`."""
    shell = _Shell(view, exits, comments)
    return shell.body(shell.script.commands)


class _Position(NamedTuple):
    """What stands round a command."""

    context: Context = _PLAIN
    is_tested: bool = False
    is_captured: bool = False  # its output goes to a pipe or a file
    merges: bool = False  # `|&` follows it
    fed: Sequence[syntax.Redirect] = ()  # the here-documents of a `cat` in front of it


class _Shell:
    def __init__(self, view: View, exits: bool, comments: bool) -> None:
        self.view, self.script, self.exits = view, Script(view.text, comments), exits
        self.words = Words(view, self.script, self.body)

    def body(self, commands: Sequence[Command], position: _Position = _Position()) -> list[Stmt]:  # noqa: B008
        return [ir.Do(self.status(command, position)) for command in commands]

    def _sequence(self, commands: Sequence[Command], position: _Position) -> Expr:
        if not commands:
            return ir.TRUE
        *earlier, last = commands
        status = self.status(last, position)
        if not earlier:
            return status
        # As a statement, the last command is skipped by an earlier `return`.
        saved, body = Name("#last", Span(0, 0)), self.body(earlier, position._replace(is_tested=False))
        return Block([*body, ir.Assign(saved, status)], saved)

    def status(self, command: Command, position: _Position) -> Expr:
        """Runs a command, and gives whether it succeeds."""
        match command:
            case Simple():
                return self._simple(command, position)
            case syntax.Pipeline():
                return self._pipeline(command, position)
            case syntax.AndOr():
                return self._and_or(command, position)
            case syntax.If():
                return Block(self._if(command, position), _ANY)
            case syntax.Case():
                return Block(self._case(command, position), _ANY)
            case syntax.Loop():
                return Block([self._loop(command, position)], _ANY)
            case syntax.Group(body, is_subshell, redirects):
                inner = self._sequence(body, self._redirected(redirects, position))
                return Block(self._targets(redirects), inner, is_subshell)
            case syntax.Definition(converter.NAME):
                return ir.TRUE
            case syntax.Definition(name, body, span):
                at, lowered = self.words.at(span), cache(lambda: [ir.Return(self.status(body, _Position()))])
                source = self.words.source(span)
                function = ir.Function(name, (), lowered, at, source, ir.Scoping.DYNAMIC, is_command=True)
                return Block([ir.Assign(Name(ir.COMMAND + name, at), function, ir.Where.OUTERMOST)], ir.TRUE)

    def _if(self, choice: syntax.If, position: _Position) -> Body:
        """What runs only after the first test has failed is another attempt at it, as after `||`."""
        tested = position._replace(is_tested=True)
        arms = [(self._sequence(test, tested), self.body(body, position)) for test, body in choice.clauses]
        otherwise: Body = self.body(choice.otherwise, position)
        tests, consequence = choice.clauses[0]
        tried, is_negated = tests[-1] if tests else None, False
        if isinstance(tried, syntax.Pipeline) and len(tried.commands) == 1:
            is_negated, tried = tried.negated, tried.commands[0]
        if (
            not isinstance(tried, Simple)
            or _ONLY_TESTS.match(self.view.text, *tried.span)
            or self._gives_up(consequence if is_negated else choice.otherwise)
        ):
            return ir.cascade(arms, otherwise)
        at, (test, then), others = self.words.at(tried.span), arms[0], ir.cascade(arms[1:], otherwise)
        if is_negated:
            return [ir.If(_attempt(at, 0, test), [ir.Attempt(at, 1, then)], others)]
        return [ir.If(_attempt(at, 0, test), then, [ir.Attempt(at, 1, others)] if others else ())]

    def _gives_up(self, arm: Sequence[Command]) -> bool:
        last = arm[-1] if arm else None
        return isinstance(last, Simple) and _GIVES_UP.match(self.view.text, *last.span) is not None

    def _case(self, case: syntax.Case, position: _Position) -> list[Stmt]:
        at = self.words.at(case.subject)
        value, goes_on = Name("#case", at), Name(f"#case{at.start}", at)
        arms = []
        for patterns, commands, _ in case.arms:
            matches = Apply(conditions.GLOBS, [value, *map(self.words.scalar, patterns)], at)
            arms.append((matches, self.body(commands, position)))
        body: list[Stmt] = [ir.Assign(value, self.words.scalar(case.subject))]
        if not any("&" in end for _, _, end in case.arms):
            return [*body, *ir.cascade(arms, [])]
        # After `;&` the next arm runs whatever its pattern is. After `;;&` the next patterns are tried.
        falls = Name(f"#falls{at.start}", at)
        body += [ir.Assign(goes_on, ir.TRUE), ir.Assign(falls, ir.FALSE)]
        for (test, arm), (_, _, end) in zip(arms, case.arms, strict=True):
            after = [ir.Assign(falls, Literal(end == ";&")), ir.Assign(goes_on, Literal(end == ";;&"))]
            body.append(ir.If(ir.Choice(falls, ir.TRUE, ir.Choice(goes_on, test, ir.FALSE)), [*arm, *after]))
        return body

    def _loop(self, loop: syntax.Loop, position: _Position) -> Stmt:
        body, at = self.body(loop.body, position), self.words.at(loop.span)
        if loop.keyword != "for":
            test = self._sequence(loop.condition, position._replace(is_tested=True))
            return ir.While(test if loop.keyword == "while" else ir.negated(test), body, at)
        name = self.words.source(loop.words[0]) if loop.words else "(("
        if name.startswith("(("):
            return ir.While(ir.TRUE, [*builtins.counters(name, at), *body], at)
        items = self.words.fields(loop.words[2:], globs=True) if loop.words[1:] else Name(ir.ARGUMENTS, at)
        tries = any(_breaks(self.view.text, command) for command in loop.body)
        return ir.ForEach(Name(name, self.words.at(loop.words[0])), items, body, at, ir.Where.NEAREST, tries)

    def _and_or(self, chain: syntax.AndOr, position: _Position) -> Expr:
        at, (operator, _) = self.words.at(chain.span), chain.rest[0]
        if len(chain.rest) > _LONGEST_CHAIN:
            return self._sequence([chain.first, *(command for _, command in chain.rest)], position)
        status = self.status(chain.first, position._replace(is_tested=position.is_tested or operator == "&&"))
        for number, (operator, command) in enumerate(chain.rest, 1):
            following = self.status(command, position)
            if operator == "&&":
                status = ir.Choice(status, following, None)
            else:
                status = ir.Choice(_attempt(at, 0, status), None, _attempt(at, number, following))
        return status

    def _pipeline(self, pipeline: syntax.Pipeline, position: _Position) -> Expr:
        commands, context = pipeline.commands, position.context
        if pipeline.negated and not position.is_tested:
            context = context._replace(expects_failure=True)
        if len(commands) == 1:
            return ir.negated(self.status(commands[0], position._replace(context=context)))
        outputs: list[Expr] = []
        fed: Sequence[syntax.Redirect] = ()
        for index, command in enumerate(commands):
            piped = context._replace(piped=context.piped or index > 0)
            inner = _Position(piped, False, True, index in pipeline.merged, fed)
            fed = ()
            if isinstance(command, Simple) and commands[index + 1 :]:
                fed = command.redirects if list(map(self.words.source, command.words)) == ["cat"] else ()
            if not fed:
                outputs.append(Block([ir.Do(self.status(command, inner))]))
        spans = [command.span for command in commands if isinstance(command, Simple)] or [Span(0, 0)]
        at, result = self.words.at(Span(spans[0].start, spans[-1].end)), Name("#output", Span(0, 0))
        output = ir.Opaque(Unknown("it is the output of a pipe", at, cause="output"), outputs)
        status = Block([ir.Assign(result, output), ir.Print(result, at)], Apply(_SUCCEEDS, [result], at))
        return ir.negated(status) if pipeline.negated else status

    def _redirected(self, redirects: Sequence[syntax.Redirect], position: _Position) -> _Position:
        if not redirects:
            return position
        piped = any("<" in operator for operator, _ in redirects)
        captured = any(
            operator in (">", ">>", "1>", "&>") and self.words.source(target) != "/dev/stderr"
            for operator, target in redirects
        )
        context = position.context._replace(piped=position.context.piped or piped)
        return position._replace(context=context, is_captured=position.is_captured or captured)

    def _targets(self, redirects: Sequence[syntax.Redirect]) -> list[Stmt]:
        """The names of files are one more use of what they are made of."""
        spans = [target for operator, target in redirects if "<<" not in operator]
        spans = [span for span in spans if nesting(self.view) or re.search("[$`(]", self.words.source(span))]
        return [used(self.words.at(span), [self.words.scalar(span)]) for span in spans]

    def _documents(self, redirects: Sequence[syntax.Redirect]) -> list[Expr]:
        found: list[Expr] = []
        for operator, target in redirects:
            body = self.script.documents.get(target)
            if operator == "<<<":
                found.append(self.words.scalar(target))
            elif body and re.search(r"""['"\\]""", self.words.source(target)):
                found.append(Literal(part_of(self.view, body)))
            elif body:
                found.append(self.words.scalar(body, shell_words.HERE_DOCUMENT))
        return found

    def _simple(self, command: Simple, position: _Position) -> Expr:
        position = self._redirected(command.redirects, position)
        spelled = [self.words.source(span) for span in command.words]
        found = builtins.lower(self.words, command, spelled, position.is_captured, self.exits, lower)
        found = found or self._run(command, spelled, position)
        targets = self._targets(command.redirects) if command.redirects else []
        if spelled[:1] == ["cat"] or "tee" in spelled[:2]:
            fed = command._replace(redirects=[*command.redirects, *position.fed])
            for document in self._documents(fed.redirects) if later.writes_script(self.words, fed) else ():
                reason = "it comes from the arguments of the script that is written here"
                targets.append(later.started(document, self.words.at(command.span), reason))
        return Block(targets, found) if targets else found

    def _run(self, command: Simple, spelled: Sequence[str], position: _Position) -> Expr:
        at, source = self.words.at(command.span), self.words.source(command.span)
        merge = partial(_merge_stderr, self.view, command, position.merges)
        stdin = [(span.start, self.words.source(span)) for sign, span in command.redirects if sign == "<"]
        holes = [start + text.index(HOLE) for start, text in stdin if text.strip("'\"") == HOLE]
        reads = unknown_at(self.view, holes[0]).names if holes else ()
        documents = self._documents([*command.redirects, *position.fed])
        is_plain = [shell_words.is_plain(word) for word in spelled]
        is_named = is_plain[0] and HOLE not in spelled[0] and not ASSIGNMENT.match(spelled[0])
        head, result = spelled[0] if is_named else "", None
        if head not in builtins.SILENT:
            result = release_tests.result_of(source, at, "it is what a command prints")
        if result and result.shape is Shape.RELEASE and position.is_tested:  # it asks what the release takes
            position = position._replace(context=position.context._replace(expects_failure=True))
        if all(is_plain) and not documents:
            place = writer.Words(partial(shell_words.plain_arguments, self.view, command.words), at, merge)
            launch = Launch(tuple(map(intern, spelled)), place, reads=reads)
            return ir.Run(Literal(launch), at, head, position.context, result)

        def started(words: Value, *fed: Value) -> Value:
            arguments = as_arguments(words)
            texts = tuple([argument.value.text for argument in arguments])
            place = writer.Words(lambda: arguments, at, merge)
            return Launch(texts, place, documents=tuple(map(as_text, fed)), reads=reads)

        def lowered() -> Expr:
            count = next((n for n, word in enumerate(spelled) if not ASSIGNMENT.match(word)), 0)
            words = self.words.fields(command.words[count:])
            if count:
                settings = [self.words.scalar(span) for span in command.words[:count]]
                words = Apply(operations.EXTEND, [Apply(operations.listing(None), settings, at), words], at)
            return Apply(Operation(started), [words, *documents], at)

        sketch = self.words.sketch(command.words, lowered) if head and not documents else None
        return ir.Run(sketch or lowered(), at, head, position.context, result)


_ANY = ir.Opaque(Unknown("", Span(0, 0)))
_SUCCEEDS = Operation(lambda output: conditions.truth(operations.nameless(output)))


def _attempt(at: Span, number: int, status: Expr) -> Expr:
    saved = Name("#status", Span(0, 0))
    return Block([ir.Assign(saved, ir.FALSE), ir.Attempt(at, number, [ir.Assign(saved, status)])], saved)


def _breaks(text: str, command: Command) -> bool:
    """Whether a loop stops at the first turn whose command works: `opt ... && break`."""
    if isinstance(command, syntax.AndOr):
        return command.rest[-1][0] == "&&" and text.endswith("break", *command.span)
    if isinstance(command, syntax.If):
        (test, body), *_ = command.clauses
        tried, then = ([c.span.start for c in part if isinstance(c, Simple)] for part in (test, body))
        leaves = any(text.startswith(("break", "return 0"), start) for start in then)
        return leaves and not all(text.startswith(("[", "test"), start) for start in tried)
    return False


def _merge_stderr(view: View, command: Simple, merged: bool) -> list[Edit]:
    redirects = [(operator, view.text[start:end]) for operator, (start, end) in command.redirects]
    if merged or not needs_merging(redirects):
        return []
    return view.write([Edit(Span(command.span.end, command.span.end), " 2>&1")])
