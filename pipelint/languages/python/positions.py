"""Where the nodes of a libcst tree stand.

libcst's `PositionProvider` prints the tree and builds several objects for each node, which takes three times
as long as parsing does. This listens to the same printing, and keeps two numbers for each node.
"""

from __future__ import annotations

import libcst as cst

LINE = 1 << 32
"""A position is its line, counted from 0, times this, plus its column."""


def positions(module: cst.Module) -> dict[cst.CSTNode, tuple[int, int]]:
    """The start and end of each node, as `PositionProvider` has them."""
    listener = _Listener(module)
    module._codegen(listener)  # type: ignore[arg-type]
    return listener.found


class _Listener:
    """What libcst expects of a `CodegenState`."""

    tokens = ("",)  # with none, an empty module would be given a line ending

    def __init__(self, module: cst.Module) -> None:
        self.default_indent, self.default_newline = module.default_indent, module.default_newline
        self.found: dict[cst.CSTNode, tuple[int, int]] = {}
        self._indents: list[str] = []
        self.increase_indent, self.decrease_indent = self._indents.append, self._indents.pop
        self._at = 0
        self._starts: list[int] = []
        self._open: list[tuple[cst.CSTNode, int, cst.CSTNode | None, cst.CSTNode | None]] = []

    def add_token(self, text: str) -> None:
        if "\n" in text or "\r" in text:
            lines = text.replace("\r\n", "\n").replace("\r", "\n")
            self._at = (self._at // LINE + lines.count("\n")) * LINE + len(lines.rpartition("\n")[2])
        else:
            self._at += len(text)

    def add_indent_tokens(self) -> None:
        self._at += sum(map(len, self._indents))

    def pop_trailing_newline(self) -> None:
        pass

    def before_codegen(self, node: cst.CSTNode) -> None:
        self._starts.append(self._at)

    def after_codegen(self, node: cst.CSTNode) -> None:
        self.found.setdefault(node, (self._starts.pop(), self._at))

    def record_syntactic_position(
        self, node: cst.CSTNode, start_node: cst.CSTNode | None = None, end_node: cst.CSTNode | None = None
    ) -> _Listener:
        self._open.append((node, self._at, start_node, end_node))
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, error: object, *_: object) -> None:
        node, start, first, last = self._open.pop()
        if error is None:
            self.found[node] = (
                self.found[first][0] if first else start,
                self.found[last][1] if last else self._at,
            )
