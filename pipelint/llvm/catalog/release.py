"""The catalog of one `opt`: a typed view of its file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from pipelint.dialect.storage import Document
from pipelint.llvm.syntax import Syntax
from pipelint.model import HOLE, Level, Release

LEVELS: tuple[Level, ...] = ("module", "cgscc", "function", "loop", "machine-function")
UTILITIES = ("require<", "invalidate<")

Manager = Literal["legacy", "new", "none"]


class Signature(NamedTuple):
    """What may stand between `<` and `>`.

    A parameter's kind is `"flag"`, `"text"`, a list of words, or the `min` and `max` of an integer.
    """

    parameters: Mapping[str, Any] | None = None  # None where the brackets themselves are refused
    needs_parameter: str = ""  # an example of the one that cannot be left out
    one_parameter: bool = False
    any_parameter: bool = False
    no_empty_brackets: bool = False
    no_final_semicolon: bool = False
    times: Mapping[str, int] | None = None  # devirt<N>, repeat<N>


class Pass(NamedTuple):
    """A pass, or the `require<>` and `invalidate<>` of an analysis."""

    name: str
    signature: Signature
    levels: Sequence[Level]  # highest first: that is the one which it picks as the first pass of a list
    wrapped: Sequence[Level] = ()  # where opt takes it by wrapping it in adaptors of its own
    plain: Sequence[Level] = ()  # where the pass of this name is another one, with no parameters
    targets: Sequence[str] = ()  # the back ends that add it; none for a pass that is always there
    defaults: Sequence[str] = ()  # its parameters where none is written
    needs: str = ""  # "memoryssa", "opt-remark-emit" or "triple": without it, the pass aborts
    leads_memoryssa: Literal["", "always", "bare"] = ""
    drops_memoryssa: bool = False
    adaptor_computes: str = ""  # "block-freq" or "branch-prob", in a loop adaptor that is not a lone wrapping
    alias_analysis: bool = False

    def chooses_memoryssa(self, text: str) -> bool:
        """Whether, written so as the first pass, it makes opt choose `loop-mssa`."""
        return self.leads_memoryssa == "always" or (self.leads_memoryssa == "bare" and text == self.name)

    @property
    def runs_extensions(self) -> bool:
        """Whether it is a default pipeline, or a part of one, with extension points in it."""
        return self.signature.needs_parameter.startswith("O") or self.name.endswith(
            ("-callbacks", "-module-inliner")
        )


class Adaptor(NamedTuple):
    signature: Signature
    inner: Level


class Habits(NamedTuple):
    """What the driver takes."""

    syntax: Syntax
    empty_pipeline: bool
    repeated_passes: bool
    flags_beside_passes: bool
    level_beside_passes: Literal["refused", "dropped", "last"]
    level_beside_level: bool
    level_beside_flags: Literal["refused", "in place", "first", "last"]
    level_beside_legacy_manager: bool
    debug_pass_beside_new_manager: bool
    default_manager: Manager
    default_aa_pipeline: bool
    default_alias_analyses: Sequence[str]
    pass_plugin_options: bool = True  # a plugin given to -load-pass-plugin alone can add options


def _signed(entry: Document) -> tuple[Signature, Document]:
    signature = Signature(**{key: value for key, value in entry.items() if key in Signature._fields})
    return signature, {key: value for key, value in entry.items() if key not in Signature._fields}


def _listed(value: str | list[str]) -> list[str]:
    return value if isinstance(value, list) else [value]


def split_name(text: str) -> tuple[str, str | None]:
    """`gvn<pre>` is `gvn` with `pre`; `print<da><x>` is `print<da>` with `x`."""
    if not text.endswith(">") or "<" not in text:
        return text, None
    cut = text.index("<")
    if text.startswith(("print<", "verify<")):
        cut = text.find("><") + 1
    return (text[:cut], text[cut + 1 : -1]) if cut else (text, None)


def analysis_in(text: str) -> str | None:
    """The analysis that `require<…>` or `invalidate<…>` names."""
    named = text.startswith(UTILITIES) and text.endswith(">") and text != "invalidate<all>"
    return text[text.index("<") + 1 : -1] if named else None


def is_hidden(text: str) -> bool:
    """Whether the name itself is not all known, as against its parameters alone."""
    return HOLE in text and (text.startswith(UTILITIES) or HOLE in split_name(text)[0])


class Catalog:
    """Hashed by identity. Entries are typed on first use, since a run looks at few of them."""

    def __init__(self, document: Document, release: Release) -> None:
        self.release = release
        self.habits = Habits(**document["habits"])
        self.targets: Sequence[str] = document["targets"]
        self.extension_points: Mapping[str, Level] = document["extension_points"]
        self.passes: Mapping[str, Document] = document["passes"]
        self.analyses: Mapping[str, Document] = document["analyses"]
        self.alias_analyses: Mapping[str, Document] = document["alias_analyses"]
        self.flags: Mapping[str, Document] = document["flags"]
        self.options: Mapping[str, str | list[str]] = document["options"]  # "flag", "value", or its choices
        # Options that need no value and are not boolean: "value", or the choices. None if unknown.
        self.optional_values: Mapping[str, str | list[str]] | None = document.get("optional_values")
        # The options that may be given twice. None where all may, or it is not known.
        self.repeatable_options: Sequence[str] | None = document.get("repeatable_options")
        self.expansions: Mapping[str, str | list[str]] = document.get("expansions", {})
        self.extension_places: Mapping[str, str] = document.get("extension_places", {})
        self.expansion_targets: Sequence[str] = document.get("expansion_targets", [])
        self.pass_classes: Mapping[str, str] = document.get("pass_classes", {})
        # What a library could not tell, with the release whose `opt` it is taken from.
        self.borrowed: Mapping[str, str] = document.get("borrowed", {})
        self.adaptors: dict[str, dict[Level, Adaptor]] = {}  # by the level around it, highest first
        for level in LEVELS:
            for key, entry in document["adaptors"].items():
                if key.endswith(f" in {level}"):
                    signature, rest = _signed(entry)
                    self.adaptors.setdefault(key.split()[0], {})[level] = Adaptor(signature, **rest)
        self._typed: dict[str, Pass] = {}

    def find(self, text: str) -> Pass | None:
        """The pass that an element names, whatever its parameters."""
        name = text if text in self.passes or text.startswith(UTILITIES) else split_name(text)[0]
        if name not in self._typed:
            analysis = analysis_in(name)
            entry = self.passes.get(name) if analysis is None else self.analyses.get(analysis)
            if entry is None:
                return None
            signature, rest = _signed(entry)
            self._typed[name] = Pass(name, signature, **rest)
        return self._typed[name]

    def validate(self) -> None:
        """Read every entry now, so that a damaged file fails before any work is done."""
        for name in [*self.passes, *(f"require<{analysis}>" for analysis in self.analyses)]:
            entry = self.find(name)
            if entry is None or not entry.levels or not {*entry.levels, *entry.wrapped} <= {*LEVELS}:
                raise ValueError(f"`{name}` has no valid level")
        sections = (
            self.extension_points,
            self.passes,
            self.analyses,
            self.alias_analyses,
            self.flags,
            self.options,
        )
        of_aliases = (self.expansions, self.extension_places, self.pass_classes, self.borrowed)
        if not all(isinstance(section, dict) for section in (*sections, *of_aliases)):
            raise ValueError("a section is not a table")
        texts = [text for found in self.expansions.values() for text in _listed(found)]
        texts += [*self.extension_places.values(), *self.pass_classes.values(), *self.expansion_targets]
        if not all(isinstance(text, str) for text in texts):
            raise ValueError("an expansion is not text")
        if not isinstance(self.optional_values, dict | None):
            raise ValueError("`optional_values` is not a table")
        if not isinstance(self.repeatable_options, list | None):
            raise ValueError("`repeatable_options` is not a list")
        if not all(self.manager(flag) for flag in self.flags):
            raise ValueError("a flag has no manager")

    def manager(self, flag: str) -> Manager | None:
        """Which manager runs a pass's legacy flag on its own; `none` where the flag is known but refused."""
        entry = self.flags.get(flag)
        return entry["manager"] if entry else None
