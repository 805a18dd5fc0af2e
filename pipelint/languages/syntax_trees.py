"""Parsing with tree-sitter, so that the offsets of the nodes are those of the text."""

from __future__ import annotations

import re

from tree_sitter import Language, Node, Parser

from pipelint.model import Span


def parse(grammar: object, code: str) -> Node:
    """The parser counts bytes, so it is shown one for each character. Read values from the text."""
    return Parser(Language(grammar)).parse(as_ascii(code).encode()).root_node


def as_ascii(code: str) -> str:
    """Outside strings and comments, a character beyond ASCII can only be a part of a name."""
    return re.sub(r"[^\x01-\x7f]", "_", code.replace("\ufeff", " "))


def span_of(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None
