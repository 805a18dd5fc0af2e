"""The passes and flags of a job's matrix. Its releases are known only where they are in a tool's name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from tree_sitter import Node

from pipelint.flow import conditions, ir, operations, releases
from pipelint.flow.ir import Apply, Body, Expr, Literal, Name, Stmt
from pipelint.languages.statements import used
from pipelint.languages.yaml.tree import Tree, is_scalar
from pipelint.model import Span
from pipelint.text.views import Excerpt, fixed

AS_RELEASE = "#release"
"""Ends the variable that holds them. The plain one stays unknown, so that a test of it is a release test."""
_NAMES_PASSES = re.compile("(?i)pass|flag|pipeline|args")
_NAMES_RELEASE = re.compile("(?i)llvm|clang|version|image|container")


def _passes(tree: Tree, name: str, values: Node) -> Expr | None:
    items, at = list(map(tree.value, tree.scalars(values))), tree.at(values)
    if not items or not (_NAMES_PASSES.search(name) or any(re.match("--?[a-zO]", i.text) for i in items)):
        return None
    return _any_of(items, at)


def _any_of(items: Sequence[Excerpt], at: Span) -> Expr:
    listed = Apply(operations.listing(None), list(map(Literal, items)), at)
    return Apply(operations.INDEX, [listed, ir.opaque("", at)], at) if items[1:] else Literal(items[0])


def _releases(tree: Tree, matrix: Mapping[str, Node], others: Sequence[Node]) -> Iterator[Stmt]:
    """Unless `include` or `exclude` ties them to other values. No fix edits them: other steps use them."""
    tied = {name for entry in others for name, _ in tree.entries(entry)}
    for name, values in matrix.items():
        items = [fixed(tree.value(value).text, tree.at(value)) for value in tree.scalars(values)]
        if items and name not in tied and all(releases.is_number(item.text) for item in items):
            at = tree.at(values)
            yield ir.Assign(Name(f"matrix.{name}{AS_RELEASE}", at), _any_of(items, at))


def _is_chosen(tree: Tree, entry: Node) -> Expr:
    """An entry that also names a release may be meant for that one alone."""
    at = tree.at(entry)
    names_release = any(_NAMES_RELEASE.search(key) for key, _ in tree.entries(entry))
    return Literal(releases.doubt(at)) if names_release else ir.opaque("", at)


def _assigned(tree: Tree, entry: Node | None, prefix: str) -> list[Stmt]:
    chosen = ((name, values, _passes(tree, name, values)) for name, values in tree.entries(entry))
    return [ir.Assign(Name(prefix + name, tree.at(values)), value) for name, values, value in chosen if value]


def _settings(tree: Tree, entry: Node) -> Body:
    """The other values of an entry, by which a step may choose the flags that suit it."""
    return [
        ir.Assign(Name(f"matrix.{name}", tree.at(value)), Literal(tree.value(value)))
        for name, value in tree.entries(entry)
        if is_scalar(value)
        and not _NAMES_RELEASE.search(name)
        and tree.written(value) not in ("true", "false")
    ]


def of_github(tree: Tree, strategy: Node) -> tuple[Body, list[Expr]]:
    """Its assignments, and the conditions under which the job is not left out."""
    node = dict(tree.entries(strategy)).get("matrix")
    matrix = dict(tree.entries(node))
    added, removed = (tree.items(matrix.pop(key, None)) for key in ("include", "exclude"))
    body = [*_assigned(tree, node, "matrix."), *_releases(tree, matrix, [*added, *removed])]
    known = {name for name, values in matrix.items() if _passes(tree, name, values)}
    tests = []
    for entry in removed:
        pairs = [
            (name, v) for name, values in tree.entries(entry) if name in known for v in tree.scalars(values)
        ]
        test = ir.TRUE if len(pairs) == len(tree.entries(entry)) else _is_chosen(tree, entry)
        for name, value in pairs:
            sides: list[Expr] = [Name(f"matrix.{name}", tree.at(value)), Literal(tree.value(value))]
            test = ir.Choice(Apply(conditions.comparison("=="), sides, tree.at(value)), test, ir.FALSE)
        tests += [ir.negated(test)] * bool(pairs)
    arms = [
        (_is_chosen(tree, entry), [*_settings(tree, entry), *own])
        for entry in added
        if (own := _assigned(tree, entry, "matrix."))
    ]
    # An entry that repeats a value adds to the jobs that have it, so neither can change alone.
    for name, values in ((name, values) for entry in added for name, values in tree.entries(entry)):
        if name in known and tree.written(values) in map(tree.written, tree.scalars(matrix[name])):
            at = tree.at(values)
            body.append(used(at, [Name(f"matrix.{name}", at), Literal(tree.value(values))]))
    return [*body, *ir.cascade(arms, ())], tests


def of_gitlab(tree: Tree, parallel: Node) -> Body:
    arms: list[tuple[Expr, Body]] = []
    for entry in tree.items(dict(tree.entries(parallel)).get("matrix")):
        at = tree.at(entry)
        names = [Name(name, at) for name, _ in tree.entries(entry)]
        forgotten = [ir.Assign(name, ir.opaque("the job's matrix sets it", at)) for name in names]
        exported = [ir.Export(name.name, beyond_project=False) for name in names]
        body = [*forgotten, *_assigned(tree, entry, ""), *exported]
        if tree.needs_by_values:
            body.append(used(at, names))
        arms.append((_is_chosen(tree, entry), body))
    return ir.cascade(arms, [ir.Leave.ABORT]) if arms else []
