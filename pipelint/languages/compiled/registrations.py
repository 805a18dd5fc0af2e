"""The names of the passes that a project's own C++ source registers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pipelint.languages.compiled.preprocessor import COMMENT, LITERAL

SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".C", ".h", ".hpp", ".hh", ".hxx", ".def", ".inc")

_MARKERS = (b"ParsingCallback", b"PipelineElement", b"registerParse", b"RegisterPass", b"_PASS", b"_ANALYSIS")
_TEXT = r'"[^"\n]*"'
_NAME = r"[A-Za-z_][\w:]{0,80}(?:\(\))?"
_VALUE = (
    rf"(?:(?:llvm::)?String(?:Ref|Literal)\()?(?P<value>(?:(?:{_TEXT}|{_NAME}(?![\w:]))[\s+]{{0,80}}){{1,5}})"
)
_CONSTANT = re.compile(
    r"\b(?:define[ \t]+(\w+)[\s\\(]+"  # a macro
    r"|(\w+)(?:\[\w*\])?\s*[=({]\s*"  # a variable
    rf"|(\w+)\(\)[\s\w]{{0,20}}\{{\s*return\s*)({_TEXT})"  # a function such as `name()`
)
_DECLARED = [
    re.compile(pattern + _VALUE)
    for pattern in (
        r"\bRegisterPass<[^;()]{1,200}>\s*\w*\s*[({]\s*",
        r"\bINITIALIZE_(?:AG_)?PASS(?:_BEGIN|_END)?\s*\([^,;]{1,200},\s*",
        r"(?:MODULE|CGSCC|FUNCTION|LOOP|LOOPNEST)_(?:ALIAS_)?(?:PASS|ANALYSIS)(?:_WITH_PARAMS)?\s*\(\s*",
    )
]
# A function that is given a name and a pass manager, or a lambda whose parameters are `auto`.
_CALLBACK = re.compile(
    r"(?:\(\s*(?:const\s+)?(?:\w*::)?StringRef(?=[^;{}()]{0,200}(?:PassManager|PipelineElement|AAManager))"
    r"|ParsingCallback\s*\(\s*\[[^\]]{0,80}\]\s*\(\s*(?:const\s+)?(?:auto|(?:\w*::)?StringRef))"
    r"[\s&]+(?P<name>\w+)\s*,[^;{}]{0,300}\{"
)
_BRACE = re.compile(rf"{LITERAL}|(?P<open>\{{)|(?P<close>\}})", re.DOTALL)


def may_register(data: bytes) -> bool:
    return any(marker in data for marker in _MARKERS)


def registered_passes(path: str, text: str) -> set[str]:
    code = re.sub(rf"({LITERAL})|{COMMENT}", lambda match: match[1] or " ", text, flags=re.DOTALL)
    constants: dict[str, set[str]] = {}
    for *names, literal in _CONSTANT.findall(code):
        constants.setdefault("".join(names), set()).add(literal[1:-1])
    values = [match["value"] for pattern in _DECLARED for match in pattern.finditer(code)]
    values += [value for name, body in _callbacks(code) for value in _compared(name, body)]
    # What a callback strips from the front of a name may end in the bracket of its parameters.
    names = [name.removesuffix("<") for value in values for name in _spellings(value, constants)]
    return {name for name in names if re.fullmatch(r"\w[\w.:<>=;-]*(?<!-)", name)}


def _callbacks(code: str) -> Iterator[tuple[str, str]]:
    """The body of each parsing callback, with what it calls the name that it is given."""
    position = 0
    while callback := _CALLBACK.search(code, position):
        depth, position = 1, len(code)
        for brace in _BRACE.finditer(code, callback.end()):
            depth += bool(brace["open"]) - bool(brace["close"])
            if depth == 0:
                position = brace.end()
                break
        yield callback["name"], code[callback.end() : position]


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


def _spellings(value: str, constants: dict[str, set[str]]) -> set[str]:
    """What literals and constants side by side may spell. Several classes may have one constant."""
    spellings = {""}
    for part in re.findall(rf"{_TEXT}|{_NAME}", value):
        known = (
            {part[1:-1]}
            if part[0] == '"'
            else constants.get(part.removesuffix("()").rpartition(":")[2], set())
        )
        if len(spellings) > 1 and len(known) > 1:
            return set()
        spellings = {start + end for start in spellings for end in known}
    return spellings
