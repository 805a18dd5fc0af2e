"""The port of one library: its classes, its hooks, and one `llvmGetPassPluginInfo` with all of its passes."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from pipelint.dialect import storage
from pipelint.languages.compiled.classes import (
    SCOPES,
    Unit,
    around,
    constructor_arguments,
)
from pipelint.languages.compiled.registrations import ENTRY, HOOK
from pipelint.languages.syntax_trees import span_of
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.catalog.plugins import FIRST_PORT, SHARED_MANAGER, Offer
from pipelint.model import Edit, Release, Span, Unwritable, starts_within
from pipelint.ports.plugins import classes, hooks
from pipelint.ports.plugins.classes import Ported
from pipelint.ports.plugins.draft import Draft, Unsure, clashes, fresh
from pipelint.ports.plugins.entry import Registering, extend_entry, write_entry
from pipelint.ports.plugins.hooks import Callback
from pipelint.ports.plugins.members import Member, PassClass
from pipelint.text.searching import united

_BUILDER_HEADER = re.compile(r"""#\s*include\s*["<](llvm/Transforms/IPO/PassManagerBuilder\.h)[">]""")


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


class _Porting:
    def __init__(self, plugin: Plugin, releases: Sequence[Release], library: Library) -> None:
        self.plugin, self.releases, self.library, self.draft = plugin, releases, library, Draft()
        self.entry = next((unit for unit in plugin.units if any(unit.named(ENTRY))), None)
        self.home = self.entry or plugin.units[0]
        self.functions = {unit: Registering(unit) for unit in plugin.units}
        self.adapted: dict[str, str] = {}
        self.offers: dict[str, Offer] = {}
        self.mended: dict[str, list[Span]] = {}

    def port(self) -> PluginPort:
        # A library that already hooks itself into the new pipelines would run its passes twice.
        is_hooked = any("EPCallback" in unit.whole_code for unit in self.plugin.units)
        for unit in self.plugin.units:
            found = hooks.callbacks(unit)
            if found and unit.path in self.plugin.optional:
                raise Unwritable(f"{os.path.basename(unit.path)} may be built into another library")
            ported = self._classes(unit, [] if is_hooked else found)
            self._offer(unit, ported)
            self._hook(unit, found, None if is_hooked else ported)
        self._register()
        edits = {unit.path: self.draft.finished(unit) for unit in self.draft.edits}
        risks = list(dict.fromkeys(self.draft.risks))
        return PluginPort(edits, self.offers, self.adapted, risks, self.mended)

    def _classes(self, unit: Unit, found: Sequence[Callback]) -> dict[str, Ported]:
        """Ports those that a file registers, as far as that is sure."""
        uses: dict[str, list[Node | None]] = {}
        for each in (each for each in self.plugin.passes if each.unit is unit):
            uses.setdefault(each.of_class, []).append(_variable(each))
        for callback in found:
            for made in filter(callback.class_of, callback.passes):
                uses.setdefault(callback.class_of(made), []).append(made)
        ported = {}
        for name, nodes in uses.items():
            try:
                if None in nodes or unit.path in self.plugin.optional:
                    raise Unsure("no plain `RegisterPass` in a file that is always built registers it")
                if name in clashes(unit):
                    raise Unsure("LLVM has a class of the same name")
                accounted = [(unit, node) for node in nodes if node]
                ported[name] = classes.port(PassClass(name, self.plugin.users(name, unit), accounted))
            except Unsure as reason:
                self.adapted[name] = str(reason)
        # A callback fills either a new manager or a legacy one.
        while (
            mixed := {c.class_of(made) for c in found if not c.suits(ported) for made in c.passes}
            & ported.keys()
        ):
            ported = {name: each for name, each in ported.items() if name not in mixed}
            self.adapted |= dict.fromkeys(sorted(mixed), "a callback adds it beside a pass that has no port")
        for own in ported.values():
            self.draft.join(own.draft)
        self._drop_ids([member for own in ported.values() for member in own.ids])
        return ported

    def _drop_ids(self, ids: Sequence[Member]) -> None:
        """One statement may define those of several classes."""
        gone = {(member.unit, member.node.start_byte) for member in ids}
        for unit, statement in dict.fromkeys((m.unit, next(around(m.node, "declaration"))) for m in ids):
            declarators = statement.children_by_field_name("declarator")
            kept = [unit.spelled(each) for each in declarators if (unit, each.start_byte) not in gone]
            self.draft.statement(unit, statement, f"char {', '.join(kept)};" if kept else "")

    def _offer(self, unit: Unit, ported: Mapping[str, Ported]) -> None:
        for each in (each for each in self.plugin.passes if each.unit is unit):
            # opt looks among its own passes first.
            is_taken = self.library.catalog(self.releases[-1]).find(each.name) or each.name == SHARED_MANAGER
            name = f"own-{each.name}" if is_taken else each.name
            offer = Offer(name, self.plugin.name, "module", is_made=False)
            if (own := ported.get(each.of_class)) and (variable := _variable(each)):
                about = unit.spelled(constructor_arguments(variable)[1])
                printer = self.functions[unit].add_ported(name, own, about)
                self.draft.statement(unit, variable)
                offer = offer._replace(level=own.level, printer=printer, asks_aliasing=own.asks_aliasing)
            else:
                printer = self.functions[self.home].add_adapted(name, each.name, self._look_over(each))
                offer = offer._replace(printer=printer, is_adapted=not is_taken)
            self.offers[each.name] = offer

    def _look_over(self, adapted: Registered) -> str:
        """Notes what a class that stays as it is can no longer have. Gives its kind if it has a `print`."""
        users = self.plugin.users(adapted.of_class, adapted.unit)
        for name in storage.shipped("analyses")["gone"]:
            if any(name in unit.text and any(unit.named(name)) for unit in users):
                self.draft.risks.append(f"`{adapted.of_class}` may need `{name}`, which LLVM has removed")
        code = "".join(unit.code(node) for unit in users for node in unit.definition(adapted.of_class))
        base = re.search(r"\b(Function|Module)Pass\b", code)
        return base[1] if base and re.search(r"\bprint\s*\([^()]*,", code) else ""

    def _hook(self, unit: Unit, found: Sequence[Callback], ported: Mapping[str, Ported] | None) -> None:
        """With no `ported`, the hooks just go."""
        function, mended = self.functions[unit], list(hooks.spans(found))
        function.is_needed_above = bool(found)
        for callback in found:
            if ported is None:
                hooks.remove(callback, self.draft)
            else:
                release = self.releases[-1]
                function.statements += hooks.rewritten(callback, ported, release, self.library, self.draft)
            if ported is None or callback.suits(ported):
                mended.append(span_of(callback.node))
            else:
                function.use_adaptor()
                self.draft.risks.append(f"an adaptor runs the passes that `{callback.hooks[0].point}` gets")
        mended = self.mended[unit.path] = united(mended)
        uses = (span_of(node) for name in ("PassManagerBuilder", HOOK) for node in unit.named(name))
        if found and all(starts_within(use, mended) for use in uses):
            for include in _BUILDER_HEADER.finditer(unit.text):
                self.draft.statement(unit, Span(*include.span()))
                mended.append(Span(*include.span(1)))

    def _register(self) -> None:
        """Several libraries may be loaded together, so the functions have the name of theirs."""
        others: list[str] = []
        for unit in (unit for unit in self.plugin.units if unit is not self.home):
            name = _camel(f"register {self.plugin.name} {os.path.basename(unit.path).partition('.')[0]}")
            name += str(len(others)) * (name in others)
            if self.functions[unit].write(self.draft, f"void {name}"):
                others.append(name)
        name = fresh(_camel(f"register {self.plugin.name} callbacks"), [self.home])
        self.functions[self.home].call(others)
        if not self.functions[self.home].write(self.draft, f"static void {name}"):
            return
        if self.entry:
            extend_entry(self.draft, self.home, name)
        else:
            write_entry(self.draft, self.home, self.plugin.name, name, self.releases)


def _variable(registered: Registered) -> Node | None:
    """That of a `RegisterPass` which is compiled whenever its file is."""
    unit, (start, end) = registered.unit, registered.span
    node = unit.root.descendant_for_byte_range(start, end)
    if not node or unit.spelled(node) != "RegisterPass" or unit.conditions(start):
        return None
    variable = next(around(node, "declaration"), None)
    is_global = variable and variable.parent and variable.parent.type in SCOPES
    return variable if variable and is_global and constructor_arguments(variable)[1:] else None


def _camel(words: str) -> str:
    first, *rest = re.findall(r"[A-Za-z0-9]+", words)
    return "".join([first, *(word[0].upper() + word[1:] for word in rest)])
