"""The functions of Python's library, and the methods of its strings, lists and dictionaries."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from tree_sitter import Node

from pipelint.flow import conditions, ir, operations, releases
from pipelint.flow.ir import Apply, Effect, Expr, Literal, Name, Operation, Stmt, Where
from pipelint.flow.values import Items, Options, Table, Value, as_items, known_text, unknown_of
from pipelint.languages import release_tests
from pipelint.languages.python.expressions import Expressions
from pipelint.languages.python.nodes import STRINGS, bare, child, inside, is_starred
from pipelint.languages.python.tree import Call, Tree
from pipelint.model import Unknown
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
_FAILURES = ("integer", "unary_operator", "not_operator", *STRINGS)  # as the status of a program
_SPOILERS = frozenset(["pop", "clear", "sort", "reverse", "setdefault", "add", "discard"])


def _inside(operation: Operation, owner: Value, key: Value, *values: Value) -> Value:
    """A change of a list that a table holds."""
    held = operations.index(owner, key) if isinstance(owner, Table) else None
    if not isinstance(held, Items) or (changed := operation.function(held, *values)) is operations.UNKNOWN:
        return operations.UNKNOWN
    return operations.STORE.function(owner, key, changed)


def change(
    expressions: Expressions,
    node: Node,
    operation: Operation,
    values: Sequence[Expr],
    where: Where = Where.NEAREST,
) -> Stmt:
    node = bare(node)
    if node.type == "subscript":
        inner = Operation(partial(_inside, operation), Effect.LISTS)
        return change(expressions, child(node, "value"), inner, [expressions.key(node), *values])
    return ir.Append(expressions.target(node), operation, values, where)


def function(expressions: Expressions, call: Call, qualified: str) -> Expr | None:
    name, arguments, at = qualified.rpartition(".")[2], call.positional, expressions.at(call.node)
    apply, tree = expressions.apply, expressions.tree
    if qualified == "super":
        return Name(ir.SUPER, at)
    if qualified == "len" and arguments:
        return apply(Operation(conditions.truth, Effect.SELECTS), call.node, *arguments)
    if qualified in ("isinstance", "hasattr", "callable", "type") and arguments:
        return apply(Operation(conditions.question(name).function), call.node, *arguments)
    if qualified in ("sys.exit", "exit", "quit", "os._exit"):
        fails = any(given.type in _FAILURES and tree.code(given) != "0" for given in arguments[:1])
        printed = [ir.Print(expressions.lower(given), at) for given in arguments]
        return ir.Block([*printed, ir.Leave.ABORT if fails else ir.Return()], ir.NOTHING)
    if qualified in ("os.environ.get", "os.getenv") and arguments:
        key = tree.code(arguments[0]).strip("\"'")
        given = ir.Opaque(
            Unknown(f"`{key}` comes from the environment", at, (key,), cause="outside", identity=key)
        )
        if default := call.keyword("default") or next(iter(arguments[1:]), None):
            return Apply(operations.defaulting(key, at), [given, expressions.lower(default)], at)
        return given
    if qualified == "setattr" and len(arguments) == 3 and (named := _attribute(tree, arguments[1])):
        target = ir.Attribute(expressions.lower(arguments[0]), named, at)
        return ir.Block([ir.Assign(target, expressions.lower(arguments[2]))], ir.NOTHING)
    if qualified in ("exec", "setattr") and arguments:
        owners = arguments[:1] if qualified == "setattr" else ()
        return _writing(expressions, call, f"`{qualified}` is not followed", owners)
    if qualified == "dict" and not arguments and not call.keyword("**"):
        return _keywords(expressions, call)
    if any(map(is_starred, arguments)) or name in expressions.names.functions:
        return None
    if qualified in ("map", "filter") and len(arguments) == 2:
        return _mapped(expressions, call, qualified, *arguments)
    if qualified in ("list", "tuple") and not arguments:
        return Literal(Items(()))
    if (
        qualified == "range"
        and len(arguments) == 1
        and (count := tree.code(arguments[0])) in set("123456789")
    ):
        numbers = [Literal(operations.constant(str(number), at)) for number in range(int(count))]
        return Apply(operations.listing(None), numbers, at)
    if qualified in _FUNCTIONS and arguments:
        taken = arguments if name in ("chain", "zip", "enumerate") else arguments[:1]
        return apply(_FUNCTIONS[qualified], call.node, *taken)
    if (qualified.endswith("path.join") or name in ("Path", "PurePath")) and arguments:
        return apply(operations.PATH, call.node, *arguments)
    if qualified in ("shlex.quote", "pipes.quote") and arguments:
        return apply(operations.SHELL_QUOTED, call.node, arguments[0])
    if name in ("which", "find_executable") and arguments:
        is_numbered = release_tests.numbers_release(expressions.tree.source(arguments[0]))
        doubt = releases.search(at, is_assumed=True) if is_numbered else None
        return apply(conditions.looked_up(doubt), call.node, arguments[0])
    if (name in _SAME and arguments) or (qualified.endswith("ffi.new") and len(arguments) == 2):
        return expressions.lower(arguments[name == "new"])
    return None


def _writing(expressions: Expressions, call: Call, reason: str, owners: Sequence[Node]) -> Expr:
    """A call that may set any attribute of an owner. With none, it may set any variable."""
    at = expressions.at(call.node)
    written = ir.ExternalWrite(reason, at, expressions.lower(owners[0]) if owners else None)
    return ir.Block([written], ir.opaque("", at, [expressions.lower(arg) for arg in call.arguments]))


def _attribute(tree: Tree, name: Node) -> str:
    """The name that a string spells out."""
    if name.type != "string" or any(inside(name, "interpolation")):
        return ""
    return "".join(map(tree.source, inside(name, "string_content")))


def _keywords(expressions: Expressions, call: Call) -> Expr:
    """The table of a call's keywords."""
    at, flat = expressions.at(call.node), list[Expr]()
    for name, value in call.keywords:
        if name != "**":
            flat += [Literal(operations.constant(name, at)), expressions.lower(value)]
    return Apply(operations.table(), flat, at)


def _mapped(expressions: Expressions, call: Call, how: str, applied: Node, items: Node) -> Expr:
    at = expressions.at(call.node)
    item = Name("#item", at)
    result: Expr = ir.Call(expressions.lower(applied), [item], at)
    if applied.type == "lambda" and len(parameters := expressions.parameters(applied)) == 1:
        item, result = Name(parameters[0].name, at), expressions.lower(child(applied, "body"))
    elif (name := expressions.tree.dotted(applied)) in ("None", "str", "int", "shlex.quote"):
        result = Apply(operations.SHELL_QUOTED, [item], at) if name == "shlex.quote" else item
    element, test = (result, None) if how == "map" else (item, result)
    return ir.Each(item, expressions.lower(items), element, test, at)


def _attributes_of(tree: Tree, table: Node) -> Sequence[Node] | None:
    """The object of `x.__dict__` or `vars(x)`, and none for `globals()`. None for any other table."""
    if table.type == "attribute" and tree.last_name(table) == "__dict__":
        return [child(table, "object")]
    if table.type == "call" and tree.dotted(child(table, "function")) in ("vars", "globals"):
        return Call(tree, table).arguments
    return None


def method(expressions: Expressions, call: Call, owner: Node, name: str) -> Expr | None:
    arguments, at = call.positional, expressions.at(call.node)
    if name in ("format", "format_map") and not any(map(is_starred, arguments)):
        keywords = [keyword for keyword, _ in call.keywords] if name == "format" else ["**"] * len(arguments)
        given = [*arguments, *(value for _, value in call.keywords)]
        return expressions.apply(operations.formatting(BRACES, keywords), call.node, owner, *given)
    if any(map(is_starred, call.arguments)) and name != "update":
        return None
    if name in _SAME_RECEIVER:
        return expressions.lower(owner)
    if name == "joinpath":
        return expressions.apply(operations.PATH, call.node, owner, *arguments)
    if (name, len(call.arguments)) in _METHODS:
        return expressions.apply(_METHODS[name, len(call.arguments)], call.node, owner, *call.arguments)

    def changed(operation: Operation, *values: Expr) -> Expr:
        result = ir.opaque(f"what `{name}` gives is not followed", at)
        return ir.Block([change(expressions, owner, operation, values)], result)

    match name, arguments:
        case "append", [added]:
            row = Push(
                expressions.document, expressions.tree.span(call.node), expressions.item(call.arguments[0])
            )
            listing = operations.listing(row if expressions.current == call.node else None)
            return changed(operations.EXTEND, expressions.apply(listing, call.node, added))
        case "extend", [added]:
            return changed(operations.EXTEND, expressions.lower(added))
        case "insert", [position, added]:
            listed = expressions.apply(operations.listing(None), call.node, added)
            inserted = changed(operations.INSERT, expressions.lower(position), listed)
            if position.type == "integer":
                return inserted
            counted = expressions.apply(operations.COUNT, call.node, owner)
            return ir.Block([ir.Do(counted)], inserted)
        case "update", _ if (owners := _attributes_of(expressions.tree, owner)) is not None:
            return _writing(expressions, call, "`update` may set any of the variables", owners)
        case "update", _:
            tables = [expressions.lower(arg) for arg in call.arguments if arg.type != "keyword_argument"]
            return changed(operations.UPDATE, *tables, _keywords(expressions, call))
        case "remove", _:
            return changed(operations.REMOVE, *map(expressions.lower, call.arguments))
    return changed(operations.SPOIL, *map(expressions.lower, call.arguments)) if name in _SPOILERS else None
