"""The new code at the end of a file: the function that registers its passes, and a library's entry point."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from string import Template

from pipelint.languages.compiled.classes import Unit, around, declared
from pipelint.languages.compiled.registrations import ENTRY
from pipelint.languages.syntax_trees import field, parts
from pipelint.llvm.catalog.declared import entry
from pipelint.llvm.catalog.plugins import SHARED_MANAGER
from pipelint.model import Release, Unwritable
from pipelint.ports.plugins.classes import Ported
from pipelint.ports.plugins.draft import Draft, clashes, indented

_OF_ADAPTOR = (
    "Analysis/TargetLibraryInfo.h",
    "Analysis/TargetTransformInfo.h",
    "IR/LegacyPassManager.h",
    "IR/Module.h",
    "InitializePasses.h",
)
_OUTERMOST = ("function_definition", "namespace_definition", "linkage_specification", "declaration")


@cache
def _template(name: str) -> Template:
    text = files(__package__).joinpath("templates.cpp").read_text()
    return Template(text.partition(f"// TEMPLATE {name}\n")[2].partition("\n// TEMPLATE")[0])


class Registering:
    """The function of one file."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.statements: list[str] = []
        self._before: dict[str, None] = {}  # the definitions that it needs
        self._added: dict[str, dict[str, str]] = {"Function": {}, "Module": {}}
        self._has_adaptor = False
        self.is_needed_above = (
            False  # a callback in the middle of the file names what `PassBuilder.h` declares
        )

    def call(self, others: Sequence[str]) -> None:
        self.statements += [f"{name}(PB);" for name in others]
        self._before["".join(f"void {name}(llvm::PassBuilder &PB);\n" for name in others)] = None

    def use_adaptor(self, *templates: str) -> None:
        self._has_adaptor = True
        self._before |= dict.fromkeys(_template(name).substitute() for name in ("adaptor", *templates))

    def add_ported(self, name: str, ported: Ported, about: str) -> str:
        """Gives the name of its printer, if it has one. `about` is the code of its description."""
        added = self._added[ported.level.capitalize()]
        added[name] = f"{ported.spelling}()"
        if not ported.prints:
            return ""
        printer = f"{ported.spelling.rpartition('::')[2]}Printer"
        code = _template(f"{ported.kind} printer").substitute(
            printer=printer, printed=ported.spelling, about=about
        )
        self._before[code] = None
        added[f"print<{name}>"] = f"{printer}()"
        return f"print<{name}>"

    def add_adapted(self, name: str, legacy: str, printed: str) -> str:
        """`printed` is the kind of a pass that has a `print`."""
        added = self._added["Module"]
        added.setdefault(SHARED_MANAGER, "legacyPasses(Inner)")
        added[name] = f'legacyPass("{legacy}")'
        self.use_adaptor("names")
        if not printed:
            return ""
        self.use_adaptor("legacy printer")
        added[f"print<{name}>"] = f'legacyPrinter("{legacy}", {str(printed == "Function").lower()})'
        return f"print<{name}>"

    def write(self, draft: Draft, heading: str) -> bool:
        """False if it has nothing to register."""
        statements = [
            *(_parsing(kind, added) for kind, added in self._added.items() if added),
            *self.statements,
        ]
        if not statements:
            return False
        body = indented("\n".join(statements))
        function = f"{heading}(llvm::PassBuilder &PB) {{\n{body}\n}}\n"
        headers = [
            "llvm/Passes/PassBuilder.h",
            *(f"llvm/{each}" for each in _OF_ADAPTOR if self._has_adaptor),
        ]
        if (own := clashes(self.unit)) and not self.is_needed_above:
            remark = f"// These declare a `{own[0]}` too, so they come after the uses of this file's.\n"
            draft.append(self.unit, remark + "".join(f'#include "{each}"\n' for each in headers))
        else:
            draft.include(self.unit, *headers)
            draft.risks += [
                f"the new headers declare `llvm::{name}`, which may make `{name}` ambiguous" for name in own
            ]
        draft.append(self.unit, "\n".join([*filter(None, self._before), function]))
        return True


def _parsing(kind: str, added: Mapping[str, str]) -> str:
    tests = "\n".join(
        f'if (Name == "{name}") {{\n  PM.addPass({made});\n  return true;\n}}' for name, made in added.items()
    )
    inner = " Inner" if SHARED_MANAGER in added else ""
    return _template("parsing").substitute(kind=kind, inner=inner, tests=indented(tests, 2)).rstrip()


def write_entry(draft: Draft, unit: Unit, plugin: str, function: str, releases: Sequence[Release]) -> None:
    moved = entry("llvm/Plugins/PassPlugin.h")
    folders = {"Plugins" if moved.overloads(release) else "Passes" for release in releases}
    if len(folders) == 1:
        draft.include(unit, f"llvm/{folders.pop()}/PassPlugin.h")
    else:
        draft.append(unit, _template("either header").substitute())
    draft.append(
        unit, _template("entry").substitute(plugin=re.sub(r"[^\w.-]", "", plugin), function=function)
    )


def extend_entry(draft: Draft, unit: Unit, function: str) -> None:
    """Has the entry point that is there call the new function."""
    taking = []
    for node in unit.named("PassBuilder"):
        parameter = next(around(node, "parameter_declaration"), None)
        owner = next(around(node, "lambda_expression", "function_definition", "declaration"), None)
        if (
            parameter
            and (name := declared(parameter))
            and unit.last_name(field(parameter, "type")) == "PassBuilder"
        ):
            taking += [(name, statement) for statement in parts(field(owner, "body"))[:1]]
    if len(taking) != 1:
        raise Unwritable(f"its `{ENTRY}` has no one place for more passes")
    (builder, first), page = taking[0], unit.page
    *_, outermost = around(first, *_OUTERMOST)
    draft.lines(
        unit, page.line_start(outermost.start_byte), f"static void {function}(llvm::PassBuilder &PB);\n\n"
    )
    gap = page.newline + page.indent(first.start_byte)
    draft.insert(unit, first.start_byte, f"{function}({unit.code(builder)});{gap}")
