"""The variables of a module that its functions change."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from tree_sitter import Node

from pipelint.languages.python.nodes import bare, child
from pipelint.languages.python.tree import Tree, captures
from pipelint.languages.syntax_trees import field, parts

_BINDINGS = """
(assignment left: (_) @target)
(for_statement left: (_) @target)
(for_in_clause left: (_) @target)
(named_expression name: (_) @target)
(as_pattern_target) @target
(parameters) @target
(lambda_parameters) @target
"""


def _bound(target: Node) -> Iterator[Node]:
    if target.type == "identifier":
        yield target
    elif target.type.endswith("_parameter"):
        yield from _bound(parts(target)[0])
    elif target.type not in ("attribute", "subscript"):
        for part in parts(target):
            yield from _bound(part)


def _containers(tree: Tree) -> Iterator[Node]:
    """The `x` of each `x.append(...)` and `x[key] = ...`."""
    for call in tree.every("call"):
        method = child(call, "function")
        if method.type == "attribute" and tree.last_name(method) in ("append", "extend", "insert"):
            yield bare(child(method, "object"))
    for assignment in tree.every("assignment"):
        if (target := child(assignment, "left")).type == "subscript" and field(assignment, "right"):
            yield bare(child(target, "value"))


def _words_of_broken(tree: Tree) -> Iterator[set[str]]:
    """A function that does not parse may do anything with the names that it holds."""
    return (set(re.findall(r"\w+", tree.without_prose[start:end])) for start, end in tree.broken)


def declared(tree: Tree) -> set[str]:
    """The names that a function declares to be global."""
    unread = (words for words in _words_of_broken(tree) if "global" in words)
    return set(map(tree.source, tree.every("global"))).union(*unread)


def grown(tree: Tree, names: set[str]) -> set[str]:
    """Those of the names that a function adds to, where it has no variable of that name itself."""

    @cache
    def own(function: Node) -> set[str]:
        targets = captures(_BINDINGS, function).get("target", [])
        return {tree.source(name) for target in targets for name in _bound(target)}

    found = names & set[str]().union(*_words_of_broken(tree))
    for container in _containers(tree) if names else ():
        if container.type == "identifier" and (name := tree.source(container)) in names:
            function = tree.function_at(container.start_byte)
            if function and name not in own(function):
                found.add(name)
    return found
