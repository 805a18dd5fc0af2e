"""`RegisterStandardPasses`, as callbacks of the extension points of `PassBuilder`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from pipelint.languages.compiled.classes import (
    SCOPES,
    Unit,
    around,
    constructor_arguments,
    declared,
    parameters,
    parent,
    signature,
)
from pipelint.languages.compiled.registrations import HOOK
from pipelint.languages.syntax_trees import field, parts, span_of
from pipelint.llvm.catalog import api
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.migrate.calls import Added, converted
from pipelint.llvm.resolve.nodes import elements
from pipelint.model import Release, Span, Unwritable
from pipelint.pipeline.printer import show
from pipelint.ports.plugins.classes import Ported
from pipelint.ports.plugins.draft import Draft, fresh, indented


class _Point(NamedTuple):
    name: str
    kind: str  # of the manager that it fills
    levels: frozenset[str] = frozenset(["!="])  # how a level at which the legacy one ran compares with O0
    is_exact: bool = True


_POINTS = {
    "EP_EarlyAsPossible": _Point("PipelineStart", "Module", frozenset(["==", "!="])),
    "EP_ModuleOptimizerEarly": _Point("PipelineEarlySimplification", "Module"),
    "EP_OptimizerLast": _Point("OptimizerLast", "Module"),
    "EP_EnabledOnOptLevel0": _Point("OptimizerLast", "Module", frozenset(["=="])),
    "EP_FullLinkTimeOptimizationEarly": _Point(
        "FullLinkTimeOptimizationEarly", "Module", frozenset(["==", "!="])
    ),
    "EP_FullLinkTimeOptimizationLast": _Point(
        "FullLinkTimeOptimizationLast", "Module", frozenset(["==", "!="])
    ),
    "EP_Peephole": _Point("Peephole", "Function"),
    "EP_ScalarOptimizerLate": _Point("ScalarOptimizerLate", "Function"),
    "EP_VectorizerStart": _Point("VectorizerStart", "Function"),
    # The new points of these names take only passes on loops or on the call graph.
    "EP_LateLoopOptimizations": _Point("ScalarOptimizerLate", "Function", is_exact=False),
    "EP_LoopOptimizerEnd": _Point("ScalarOptimizerLate", "Function", is_exact=False),
    "EP_CGSCCOptimizerLate": _Point("ScalarOptimizerLate", "Function", is_exact=False),
}
_FOR_MODULE_PASSES = _Point("OptimizerEarly", "Module", is_exact=False)
_ADAPTOR = "llvm::createModuleToFunctionPassAdaptor"
_LEVELS = {"OptLevel": "getSpeedupLevel()", "SizeLevel": "getSizeLevel()"}


class Hook(NamedTuple):
    name: Node  # `RegisterStandardPasses`
    statement: Node
    point: str


class Callback:
    """A function or a lambda that adds passes, with the hooks that name it."""

    def __init__(self, unit: Unit, node: Node) -> None:
        self.unit, self.node, self.hooks = unit, node, list[Hook]()
        self.body = field(node, "body")
        self.builder, self.manager = (unit.code(declared(each)) for each in parameters(node))
        self.adds = [
            self._added(use) for use in (unit.named(self.manager, self.body) if self.manager else ())
        ]

    def _added(self, use: Node) -> Node | None:
        """The call, where this use of the manager is a statement `PM.add(pass)`."""
        call = parent(member := parent(use, "field_expression"), "call_expression")
        is_add = self.unit.code(field(member, "field")) == "add" and parent(call, "expression_statement")
        return call if is_add and len(parts(field(call, "arguments"))) == 1 else None

    @property
    def passes(self) -> list[Node | None]:
        return [call and parts(field(call, "arguments"))[0] for call in self.adds]

    def class_of(self, made: Node | None) -> str:
        return self.unit.last_name(field(made, "type")) if made and made.type == "new_expression" else ""

    def factory(self, made: Node | None) -> api.Function | None:
        is_plain = made and made.type == "call_expression" and not parts(field(made, "arguments"))
        found = api.function(self.unit.last_name(field(made, "function"))) if is_plain else None
        return found if found and found.flag else None

    def suits(self, ported: Mapping[str, Ported]) -> bool:
        """Whether each pass that it adds has a counterpart for the new manager."""
        return all(self.class_of(made) in ported or self.factory(made) for made in self.passes)


def callbacks(unit: Unit) -> list[Callback]:
    """Raises `Unwritable`."""
    found: dict[Node, Callback] = {}
    for name in unit.named(HOOK):
        statement = next(around(name, "declaration"), None)
        given = constructor_arguments(statement) if statement else []
        if not (statement and statement.parent and statement.parent.type in SCOPES and len(given) == 2):
            raise Unwritable(f"a `{HOOK}` is no variable of its file")
        if unit.last_name(given[0]) not in _POINTS or unit.conditions(name.start_byte):
            raise Unwritable(f"a condition decides on a `{HOOK}`")
        node = (
            given[1]
            if given[1].type == "lambda_expression"
            else _function(unit, unit.last_name(given[1]).lstrip("&"))
        )
        if node.has_error or len(parameters(node)) != 2:
            raise Unwritable(f"the callback of a `{HOOK}` cannot be read")
        found.setdefault(node, Callback(unit, node)).hooks.append(
            Hook(name, statement, unit.last_name(given[0]))
        )
    return list(found.values())


def _function(unit: Unit, name: str) -> Node:
    def is_hook(node: Node) -> bool:
        return any(HOOK in unit.code(field(outer, "type")) for outer in around(node, "declaration"))

    others = [node for node in unit.named(name) if node.type != "field_identifier" and not is_hook(node)]
    declarator = parent(others[0], "function_declarator") if len(others) == 1 else None
    definition = parent(declarator, "function_definition")
    if definition is None:
        raise Unwritable(f"`{name}` is defined in another file, or has other uses than a `{HOOK}`")
    return definition


def remove(callback: Callback, draft: Draft) -> None:
    for hook in callback.hooks:
        draft.statement(callback.unit, hook.statement)
    if callback.node.type == "function_definition":
        draft.statement(callback.unit, callback.node)


def rewritten(
    callback: Callback, ported: Mapping[str, Ported], release: Release, library: Library, draft: Draft
) -> Iterator[str]:
    """Makes it a function for the new manager, and gives the statements that register that."""
    unit, is_true = callback.unit, callback.suits(ported)
    kind, texts = _adding(callback, ported, release, library, draft) if is_true else ("", False)
    level = _with_level(callback, draft)
    manager = f"llvm::{kind}PassManager" if kind else "llvm::legacy::PassManagerBase"
    given = {"llvm::PassBuilder &PB": texts, f"llvm::OptimizationLevel {level}": level}
    heading = ", ".join(
        [*(text for text, is_used in given.items() if is_used), f"{manager} &{callback.manager}"]
    )
    name = _renamed(callback, f"({heading})", draft)
    call = unit.qualified(callback.node, name) + "(" + "PB, " * texts + "Level, " * bool(level) + "{});"
    points: dict[str, _Point] = {}
    for hook in callback.hooks:
        point = _POINTS[hook.point]
        point = _FOR_MODULE_PASSES if point.kind == "Function" and kind != "Function" else point
        if not point.is_exact:
            draft.risks.append(
                f"the passes of `{hook.point}` move to `{point.name}`, the nearest point that takes them"
            )
        earlier = points.get(point.name, point)
        points[point.name] = point._replace(levels=earlier.levels | point.levels)
    for point in points.values():
        yield _registered(point, kind, call, texts, bool(level))


def _registered(point: _Point, kind: str, call: str, needs_builder: bool, needs_level: bool) -> str:
    if not kind:
        captured = "Level" * needs_level
        body = f"PM.addPass(LegacyPasses([{captured}](auto &Legacy) {{ {call.format('Legacy')} }}));"
    elif kind == point.kind:
        body = call.format("PM")
    else:
        body = (
            f"llvm::FunctionPassManager FPM;\n{call.format('FPM')}\nPM.addPass({_ADAPTOR}(std::move(FPM)));"
        )
    if len(point.levels) == 1:
        other = "==" if "!=" in point.levels else "!="
        body = f"if (Level {other} llvm::OptimizationLevel::O0)\n  return;\n{body}"
    level = " Level" * ("Level" in body)
    # From LLVM 20 on, some callbacks get the phase of link-time optimization too.
    given = f"llvm::{point.kind}PassManager &PM, llvm::OptimizationLevel{level}, auto..."
    function = f"[{'&PB' * needs_builder}]({given}) {{\n{indented(body)}\n}});"
    return f"PB.register{point.name}EPCallback(\n{indented(function)}"


def _adding(
    callback: Callback, ported: Mapping[str, Ported], release: Release, library: Library, draft: Draft
) -> tuple[str, bool]:
    """Rewrites each `add`. Gives the kind of manager that takes them all, and whether any is a text."""
    unit, pairs = callback.unit, list(zip(callback.adds, callback.passes, strict=True))
    texts = {}
    for made in callback.passes:
        if function := callback.factory(made):
            nodes, _, risks, lost = converted([Added(function)], release, library)
            if lost:
                raise Unwritable(f"no pass takes the place of `{function.name}`")
            texts[made] = nodes
            draft.risks += risks
    levels = [ported[name].level for made in callback.passes if (name := callback.class_of(made))]
    on_functions = {*levels, *(node.name for nodes in texts.values() for node in nodes)} <= {"function"}
    for call, made in pairs:
        assert call and made
        if made in texts:
            inner = [each for node in texts[made] for each in node.inner or ()]
            text = show(elements(inner if on_functions else texts[made]))
            draft.replace(
                unit, call, f'llvm::cantFail(PB.parsePassPipeline({callback.manager}, "{text}"))' * bool(text)
            )
            continue
        kind, is_wrapped = (
            field(made, "type"),
            ported[callback.class_of(made)].level == "function" and not on_functions,
        )
        assert kind
        draft.replace(unit, field(field(call, "function"), "field") or call, "addPass")
        draft.replace(unit, Span(made.start_byte, kind.start_byte), f"{_ADAPTOR}(" * is_wrapped)
        draft.insert(unit, made.end_byte, "()" * (not field(made, "arguments")) + ")" * is_wrapped)
    return "Function" if on_functions else "Module", bool(texts)


def _with_level(callback: Callback, draft: Draft) -> str:
    """The name of the parameter that takes the builder's place. Empty where none is needed."""
    unit = callback.unit
    uses = list(unit.named(callback.builder, callback.body)) if callback.builder else []
    name = fresh("Level", [unit]) if any(unit.named("Level", callback.node)) else "Level"
    for use in uses:
        member = parent(use, "field_expression")
        if not member or unit.code(field(member, "field")) not in _LEVELS:
            raise Unwritable(f"a callback uses more of `{callback.builder}` than its levels")
        draft.replace(unit, member, f"{name}.{_LEVELS[unit.code(field(member, 'field'))]}")
    return name if uses else ""


def _renamed(callback: Callback, heading: str, draft: Draft) -> str:
    """Gives it these parameters, and takes its hooks away. A lambda takes the name of its hook."""
    unit, node, body = callback.unit, callback.node, callback.body
    if node.type == "function_definition":
        draft.replace(unit, field(signature(node), "parameters") or node, heading)
        for hook in callback.hooks:
            draft.statement(unit, hook.statement)
        return unit.code(field(signature(node), "declarator"))
    assert body
    statement, page = callback.hooks[0].statement, unit.page
    name = unit.code(declared(statement))
    draft.replace(unit, Span(statement.start_byte, body.start_byte), f"static void {name}{heading} ")
    draft.replace(unit, Span(body.end_byte, statement.end_byte), "")
    surplus = page.indent(body.end_byte - 1).removeprefix(page.indent(statement.start_byte))
    if surplus and 'R"' not in (code := unit.spelled(body)):
        for line in re.finditer(rf"(?<=\n){surplus}", code):
            draft.replace(unit, Span(body.start_byte + line.start(), body.start_byte + line.end()), "")
    return name


def spans(found: Sequence[Callback]) -> Iterator[Span]:
    """Where they name what went with `PassManagerBuilder`."""
    for callback in found:
        yield span_of(signature(callback.node) or callback.node)
        yield from (
            Span(hook.statement.start_byte, constructor_arguments(hook.statement)[0].end_byte)
            for hook in callback.hooks
        )
