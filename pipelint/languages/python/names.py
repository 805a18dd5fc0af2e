"""What the imports and the definitions of a Python file make of a name."""

from __future__ import annotations

import re
from functools import cached_property

from tree_sitter import Node

from pipelint.flow import ir
from pipelint.flow.ir import Name, Stmt
from pipelint.languages.pass_api import uses_api
from pipelint.languages.python import command_line, mlir_bindings
from pipelint.languages.python.nodes import child, of_type
from pipelint.languages.python.tree import Tree, captures
from pipelint.languages.syntax_trees import field, parts
from pipelint.model import Span
from pipelint.text.views import Document

_CONSTANT = re.compile(r"[A-Z][A-Z0-9_]*")
_CHANGES = re.compile(r"\.(?:append|extend|insert|remove)\(|\+= *\[|subprocess|system\(")


class Names:
    def __init__(self, document: Document, tree: Tree) -> None:
        self._tree = tree
        self._qualified: dict[str, str] = {}
        self.packages: set[str] = set()  # of `import a.b`
        self.stars: list[str] = []
        self.options = command_line.defaults(document, tree)
        self.definers = {call for call, _ in self.options.values()}
        self.managers = mlir_bindings.managers(tree)
        self.uses_api = uses_api("python", tree.without_prose)
        self.functions = {tree.source(child(function, "name")) for function in tree.every("function")}
        outermost = (field(statement, "definition") or statement for statement in parts(tree.root))
        self._own = {tree.source(child(f, "name")) for f in outermost if f.type == "function_definition"}

    @cached_property
    def changing(self) -> set[str]:
        """The file's functions that change a list or start a process, and so are no mere printers."""
        found = (each for each in self._tree.every("function") if _CHANGES.search(self._tree.code(each)))
        return {self._tree.source(child(function, "name")) for function in found}

    def qualified(self, node: Node) -> str:
        """`subprocess.run` for `sp.run` after `import subprocess as sp`."""
        return self.resolved(".".join(self._tree.names(node)))

    def resolved(self, dotted: str) -> str:
        first, dot, rest = dotted.partition(".")
        return self._qualified.get(first, first) + dot + rest

    @cached_property
    def _constants(self) -> dict[str, int]:
        """Where each name in capitals first stands."""
        found: dict[str, int] = {}
        for node in captures("(identifier) @name", self._tree.root).get("name", []):
            if _CONSTANT.fullmatch(name := self._tree.source(node)):
                found.setdefault(name, node.start_byte)
        return found

    def _spelled(self, module: Node) -> str:
        return "".join(self._tree.code(module).replace("\\", "").split())

    def imports(self, node: Node, at: Span) -> list[Stmt]:
        module = self._spelled(source) if (source := field(node, "module_name")) else ""
        package = module.lstrip(".")
        dots = len(module) - len(package)
        path = ("./" + "../" * (dots - 1) if dots else "") + package.replace(".", "/")
        if of_type(node, "wildcard_import"):
            self.stars.append(path)
            # Those that look like constants are bound now, so that a change of one lasts.
            new = sorted(name for name, first in self._constants.items() if first > node.start_byte)
            bound = [ir.Assign(Name(name, at), ir.Import(self.stars, name, at)) for name in new]
            written = ir.ExternalWrite("`import *` may replace what is set before it", at)
            return [written, ir.Assign(Name("*", at), ir.TRUE), *bound]
        body: list[Stmt] = []
        for item in node.children_by_field_name("name"):
            name = self._spelled(field(item, "name") or item)
            local = self._tree.source(alias) if (alias := field(item, "alias")) else ""
            if (local or name) not in self._own:
                self._qualified[local or name] = f"{package}.{name}" if package else name
            if not path and not local and "." in name:
                self.packages.add(name)
                name = name.partition(".")[0]
            module, member = (path.rstrip("/"), name) if path else (name.replace(".", "/"), "")
            body.append(ir.Assign(Name(local or name, at), ir.Import([module], member, at)))
        return body
