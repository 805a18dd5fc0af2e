"""Running a file as a program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from pipelint.flow import calls
from pipelint.flow.evaluator import Evaluator
from pipelint.flow.expressions import EXPRESSIONS
from pipelint.flow.frames import Frame, new_control
from pipelint.flow.ir import ARGUMENTS, LOCK, Module
from pipelint.flow.nodes import Constant
from pipelint.flow.protocols import Loader, Observer
from pipelint.flow.scopes import Aborted, Binding, Kind, Scope
from pipelint.flow.statements import STATEMENTS
from pipelint.flow.values import Items, Value
from pipelint.model import Shape, Span, Unknown
from pipelint.text.views import hole
from pipelint.text.writer import Argument

_MEANINGS = STATEMENTS | EXPRESSIONS


def new_evaluator(loader: Loader, observer: Observer[Evaluator]) -> Evaluator:
    return Evaluator(loader, observer, _MEANINGS)


def run(evaluator: Evaluator, module: Module) -> None:
    """Runs a file as a program, and then each of its functions that may hold a site."""
    evaluator.missing = []
    scope = Scope(Kind.MODULE, span=module.span)
    scope.is_script = module.is_script
    if module.is_script:
        given = Unknown("it comes from the script's arguments", module.span, (), Shape.WORDS, "caller")
        scope.slots[ARGUMENTS] = Constant(Items([Argument(hole(given))]))
    else:
        evaluator.modules[module.span] = scope
    with evaluator.moved(Frame(scope, new_control())):
        _run_module(evaluator, module)


def _run_module(evaluator: Evaluator, module: Module) -> None:
    roots, evaluator.roots = evaluator.roots, []
    try:
        with suppress(Aborted):
            evaluator.include(module)
        for closure, subject in evaluator.roots:  # it grows as they define more
            if evaluator.observer.is_due(closure, subject):
                calls.run_root(evaluator, closure, subject)
    finally:
        evaluator.roots = roots


def start(
    evaluator: Evaluator,
    module: Module,
    span: Span,
    arguments: Sequence[Argument],
    settings: Mapping[str, Value],
    lock: bool,
) -> bool:
    """Runs a script of the project as a process of its own. False where that would go too deep."""
    if not evaluator.may_enter(module.span):
        return False
    scope = Scope(Kind.MODULE, span=module.span)
    scope.is_script = module.is_script
    for name in (name for outer in evaluator.at.scope.chain() for name in outer.exported):
        if node := evaluator.at.scope.find(name):
            scope.slots[name], scope.exported[name] = node, False
    given = {ARGUMENTS: evaluator.constant(Items(arguments))}
    given |= {name: evaluator.constant(value) for name, value in settings.items()}
    scope.slots |= given
    for name in settings:  # they are in the environment of all that it starts, also those of `make`
        plain = name.partition("#")[0]
        scope.slots[name] = scope.slots[plain] = Binding(plain, given[name], scope, span)
        scope.exported[plain] = False
        evaluator.uses.names.defined[plain].add(span)
    scope.slots |= {name + LOCK: Constant(True) for name in settings if lock}
    inside = evaluator.called(span, list(given.values()))._replace(
        scope=scope, output=None, defines_roots=True
    )
    missing, evaluator.missing = evaluator.missing, []
    with evaluator.moved(inside._replace(processes=inside.processes + 1)):
        _run_module(evaluator, module)
    evaluator.missing = missing
    return True
