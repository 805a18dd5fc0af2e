"""The values that pass between the parts of pipelint.

They are named tuples rather than frozen dataclasses: results are memoized on them, and a tuple is
several times cheaper to define at start-up and to hash.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from enum import Enum
from typing import Literal, NamedTuple, Protocol

HOLE = "\0"
"""Stands in a word for text that is not known: `$VAR`, `%t`, `{name}`. No real argument holds a NUL.

A word that is one hole and nothing else may stand for any number of words.
"""

Severity = Literal["error", "warning"]
Level = Literal["module", "cgscc", "function", "loop", "machine-function"]
Form = Literal["", "list", "anchored", "pass"]


class PipelintError(Exception):
    """pipelint cannot do its job. The message is written for the user."""


class Unwritable(Exception):
    """A change cannot be written at its place in the file. The message tells the user why."""


class Release(NamedTuple):
    """An LLVM release. Before 4 the minor number names it too."""

    major: int
    minor: int = 0

    @classmethod
    def parse(cls, text: str) -> Release:
        """Read `17`, `17.0.6` or `3.9`."""
        match = re.fullmatch(r"([0-9]{1,3})(?:\.([0-9]{1,3})(?:\.[0-9]{1,3})?)?", text)
        if match:
            major = int(match[1])
            release = cls(major, int(match[2] or 0) if major < 4 else 0)
            if cls(3, 7) <= release <= cls(3, 9) or major >= 4:
                return release
        raise PipelintError(
            f"{text!r} is not a release that pipelint knows: use 3.7, 3.8, 3.9, or 4 and later"
        )

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}" if self.major < 4 else str(self.major)


class Span(NamedTuple):
    """Character offsets into some text; the end is exclusive."""

    start: int
    end: int


FILE_SPACE = 1 << 32
"""The files of a run share one space of offsets, in which the nth starts at n times this.

So a span alone tells its file, and a value can be put together from several files.
"""


def same_file(one: int, other: int) -> bool:
    return one // FILE_SPACE == other // FILE_SPACE


def in_file(span: Span, base: int) -> Span:
    """The reverse of `local`, for the file that starts at `base`."""
    return Span(base + span.start, base + span.end)


def local(span: Span) -> Span:
    """In the offsets of its own file."""
    return Span(span.start % FILE_SPACE, span.end % FILE_SPACE)


def starts_within(span: Span, spans: Sequence[Span]) -> bool:
    """`spans` are in order, and do not overlap."""
    index = bisect_right(spans, span.start, key=lambda each: each.start)
    return index > 0 and span.start < spans[index - 1].end


class Shape(Enum):
    """What an unknown value can be."""

    TEXT = "text"  # a shell may make several words of it
    WORD = "one word"
    WORDS = "many words"
    PATH = "a path"
    RELEASE = "the version of LLVM"

    __hash__ = object.__hash__  # that of Enum is written in Python, and unknowns are hashed often


Cause = Literal[
    "",  # code that is not followed computes it
    "caller",
    "override",  # it has a default, and is supposed to be given another value
    "setting",  # code of the project that was not followed may set it
    "outside",  # the environment, a template's filler, or a file that is not found
    "item",  # of a loop that is being summarised, so it reaches no site
    "output",
    "release test",
    "limit",
    "not run",
    "manager",
    "tool",
    "name",
    "older release",
]
"""Why something is not known. Each has a remedy of its own."""


class Unknown(NamedTuple):
    """What a hole stands for."""

    reason: str
    span: Span
    names: tuple[str, ...] = ()  # of the variables that hold it, the nearest first
    shape: Shape = Shape.TEXT
    cause: Cause = ""
    identity: Hashable = None  # two tests of one identity go the same way; by default it is the span


class Edit(NamedTuple):
    """Put `text` in the place of `span`."""

    span: Span
    text: str


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """The text after edits that do not overlap. Insertions at one place keep their order."""
    parts, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit.span):
        parts += [text[position : edit.span.start], edit.text]
        position = edit.span.end
    return "".join([*parts, text[position:]])


class Tool(Enum):
    """What reads a command's words."""

    OPT = "opt"
    LLC = "llc"
    LTO2 = "llvm-lto2"
    LINKER = "linker"  # any program that is handed --lto-newpm-passes or the like
    RUSTC = "rustc"
    CLANG = "clang"  # any program that is handed clang's flags for pass managers and plugins
    DOWNSTREAM = "downstream opt"  # any `X-opt` that is handed `--passes`
    MLIR_OPT = "mlir-opt"
    MLIR_RUNNER = "mlir-cpu-runner"  # it takes no passes, and only its name is judged
    MLIR_DOWNSTREAM = "downstream mlir-opt"  # iree-opt, circt-opt, ...
    PIPELINE = "pipeline"  # parsePassPipeline, LLVMRunPasses, `pipelint check -p`
    AA_PIPELINE = "alias analysis pipeline"  # parseAAPipeline
    MLIR_PIPELINE = "MLIR pipeline"  # PassManager.parse

    __hash__ = object.__hash__  # that of Enum is written in Python, and results are memoized on commands

    @property
    def is_mlir(self) -> bool:
        return self in (Tool.MLIR_OPT, Tool.MLIR_DOWNSTREAM, Tool.MLIR_PIPELINE, Tool.MLIR_RUNNER)

    @property
    def may_be_foreign(self) -> bool:
        """Whether it takes more than a command's words to tell if its program is of this kind at all."""
        return self.is_mlir or self is Tool.DOWNSTREAM


class Input(NamedTuple):
    """What is known of the module that a command reads: in a lit test, the test file itself."""

    triple: str  # empty where the module names none
    alias_metadata: (
        bool  # it holds, or inlining would make, metadata that only tbaa or scoped-noalias-aa reads
    )
    is_llvm: bool = True  # its comments are those of LLVM's IR


class Registration(NamedTuple):
    """A project's `RegisterPass<>` or `INITIALIZE_PASS`."""

    path: str
    line: int
    of_class: str
    level: Level | None  # None where the base of the class does not tell


class Context(NamedTuple):
    """What the place of a command says about it, beyond its words."""

    release: Release | None = None  # the one that the command names: opt-14, llvm-14/bin/opt
    named: tuple[
        Release, ...
    ] = ()  # where it may name several: `release` is the newest, unless it may name none
    is_search: bool = False  # it names whichever of these is installed, and not each in turn
    input: Input | None = None
    level: Level | None = None  # of the pass manager that a call fills; None where the first pass decides
    test: bool = False  # a lit test
    expects_failure: bool = False  # `not opt`
    failing_test: bool = False  # `XFAIL: *`, which does not say which command fails, or why
    label: Hashable = None  # of a test that later code may declare to fail. No site keeps it.
    releases: frozenset[Release] | None = None  # those that its release tests let through; None for all
    guarded: bool = False  # which releases run it cannot be told
    extensible: bool = False  # the program may know passes of its own, as one with a parsing callback does
    piped: bool = False  # no unknown word names the input: it is piped in, or the word carries flags
    open_ended: bool = False  # an unknown word may be more than the input, as `"$@"` may
    unquoted: tuple[int, ...] = ()  # the words that a shell would not pass on as they are written
    # Of an MLIR pipeline: "list" is added to a pass manager, "anchored" is one anchor in every release, and
    # "pass" is one pass, with `=` before its options. Any other is read as `--pass-pipeline` is.
    form: Form = ""
    anchor: str = ""  # of the pass manager that a list is added to, where that is known


class Command(NamedTuple):
    """The words of one command, free of quoting. Everything that pipelint concludes follows from this.

    For a program, `words[0]` is its name, and redirections are left out. For the three pipeline tools,
    `words[0]` is the pipeline, and each further word is a hole for one more argument that a call of
    `parsePassPipeline` passes after it.
    """

    tool: Tool
    words: tuple[str, ...]
    context: Context = Context()


class Splice(NamedTuple):
    """Change a part of one word. The span is never empty, and neither it nor the text holds a hole."""

    word: int
    span: Span
    text: str


class Replace(NamedTuple):
    """Put other words, free of holes, in the place of one. With none, the word is deleted."""

    word: int
    words: tuple[str, ...]


class Insert(NamedTuple):
    """Add words, free of holes, after one that is neither replaced nor deleted."""

    word: int
    words: tuple[str, ...]


class Join(NamedTuple):
    """Put text, free of holes, in the place of a word, and make one word of that and the next."""

    word: int
    text: str


class MergeStderr(NamedTuple):
    """Send standard error to where standard output goes, as `2>&1` does."""


Change = Splice | Replace | Insert | Join | MergeStderr


def apply_changes(words: Sequence[str], changes: Sequence[Change]) -> tuple[str, ...]:
    """The words that a command has after these changes."""
    splices: dict[int, list[Edit]] = {}
    slots = [[word] for word in words]
    for change in changes:
        if isinstance(change, Splice):
            splices.setdefault(change.word, []).append(Edit(change.span, change.text))
        elif isinstance(change, Join):
            slots[change.word] = []
            splices.setdefault(change.word + 1, []).append(Edit(Span(0, 0), change.text))
        elif isinstance(change, Replace):
            slots[change.word] = list(change.words)
        elif isinstance(change, Insert):
            slots[change.word] += change.words
    for index, edits in splices.items():
        slots[index][0] = apply_edits(words[index], edits)
    return tuple(word for slot in slots for word in slot)


class Rewrite(NamedTuple):
    """Changes to one command that are made together or not at all."""

    changes: tuple[Change, ...]
    risk: str = ""  # why the meaning may change; empty for a safe rewrite

    @property
    def safe(self) -> bool:
        return not self.risk


class Problem(NamedTuple):
    """Something wrong with a command, placed by its words."""

    rule: str
    severity: Severity
    word: int
    span: Span | None  # within the word; None for all of it
    message: str
    notes: tuple[str, ...] = ()
    help: str = ""
    rewrite: Rewrite | None = None
    of_form: bool = False  # it is how the words are written that is wrong, and not a name in them


class Place(Protocol):
    """Where a command is written: the way back from its words to the files."""

    def locate(self, word: int, span: Span | None = None) -> Span:
        """The characters that spell a word, or a part of it."""

    def write(self, changes: Sequence[Change]) -> list[Edit]:
        """Edits that make these changes, quoted for this place. Raises `Unwritable`."""

    def unknown(self, word: int, offset: int) -> Unknown:
        """What the hole at this offset of a word stands for."""

    def dashes(self, word: int) -> Span | None:
        """Where code puts the dashes in front of a flag's name that is written elsewhere."""

    @property
    def extent(self) -> Span:
        """The command in its file, continuation lines included. Its words may be defined elsewhere."""


class Site(NamedTuple):
    """A command at its place, with one value of each word.

    Where branches give a command several values, each is a site, and they have the same `route`.
    """

    command: Command
    place: Place
    route: tuple[Span, ...] = ()  # the calls that lead to it, then the command; empty for a plain lit test
    gaps: tuple[Unknown, ...] = ()  # why it is guarded, or why it may have values that were not worked out
    assumes_external_write: bool = (
        False  # it takes a default to be overridden: a fix must suit it, but it is not judged
    )
    direct: bool = True  # it is known how its words reach the process
    is_guess: bool = False  # it only looks like a command of the tool, so it is listed and not judged
    converter: Span | None = None  # the call of a function that converts its flags by a table
    setters: tuple[Unknown, ...] = ()  # the places that do override its defaults, and were not followed


class Fix(NamedTuple):
    safe: bool
    edits: tuple[Edit, ...]


class Finding(NamedTuple):
    """A problem at its place in a file."""

    rule: str
    severity: Severity
    span: Span
    message: str
    notes: tuple[str, ...] = ()
    help: str = ""
    fix: Fix | None = None
