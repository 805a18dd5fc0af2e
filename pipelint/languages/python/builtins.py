"""The functions of Python's library, and the methods of its strings, lists and dictionaries."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import libcst as cst

from pipelint.flow import conditions, ir, objects, operations
from pipelint.flow.ir import Apply, Effect, Expr, Literal, Name, Operation, Stmt, Where
from pipelint.flow.values import Items, Options, Table, Value, as_items, known_text, unknown_of
from pipelint.languages.python.expressions import Expressions
from pipelint.text.rows import Push
from pipelint.text.templates import BRACES

_SAME = frozenset(
    [
        "str",
        "int",
        "float",
        "bytes",
        "fspath",
        "c_char_p",
        "create_string_buffer",
        "which",
        "find_executable",
        "abspath",
        "realpath",
        "normpath",
        "expanduser",
        "dedent",
        "Version",
        "LooseVersion",
        "parse_version",
    ]
)
_FUNCTIONS = {
    "shlex.split": operations.SPLIT_QUOTED,
    "list": operations.COPY,
    "tuple": operations.COPY,
    "copy.copy": operations.SAME,
    "copy.deepcopy": operations.SAME,
    "itertools.chain": operations.EXTEND,
    "zip": operations.ZIP,
    "enumerate": operations.ENUMERATE,
    "bool": conditions.TRUTH,
    "shlex.join": Operation(lambda words: Items(as_items(words))),  # a shell gives these words back
    "subprocess.list2cmdline": operations.SAME,
}


def _get(owner: Value, key: Value, default: Value) -> Value:
    """A table that is not all known may well lack the key."""
    found, cause = operations.index(owner, key, default), unknown_of(owner)
    if not (found is operations.UNKNOWN or (cause and unknown_of(found))) or not known_text(default):
        return found
    question = "lacks its keys", conditions.identity(cause) if cause else None
    return Options([(question, default)], found)


_SAME_RECEIVER = frozenset(["encode", "decode", "resolve", "absolute", "as_posix", "expanduser"])
_METHODS = {
    ("copy", 0): operations.SAME,  # a new value, which later changes of the old one leave alone
    ("join", 1): operations.JOIN,
    ("split", 0): operations.SPLIT,
    ("split", 1): operations.SPLIT,
    ("strip", 0): operations.STRIP,
    ("rstrip", 0): operations.STRIP,
    ("lstrip", 0): operations.STRIP,
    ("replace", 2): operations.REPLACE,
    ("startswith", 1): conditions.STARTS_WITH,
    ("items", 0): operations.PAIRS,
    ("values", 0): operations.VALUES,
    ("keys", 0): operations.COPY,
    ("get", 1): Operation(lambda owner, key: operations.index(owner, key, None), Effect.SELECTS),
    ("get", 2): Operation(_get, Effect.SELECTS),
}
_SPOILERS = frozenset(["pop", "clear", "sort", "reverse", "setdefault", "add", "discard"])


def positional(call: cst.Call) -> list[cst.CSTNode]:
    """The arguments without a keyword. A starred one stays an `Arg`."""
    return [arg if arg.star else arg.value for arg in call.args if not arg.keyword and arg.star != "**"]


def keyword(call: cst.Call, *names: str) -> cst.BaseExpression | None:
    return next((arg.value for arg in call.args if arg.keyword and arg.keyword.value in names), None)


def _inside(operation: Operation, owner: Value, key: Value, *values: Value) -> Value:
    """A change of a list that a table holds."""
    held = operations.index(owner, key) if isinstance(owner, Table) else operations.UNKNOWN
    changed = operation.function(held, *values) if isinstance(held, Items) else operations.UNKNOWN
    return (
        operations.UNKNOWN
        if changed is operations.UNKNOWN
        else operations.STORE.function(owner, key, changed)
    )


def change(
    expressions: Expressions,
    node: cst.BaseExpression,
    operation: Operation,
    values: Sequence[Expr],
    where: Where = Where.NEAREST,
) -> Stmt:
    if isinstance(node, cst.Subscript):
        inner = Operation(partial(_inside, operation), Effect.LISTS)
        return change(expressions, node.value, inner, [expressions.key(node), *values])
    return ir.Append(expressions.target(node), operation, values, where)


def function(expressions: Expressions, call: cst.Call, qualified: str) -> Expr | None:
    name, arguments, at = qualified.rpartition(".")[2], positional(call), expressions.at(call)
    apply = expressions.apply
    if qualified == "super":
        return Name(objects.SUPER, at)
    if qualified in ("len", "isinstance", "hasattr", "callable", "type") and arguments:
        return apply(
            Operation(conditions.truth, Effect.SELECTS)
            if name == "len"
            else Operation(conditions.question(name).function),
            call,
            *arguments,
        )
    if qualified in ("sys.exit", "exit", "quit", "os._exit"):
        fails = (
            bool(arguments)
            and isinstance(arguments[0], cst.Integer | cst.BaseString | cst.UnaryOperation)
            and expressions.source(arguments[0]) != "0"
        )
        return ir.Block(
            [
                *(ir.Print(expressions.lower(a), at) for a in arguments),
                ir.Leave.ABORT if fails else ir.Return(),
            ],
            ir.NOTHING,
        )
    if qualified in ("os.environ.get", "os.getenv") and arguments:
        key = expressions.source(arguments[0]).strip("\"'")
        given = ir.Opaque(
            ir.opaque(f"`{key}` comes from the environment", at).unknown._replace(
                names=(key,), cause="outside", identity=key
            )
        )
        default = keyword(call, "default") or next(iter(arguments[1:]), None)
        return (
            Apply(operations.defaulting(key, at), [given, expressions.lower(default)], at)
            if default
            else given
        )
    if qualified == "setattr" and len(arguments) == 3 and isinstance(named := arguments[1], cst.SimpleString):
        target = ir.Attribute(expressions.lower(arguments[0]), named.raw_value, at)
        return ir.Block([ir.Assign(target, expressions.lower(arguments[2]))], ir.NOTHING)
    if qualified in ("exec", "setattr") and arguments:
        owner = expressions.lower(arguments[0]) if qualified == "setattr" else None
        overruled = ir.Overrule(f"`{qualified}` is not followed", at, owner)
        return ir.Block([overruled], ir.opaque("", at, [expressions.lower(arg) for arg in call.args]))
    if qualified == "dict" and not arguments and all(arg.keyword for arg in call.args):
        return _keywords(expressions, call)
    if any(isinstance(argument, cst.Arg) for argument in arguments) or name in expressions.names.functions:
        return None
    if qualified in ("map", "filter") and len(arguments) == 2:
        return _mapped(expressions, call, qualified, *arguments)
    if qualified in ("list", "tuple") and not arguments:
        return Literal(Items(()))
    if (
        qualified == "range"
        and len(arguments) == 1
        and (count := expressions.source(arguments[0])) in set("123456789")
    ):
        numbers = [Literal(operations.constant(str(number), at)) for number in range(int(count))]
        return Apply(operations.listing(None), numbers, at)
    if qualified in _FUNCTIONS and arguments:
        return apply(
            _FUNCTIONS[qualified], call, *arguments[: None if name in ("chain", "zip", "enumerate") else 1]
        )
    if (qualified.endswith("path.join") or name in ("Path", "PurePath")) and arguments:
        return apply(operations.PATH, call, *arguments)
    if qualified in ("shlex.quote", "pipes.quote") and arguments:
        return apply(operations.SHELL_QUOTED, call, arguments[0])
    if (name in _SAME and arguments) or (qualified.endswith("ffi.new") and len(arguments) == 2):
        return expressions.lower(arguments[name == "new"])
    return None


def _keywords(expressions: Expressions, call: cst.Call) -> Expr:
    """The table of a call's keywords."""
    at = expressions.at(call)
    pairs = [
        (Literal(operations.constant(arg.keyword.value, at)), expressions.lower(arg))
        for arg in call.args
        if arg.keyword
    ]
    return Apply(operations.table(), [part for pair in pairs for part in pair], at)


def _mapped(
    expressions: Expressions, call: cst.Call, how: str, applied: cst.CSTNode, items: cst.CSTNode
) -> Expr:
    at = expressions.at(call)
    item = Name("#item", at)
    result: Expr = ir.Call(expressions.lower(applied), [item], at)
    if isinstance(applied, cst.Lambda) and len(applied.params.params) == 1:
        item, result = Name(applied.params.params[0].name.value, at), expressions.lower(applied.body)
    elif expressions.source(applied) in ("None", "str", "int", "shlex.quote"):
        result = (
            Apply(operations.SHELL_QUOTED, [item], at) if "quote" in expressions.source(applied) else item
        )
    return ir.Each(
        item, expressions.lower(items), result if how == "map" else item, None if how == "map" else result, at
    )


def _attributes_of(table: cst.BaseExpression) -> Sequence[cst.BaseExpression] | None:
    """The object of `x.__dict__` or `vars(x)`, and none for `globals()`. None for any other table."""
    match table:
        case cst.Attribute(value=subject, attr=cst.Name(value="__dict__")):
            return [subject]
        case cst.Call(func=cst.Name(value="vars" | "globals"), args=arguments):
            return [argument.value for argument in arguments]
    return None


def method(expressions: Expressions, call: cst.Call, owner: cst.BaseExpression, name: str) -> Expr | None:
    arguments, at = positional(call), expressions.at(call)
    if any(arg.star for arg in call.args) and name != "update":
        return None
    if name == "format":
        keywords = [arg.keyword.value for arg in call.args if arg.keyword]
        return expressions.apply(operations.formatting(BRACES, keywords), call, owner, *call.args)
    if name in _SAME_RECEIVER:
        return expressions.lower(owner)
    if name == "joinpath":
        return expressions.apply(operations.PATH, call, owner, *arguments)
    if (name, len(call.args)) in _METHODS:
        return expressions.apply(_METHODS[name, len(call.args)], call, owner, *call.args)
    match name, arguments:
        case "append", [added]:
            is_statement = isinstance(expressions.statement, cst.Expr) and expressions.statement.value is call
            row = Push(expressions.document, expressions.part.span(call), expressions.part.outer_span(added))
            operation, values = (
                operations.EXTEND,
                [expressions.apply(operations.listing(row if is_statement else None), call, added)],
            )
        case "extend", [added]:
            operation, values = operations.EXTEND, [expressions.lower(added)]
        case "insert", [position, added]:
            operation, values = (
                operations.INSERT,
                [expressions.lower(position), expressions.apply(operations.listing(None), call, added)],
            )
        case "update", _ if (subject := _attributes_of(owner)) is not None:
            reason = "`update` may set any of the variables"
            overruled = ir.Overrule(reason, at, expressions.lower(subject[0]) if subject else None)
            return ir.Block([overruled], ir.opaque("", at, [expressions.lower(arg) for arg in call.args]))
        case "update", _:
            operation = operations.UPDATE
            values = [expressions.lower(arg.value) for arg in call.args if not arg.keyword]
            values.append(_keywords(expressions, call))
        case _ if name in _SPOILERS or name == "remove":
            operation, values = (
                operations.REMOVE if name == "remove" else operations.SPOIL,
                [expressions.lower(arg) for arg in call.args],
            )
        case _:
            return None
    return ir.Block(
        [change(expressions, owner, operation, values)], ir.opaque(f"what `{name}` gives is not followed", at)
    )
