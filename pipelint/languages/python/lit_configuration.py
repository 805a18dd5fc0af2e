"""The substitutions that `lit.cfg.py` and `lit.local.cfg` give to tests."""

from __future__ import annotations

import re
from functools import partial

from tree_sitter import Node

from pipelint.flow import ir, operations
from pipelint.flow.ir import Apply, Body, Effect, Expr, Name, Operation, Where
from pipelint.flow.values import Items, Value, as_arguments, as_text, known_text, script_launch
from pipelint.languages import lit
from pipelint.languages.python.expressions import Expressions
from pipelint.languages.python.tree import Call
from pipelint.languages.syntax_trees import parts
from pipelint.model import Context, Shape, Span, Unknown
from pipelint.text.strings import concatenated
from pipelint.text.views import Excerpt, hole
from pipelint.text.writer import Argument


def call(expressions: Expressions, called: Call, qualified: str) -> Expr | None:
    arguments = called.positional
    if not arguments:
        return None
    if match := re.search(r"\bsubstitutions\.(append|insert|extend)$", qualified):
        return ir.Block(substitutions(expressions, arguments[-1], several=match[1] == "extend"), ir.NOTHING)
    if qualified.endswith(".add_tool_substitutions"):
        return ir.Block(substitutions(expressions, arguments[0], several=True), ir.NOTHING)
    if qualified.endswith("ToolSubst"):
        command, more = called.keyword("command") or arguments[:2][-1], called.keyword("extra_args")
        given = filter(None, [arguments[0], command, more])
        return expressions.apply(Operation(_tool, Effect.LISTS), called.node, *given)
    return expressions.lower(arguments[0]) if qualified.endswith("FindTool") else None


def _tool(key: Value, command: Value, more: Value = Items(())) -> Value:  # noqa: B008
    if command is key and (known_text(key) or "").startswith("%"):
        command = operations.constant(as_text(key).text[1:])
    words = Items([Argument(as_text(command)), *as_arguments(more)])
    return Items([key, operations.join(operations.constant(" "), words)])


def _key(pair: Value) -> Value:
    """A key is a regular expression, nearly always plain text. A tool that is only named has none."""
    key = known_text(operations.index(pair, operations.constant("0"))) if isinstance(pair, Items) else None
    return operations.constant(re.sub(r"\\b|\\(?=\W)", "", key)) if key else operations.UNKNOWN


def _alone(span: Span, value: Value) -> Value:
    """Each RUN line goes on from where a substitution ends, with flags as well as an input."""
    if not isinstance(value, Excerpt) or " " not in value.text:
        return None
    rest = hole(Unknown("a RUN line may add to the substitution", span, shape=Shape.WORDS))
    script = lit.with_holes(concatenated([value, operations.constant(" ", span), rest]))
    return script_launch(script, span, Context(test=True))._replace(stands_in=True)


def substitutions(expressions: Expressions, node: Node, several: bool) -> Body:
    at = expressions.at(node)
    pair = Name("#substitution", at)
    key, value = Apply(Operation(_key), [pair], at), Apply(operations.nth(1), [pair], at)
    if node.type == "tuple" and len(parts(node)) == 2 and not several:
        key = Apply(Operation(_key), [expressions.apply(operations.listing(None), node, parts(node)[0])], at)
        first = ir.Assign(pair, expressions.lower(parts(node)[1]))
        value = Apply(operations.SAME, [pair], at)
    else:
        first = ir.Assign(pair, pair if several else expressions.lower(node))
    body: Body = [
        first,
        ir.Assign(ir.Computed(key, at, lit.PREFIX + "{}"), value, Where.OUTERMOST),
        ir.Do(ir.Run(Apply(Operation(partial(_alone, at)), [value], at), at)),
    ]
    return [ir.ForEach(pair, expressions.lower(node), body[1:], at)] if several else body
