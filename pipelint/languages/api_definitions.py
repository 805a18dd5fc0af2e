"""Where a project defines or binds names of the pass API itself."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from pipelint.languages.compiled.preprocessor import COMMENT, LITERAL

_DEFINES = {
    # A factory is the project's if it declares one. LLVM's C functions may be declared by anyone.
    "cpp": r"(?:Pass\s*\*|Pass>|\bauto)\s*(?P<space>(?:\w+::)*)(?P<name>create[A-Z]\w+)\s*\("
    r"|\bvoid\s+(?P<c>LLVM\w+)\s*\([^;{}()]*\)\s*\{|#\s*define\s+(?P<macro>(?:LLVM|create)[A-Z]\w+)"
    r"|\b(?:void|bool|int)\s+(?:\w+::)*(?P<registers>initialize[A-Z]\w+)\s*\("
    r"|\b(?:class|struct)\s+(?P<type>PassManagerBuilder)\s*[:{]",
    "rust": r"\bfn\s+(?P<name>add_\w+_pass\w*)|\bfn\s+(?P<c>LLVM\w+)[^;{}]{0,300}\{"
    r"|\bstruct\s+(?P<type>PassManagerBuilder)\b",
    "go": r"\bfunc\s+(?:\([^()]*\)\s*)?(?P<name>Add\w+Pass\w*|NewPassManagerBuilder)\(",
    "python": r"\bdef\s+(?P<name>add_\w+_pass)\(",
}
_LONGEST_WRAPPER = 3000
_DEFINITION = re.compile(r"(?m)^[ \t]*(?:pub\S* )?(?:unsafe )?(?:fn|func|def|impl) ")
_WRAPS = re.compile(r"\bLLVM(?:Add|PassManagerBuilder|PY_)")
RUNS_NEW = re.compile(r"\bLLVM(?:RunPasses|PY_RunNew)")
LOADS_LAZILY = re.compile(
    r"(?<!fn )(?<!LLVMBool )\b(LLVMGetBitcodeModule\w*|get(?:Owning)?Lazy\w*Module)\s*\("
)
_BRACES = re.compile(
    rf"{COMMENT}|{LITERAL}|(?:\bnamespace\s+(?P<space>[\w:]+)\s*)?(?P<open>\{{)|\}}", re.DOTALL
)


def definitions(
    language: str, text: str, is_catalogued: Callable[[str], bool]
) -> tuple[dict[str, set[str]], set[str]]:
    """The names of the API that a file defines, each with its namespaces, and those that it only binds."""
    found: dict[str, set[str]] = {}
    wrapped = set()
    matches = [
        match for match in re.finditer(_DEFINES[language], text) if is_catalogued(match[match.lastgroup or 0])
    ]
    for match, space in zip(matches, namespaces(text, [m.start() for m in matches]), strict=True):
        name, written = match[match.lastgroup or 0], match.groupdict().get("space") or ""
        if language != "cpp" and match.lastgroup != "c" and _wraps(match):
            wrapped.add(name)
        else:
            found.setdefault(name, set()).add(written.removesuffix("::") or space)
    return found, wrapped


def _wraps(definition: re.Match[str]) -> bool:
    """A method that calls LLVM's own function goes when that does, wherever its source is kept."""
    start = definition.end()
    code = re.sub(COMMENT, "", definition.string[start : start + _LONGEST_WRAPPER], flags=re.DOTALL)
    return _WRAPS.search(_DEFINITION.split(code, maxsplit=1)[0]) is not None


def namespaces(text: str, offsets: Sequence[int]) -> list[str]:
    """The namespace that each of these offsets, which are in order, lies in."""
    found, spaces = list[str](), list[str]()
    for token in _BRACES.finditer(text) if offsets else ():
        while len(found) < len(offsets) and offsets[len(found)] < token.start():
            found.append("::".join(filter(None, spaces)))
        if token["open"]:
            spaces.append(token["space"] or "")
        elif token[0] == "}" and spaces:
            spaces.pop()
    return found + [""] * (len(offsets) - len(found))
