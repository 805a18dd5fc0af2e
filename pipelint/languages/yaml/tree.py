"""A YAML file as a CI service sees it: with aliases, `<<`, `!reference` and `extends` resolved."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cached_property

import tree_sitter_yaml
from tree_sitter import Node

from pipelint.languages.statements import require_shallow
from pipelint.languages.syntax_trees import parse, span_of
from pipelint.languages.yaml.scalars import scalar
from pipelint.model import PipelintError, Span
from pipelint.text.views import Excerpt, View, outline

_MOST_GROWTH = 20
"""Aliases may make a file so many times as long as it is written. Nested ones can double it at each level."""

_UNPRINTABLE = re.compile(r"[^\t\r\n -~]")
_WRAPPERS = ("document", "block_node", "flow_node", "block_sequence_item")

Entries = list[tuple[str, Node]]


def is_scalar(node: Node) -> bool:
    return node.type.endswith("_scalar")


class Tree:
    def __init__(self, view: View) -> None:
        self.view = view
        source = _UNPRINTABLE.sub("x", re.sub("^\ufeff", "\n", view.text))
        self.root = parse(tree_sitter_yaml.language(), source)
        self._left = _MOST_GROWTH * len(source) + 1_000_000
        self.used: set[int] = set()  # the ids of the nodes that stand for something elsewhere too

    def written(self, node: Node | None) -> str:
        return self.view.text[node.start_byte : node.end_byte] if node else ""

    def at(self, node: Node) -> Span:
        return outline(self.view, span_of(node))

    def value(self, node: Node) -> Excerpt:
        return scalar(self.view, span_of(node), self.is_in_flow(node))

    def is_in_flow(self, node: Node) -> bool:
        holder = node.parent and node.parent.parent
        return holder is not None and holder.type in ("flow_sequence", "flow_pair")

    def items(self, node: Node | None) -> list[Node]:
        if node is None or not node.type.endswith(("_sequence", "stream")):
            return []
        return [item for child in node.named_children if (item := self._content(child))]

    def scalars(self, node: Node, depth: int = 0) -> list[Node]:
        """A scalar, or those of a list. GitLab takes a list in a list for its items."""
        require_shallow(depth, "the YAML is")
        inner = (found for item in self.items(node) for found in self.scalars(item, depth + 1))
        return [node] if is_scalar(node) else list(inner)

    def entries(self, node: Node | None, depth: int = 0) -> Entries:
        """With those that `<<` brings in, unless the mapping has the key itself."""
        require_shallow(depth, "the YAML is")
        own = self._pairs(node)
        merged = [part for key, value in own if key == "<<" for part in self.items(value) or [value]]
        if not merged:
            return own
        inherited = [entry for part in reversed(merged) for entry in self.entries(part, depth + 1)]
        return [(key, value) for key, value in dict([*inherited, *own]).items() if key != "<<"]

    def parents(self, entries: Entries) -> list[Node | None]:
        """The jobs that one extends. None stands for one of another file."""
        names = (name for key, value in entries if key == "extends" for name in self.scalars(value))
        return [self._use(self._top.get(self.value(name).text)) for name in names]

    def by_default(self, key: str) -> Node | None:
        """What GitLab gives to each job that lacks the key."""
        return self._use(dict(self.entries(self._top.get("default"))).get(key) or self._top.get(key))

    def inherits(self, entries: Entries, kind: str, name: str) -> bool:
        """Whether a job of GitLab takes this one of the global `variables`, or this key of `default`."""
        kept = dict(self.entries(dict(entries).get("inherit"))).get(kind)
        texts = [self.value(node).text for node in self.scalars(kept)] if kept else []
        return not kept or (texts[0].lower() != "false" if is_scalar(kept) else name in texts)

    @cached_property
    def global_variables(self) -> list[str]:
        rules = self.items(dict(self.entries(self._top.get("workflow"))).get("rules"))
        tables = [self._top.get("variables"), *(dict(self.entries(rule)).get("variables") for rule in rules)]
        return [name for table in tables for name, _ in self.entries(table)]

    def _pairs(self, node: Node | None, follows: bool = True) -> Entries:
        pairs = node.named_children if node and node.type.endswith("_mapping") else []
        return [
            (self.written(pair.child_by_field_name("key")).strip("'\""), value)
            for pair in pairs
            if (value := self._content(pair.child_by_field_name("value"), follows))
        ]

    def _content(self, node: Node | None, follows: bool = True) -> Node | None:
        """The scalar, sequence or mapping in a node, past anchors, tags and comments."""
        is_reference = False
        while node is not None and node.type in _WRAPPERS:
            children = node.named_children
            is_reference = any(c.type == "tag" and self.written(c) == "!reference" for c in children)
            node = next((c for c in children if c.type not in ("anchor", "tag", "comment")), None)
        if node and follows and node.type == "alias":
            anchors = self._anchors.get(self.written(node)[1:], [])
            index = bisect_left(anchors, node.start_byte, key=lambda anchor: anchor.start_byte)
            return self._use(self._content(anchors[index - 1].parent, follows=False)) if index else None
        return self._referred(node) if node and follows and is_reference else node

    def _referred(self, path: Node) -> Node | None:
        first, *keys = [self.written(part).strip("'\"") for part in path.named_children] or [""]
        found = self._use(self._top.get(first))
        for key in keys:
            found = dict(self._pairs(found, follows=False)).get(key)
        return found

    def _use(self, node: Node | None) -> Node | None:
        if node:
            self.used.add(node.id)
            self._left -= node.end_byte - node.start_byte
        if self._left < 0:
            raise PipelintError(f"its aliases make the YAML more than {_MOST_GROWTH} times as long")
        return node

    @cached_property
    def needs_by_values(self) -> bool:
        """Whether a job may name one of a matrix by its values."""
        return "needs:" in self.view.text and self.view.text.count("parallel:") > 1

    @cached_property
    def _top(self) -> dict[str, Node]:
        documents = (self._content(child, follows=False) for child in self.root.named_children)
        return dict(pair for document in documents for pair in self._pairs(document, follows=False))

    @cached_property
    def _anchors(self) -> dict[str, list[Node]]:
        found: dict[str, list[Node]] = {}
        for match in re.finditer(r"&([^\s,\[\]{}&]+)", self.view.text):
            node = self.root.named_descendant_for_byte_range(*match.span())
            if node and node.type == "anchor":
                found.setdefault(match[1], []).append(node)
        return found


def pair_of(value: Node) -> Node:
    """The entry of a mapping, with its key, that has this value."""
    node = value
    while node.parent and not node.type.endswith("_pair"):
        node = node.parent
    return node if node.parent else value
