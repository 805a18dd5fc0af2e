"""The part of a program or library that holds the strings which its code uses."""

from __future__ import annotations

import struct
from pathlib import Path

_ELF_64_LITTLE = b"\x7fELF\x02\x01"
_DATA = (b".rodata", b".data")


def data_of(file: Path) -> bytes:
    """Machine code and debug information hold thousands of strings that could be the name of a pass."""
    with file.open("rb") as stream:

        def read(offset: int, length: int) -> bytes:
            stream.seek(offset)
            return stream.read(length)

        header = read(0, 64)
        table, size, count, of_names = struct.unpack_from("<40xQ10xHHH", header.ljust(64, b"\0"))
        if not header.startswith(_ELF_64_LITTLE) or of_names >= count:
            return read(0, -1)
        sections = [struct.unpack("<I20xQQ", read(table + index * size, 40)) for index in range(count)]
        names = read(*sections[of_names][1:])
        return b"\0".join(read(at, length) for name, at, length in sections if names.startswith(_DATA, name))
