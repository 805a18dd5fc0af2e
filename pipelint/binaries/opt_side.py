"""How `opt` and `llc` are run to verify a command. `opt` also stands for a linker, a compiler or a call."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.binaries import harmless, respelling
from pipelint.binaries.binary import Run, execute, sample
from pipelint.binaries.side import Side
from pipelint.dialect.flags import split
from pipelint.llvm.command.reading import read
from pipelint.model import Tool
from pipelint.project.files import encode

# These say what kind of file is read or written, or choose the pass manager that `-passes` implies.
_LEFT_OUT = {"x": True, "filetype": True, "enable-new-pm": False}  # whether a value must follow
_TARGET = ("-mtriple=", "-march=", "-mcpu=", "-mattr=")


class OptSide(Side):
    PROGRAM = "opt"
    SAMPLES = ("unoptimized", "memory")

    def arguments(self, plugins: Sequence[str], plugin_flag: str) -> list[str]:
        reading = read(self.command, self.library.catalog(self.binary.release), self.library)
        return harmless.arguments(reading, plugins, plugin_flag)

    def run(self, module: bytes) -> Run:
        done = execute(self.binary.path, ["-S", *self.words], module)
        return done._replace(err=done.err.replace(encode(self.binary.name), b"opt"))

    def idle(self) -> Side:
        return self.given(())

    def sample(self, name: str) -> bytes:
        return sample(name)

    def portable(self, module: bytes) -> bytes:
        """Bitcode is upgraded as it is read."""
        return execute(self.binary.path, ["-f", "-disable-verify"], module).out

    def respelt(self, new: Side) -> list[str]:
        source, target = (side.library.catalog(side.binary.release) for side in (self, new))
        words = respelling.respelt(new.words, source, target)
        # Early releases give `-passes` no alias analyses, where flags had some and the target has a default.
        converted = (
            _has(words, "passes") and not _has(self.words, "passes") and not _has(words, "aa-pipeline")
        )
        if converted and target.habits.default_alias_analyses and not source.habits.default_alias_analyses:
            words.append(f"-aa-pipeline={'default' if source.habits.default_aa_pipeline else 'basic-aa'}")
        return words


def _has(words: Sequence[str], name: str) -> bool:
    return any(word.startswith(f"-{name}=") for word in words)


class LlcSide(Side):
    """It takes `-passes` only for an input in MIR."""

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
