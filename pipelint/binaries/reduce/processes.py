"""Running programs that may hang, flood their output or start others, so that none outlives the run."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count
from typing import NamedTuple, TypeVar

from pipelint.binaries.binary import without_viewers

Item = TypeVar("Item")
Result = TypeVar("Result")

_KEPT = 1 << 18  # bytes from the end of a program's output, where a crash report stands
_TICK = 0.05  # seconds between looks at a program that prints nothing


class Exit(NamedTuple):
    code: int | None  # negative for a signal, and None after a timeout
    log: str  # standard output and standard error


class Processes:
    """Programs run in the user's folder, since their arguments may name files there."""

    def __init__(self, scratch: str, jobs: int, timeout: float) -> None:
        self.jobs = jobs
        self.timeout = timeout
        self._scratch = scratch
        self._numbers = count()
        self._pool = ThreadPoolExecutor(jobs)
        self._closing = threading.Event()
        self._search = without_viewers(tempfile.mkdtemp(dir=scratch))

    def path(self, suffix: str) -> str:
        """A name for a new temporary file."""
        return os.path.join(self._scratch, f"{next(self._numbers)}{suffix}")

    def each(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Side by side. Only these threads may call `run`: no signal stops them half way through a start."""
        return list(self._pool.map(function, items))

    def run(self, words: Sequence[str], is_test: bool = False, errors: bool = True) -> Exit:
        """Raises `OSError` where the program cannot start. Without `errors`, standard error is dropped."""
        env = {**os.environ, "TMPDIR": self._scratch}
        if not is_test:  # LLVM would start llvm-symbolizer after a crash, and a viewer for `view-cfg`
            env |= {"LLVM_DISABLE_SYMBOLIZATION": "1", "PATH": self._search}
        with subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if errors else subprocess.DEVNULL,
            env=env,
            start_new_session=True,
        ) as process:
            try:
                return self._watch(process)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)

    def _watch(self, process: subprocess.Popen[bytes]) -> Exit:
        assert process.stdout
        log, deadline = b"", time.monotonic() + self.timeout
        with selectors.DefaultSelector() as selector:
            selector.register(process.stdout, selectors.EVENT_READ)
            while time.monotonic() < deadline:
                if self._closing.is_set():
                    raise CancelledError
                # What it started may hold the pipe open, so its end is no sign that the program has ended.
                has_ended = process.poll() is not None
                ready = selector.select(0 if has_ended else _TICK)
                block = os.read(process.stdout.fileno(), _KEPT) if ready else b""
                log = (log + block)[-_KEPT:]
                if has_ended:
                    return Exit(process.returncode, log.decode(errors="replace"))
                if ready and not block:
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(_TICK)
        return Exit(None, log.decode(errors="replace"))

    def close(self) -> None:
        self._closing.set()
        self._pool.shutdown(cancel_futures=True)


@contextmanager
def opened(jobs: int, timeout: float) -> Iterator[Processes]:
    """However it is left, the programs are ended and the temporary files are removed."""
    import resource  # Windows lacks it, and the help imports this module

    endings = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    scratch = tempfile.TemporaryDirectory(prefix="pipelint-")
    processes = Processes(scratch.name, jobs, timeout)
    try:
        yield processes
    finally:
        handlers = {number: signal.signal(number, signal.SIG_IGN) for number in endings}  # a second Ctrl-C
        processes.close()
        scratch.cleanup()
        for number, handler in handlers.items():
            signal.signal(number, handler)
