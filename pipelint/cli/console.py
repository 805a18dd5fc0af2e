"""Standard output carries the result; standard error, all that is said about it."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

from pipelint.model import PipelintError
from pipelint.project.files import encode
from pipelint.report.terminal import BOLD, CYAN, RED, YELLOW, paint, visible

Item = TypeVar("Item")

_PATIENCE = 0.3  # seconds before progress is shown, and a third of that between updates
_progress_shown = False


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def has_colour(stream: TextIO | None) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (is_terminal(stream) and os.environ.get("TERM") != "dumb")


def out(text: str) -> None:
    """As bytes, so that a file or a diff passes through with its own line endings and encoding."""
    try:
        _write(sys.stdout, text)
    except BrokenPipeError:
        raise SystemExit(0) from None  # the reader has what it wanted, as with `| head`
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
    if stream is None or not text:
        return
    _clear_progress()
    try:
        data = memoryview(encode(text))
        while data:  # under `python -u` the stream is raw, and may take only a part
            data = data[stream.buffer.write(data) :]
        stream.buffer.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python tries again as it exits
        raise


def _clear_progress() -> None:
    global _progress_shown
    if _progress_shown:
        _progress_shown = False
        err("\r\x1b[K")


def with_progress(items: Iterable[Item], total: int) -> Iterator[Item]:
    """Count files on a terminal, once a run has lasted long enough for a person to wonder."""
    global _progress_shown
    if not is_terminal(sys.stderr) or os.environ.get("TERM") == "dumb":
        yield from items
        return
    due = time.monotonic() + _PATIENCE
    try:
        for done, item in enumerate(items, 1):
            yield item
            if time.monotonic() >= due:
                err(f"{done}/{total} files")
                _progress_shown, due = True, time.monotonic() + _PATIENCE / 3
    finally:
        _clear_progress()
