"""The calls of llvmlite's legacy pass managers, lowered so that an observer can follow them."""

from __future__ import annotations

import re

from tree_sitter import Node

from pipelint.flow import ir, releases
from pipelint.flow.ir import Expr
from pipelint.languages.pass_api import RECEIVER, ApiCall, Around, Role, form_of, others
from pipelint.languages.python import nodes
from pipelint.languages.python.expressions import Expressions
from pipelint.languages.python.nodes import bare, child, is_starred
from pipelint.languages.python.tree import Call
from pipelint.languages.syntax_trees import field

_BINDING = re.compile(r"llvmlite\..*|(?:.*\.)?_?(?:llvm|binding|llvm_binding)\.\w+")
_OPTION = re.compile(r"(?:opt|size)_level|inlining_threshold|disable_unroll_loops|(?:loop|slp)_vectorize")
_TUNING = re.compile("create_pipeline_tuning_options|PipelineTuningOptions")
_NEW_OR_OLD = re.compile(r"(?i)pass_?(?:manager|builder)|pipeline_?tuning|add_\w+_pass")


def _targets(statement: Node | None, value: Node) -> list[Node] | None:
    """None unless the statement assigns that value, and declares no type."""
    if not statement or statement.type != "assignment" or field(statement, "type"):
        return None
    targets, given = nodes.assigned(statement)
    return targets if given == value else None


def _around(expressions: Expressions, node: Node, makes: bool = False) -> Around:
    """An assignment is replaced with its call only if that `makes` a manager or a builder."""
    statement = expressions.current
    is_whole = statement == node or (makes and _targets(statement, node) is not None)
    whole = expressions.at(statement) if statement and is_whole else None
    return expressions.around._replace(statement=whole)


def _operand(expressions: Expressions, node: Node) -> Expr:
    return expressions.lower(node) if expressions.tree.dotted(node) else ir.opaque("", expressions.at(node))


def _spelled(expressions: Expressions, argument: Node) -> str:
    source = expressions.tree.source
    if argument.type == "keyword_argument":
        return f"{source(child(argument, 'name'))}={source(argument)}"
    return "*" * (is_starred(argument) + (argument.type == "dictionary_splat")) + source(argument)


def call(expressions: Expressions, called: Call, plain: Expr) -> Expr:
    """`plain` is what the call is if it turns out to be of something else."""
    node, receiver, arguments = called.node, called.receiver, called.arguments
    qualified, source = expressions.names.qualified(called.function), expressions.tree.source
    name = qualified.rpartition(".")[2]
    if qualified == "hasattr" and _NEW_OR_OLD.search(expressions.tree.code(node)):
        return ir.Literal(releases.doubt(expressions.at(node)))
    if _TUNING.fullmatch(name) and _BINDING.fullmatch(qualified):
        for size in filter(None, [dict(called.keywords).get("size_level"), *called.positional[1:]]):
            span = expressions.at(size)
            lost = ApiCall("llvmlite", Role.SETUP, "PipelineTuningOptions(size_level)", span, Around(span))
            return ir.Watched(lost, (), plain)
    if (form := form_of("llvmlite", name)) is None:
        return plain
    span = expressions.at(field(called.function, "attribute") or called.function)
    makes = form.role in (Role.MANAGER, Role.BUILDER)
    found = ApiCall("llvmlite", form.role, name, span, _around(expressions, node, makes))
    is_imported = name == qualified and any("llvmlite" in star for star in expressions.names.stars)
    is_of_module = _BINDING.fullmatch(qualified) or is_imported
    if name == "initialize" and is_of_module and not arguments:  # a function pass manager has one too
        return ir.Watched(found._replace(role=Role.SETUP), (), plain)
    if makes:
        if not is_of_module:
            return plain
        targets = _targets(expressions.current, node) or []
        holder = source(targets[0]) if [target.type for target in targets] == ["identifier"] else ""
        found = found._replace(
            holder=holder,
            arguments=tuple(map(source, arguments)),
            on_functions="function" in name.lower(),
            namespace=source(receiver) if receiver else "",
        )
        return ir.Watched(found, (), plain)
    if receiver is None or (form.subject != RECEIVER and not arguments):
        return plain
    subject = receiver if form.subject == RECEIVER else arguments[form.subject]
    operands = [_operand(expressions, part) for part in [subject, *[receiver] * (form.builder is not None)]]
    given = [_spelled(expressions, argument) for argument in arguments]
    found = found._replace(holder=source(subject), arguments=others(form, source(receiver), given))
    return ir.Watched(found, operands, plain)


def assigned(expressions: Expressions, node: Node, plain: ir.Stmt) -> ir.Stmt:
    """For `builder.opt_level = 2`."""
    tree, target = expressions.tree, bare(child(node, "left"))
    if target.type != "attribute" or not _OPTION.fullmatch(name := tree.last_name(target)):
        return plain
    owner, value = child(target, "object"), tree.source(child(node, "right"))
    span, around = expressions.at(child(target, "attribute")), _around(expressions, node)
    found = ApiCall("llvmlite", Role.TUNE, name, span, around, tree.source(owner), (value,))
    return ir.Do(ir.Watched(found, [_operand(expressions, owner)], ir.Block([plain], ir.NOTHING)))
