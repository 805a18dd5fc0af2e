"""What the C++ types in the declaration of a pass say of its anchor and its options."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

_KINDS = {
    spelling: kind
    for kind, spellings in {
        "bool": ["bool"],
        "int": ["int", "int32_t"],
        "uint": ["unsigned", "unsigned int", "uint32_t"],
        "long": ["int64_t", "long"],
        "ulong": ["uint64_t", "size_t", "unsigned long"],
        "number": ["float", "double"],
        "string": ["string"],
    }.items()
    for spelling in spellings
}
_TEXTS = r'(?:"(?:[^"\\]|\\.)*"\s*)+'
_ENUM_VALUE = re.compile(rf'clEnumValN\s*\(\s*[\w:]+\s*,\s*"([\w.+-]*)"\s*,\s*{_TEXTS}\)')

Option = tuple[str, tuple[str, ...], bool]
"""Its kind, the values of an enumeration, and whether it takes a list."""


class Declared(NamedTuple):
    name: str
    base: str  # the C++ that it derives from, such as `OperationPass<func::FuncOp>`; empty for a pipeline
    options: Mapping[str, Option]
    partial: bool  # it may have more options
    pipeline: bool = False

    @property
    def anchor(self) -> tuple[str, str]:
        """`Operation` or `Interface`, and the C++ type that it runs on. Both are empty for any other base."""
        match = re.search(r"(Operation|Interface)Pass<\s*([\w:]*)\s*>", self.base)
        return (match[1], match[2]) if match else ("", "")


def option_kind(cpp_type: str, is_list: bool, modifiers: str = "") -> Option:
    """`modifiers` may list the values of an enumeration. A type that is not understood takes anything."""
    kind = _KINDS.get(cpp_type.strip().removeprefix("::").removeprefix("std::"))
    if kind:
        return kind, (), is_list
    choices = tuple(_ENUM_VALUE.findall(modifiers))
    rest = set(re.findall(r"\w+", _ENUM_VALUE.sub("", modifiers)))
    if choices and rest <= {"llvm", "cl", "values"}:
        return "choice", choices, is_list
    return "either", (), is_list
