"""Which files define a name, or change its value, as far as a search of their text tells."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from pipelint.languages import record
from pipelint.model import Span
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
_ADDING_CALL = r"\.(?:append|extend|insert)\("
_ADDS = rf"(?:{_ADDING_CALL}|\s*\+=)"
_SIGN_OF_ADDING = rf"{_ADDING_CALL}|\+="
_ADDED = re.compile(rf"(?<![\w.])(\w+){_ADDS}")
# These follow the name of a module.
_TAKEN = re.compile(r" as (?P<alias>\w+)| import (?P<names>\([^)]*|.*)")
_SET = re.compile(rf"\.(\w+)(?:{_ADDS}|\s*=(?!=))")
_CHANGED_ATTRIBUTES = (
    rf"\.(?<!\bself\.)(\w+)(?=(?:\[.*\])?(?:{_ADDING_CALL}|\.update\(|\s*[+|]=|(?:,[\w., ]*)?\s*=(?!=)))",
    r"(?m)= *(?!self\.\w+\s*$)[\w.]+\.(\w+)\s*$",  # it gets another name
    r"""setattr\([^,]*, *["'](\w+)""",
)
_INCLUDED = r'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)'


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


def changes(module: str, python: str) -> dict[str, Span]:
    """By their names: where code assigns to the variables of another module, or adds to their lists."""
    owners, imported = {module}, set[str]()
    for _, end in occurrences(module, python):
        if taken := _TAKEN.match(python, end):
            owners.update(filter(None, [taken["alias"]]))
            imported.update(re.findall(r"\w+|\*", taken["names"] or ""))
    ends = (end for owner in owners for _, end in occurrences(owner, python))
    found = [match for end in ends if (match := _SET.match(python, end))]
    # `_ADDED` is tried at every offset, which is slow, so the lines that add to a list are looked at first.
    adding = set(_ADDED.findall("\n".join(lines_with(_SIGN_OF_ADDING, python)))) if imported else set()
    if changed := adding if "*" in imported else adding & imported:
        found += [match for match in _ADDED.finditer(python) if match[1] in changed]
    return {
        match[1]: Span(match.start(1), match.end())
        for match in sorted(found, key=re.Match.start, reverse=True)
    }


def keys(yaml: str) -> dict[str, Span]:
    return {match[1]: Span(*match.span(1)) for match in re.finditer(r"(?m)^[ \t-]+(\w+):", yaml)}


def for_later_steps(script: str) -> dict[str, Span]:
    """The variables that a script may write to GitHub's file for the environment."""
    matches = re.finditer(r"""["' ]([A-Z_][A-Z0-9_]*)(?:=|<<)""", script) if "GITHUB_ENV" in script else ()
    return {match[1]: Span(*match.span(1)) for match in matches}


def is_from_includer(macro: str, text: str) -> bool:
    """Whether C++ code tests a macro and includes nothing. Such a file is itself included by another."""
    if not macro.isupper() or re.search(_INCLUDED, text):
        return False
    return any(macro in line for line in lines_with(r"#[ \t]*(?:el)?if", text))


def own_headers(text: str) -> list[str]:
    """The headers that C++ code includes, without LLVM's and those of the standard library."""
    names = re.findall(_INCLUDED, text)
    return [name for name in names if "." in name and not name.startswith(("llvm", "mlir"))]


@lru_cache(maxsize=1024)
def words(code: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", code))


@lru_cache(maxsize=1024)
def attributes(code: str) -> frozenset[str]:
    """Those of other objects than its own that it may change."""
    return frozenset(name for pattern in _CHANGED_ATTRIBUTES for name in re.findall(pattern, code))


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
