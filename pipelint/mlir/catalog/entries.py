"""What one MLIR build knows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from pipelint.dialect.storage import Document
from pipelint.model import Release

TOOL = "mlir-opt"


class Habits(NamedTuple):
    """How the parser and the driver behave, where releases differ."""

    wrapped: bool = False  # one `--pass-pipeline`, inside its outer anchor, and no pass flag beside it
    spaces: bool = False  # white space may follow `)` and `}`
    quotes: bool = False  # quotes and braces keep a value's spaces from ending it
    unquotes: bool = False  # and they are no part of the value
    repeats: bool = False  # an option may be given twice
    nests_lists: bool = False  # a comma in brackets does not end an item of a list
    empty_lists: bool = False  # `option=` is a list of nothing
    any: bool = False  # `any` is the anchor for every operation
    checks_any: bool = False  # as the outer anchor, it refuses a pass that cannot run on the top module


class OptionKind(NamedTuple):
    # bool, int, uint, long, ulong, number, string, choice, either (which takes anything), pipeline,
    # anchored-pipeline, or late-pipeline (which the pass parses as it runs)
    kind: str
    choices: tuple[str, ...] = ()
    is_list: bool = False  # of a string, known only where options cannot be repeated


class Pass(NamedTuple):
    """A pass or a registered pipeline."""

    options: Mapping[str, OptionKind]
    on: str | None = None  # the one operation that it runs on
    interface: bool = False  # it runs on operations of some kind, such as functions, and not on modules
    pipeline: bool = False
    flag_only: bool = False  # a pipeline that counts on the nesting that only flags get
    own: bool = False  # it was read from the project's sources
    partial: bool = False  # it may have more options
    placed: bool = True  # it is known where it runs


class Catalog(NamedTuple):
    release: Release
    top: str  # the operation that an input is wrapped in
    habits: Habits
    passes: Mapping[str, Pass]
    operations: Mapping[str, frozenset[str] | None]  # by dialect, those with a body; None where not known
    flags: Mapping[str, str]  # those that are no pass: "value" where one must follow, else "flag"
    probed: bool = True  # it is of this very release, and not a stand-in
    program: str = TOOL
    functions: frozenset[str] | None = None  # the operations that are a kind of function, where known
    own_options: frozenset[str] = frozenset()  # that any of the project's passes may have

    def __hash__(self) -> int:
        """Results are memoized on a catalog, whose tables have no hash."""
        return hash((self.release, len(self.passes)))

    @classmethod
    def read(cls, document: Document) -> Catalog:
        return cls(
            Release.parse(document["release"]),
            str(document["top"]),
            Habits(*(habit in document["habits"] for habit in Habits._fields)),
            {name: _read_pass(entry) for name, entry in document["passes"].items()},
            {d: None if names is None else frozenset(names) for d, names in document["operations"].items()},
            dict(document["flags"]),
            program=str(document["program"]),
            functions=frozenset(document["functions"]) if "functions" in document else None,
        )

    @property
    def title(self) -> str:
        return f"MLIR {self.release}" if self.program == TOOL or not self.passes else f"`{self.program}`"

    @property
    def has_own(self) -> bool:
        return any(entry.own for entry in self.passes.values())

    def has_operation(self, name: str) -> bool | None:
        """Whether an operation with a body has this name. None where its dialect is not known."""
        dialect, _, rest = name.partition(".") if "." in name else ("", "", name)
        names = self.operations.get(dialect)
        return None if names is None else rest in names

    def operation_names(self) -> list[str]:
        return [f"{d}.{name}" if d else name for d, names in self.operations.items() for name in names or ()]

    def joined(self, other: Catalog) -> Catalog:
        """A catalog that takes all that either of the two takes."""
        passes = {**other.passes, **self.passes}
        for name in self.passes.keys() & other.passes.keys():
            passes[name] = joined_pass(self.passes[name], other.passes[name])
        operations = {**other.operations, **self.operations}
        for dialect in self.operations.keys() & other.operations.keys():
            first, second = self.operations[dialect], other.operations[dialect]
            operations[dialect] = None if first is None or second is None else first | second
        habits = Habits(*map(max, self.habits, other.habits))._replace(
            wrapped=self.habits.wrapped, checks_any=self.habits.checks_any and other.habits.checks_any
        )
        functions = (
            None if self.functions is None or other.functions is None else self.functions | other.functions
        )
        flags = {**other.flags, **self.flags}
        return self._replace(
            habits=habits, passes=passes, operations=operations, flags=flags, functions=functions
        )


def _read_pass(entry: Document) -> Pass:
    lists = entry.get("lists", ())
    options = {
        key: OptionKind("choice", tuple(map(str, kind)), key in lists)
        if isinstance(kind, list)
        else OptionKind(str(kind), (), key in lists)
        for key, kind in entry.get("options", {}).items()
    }
    on = str(entry["on"]) if "on" in entry else None
    return Pass(options, on, "interface" in entry, "pipeline" in entry, "flag_only" in entry)


def joined_pass(first: Pass, second: Pass) -> Pass:
    if first == second:
        return first
    options = {**second.options, **first.options}
    for key in first.options.keys() & second.options.keys():
        one, two = first.options[key], second.options[key]
        choices = tuple(dict.fromkeys(one.choices + two.choices))
        same = OptionKind(one.kind, choices, one.is_list or two.is_list)
        options[key] = same if one.kind == two.kind else OptionKind("either")
    return Pass(
        options,
        first.on if first.on == second.on else None,
        first.interface and second.interface,
        first.pipeline,
        first.flag_only and second.flag_only,
        first.own and second.own,
        first.partial or second.partial,
        first.placed and second.placed and (first.on == second.on or not (first.own or second.own)),
    )
