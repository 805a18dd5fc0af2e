"""Assignments, and the commands that the shell runs itself or whose output is plain from their words."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial

from pipelint.flow import conditions, ir, operations, releases
from pipelint.flow.ir import Apply, Block, Body, Expr, Literal, Name, Operation, Stmt, Where
from pipelint.flow.values import Items, Table, Test, Value, as_items, element, unknown_of
from pipelint.languages import ASSIGNMENT, release_tests, tests_in_text
from pipelint.languages.shell import brackets, later
from pipelint.languages.shell.syntax import Simple
from pipelint.languages.shell.words import FLATTEN, Words
from pipelint.languages.signatures import OWN_WORDS
from pipelint.languages.statements import used
from pipelint.model import HOLE, Shape, Span, Unknown
from pipelint.text.views import Excerpt, View, nesting

SILENT = frozenset(["mkdir", "rm", "mv", "cp", "touch", "set", "trap", "shopt", "ulimit", "umask"])

_DECLARES = {"export": Where.NEAREST, "readonly": Where.NEAREST} | dict.fromkeys(
    ["local", "declare", "typeset"], Where.OWN
)
_READS = frozenset(["read", "mapfile", "readarray", "getopts"])
_NAME = re.compile(r"[A-Za-z_]\w*")
_COMPUTED = re.compile(r'"?[$`]')
_SETS_UNKNOWN = re.compile(rf"(?:^|;|\bexport )\s*{HOLE}+(?:\+?=|\s*$)")
_MESSAGE = re.compile(
    rf'(?:echo(?: -[en]+)?|printf) +"(?={OWN_WORDS.pattern})'
    r'(?:[^"`$\\]|\\n|\$[\w@<^*]|\$[{(]\w+[)}])*"(?: +"\$\{?\w+\}?")*(?: ?1?>&2)?'
)
"""One string in double quotes that starts with words of its own, and is no command."""
_Lower = Callable[[View, Collection[str]], Body]


def _add(old: Value, new: Value) -> Value:
    if isinstance(old, Items):
        return operations.UNKNOWN
    return operations.CONCATENATE.function(operations.flattened(old), new)


def _store(owner: Value, key: Value, value: Value) -> Value:
    return operations.STORE.function(Table(()) if owner is None else owner, key, value)


def _open_ended(words: Value) -> Value:
    """An unknown that `set --` splits may be any number of arguments."""
    unsplit = (Shape.WORD, Shape.PATH)
    found = [(item, unknown_of(element(item))) for item in as_items(words)]
    parts = (as_items(element(item)) if u and u.shape not in unsplit else [item] for item, u in found)
    return Items([item for part in parts for item in part])


def _entered(folder: Value, target: Value) -> Value:
    """Where it is not known, the script is taken to be back where it started."""
    if not isinstance(target, Excerpt) or target.text == "-":
        return None
    is_relative = folder is not None and not target.text.startswith(("/", HOLE))
    return operations.PATH.function(folder, target) if is_relative else target


_ENTER = Operation(_entered, ir.Effect.READS)


def _set(name: str, span: Span, value: Expr) -> Stmt:
    return ir.Assign(Name(name, span), value, Where.NEAREST)


def counters(arithmetic: str, span: Span) -> list[Stmt]:
    """What `(( ++i ))` or `let i+=2` changes."""
    changed = re.findall(r"(\w+) ?(?:\+\+|--|[-+*/%]?=(?!=))|(?:\+\+|--) ?(\w+)", arithmetic)
    return [_set("".join(name), span, ir.opaque("it is counted", span)) for name in dict.fromkeys(changed)]


def _unknown_write(span: Span) -> Stmt:
    return ir.ExternalWrite("it sets a variable whose name is not known", span)


def _evaluated(script: _Lower, span: Span, text: View, names: Collection[str]) -> Body:
    return [*script(text, names), *[_unknown_write(span)] * bool(_SETS_UNKNOWN.search(text.text))]


def assignment(words: Words, span: Span, where: Where) -> Stmt:
    match = ASSIGNMENT.match(words.view.text, *span)
    assert match
    at, suffix = words.at(span), match[2] or ""
    name, value = Name(match[1], at), Span(match.end(), span.end)
    if span.start not in words.script.arrays:
        if suffix.startswith("["):
            key = words.scalar(Span(match.start(2) + 1, match.start(2) + suffix.rindex("]")))
            return ir.Append(name, Operation(_store), [key, words.scalar(value)])
        text = words.scalar(value)
        return ir.Append(name, Operation(_add), [text]) if suffix else ir.Assign(name, text, where)
    elements = words.script.arrays[span.start]
    keyed = [re.compile(r"\[([^\]]*)\]=").match(words.view.text, *element) for element in elements]
    if keyed and all(keyed):
        pairs = [(Span(*m.span(1)), Span(m.end(), e.end)) for m, e in zip(keyed, elements, strict=True) if m]
        flat = [words.scalar(part) for pair in pairs for part in pair]
        return ir.Assign(name, Apply(operations.table(), flat, at), where)
    listed = words.fields(elements, globs=True)
    return ir.Append(name, operations.EXTEND, [listed]) if suffix else ir.Assign(name, listed, where)


def _declaration(words: Words, command: Simple, spelled: Sequence[str]) -> list[Stmt]:
    where = Where.NEAREST if "-g" in spelled else _DECLARES[spelled[0]]
    body: list[Stmt] = []
    for span, word in zip(command.words[1:], spelled[1:], strict=True):
        match = ASSIGNMENT.match(word)
        if match:
            body.append(assignment(words, span, where))
            if {"-l", "-u"}.intersection(spelled):
                name = Name(match[1], words.at(span))
                body.append(ir.Assign(name, ir.opaque("its case is changed", name.span, [name]), where))
        elif not _NAME.fullmatch(word):
            body.append(ir.Do(words.mentions(span)))
            if _COMPUTED.match(word) or (word == "-n" and spelled[0] != "export"):
                body.append(_unknown_write(words.at(command.span)))
            continue
        elif where is Where.OWN:
            empty: Value = (
                Table(()) if "-A" in spelled else Items(()) if "-a" in spelled else operations.EMPTY
            )
            body.append(ir.Assign(Name(word, words.at(span)), Literal(empty)))
        if spelled[0] == "export" or "-x" in spelled:
            body.append(ir.Export(match[1] if match else word))
    return body


def lower(
    words: Words, command: Simple, spelled: Sequence[str], is_captured: bool, exits: bool, script: _Lower
) -> Expr | None:
    """None for a command that starts a process, or calls a function."""
    at, spans = words.at(command.span), command.words
    if all(map(ASSIGNMENT.match, spelled)):
        return Block([assignment(words, span, Where.NEAREST) for span in spans], ir.opaque("", at))
    first = next(n for n, word in enumerate(spelled) if not ASSIGNMENT.match(word))
    head, rest, operands = spelled[first], spans[first + 1 :], spelled[first + 1 :]
    body: list[Stmt]
    match head:
        case "[" | "[[" | "test":
            return brackets.lower(words, rest if head == "test" else rest[:-1], head == "[[")
        case "true" | ":" | "false":
            truth = ir.FALSE if head == "false" else ir.TRUE
            return Block([ir.Do(words.scalar(span)) for span in rest], truth) if rest else truth
        case "export" if "-f" in operands:
            # It is handed to programs that may call it with anything.
            functions = [Name(ir.COMMAND + name, at) for name in operands if _NAME.match(name)]
            body = [ir.Do(ir.Call(ir.opaque("", at), functions, at))]
        case "alias":
            body = later.aliases(words, rest)
        case "export" | "readonly" | "local" | "declare" | "typeset" if not first:
            body = _declaration(words, command, spelled)
        case "source" | "." if rest:
            is_foreign = re.search(r'^"?/|activate"?$', operands[0]) is not None
            included = ir.Include(words.fields(rest[:1]), at, "shell", writes_if_missing=not is_foreign)
            body = [included, used(at, [words.fields(rest[1:])])]
        case "eval":
            # What a program prints for `eval`, such as `opam env`, sets up its own environment.
            is_printed = re.match(r'"?(?:\$\(|`)', " ".join(operands)) is not None
            read = script if is_printed else partial(_evaluated, script, at)
            body = [ir.Interpret(Apply(FLATTEN, [words.fields(rest)], at), read, at, isolated=False)]
        case "trap" if len(rest) > 1 and " " in operands[0]:
            code = Name("#trap", at)
            changed = ir.ExternalWrite("a trap runs later, when it may have changed", at)
            handler = Block([changed, ir.Interpret(code, script, at)], ir.TRUE, isolated=True)
            body = [ir.Assign(code, words.scalar(rest[0])), ir.Do(handler)]
        case "set" if "--" in operands or (operands and operands[0][0] not in "-+"):
            given = words.fields(rest[operands.index("--") + 1 :] if "--" in operands else rest)
            body = [_set(ir.ARGUMENTS, at, Apply(Operation(_open_ended, ir.Effect.LISTS), [given], at))]
        case "shift" if not operands or (operands[0].isdecimal() and len(operands[0]) < 4):
            body = [ir.Append(Name(ir.ARGUMENTS, at), operations.rest(int(next(iter(operands), 1))), ())]
        case "shift":
            body = [ir.Append(Name(ir.ARGUMENTS, at), Operation(lambda _: operations.UNKNOWN), ())]
        case "unset" if items := re.findall(r"(\w+)\[", " ".join(operands)):
            body = [_set(name, at, ir.opaque("an item is unset", at, [Name(name, at)])) for name in items]
        case "unset":
            body = [
                _set(name, at, Literal(operations.constant(" \t\n" * (name == "IFS")))) for name in operands
            ]
        case "exit" if not exits:
            body = []
        case "exit" | "return":
            fails = bool(operands) and operands[0].lstrip("-").isdecimal() and operands[0] != "0"
            status = ir.FALSE if fails else ir.TRUE if operands == ["0"] else ir.opaque("", at)
            body = [ir.Leave.ABORT if fails and head == "exit" else ir.Return(status)]
        case "cd" | "pushd" | "popd":
            target = words.scalar(rest[-1]) if rest else ir.NOTHING
            folder = Name(ir.FOLDER, at, ir.NOTHING)
            body = [ir.Assign(folder, Apply(_ENTER, [folder, target], at), Where.OUTERMOST)]
        case "break" | "continue":
            body = [ir.Leave.BREAK if head == "break" else ir.Leave.CONTINUE]
        case "printf" if operands[:1] == ["-v"] and len(rest) > 2:
            named = _set(operands[1], at, ir.opaque("`printf -v` sets it", at))
            written = _unknown_write(at) if _COMPUTED.match(operands[1]) else named
            body = [written, ir.Do(words.mentions(command.span))]
        case "echo" | "printf":
            return _output(words, command, rest, head, is_captured)
        case "which" | "command" | "type" | "xcrun" if operands and (
            head == "which" or operands[0] in ("-v", "-p", "-P", "-f")
        ):
            return _found(words, command, rest[-1], is_captured)
        case "realpath" | "readlink" if rest and not is_captured:
            body = [ir.Print(words.scalar(rest[-1]), at)]
        case "dirname" | "pwd" | "mktemp" if not is_captured:
            path = Unknown("it is a path", at, shape=Shape.PATH)
            body = [*(ir.Do(words.scalar(span)) for span in rest), ir.Print(ir.Opaque(path), at)]
        case "let":
            body = counters(" ".join(operands), at)
        case _ if head.startswith("(("):
            inside = Span(spans[0].start + 2, spans[0].end - 2)
            return Block(counters(head, at), tests_in_text.lower(words.view, inside, words.variable))
        case _ if head in _READS:
            names = [match[0] for word in operands if (match := _NAME.match(word))]
            names += ["OPTARG"] if head == "getopts" else []
            body = [_set(name, at, ir.opaque(f"`{head}` sets it", at)) for name in names]
            body.append(used(at, [words.scalar(target) for _, target in command.redirects]))
        case _:
            return None
    return Block(body, ir.opaque("", at))


def _output(words: Words, command: Simple, spans: Sequence[Span], head: str, is_captured: bool) -> Expr:
    at = words.at(command.span)
    if head == "printf" and spans:
        template = words.source(spans[0])
        plain = len(spans) == 2 and template.strip("'\"") in ("%s", "%s\\n")
        value = words.scalar(spans[1]) if plain else ir.opaque("`printf` is not followed", at, [])
        uses = [] if plain else [words.fields(spans)]
    else:
        spans = spans[bool(spans) and words.source(spans[0]) in ("-e", "-n", "-en", "-ne") :]
        value, uses = Apply(FLATTEN, [words.fields(spans)], at), []
    uses += [Name(ir.ARGUMENTS, at)] * ("$#" in words.source(command.span))
    is_message = not is_captured and _MESSAGE.fullmatch(words.view.text, *command.span) is not None
    printed: list[Stmt] = [ir.Print(part, at, is_message, nesting(words.view) > 0) for part in (value, *uses)]
    to_stderr = any(operator.endswith(">&") and operator != "2>&" for operator, _ in command.redirects)
    to_file = is_captured and any(">" in operator for operator, _ in command.redirects)
    if to_file:
        printed = [used(at, [value, *uses])]
    return Block([ir.Do(Block(printed))] if to_stderr and is_message else printed, ir.TRUE)


def _found(words: Words, command: Simple, program: Span, is_captured: bool) -> Expr:
    """`which opt` prints the program, if it is there."""
    at, name = words.at(command.span), words.scalar(program)
    exists = Apply(conditions.EXISTS, [name], at)
    if is_captured:
        is_release_test = release_tests.numbers_release(words.source(program))
        return Literal(Test(releases.search(at))) if is_release_test else exists
    return ir.Choice(exists, Block([ir.Print(name, at)], ir.TRUE), ir.FALSE)
