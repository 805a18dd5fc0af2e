"""The part of a program or library that holds the strings which its code uses."""

from __future__ import annotations

import struct
from pathlib import Path

_ELF_64_LITTLE = b"\x7fELF\x02\x01"
_LOAD = 1


def loaded_bytes(file: Path) -> bytes:
    """Debug information is never loaded, and holds thousands of names that could be a pass's."""
    with file.open("rb") as stream:
        header = stream.read(64)
        if len(header) < 64 or not header.startswith(_ELF_64_LITTLE):
            return header + stream.read()
        table, size, count = struct.unpack_from("<Q14xHH", header, 32)
        stream.seek(table)
        entries = stream.read(size * count)
        parts = []
        for at in range(0, len(entries), size):
            kind, offset, length = struct.unpack_from("<I4xQ16xQ", entries, at)
            if kind == _LOAD:
                stream.seek(offset)
                parts.append(stream.read(length))
        return b"\0".join(parts)
