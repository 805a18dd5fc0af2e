"""What the new code of every API has in common."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import ClassVar, NamedTuple

from pipelint.llvm.catalog.library import DEFAULT
from pipelint.llvm.resolve.nodes import Node, leaves
from pipelint.model import HOLE, Edit, Release, Unwritable
from pipelint.text.statements import INDENT, Page

_WIDTH = 80  # of the text of a pipeline on one line
_ASKS_COSTS = re.compile(r"vector|unroll|loop-reduce|loop-idiom|(?<!always-)inline|default|lto")


class Setting(NamedTuple):
    """All that the new code has to know of the old."""

    name: str  # of the manager
    release: Release  # the oldest that has to take the code
    on_functions: bool = False
    machine: str = ""
    options: Mapping[str, str] = {}  # the builder's, each with its expression
    namespace: str = ""
    runs_again: bool = False
    alias_pipeline: str = ""
    newest: Release = DEFAULT  # that has to take the code
    inkwell: tuple[int, ...] = ()  # the version that the project asks for, if that is known


class Passes(NamedTuple):
    text: str  # a hole stands for the level
    nodes: Sequence[Node] = ()


class Writer(ABC):
    """Gives lines of code. `imports` gathers what they need, for `importing`."""

    JOINS: ClassVar = True  # it can add several passes in one statement
    EVERY_FUNCTION: ClassVar = ""  # a loop that does nothing but run the manager, where `@` stands
    FIRST_ALIAS_PIPELINE: ClassVar[Release | None] = None  # from here on, it can choose the alias analyses

    def __init__(self, page: Page, setting: Setting, taken: set[str]) -> None:
        self.page, self.setting, self._taken = page, setting, taken
        self.imports: list[str] = []
        self.risks: list[str] = []
        self._names: dict[str, str] = {}
        first = self.FIRST_ALIAS_PIPELINE
        if setting.alias_pipeline and not (first and first <= setting.release):
            self.setting = setting._replace(alias_pipeline="")
            who = f"before LLVM {first}, the C API" if first else "the binding"
            self.risks.append(
                "its passes will trust the metadata on aliasing, such as `!tbaa`, "
                f"since {who} cannot keep to `{setting.alias_pipeline}`"
            )

    @abstractmethod
    def start(self, first: Passes | None, later: Sequence[Passes]) -> list[str]: ...

    @abstractmethod
    def add(self, passes: Passes) -> list[str]: ...

    @abstractmethod
    def run(self, target: str, is_last: bool) -> list[str]: ...

    @staticmethod
    def importing(page: Page, names: Sequence[str], edits: Sequence[Edit], places: list[int]) -> list[Edit]:
        """The changes to the imports that go with these edits, which put new code at these places."""
        return []

    def fresh(self, name: str) -> str:
        """The name for a new variable, which hides no other."""
        if name not in self._names:
            numbered = chain([name], (f"{name}{number}" for number in count(2)))
            self._names[name] = next(each for each in numbered if each not in self._taken)
            self._taken.add(self._names[name])
        return self._names[name]

    @property
    def nothing(self) -> str:
        """A first pass that lets every later one be added with a comma in front."""
        return "no-op-function" if self.setting.on_functions else "no-op-module"

    @property
    def level(self) -> str:
        if "level" not in self.setting.options or self.setting.options.get("size", "0") != "0":
            raise Unwritable("the size level of its builder is no constant")
        return self.setting.options["level"]

    def tuned(self, setters: Mapping[str, str]) -> list[tuple[str, str]]:
        """The new name and the value of each option that was set."""
        found = []
        for option, value in self.setting.options.items():
            if option in setters:
                found.append((setters[option], self.negated(value) if option == "no-unrolling" else value))
            elif option not in ("level", "size"):
                self.risks.append(f"the builder's setting of {option.replace('-', ' ')} is dropped")
        return found

    def negated(self, value: str) -> str:
        constants = {"true": "false", "false": "true", "True": "False", "False": "True", "0": "1", "1": "0"}
        return constants.get(value) or ("!" if self.page.braces else "not ") + grouped(value)


def binding_name(text: str) -> str:
    """What a file calls go-llvm, or llvmlite's binding."""
    named = re.search(
        r'(?m)^(?:import)?[ \t]*(?!import)(\w+) "[^"]*llvm"|llvmlite(?:\.| import )binding as (\w+)'
        r"|llvmlite import (binding)\b|import (llvmlite\.binding)\b",
        text,
    )
    return named[named.lastindex or 0] if named else "llvm"


def grouped(expression: str) -> str:
    is_simple = re.fullmatch(r"(?:[\w.:]|->|\([^()]*\))+", expression) and expression[0] != "("
    return expression if is_simple else f"({expression})"


def quoted(head: str, text: str, tail: str, glue: str = "") -> list[str]:
    """A statement round a string, which is cut after commas where it is long. A pipeline needs no escapes."""
    pieces = [""]
    for part in re.findall(r"[^,]*,?", text):
        if pieces[-1] and len(pieces[-1] + part) > _WIDTH:
            pieces.append("")
        pieces[-1] += part
    if len(pieces) == 1:
        return [f'{head}"{text}"{tail}']
    lines = [f'{INDENT}"{piece}"{glue}' for piece in pieces[:-1]]
    return [head.rstrip(), *lines, f'{INDENT}"{pieces[-1]}"{tail}']


def around_level(text: str) -> tuple[str, str]:
    if text.count(HOLE) > 1:
        raise Unwritable("several builders fill it, at levels that are no constants")
    before, _, after = text.partition(HOLE)
    return before, after


def host_risks(fragments: Sequence[Passes]) -> list[str]:
    """For an API that needs a target machine where the old code had none."""
    names = (leaf.name for fragment in fragments for leaf in leaves(fragment.nodes))
    costly = dict.fromkeys(name.partition("<")[0] for name in names if _ASKS_COSTS.search(name))
    return [f"`{name}` will go by the costs of the host's target machine" for name in costly]
