"""How `mlir-opt`, or a downstream tool that the user names, is run to verify a command."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pipelint.binaries.binary import sample
from pipelint.binaries.mlir import harmless
from pipelint.binaries.mlir.respelling import Respeller
from pipelint.binaries.side import Side, loads
from pipelint.mlir.catalog import shipped
from pipelint.mlir.command import Reading, read
from pipelint.model import Command, Context, Tool

_OF_READING = ("--allow-unregistered-dialect", "--split-input-file", "--no-implicit-module")


class MlirSide(Side):
    PROGRAM = "mlir-opt"
    SAMPLES = ("scalars", "loops", "tensors")

    def arguments(self, plugins: Sequence[str], plugin_flag: str) -> list[str]:
        return harmless.arguments(read(self.command, self.binary.release, self.library), plugins, plugin_flag)

    def idle(self) -> Side:
        return self.given([word for word in self.words if loads(word) or word.startswith(_OF_READING)])

    def sample(self, name: str) -> bytes:
        """The samples are written for today's dialects, some of which were once part of `std`."""
        text, catalog = sample(name, ".mlir").decode(), shipped(self.binary.release)
        for dialect in ("func", "arith", "cf"):
            if dialect not in catalog.operations:
                text = re.sub(rf"\b{dialect}\.", "", text)
        return text.encode()

    def test_input(self, text: bytes) -> bytes:
        harmless.check_input(text)
        return text

    def portable(self, module: bytes) -> bytes:
        """The generic form of an operation changes less often than its own."""
        idle = self.idle()
        return idle.given([*idle.words, "--mlir-print-op-generic"]).run(module).out

    def respelt(self, new: Side) -> list[str]:
        return Respeller(_as_run(self), _as_run(new)).words()


def _as_run(side: Side) -> Reading:
    """A string has become the words of a program by now."""
    is_string = side.command.tool is Tool.MLIR_PIPELINE
    tool, program = (
        (Tool.MLIR_OPT, MlirSide.PROGRAM) if is_string else (side.command.tool, side.command.words[0])
    )
    return read(Command(tool, (program, *side.words), Context(piped=True)), side.binary.release, side.library)
