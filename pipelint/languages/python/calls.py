"""Python's calls: those that start a process, those that hand a pipeline to a binding, and all others."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from pipelint.flow import ir, operations
from pipelint.flow.ir import Apply, Expr, Operation
from pipelint.flow.values import (
    Items,
    Launch,
    Runner,
    Value,
    as_arguments,
    element,
    launch,
    script_launch,
)
from pipelint.languages import converter, release_tests, signatures
from pipelint.languages.python import builtins, lit_configuration, mlir_bindings
from pipelint.languages.python.expressions import Expressions
from pipelint.languages.python.nodes import STRINGS, bare, inside, is_starred, starred
from pipelint.languages.python.tree import Call
from pipelint.languages.signatures import C_API, PRINTS, pipeline_call
from pipelint.languages.statements import used
from pipelint.model import Context, Span, Tool
from pipelint.text.joins import Joined
from pipelint.text.rows import Display
from pipelint.text.strings import Text
from pipelint.text.views import Document, Excerpt
from pipelint.text.writer import Argument

_SUBPROCESS = re.compile(r"subprocess\.(?:run|call|check_call|check_output|Popen)")
_SHELL = re.compile(r"os\.(?:system|popen)|\w+\.get(?:status)?output|.*subprocess_shell")
_EXEC = re.compile(r"os\.(?:(?P<mode>spawn)|exec|posix_spawn)(?P<form>[lv]?)p?e?")
_WRAPPER = re.compile(
    r"(?:^|_)(?:run|exec|execute|call|system|sh|shell|bash|spawn|popen|invoke|launch|check_output|subprocess)"
    r"(?:_|cmd|command|$)|^_?(?:do_?)?(?:cmd|command)$"
)
_MOST_NODES = 100
_NEEDS_SHELL = re.compile(r"[|']|&&|\s[<>]|2>")


def lower(expressions: Expressions, call: Call) -> Expr:
    tree, qualified = expressions.tree, expressions.names.qualified(call.function)
    name, at = qualified.rpartition(".")[2], expressions.at(call.node)
    if call.node in expressions.names.definers:
        return ir.opaque("", at)  # its default is read where the option is
    if name == converter.NAME and call.positional:
        return expressions.apply(Operation(partial(_converted, at)), call.node, call.positional[0])
    found = _process(expressions, call, qualified) or _binding(expressions, call, qualified)
    expressions.launches += found is not None
    found = found or lit_configuration.call(expressions, call, qualified)
    if found := found or builtins.function(expressions, call, qualified):
        return found
    is_wrapper = _WRAPPER.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()) is not None
    prints = (PRINTS.search(name) and not is_wrapper) or qualified.endswith(("stderr.write", "stdout.write"))
    does_more = prints and name in expressions.names.functions and name in expressions.names.changing
    if prints and call.arguments and not does_more:
        is_message = signatures.is_message(tree.code(call.node))
        printed = [ir.Print(expressions.lower(arg), at, is_message) for arg in call.arguments]
        return ir.Block(printed, ir.opaque("it is a message", at))
    builtin = None
    # `add` on the result of a call is a link in a chain, and no method of a set.
    if call.receiver and not (name == "add" and call.receiver.type == "call"):
        builtin = builtins.method(expressions, call, call.receiver, name)
        # Only an object with a name may be one of the project's that has a method such as `append` or `get`.
        if builtin and not (tree.dotted(call.function) and _is_simple(call)):
            return builtin
    arguments, spread = call.positional, starred(call.positional)
    keywords = [(keyword, expressions.lower(value)) for keyword, value in call.keywords]
    is_in_order = all(argument.type != "keyword_argument" for argument in call.arguments[: len(arguments)])
    row = expressions.display(call.arguments) if is_in_order else None
    outside = (
        None if re.search(r"assert|mock", qualified) else _outside(expressions, call, name, is_wrapper, row)
    )
    callee = expressions.lower(call.function)
    return ir.Call(
        callee, list(map(expressions.lower, arguments)), at, keywords, spread, row, outside, builtin
    )


def _converted(at: Span, command: Value) -> Value:
    """With the name of the converter in front, as a shell script has it."""
    if isinstance(command, Excerpt):
        return operations.ADD.function(operations.constant(f"{converter.NAME} ", at), command)
    return (
        Items([Argument(operations.constant(converter.NAME, at)), *command.items])
        if isinstance(command, Items)
        else command
    )


def _is_simple(call: Call) -> bool:
    """Its arguments are lowered once for each meaning, which would double the work at each inner call."""
    is_small = call.node.descendant_count < _MOST_NODES
    return is_small and not any(inner for argument in call.arguments for inner in inside(argument, "call"))


def _in_double_quotes(text: str) -> str:
    """Inside a literal in single quotes, the shell's double quotes need no backslashes."""
    return text if "\\" in text else re.sub(r"'([\w<>(){},;=.-]+)'", r'"\1"', text)


class _Start(NamedTuple):
    """What a call says of the process that it starts, apart from the command."""

    document: Document
    at: Span
    context: Context
    shell: bool

    def launch(self, command: Value) -> Value:
        if isinstance(command, Items) and self.shell and len(command.items) == 1:
            command = as_arguments(command)[0].value
        if isinstance(command, Items):
            return launch(as_arguments(command), self.at, self.context)
        if not isinstance(command, Excerpt):
            return command
        start = command.locate(Span(0, min(1, len(command.text)))).start - self.document.base
        if (
            start > 0
            and self.document.text[start - 1 : start] == "'"
            and not re.search("['\"]", command.text)
        ):
            command = Text([command.piece(_in_double_quotes)])
        return script_launch(command, self.at, self.context)


def _start(expressions: Expressions, call: Call, shell: bool = False) -> _Start:
    shell |= (given := call.keyword("shell")) is not None and given.type != "false"
    context = Context(piped=call.keyword("stdin", "input") is not None)
    return _Start(expressions.document, expressions.at(call.node), context, shell)


def _commands(value: Value, are_scripts: bool) -> Sequence[Value]:
    """A list of lists is no command, but each of its items may be one."""
    items = [element(item) for item in value.items] if isinstance(value, Items) else []
    is_script = are_scripts and any(isinstance(item, Excerpt) and " " in item.text for item in items[:1])
    return items if is_script or any(isinstance(item, Items) for item in items[:1]) else [value]


def _gathered(row: Display | None, spread: Sequence[int], given: Sequence[Value]) -> Sequence[Value]:
    """The positional arguments of a wrapper, with `"opt", ["-S"]` or `"opt", "-S"` made one list."""
    first, second = (*given, None, None)[:2]
    if not isinstance(first, Excerpt) or " " in first.text or second is None:
        return given
    if len(given) == 2 and isinstance(second, Items) and not spread:
        words = [word.value.text for word in as_arguments(second)[:2]]
        if any(word.startswith("-") for word in words) and not words[0].startswith("opt"):
            return [Items([Argument(first), *second.items])]
    elif (isinstance(second, Excerpt) and " " not in second.text) or spread:
        return [operations.listing(row, spread).function(*given)]
    return given


def _outside(
    expressions: Expressions, call: Call, name: str, is_wrapper: bool, row: Display | None
) -> Operation:
    """What a function that is not in view may start, going by its name and its arguments."""
    start, count, spread = _start(expressions, call), len(call.positional), starred(call.positional)
    maps_starter = "map" in name and any(
        _SHELL.fullmatch(expressions.tree.dotted(a)) for a in call.positional[:1]
    )

    def launched(value: Value) -> Value:
        is_script = (is_wrapper or maps_starter) and isinstance(value, Excerpt) and " " in value.text
        if is_script or isinstance(value, Items | Joined):
            value = start.launch(value)
        if not isinstance(value, Launch) or start.shell:
            return value
        if is_wrapper and value.script and _NEEDS_SHELL.search(value.script.text):
            return value
        return value._replace(runner=Runner.UNKNOWN if is_wrapper else Runner.DOUBTFUL)

    def launches(*values: Value) -> Value:
        if is_wrapper:
            values = (*_gathered(row, spread, values[:count]), *values[count:])
        return Items([launched(command) for given in values for command in _commands(given, maps_starter)])

    return Operation(launches)


def _process(expressions: Expressions, call: Call, qualified: str) -> Expr | None:
    arguments, at = call.positional, expressions.at(call.node)
    execs = _EXEC.fullmatch(qualified)
    start = 0 if not execs else 2 if execs["mode"] else 1
    command: Expr
    if (execs and execs["form"] == "l") or qualified.endswith("create_subprocess_exec"):
        listing = operations.listing(expressions.display(call.arguments), starred(arguments[start:]), start)
        command, own = expressions.apply(listing, call.node, *arguments[start:]), arguments
    elif execs or _SUBPROCESS.fullmatch(qualified) or _SHELL.fullmatch(qualified):
        given = call.keyword("args", "cmd", "command") or next(iter(arguments[start:]), None)
        if given is None:
            return None
        command, own = expressions.lower(given), [given]
        if is_starred(given):  # run(*args, **kwargs)
            command = Apply(operations.nth(0), [command], at)
    else:
        return None
    taken = set(map(bare, own))
    others = [expressions.lower(arg) for arg in call.arguments if bare(arg) not in taken]
    starting = Operation(_start(expressions, call, _SHELL.fullmatch(qualified) is not None).launch)
    result = release_tests.result_of(expressions.tree.code(call.node), at, "it is what a command gives")
    return ir.Block([used(at, others)], ir.Run(Apply(starting, [command], at), at, result=result))


def _binding(expressions: Expressions, call: Call, qualified: str) -> Expr | None:
    name, arguments, at = qualified.rpartition(".")[2], call.positional, expressions.at(call.node)
    text: Node | None = None
    tool, context = Tool.PIPELINE, Context()
    manager = expressions.tree.dotted(call.receiver) if name == "add" and call.receiver else ""
    if qualified.endswith("PassManager.parse") or manager in expressions.names.managers:
        made, context = expressions.names.managers.get(manager, ("", context))
        maker = expressions.names.resolved(made) if made else qualified
        tool, context = Tool.MLIR_PIPELINE, context._replace(extensible=mlir_bindings.is_downstream(maker))
        text = call.keyword("pipeline") or next(iter(arguments), None)
    elif (signature := C_API.get(name)) and len(arguments) in signature.arities:
        tool, context, text = signature.tool, Context(level=signature.level), arguments[signature.position]
    elif name in ("run_passes", "RunPasses") and name not in expressions.names.functions:
        # MLIR's projects, among others, have a `run_passes` of their own.
        source = expressions.tree.without_prose.lower()
        if "passbuilder" in source.replace("_", "") or ("llvm" in source and "mlir" not in source):
            is_method = call.receiver is not None and len(arguments) != 4
            written = (argument for argument in arguments[:2] if argument.type in STRINGS)
            text = call.keyword("passes", "pipeline") or next(
                iter([*written, *arguments[not is_method :]]), None
            )
    return pipeline_call(tool, expressions.lower(text), at, context) if text else None
