"""`opt` behind the `Driver` protocol."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from pipelint.binaries.reduce import trees
from pipelint.binaries.reduce.driver import Ask
from pipelint.binaries.reduce.trees import Tree
from pipelint.llvm import expansion
from pipelint.llvm.catalog.release import Catalog, split_name
from pipelint.llvm.migrate.canonical import explicit
from pipelint.llvm.resolve.nodes import Node, elements
from pipelint.llvm.resolve.resolver import resolve
from pipelint.llvm.syntax import parse
from pipelint.model import PipelintError
from pipelint.pipeline.printer import show
from pipelint.pipeline.tree import Element

# The parser's errors begin with the program's name, and the diagnostics of passes say `error:`.
_REFUSAL = re.compile(
    r"^(?!error|warning|remark|note)\S+: (?!error: |warning: )|^Cannot specify|^The `opt -passname`",
    re.MULTILINE,
)


class Opt:
    suffix = ".ll"
    comment = ";"
    text_flags: tuple[str, ...] = ("-S",)
    flag = "-passes="

    def __init__(self, pipeline: str, catalog: Catalog) -> None:
        self._catalog = catalog
        self._resolution = resolve(pipeline, catalog)
        if self._resolution.errors:
            raise PipelintError(f"the pipeline is malformed: {self._resolution.errors[0].message}")
        # The adaptors are written out, so that taking the first pass away does not move the rest.
        nodes = self._resolution.nodes
        self.tree = parse(explicit(nodes, catalog), catalog.habits.syntax).elements if nodes else ()

    def faults(self, text: str) -> set[tuple[str, str]]:
        resolution = resolve(text, self._catalog)
        found = {("syntax", error.message) for error in resolution.errors}
        return found | {(fault.kind, split_name(fault.node.name)[0]) for fault in resolution.faults}

    def show(self, tree: Tree) -> str:
        return show(tree)

    def is_refusal(self, log: str) -> bool:
        return "LLVM ERROR" not in log and _REFUSAL.search(log) is not None

    def is_alias(self, name: str) -> bool:
        entry = self._catalog.find(name)
        return entry is not None and entry.runs_extensions

    def expanded(self, ask: Ask) -> Tree:
        @cache
        def runs(alias: str) -> Sequence[Node]:
            recorded = expansion.recorded(alias, self._catalog)
            if isinstance(recorded, list):
                return expansion.traced(recorded, self._catalog) if self._catalog.pass_classes else ()
            # The binary is asked, since the input's target and the user's options change the answer.
            words = [self.flag + alias, "-print-pipeline-passes", "-disable-verify", "-disable-output"]
            return resolve(ask(words, False).strip(), self._catalog).nodes

        def expand(node: Node) -> Sequence[Node]:
            found = runs(node.name) if self.is_alias(node.name) else ()
            while len(found) == 1 and found[0].inner and found[0].level != node.level:
                found = found[0].inner
            # opt prints the class of a pass that has no name, and does not take that back.
            return expansion.substitute(found, lambda leaf: [leaf] * bool(leaf.entry)) or [node]

        nodes = expansion.substitute(self._resolution.nodes, expand)
        whole = tuple(elements(nodes))
        return trees.only(whole, range(len(trees.passes(whole))))

    def simplifications(self) -> Iterator[Callable[[Tree], Tree]]:
        def plain(tree: Tree, *changes: Callable[[Element], Sequence[Element]]) -> Tree:
            for change in changes:
                tree = trees.rewritten(tree, change)
            return tree

        yield lambda tree: trees.merged(plain(tree, self._unwrapped, self._bare))
        yield lambda tree: trees.merged(plain(tree, self._unwrapped))
        yield partial(trees.rewritten, change=self._bare)
        yield partial(trees.rewritten, change=self._without_defaults)

    def _unwrapped(self, element: Element) -> Sequence[Element]:
        """Without the adaptors that the passes can do without, and the parameters of the others."""
        name = split_name(element.name)[0]
        if element.inner is None or name not in self._catalog.adaptors:
            return [element]
        holds_functions = all(e.name == "function" and e.inner for e in element.inner)
        if name in ("devirt", "repeat", "coro-cond", "module") or (name == "cgscc" and holds_functions):
            return element.inner
        return [element._replace(name=name)]

    def _bare(self, element: Element) -> Sequence[Element]:
        entry = self._catalog.find(element.name)
        if element.inner is not None or entry is None or entry.signature.needs_parameter:
            return [element]
        return [element._replace(name=entry.name)]

    def _without_defaults(self, element: Element) -> Sequence[Element]:
        entry = self._catalog.find(element.name)
        if element.inner is not None or entry is None or entry.name == element.name:
            return [element]
        items = [i for i in (split_name(element.name)[1] or "").split(";") if i and i not in entry.defaults]
        return [element._replace(name=f"{entry.name}<{';'.join(items)}>" if items else entry.name)]
