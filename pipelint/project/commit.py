"""What git knows of the commit that a hook runs for: the files that it changes, and their old texts."""

from __future__ import annotations

import io
import os
import subprocess
from collections.abc import Collection, Mapping
from contextlib import suppress

from pipelint.project import files


def _git(*words: str, given: str = "") -> bytes:
    """Nothing where git fails, as it does outside a repository and before the first commit."""
    with suppress(OSError):
        # A repository's own config may name a monitor, which is a program that git would start.
        command = ["git", "-c", "core.fsmonitor=", *words]
        return subprocess.run(command, input=files.encode(given), capture_output=True).stdout
    return b""


def _listed(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def changed() -> dict[str, str]:
    """The staged files by their absolute paths, each with the blob that it was. A push has an older base."""
    base = os.environ.get("PRE_COMMIT_FROM_REF") or "HEAD"
    options = ("--cached", "--raw", "-z", "--relative", "--no-renames", "--ignore-submodules")
    fields = _listed(_git("diff-index", *options, "--end-of-options", base, "--"))
    pairs = zip(fields[::2], fields[1::2], strict=True)
    return {os.path.abspath(path): modes.split()[2] for modes, path in pairs}


def old_texts(blobs: Mapping[str, str]) -> dict[str, bytes]:
    """A file that is new was empty."""
    output = io.BytesIO(_git("cat-file", "--batch", given="\n".join(blobs.values())) if blobs else b"")
    texts = {}
    for path in blobs:
        heading = output.readline().split()
        texts[path] = output.read(int(heading[2]) + 1)[:-1] if heading[1:2] == [b"blob"] else b""
    return texts


def holding(words: Collection[str]) -> list[str]:
    """The tracked text files that have one of these words."""
    return _listed(_git("grep", "-lzIFw", "-f", "-", given="\n".join(words))) if words else []


def scratch(name: str) -> str:
    """The path for a file in git's own folder. Empty outside a repository."""
    return os.fsdecode(_git("rev-parse", "--git-path", name)).removesuffix("\n")
