"""What code defines and names, as far as a search of its text tells."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from pipelint.languages import record
from pipelint.languages.passages import Passage, Passages
from pipelint.text.searching import lines_with, occurrences

# What stands before and after the name, for each form of a definition.
_FORMS = {
    "cpp": (
        (r"#\s*define\s+", ""),
        (
            r"[\w*&>]\s+[*&]*(?:\w+::)*",
            r'\s*(?:\[\w*\])?\s*(?:=[^=]|\{|\(\s*R?"|\([^;{}]*\)[\s\w]*\{)',
        ),
    ),
    "rust": ((r"\b(?:const|static|fn)\s+(?:mut\s+)?", ""),),
    "go": ((r"(?m)^(?:const|var|func)[ \t]+", ""), (r"(?m)^\t", r"[ \w\[\]]*=[^=]")),
}
LANGUAGES = frozenset(_FORMS)
_LONGEST_LEAD = 200
_INCLUDED = r'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)'
# A program compares its arguments with a flag, or declares it to a parser. A shell has it in a `case`.
# Each starts with plain characters, which `re` finds quickly.
_OWN_FLAG = r"""["']--?([\w-]+)["']"""
_OWN_NAMES = (
    *(lead + _OWN_FLAG for lead in (r"cmp\([^()\n]{0,40}", "== ", "case ", r"\.option\s*\(\s*")),
    rf"dd(?i:_?(?:argument|option|flag))\s*\(\s*{_OWN_FLAG}",
    r'cl::opt<bool>\s*\w+\(\s*"([\w-]+)"',
    r"\n[ \t]*((?:[\w-]+\|)*-[\w-]+(?:\|[\w-]+)*)\)",
    *(rf"{lead}\s+((?:LLVM|Add|create)\w+)\s*\([^;{{}}()]*\)\s*[{{:]" for lead in ("void", "def", "func?")),
)


def own_names(file: Passages) -> set[str]:
    """The flags that a file of any language takes, and its functions that are named like LLVM's."""
    matches = (match for pattern in _OWN_NAMES for match in re.finditer(pattern, file.text))
    found = (match[1] for match in matches if file.at(match.start(1)) is not Passage.COMMENT)
    return {name.lstrip("-") for names in found for name in names.split("|")}


def defining(language: str, name: str, files: Iterable[tuple[str, str]]) -> list[str]:
    """Those of the files, each with its text, that define the name."""
    forms = [(re.compile(rf"{before}\Z"), re.compile(after)) for before, after in _FORMS[language]]
    return [
        path
        for path, text in files
        if name in text
        and any(
            after.match(text, end) and before.search(text, max(start - _LONGEST_LEAD, 0), start)
            for start, end in occurrences(name, text)
            for before, after in forms
        )
    ]


def needs_no_header(language: str, macro: str, text: str) -> bool:
    """In C++, another file defines only what a header declares, unless this one is itself included."""
    if language != "cpp" or not macro.isupper() or re.search(_INCLUDED, text):
        return language != "cpp"
    return any(macro in line for line in lines_with(r"#[ \t]*(?:el)?if", text))


def own_headers(language: str | None, text: str) -> list[str]:
    """The headers that C++ code includes, without LLVM's and those of the standard library."""
    names = re.findall(_INCLUDED, text) if language == "cpp" else []
    return [name for name in names if "." in name and not name.startswith(("llvm", "mlir"))]


@lru_cache(maxsize=1024)
def words(code: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", code))


def uses(name: str, code: str) -> bool:
    """Whether it has the name other than in the head of its definition."""
    return any(not code.endswith(("def ", "class "), 0, start) for start, _ in occurrences(name, code))


def derives(name: str, code: str) -> bool:
    """Whether it may have a subclass of this class, perhaps under another name for it."""
    return (
        re.search(rf"class\s+\w+\s*[(\[][^:]*\b{name}\b|\b{name} as\b|= *(?:\w+\.)*{name}\s*\n", code)
        is not None
    )


def methods(language: str | None, code: str) -> set[str]:
    """Those that an object of unknown class may have."""
    common = record(language).methods
    return set() if common is None else set(re.findall(r"[ \t]def\s+(\w+)", code)).difference(common)


def called_methods(language: str | None, code: str) -> set[str]:
    return set() if record(language).methods is None else set(re.findall(r"\.(\w+)\(", code))
