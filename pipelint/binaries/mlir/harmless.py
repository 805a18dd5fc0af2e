"""From an MLIR command in a checked file to arguments that `mlir-opt` can be given without harm.

As for `opt`, no value can name a place outside the empty folder that the tool runs in.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.binaries.harmless import Unverifiable, checked, loading
from pipelint.mlir.command import PIPELINE_FLAG, Reading
from pipelint.mlir.migrate.shape import lone_anchor
from pipelint.mlir.resolve.tree import walk
from pipelint.model import HOLE, Tool

# These say where the output goes, or log the work of the pass manager, which a migration is meant to change.
_LEFT_OUT = re.compile(
    r"o|emit-bytecode.*|elide-resource-data-from-bytecode|debug(-only)?|stats|dump-pass-pipeline"
    r"|(log|profile)-actions-to|remarks-output-file|mlir-(timing|output-format|generate-reproducer).*"
    r"|(mlir-)?(print-ir-|pass-statistics|pass-pipeline-(crash|local)-).*"
)
_PLUGINS = ("load-pass-plugin", "load-dialect-plugin")
_ACTING_FLAGS = ("run-reproducer", "mlir-enable-debugger-hook")
# These start a vendor's assembler or linker, or write a file.
_ACTING_PASS = re.compile(r"to-(binary|cubin|hsaco)$|^gpu-lower-to-|^snapshot-|^test-lower-to-nvvm")
_ACTING_OPTION = re.compile(r"toolkit|cmd-options|^gpu-(triple|format)$")
_PLAIN = re.compile(r"""[\w.,:=<>(){}\[\]+*|^$'"\s-]*""", re.ASCII)
_HOLDS_PASSES = re.compile(rb"apply_registered_pass|mlir_reproducer")


def arguments(reading: Reading, plugins: Sequence[str], plugin_flag: str) -> list[str]:
    """`plugins` stand in for any that the command loads, and `plugin_flag` is how a user names them."""
    _check_passes(reading)
    if reading.command.tool is Tool.MLIR_PIPELINE:
        return [*(f"--load-pass-plugin={plugin}" for plugin in plugins), _of_string(reading)]
    if reading.hidden:
        raise Unverifiable("a word whose value is not known may hold more flags")
    loads = [flag for flag in reading.others if flag.name in _PLUGINS]
    words = [f"-{word}" for word in loading(loads, plugins, f"{plugin_flag} names")]
    for flag in reading.others:
        if flag.name in _ACTING_FLAGS:
            raise Unverifiable(f"`--{flag.name}` may write a file or start a program")
        if flag.name not in _PLUGINS and not _LEFT_OUT.fullmatch(flag.name):
            if flag.name not in reading.catalog.flags:
                raise Unverifiable(f"the catalog of {reading.catalog.title} has no `--{flag.name}`")
            words.append("-" + checked(flag.name, flag.value.text if flag.value else None))
    for part in reading.parts:
        word = reading.command.words[part.word]
        words.append(f"--{PIPELINE_FLAG}={part.text.text}" if part.text else f"--{word.lstrip('-')}")
    return words


def check_input(module: bytes) -> None:
    if match := _HOLDS_PASSES.search(module):
        raise Unverifiable(f"its input names passes of its own, in `{match[0].decode()}`")


def _check_passes(reading: Reading) -> None:
    for part in reading.parts:
        text = part.text.text if part.text else reading.command.words[part.word]
        if HOLE in text:
            raise Unverifiable("a part of its passes is not written out")
        if not _PLAIN.fullmatch(text) or re.search(r"\.\.|(?<!\w)[A-Za-z]:(?![0-9])", text):
            raise Unverifiable("an option of a pass may name a file")
        # A pipeline in an option of an unknown pass has no nodes, so every word is looked at.
        acting = [word for word in re.findall(r"[\w-]+", text) if _ACTING_PASS.search(word.lstrip("-"))]
        options = (option.key for node in walk(part.nodes) for option in node.element.options)
        if acting := acting or [key for key in options if _ACTING_OPTION.search(key)]:
            raise Unverifiable(f"`{acting[0].lstrip('-')}` may write a file or start a program")


def _of_string(reading: Reading) -> str:
    """What a pass manager is handed, as `mlir-opt` would be handed it."""
    catalog, context, text = reading.catalog, reading.command.context, reading.command.words[0]
    (part,) = reading.parts
    if context.form == "pass":
        return f"--{text}"
    outer = lone_anchor(part) if context.form != "list" else None
    if outer and outer.element.name in (catalog.top, "any") and (catalog.habits.wrapped or context.form):
        start = text.index("(", outer.element.span.end) + 1
        whole = text if catalog.habits.wrapped else text[start : outer.element.end - 1]
        return f"--{PIPELINE_FLAG}={whole}"
    if context.form == "list" and context.anchor not in ("", "any", catalog.top):
        text = f"{context.anchor}({text})"
    return f"--{PIPELINE_FLAG}={f'{catalog.top}({text})' if catalog.habits.wrapped else text}"
