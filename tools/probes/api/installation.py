"""The headers and libraries behind one `llvm-config`."""

from __future__ import annotations

import re
import subprocess
from functools import cached_property
from pathlib import Path

from pipelint.model import Release


def output(*words: str) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


class Installation:
    def __init__(self, llvm_config: str) -> None:
        self._config = llvm_config
        self.release = Release.parse(re.findall(r"[0-9]+\.[0-9]+", self._ask("--version")[0])[0])
        self.include = Path(self._ask("--includedir")[0])
        self.libraries = self._ask("--libfiles")

    def _ask(self, option: str) -> list[str]:
        return output(self._config, option).split()

    @cached_property
    def _symbols(self) -> str:
        dynamic = [] if self.libraries[0].endswith(".a") else ["--dynamic"]
        return output("nm", "--defined-only", "--extern-only", *dynamic, *self.libraries)

    @cached_property
    def _exported(self) -> set[str]:
        mangled = re.findall(r" [TW] _Z(?:N4llvm)?([0-9]+)(\w+)", self._symbols)
        plain = re.findall(r" T (LLVM\w+)", self._symbols)
        return {*plain, *(rest[: int(length)] for length, rest in mangled)}

    def exports(self, name: str) -> bool:
        """Whether a library defines this C function, or this function of namespace `llvm` or of none."""
        return name in self._exported

    def compile(self, source: Path, program: Path) -> subprocess.CompletedProcess[str]:
        """With line numbers, so that the linker too names the call of an overload that nothing defines."""
        flags = [flag for flag in self._ask("--cxxflags") if flag.startswith(("-std=", "-D"))]
        flags += [f"-D_GLIBCXX_USE_CXX11_ABI={int('__cxx11' in self._symbols)}", f"-I{self.include}"]
        folder = self._ask("--libdir")[0]
        linking = [*self.libraries, f"-L{folder}", f"-Wl,-rpath,{folder}", *self._ask("--system-libs")]
        words = [
            "g++",
            "-g1",
            "-w",
            "-fpermissive",
            "-fno-rtti",
            *flags,
            str(source),
            "-o",
            str(program),
            *linking,
        ]
        return subprocess.run([*words, "-Wl,--allow-shlib-undefined"], capture_output=True, text=True)
