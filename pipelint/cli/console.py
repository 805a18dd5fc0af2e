"""Standard output carries the result; standard error, all that is said about it."""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO, TypeVar

from pipelint.model import PipelintError
from pipelint.project import progress
from pipelint.project.files import encode
from pipelint.report.terminal import BOLD, CYAN, RED, YELLOW, inert, paint, visible

Item = TypeVar("Item")

_PATIENCE = 0.3  # seconds before progress is shown, and a third of that between updates
_TICK = 0.5
_progress_shown = False
_is_writing = False
_count = ""  # of the files that are done


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def has_colour(stream: TextIO | None) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (is_terminal(stream) and os.environ.get("TERM") != "dumb")


def out(text: str) -> None:
    """As bytes, so that a file or a diff passes through with its own line endings and encoding."""
    try:
        _write(sys.stdout, inert(text) if is_terminal(sys.stdout) else text)
    except BrokenPipeError:
        return  # The reader has what it wanted, as with `| head`. The work and its status still count.
    except OSError as error:
        raise PipelintError(f"cannot write to standard output: {error.strerror}") from None


def err(text: str) -> None:
    try:
        _write(sys.stderr, text)
    except OSError:
        return  # nobody is listening, which is no reason to stop half way through a tree


def say(kind: str, message: str) -> None:
    code = {"error": RED, "warning": YELLOW}.get(kind, CYAN)
    err(f"{paint(kind, has_colour(sys.stderr), BOLD, code)}: {visible(message)}\n")


def _write(stream: TextIO | None, text: str) -> None:
    global _is_writing
    if stream is None or not text:
        return
    _is_writing = True
    try:
        _clear_progress()
        data = memoryview(encode(text))
        while data:  # under `python -u` the stream is raw, and may take only a part
            data = data[stream.buffer.write(data) :]
        stream.buffer.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python tries again as it exits
        raise
    finally:
        _is_writing = False


def _clear_progress() -> None:
    global _progress_shown
    if _progress_shown:
        _progress_shown = False
        _draw("")


def _draw(line: str) -> None:
    """Past the buffer, which a signal handler must not enter."""
    with suppress(OSError, ValueError):
        os.write(sys.stderr.fileno(), encode(f"\r\x1b[K{line}"))


def _shows_progress() -> bool:
    return is_terminal(sys.stderr) and os.environ.get("TERM") != "dumb"


@contextmanager
def ticking() -> Iterator[None]:
    """Say on a terminal what a run is busy with. A timer does it, since one step may take many seconds."""
    if not (_shows_progress() and hasattr(signal, "setitimer")):
        yield
        return
    start = time.monotonic()

    def tick(*_: object) -> None:
        global _progress_shown
        if _is_writing:
            return
        if activity := progress.current() or _count:
            with suppress(OSError):
                width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                _draw(f"{time.monotonic() - start:.0f} s: {visible(activity)}"[: width - 1])
                _progress_shown = True
        else:
            _clear_progress()

    before = signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, 2 * _TICK, _TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
        _clear_progress()


def with_progress(items: Iterable[Item], total: int) -> Iterator[Item]:
    """Count files on a terminal, once a run has lasted long enough for a person to wonder."""
    global _progress_shown, _count
    if not _shows_progress():
        yield from items
        return
    due, _count = time.monotonic() + _PATIENCE, f"0/{total} files"
    try:
        for done, item in enumerate(items, 1):
            yield item
            if time.monotonic() >= due:
                err(_count := f"{done}/{total} files")
                _progress_shown, due = True, time.monotonic() + _PATIENCE / 3
    finally:
        _count = ""
        _clear_progress()
