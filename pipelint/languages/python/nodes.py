"""The shapes of tree-sitter-python's nodes."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from pipelint.languages.syntax_trees import field, parts

STRINGS = ("string", "concatenated_string")
STARS = ("list_splat", "list_splat_pattern", "dictionary_splat")
_WRAPPERS = frozenset([*STARS, "parenthesized_expression", "as_pattern", "as_pattern_target", "type"])
_LOOPS = ("for_statement", "while_statement")
_JUMPS = ("return_statement", "break_statement", "continue_statement")


def child(node: Node, name: str) -> Node:
    """A field that the grammar demands."""
    found = field(node, name)
    assert found, (node.type, name)
    return found


def of_type(node: Node, kind: str) -> list[Node]:
    return [part for part in node.children if part.type == kind]


def inside(node: Node, kind: str) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type == kind:
            yield node
        pending += node.named_children


def bare(node: Node) -> Node:
    """The value of an argument or an item, without its keyword, its star and brackets that only group it."""
    while True:
        if node.type == "keyword_argument":
            node = child(node, "value")
        elif node.type in _WRAPPERS or (node.type == "tuple_pattern" and node.child_count == 3):
            node = parts(node)[0]
        else:
            return node


def is_starred(node: Node) -> bool:
    """The parser may bind the star of `*a.b()` to `a` alone."""
    while node.type not in STARS and node.child_count:
        node = node.child(0) or node
    return node.type in STARS


def is_prose(node: Node) -> bool:
    """Whether an expression that stands alone is a docstring, or another string that runs no code."""
    return node.type in STRINGS and not any(inside(node, "interpolation"))


def assigned(assignment: Node) -> tuple[list[Node], Node | None]:
    """The targets of `a = b = value`, and the value. `a: int` has none."""
    targets: list[Node] = []
    value: Node | None = assignment
    while value and value.type == "assignment":
        targets.append(bare(child(value, "left")))
        value = field(value, "right")
    return targets, value and bare(value)


def jumps(node: Node) -> Iterator[Node]:
    """The statements in a block that leave it."""
    for part in parts(node):
        if part.type in _JUMPS:
            yield part
        elif part.type == "block" and node.type in _LOOPS:
            yield from (jump for jump in jumps(part) if jump.type == "return_statement")
        elif part.type == "block" or part.type.endswith(("_statement", "_clause")):
            yield from jumps(part)


def starred(items: list[Node]) -> list[int]:
    return [position for position, item in enumerate(items) if is_starred(item)]
