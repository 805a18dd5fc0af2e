"""Scripts in CI files: `run:`, `script:` and their kin."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from pipelint.flow import ir, operations
from pipelint.flow.ir import Apply, Body, Expr, Literal, Name, Stmt
from pipelint.languages import expansions, shell, tests_in_text
from pipelint.languages.yaml.scalars import scalar
from pipelint.model import HOLE, PipelintError, Span
from pipelint.text.views import Excerpt, Piece, View, outline

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_NESTING = 100

_SCRIPT_KEY = re.compile(
    r"run|(?:\w+[_-]|inline)?(?:script|commands?)|cmds?|bash|sh|shell|entry|(?:before_)?install"
    r"|(?:before|after)_(?:success|failure|deploy)|override-build|ansible\.builtin\.(?:shell|command)",
    re.IGNORECASE,
)
_VARIABLE_KEYS = ("env", "environment", "variables")
_CONDITION_KEYS = ("if", "rules", "condition", "when", "only_if")
_OTHER_SHELL = re.compile(r"python|pwsh|powershell|cmd|node|perl|ruby|Rscript|julia")
_PLAINLY_A_COMMAND = re.compile(r"(?<![\w-])(?:mlir-)?opt(?:-[0-9.]+)? +--?[a-zO]")
_UNPRINTABLE = re.compile(r"[^\t\r\n -~]")
_EXPRESSION = re.compile(
    r"\$\{\{ *(?:env\.(?P<variable>\w+)|(?P<matrix>matrix\.[\w-]+)) *\}\}"
    r"|\$?\{\{[^\n]{0,300}?\}\}|<< ?[\w.]+ ?>>|\$\[\[[^\n]{0,300}?\]\]"
)
_MENTION = re.compile(r"(?:\benv\.|\$\{?)(\w+)")


def _content(node: Node | None) -> Node | None:
    """The scalar, sequence or mapping in a node, past anchors, tags and comments."""
    while node is not None and node.type in ("document", "block_node", "flow_node", "block_sequence_item"):
        node = next((c for c in node.named_children if c.type not in ("anchor", "tag", "comment")), None)
    return node


def _items(node: Node | None) -> list[Node]:
    if node is None or not node.type.endswith(("_sequence", "stream")):
        return []
    return [item for child in node.named_children if (item := _content(child))]


def _is_scalar(node: Node) -> bool:
    return node.type.endswith("_scalar")


class _Reader:
    def __init__(self, view: View) -> None:
        self.view = view

    def written(self, node: Node | None) -> str:
        return self.view.text[node.start_byte : node.end_byte] if node else ""

    def entries(self, node: Node | None) -> list[tuple[str, Node]]:
        pairs = node.named_children if node and node.type.endswith("_mapping") else []
        return [
            (self.written(pair.child_by_field_name("key")).strip("'\""), value)
            for pair in pairs
            if (value := _content(pair.child_by_field_name("value")))
        ]

    def lower(self, node: Node, depth: int = 0) -> list[Stmt]:
        """The variables of a mapping hold for all that is in it."""
        if depth > MAX_NESTING:
            raise PipelintError(f"the YAML is nested more than {MAX_NESTING} deep")
        at = outline(self.view, Span(node.start_byte, node.end_byte))
        if _is_scalar(node):
            uses = [Name(name, at) for name in _MENTION.findall(self.written(node))]
            return [ir.Do(ir.opaque("", at, uses))] if uses else []
        entries = self.entries(node)
        body = [statement for item in _items(node) for statement in self.lower(item, depth + 1)]
        is_shell = not any(
            key == "shell" and _OTHER_SHELL.match(self.written(value)) for key, value in entries
        )
        settings: list[Stmt] = []
        tests = []
        for key, value in entries:
            lines = list(filter(_is_scalar, [value, *_items(value)]))
            if key in _VARIABLE_KEYS or key == "strategy":
                settings += self._matrix(value) if key == "strategy" else self._variables(value)
            elif key in _CONDITION_KEYS:
                tests.append(self._test(value))
            elif _SCRIPT_KEY.fullmatch(key) and lines and is_shell:
                script = self.expanded(self.script(lines))
                body.append(ir.Interpret(script, shell.lower, at, is_process=True))
            else:
                body += self.lower(value, depth + 1)
        for test in tests if body else ():
            body = [ir.If(test, body)]
        return [ir.Do(ir.Block([*settings, *body], ir.TRUE, isolated=True))] if settings else body

    def _variables(self, node: Node) -> list[Stmt]:
        body: list[Stmt] = []
        for name, value in self.entries(node):
            if _is_scalar(value):
                target = Name(name, outline(self.view, Span(value.start_byte, value.end_byte)))
                body += [
                    ir.Assign(target, self.expanded(self.value(value))),
                    ir.Export(name, beyond_project=False),
                ]
        return body

    def _matrix(self, strategy: Node) -> list[Stmt]:
        """Its lists of passes or flags. One of releases stays unknown: a move adds to it."""
        body: list[Stmt] = []
        matrix = dict(self.entries(dict(self.entries(strategy)).get("matrix")))
        changes = [item for key in ("include", "exclude") if key in matrix for item in _items(matrix[key])]
        for name, value in matrix.items():
            if re.search("(?i)pass|flag|pipeline|args", name) and (
                items := list(filter(_is_scalar, _items(value)))
            ):
                at = outline(self.view, Span(value.start_byte, value.end_byte))
                listed = Apply(operations.listing(None), [Literal(self.value(item)) for item in items], at)
                body.append(
                    ir.Assign(
                        Name(f"matrix.{name}", at), Apply(operations.INDEX, [listed, ir.opaque("", at)], at)
                    )
                )
                # An entry that adds to some jobs, or leaves them out, names them by their values.
                if any(key == name for item in changes for key, _ in self.entries(item)):
                    body.append(ir.Do(ir.opaque("", at, [Name(f"matrix.{name}", at)])))
        return body

    def _test(self, node: Node) -> Expr:
        nested = (value for item in _items(node) for key, value in self.entries(item) if key == "if")
        text = self.value(node if _is_scalar(node) else next(filter(_is_scalar, nested), None) or node)
        inside = re.fullmatch(r"\s*\$\{\{(.*)\}\}\s*", text.text, re.DOTALL)
        return tests_in_text.lower(text, Span(*inside.span(1)) if inside else text.whole)

    def expanded(self, text: Excerpt) -> Expr:
        """What else the CI service fills in is unknown."""

        def meaning(match: re.Match[str]) -> tuple[int, str | Expr]:
            name, at = match["variable"] or match["matrix"], outline(text, Span(*match.span()))
            uses = [Name(found, at) for found in _MENTION.findall(match[0])]
            return match.end(), Name(name, at) if name else ir.opaque(
                "the CI service fills it in", at, uses
            ) if uses else HOLE

        return expansions.expanded(text, text.whole, _EXPRESSION, meaning)

    def value(self, node: Node) -> Excerpt:
        holder = node.parent and node.parent.parent
        in_flow = holder is not None and holder.type in ("flow_sequence", "flow_pair")
        return scalar(self.view, Span(node.start_byte, node.end_byte), in_flow)

    def script(self, nodes: list[Node]) -> Excerpt:
        """The items of a list run in one shell."""
        pieces = []
        for value in map(self.value, nodes):
            end = len(value.text)
            pieces += [Piece(value.text, value, Span(0, end)), Piece("\n", value, Span(end, end), None)]
        return Excerpt(pieces)


def _parse(text: str) -> Node:
    import tree_sitter_yaml
    from tree_sitter import Language, Parser

    # One byte a character, so that the tree's offsets are the text's.
    source = _UNPRINTABLE.sub("x", re.sub("^\ufeff", "\n", text)).encode()
    return Parser(Language(tree_sitter_yaml.language())).parse(source).root_node


def lower(view: View, names: Collection[str] = ()) -> Body:
    root = _parse(view.text)
    if root.has_error and _PLAINLY_A_COMMAND.search(view.text):
        raise PipelintError("it does not parse as YAML, so its commands are not checked")
    return [] if root.has_error else _Reader(view).lower(root)
