"""Scripts in CI files: `run:`, `script:` and their kin."""

from __future__ import annotations

import re
from collections import ChainMap, Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from pipelint.hosts import flag_lists, shell
from pipelint.hosts.excerpt import Excerpt, Piece, View
from pipelint.hosts.guards import Guards
from pipelint.hosts.shell_scope import MENTION
from pipelint.hosts.variables import Ledger
from pipelint.hosts.yaml_scalars import scalar
from pipelint.model import Context, PipelintError, Site, Span
from pipelint.sites.tools import may_name_tool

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


class _Script(NamedTuple):
    nodes: list[Node]
    variables: tuple[dict[str, Node], ...]  # of the mappings round it
    guarded: bool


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
        self.variables: list[tuple[str, Node]] = []

    def written(self, node: Node | None) -> str:
        return self.view.text[node.start_byte : node.end_byte] if node else ""

    def entries(self, node: Node | None) -> list[tuple[str, Node]]:
        pairs = node.named_children if node and node.type.endswith("_mapping") else []
        return [
            (self.written(pair.child_by_field_name("key")).strip("'\""), value)
            for pair in pairs
            if (value := _content(pair.child_by_field_name("value")))
        ]

    def scripts(self, node: Node, outer: _Script, depth: int = 0) -> Iterator[_Script]:
        if depth > MAX_NESTING:
            raise PipelintError(f"the YAML is nested more than {MAX_NESTING} deep")
        for item in _items(node):
            yield from self.scripts(item, outer, depth + 1)
        entries = self.entries(node)
        for key, value in entries:
            if key in _CONDITION_KEYS and Guards().tests_version(self.written(value)):
                outer = outer._replace(guarded=True)
            elif key in _VARIABLE_KEYS:
                variables = [entry for entry in self.entries(value) if _is_scalar(entry[1])]
                self.variables += variables
                outer = outer._replace(variables=(dict(variables), *outer.variables))
        if any(key == "shell" and _OTHER_SHELL.match(self.written(value)) for key, value in entries):
            return
        for key, value in entries:
            if _SCRIPT_KEY.fullmatch(key) and (lines := list(filter(_is_scalar, [value, *_items(value)]))):
                yield outer._replace(nodes=lines)
            if key not in _VARIABLE_KEYS:
                yield from self.scripts(value, outer, depth + 1)

    def value(self, node: Node) -> View:
        holder = node.parent and node.parent.parent
        in_flow = holder is not None and holder.type in ("flow_sequence", "flow_pair")
        return scalar(self.view, Span(node.start_byte, node.end_byte), in_flow)

    def script(self, nodes: list[Node]) -> View:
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


def sites(view: View, wrappers: tuple[str, ...] = ()) -> list[Site]:
    if not may_name_tool(view.text, wrappers):
        return []
    root = _parse(view.text)
    if root.has_error:
        if _PLAINLY_A_COMMAND.search(view.text):
            raise PipelintError("it does not parse as YAML, so its commands are not checked")
        return []
    reader, ledger = _Reader(view), Ledger(view, MENTION)
    scripts = list(reader.scripts(root, _Script([], (), False)))
    times_set = Counter(name for name, _ in reader.variables)
    values = [(name, reader.value(node)) for name, node in reader.variables]
    known = {name: (value, ledger) for name, value in values if times_set[name] == 1}
    for nodes, variables, guarded in scripts:
        script, visible = reader.script(nodes), ChainMap(*variables)
        environment = {
            name: known[name] for name in MENTION.findall(script.text) if name in known and name in visible
        }
        ledger.sites += shell.sites(script, wrappers, Context(guarded=guarded), shell.Outside(environment))
    return flag_lists.with_unclaimed(ledger, values)
