"""The true port of a plain function or module pass: its class becomes one of the new manager."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from pipelint.dialect import storage
from pipelint.languages.compiled.classes import (
    around,
    declared,
    parameters,
    parent,
    signature,
    statement_span,
    whole_name,
)
from pipelint.languages.syntax_trees import field, parts
from pipelint.model import Level, Span
from pipelint.ports.plugins.draft import Draft, Unsure, fresh, indented
from pipelint.ports.plugins.members import OF_PASS, Member, PassClass

_ALL, _NONE = "llvm::PreservedAnalyses::all()", "llvm::PreservedAnalyses::none()"
_USAGE = re.compile(
    r"\w+\.(?:addRequired\w*?(?:<\s*(?:llvm::)?(\w+)\s*>\s*\(|ID\(\s*(?:llvm::)?(\w+))\s*\)|(?:add|set)Preserve\w+[^;]*);"
    r"|[\w:]+::getAnalysisUsage\(\w+\);"
)
_OPERANDS = (
    "identifier",
    "call_expression",
    "parenthesized_expression",
    "field_expression",
    "unary_expression",
)
_REQUIRED = """
// Like a legacy pass, it also runs on functions that are `optnone`.
static bool isRequired() { return true; }"""
_REST_OF_LINE = re.compile(r"[ \t]*(?://.*)?\r?\n(?P<member>[ \t]*[\w/])?")
_PROXY = "getResult<llvm::FunctionAnalysisManagerModuleProxy>"


class Ported(NamedTuple):
    draft: Draft
    spelling: str  # of the class, at the end of its file
    level: Level
    kind: str  # what its `run` takes
    prints: bool
    asks_aliasing: bool
    ids: list[Member]  # the definitions of its `ID`, which may share a statement with another class's


class _Asked(NamedTuple):
    """One `getAnalysis<Wrapper>(unit).getter(unit)`."""

    member: Member
    call: Node
    pair: storage.Document
    subject: str  # empty for the unit that the pass runs on


def port(legacy: PassClass) -> Ported:
    """Raises `Unsure`."""
    return _Porting(legacy).ported()


class _Porting:
    def __init__(self, legacy: PassClass) -> None:
        self.legacy, self.kind, self.draft = legacy, legacy.kind, Draft()
        self.entries = legacy.members[f"runOn{self.kind}"]
        self.entry = next(member for member in self.entries if member.body)
        self.asked = list(self._asked())
        self.ends = [
            name for name in OF_PASS[:2] if not all(m.is_trivial for m in legacy.members.get(name, ()))
        ]
        name = declared(parameters(self.entry.node)[0])
        is_free = not any(self.entry.unit.named(self.kind[0], self.entry.body))
        self.subject = self.entry.unit.code(name) or (
            self.kind[0] if is_free else fresh("Unit", legacy.users)
        )
        self.manager = fresh(f"{self.kind[0]}AM", legacy.users)
        self.of_functions = self.manager if self.kind == "Function" else fresh("FAM", legacy.users)
        self.current = fresh(f"Current{self.kind}", legacy.users) if self._needs_members() else ""

    def _asked(self) -> Iterator[_Asked]:
        for member, node in self.legacy.uses("getAnalysis"):
            unit, name = member.unit, whole_name(node)
            asking = parent(parent(name, "field_expression") or name, "call_expression")
            getter = parent(asking, "field_expression")
            call = parent(getter, "call_expression")
            wrapper = unit.last_name(next(iter(parts(field(node.parent, "arguments"))), None))
            pair = storage.shipped("analyses")["wrappers"].get(wrapper)
            if pair is None:
                raise Unsure(f"it asks for `{wrapper}`, which the new manager does not have")
            if not (call and unit.code(field(getter, "field")) == pair["getter"]):
                raise Unsure(f"it asks for `{wrapper}` without calling its getter at once")
            given = [unit.spelled(each) for own in (asking, call) for each in parts(field(own, "arguments"))]
            if pair["unit"] != self.kind and not (given and self.kind == "Module"):
                raise Unsure(f"it asks for `{wrapper}`, which is of another level")
            yield _Asked(member, call, pair, next(iter(given), ""))

    def _needs_members(self) -> bool:
        """Whether some code asks for an analysis where the parameters of `run` cannot be seen."""
        unit, body = self.entry.unit, self.entry.body
        owners = ((node, node.parent) for node in unit.named(self.subject, body))
        is_hidden = any(
            owner and (field(owner, "declarator") == node or owner.type == "reference_declarator")
            for node, owner in owners
        )
        return any(
            each.member != self.entry
            or any(around(each.call, "lambda_expression"))
            or (is_hidden and not each.subject)
            for each in self.asked
        )

    def ported(self) -> Ported:
        legacy, members = self.legacy, self.legacy.members
        prints = "print" in members
        if any(legacy.uses(f"runOn{self.kind}")) or (self.ends and prints):
            raise Unsure("its methods call each other in an order that the new manager lacks")
        if any(each.member in members.get(name, ()) for each in self.asked for name in OF_PASS):
            raise Unsure("it asks for an analysis outside its run")
        self.draft.replace(legacy.unit, legacy.base, f"llvm::PassInfoMixin<{legacy.name}>")
        self.draft.include(legacy.unit, "llvm/IR/PassManager.h")
        self._identity()
        self._constructors()
        self._other_virtuals()
        self._analyses()
        self._skips()
        self._entry([*self._required(), *["releaseMemory();"] * ("releaseMemory" in members)])
        level: Level = "function" if self.kind == "Function" and not self.ends else "module"
        aliasing = any(re.search("AA|Memory|Dependence", each.pair["analysis"]) for each in self.asked)
        spelling = legacy.unit.qualified(legacy.node, legacy.name)
        return Ported(self.draft, spelling, level, self.kind, prints, aliasing, members.get("ID", [])[1:])

    def _identity(self) -> None:
        """The `ID` goes, and the members that stand in for `getAnalysis` take its line."""
        legacy = self.legacy
        if (
            "ID" not in legacy.members
            or len(legacy.members["ID"][0].node.children_by_field_name("declarator")) != 1
        ):
            raise Unsure("its `ID` is not declared by itself")
        unit, node, _ = legacy.members["ID"][0]
        managers = {self.manager: self.kind}
        if self._of_functions:
            managers[self.of_functions] = "Function"
        held = [f"llvm::{kind}AnalysisManager *{name} = nullptr;" for name, kind in managers.items()]
        held = [*held, f"llvm::{self.kind} *{self.current} = nullptr;"] if self.current else []
        remark = node.next_sibling
        is_remark = remark and remark.type == "comment" and remark.start_point.row == node.end_point.row
        end = (remark if remark and is_remark else node).end_byte
        self.draft.statement(unit, Span(node.start_byte, len(unit.text[:end].rstrip("\r"))), "\n".join(held))

    def _constructors(self) -> None:
        """One that only hands the `ID` to the base class goes, and so does an empty destructor."""
        legacy = self.legacy
        constructors = legacy.members.get(legacy.name, [])
        lists = [
            (m, part)
            for m in constructors
            for part in m.node.children
            if part.type == "field_initializer_list"
        ]
        is_idle = all(m.is_trivial and not parameters(m.node) for m in constructors)
        if is_idle and all(len(parts(initializers)) == 1 for _, initializers in lists):
            self._delete(legacy.name)
        else:
            for member, initializers in lists:
                self._drop_base(member, initializers)
        self._delete(f"~{legacy.name}")

    def _drop_base(self, constructor: Member, initializers: Node) -> None:
        unit, items = constructor.unit, parts(initializers)
        for index, item in enumerate(items):
            if unit.last_name(parts(item)[0]) != f"{self.kind}Pass":
                continue
            if items[index + 1 :]:
                span = Span(item.start_byte, items[index + 1].start_byte)
            else:
                span = Span(
                    (items[index - 1] if index else signature(constructor.node) or item).end_byte,
                    item.end_byte,
                )
            self.draft.replace(unit, span, "")

    def _delete(self, name: str) -> None:
        """The comments inside a method stay, in its place."""
        for unit, node, _ in self.legacy.members.get(name, ()):
            body = field(node, "body")
            remarks = [
                unit.spelled(part).strip()
                for part in (body.children if body else ())
                if part.type == "comment"
            ]
            self.draft.statement(
                unit, node, "\n".join(line.strip() for text in remarks for line in text.splitlines())
            )

    def _other_virtuals(self) -> None:
        for name in OF_PASS:
            members, is_used = self.legacy.members.get(name, ()), any(self.legacy.uses(name))
            if is_used and not members and name != "print":
                raise Unsure(f"it calls the `{name}` of its base class")
            if is_used or name in (*self.ends, "releaseMemory", "print"):
                for member in members:
                    self._devirtualize(member)
            else:
                self._delete(name)

    def _devirtualize(self, member: Member) -> None:
        words = [*member.node.children, *(found.children if (found := signature(member.node)) else ())]
        for word in words:
            if word.type in ("virtual", "virtual_specifier"):
                self.draft.drop_word(member.unit, word)

    @property
    def _of_functions(self) -> list[_Asked]:
        """The analyses of functions that a module pass asks for."""
        return [each for each in self.asked if each.pair["unit"] != self.kind]

    def _analyses(self) -> None:
        names = [each.pair["analysis"] for each in self._of_functions]
        if names and self.legacy.may_change_ir:
            if len(set(names)) < len(names):
                raise Unsure("it may ask again for the analysis of a function that it has changed")
            self.draft.risks.append(
                f"`{self.legacy.name}` gets a cached `{names[0]}`, which is stale once it has changed "
                "that function"
            )
        for member, call, pair, subject in self.asked:
            manager = self.manager if pair["unit"] == self.kind else self.of_functions
            subject = subject or (f"*{self.current}" if self.current else self.subject)
            result = f"{manager}{'->' if self.current else '.'}getResult<llvm::{pair['analysis']}>({subject})"
            self.draft.replace(member.unit, call, result + pair["then"])

    def _skips(self) -> None:
        for member, node in self.legacy.uses(f"skip{self.kind}"):
            call = parent(parent(node, "field_expression") or node, "call_expression")
            given = parts(field(call, "arguments"))
            if not (call and given and given[0].type == "identifier"):
                raise Unsure(f"it calls `skip{self.kind}` in a way that is not followed")
            is_skipped = f"{member.unit.code(given[0])}.hasOptNone()" if self.kind == "Function" else "false"
            self.draft.replace(member.unit, call, is_skipped)

    def _required(self) -> Iterator[str]:
        """These ran on `optnone` functions too, which they would not as passes of the pipeline."""
        facts = storage.shipped("analyses")
        for member in self.legacy.members.get("getAnalysisUsage", ()):
            for statement in parts(member.body):
                if not (usage := _USAGE.fullmatch(member.unit.code(statement))):
                    raise Unsure("its `getAnalysisUsage` is no plain list")
                name = usage[1] or usage[2]
                if self.kind == "Function" and (found := facts["transformations"].get(name)):
                    self.draft.include(self.entry.unit, found["header"])
                    given, manager = self.subject, self._parameter
                    yield f"{manager}.invalidate({given}, llvm::{found['pass']}().run({given}, {manager}));"
                elif name and name not in facts["wrappers"]:
                    raise Unsure(f"it requires `{name}`")
        self._delete("getAnalysisUsage")

    @property
    def _parameter(self) -> str:
        return fresh("AM", self.legacy.users) if self.current else self.manager

    def _entry(self, opening: list[str]) -> None:
        draft, subject, parameter = self.draft, self.subject, self._parameter
        proxy = f"{parameter}.{_PROXY}({subject}).getManager();"
        held = [f"{self.manager} = &{parameter};", f"{self.current} = &{subject};"] if self.current else []
        if self._of_functions:
            held.append(
                f"{self.of_functions} = &{proxy}" if self.current else f"auto &{self.of_functions} = {proxy}"
            )
        opening = [*held, *opening]
        is_used = bool(self.asked) or any(parameter in line for line in opening)
        name = "runOnModule" if self.ends and self.kind == "Module" else "run"
        for member in self.entries:
            unit, node, first = member.unit, member.node, parameters(member.node)[0]
            self._devirtualize(member)
            draft.replace(unit, field(node, "type") or node, "llvm::PreservedAnalyses")
            draft.replace(unit, next(unit.named(f"runOn{self.kind}", node)), name)
            own = subject * (is_used and member is self.entry and not declared(first))
            draft.insert(
                unit, first.end_byte, f"{own}, llvm::{self.kind}AnalysisManager &{parameter * is_used}"
            )
        self._open(opening)
        self._returns()
        unit, node, _ = self.entries[0]
        more = self._driver(name) + _REQUIRED
        end, page = statement_span(node).end, unit.page
        if not (rest := _REST_OF_LINE.match(unit.text, end)):
            raise Unsure("its members share a line")
        draft.lines(unit, end, more + "\n\n" * bool(rest["member"]), page.indent(node.start_byte))

    def _open(self, opening: list[str]) -> None:
        unit, body = self.entry.unit, self.entry.body
        assert body
        first = body.children[1]
        is_apart = first.start_point.row > body.start_point.row
        indent = unit.page.indent(first.start_byte)
        if opening and is_apart:
            self.draft.lines(unit, body.start_byte + 1, "\n".join(opening), indent)
        elif opening:
            self.draft.insert(unit, body.start_byte + 1, " " + " ".join(opening))

    def _returns(self) -> None:
        unit, body = self.entry.unit, self.entry.body
        assert body
        owners = ("lambda_expression", "function_definition")
        statements = [
            node.parent
            for node in unit.named("return", body)
            if next(around(node, *owners), None) == self.entry.node or (node.parent and node.parent.has_error)
        ]
        if any(not each or each.type != "return_statement" or each.has_error for each in statements):
            raise Unsure("a `return` of it cannot be read")
        values = [value for statement in statements for value in parts(statement)]
        # Many legacy passes return false whatever they do. The new manager keeps analyses for much longer.
        says_false = all(value.type == "false" for value in values)
        is_unset = all(value.type in ("false", "identifier") for value in values) and not re.search(
            r"\btrue\b|\|=", unit.code(body)
        )
        is_silent = (says_false or is_unset) and self.legacy.may_change_ir
        if unit.is_in_macro("return"):
            raise Unsure("a macro may return from it")
        for value in values:
            if is_silent or value.type in ("true", "false"):
                self.draft.replace(unit, value, _NONE if is_silent or value.type == "true" else _ALL)
            else:
                opener, closer = ("", "") if value.type in _OPERANDS else "()"
                self.draft.insert(unit, value.start_byte, opener)
                self.draft.insert(unit, value.end_byte, f"{closer} ? {_NONE} : {_ALL}")

    def _driver(self, name: str) -> str:
        """The new manager has no calls before and after the module, so a `run` on the module makes them."""
        if not self.ends:
            return ""
        self.draft.include(self.legacy.unit, "llvm/IR/Module.h")
        if "doInitialization" in self.ends:
            self.draft.risks.append(
                f"`{self.legacy.name}` is initialized at its turn, and not before all passes"
            )
        if "doFinalization" in self.ends:
            self.draft.risks.append(
                f"`{self.legacy.name}` is finalized at its turn, and not after all passes"
            )
        steps = {
            "Function": f"auto &FAM = MAM.{_PROXY}(M).getManager();\n"
            f"for (llvm::Function &F : M)\n  if (!F.isDeclaration())\n    FAM.invalidate(F, {name}(F, FAM));",
            "Module": f"{name}(M, MAM);",
        }
        lines = [
            *[f"if (doInitialization(M))\n  MAM.invalidate(M, {_NONE});"] * (OF_PASS[0] in self.ends),
            steps[self.kind],
            *["doFinalization(M);"] * (OF_PASS[1] in self.ends),
            f"return {_NONE};",
        ]
        head = "llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &MAM) {"
        return "\n".join(["", head, indented("\n".join(lines)), "}", ""])
