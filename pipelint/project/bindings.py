"""The release that a project's version of a binding holds."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelint.languages.pass_api import Api
from pipelint.llvm.catalog import api
from pipelint.model import Release
from pipelint.project import files
from pipelint.project.gitignore import upwards
from pipelint.project.workspace import Workspace

_CARGO = r"""\bllvm(\d{1,2})-\d\b|llvm-sys\W{1,30}(?:version\W{1,8})?(\d{1,2})\d\b"""
_PIP = r"llvmlite ?(?:(?:[=~]=?|>=? ?[\w.]+, ?(?=<)|(?=<)))(<?) ?0\.(\d{2})"
_INKWELL = (
    r"""\binkwell(?:\s*=\s*(?:\{[^{}]*?\bversion\s*=\s*)?|\].*(?:\n(?!\[).*)*?\nversion\s*=\s*)"""
    r"""["'][\^~=> ]*(\d+)\.(\d+)"""
)
_PYTHON_FILES = ("requirements.txt", "pyproject.toml", "setup.py", "setup.cfg", "environment.yml")


class Pin(NamedTuple):
    release: Release
    file: str


def pin(workspace: Workspace, path: str, kind: Api) -> Pin | None:
    """From the nearest file that names a version. None where that allows several releases."""
    names = (
        _PYTHON_FILES if kind == "llvmlite" else ("Cargo.toml",) if kind in ("inkwell", "llvm-sys") else ()
    )
    for name, text in _manifests(workspace, path, names):
        if kind == "llvmlite":
            found = {api.LLVMLITE.get(int(minor) - bool(below)) for below, minor in re.findall(_PIP, text)}
        else:
            found = {Release(int(feature or crate)) for feature, crate in re.findall(_CARGO, text)}
        if found:
            release = found.pop()
            return Pin(release, name) if release and not found and release >= Release(4) else None
    return None


def inkwell(workspace: Workspace, path: str) -> tuple[int, ...]:
    """The least version that the nearest file to name one allows. Empty if there is none."""
    for _, text in _manifests(workspace, path, ["Cargo.toml"]):
        if versions := re.findall(_INKWELL, text):
            return min((int(major), int(minor)) for major, minor in versions)
    return ()


def _manifests(workspace: Workspace, path: str, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The nearest first, each with its text without comments."""
    for folder in upwards(os.path.dirname(path)) if workspace.root and names else ():
        for name in names if files.is_within(folder, workspace.root) else ():
            yield name, re.sub(r"#.*", "", workspace.text(os.path.join(folder, name)) or "")
