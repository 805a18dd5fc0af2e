"""The port of one library: its classes, its hooks, and one `llvmGetPassPluginInfo` with all of its passes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from pipelint.dialect import storage
from pipelint.languages.compiled.classes import Unit, around, constructor_arguments, declared, whole_name
from pipelint.languages.compiled.registrations import ENTRY, HOOK
from pipelint.languages.syntax_trees import field, parts, span_of
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.catalog.plugins import FIRST_PORT, SHARED_MANAGER, Offer
from pipelint.model import Edit, Release, Span, Unwritable
from pipelint.ports.c import including
from pipelint.ports.plugins import classes, hooks
from pipelint.ports.plugins.classes import Ported
from pipelint.ports.plugins.draft import Draft, Unsure, indented
from pipelint.ports.plugins.hooks import Callback
from pipelint.ports.plugins.members import PassClass
from pipelint.text.statements import Page

_BUILDER_HEADER = re.compile(r"""#\s*include\s*["<](llvm/Transforms/IPO/PassManagerBuilder\.h)[">]""")
_PLUGIN_HEADER_MOVED = Release(22)
_OF_ADAPTOR = (
    "llvm/Analysis/TargetLibraryInfo.h",
    "llvm/IR/LegacyPassManager.h",
    "llvm/IR/Module.h",
    "llvm/InitializePasses.h",
)


class Registered(NamedTuple):
    """A pass that only the legacy manager knows."""

    name: str
    of_class: str
    unit: Unit
    span: Span


class Plugin(NamedTuple):
    """A library as its source has it."""

    name: str
    units: Sequence[Unit]  # those that register something. The first is surely built into it
    optional: frozenset[str]  # the paths of those that the build may leave out
    passes: Sequence[Registered]
    users: Callable[[str, Unit], Sequence[Unit]]  # the files that may name a class which one registers


class PluginPort(NamedTuple):
    edits: Mapping[str, Sequence[Edit]]  # by path
    offers: Mapping[str, Offer]  # by the name under the legacy manager
    adapted: Mapping[str, str]  # the classes that stay as they are, each with the reason
    risks: Sequence[str]
    mended: Mapping[str, Sequence[Span]]  # where the files spell pass API that goes


def port(plugin: Plugin, releases: Sequence[Release], library: Library) -> PluginPort:
    """Raises `Unwritable`."""
    if releases[0] < FIRST_PORT:
        raise Unwritable(f"the new code needs LLVM {FIRST_PORT} or later")
    return _Porting(plugin, releases, library).port()


@cache
def _adaptor(part: str) -> str:
    text = files(__package__).joinpath("adaptor.cpp").read_text()
    return text.partition(f"// PART {part}\n")[2].partition("// PART")[0]


class _Porting:
    def __init__(self, plugin: Plugin, releases: Sequence[Release], library: Library) -> None:
        self.plugin, self.releases, self.library, self.draft = plugin, releases, library, Draft()
        self.callbacks = {unit: hooks.callbacks(unit) for unit in plugin.units}
        self.entry = next((unit for unit in plugin.units if any(unit.named(ENTRY))), None)
        self.home = self.entry or plugin.units[0]
        self.ported: dict[Unit, dict[str, Ported]] = {unit: {} for unit in plugin.units}
        self.adapted: dict[str, str] = {}
        self.offers: dict[str, Offer] = {}
        self.mended: dict[str, list[Span]] = {}

    def port(self) -> PluginPort:
        # A library that already hooks itself into the new pipelines would run its passes twice.
        is_hooked = any("EPCallback" in unit.code(unit.root) for unit in self.plugin.units)
        for unit, found in self.callbacks.items():
            if found and unit.path in self.plugin.optional:
                raise Unwritable(
                    f"it is not sure that {os.path.basename(unit.path)} is built into the same library"
                )
            self.mended[unit.path] = list(hooks.spans(found))
            for callback in found if is_hooked else ():
                hooks.removed(callback, self.draft)
                self.mended[unit.path].append(span_of(callback.node))
            self._classes(unit, [] if is_hooked else found)
        others = [unit for unit in self.plugin.units if unit is not self.home]
        names = [name for unit in others if (name := self._registering(unit, [], is_hooked))]
        if name := self._registering(self.home, names, is_hooked):
            self._enter(name)
        for unit in self.plugin.units:
            self._drop_builder_header(unit)
        edits = {unit.path: self._edits(unit) for unit in self.draft.edits}
        return PluginPort(
            edits, self.offers, self.adapted, list(dict.fromkeys(self.draft.risks)), self.mended
        )

    def _statement(self, registered: Registered) -> Node | None:
        """The variable of a `RegisterPass` that is compiled whenever its file is."""
        unit = registered.unit
        for node in unit.named("RegisterPass"):
            statement = next(around(node, "declaration"), None)
            is_own = statement and statement.start_byte <= registered.span.start < statement.end_byte
            if (
                is_own
                and not unit.conditions(node.start_byte)
                and not any(around(node, "function_definition"))
            ):
                return statement
        return None

    def _classes(self, unit: Unit, found: Sequence[Callback]) -> None:
        """A callback needs a true port for all of its passes, or else leaves them all as they are."""
        passes = [each for each in self.plugin.passes if each.unit is unit]
        made = [(callback, node) for callback in found for node in callback.passes if node]
        ported = self.ported[unit]
        for name in dict.fromkeys(
            [*(each.of_class for each in passes), *filter(None, (c.class_of(n) for c, n in made))]
        ):
            statements = [self._statement(each) for each in passes if each.of_class == name]
            accounted = [
                *filter(None, statements),
                *(node for callback, node in made if callback.class_of(node) == name),
            ]
            try:
                if None in statements or unit.path in self.plugin.optional:
                    raise Unsure(
                        "it is not registered by a plain `RegisterPass` of a file that is always built"
                    )
                legacy = PassClass(name, self.plugin.users(name, unit), [(unit, node) for node in accounted])
                ported[name] = classes.port(legacy)
            except Unsure as reason:
                self.adapted[name] = str(reason)
        while unsuited := [
            name for c in found if not c.suits(ported) for n in c.passes if (name := c.class_of(n)) in ported
        ]:
            for name in unsuited:
                ported.pop(name, None)
                self.adapted[name] = "a callback adds it beside a pass that stays a legacy one"
        for each in ported.values():
            self.draft.join(each.draft)
        for each in passes:
            if each.of_class in ported and (statement := self._statement(each)):
                self.draft.statement(unit, statement)
        self._drop_ids([member[:2] for each in ported.values() for member in each.ids])

    def _drop_ids(self, names: Sequence[tuple[Unit, Node]]) -> None:
        for unit, statement in dict.fromkeys(
            (unit, next(around(node, "declaration"))) for unit, node in names
        ):
            gone = {node.start_byte for other, node in names if other is unit}
            kept = [
                unit.spelled(each)
                for each in statement.children_by_field_name("declarator")
                if each.start_byte not in gone
            ]
            self.draft.statement(unit, statement, f"char {', '.join(kept)};" * bool(kept))

    def _registering(self, unit: Unit, others: Sequence[str], is_hooked: bool) -> str:
        """Writes the function that registers what a file has, and gives its name. Empty if it has nothing."""
        ported, is_home = self.ported[unit], unit is self.home
        declarations = ["".join(f"void {name}(llvm::PassBuilder &PB);\n" for name in others)]
        statements = [f"{name}(PB);" for name in others]
        added: dict[str, dict[str, str]] = {"Function": {}, "Module": {}}
        for each in self.plugin.passes:
            own = self.ported[each.unit].get(each.of_class)
            if own and each.unit is unit:
                declarations += self._offer_ported(each, own, added[own.level.capitalize()])
            elif is_home and not own:
                self._offer_adapted(each, added["Module"])
        statements += [_parsing(kind, passes) for kind, passes in added.items() if passes]
        for callback in () if is_hooked else self.callbacks[unit]:
            statements += hooks.rewritten(callback, ported, self.releases[-1], self.library, self.draft)
            self.mended[unit.path] += [span_of(callback.node)] * callback.suits(ported)
        if not statements:
            return ""
        body = "\n".join(statements)
        wanted = {"manager": "egacyP", "names": "legacyP", "printer": "legacyPrinter"}
        declarations += [_adaptor(part).removesuffix("\n") for part, sign in wanted.items() if sign in body]
        self.draft.include(unit, "llvm/Passes/PassBuilder.h", *_OF_ADAPTOR * ("egacyP" in body))
        stem = "" if is_home else os.path.basename(unit.path).partition(".")[0]
        name = "register" + "".join(
            word[:1].upper() + word[1:] for word in re.split(r"[\W_]+", f"{self.plugin.name} {stem}")
        )
        name += "Callbacks" + str(
            sum(
                os.path.basename(o.path).startswith(f"{stem}.")
                for o in self.plugin.units[: self.plugin.units.index(unit)]
            )
            or ""
        )
        function = f"{'static ' * is_home}void {name}(llvm::PassBuilder &PB) {{\n{indented(body)}\n}}\n"
        self._append(unit, "\n".join([*filter(None, declarations), function]))
        return name

    def _name(self, legacy: str) -> str:
        """opt looks among its own passes first."""
        is_taken = self.library.catalog(self.releases[-1]).find(legacy) or legacy == SHARED_MANAGER
        return f"own-{legacy}" if is_taken else legacy

    def _offer_ported(self, registered: Registered, ported: Ported, added: dict[str, str]) -> Iterator[str]:
        name = self._name(registered.name)
        added[name] = f"{ported.spelling}()"
        printer = f"print<{name}>" * ported.prints
        self.offers[registered.name] = Offer(
            name, self.plugin.name, ported.level, printer, False, False, ported.asks_aliasing
        )
        if printer and (statement := self._statement(registered)):
            about = registered.unit.spelled(constructor_arguments(statement)[1])
            added[printer] = f"{registered.of_class}Printer()"
            yield _printer(registered.of_class, ported, about)

    def _offer_adapted(self, registered: Registered, added: dict[str, str]) -> None:
        name, printer = self._name(registered.name), ""
        added[name] = f'legacyPass("{registered.name}")'
        added[SHARED_MANAGER] = added.pop(SHARED_MANAGER, "legacyPasses(Inner)")
        users = self.plugin.users(registered.of_class, registered.unit)
        code = "".join(unit.code(node) for unit in users for node in unit.definition(registered.of_class))
        if (base := re.search(r"\b(Function|Module)Pass\b", code)) and re.search(
            r"\bprint\s*\([^()]*,", code
        ):
            printer = f"print<{name}>"
            added[printer] = f'legacyPrinter("{registered.name}", {str(base[1] == "Function").lower()})'
        self.offers[registered.name] = Offer(
            name, self.plugin.name, "module", printer, False, name == registered.name
        )
        gone = (
            each
            for each in storage.shipped("analyses")["gone"]
            if any(any(unit.named(each)) for unit in users)
        )
        self.draft.risks += [
            f"`{registered.of_class}` uses `{each}`, which LLVM has since removed" for each in gone
        ]

    def _append(self, unit: Unit, code: str) -> None:
        kept = unit.text
        for edit in sorted(Page(kept).tidied(self.draft.edits.get(unit, ())), reverse=True):
            kept = kept[: edit.span.start] + edit.text + kept[edit.span.end :]
        is_apart = re.search(r"\n[ \t]*\r?\n\Z", kept[-200:])
        self.draft.lines(unit, len(unit.text), code if is_apart else f"\n{code}")

    def _enter(self, name: str) -> None:
        """Writes the entry point, or has the one that is there call the new function."""
        unit, draft = self.home, self.draft
        if self.entry is None:
            folders = dict.fromkeys(
                "Plugins" if each >= _PLUGIN_HEADER_MOVED else "Passes" for each in self.releases
            )
            header, *later = (f"llvm/{folder}/PassPlugin.h" for folder in folders)
            choice = '#if __has_include("{0}")\n#include "{0}"\n#else\n#include "{1}"\n#endif\n\n'
            draft.include(unit, *[header] * (not later))
            info = f'{{LLVM_PLUGIN_API_VERSION, "{re.sub(r"[^A-Za-z0-9_.-]", "", self.plugin.name)}", LLVM_VERSION_STRING, {name}}}'
            head = f'extern "C" LLVM_ATTRIBUTE_WEAK llvm::PassPluginLibraryInfo {ENTRY}()'
            self._append(
                unit, f"{choice.format(*later, header) if later else ''}{head} {{\n  return {info};\n}}"
            )
            return
        takers = (
            next(around(whole_name(node), "parameter_declaration"), None)
            for node in unit.named("PassBuilder")
        )
        owners = (
            (taker, next(around(taker, "lambda_expression", "function_definition", "declaration")))
            for taker in takers
            if taker
        )
        bodies = [(declared(taker), body) for taker, owner in owners if (body := field(owner, "body"))]
        if len(bodies) != 1 or not (builder := bodies[0][0]) or not parts(body := bodies[0][1]):
            raise Unwritable(f"its `{ENTRY}` has no one place for more passes")
        outermost = [
            body,
            *around(
                body, "function_definition", "namespace_definition", "linkage_specification", "declaration"
            ),
        ][-1]
        page, first = Page(unit.text), parts(body)[0].start_byte
        draft.lines(
            unit, page.line_start(outermost.start_byte), f"static void {name}(llvm::PassBuilder &PB);\n\n"
        )
        draft.insert(unit, first, f"{name}({unit.code(builder)});{page.newline}{page.indent(first)}")

    def _drop_builder_header(self, unit: Unit) -> None:
        mended = self.mended[unit.path]
        uses = (node for name in ("PassManagerBuilder", HOOK) for node in unit.named(name))
        if self.callbacks[unit] and all(
            any(start <= use.start_byte < end for start, end in mended) for use in uses
        ):
            for include in _BUILDER_HEADER.finditer(unit.text):
                self.draft.statement(unit, Span(*include.span()))
                mended.append(Span(*include.span(1)))

    def _edits(self, unit: Unit) -> list[Edit]:
        page, edits = Page(unit.text), self.draft.edits[unit]
        places = [edit.span.start for edit in edits if edit.text]
        includes = including(page, self.draft.includes.get(unit, ()), edits, places) if places else []
        tidy = [
            edit for edit in page.tidied([*includes, *edits]) if edit.text or edit.span.start < edit.span.end
        ]
        if any(first.span.end > second.span.start for first, second in pairwise(tidy)):
            raise Unwritable(f"two changes in {os.path.basename(unit.path)} fall on the same text")
        return tidy


def _parsing(kind: str, added: Mapping[str, str]) -> str:
    inner = " Inner" * (SHARED_MANAGER in added)
    tests = [
        f'if (Name == "{name}") {{\n  PM.addPass({made});\n  return true;\n}}' for name, made in added.items()
    ]
    head = f"[](llvm::StringRef Name, llvm::{kind}PassManager &PM, llvm::ArrayRef<llvm::PassBuilder::PipelineElement>{inner}) {{"
    body = indented("\n".join([*tests, "return false;"]))
    return "PB.registerPipelineParsingCallback(\n" + indented(f"{head}\n{body}\n}});")


def _printer(name: str, ported: Ported, about: str) -> str:
    kind, unit = ported.kind, ported.kind[0]
    where, module = (
        (""" for function '" << F.getName() << "'""", "F.getParent()") if unit == "F" else ("", "&M")
    )
    return f"""\
namespace {{
// Runs the pass and prints it, as `opt -analyze` did.
struct {name}Printer : llvm::PassInfoMixin<{name}Printer> {{
  {ported.spelling} Printed;

  llvm::PreservedAnalyses run(llvm::{kind} &{unit}, llvm::{kind}AnalysisManager &AM) {{
    llvm::PreservedAnalyses Preserved = Printed.run({unit}, AM);
    llvm::errs() << "Printing analysis '" << {about} << "'{where}:\\n";
    Printed.print(llvm::errs(), {module});
    return Preserved;
  }}

  static bool isRequired() {{ return true; }}
}};
}} // namespace
"""
