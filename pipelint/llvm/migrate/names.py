"""Carrying the names and parameters of a tree from one release to a later one."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.llvm.catalog.history import Event, history, with_parameters
from pipelint.llvm.catalog.release import analysis_in, is_hidden, split_name
from pipelint.llvm.command.plugins import unported
from pipelint.llvm.migrate.draft import Draft, Stuck
from pipelint.llvm.resolve.nodes import Node, leaves
from pipelint.llvm.resolve.parameters import integer
from pipelint.model import HOLE, Level, Release
from pipelint.pipeline.printer import NOWHERE

MAX_REPEATS = 16
MAX_COPIES = 4096  # of passes, in all the `repeat`s of a pipeline


class Renaming:
    """One pipeline's worth: it remembers the passes that it has placed."""

    def __init__(self, draft: Draft, source: Release) -> None:
        self.draft = draft
        self.source = source
        self.target = draft.target.release
        self.placed: dict[str, bool] = {}  # whether several passes were merged into it
        self.copies = 0

    def tree(self, nodes: Sequence[Node]) -> list[Node]:
        renamed = []
        for node in nodes:
            if node.inner is None:
                name = self.name(node.name, node.level)
                renamed += [node._replace(name=name, entry=self.draft.target.find(name))] if name else []
            elif inner := self.tree(node.inner):
                renamed += self.unrolled(node, inner) or [node._replace(inner=tuple(inner))]
        return renamed

    def unrolled(self, node: Node, inner: list[Node]) -> list[Node]:
        """`repeat<2>(a)` is `a,a` for a release that has dropped it."""
        base, count = split_name(node.name)
        if base != "repeat" or base in self.draft.target.adaptors:
            return []
        times = integer(count or "") or 0
        self.copies += len(leaves(inner)) * (times - 1)
        if not 0 < times <= MAX_REPEATS or self.copies > MAX_COPIES:
            raise Stuck
        return inner + [_copy(part) for part in inner] * (times - 1)

    def name(self, text: str, level: Level | None = None) -> str:
        """Empty where the pass is to be left out."""
        if is_hidden(text):
            return text
        if analysis := analysis_in(text):
            fate = history().fate("analyses", analysis, self.source, self.target)
            return self.taken(fate.name, fate.events) and text.replace(f"<{analysis}>", f"<{fate.name}>")
        if (ported := self.ported(text)) != text:
            return ported
        fate = history().fate("passes", text, self.source, self.target, level)
        if not self.taken(fate.name, fate.events) or not fate.name:
            return ""
        base = split_name(fate.name)[0]
        merged = any(event.merged for event in fate.events)
        if base in self.placed and (merged or self.placed[base]):
            return ""
        self.placed[base] = merged
        return fate.name if HOLE in text else self.pinned(self.parameters(fate.name))

    def ported(self, text: str) -> str:
        """A project's pass, under the name that the new manager has for it."""
        reading = self.draft.reading
        if self.draft.target.find(text) or not (text in reading.library.renames or unported(text, reading)):
            return text
        name = reading.library.ported_name(text)
        if name != text and text not in reading.library.renames:
            self.draft.risk(f"`{text}` is taken to be `{name}`, as it is named for the new pass manager")
        return name

    def taken(self, name: str | None, events: Sequence[Event]) -> str:
        if name is None:
            raise Stuck
        for event in events:
            self.draft.risk(event.risk)
        return name

    def parameters(self, text: str) -> str:
        base, written = split_name(text)
        items = written.split(";") if written else []
        kept = []
        for item in items:
            key, equals, value = item.partition("=")
            fate = history().fate("parameters", f"{base}<{key}>", self.source, self.target)
            if self.taken(fate.name, fate.events):
                kept.append(f"{split_name(fate.name or '')[1]}{equals}{value}")
        if base in self.draft.parameters:
            self.draft.parameters_used.add(base)
            kept = self.draft.parameters[base] + kept  # what is written in the pipeline wins, as it did
        return text if kept == items else f"{base}<{';'.join(kept)}>" if kept else base

    def pinned(self, text: str) -> str:
        """A default that changed so that the pass can abort is written out. A test wants that abort."""
        pin = history().pinned_defaults.get(split_name(text)[0])
        if not pin or self.draft.reading.command.context.test:
            return text
        crossed = self.source < Release.parse(pin["release"]) <= self.target
        return (
            with_parameters(text, pin["parameter"])
            if crossed and leaves_default(text, pin["parameter"])
            else text
        )


def leaves_default(text: str, parameter: str) -> bool:
    """Whether the pass sets this switch neither way."""
    items = (split_name(text)[1] or "").split(";")
    return parameter.removeprefix("no-") not in [item.removeprefix("no-") for item in items]


def _copy(node: Node) -> Node:
    return node._replace(span=NOWHERE, inner=node.inner and tuple(map(_copy, node.inner)))
