"""The names of the passes that a project's own C++ source registers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from pipelint.languages.compiled.preprocessor import COMMENT, LITERAL
from pipelint.model import Level, Span

SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".C", ".h", ".hpp", ".hh", ".hxx", ".def", ".inc")
DEFINING = (*SUFFIXES, ".td")
"""With TableGen, in which MLIR's passes are declared."""
LITERAL_OR_COMMENT = rf"""(?s)(?=[R"'/])(?:({LITERAL})|{COMMENT})"""
"""Its first group is the literal."""

ENTRY, HOOK = "llvmGetPassPluginInfo", "RegisterStandardPasses"

_MARKERS = (b"ParsingCallback", b"PipelineElement", b"registerParse", b"RegisterPass")
# Only as a call: a generated header of megabytes may have a constant such as `XDP_PASS`.
_MACRO = re.compile(rb"_(?:PASS|ANALYSIS)\w*\s*\(")
# These are left for `re` to compile on first use: most projects register no pass.
_TEXT = r'"[^"\n]*"'
_NAME = r"[A-Za-z_][\w:]{0,80}(?:\(\))?"
_VALUE = (
    rf"(?:(?:llvm::)?String(?:Ref|Literal)\()?(?P<value>(?:(?:{_TEXT}|{_NAME}(?![\w:]))[\s+]{{0,80}}){{1,5}})"
)
_CONSTANT = (
    r"\b(?:define[ \t]+(\w+)[\s\\(]+"  # a macro
    r"|(\w+)(?:\[\w*\])?\s*[=({]\s*"  # a variable
    rf"|(\w+)\(\)[\s\w]{{0,20}}\{{\s*return\s*)({_TEXT})"  # a function such as `name()`
)
_LEGACY = {
    "RegisterPass<": r"\bRegisterPass<(?P<class>[^;()]{1,200})>\s*\w*\s*[({]\s*",
    "INITIALIZE_": r"\bINITIALIZE_(?:AG_)?PASS(?:_BEGIN|_END)?\s*\((?P<class>[^,;]{1,200}),\s*",
}
_IN_LISTED = r"_(?:PASS|ANALYSIS)"
_LISTED = (
    r"(?:MODULE|CGSCC|FUNCTION|LOOP|LOOPNEST)_(?:ALIAS_)?(?:PASS|ANALYSIS)(?:_WITH_PARAMS)?\s*\(\s*" + _VALUE
)
_CALLS = ("PipelineParsingCallback", "ParseTopLevelPipeline", "_parsing_callback")
_BESIDE_NAME = ("PassManager", "PipelineElement", "AAManager")
# A function that is given a name and a pass manager, or a lambda whose parameters are `auto`.
_CALLBACK = (
    rf"(?:\(\s*(?:const\s+)?(?:\w*::)?StringRef(?=[^;{{}}()]{{0,200}}(?:{'|'.join(_BESIDE_NAME)}))"
    r"|ParsingCallback\s*\(\s*\[[^\]]{0,80}\]\s*\(\s*(?:const\s+)?(?:auto|(?:\w*::)?StringRef))"
    r"[\s&]+(?P<name>\w+)\s*,[^;{}]{0,300}\{"
)
_OPTION = rf"\bcl::(?:opt|list|bits|alias)\b(?:<[^;()]{{0,200}}>)?\s*[\w:]+\s*[({{]\s*{_VALUE}"
_LEVELS: dict[str, Level] = {"Module": "module", "CGSCC": "cgscc", "Function": "function", "Loop": "loop"}
_BRACE = rf"(?s){LITERAL}|(?P<open>\{{)|(?P<close>\}})"


class _Callback(NamedTuple):
    parameter: str  # that has the name of the pass
    body: str
    level: Level | None


def may_register(data: bytes) -> bool:
    return any(marker in data for marker in _MARKERS) or _MACRO.search(data) is not None


def quoted_names(data: bytes) -> Counter[str]:
    """All that a source may be calling a pass, an option of one or a flag, and much else."""
    return Counter(name.decode() for name in re.findall(rb'"(\w[\w.-]+)"', data))


def is_legacy(text: str) -> bool:
    """Whether it may register a pass with the legacy manager."""
    return HOOK in text or "RegisterPass<" in text or "INITIALIZE_PASS" in text


def registering_word(text: str, line: int) -> Span | None:
    """The name of the template or the macro by which a line registers a legacy pass."""
    start = sum(len(each) + 1 for each in text.split("\n", line)[: line - 1])
    word = re.compile(r"\b(?:RegisterPass|INITIALIZE_\w+)").search(text, start)
    return Span(*word.span()) if word else None


def makes_plugin(text: str) -> bool:
    return is_legacy(text) or any(word in text for word in (ENTRY, *_CALLS, "EPCallback"))


class Source:
    """One file. The patterns are slow, so each is tried only where the text has a word that it needs."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def code(self) -> str:
        """Without its comments, and with its lines in place."""

        def kept(match: re.Match[str]) -> str:
            return match[1] or " " + "\n" * match[0].count("\n")

        return re.sub(LITERAL_OR_COMMENT, kept, self.text)

    @cached_property
    def _constants(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for *names, literal in re.findall(_CONSTANT, self.code):
            found.setdefault("".join(names), set()).add(literal[1:-1])
        return found

    @cached_property
    def _callbacks(self) -> list[_Callback]:
        may_have = "ParsingCallback" in self.text or (
            "StringRef" in self.text and any(word in self.text for word in _BESIDE_NAME)
        )
        return list(_callbacks(self.code)) if may_have else []

    def passes(self) -> set[str]:
        return {name for name, _ in self.legacy_passes} | self.new_passes

    @cached_property
    def legacy_passes(self) -> list[tuple[str, re.Match[str]]]:
        """Each name with its registration, which has a group `class`."""
        matches = [
            match
            for word, pattern in _LEGACY.items()
            if word in self.text
            for match in re.finditer(pattern + _VALUE, self.code)
        ]
        return [(name, match) for match in matches for name in sorted(self._names(match["value"]))]

    @cached_property
    def new_passes(self) -> set[str]:
        may_list = re.search(_IN_LISTED, self.text)
        values = [match["value"] for match in re.finditer(_LISTED, self.code)] if may_list else []
        values += [value for name, body, _ in self._callbacks for value in _compared(name, body)]
        return {name for value in values for name in self._names(value)}

    def new_classes(self) -> list[tuple[str, str]]:
        """Each name that a callback compares its own with, and the class of the pass that it then adds."""
        pattern = rf"(?:==|\.equals\()\s*{_VALUE}[^;]{{0,200}}?addPass\(\s*([\w:]+)"
        matches = (match for _, body, _ in self._callbacks for match in re.finditer(pattern, body))
        return [(name, match[2]) for match in matches for name in self._names(match["value"])]

    @cached_property
    def new_levels(self) -> list[tuple[str, Level | None]]:
        """Each name that a callback takes, with the level of its manager."""
        values = ((value, level) for name, body, level in self._callbacks for value in _compared(name, body))
        return [(name, level) for value, level in values for name in self._names(value)]

    def options(self) -> Iterator[str]:
        """The names of its `cl::opt`s. A `*` stands for a prefix that another file defines."""
        for match in re.finditer(_OPTION, self.code):
            prefixed = re.fullmatch(r'\w+\s+"([\w-]+)"\s*', match["value"])
            yield from self._names(match["value"]) or ([f"*{prefixed[1]}"] if prefixed else ())

    @cached_property
    def bases(self) -> dict[str, str]:
        """The list of base classes of the first class of each name."""
        headings = re.findall(r"\b(?:class|struct)\s+(?:\w+\s+)??(\w+)(?:\s+final)?\s*:([^;{]*)", self.code)
        return dict(reversed(headings))

    def line(self, offset: int) -> int:
        return self.code.count("\n", 0, offset) + 1

    def may_hide_passes(self) -> bool:
        """Whether a parsing callback does more with its name than compare it with text that is known."""
        may_call = any(word in self.text for word in _CALLS)
        for call in re.finditer("|".join(_CALLS), self.code) if may_call else ():
            if not re.compile(_CALLBACK).match(self.code, call.start() + len("Pipeline")):
                return True

        def unless_known(match: re.Match[str]) -> str:
            known = "::" not in match["value"] and len(self._names(match["value"])) == 1
            return "" if known else match[0]

        for name, body, _ in self._callbacks:
            for pattern in (rf"\b{name}\s*(?:[=!]=|\.equals\()\s*{_VALUE}", rf"{_VALUE}[=!]=\s*{name}\b"):
                body = re.sub(pattern, unless_known, body)
            # It may also compare in a macro, or in a file that it includes.
            if re.search(rf"\b{name}\b|#\s*include|\b(?!LLVM_)[A-Z]+_[A-Z_]+\s*\(", body):
                return True
        return False

    def _names(self, value: str) -> set[str]:
        """What literals and constants side by side may spell. Several classes may have one constant."""
        spellings = {""}
        for part in re.findall(rf"{_TEXT}|{_NAME}", value):
            constant = part.removesuffix("()").rpartition(":")[2]
            known = {part[1:-1]} if part[0] == '"' else self._constants.get(constant, set())
            if len(spellings) > 1 and len(known) > 1:
                return set()
            spellings = {start + end for start in spellings for end in known}
        # What a callback strips from the front of a name may end in the bracket of its parameters.
        names = [name.removesuffix("<") for name in spellings]
        return {name for name in names if re.fullmatch(r"\w[\w.:<>=;-]*(?<!-)", name)}


def _callbacks(code: str) -> Iterator[_Callback]:
    position = 0
    while callback := re.compile(_CALLBACK).search(code, position):
        depth, position = 1, len(code)
        for brace in re.compile(_BRACE).finditer(code, callback.end()):
            depth += bool(brace["open"]) - bool(brace["close"])
            if depth == 0:
                position = brace.end()
                break
        manager = re.search(rf"\b({'|'.join(_LEVELS)})PassManager\b", callback[0])
        yield _Callback(callback["name"], code[callback.end() : position], manager and _LEVELS[manager[1]])


def _compared(name: str, body: str) -> Iterator[str]:
    subject = rf"\b(?:{name}|\w{{0,20}}Name)(?:\.(?:str|lower|trim)\(\))?"
    for pattern in (
        rf"{subject}\s*[=!]=\s*{_VALUE}",
        rf"(?<![\w:]){_VALUE}[=!]=\s*{subject}\b",
        rf"{subject}\.(?:equals\w*|starts_?with|consume_front|compare)\(\s*{_VALUE}",
        rf"\.(?:Cases?|StartsWith)\(\{{?\s*{_VALUE}",
        rf"\.Cases\(\{{?\s*{_TEXT},\s*{_VALUE}",
        rf"parseAnalysisUtilityPasses(?:<[^;()]{{0,200}}>)?\(\s*{_VALUE}",
        rf"checkParametrizedPassName\(\s*\w+,\s*{_VALUE}",
    ):
        yield from (match["value"] for match in re.finditer(pattern, body))
