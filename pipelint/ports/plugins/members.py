"""A legacy pass class as it stands: its members, wherever they are defined, and whether it is a plain one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from pipelint.languages.compiled.classes import Unit, around, declared, parent, signature, whole_name
from pipelint.languages.syntax_trees import field, parts
from pipelint.ports.plugins.draft import Unsure
from pipelint.text.searching import occurrences

ENTRIES = {"FunctionPass": "Function", "ModulePass": "Module"}
OF_PASS = ("doInitialization", "doFinalization", "releaseMemory", "print", "getPassName")
"""Virtual methods that may stay, as plain ones."""

_OF_MIXIN = ("run", "name", "isRequired", "printPipeline")
_LEGACY_ONLY = re.compile(
    r"\b(?:getAnalysis(?:IfAvailable|ID|ToUpdate)|mustPreserveAnalysisID|getResolver|getPassID|verifyAnalysis)\b"
    r"|&\s*ID\b|\b(?:Function|Module)?Pass::(?!getAnalysis)"
)
_IMMOVABLE = re.compile(
    r"\b(mutex|atomic|IRBuilder|ValueMap|ValueToValueMapTy|raw_\w+stream|LLVMContext)\b[^*&(]*$"
)
_CHANGES_IR = re.compile(
    r"\bIRBuilder\b|\bnew (?:llvm::)?(?:\w+Inst|GlobalVariable)\b|::Create\w*\(|\b(?:Split|Clone|Inline)\w+\("
    r"|[.>](?:(?:erase|remove)FromParent|replace\w*Uses\w*|set(?:Operand|Successor)|splitBasicBlock"
    r"|(?:insert|move)(?:Before|After))\("
)


class Member(NamedTuple):
    unit: Unit
    node: Node  # a declaration or a definition
    is_public: bool = True

    @property
    def body(self) -> Node | None:
        return field(self.node, "body")

    @property
    def is_trivial(self) -> bool:
        return re.fullmatch(r"(?:\{\s*(?:return false;\s*)?\})?", self.unit.code(self.body)) is not None


class PassClass:
    """Raises `Unsure` for a class that is no plain function or module pass.

    `users` are the files that may name it, and `accounted` the nodes there that register it.
    """

    def __init__(self, name: str, users: Sequence[Unit], accounted: Sequence[tuple[Unit, Node]]) -> None:
        self.name, self.users = name, users
        found = [(unit, node) for unit in users for node in unit.definition(name)]
        if (
            len(found) != 1
            or not found[0][0].is_readable(found[0][1])
            or any(around(found[0][1], "template_declaration"))
        ):
            raise Unsure("its definition cannot be read as one plain class")
        self.unit, self.node = found[0]
        bases = [
            base for part in self.node.children if part.type == "base_class_clause" for base in parts(part)
        ]
        self._bases = [base for base in bases if base.type != "access_specifier"]
        base = next((base for base in self._bases if self.unit.last_name(base) in ENTRIES), None)
        if base is None:
            raise Unsure(f"its base class is `{self.unit.last_name(next(iter(self._bases), None))}`")
        self.base, self.kind = base, ENTRIES[self.unit.last_name(base)]
        self.members: dict[str, list[Member]] = {}
        for member_name, member in (*self._inside(), *self._outside(accounted)):
            self.members.setdefault(member_name, []).append(member)
        self._require_plain()

    def _inside(self) -> Iterator[tuple[str, Member]]:
        is_public = self.node.type == "struct_specifier"
        for node in parts(field(self.node, "body")):
            if node.type == "access_specifier":
                is_public = self.unit.code(node) == "public"
            else:
                name = self.unit.last_name(field(signature(node), "declarator") or declared(node))
                yield name, Member(self.unit, node, is_public)

    def _outside(self, accounted: Sequence[tuple[Unit, Node]]) -> Iterator[tuple[str, Member]]:
        for unit in self.users:
            if unit.is_in_macro(self.name) or unit.is_in_macro("getAnalysis"):
                raise Unsure("a macro names it, or asks for an analysis")
            own = [node for other, node in (*accounted, (self.unit, self.node)) if other is unit]
            for mention in unit.named(self.name):
                if any(node.start_byte <= mention.start_byte < node.end_byte for node in own):
                    continue
                name = whole_name(mention)
                is_scope = mention.type == "namespace_identifier"
                outer = next(around(name, "function_definition", "declaration"), None)
                if is_scope and outer and parent(name, "function_declarator"):
                    own.append(outer)
                    yield unit.last_name(name), Member(unit, outer)
                elif is_scope and outer and unit.last_name(name) == "ID" and field(outer, "type"):
                    if unit.code(field(outer, "type")) != "char":
                        raise Unsure("other code takes its `ID`")
                    yield "ID", Member(unit, name)
                elif not is_scope and not (mention.parent and mention.parent.type.endswith("_specifier")):
                    raise Unsure("other code uses its class")

    def _require_plain(self) -> None:
        entry = self.members.get(f"runOn{self.kind}", [])
        if sum(bool(member.body) for member in entry) != 1 or len(entry) > 2:
            raise Unsure(f"it has not just one `runOn{self.kind}`")
        if not all(member.is_public for member in (*entry, *self.members.get("print", ()))):
            raise Unsure("its methods are not public")
        for name, members in self.members.items():
            for member in members:
                self._require_kept(name, member)
                self._require_movable(name, member)

    def _require_kept(self, name: str, member: Member) -> None:
        unit, node, _ = member
        known = (*OF_PASS, f"runOn{self.kind}", "getAnalysisUsage", f"~{self.name}")
        overrides = name not in known and any(unit.named("override", signature(node) or node))
        if name in _OF_MIXIN or (overrides and not self._bases[1:]) or not unit.is_readable(node):
            raise Unsure(f"its member `{name}` cannot be kept")
        if found := _LEGACY_ONLY.search(unit.code(node)):
            raise Unsure(f"it uses `{found[0]}`")
        for own in unit.named("this", node):
            if not (parent(own, "field_expression") or parent(own, "lambda_capture_specifier")):
                raise Unsure("it hands itself to other code")

    def _require_movable(self, name: str, member: Member) -> None:
        """opt makes a pass twice as it parses a pipeline, moves it into place, and destroys what is left."""
        unit, node, _ = member
        if not signature(node) and (found := _IMMOVABLE.search(unit.code(node))):
            raise Unsure(f"it holds a `{found[1]}`")
        if (name == f"~{self.name}" and not member.is_trivial) or (
            name == self.name and "(" in unit.code(member.body)
        ):
            raise Unsure("its constructor or its destructor does work")
        initial = unit.code(node if name == self.name else field(node, "default_value"))
        own = unit.code(signature(node)) + " ID"
        for held in re.findall(r"(?:(?<!&)&|[({,])\s*(\w+)\b(?!\s*[({])|(this)", initial):
            if held[1] or (held[0] in self.members and not any(occurrences(held[0], own))):
                raise Unsure("one of its members may point into it")

    def uses(self, name: str) -> Iterator[tuple[Member, Node]]:
        """Where the bodies of its methods have this name, but for a member of another object."""
        for member in (member for each in self.members.values() for member in each if member.body):
            for node in member.unit.named(name, member.body):
                access = parent(whole_name(node), "field_expression")
                if not access or member.unit.code(field(access, "argument")) == "this":
                    yield member, node

    @property
    def may_change_ir(self) -> bool:
        return any(map(_changes_ir, self.users))


@lru_cache(maxsize=16)
def _changes_ir(unit: Unit) -> bool:
    return _CHANGES_IR.search(unit.whole_code) is not None
