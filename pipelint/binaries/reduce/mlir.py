"""`mlir-opt`, or a tool that is built on it, behind the `Driver` protocol."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial

from pipelint.binaries.reduce import trees
from pipelint.binaries.reduce.driver import Ask
from pipelint.binaries.reduce.trees import Tree
from pipelint.mlir import syntax
from pipelint.mlir.catalog.entries import Catalog
from pipelint.mlir.resolve import resolve
from pipelint.model import PipelintError
from pipelint.pipeline.tree import Element

_REFUSAL = re.compile(
    "does not refer to a registered pass|failed to add `|Can't add pass|wrapped with the anchor"
    "|no such option|unable to schedule pass|can't run '.*' pass manager"
    r"|Unknown command line argument|for the --?[\w-]+ option"
)
_DUMP = "dump-pass-pipeline"
_DUMPED = re.compile(r"Pass Manager with \d+ passes:\n(.*\))\n", re.DOTALL)


class MlirOpt:
    suffix = ".mlir"
    comment = "//"
    text_flags: tuple[str, ...] = ()
    flag = "--pass-pipeline="

    def __init__(self, pipeline: str, catalog: Catalog) -> None:
        self._catalog = catalog
        self.tree, errors = syntax.parse(pipeline, syntax.Manner(catalog.habits.wrapped))
        if errors:
            raise PipelintError(f"the pipeline is malformed: {errors[0].message}")

    def faults(self, text: str) -> set[tuple[str, str]]:
        return {(fault.kind, fault.name) for fault in resolve(text, self._catalog).faults if fault.refuses}

    def show(self, tree: Tree) -> str:
        return syntax.print_pipeline(tree)

    def is_refusal(self, log: str) -> bool:
        return _REFUSAL.search(log) is not None

    def is_alias(self, name: str) -> bool:
        return name in self._catalog.passes and self._catalog.passes[name].pipeline

    def expanded(self, ask: Ask) -> Tree:
        words = [self.flag + self.show(self.tree), f"--{_DUMP}"]
        dumped = _DUMPED.search(ask(words, True)) if _DUMP in self._catalog.flags else None
        if dumped is None:
            return self.tree
        tree = syntax.parse(_balanced(dumped[1])).elements
        tree = trees.rewritten(tree, _writable)
        return trees.only(tree, range(len(trees.passes(tree))))

    def simplifications(self) -> Iterator[Callable[[Tree], Tree]]:
        yield partial(trees.rewritten, change=lambda element: [element._replace(options=())])
        yield trees.merged


def _writable(element: Element) -> list[Element]:
    """The tool takes back neither `unknown<Class>`, its word for a pass with no name, nor every `option=`."""
    options = tuple(option for option in element.options if option.value not in ("", "{}"))
    return [] if element.name.startswith("unknown<") else [element._replace(options=options)]


def _balanced(text: str) -> str:
    """Up to the parenthesis that closes the first. The tool goes on to run, and prints more after it."""
    depth = 0
    for match in re.finditer("[()]", text):
        depth += 1 if match[0] == "(" else -1
        if not depth:
            return text[: match.end()]
    return text
