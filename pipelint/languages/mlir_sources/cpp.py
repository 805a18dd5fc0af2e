"""The passes, pipelines and flags that a project declares in C++."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

from pipelint.languages.compiled.preprocessor import LITERAL
from pipelint.languages.compiled.registrations import LITERAL_OR_COMMENT
from pipelint.languages.mlir_sources.declared import Declared, Option, option_kind

_MARKERS = (
    b"getArgument()",
    b"PassPipelineRegistration",
    b"registerPassPipeline",
    b"Option<",
    b"cl::",
    b"MlirOptMain",
)
_NAME = r'(?:[\w:]{0,20}String(?:Ref|Literal)\s*[({]\s*)?(?P<name>(?:"[^"\n]*"\s*){1,9}|[\w:]{1,200})'
_TOKEN = re.compile(
    r"""(?=[R"'{}csgLO])(?:"""  # how each of these starts, which spares trying them all everywhere
    rf"{LITERAL}|(?P<open>\{{)|(?P<close>\}})"
    r"|\b(?:class|struct)\s+(?P<type>\w+)(?:\s+final)?\s*(?::(?P<bases>[^;{}()]{1,500}))?\{"
    rf"|\bgetArgument\(\)[\s\w]{{0,40}}(?=\{{\s*return\s+{_NAME})"
    r"|\b(?P<list>List)?Option<(?P<kind>[^;{}()]{1,200})>\s*\w+"
    r'(?=(?:\s*(?:=\s*)?[{(]\s*\*this\s*,\s*"(?P<key>[\w.+-]+)"\s*[,)}])?))',
    re.DOTALL,
)
_PIPELINE = re.compile(
    r"\b(?:PassPipelineRegistration(?P<template><[^;{}()]{0,200}>)?\s*\w*|(?P<bare>registerPassPipeline))"
    rf"\s*[({{]\s*{_NAME}"
)
# The values of an option with no name are flags themselves, as `-O3` is.
_FLAG = re.compile(
    r'(?:\bcl::(?:opt|list|bits|alias)\b[^;{}()"]{1,300}[({]\s*"|clEnumValN\([\w:\s]{1,200},\s*"|clEnumVal\(\s*)'
    r"([\w.+-]+)"
)
_KEY = re.compile(r'\*this\s*,\s*"([\w.+-]+)"')
_CONSTANT = re.compile(
    r'\b(\w+)(?:\[\w*\])?(?:\s*[=({]\s*|\(\)[\s\w]{0,20}\{\s*return\s*|[ \t\\\r\n]+)"([\w.+-]+)"'
)
_PLAIN_BASE = re.compile(
    r"\s*(?:public\s+)?[\w:]*(?:PassWrapper<\s*\w+\s*,\s*[\w:]*(?:Operation|Interface)Pass<[\w:\s]*>"
    r"|PassPipelineOptions<\s*\w+)\s*>\s*"
)


@dataclass
class _Class:
    name: str
    bases: str
    arguments: list[str] = field(default_factory=list)
    options: dict[str, Option] = field(default_factory=dict)
    hides_options: bool = False

    @property
    def partial(self) -> bool:
        return self.hides_options or not _PLAIN_BASE.fullmatch(self.bases)


def may_declare(data: bytes) -> bool:
    return any(marker in data for marker in _MARKERS)


def calls_driver(text: str) -> bool:
    return re.search(r"MlirOptMain\s*\(", text) is not None


class Program:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.flags = frozenset(flag for text in texts.values() for flag in _FLAG.findall(text))
        self._codes = {
            path: re.sub(LITERAL_OR_COMMENT, lambda match: match[1] or " ", text)
            for path, text in texts.items()
            if re.search(r"getArgument\(\)\s|PassPipeline|Option<", text)
        }
        self._classes = {path: _classes(code) for path, code in self._codes.items()}
        self._constants = cache(self._constants_of)

    def loose_options(self) -> frozenset[str]:
        """Those of classes that name no pass: one that derives from a pass of TableGen may add options."""
        found: set[str] = set()
        for path, classes in self._classes.items():
            placed = {key for one in classes if one.arguments and not one.partial for key in one.options}
            found |= set(_KEY.findall(self._codes[path])) - placed
            found |= {key for one in classes if not one.arguments for key in one.options}
        return frozenset(found)

    def passes(self) -> Iterator[Declared]:
        by_name: dict[str, list[_Class]] = {}
        for path, classes in self._classes.items():
            for one in classes:
                by_name.setdefault(one.name, []).append(one)
                for name in (name for given in one.arguments for name in self._spellings(given, path)):
                    yield Declared(name, one.bases or "?", one.options, one.partial)
        for path, code in self._codes.items():
            for match in _PIPELINE.finditer(code):
                named = "".join(re.findall(r"\w+", match["template"] or "")[-1:])
                classes = by_name.get(named, []) if named else []
                options = classes[0].options if len(classes) == 1 else {}
                partial = bool(match["bare"] or (named and (len(classes) != 1 or classes[0].partial)))
                for name in self._spellings(match["name"], path):
                    yield Declared(name, "", options, partial, pipeline=True)

    def _constants_of(self, path: str) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, text in _CONSTANT.findall(self._codes[path]):
            found.setdefault(name, []).append(text)
        return found

    def _spellings(self, given: str, path: str) -> list[str]:
        if given.startswith('"'):
            return ["".join(given.split('"')[1::2])]
        return self._constants(path).pop(given.rpartition(":")[2], [])


def _classes(code: str) -> list[_Class]:
    """The first stands for all that is outside of any class."""
    found = [_Class("", "")]
    around = found[:]  # the class that each open brace is in
    for token in _TOKEN.finditer(code):
        if token["type"]:
            found.append(_Class(token["type"], token["bases"] or ""))
            around.append(found[-1])
        elif token["open"]:
            around.append(around[-1])
        elif token["close"] and len(around) > 1:
            around.pop()
        elif token["name"]:
            around[-1].arguments.append(token["name"])
        elif token["key"]:
            around[-1].options[token["key"]] = option_kind(token["kind"], bool(token["list"]))
        elif token["kind"]:
            around[-1].hides_options = True
    found[0].options = {}
    return found
