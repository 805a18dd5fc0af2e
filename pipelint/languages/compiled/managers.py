"""The analysis managers that C++ declares, and the two mistakes with them that crash."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipelint.languages.compiled.classes import Unit, declared, whole_name
from pipelint.languages.syntax_trees import field, span_of
from pipelint.model import Span

ORDER = ("Loop", "Function", "CGSCC", "Module")
"""Each holds results that point to those before it, so it has to be destroyed first."""

_REGISTERS_PROXY = re.compile(r"crossRegisterProxies|AnalysisManager\w+Proxy")
_RUNS_ON_FUNCTIONS = re.compile(r"build\w*DefaultPipeline|createModuleToFunctionPassAdaptor")


class Declared(NamedTuple):
    kind: str
    name: str
    span: Span  # of its statement


def scopes(unit: Unit) -> Iterator[list[Declared]]:
    """The plain variables or members of each block or class that has some, in their order."""
    found: dict[int, list[Declared]] = {}
    for kind in ORDER:
        for node in unit.named(f"{kind}AnalysisManager"):
            statement = whole_name(node).parent
            if statement and statement.parent and statement.type in ("declaration", "field_declaration"):
                name = declared(statement)
                if name and name == field(statement, "declarator"):
                    found.setdefault(statement.parent.id, []).append(
                        Declared(kind, unit.code(name), span_of(statement))
                    )
    return (sorted(each, key=lambda manager: manager.span) for each in found.values())


def outlives_inner(unit: Unit, managers: list[Declared]) -> Declared | None:
    """A module's manager that is destroyed after the one for functions, with their proxy still in it."""
    module, function = (
        next((m for m in managers if m.kind == kind), None) for kind in ("Module", "Function")
    )
    if not (module and function) or module.span > function.span:
        return None
    code = unit.whole_code
    is_used = re.search(rf"crossRegisterProxies\([^;]*\b{module.name}\b", code) and _RUNS_ON_FUNCTIONS.search(
        code
    )
    return module if is_used and not re.search(rf"\b{module.name}\.clear\(|\bexit\(0\)", code) else None


def lacks_proxies(unit: Unit, managers: list[Declared]) -> Declared | None:
    """A module's manager that runs passes on functions, and that no other code is handed."""
    module, code = next((m for m in managers if m.kind == "Module"), None), unit.whole_code
    if not module or _REGISTERS_PROXY.search(code) or not _RUNS_ON_FUNCTIONS.search(code):
        return None
    uses = re.findall(rf"(\w+)\((?:[^;()]*,\s*)?{module.name}\s*[,)]", code)
    return module if {*uses} == {"registerModuleAnalyses", "run"} else None
