"""Running a real `opt`, away from the user's files."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from pipelint.llvm.catalog.targets import TARGETS
from pipelint.model import PipelintError, Release

Item = TypeVar("Item")
Result = TypeVar("Result")

TIMEOUT = 60
_OPENERS = ("open", "xdg-open")  # LLVM shows a graph with one of these, and only without them seeks a viewer


class Run(NamedTuple):
    code: int
    out: bytes
    err: bytes

    @property
    def log(self) -> str:
        return (self.out + self.err).decode(errors="replace")


def execute(
    path: str, words: Sequence[str], stdin: bytes = b"", folder: str = "", merged: bool = False
) -> Run:
    """Some passes write files where they run, so each run gets an empty folder as its place for temporary
    files, and as its working directory if it is given none. `merged` is a shell's `2>&1`."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as stubs:
        search = without_viewers(stubs)
        env = {**os.environ, "PATH": search, "TMPDIR": scratch, "LLVM_DISABLE_SYMBOLIZATION": "1"}
        try:
            done = subprocess.run(
                [path, *words],
                input=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merged else subprocess.PIPE,
                timeout=TIMEOUT,
                cwd=folder or scratch,
                env=env,
            )
        except subprocess.TimeoutExpired:
            return Run(124, b"", f"no answer in {TIMEOUT} seconds".encode())
        except OSError as error:
            raise PipelintError(f"cannot run {path}: {error.strerror}") from None
    return Run(done.returncode, done.stdout, done.stderr or b"")


def without_viewers(stubs: str) -> str:
    """The user's PATH, which a wrapper script needs, behind openers that do nothing for `view-cfg`."""
    if idle := shutil.which("true", path=os.defpath):
        for name in _OPENERS:
            os.symlink(idle, os.path.join(stubs, name))
    return os.pathsep.join([stubs, *map(os.path.abspath, os.get_exec_path())])


def linked_libraries(path: str) -> list[str]:
    """The shared libraries of a program, or none where there is no `ldd`."""
    ldd = shutil.which("ldd")
    return re.findall(r"=> (/\S+)", execute(ldd, [str(Path(path).resolve())]).log) if ldd else []


def each(function: Callable[[Item], Result], items: Iterable[Item]) -> dict[Item, Result]:
    """Ask of many items at once."""
    todo = list(items)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(todo, pool.map(function, todo), strict=True))


def those(test: Callable[[Item], object], items: Iterable[Item]) -> list[Item]:
    return [item for item, holds in each(test, items).items() if holds]


def culprits(items: Sequence[Item], spoilt: Callable[[Sequence[Item]], bool]) -> list[Item]:
    """The few items that spoil any batch that holds them, found by halving."""
    if not items or not spoilt(items):
        return []
    if len(items) == 1:
        return list(items)
    middle = len(items) // 2
    return culprits(items[:middle], spoilt) + culprits(items[middle:], spoilt)


@cache
def sample(name: str, suffix: str = ".ll") -> bytes:
    return (Path(__file__).with_name("samples") / f"{name}{suffix}").read_bytes()


class Opt:
    def __init__(self, path: str, plugins: Sequence[str] = ()) -> None:
        found = shutil.which(path)
        if found is None:
            raise PipelintError(f"{path} is not a program that can be run: name an `opt` binary")
        self.path = os.path.abspath(found)
        self.plugins = [os.path.abspath(plugin) for plugin in plugins]

    def run(self, *words: str, module: bytes = b"") -> Run:
        return execute(
            self.path, [*(f"-load-pass-plugin={plugin}" for plugin in self.plugins), *words], module
        )

    @cached_property
    def release(self) -> Release:
        match = re.search(r"LLVM version ([0-9]+\.[0-9]+)", self.run("-version").log)
        if match is None:
            raise PipelintError(f"`{self.path} -version` names no LLVM version: name an `opt` binary")
        return Release.parse(match[1])

    @cached_property
    def name(self) -> str:
        """What it calls itself in a message. Behind a wrapper script, that is the program which runs."""
        match = re.search(r"^(.+): (?:unknown pass|unable to parse)", self.pipeline("?").log, re.MULTILINE)
        return match[1] if match else self.path

    @property
    def program(self) -> str:
        """The file that holds its code."""
        return shutil.which(self.name) or self.path

    def pipeline(self, text: str, *words: str, triple: str = "", module: bytes = b"") -> Run:
        target = [f"-mtriple={triple}"] if triple else []
        return self.run("-disable-output", f"-passes={text}", *target, *words, module=module)

    def refusal(self, text: str, triple: str = "") -> str:
        """Why the text does not parse. The parser's errors alone begin with the program's name."""
        done = self.pipeline(text, triple=triple)
        if b"requires TargetMachine" in done.err and not triple:
            return self.refusal(text, TARGETS["X86"].triple)
        return done.log if done.code == 1 and f"\n{self.name}: " in f"\n{done.log}" else ""

    def accepts(self, text: str, triple: str = "") -> bool:
        return not self.refusal(text, triple)

    def printed(self, text: str, triple: str = "") -> str:
        """The pipeline as `-print-pipeline-passes` gives it, or nothing where there is no such flag."""
        done = self.pipeline(text, "-print-pipeline-passes", "-disable-verify", triple=triple)
        return done.out.decode(errors="replace").strip()
