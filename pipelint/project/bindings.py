"""The release that a project's version of a binding holds."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipelint.languages import manifests
from pipelint.languages.pass_api import Api
from pipelint.llvm.catalog import api
from pipelint.model import Release
from pipelint.project import files
from pipelint.project.gitignore import upwards
from pipelint.project.workspace import Workspace


class Pin(NamedTuple):
    release: Release
    file: str


def pin(workspace: Workspace, path: str, kind: Api) -> Pin | None:
    """From the nearest file that names a version. None where that allows several releases."""
    for name, text in _manifests(workspace, path, manifests.FILES.get(kind, ())):
        if kind == "llvmlite":
            found = set(map(api.LLVMLITE.get, manifests.llvmlite_minors(text, api.LLVMLITE)))
        else:
            found = set(map(Release, manifests.crate_releases(text)))
        if found:
            release = found.pop()
            return Pin(release, name) if release and not found and release >= Release(4) else None
    return None


def inkwell(workspace: Workspace, path: str) -> tuple[int, ...]:
    """The least version that the nearest file to name one allows. Empty if there is none."""
    for _, text in _manifests(workspace, path, manifests.FILES["inkwell"]):
        if versions := manifests.inkwell_versions(text):
            return min(versions)
    return ()


def _manifests(workspace: Workspace, path: str, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The nearest first, each with its text."""
    for folder in upwards(os.path.dirname(path)) if workspace.root and names else ():
        for name in names if files.is_within(folder, workspace.root) else ():
            yield name, workspace.text(os.path.join(folder, name)) or ""
