"""How a run failed, in terms that stay the same while the pipeline shrinks."""

from __future__ import annotations

import re
import signal
from typing import Literal, NamedTuple

from pipelint.binaries.reduce.processes import Exit

_FATAL = re.compile(r"LLVM ERROR: .*|Assertion .*failed.*|(?:.*\n)?UNREACHABLE executed.*")
_BROKEN = re.compile(r"LLVM ERROR: Broken (?:module|function) found")
_COMPLAINT = re.compile(r"^[A-Z].*[!.]$", re.MULTILINE)  # as most of the verifier's messages are
_ERROR = re.compile(r"\berror: (.*)")
_RUNNING = re.compile(r"^\d+\.\tRunning pass [\"']([^\"'<(]+)", re.MULTILINE)
# Before LLVM 19 only the stack names the pass: `llvm::GVNPass::run(`, or from glibc `4llvm7GVNPass3runE`.
_FRAME = re.compile(r"llvm::(\w+)::run\(|4llvm[0-9]+(\w+?)3runE")
_VARYING = re.compile(r"0x[0-9a-f]+|%[\w.]+|\b[0-9]+\b")
_LONGEST = 400  # characters of a line that are read


class Failure(NamedTuple):
    """Two runs fail in the same way where their `signature` is equal."""

    kind: Literal["crash", "verifier error", "error", "timeout", "test"]
    detail: str
    code: int | None = None
    running: str = ""  # the name or the class of the pass, where a stack dump has it
    detail_counts: bool = True

    def mentions(self, name: str) -> bool:
        """Whether it seems to speak of this pass, as `LoopUnrollPass` does of `loop-unroll<O2>`."""
        words = re.findall(r"[a-z0-9]+", f"{self.running} {self.detail}".lower().replace("-", ""))
        return name.partition("<")[0].replace("-", "") in {word.removesuffix("pass") for word in words}

    @property
    def signature(self) -> tuple[str, str, int | None]:
        return self.kind, _VARYING.sub("", self.detail) if self.detail_counts else "", self.code

    def __str__(self) -> str:
        return self.detail if self.kind in ("test", "timeout") else f"{self.kind}: {self.detail}"


def ending(code: int | None) -> str:
    if code is None:
        return "times out"
    if code >= 0:
        return f"exits with {code}"
    return f"dies of {signal.Signals(-code).name if -code in {*signal.Signals} else f'signal {-code}'}"


def of_test(done: Exit) -> Failure:
    return Failure("test", f"the test {ending(done.code)}", done.code)


def of_tool(done: Exit, timeout: float) -> Failure | None:
    if done.code == 0:
        return None
    if done.code is None:
        return Failure("timeout", f"timeout: no answer in {timeout:g} s")
    log = "\n".join(line[:_LONGEST] for line in done.log.splitlines())
    if broken := _BROKEN.search(log):
        complaint = _COMPLAINT.search(log, 0, broken.start())
        # opt verifies only at the end, and each pass after the guilty one may change the complaint.
        detail = complaint[0] if complaint else "the module is broken"
        return Failure("verifier error", detail, detail_counts=False)
    running = _running(log)
    if fatal := _FATAL.search(log):
        return Failure("crash", " ".join(fatal[0].split()), done.code, running)
    if done.code < 0 or done.code > 128:  # the second is how a wrapper script passes a signal on
        how = ending(done.code if done.code < 0 else 128 - done.code).removeprefix("dies of ")
        return Failure("crash", f"{how} in `{running}`" if running else how, done.code, running)
    if error := _ERROR.search(log):
        is_verifier = re.match(r"'[\w.]+' op ", error[1])
        return Failure("verifier error" if is_verifier else "error", error[1], done.code)
    return Failure("error", log.strip().rpartition("\n")[2] or f"it {ending(done.code)}", done.code)


def _running(log: str) -> str:
    """The pass that was running. The innermost function will not do: after a stray write, it is chance."""
    classes = [name for plain, mangled in _FRAME.findall(log) if (name := plain or mangled).endswith("Pass")]
    return next(iter([*reversed(_RUNNING.findall(log)), *classes]), "")
