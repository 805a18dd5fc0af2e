"""What the names in a Python file mean: its imports, its variables, and its tests of the LLVM version."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import libcst as cst
from libcst.helpers import get_full_name_for_node

from pipelint.hosts.code.guards import VersionTests
from pipelint.hosts.code.python_tree import PythonTree
from pipelint.hosts.code.reader import PRINTS, Reader
from pipelint.hosts.code.rows import Push
from pipelint.hosts.code.values import Items, Value
from pipelint.hosts.code.variables import Effect, Variable, Write, holds
from pipelint.hosts.excerpt import View
from pipelint.model import Span

_MUTATORS = frozenset(["append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse"])
_PASSES_ON = frozenset(["join", "format", "str", "repr", "quote", "map", "list2cmdline"])
_BINDING_FIELDS = {
    cst.AssignTarget: "target",
    cst.AnnAssign: "target",
    cst.NamedExpr: "target",
    cst.For: "target",
    cst.CompFor: "target",
    cst.Del: "target",
    cst.Param: "name",
    cst.AsName: "name",
    cst.ImportAlias: "name",
    cst.FunctionDef: "name",
    cst.ClassDef: "name",
    cst.MatchAs: "name",
    cst.MatchStar: "name",
}


def last_name(node: cst.CSTNode) -> str:
    """`run` for `run` and for `subprocess.run`."""
    if isinstance(node, cst.Attribute):
        return node.attr.value
    return node.value if isinstance(node, cst.Name) else ""


def terms(node: cst.BaseExpression) -> list[cst.BaseExpression]:
    """The operands of a chain of `+`; any other expression is one."""
    found = []
    while isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add):
        found.append(node.right)
        node = node.left
    return [node, *reversed(found)]


class PythonNames(Reader[cst.CSTNode]):
    FUNCTIONS = frozenset(["FunctionDef", "Lambda"])
    LOOPS = frozenset(["For", "While"])
    BRANCHES = frozenset(["If", "Try", "TryStar", "MatchCase", "IfExp"])

    def __init__(self, document: View) -> None:
        super().__init__(document)
        self.tree = PythonTree(document.text)
        self._imports: dict[str, str] = {}
        self._mentions: dict[str, list[cst.CSTNode]] = {}
        self._declared_outside: set[tuple[cst.CSTNode, str]] = set()
        self._variables: dict[str, dict[cst.CSTNode, Variable]] = {}
        for node in self.tree.nodes:
            if isinstance(node, cst.Name):
                self._note_name(node, self.tree.parents[node])
            elif isinstance(node, cst.Import | cst.ImportFrom) and not isinstance(node.names, cst.ImportStar):
                package = (
                    get_full_name_for_node(node.module or "") if isinstance(node, cst.ImportFrom) else ""
                )
                for alias in node.names:
                    name = alias.evaluated_name
                    self._imports[alias.evaluated_alias or name] = f"{package}.{name}" if package else name

    def _note_name(self, name: cst.Name, parent: cst.CSTNode) -> None:
        if isinstance(parent, cst.NameItem):
            self._declared_outside.add((self._scopes(name)[0], name.value))
        elif not (isinstance(parent, cst.Arg) and parent.keyword is name):
            is_member = isinstance(parent, cst.Attribute) and parent.attr is name
            self._mentions.setdefault(name.value, []).append(parent if is_member else name)

    def span(self, node: cst.CSTNode) -> Span:
        return self.tree.span(node)

    def kind(self, node: cst.CSTNode) -> str:
        return type(node).__name__

    def ancestors(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        path = []
        while node in self.tree.parents:
            node = self.tree.parents[node]
            path.append(node)
        return path

    def qualified(self, node: cst.CSTNode) -> str:
        """`subprocess.run` for `sp.run` after `import subprocess as sp`."""
        names = []
        while isinstance(node, cst.Attribute):
            names.append(node.attr.value)
            node = node.value
        first = last_name(node)
        return ".".join([self._imports.get(first, first), *reversed(names)])

    def guarded_spans(self, tests: VersionTests) -> Iterator[Span]:
        for node in self.tree.nodes:
            if isinstance(node, cst.Decorator) and tests.include(self.source(node)):  # such as `skipif`
                yield self.span(self.tree.parents[node])
            if not isinstance(node, cst.If | cst.IfExp | cst.Match):
                continue
            if tests.include(self.source(node.subject if isinstance(node, cst.Match) else node.test)):
                span = self.span(node)
                if isinstance(node, cst.If) and (
                    _leaves(node.body) or (node.orelse and _leaves(node.orelse.body))
                ):
                    block = next(above for above in self.ancestors(node) if not isinstance(above, cst.If))
                    span = Span(span.start, self.span(block).end)
                yield span

    def _scopes(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        """Those in which a name here is looked up, innermost first."""
        ancestors = self.ancestors(node)
        is_parameter = isinstance(ancestors[0], cst.Param) and ancestors[0].name is node
        scopes: list[cst.CSTNode] = []
        for child, parent in zip([node, *ancestors], ancestors, strict=False):
            if isinstance(parent, cst.FunctionDef | cst.Lambda):
                inside = child is parent.body or is_parameter
            elif isinstance(parent, cst.ClassDef):
                inside = child is parent.body and not scopes
            else:
                inside = isinstance(parent, cst.BaseComp | cst.Module)
            if inside:
                scopes.append(parent)
        return scopes

    def _owners(self, node: cst.CSTNode) -> Sequence[cst.CSTNode]:
        """The scopes that may hold the variable that a name, `self.name` or `Class.name` means."""
        if not isinstance(node, cst.Attribute):
            scopes = self._scopes(node)
            return [
                scope for scope in scopes[:-1] if (scope, last_name(node)) not in self._declared_outside
            ] + scopes[-1:]
        owner = last_name(node.value)
        around = self.ancestors(node) if owner in ("self", "cls") else []
        named = [self.tree.parents[name] for name in self._mentions.get(owner, [])[:1]]
        return [scope for scope in around + named if isinstance(scope, cst.ClassDef)][:1]

    def variable(self, node: cst.CSTNode) -> Variable | None:
        name = last_name(node)
        if name not in self._variables:
            self._collect(name)
        known = self._variables[name]
        return next((known[scope] for scope in self._owners(node) if scope in known), None)

    def _collect(self, name: str) -> None:
        known = self._variables[name] = {}
        mentions = self._mentions.get(name, [])
        for node in mentions:
            for scope in self._owners(node)[:1] if self._binder(node) else ():
                known.setdefault(scope, Variable(name))
        of_classes = [variable for scope, variable in known.items() if isinstance(scope, cst.ClassDef)]
        growing = Span(0, 0)  # in `x = x + y`, the second `x` is a part of the write
        for node in mentions:
            own = self.variable(node)
            # `anything.name` may be the attribute of any class here.
            for variable in [own] if own else of_classes if isinstance(node, cst.Attribute) else []:
                if write := self._write(node):
                    variable.writes.append(write)
                    growing = write.spot.span if write.effect is Effect.APPEND else growing
                elif not self.only_prints(node) and not holds(growing, self.span(node)):
                    variable.uses.append(self.spot(node))

    def _binder(self, node: cst.CSTNode) -> cst.CSTNode | None:
        """The node that binds or deletes this one, if it is a target."""
        parent = self.tree.parents[node]
        while isinstance(parent, cst.Element | cst.StarredElement | cst.Tuple | cst.List):
            node, parent = parent, self.tree.parents[parent]
        field = _BINDING_FIELDS.get(type(parent))
        return parent if field and getattr(parent, field) is node else None

    def _write(self, node: cst.CSTNode) -> Write | None:
        parent, above = self.tree.parents[node], self.tree.parents.get(self.tree.parents[node])
        if isinstance(parent, cst.AssignTarget) and isinstance(above, cst.Assign):
            first, *rest = terms(above.value)
            if rest and self.source(first) == self.source(node):
                return Write(Effect.APPEND, self.spot(above), lambda: self.added(rest))
            return Write(Effect.ASSIGN, self.spot(above), self.later(above.value))
        if isinstance(parent, cst.AnnAssign | cst.NamedExpr) and parent.target is node:
            return Write(Effect.ASSIGN, self.spot(parent), self.later(parent.value))
        if isinstance(parent, cst.AugAssign) and parent.target is node:
            effect = Effect.APPEND if isinstance(parent.operator, cst.AddAssign) else Effect.SPOIL
            return Write(effect, self.spot(parent), self.later(parent.value))
        if isinstance(parent, cst.For) and parent.target is node and not self._stops_early(parent):
            head = Span(self.span(node).start, self.span(parent.iter).end)
            spot = self.spot(node)._replace(span=head, block=self.span(parent.body))
            return Write(Effect.ASSIGN, spot, lambda: self._each(parent.iter, node))
        if self._binder(node):
            return Write(Effect.ASSIGN, self.spot(node)._replace(block=self.span(self._scopes(node)[0])))
        if isinstance(parent, cst.Subscript) and parent.value is node:
            stored = self._binder(parent) or (isinstance(above, cst.AugAssign) and above.target is parent)
            return Write(Effect.SPOIL, self.spot(parent)) if stored else None
        if (
            isinstance(parent, cst.Attribute)
            and parent.attr.value in _MUTATORS
            and isinstance(above, cst.Call)
        ):
            return self._mutation(parent.attr.value, above)
        return None

    def _stops_early(self, loop: cst.For) -> bool:
        """Such a loop may try spellings until one works, so each is there for some release."""
        return re.search(r"\b(?:break|return|except)\b", self.source(loop.body)) is not None

    def _each(self, iterable: cst.BaseExpression, target: cst.CSTNode) -> Value:
        """What a loop's variable takes in turn."""
        if isinstance(iterable, cst.List | cst.Tuple):
            nodes = [
                item if isinstance(item, cst.StarredElement) else item.value for item in iterable.elements
            ]
            return self.either(map(self.read, nodes), target)
        listed = self.read(iterable)
        if not isinstance(listed, Items):
            return self.hole(target)
        return self.either([item.value for item in listed.items], target)

    def _mutation(self, method: str, call: cst.Call) -> Write:
        if method not in ("append", "extend") or len(call.args) != 1:
            return Write(Effect.SPOIL, self.spot(call))
        argument = call.args[0].value
        if method == "extend":
            return Write(Effect.APPEND, self.spot(call), lambda: Items(self.items(argument)))
        row = Push(self.document, self.span(call), self.tree.outer_span(argument))
        is_statement = isinstance(self.tree.parents[call], cst.Expr)
        return Write(
            Effect.APPEND, self.spot(call), lambda: self.listed([argument], row if is_statement else None)
        )

    def only_prints(self, node: cst.CSTNode) -> bool:
        child = node
        for parent in self.ancestors(node):
            if isinstance(parent, cst.Raise | cst.Assert) or (
                isinstance(parent, cst.If) and parent.test is child
            ):
                return not isinstance(child, cst.Comparison)
            if isinstance(parent, cst.Call):
                name = last_name(parent.func)
                if PRINTS.search(name) or self.qualified(parent.func).endswith(
                    ("stderr.write", "stdout.write")
                ):
                    return True
                if name not in _PASSES_ON:
                    return False
            child = parent
        return False


def _leaves(block: cst.BaseSuite) -> bool:
    last: cst.CSTNode = block.body[-1]
    if isinstance(last, cst.SimpleStatementLine):
        last = last.body[-1]
    return isinstance(last, cst.Return | cst.Continue | cst.Break)
