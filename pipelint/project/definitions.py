"""Which files define a name, or change its value, as far as a search of their text tells."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pipelint.model import Span
from pipelint.text.searching import occurrences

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
_ADDS = r"(?:\.(?:append|extend|insert)\(|\s*\+=)"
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
    module = re.escape(module)
    owners = "|".join([module, *re.findall(rf"\b{module} as (\w+)", python)])
    found = list(re.finditer(rf"\b(?:{owners})\.(\w+)(?:{_ADDS}|\s*=(?!=))", python))
    lists = re.findall(rf"\b{module} import (\([^)]*|.*)", python)
    if imported := set(re.findall(r"\w+|\*", " ".join(lists))):
        added = re.finditer(rf"(?<![\w.])(\w+){_ADDS}", python)
        found += [match for match in added if match[1] in imported or "*" in imported]
    return {match[1]: Span(*match.span()) for match in reversed(found)}


def own_headers(text: str) -> list[str]:
    """The headers that C++ code includes, without LLVM's and those of the standard library."""
    names = re.findall(_INCLUDED, text)
    return [name for name in names if "." in name and not name.startswith(("llvm", "mlir"))]
