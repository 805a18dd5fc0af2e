"""Running one pipeline on one file, and then the user's test on what came of it."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pipelint.binaries.reduce import failure
from pipelint.binaries.reduce.driver import Driver
from pipelint.binaries.reduce.failure import Failure
from pipelint.binaries.reduce.processes import Exit, Processes
from pipelint.model import PipelintError, Release

_UNSTARTED = {126: "cannot be run", 127: "is not found"}  # as a shell or `env` says it of a program


class Job(NamedTuple):
    """What the command line asks for."""

    tool: str
    arguments: tuple[str, ...]
    input: str
    test: tuple[str, ...]  # the path of the output is added to it


class Outcome(NamedTuple):
    failure: Failure | None  # with a test, what it says of any output, good or bad
    refusal: str = ""  # what the tool said, if it ran no pass


def start(processes: Processes, words: Sequence[str], errors: bool = True) -> Exit:
    try:
        return processes.run(words, errors=errors)
    except OSError as error:
        raise PipelintError(f"the tool {words[0]} cannot start: {error.strerror}") from None


def release_of(tool: str, processes: Processes) -> Release | None:
    [done] = processes.each(lambda words: start(processes, words), [[tool, "--version"]])
    if done.code is None:
        raise PipelintError(f"`{tool} --version` gives no answer in {processes.timeout:g} s")
    if done.code in _UNSTARTED:
        raise PipelintError(f"the tool {tool} cannot start: {done.log.strip()[:300]}")
    match = re.search(r"LLVM version ([0-9]+\.[0-9]+)", done.log)
    return Release.parse(match[1]) if match else None


class Trials:
    def __init__(self, job: Job, driver: Driver, processes: Processes) -> None:
        self.job = job
        self.driver = driver
        self.processes = processes
        self._runs = [job.tool]  # appended to from several threads; the first asked for the version
        self._verdicts: dict[bytes, Failure] = {}  # of the test, by the digest of what it was given

    @property
    def runs(self) -> int:
        return len(self._runs)

    def _tool(self, words: Sequence[str], source: str, errors: bool = True) -> Exit:
        """Up to LLVM 14 an option may be given only once, so the user's own stands for ours."""
        given = {word.lstrip("-") for word in self.job.arguments}
        ours = [word for word in words if not word.startswith("-") or word.lstrip("-") not in given]
        self._runs.append(self.job.tool)
        return start(self.processes, [self.job.tool, *self.job.arguments, *ours, source], errors)

    def ask(self, words: Sequence[str], errors: bool) -> str:
        return self.processes.each(lambda source: self._tool(words, source, errors).log, [self.job.input])[0]

    def write(self, text: str, source: str, output: str) -> Exit:
        """An empty text runs no pass."""
        passes = [self.driver.flag + text] if text else []
        return self._tool([*passes, *self.driver.text_flags, "-o", output], source)

    def run(self, text: str, source: str, tests: int = 1) -> Outcome:
        """`tests` says how often the test is asked about the output."""
        output = self.processes.path(self.driver.suffix)
        try:
            done = self.write(text, source, output)
            found = failure.of_tool(done, self.processes.timeout)
            if found and done.code == 1 and self.driver.is_refusal(done.log):
                return Outcome(found, done.log.strip())
            for _ in range(tests if self.job.test and not found else 0):
                found = self._test(output)
            return Outcome(found)
        finally:
            with suppress(FileNotFoundError):
                os.remove(output)

    def _test(self, output: str) -> Failure:
        if not os.path.isfile(output):
            raise PipelintError(f"{self.job.tool} wrote no output for the test to read")
        with open(output, "rb") as file:
            digest = hashlib.sha256(file.read()).digest()
        copy = shutil.copy(output, self.processes.path(self.driver.suffix))  # the test may change it
        try:
            done = self.processes.run([*self.job.test, copy], is_test=True)
        except OSError as error:
            raise PipelintError(f"the test cannot start: {self.job.test[0]}: {error.strerror}") from None
        finally:
            with suppress(FileNotFoundError):
                os.remove(copy)
        if done.code in _UNSTARTED and not self._verdicts:
            said = done.log.strip()[-300:] or f"a program {_UNSTARTED[done.code]}"
            raise PipelintError(f"the test cannot start: it exits with {done.code}: {said}")
        found = failure.of_test(done)
        earlier = self._verdicts.setdefault(digest, found)
        if earlier != found:
            raise PipelintError(
                f"the test is flaky: on the same output it {failure.ending(earlier.code)} once, "
                f"and {failure.ending(found.code)} another time"
            )
        return found
