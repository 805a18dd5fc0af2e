"""The calls of MLIR's Python bindings that take passes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from pipelint.languages.python.nodes import STRINGS, bare
from pipelint.languages.python.tree import Call, Tree
from pipelint.languages.syntax_trees import field, parts
from pipelint.model import Context

_ANCHOR = re.compile(r"""f?["']\s*(?P<anchor>[\w.]+)\s*(?P<end>["'(])""")


def is_downstream(qualified: str) -> bool:
    """A downstream project ships the bindings inside its own package, with passes of its own."""
    return qualified.removesuffix(".parse").count(".") > 1 and not qualified.startswith("mlir.")


def managers(tree: Tree) -> dict[str, tuple[str, Context]]:
    """For each variable that holds a pass manager: its class as spelled, and where `add` puts passes."""
    code = tree.without_prose
    # Other compilers have a `PassManager` too, so the file must show that it is MLIR's.
    if "PassManager" not in code or not re.search(r"mlir|\.passmanager\b|builtin\.module", code):
        return {}
    found: dict[str, tuple[str, Context]] = {}
    for variable, made in _declarations(tree):
        call = Call(tree, made) if made.type == "call" else None
        spelled = tree.dotted(call.function if call else made)
        kind = spelled.removesuffix(".parse")
        if kind.rpartition(".")[2] == "PassManager" and (name := tree.dotted(variable)):
            context = Context(form="list", anchor=_anchor(tree, call, spelled != kind) if call else "")
            first, earlier = found.setdefault(name, (kind, context))
            if earlier != context:
                found[name] = first, context._replace(anchor="")
    return found


def _declarations(tree: Tree) -> Iterator[tuple[Node, Node]]:
    """Each variable with its value and with its type."""
    for node in (*tree.every("assignment"), *tree.every("typed")):
        value, kind = field(node, "right"), field(node, "type")
        if value:
            yield parts(node)[0], bare(value)
        if kind and not (value and "PassManager" in tree.names(field(value, "function") or value)):
            # The class comes first in `PassManager | None`.
            yield parts(node)[0], field(bare(kind), "left") or bare(kind)


def _anchor(tree: Tree, call: Call, is_parsed: bool) -> str:
    """`PassManager` is given the name of the anchor, and `parse` a pipeline that starts with it."""
    first = bare(call.arguments[0]) if call.arguments else None
    match = _ANCHOR.match(tree.source(first)) if first and first.type in STRINGS else None
    return match["anchor"] if match and (match["end"] == "(") == is_parsed else ""
