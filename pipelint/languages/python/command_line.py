"""The defaults that argparse, optparse and absl give to a program's options."""

from __future__ import annotations

import re

from tree_sitter import Node

from pipelint.flow import ir, operations
from pipelint.languages.python.nodes import child
from pipelint.languages.python.tree import Call, Tree
from pipelint.model import Span
from pipelint.text import literals
from pipelint.text.views import Document

FORM = "{}#option"
_DEFINERS = ("add_argument", "add_option", "DEFINE_string")
HOLDER = re.compile(r"(?i)(?:.*[._])?(?:args|arguments|opts|options|flags|ns|namespace|parse_args\(\))")
"""How programs name what the parser gives."""

_PLAIN = re.compile(r"""(["'])([^"'\\\n]+)\1""")
_OF_PASSES = re.compile(r"(?i)pass|pipeline|flag|opt|args")


def _plain(tree: Tree, node: Node | None) -> str:
    """The text of a literal that has no prefix and no escapes."""
    match = _PLAIN.fullmatch(tree.source(node)) if node else None
    return match[2] if match else ""


def _option(tree: Tree, call: Call) -> tuple[str, Node | None]:
    """The name of its attribute, and its default."""
    words = [_plain(tree, argument) for argument in call.positional]
    if tree.last_name(call.function) == "DEFINE_string":
        return (words[0], call.positional[1]) if words[1:] else ("", None)
    name = next((word[2:].replace("-", "_") for word in words if word.startswith("--")), "")
    return name and (_plain(tree, call.keyword("dest")) or name), call.keyword("default")


def defaults(document: Document, tree: Tree) -> dict[str, tuple[Node, ir.Assign]]:
    """By the name of its attribute, each option that may hold passes and is defined once, with that call."""
    found: dict[str, list[tuple[Node, ir.Assign]]] = {}
    if not any(name in tree.text for name in _DEFINERS):
        return {}
    for call in tree.every("call"):
        if tree.last_name(child(call, "function")) not in _DEFINERS:
            continue
        name, default = _option(tree, Call(tree, call))
        if default and _plain(tree, default) and _OF_PASSES.search(name):
            span = Span(default.start_byte + 1, default.end_byte - 1)
            at = document.locate(span)
            text = literals.Literal(document, span, literals.RAW, literals.escaping(tree.source(default)[0]))
            value = ir.Apply(operations.defaulting(name, at), [ir.opaque("", at), ir.Literal(text)], at)
            found.setdefault(name, []).append((call, ir.Assign(ir.Name(FORM.format(name), at), value)))
    return {name: settings[0] for name, settings in found.items() if len(settings) == 1}
