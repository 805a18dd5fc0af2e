"""How `opt` is run to verify a command, or a pipeline that a linker, a compiler or a call is handed."""

from __future__ import annotations

from collections.abc import Sequence

from pipelint.binaries import harmless, respelling
from pipelint.binaries.binary import Run, execute, sample
from pipelint.binaries.side import Side
from pipelint.llvm.command.reading import read
from pipelint.project.files import encode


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
