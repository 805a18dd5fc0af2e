"""The calls of llvmlite's legacy pass managers, lowered so that an observer can follow them."""

from __future__ import annotations

import re

import libcst as cst

from pipelint.flow import ir, releases
from pipelint.flow.ir import Expr
from pipelint.languages.pass_api import RECEIVER, ApiCall, Around, Role, form_of, others
from pipelint.languages.python.expressions import Expressions, last_name

_BINDING = re.compile(r"llvmlite\..*|(?:.*\.)?_?(?:llvm|binding|llvm_binding)\.\w+")
_OPTION = re.compile(r"(?:opt|size)_level|inlining_threshold|disable_unroll_loops|(?:loop|slp)_vectorize")
_NEW_OR_OLD = re.compile(r"(?i)pass_?(?:manager|builder)|pipeline_?tuning|add_\w+_pass")


def _around(expressions: Expressions, node: cst.CSTNode, makes: bool = False) -> Around:
    """An assignment is replaced with its call only if that `makes` a manager or a builder."""
    statement, kinds = expressions.current, (cst.Expr, cst.Assign) if makes else (cst.Expr,)
    is_whole = statement is node or (isinstance(statement, kinds) and statement.value is node)
    return expressions.around._replace(
        statement=expressions.at(statement) if statement and is_whole else None
    )


def _operand(expressions: Expressions, node: cst.CSTNode) -> Expr:
    is_plain = re.fullmatch(r"[\w.]{1,200}", expressions.source(node))
    return expressions.lower(node) if is_plain else ir.opaque("", expressions.at(node))


def call(expressions: Expressions, node: cst.Call, plain: Expr) -> Expr:
    """`plain` is what the call is if it turns out to be of something else."""
    qualified, source = expressions.names.qualified(node.func), expressions.source
    name = qualified.rpartition(".")[2]
    if qualified == "hasattr" and _NEW_OR_OLD.search(source(node)):
        return ir.Literal(releases.doubt(expressions.at(node)))
    if (form := form_of("llvmlite", name)) is None:
        return plain
    receiver = node.func.value if isinstance(node.func, cst.Attribute) else None
    span = expressions.at(node.func.attr if isinstance(node.func, cst.Attribute) else node.func)
    makes = form.role in (Role.MANAGER, Role.BUILDER)
    found = ApiCall("llvmlite", form.role, name, span, _around(expressions, node, makes))
    is_starred = name == qualified and any("llvmlite" in star for star in expressions.names.stars)
    is_of_module = _BINDING.fullmatch(qualified) or is_starred
    if name == "initialize" and is_of_module and not node.args:  # a function pass manager has one too
        return ir.Watched(found._replace(role=Role.SETUP), (), plain)
    if makes:
        if not is_of_module:
            return plain
        statement = expressions.current
        targets = statement.targets if isinstance(statement, cst.Assign) and found.around.statement else ()
        holder = last_name(targets[0].target) if [type(t.target) for t in targets] == [cst.Name] else ""
        found = found._replace(
            holder=holder,
            arguments=tuple(source(given.value) for given in node.args),
            on_functions="function" in name.lower(),
            namespace=source(receiver) if receiver else "",
        )
        return ir.Watched(found, (), plain)
    if receiver is None or (form.subject != RECEIVER and not node.args):
        return plain
    subject = receiver if form.subject == RECEIVER else node.args[form.subject].value
    operands = [_operand(expressions, part) for part in [subject, *[receiver] * (form.builder is not None)]]
    given = [(f"{a.keyword.value}=" if a.keyword else str(a.star)) + source(a.value) for a in node.args]
    found = found._replace(holder=source(subject), arguments=others(form, source(receiver), given))
    return ir.Watched(found, operands, plain)


def assigned(expressions: Expressions, node: cst.Assign, plain: ir.Stmt) -> ir.Stmt:
    """For `builder.opt_level = 2`."""
    target = node.targets[0].target
    if not (isinstance(target, cst.Attribute) and _OPTION.fullmatch(target.attr.value)):
        return plain
    holder, value = expressions.source(target.value), expressions.source(node.value)
    span, around = expressions.at(target.attr), _around(expressions, node)
    found = ApiCall("llvmlite", Role.TUNE, target.attr.value, span, around, holder, (value,))
    return ir.Do(ir.Watched(found, [_operand(expressions, target.value)], ir.Block([plain], ir.NOTHING)))
