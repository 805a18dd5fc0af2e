"""Calls of the project's own functions, and of those that are not."""

from __future__ import annotations

import re
from functools import partial

from pipelint.flow import ir, launches, nodes, objects, operations, releases
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.frames import Frame, new_control
from pipelint.flow.functions import Given, any_of, enter, run_body, scope_for
from pipelint.flow.ir import Operation
from pipelint.flow.nodes import Applied, Constant, Deferred, Node, Taint, peeked
from pipelint.flow.scopes import Binding, Closure, Kind, Scope
from pipelint.flow.values import Items, Options, Table, Value, known_text, unknown_of
from pipelint.flow.ways import Depth
from pipelint.model import Shape, Unknown
from pipelint.text.views import hole
from pipelint.text.writer import Argument

_LOOKS_UP = re.compile(r"(?i)get|find|tool|path|bin|llvm|which|locate|resolve|require|exe(?!c)")
_PARSES = re.compile(r"(?i)match|search|findall|compare|cmp|parse|version|atoi|stoi|group|at_?least")
_PARSES_OR_SPLITS = re.compile(r"group|split|partition|read|communicate|lower|find|search|match")
_ONLY_COMPARES = re.compile(r"(?i)assert|mock|^expect")


def call(evaluator: Evaluator, call: ir.Call, is_statement: bool = False) -> Node:
    """A function is entered at once if it may lead to a site or change a list, or else on demand."""
    named = call.callee if isinstance(call.callee, ir.Name | ir.Attribute | ir.Import) else None
    name = named.name.partition("#")[0] if named else ""
    owner = evaluator.evaluate(named.owner) if isinstance(named, ir.Attribute) else None
    if call.builtin and not (owner and isinstance(peeked(owner), Scope)):
        return evaluator.evaluate(call.builtin)
    if owner and isinstance(named, ir.Attribute):
        callee = objects.attribute(evaluator, named, owner)
    else:
        callee = evaluator.evaluate(call.callee)
    positional = [evaluator.evaluate(argument) for argument in call.arguments]
    given = Given(positional, {key: evaluator.evaluate(value) for key, value in call.keywords}, call)
    for key in given.keywords:
        evaluator.uses.names.defined[key].add(call.span)
    if not given.every and releases.names_version(name):
        return evaluator.unknown(Unknown("it is the version of LLVM", call.span, (name,), Shape.RELEASE))
    if _LOOKS_UP.search(name) and len(given.every) < 4 and not any(n.taint & Taint.FLAG for n in given.every):
        for node in reversed(given.every):
            if evaluator.observer.is_tool(text := known_text(peeked(node)) or ""):
                tool = evaluator.unknown(Unknown("", call.span, (text,)), Taint.NAMED_TOOL)
                return node if text.islower() and "_" not in text else tool
    target, at = peeked(callee), evaluator.at
    if is_statement:
        evaluator.needs_item(callee)
    leads = (
        at.scope.is_script
        or callee.taint & Taint.WANTED
        or any(node.taint & Taint.LEADS for node in given.every)
        or objects.is_relevant(evaluator, target)
    )
    if leads or any(node.taint & Taint.FLAG or _may_be_list(node, is_statement) for node in given.every):
        targets = _targets(evaluator, callee)
        evaluator.observer.called(name, all(isinstance(found, Closure | Scope) for found in targets))
        results = [_apply(evaluator, found, given, owner, name, True) for found in targets]
        return any_of(evaluator, results, call.span)
    evaluator.observer.called(name, False)
    evaluator.unseen.call(target.function.name if isinstance(target, Closure) else name)
    _let_escape(evaluator, given)
    later = partial(_on_demand, evaluator, at, given, owner, name)
    node = Deferred(callee, later, given.every, evaluator.observer.name_taint(name) & ~Taint.WANTED)
    node.taint = (
        node.taint if _PARSES.search(name) or releases.chooses_release(name) else node.taint & ~Taint.VERSION
    )
    evaluator.uses.deferred.setdefault(name, []).append(node)
    return node


def _on_demand(
    evaluator: Evaluator, at: Frame, given: Given, owner: Node | None, name: str, target: Value
) -> Node:
    result = nodes.never()
    with evaluator.apart(at._replace(is_late=True)):
        result = _apply(evaluator, target, given, owner, name, False)
    return result  # noqa: RET504 (`apart` swallows an abort)


def _may_be_list(argument: Node, is_statement: bool) -> bool:
    """What an import or a call gave is not yet known to be one, and a call may be there to add to it."""
    return argument.is_list or (
        is_statement and isinstance(argument, Binding) and isinstance(argument.held, Deferred | Applied)
    )


def _targets(evaluator: Evaluator, callee: Node) -> list[Value]:
    return list({id(value): value for value in evaluator.values(callee, 6, Depth.PROGRAM)}.values()) or [None]


def _apply(
    evaluator: Evaluator, target: Value, given: Given, owner: Node | None, name: str, eager: bool
) -> Node:
    call = given.call
    if isinstance(target, Closure):
        return enter(evaluator, target, _unpacked(evaluator, given))
    if isinstance(target, Scope) and target.kind is Kind.CLASS:
        return objects.construct(evaluator, target, _unpacked(evaluator, given))
    results = []
    if owner and not objects.is_library(unknown_of(target)):
        # The class of the object is not known, so it may be any of the project's with such a method.
        wanted = evaluator.observer.name_taint(name) & Taint.WANTED
        if wanted or not (eager or evaluator.at.is_guessed):
            with evaluator.moved(evaluator.at._replace(is_guessed=True)):
                results = [
                    enter(evaluator, found, given)
                    for found in objects.methods_named(evaluator, name, call.span)
                ]
    if not objects.is_library(unknown_of(target)):
        evaluator.unseen.call(name)
    if call.outside and eager and not results and not evaluator.at.muted:
        launches.launch(evaluator, evaluator.apply(call.outside, given.every, call.span), call.span)
    else:
        evaluator.use(given.every, call.span)
    if not results and not _ONLY_COMPARES.search(name):
        evaluator.show_commands([node for node in given.every if node.is_list or not call.outside], call.span)
    evaluator.use([owner] if owner else [], call.span)
    _let_escape(evaluator, given)
    unknown = Unknown(f"what `{name or 'the call'}` gives is not known", call.span, (name,))
    about_version = _PARSES.search(name) and any(node.taint & Taint.VERSION for node in given.every)
    is_asked = owner and not eager and _PARSES_OR_SPLITS.search(name)
    if about_version or (owner and is_asked and any(map(_is_version, evaluator.values(owner, 1)))):
        unknown = unknown._replace(names=(), shape=Shape.RELEASE)
    # A test that is written twice, such as `options.debug()`, is taken to go the same way twice.
    same = (name, id(owner) if isinstance(owner, Binding) else None, *map(id, given.every))
    taint = evaluator.observer.name_taint(name) & ~Taint.WANTED
    return any_of(evaluator, [*results, evaluator.unknown(unknown._replace(identity=same), taint)], call.span)


def _unpacked(evaluator: Evaluator, given: Given) -> Given:
    """`**table` stands for keywords, if the table has the same ones on every way."""
    node = given.keywords.get("**")
    is_alone = len(given.keywords) == len(given.call.keywords)  # of several tables, only the last is kept
    if node is None or not (is_alone and node.is_list) or node.taint & Taint.BRANCHES:
        return given
    match evaluator.values(node, 2):
        case [Table(entries, partial=False)] if all(known_text(key) for key, _ in entries):
            keywords = {name: value for name, value in given.keywords.items() if name != "**"}
            for key, _ in entries:
                selected = evaluator.apply(operations.INDEX, [node, Constant(key)], given.call.span)
                keywords[known_text(key) or ""] = selected
            return given._replace(keywords=keywords)
    return given


def _let_escape(evaluator: Evaluator, given: Given) -> None:
    """A function that is handed to another may be called with anything."""
    for node in given.every:
        if isinstance(found := peeked(node), Closure):
            evaluator.uses.escaped.add(found.function.span)


def _is_version(value: Value) -> bool:
    unknown = unknown_of(value)
    return unknown is not None and releases.is_version(unknown, None)


def run_root(evaluator: Evaluator, closure: Closure, subject: Scope | None) -> None:
    """Runs a function as if something outside the project called it."""
    function, at = closure.function, evaluator.at
    if function.binds:
        owner = subject or closure.scope
        closure = closure.bound(owner if function.binds == "class" else objects.unseen_object(owner))
    inside = at._replace(scope=closure.scope, control=new_control(), path=closure.path)
    if at.route and not function.always:
        return  # the script that another one starts is also run by itself
    inside = inside if function.always else inside._replace(root=function, inherits=subject is not None)
    with evaluator.apart(inside):
        scope, parameters = scope_for(evaluator, closure)
        for name, default, rest in [ir.Parameter(ir.ARGUMENTS, rest=True)] if scope.is_script else parameters:
            what = "the arguments" if name == ir.ARGUMENTS else f"`{name.partition('#')[0]}`"
            reason = f"{what} of `{function.name}` can be given by callers that are not in the project"
            shape = Shape.WORDS if rest else Shape.TEXT
            value = hole(Unknown(reason, function.span, (), shape, "caller", object()))
            node: Node = Constant(Items([Argument(value)]) if rest else value)
            if default and default != ir.NOTHING:
                either = Operation(partial(_given_or_not, object()))
                node = evaluator.apply(either, [node, evaluator.evaluate(default)], function.span)
            evaluator.bind(scope, name, node, function.span)
        result = run_body(evaluator, closure, scope)
        if not scope.is_script:
            evaluator.observer.returned(evaluator, function, result)


def _given_or_not(question: object, given: Value, default: Value) -> Value:
    return given if isinstance(default, bool) else Options([(question, default)], given)
