"""Classes, their objects, and the attributes of these and of modules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from pipelint.flow import external_writes, functions, ir, releases
from pipelint.flow.conditions import identity
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.facts import facts, texts, within
from pipelint.flow.frames import Frame, new_control
from pipelint.flow.functions import Inherited
from pipelint.flow.limits import MOST_CANDIDATES
from pipelint.flow.nodes import Constant, Deferred, Node, Taint, peeked
from pipelint.flow.scopes import Binding, Closure, Kind, Scope
from pipelint.flow.unseen_writes import CONSTRUCTOR
from pipelint.flow.values import Items, Value, known_text, unknown_of
from pipelint.model import Shape, Span, Unknown
from pipelint.text.views import Excerpt

LIBRARY = "library"
"""Starts the identity of a module that is not the project's, and of all that is in it."""

_FLAGS_OR_NAMES = re.compile(r"\s*-.+|[a-z][\w,()<>;=-]+")


def is_library(unknown: Unknown | None) -> bool:
    found = unknown and unknown.identity
    while isinstance(found, tuple) and found:
        found = found[0]
    return found == LIBRARY


def define_class(evaluator: Evaluator, defined: ir.Class) -> Node:
    at = evaluator.at
    scope = Scope(Kind.CLASS, at.scope, at.scope.span, defined.name)
    scope.bases, scope.fields = [evaluator.evaluate(base) for base in defined.bases], defined.fields
    with evaluator.moved(at._replace(scope=scope)):
        evaluator.execute(defined.body)
    if at.defines_roots and any(base.taint & Taint.WANTED or peeked(base) for base in scope.bases):
        # A method that it inherits may run a tool with attributes that it overrides.
        for closure in _methods(evaluator, scope):
            if closure.scope is not scope and evaluator.observer.is_relevant(closure.function):
                evaluator.roots.append((closure, scope))
    return Constant(scope)


def _lineage(evaluator: Evaluator, scope: Scope, depth: int = 0) -> Iterator[Scope]:
    yield scope
    for base in scope.bases if depth < 8 else ():
        for found in evaluator.values(base, 2)[:1]:
            if isinstance(found, Scope):
                yield from _lineage(evaluator, found, depth + 1)


def _methods(evaluator: Evaluator, scope: Scope) -> list[Closure]:
    found: dict[str, Value] = {}
    for owner in _lineage(evaluator, scope):
        for name, node in owner.slots.items():
            found.setdefault(name, peeked(node))
    return [closure for closure in found.values() if isinstance(closure, Closure)]


def is_relevant(evaluator: Evaluator, target: Value) -> bool:
    """Whether a call has to run at once: it may lead to a site, or sets up an object that may."""
    if isinstance(target, Scope):
        own = (peeked(node) for node in target.slots.values())
        return any(isinstance(found, Closure) and is_relevant(evaluator, found) for found in own)
    if not isinstance(target, Closure):
        return False
    function, subject = target.function, target.subject
    return evaluator.observer.is_relevant(function) or (
        subject is not None
        and any(_may_give_passes(evaluator, function, subject, name) for name in facts(function).attributes)
    )


def _may_give_passes(evaluator: Evaluator, method: ir.Function, subject: Scope, attribute: str) -> bool:
    """Whether an attribute lists flags, or a method puts a parameter, a plain text or a flag into it."""
    held = (scope.slots.get(attribute) for scope in _lineage(evaluator, subject))
    if any(node and node.taint & Taint.FLAG and node.is_list for node in held):
        return True
    given = facts(method).attributes[attribute]
    parts = [
        *given,
        *(
            inner
            for part in given
            if isinstance(part, ir.Apply) and part.operation.effect is ir.Effect.LISTS
            for inner in part.arguments
        ),
    ]
    parameters = {parameter.name for parameter in method.parameters}
    return any(
        (isinstance(part, ir.Name) and part.name in parameters)
        or (isinstance(part, ir.Literal) and known_text(part.value))
        for part in parts
    ) or any(
        evaluator.observer.taint(text.text) & (Taint.FLAG | Taint.LEADS) for text in texts(within(given))
    )


def _object_of(owner: Scope) -> Scope:
    made = Scope(Kind.OBJECT, None, owner.span, owner.name)
    made.bases = [Constant(owner)]
    return made


def unseen_object(owner: Scope) -> Scope:
    """One that was made elsewhere. Its attributes are whatever its methods may have set."""
    made = _object_of(owner)
    made.shadow = owner.shadow = owner.shadow or _object_of(owner)
    return made


def construct(evaluator: Evaluator, owner: Scope, given: functions.Given) -> Node:
    made, span = _object_of(owner), given.call.span
    constructor = _member(evaluator, made, CONSTRUCTOR, span)
    if constructor and isinstance(closure := peeked(constructor), Closure):
        functions.enter(evaluator, closure, given)
    elif owner.fields and not given.call.spread:
        if "**" in given.keywords:
            made.slots |= {name: owner.slots[name] for name in owner.fields if name in owner.slots}
            external_writes.all_in(evaluator, made, f"`**` may give any field of `{owner.name}`", span)
        for name, node in [*zip(owner.fields, given.positional, strict=False), *given.keywords.items()]:
            evaluator.bind(made, name, node, span)
    else:
        evaluator.use(given.every, span)
        made = unseen_object(owner)
    return Constant(made, evaluator.observer.name_taint(owner.name) & Taint.WANTED)


def attribute(evaluator: Evaluator, attribute: ir.Attribute, owner: Node | None = None) -> Node:
    name, owner = attribute.name, owner or evaluator.evaluate(attribute.owner)
    # Tens of thousands wait to be resolved, and a closure takes more memory than a partial.
    find = partial(_attribute_of, evaluator, evaluator.at, attribute, owner)
    if isinstance(value := peeked(owner), Scope | Inherited):
        return find(value)
    taint = owner.taint & (Taint.VERSION | Taint.FLAG | Taint.ITEM)
    node = Deferred(owner, find, taint=evaluator.observer.name_taint(name) | taint, name=name)
    owner.users.append(node)
    evaluator.uses.deferred.setdefault(name, []).append(node)
    return node


def _attribute_of(
    evaluator: Evaluator, at: Frame, attribute: ir.Attribute, owner: Node, value: Value
) -> Node:
    _, name, span = attribute
    taint = evaluator.observer.name_taint(name)
    if isinstance(value, Excerpt | Items) and name == "value" and not unknown_of(value):
        return owner  # of an enum's member
    with evaluator.moved(at):
        found = _member(evaluator, value, name, span) if isinstance(value, Scope | Inherited) else None
    cause, names = unknown_of(value), evaluator.uses.names
    # What a string, a list or a library has under this name is no definition of the project's.
    is_settled = found or (is_library(cause) if cause else not isinstance(value, Scope))
    (names.read if is_settled else names.lost)[name].add(
        Span(max(span.end - len(name), span.start), span.end)
    )
    if found:
        if not isinstance(peeked(found), Closure) and getattr(value, "kind", None) is not Kind.MODULE:
            evaluator.uses.members.append((name, found))
        return found
    package = value if isinstance(value, Scope) and value.kind is Kind.MODULE else None
    if package and (module := evaluator.loader.imported(f"./{name}", package.span)):
        return Constant(evaluator.module_scope(module))
    evaluator.use([owner], span)
    unknown = Unknown(f"the attribute `{name}` is not known", span, (name,), identity=(id(value), name))
    if cause is None:
        return evaluator.unknown(unknown, taint)
    qualified = f"{cause.names[0]}.{name}" if cause.names else name
    is_version = cause.shape is Shape.RELEASE or releases.names_version(qualified)
    unknown = unknown._replace(names=(name, qualified), cause=cause.cause, identity=(identity(cause), name))
    return evaluator.unknown(unknown._replace(shape=Shape.RELEASE) if is_version else unknown, taint)


def _member(evaluator: Evaluator, owner: Scope | Inherited, name: str, span: Span) -> Node | None:
    subject = owner.subject if isinstance(owner, Inherited) else owner
    if isinstance(owner, Inherited):
        classes = list(_lineage(evaluator, owner.past))[1:]
    elif name in owner.slots and owner.kind is not Kind.CLASS:
        return _with_unseen_writes(evaluator, owner, name, owner.slots[name], span)
    else:
        classes = _lineage(evaluator, owner)  # type: ignore[assignment]
    found = next((scope.slots[name] for scope in classes if name in scope.slots), None)
    closure = found and peeked(found)
    if not isinstance(closure, Closure):
        if subject.kind is Kind.OBJECT and subject.shadow and owner is subject:
            found = _as_set_by_methods(evaluator, subject, name, found, span)
        return found and _with_unseen_writes(evaluator, subject, name, found, span)
    binds = closure.function.binds
    if binds and (subject.kind is Kind.OBJECT or binds == "class"):
        closure = closure.bound(subject)
    if binds == "property" and closure.subject:
        return functions.enter(evaluator, closure, functions.Given((), {}, ir.Call(ir.NOTHING, (), span)))
    return Constant(closure, evaluator.observer.name_taint(name))


def _with_unseen_writes(evaluator: Evaluator, subject: Scope, name: str, found: Node, span: Span) -> Node:
    if subject.kind is Kind.MODULE:
        return external_writes.of_variable(evaluator, found, span)
    time = found.time if isinstance(found, Binding) else 0
    writes = evaluator.unseen.to_attribute(subject, list(_lineage(evaluator, subject)), name, time)
    return external_writes.after(evaluator, writes, name, found, span)


def _as_set_by_methods(
    evaluator: Evaluator, subject: Scope, name: str, shared: Node | None, span: Span
) -> Node | None:
    """The constructor has surely run, and each other method that writes the attribute may have."""
    shadow = subject.shadow
    assert shadow
    methods = sorted(_methods(evaluator, subject), key=lambda closure: closure.function.name != CONSTRUCTOR)
    for closure in methods:
        function = closure.function
        constructs = function.name == CONSTRUCTOR
        sets = name in function.source and name in facts(function).attributes
        is_due = constructs or (sets and _may_give_passes(evaluator, function, shadow, name))
        if is_due and function.span not in (*shadow.entered, *evaluator.at.active):
            shadow.entered += (function.span,)
            _run_on(evaluator, closure.bound(shadow), constructs)
    found = shadow.slots.get(name, shared)
    if found is None or found is shared:
        return found
    binding = Binding(name, found, subject, found.span if isinstance(found, Binding) else span)
    binding.aliases = [(subject, name)]
    subject.slots[name] = binding
    return binding


def _run_on(evaluator: Evaluator, closure: Closure, surely: bool) -> None:
    span, at = closure.function.span, evaluator.at
    unknown = evaluator.unknown(Unknown("it is given by a caller that is not followed", span, cause="caller"))
    given = functions.Given([unknown], {}, ir.Call(ir.NOTHING, (), span, spread=(0,)))
    quiet = at._replace(control=new_control(), path=None, muted=True, output=None)
    with evaluator.apart(quiet):
        assert closure.subject
        closure.subject.renew()
        run = partial(functions.enter, evaluator, closure, given)
        if surely:
            run()
        else:
            evaluator.branch(evaluator.unknown(Unknown("", span, identity=object())), run)


def methods_named(evaluator: Evaluator, name: str, span: Span) -> list[Closure]:
    """The method of that name in each class that has one."""
    found, is_wanted = [], evaluator.observer.name_taint(name) & Taint.WANTED
    evaluator.uses.searched.add(name)
    for module in evaluator.loader.with_method(name, span, MOST_CANDIDATES):
        for owner in (peeked(node) for node in list(evaluator.module_scope(module).slots.values())):
            method = owner.slots.get(name) if isinstance(owner, Scope) and owner.kind is Kind.CLASS else None
            closure = method and peeked(method)
            if (
                isinstance(owner, Scope)
                and isinstance(closure, Closure)
                and (is_wanted or any(map(_FLAGS_OR_NAMES.fullmatch, facts(closure.function).texts)))
            ):
                found.append(closure.bound(unseen_object(owner)) if closure.function.binds else closure)
    return list({closure.function.span: closure for closure in found}.values())[:MOST_CANDIDATES]
