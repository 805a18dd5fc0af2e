"""The declarations of the legacy pass API in one release's headers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

BUILDER = "PassManagerBuilder"

_COMMENTS = re.compile(r'"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'|//[^\n]*|/\*.*?\*/', re.DOTALL)
_DIRECTIVES = re.compile(r"^[ \t]*#(?:.*\\\n)*.*", re.MULTILINE)
_PARAMETERS = r"\((?P<parameters>(?:[^();]|\((?:[^();]|\([^();]*\))*\))*)\)"
_FACTORY = rf"\b\w*Pass\s*\*\s*(?P<name>create\w+)\s*{_PARAMETERS}\s*(?=(?P<end>[;{{]))"
_CPP = re.compile(
    rf"{_FACTORY}|(?P<builder>\bclass {BUILDER}\s*(?=\{{))|(?:namespace\s+(?P<space>\w+)\s*)?\{{|\}}"
)
_C = re.compile(rf"\b(?P<name>LLVM\w+)\s*{_PARAMETERS}\s*;")
_MANAGING = re.compile(r"LLVMRunPasses\w*|\w*Pass(?:Manager|Registry)\w*")
_TAKES_LEGACY = re.compile(r"LLVMPass(?:Manager|Registry)Ref")


class Parameter(NamedTuple):
    type: str
    name: str  # empty where the header gives none
    default: str  # empty where there is none


class Declaration(NamedTuple):
    name: str
    header: str
    parameters: tuple[Parameter, ...] = ()
    inline: bool = False  # the header defines it, so no library has to


def declarations(include: Path) -> Iterator[Declaration]:
    for header in shipped_headers(include):
        text = (include / header).read_text(errors="replace")
        if "Pass" in text:
            code = _COMMENTS.sub(lambda match: match[0] if match[0][0] != "/" else " ", text)
            read = _c_functions if header.startswith("llvm-c/") else _factories
            yield from read(header, _DIRECTIVES.sub("", code))


def shipped_headers(include: Path) -> list[str]:
    """Debian's two folders are links, which a search from above does not enter."""
    files = [file for folder in ("llvm", "llvm-c") for file in (include / folder).rglob("*.h")]
    paths = (file.relative_to(include).as_posix() for file in files)
    # A back end's headers are private, though one build installs some.
    return sorted(path for path in paths if not re.match(r"llvm/Target/\w+/", path))


def _c_functions(header: str, code: str) -> Iterator[Declaration]:
    all_legacy = header.startswith("llvm-c/Transforms/") and not header.endswith("/PassBuilder.h")
    for match in _C.finditer(code):
        if all_legacy or _MANAGING.fullmatch(match["name"]) or _TAKES_LEGACY.search(match["parameters"]):
            yield Declaration(match["name"], header, _parameters(match["parameters"]))


def _factories(header: str, code: str) -> Iterator[Declaration]:
    scopes: list[str | None] = []
    for match in _CPP.finditer(code):
        if match[0] == "}":
            del scopes[-1:]
        elif match[0].endswith("{"):
            scopes.append(match["space"])
        elif scopes == ["llvm"] and match["builder"]:
            yield Declaration(BUILDER, header, inline=True)
        elif scopes in (["llvm"], []) and match["name"]:
            yield Declaration(match["name"], header, _parameters(match["parameters"]), match["end"] == "{")


def _parameters(text: str) -> tuple[Parameter, ...]:
    parts, depth = [""], 0
    for character in " ".join(text.split()):
        depth += (character in "(<{") - (character in ")>}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return tuple(_parameter(part) for part in parts if part.strip() not in ("", "void"))


def _parameter(text: str) -> Parameter:
    declared, _, default = map(str.strip, text.partition("="))
    named = re.fullmatch(r"(.*\(\*)(\w+)(\).*)|((?!const \w+$).*[ *&])(?!int$)(\w+)", declared)
    if named is None:
        return Parameter(declared, "", default)
    if named[1]:
        return Parameter(named[1] + named[3], named[2], default)
    return Parameter(named[4].strip(), named[5], default)
