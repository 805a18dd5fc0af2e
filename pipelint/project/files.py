"""Reading a file, and replacing it so that it is at all times wholly old or wholly new."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO

from pipelint.model import Edit, PipelintError

MAX_SIZE = 256 * 2**20
_HEAD = 8000  # where git looks for a NUL to tell a binary
_SMALL = 2**16  # of a larger file, only a part is read until it is known to be no binary
_FOR_READING = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_BLOCK = 2**20

stand_ins: dict[str, bytes] = {}
"""By their absolute paths, the texts that this process reads in the place of the files."""


class Binary(PipelintError):
    """The file is no text, though it looks as if it holds a command."""


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


@contextmanager
def reading(texts: Mapping[str, bytes]) -> Iterator[None]:
    """For a look at a project as it was."""
    stand_ins.update(texts)
    try:
        yield
    finally:
        stand_ins.clear()


def read(path: str, matters: Callable[[bytes], bool]) -> str | None:
    """The text of a file, or None where its bytes show that it is of no interest."""
    if stand_ins and (given := stand_ins.get(os.path.abspath(path))) is not None:
        return decode(given) if matters(given) else None
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):  # opening a FIFO would wait for a writer
            raise PipelintError("it is not a regular file")
        descriptor = os.open(path, _FOR_READING)  # a file object costs more than reading a small file
        try:
            data = os.read(descriptor, _HEAD + min(status.st_size, _SMALL))
            if data.find(0, 0, _HEAD) >= 0:
                if re.search(rb"RUN: |\bopt(?:-[0-9.]{1,8})? -", data[:_HEAD].replace(b"\0", b"")):
                    raise Binary("it holds NUL bytes, as a binary file or UTF-16 does")
                return None
            if len(data) != status.st_size:
                _require_size(status.st_size)
                with open(descriptor, "rb", buffering=0, closefd=False) as file:
                    file.seek(0)
                    data = file.readall()
        finally:
            os.close(descriptor)
    except OSError as error:
        broken = os.path.islink(path) and not os.path.exists(path)
        raise PipelintError("it is a broken link" if broken else f"{error.strerror}") from None
    return decode(data) if matters(data) else None


def head(path: str, length: int) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return decode(file.read(4 * length))[:length]
    return ""


def read_stream(stream: BinaryIO) -> str:
    data = bytearray()
    while block := stream.read(_BLOCK):
        data += block
        _require_size(len(data))
    return decode(bytes(data))


def _require_size(size: int) -> None:
    if size > MAX_SIZE:
        raise PipelintError(f"it is larger than the limit of {MAX_SIZE // 2**20} MiB")


def writable(path: str, root: str) -> str:
    """The file to replace. Raises `PipelintError` for one that is not to be written."""
    if os.path.islink(path):
        path = os.path.realpath(path)
        if not is_within(path, os.path.realpath(root)):
            raise PipelintError(f"it is a link to {path}, which is outside the project")
    if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PipelintError("it is read-only")
    return path


def write(path: str, text: str, edits: Sequence[Edit], root: str) -> None:
    """Make these edits, which are in order, in the file that `text` was read from."""
    path = writable(path, root)
    try:
        with staged(path, text, edits) as scratch:
            require_unchanged(path, text)
            os.replace(scratch, path)
    except OSError as error:
        raise PipelintError(f"{error.strerror}") from None


@contextmanager
def staged(path: str, text: str, edits: Sequence[Edit]) -> Iterator[str]:
    """A file beside this one that is ready to take its place. It is taken away again unless it has."""
    scratch = os.path.join(os.path.dirname(path), f".pipelint-{os.urandom(6).hex()}.tmp")
    try:
        status = os.stat(path)
        with open(scratch, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.writelines(_edited(text, edits))
        _copy_attributes(path, status, scratch)
        yield scratch
    finally:
        with suppress(OSError):
            os.unlink(scratch)


def _blocks(text: str, start: int, end: int) -> Iterator[bytes]:
    """A part of the text as bytes, a little at a time, so that a huge file is never in memory twice."""
    return (encode(text[at : min(at + _BLOCK, end)]) for at in range(start, end, _BLOCK))


def _edited(text: str, edits: Sequence[Edit]) -> Iterator[bytes]:
    position = 0
    for edit in edits:
        yield from _blocks(text, position, edit.span.start)
        yield encode(edit.text)
        position = edit.span.end
    yield from _blocks(text, position, len(text))


def require_unchanged(path: str, text: str) -> None:
    with open(path, "rb") as file:
        if any(file.read(len(block)) != block for block in _blocks(text, 0, len(text))) or file.read(1):
            raise PipelintError("it has changed since it was read: run pipelint again")


def _copy_attributes(path: str, status: os.stat_result, scratch: str) -> None:
    if hasattr(os, "chown"):
        try:
            os.chown(scratch, status.st_uid, status.st_gid)
        except OSError:  # only root can give a file away, but anyone can keep a group of their own
            with suppress(OSError):
                os.chown(scratch, -1, status.st_gid)
    if hasattr(os, "listxattr"):  # access control lists and security labels
        with suppress(OSError):
            for name in os.listxattr(path):
                os.setxattr(scratch, name, os.getxattr(path, name))
    os.chmod(scratch, stat.S_IMODE(status.st_mode))  # last, since chown clears the set-id bits
