"""TableGen's records, parsed one at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from parsimonious.exceptions import ParseError
from parsimonious.nodes import Node

from pipelint.pipeline import grammar

_LONGEST = 100_000  # characters of one record
_NOISE = re.compile(
    r'("(?:[^"\\\n]|\\.)*"?|\[\{.*?(?:\}\]|\Z))|//[^\n]*|/\*.*?(?:\*/|\Z)'
    r"|#(?:ifn?def|define|else|endif)\b[^\n]*",
    re.DOTALL,
)
_HEAD = re.compile(
    r'"(?:[^"\\\n]|\\.)*"?|\[\{.*?(?:\}\]|\Z)|\b(?P<keyword>def|class|defvar)\b\s*(?P<name>\w*)', re.DOTALL
)


class Reference(NamedTuple):
    """A name, or a class with its arguments."""

    name: str
    arguments: tuple[Expression, ...] | None = None


class Operator(NamedTuple):
    """`!name(...)`. A list is the operator `list`, pasting is `#`, and taking a field is `.`."""

    name: str
    operands: tuple[Expression, ...]


Expression = str | Reference | Operator | None  # None where it is not understood


class Record(NamedTuple):
    parameters: tuple[tuple[str, Expression], ...] = ()  # each with its default
    parents: tuple[Reference, ...] = ()
    fields: tuple[tuple[str, Expression], ...] = ()  # a variable has one, with no name


class Head(NamedTuple):
    keyword: str
    name: str
    text: str  # from the keyword to the next record


def without_comments(text: str) -> str:
    return _NOISE.sub(lambda match: match[1] or " ", text)


def heads(code: str) -> list[Head]:
    """Finding records takes only a search. Most are of no interest, and are never parsed."""
    found = [match for match in _HEAD.finditer(code) if match["keyword"]]
    ends = [match.start() for match in found[1:]] + [len(code)]
    return [Head(m["keyword"], m["name"], code[m.start() : end]) for m, end in zip(found, ends, strict=False)]


def parse(head: Head) -> Record | None:
    """None for one that the grammar does not take."""
    try:
        (node,) = grammar.load("tablegen").match(head.text[:_LONGEST]).children
        if node.expr_name == "variable":
            return Record(fields=(("", _named(node)[1]),))
        return Record(
            tuple(map(_named, _inside(node, "parameter"))),
            tuple(
                _reference(p) for parents in _inside(node, "parents") for p in _inside(parents, "reference")
            ),
            tuple(map(_named, _inside(node, "setting"))),
        )
    except (ParseError, RecursionError):
        return None


def _inside(node: Node, rule: str) -> Iterator[Node]:
    """The nearest nodes of a rule, and none from within a value."""
    for child in node.children:
        if child.expr_name == rule:
            yield child
        elif child.expr_name != "value":
            yield from _inside(child, rule)


def _name(node: Node) -> str:
    return next(_inside(node, "name")).text.strip()


def _named(node: Node) -> tuple[str, Expression]:
    return _name(node), next(map(_value, _inside(node, "value")), None)


def _values(node: Node) -> tuple[Expression, ...]:
    return tuple(map(_value, _inside(node, "value")))


def _reference(node: Node) -> Reference:
    return Reference(_name(node), _values(node) if "<" in node.text else None)


def _value(node: Node) -> Expression:
    terms = tuple(map(_term, _inside(node, "term")))
    return terms[0] if len(terms) == 1 else Operator("#", terms)


def _term(term: Node) -> Expression:
    (node,), fields = term.children[0].children, term.children[1].children
    found: Expression = None
    if node.expr_name == "strings":
        found = re.sub(r"\\(.)", r"\1", "".join(re.findall(r'"((?:[^"\\]|\\.)*)"', node.text)))
    elif node.expr_name == "code":
        found = node.text.rstrip()[2:-2]
    elif node.expr_name == "reference":
        found = _reference(node)
    elif node.expr_name != "opaque":
        found = Operator("list" if node.expr_name == "list" else _name(node), _values(node))
    for field in fields:
        found = Operator(".", (found, _name(field)))
    return found
