"""How `llc` is run to verify a command. It takes `-passes` only for an input in MIR."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.binaries import harmless, respelling
from pipelint.binaries.binary import Run, execute, sample
from pipelint.binaries.side import Side
from pipelint.dialect.flags import split
from pipelint.llvm.command.reading import read
from pipelint.model import Tool

# These say what kind of file is read or written, or choose the pass manager that `-passes` implies.
_LEFT_OUT = {"x": True, "filetype": True, "enable-new-pm": False}  # whether a value must follow
_TARGET = ("-mtriple=", "-march=", "-mcpu=", "-mattr=")


class LlcSide(Side):
    PROGRAM = "llc"
    SAMPLES = ("unoptimized", "memory")

    def arguments(self, plugins: Sequence[str], plugin_flag: str) -> list[str]:
        """Its other options are those of LLVM's libraries, which the catalog of `opt` has too."""
        flags = split(self.command.words, lambda name: _LEFT_OUT.get(name, False)).flags
        dropped = {word for flag in flags if flag.name in _LEFT_OUT for word in flag.words}
        words = tuple(word for index, word in enumerate(self.command.words) if index not in dropped)
        catalog = self.library.catalog(self.binary.release)
        reading = read(self.command._replace(tool=Tool.OPT, words=words), catalog, self.library)
        return harmless.arguments(reading, plugins, plugin_flag)

    def run(self, module: bytes) -> Run:
        return Side.run(self.given(["-x=mir", "-o=-", *self.words]), module)

    def idle(self) -> Side:
        return self.given([*self._target(), "-passes=no-op-module"])

    def sample(self, name: str) -> bytes:
        """It is made for the command's target, as far as instruction selection."""
        words = [*self._target(), "-stop-after=finalize-isel", "-o=-"]
        return execute(self.binary.path, words, sample(name)).out

    def respelt(self, new: Side) -> list[str]:
        source, target = (side.library.catalog(side.binary.release) for side in (self, new))
        return respelling.respelt(new.words, source, target)

    def _target(self) -> list[str]:
        return [word for word in self.words if word.startswith(_TARGET)]
