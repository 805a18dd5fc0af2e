"""Turning calls of the legacy pass API into a pipeline, by way of the flags that they amount to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pipelint.dialect import storage
from pipelint.llvm.catalog.api import USUAL_SOURCE, Function
from pipelint.llvm.catalog.history import with_parameters
from pipelint.llvm.catalog.library import Library
from pipelint.llvm.command.reading import read
from pipelint.llvm.migrate import aliasing
from pipelint.llvm.migrate.arguments import Meaning, meaning
from pipelint.llvm.migrate.draft import Draft
from pipelint.llvm.migrate.legacy import Conversion
from pipelint.llvm.migrate.successors import spellings, successor
from pipelint.llvm.resolve.nodes import Node
from pipelint.llvm.resolve.resolver import resolve
from pipelint.model import Command, Release, Tool


class Added(NamedTuple):
    function: Function
    arguments: tuple[str, ...] = ()  # their source text, without the manager and without comments


class Converted(NamedTuple):
    nodes: tuple[Node, ...]  # at module level, batched as the legacy manager did
    flags: tuple[str, ...]  # the legacy flags that the calls amount to, without dashes
    risks: tuple[str, ...]  # why the meaning may differ
    lost: tuple[str, ...]  # the functions with no successor, which `nodes` leaves out


def converted(
    calls: Sequence[Added], target: Release, library: Library, source: Release | None = None
) -> Converted:
    """`source` is the release that the calls were written for. It picks overloads, and spells the flags."""
    source = source or min(target, USUAL_SOURCE)
    facts = storage.shipped("api-history")
    meanings = [meaning(*call, source) for call in calls]
    names = tuple(each.flag for each in meanings if each.flag)
    command = Command(Tool.OPT, ("opt", *(f"-{name}" for name in names)))
    draft = Draft(read(command, library.catalog(target), library), None)
    conversion = Conversion(draft, ())
    nodes: list[Node] = []
    lost: dict[str, None] = {}
    for (function, _), each in zip(calls, meanings, strict=True):
        found = successor(each.flag, draft.target) if each.flag else None
        if found is None:
            if function.name not in facts["idle"]:
                lost[function.name] = None
            continue
        for argument in each.unexplained:
            draft.risk(f"the pipeline has nothing for {argument} of `{function.name}`")
        if risk := next(filter(None, map(facts["risks"].get, spellings(each.flag))), ""):
            draft.risk(f"`{function.name}` {risk}")
        if found.text.startswith("require<") and "," not in found.text:
            if found.analysis in {*draft.target.alias_analyses} - {aliasing.BASIC, *aliasing.OF_METADATA}:
                draft.risk(f"`{function.name}` adds `{found.analysis}`, which belongs in the alias pipeline")
            continue
        flag = draft.reading.named(each.flag)[0]
        nodes += conversion.required(flag, nodes)
        nodes += [_with_parameters(node, function, each, draft) for node in conversion.nodes(flag)]
    return Converted(tuple(conversion.joined(nodes)), names, tuple(draft.risks), tuple(lost))


def _with_parameters(node: Node, function: Function, each: Meaning, draft: Draft) -> Node:
    if node.inner is not None:
        return node._replace(inner=tuple(_with_parameters(n, function, each, draft) for n in node.inner))
    for parameter, argument in each.parameters.items():
        text = with_parameters(node.name, parameter)
        if not resolve(text, draft.target).refused:
            node = node._replace(name=text)
        else:
            what = f"{argument} of `{function.name}`" if argument else f"`{function.name}`"
            draft.risk(f"{what} needs `{text}`, which LLVM {draft.target.release} does not take")
    return node
