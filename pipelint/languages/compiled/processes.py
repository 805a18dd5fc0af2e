"""The calls by which C, C++, Rust and Go start a process."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from tree_sitter import Node

from pipelint.flow import ir, operations
from pipelint.flow.ir import Apply, Block, Expr, Operation
from pipelint.flow.values import (
    Items,
    Value,
    as_arguments,
    as_items,
    as_text,
    item_of,
    launch,
    script_launch,
    unknown_of,
)
from pipelint.languages import release_tests
from pipelint.languages.compiled.trees import TreeLowering
from pipelint.languages.signatures import PRINTS
from pipelint.languages.statements import used
from pipelint.languages.syntax_trees import field, parts, span_of
from pipelint.model import Context, Span
from pipelint.text.rows import Link, Row
from pipelint.text.views import Excerpt

_TAKES_SCRIPT = re.compile(r"_?(?:system|popen)")
_LIST_POSITIONS = {
    **dict.fromkeys(["execv", "execvp", "execve", "execvpe", "ExecuteAndWait", "ExecuteNoWait"], 1),
    **dict.fromkeys(["posix_spawn", "posix_spawnp"], 4),
}
_NEXT_ITEM = re.compile(r"(\w+) ?\[[a-zA-Z_]\w*(\+\+)?\]")
_LONGEST_USE = 5000  # after a Go command is made, this much is searched for a function that is given it
_RUST_SETTINGS = re.compile(r"env\w*|std(?:in|out|err)|current_dir")
_SETS_ARGUMENTS = re.compile(r"\.Args(?<!\bos\.Args)(?:\[.*\])? ?=(?!=)")
_GIVES_INPUT = re.compile(r"\.(?:Stdin|stdin\()")


def _started(at: Span, context: Context, command: Value) -> Value:
    if isinstance(command, Items):  # C ends its list with a null pointer
        return launch(as_arguments(Items([item for item in command.items if item is not None])), at, context)
    return script_launch(command, at, context) if isinstance(command, Excerpt) else command


def _run(tree: TreeLowering, call: Node, command: Expr, others: Sequence[Node] = ()) -> Expr:
    at = tree.at(call)
    context = Context(piped=tree.mentions(_GIVES_INPUT))
    started = Apply(Operation(partial(_started, at, context)), [command], at)
    result = release_tests.result_of(tree.source(call), at, "it is what a command gives")
    return Block([used(at, list(map(tree.expression, others)))], ir.Run(started, at, result=result))


def _with_program(path: Value, words: Value) -> Value:
    """The first word is only what the program is told that it is called."""
    is_known = isinstance(path, Excerpt) and not unknown_of(path) and isinstance(words, Items)
    if not is_known or as_text(path).text in [first.value.text for first in as_arguments(words)[:1]]:
        return words
    return Items([item_of(path), *as_items(words)[1:]])


def in_c(tree: TreeLowering, call: Node, name: str, arguments: Sequence[Node]) -> Expr | None:
    if _TAKES_SCRIPT.fullmatch(name) and arguments:
        return _run(tree, call, tree.expression(arguments[0]), arguments[1:])
    path, others = arguments[name.startswith("posix") :][:1], list[Node]()
    if name in _LIST_POSITIONS and (rest := arguments[_LIST_POSITIONS[name] :]):
        words, others = tree.expression(rest[0]), list(rest[1:])
    elif name in ("execl", "execlp", "execle") and arguments[2:]:
        listing = operations.listing(tree.display(arguments)._replace(closed=True), first=1)
        words = tree.apply(listing, call, *arguments[1 : -2 if name == "execle" else -1])
    else:
        return None
    with_program = Operation(_with_program, ir.Effect.LISTS)
    return _run(tree, call, Apply(with_program, [tree.expression(path[0]), words], tree.at(call)), others)


def stored(tree: TreeLowering, assignment: Node, value: Expr) -> Expr | None:
    """`argv[count++] = word` adds to a list, and `argv[count] = NULL` ends it."""
    left = field(assignment, "left")
    match = _NEXT_ITEM.fullmatch(tree.source(left))
    if match is None or not (tree.type_of(match[1]) or "").endswith("char"):
        return None
    if value == ir.NOTHING:
        return tree.effect(assignment, ir.Do(tree.expression(parts(left)[0])))
    if not match[2]:
        return None
    added = Apply(operations.listing(None), [value], tree.at(assignment))
    return tree.effect(assignment, tree.change(parts(left)[0], operations.EXTEND, [added]))


def _is_handed_on(tree: TreeLowering, call: Node) -> bool:
    name = tree.source(field(call.parent and call.parent.parent, "left"))
    after = tree.document.text[call.end_byte : call.end_byte + _LONGEST_USE].partition("\n}")[0]
    given_to = re.findall(rf"(\w+)\((?:[^\n]*, ?)?{name}[,)]", after) if name.isidentifier() else ()
    return not all(map(PRINTS.search, given_to))


def in_go(tree: TreeLowering, call: Node, spelled: str, arguments: Sequence[Node]) -> Expr | None:
    first = {"exec.Command": 0, "exec.CommandContext": 1}.get(spelled)
    if first is None:
        return None
    words = arguments[first:]
    spread = [n for n, word in enumerate(words) if word.type == "variadic_argument"]
    command = tree.apply(operations.listing(tree.display(arguments), spread, first), call, *words)
    if tree.mentions(_SETS_ARGUMENTS) or _is_handed_on(tree, call):
        more = operations.unfinished("`Args` may add to the command", tree.at(call))
        command = Apply(more, [command], tree.at(call))
    return _run(tree, call, command)


def in_rust(
    tree: TreeLowering, call: Node, name: str, receiver: Node | None, arguments: Sequence[Node]
) -> Expr | None:
    """A `Command` is the list of its words."""
    if receiver is None:
        is_new = tree.source(field(call, "function")).endswith("Command::new") and len(arguments) == 1
        return tree.listed(call, arguments, resizable=False) if is_new else None
    if name in ("output", "status", "spawn", "exec") and not arguments:
        return _run(tree, call, tree.expression(receiver))
    if _RUST_SETTINGS.fullmatch(name) and arguments:
        return Block([used(tree.at(call), list(map(tree.argument, arguments)))], tree.expression(receiver))
    if name not in ("arg", "args") or len(arguments) != 1:
        return None
    added, at = tree.argument(arguments[0]), tree.at(call)
    if name == "arg":
        added = Apply(operations.listing(_row(tree, call, receiver, arguments[0])), [added], at)
    variable = receiver
    while (function := field(variable, "function")) and function.type == "field_expression":  # in a chain
        variable = parts(function)[0]
    if variable.type != "identifier":
        return Apply(operations.EXTEND, [tree.expression(receiver), added], at)
    body = [ir.Do(tree.expression(receiver)), tree.change(variable, operations.EXTEND, [added])]
    if call.parent and call.parent.type == "let_declaration":
        body.append(tree.change(variable, operations.unfinished("it gets a second name here", at), []))
    return Block(body, tree.expression(variable))


def _row(tree: TreeLowering, call: Node, receiver: Node, item: Node) -> Row | None:
    is_first = receiver.type != "call_expression"
    if is_first and (push := tree.push(call, item)):
        return push
    dot = next((part for part in (field(call, "function") or call).children if part.type == "."), None)
    return dot and Link(tree.document, Span(dot.start_byte, call.end_byte), span_of(item), is_first)
