"""What the arguments of a legacy call mean. `data/api-history.json` has the parameter that each became."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pipelint.dialect import storage
from pipelint.llvm.catalog.api import Function, Parameter, nearest
from pipelint.model import Release

_KEYWORD = re.compile(r"(\w+)\s*=(?!=)\s*(.*)", re.DOTALL)  # of a Python call
_SAME = {"true": "1", "false": "0", "nullptr": "0", "null": "0"}


class Meaning(NamedTuple):
    flag: str
    parameters: Mapping[str, str]  # for the pipeline, each with the argument that it stands for, if any
    unexplained: tuple[str, ...]  # the arguments that nothing stands for


def meaning(function: Function, arguments: Sequence[str], source: Release) -> Meaning:
    flag = function.flag_in(source)
    facts = storage.shipped("api-history")
    meanings = {**facts["arguments"].get(flag, {}), **facts["arguments"].get(function.name, {})}
    choices = {(s.partition("=")[0], _literal(s.partition("=")[2])): to for s, to in function.choices}
    parameters = dict.fromkeys(facts["parameters"].get(function.name, ()), "")
    unexplained = []
    for (name, default), text in _bound(function, arguments, source):
        value, known = _literal(text), meanings.get(name, {})
        is_number = re.fullmatch("[0-9]+", value)
        becomes = known.get(value, known.get("N") if is_number else None)
        if value == _literal(default) and value not in known:
            continue
        if (name, value) in choices:
            flag = choices[name, value]
        elif becomes:
            parameters[becomes.replace("{}", value)] = f"`{name}` = `{text}`"
        elif becomes is None and known.get("any") != "":
            unexplained.append(f"`{name}` = `{text}`")
    return Meaning(flag, parameters, tuple(unexplained))


def _bound(function: Function, arguments: Sequence[str], source: Release) -> list[tuple[Parameter, str]]:
    """Each parameter with its value, by the overload that takes this many in the nearest release."""
    fitting = tuple(
        (signature, releases)
        for signature, releases in function.signatures
        if sum(not parameter.default for parameter in signature) <= len(arguments) <= len(signature)
    )
    overloads = nearest(fitting, source)
    if not overloads:
        return [(Parameter(f"argument {place}"), text) for place, text in enumerate(arguments, 1)]
    values = {parameter: parameter.default for parameter in overloads[0]}
    by_name = {parameter.name: parameter for parameter in values}
    for parameter, text in zip(overloads[0], arguments, strict=False):
        keyword = _KEYWORD.fullmatch(text.strip())
        if keyword and keyword[1] in by_name:
            parameter, text = by_name[keyword[1]], keyword[2]
        values[parameter] = text.strip()
    return list(values.items())


def _literal(text: str) -> str:
    """One spelling for `true`, `True` and `1u`."""
    plain = re.sub(r"\s|\bllvm::|(?<=[0-9])[uUlL]+$", "", text)
    return _SAME.get(plain.lower(), plain)
